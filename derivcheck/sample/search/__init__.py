"""Chooses points, tries a claim at each, and confirms, shrinks and describes a failure.

For `relu(x - 1000) = 0`, random points all hold. The search then steers x across the kink at 1000, confirms
the failure at twice the precision, and looks for a simpler x that fails too.
"""
