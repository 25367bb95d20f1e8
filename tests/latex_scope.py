"""The declarations that the LaTeX tests read against."""

from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.vocabulary import ScopeVocabulary
from derivcheck.sources.document import Declarations
from derivcheck.text import Text

LET = {
    "n, m, L, T": "size",
    "i, j": "1..n",
    "l": "1..L",
    "t": "1..T",
    "a, b, c, x, y, mu": "real",
    "u, v, w, y_hat": "real[n]",
    "A, B, W_out": "real[n, n]",
    "X": "real[m, n]",
    "Sigma": "posdef[n]",
    "theta": "real[0..n]",
    "f, g, sigma": "function",
    "F": "real[n] -> real",
    "W(l)": "real[n, n]",
    "z(l), h(t)": "real[n]",
    "s(t)": "real",
    "U, V": "random real",
    "o, r": "outcome",
}
DEFINE = {"Loss": "sum((u - y_hat)^2)", "J(w)": "dot(w, w)", "G(1)": "u", "Q": "2 * z(l)"}


def _texts(pairs):
    return tuple((Text(key), Text(value)) for key, value in pairs.items())


SCOPE = Scope().extended(
    Declarations(_texts(LET), _texts(DEFINE), latex=((Text("Loss"), (Text(r"\mathcal{L}"),)),))
)
VOCABULARY = ScopeVocabulary(SCOPE)
