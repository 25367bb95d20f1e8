r"""Reads notes on reinforcement learning as one step of a Markov decision process.

In `v_\pi(s) = E_\pi[R_{t+1} + \gamma v_\pi(S_{t+1}) | S_t = s]` the state, action, reward and next state are
outcomes, and `v_\pi` is the mean return. So a Bellman equation is proved from what its names mean.

`notation` has how the notes write these, `display` what one display holds, and `models` the facts.
"""

from derivcheck.infer.probability.decisions.models import SLOPE, model_of
from derivcheck.infer.probability.decisions.notation import Notation, is_slope, speaks_of_decisions

__all__ = ["SLOPE", "Notation", "is_slope", "model_of", "speaks_of_decisions"]
