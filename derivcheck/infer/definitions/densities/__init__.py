r"""What the statistical model of some notes makes of each probability and likelihood that they write.

After `p(k; \lambda) = \lambda^k e^{-\lambda} / k!`, the call `p(y_i; \lambda_i)` is that formula at `y_i` and
`\lambda_i`, and `p(D; \lambda)` is its product over the samples.

`statements` and `wording` find the densities, `instances` takes one at other arguments, `samples` multiplies
them, `model` chooses the one that fits, and `equations` offers the results as definitions.
"""

from derivcheck.infer.definitions.densities.equations import Implication, ModelledPool

__all__ = ["Implication", "ModelledPool"]
