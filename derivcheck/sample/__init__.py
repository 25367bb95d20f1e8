"""The numeric engine: evaluates a claim at points, independently of the prover."""

from derivcheck.sample.sampler import Findings, Sampler, Screen

__all__ = ["Findings", "Sampler", "Screen"]
