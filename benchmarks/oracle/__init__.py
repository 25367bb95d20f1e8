"""Decides a step by plain numeric evaluation. It imports nothing from derivcheck, so it shares no mistake.

It has its own parser, works on whole arrays, and differentiates by central differences at 100 digits.
`false` rests on one point, confirmed at twice the precision. `true` only means that an equality held at
every point tried. Means and integrals are sums over outcomes or over the nodes of a quadrature.
Limits, series and anything doubtful are `abstained`.
"""
