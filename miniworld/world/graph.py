"""The one graph search."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)
Step = TypeVar("Step")


def breadth_first(
    starts: Iterable[Node], steps_from: Callable[[Node], Iterable[tuple[Step, Node]]]
) -> Iterator[tuple[Node, Step | None, int]]:
    """Yields each node that can be reached, nearest first, with the first step there and the distance.

    The starts come first, with no step. It searches no further than it is read.
    """
    seen = dict.fromkeys(starts)
    frontier: deque[tuple[Node, Step | None, int]] = deque((node, None, 0) for node in seen)
    yield from list(frontier)
    while frontier:
        node, first, distance = frontier.popleft()
        for step, beyond in steps_from(node):
            if beyond not in seen:
                seen[beyond] = None
                frontier.append((beyond, first if distance else step, distance + 1))
                yield frontier[-1]
