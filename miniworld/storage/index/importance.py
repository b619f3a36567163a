"""How much a memory matters, judged without a model."""

from miniworld.world.events import Memory

_BY_KIND = {"confided": 0.9, "thought": 0.7, "heard": 0.6, "said": 0.5, "did": 0.3, "saw": 0.3, "reason": 0.2}
# A line of no known kind was typed into the file or imported, so somebody thought it worth keeping.
_OTHERWISE = 0.7
_ADDRESSED = 0.2
# For each step of valence, pleasant or painful. It is added last, since a short line can sting.
_FELT = 0.2
# Lines shorter than this are mostly greetings, comings and goings.
_FULL_LENGTH = 60


def importance(memory: Memory, owner: int) -> float:
    """From 0 to 1."""
    weight = _BY_KIND.get(memory.kind, _OTHERWISE) + (_ADDRESSED if memory.to == owner else 0)
    plain = min(weight, 1.0) * min(0.5 + 0.5 * len(memory.text) / _FULL_LENGTH, 1.0)
    return min(plain + _FELT * abs(memory.valence), 1.0)
