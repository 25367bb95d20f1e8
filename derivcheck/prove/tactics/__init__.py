"""The steps of a proof: assume a premise, or reduce a goal to simpler ones that are enough.

Where the normal forms of `h(l+1)` and `h(l) + v(l+1)` differ, `unfolding` opens one step of the recursion.
"""
