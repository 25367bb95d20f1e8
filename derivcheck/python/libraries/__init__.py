"""Models of the libraries that code may call: each function takes symbolic values and gives one.

    LIBRARIES.owner("numpy.sum").functions["numpy.sum"](x)    # a number that holds sum(x[k], k = 1..n)

To add a library, describe it as a `table.Library` and list it here.
"""

from derivcheck.python.libraries.numpy import NUMPY
from derivcheck.python.libraries.scipy import SCIPY
from derivcheck.python.libraries.standard import STANDARD
from derivcheck.python.libraries.table import Libraries

LIBRARIES = Libraries(STANDARD, NUMPY, SCIPY)
