r"""Reads the probabilities of a unit as those of outcomes, where that fits all of them.

`\log p_\theta(x) \ge \mathbb E_{q(z|x)} \log \frac{p_\theta(x, z)}{q(z|x)}` gives `x, z: outcome real`,
`p(x, z): distribution wrt theta` and `q(z | x): distribution`. Elsewhere each stays one unopened name.
"""

from derivcheck.infer.probability.independence import speaks_of_independence
from derivcheck.infer.probability.markov import speaks_of_a_chain
from derivcheck.infer.probability.model import Model, Said, model_of

__all__ = [
    "Model",
    "Said",
    "model_of",
    "speaks_of_a_chain",
    "speaks_of_independence",
]
