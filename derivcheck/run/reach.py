"""What a name leads to, directly or not. Cache keys and baselines both follow names in this way.

>>> reachable(["y"], lambda name: {"y": ["a", "x"], "a": ["x"]}.get(name, []))
['y', 'a', 'x']
"""

from __future__ import annotations

from collections.abc import Callable, Iterable


def reachable(names: Iterable[str], leads_to: Callable[[str], Iterable[str]]) -> list[str]:
    """Each name once, breadth first."""
    found = list(dict.fromkeys(names))
    seen = set(found)
    for name in found:
        for other in leads_to(name):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
