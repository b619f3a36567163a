"""Those who share a playthrough go back together, so each of them must ask for it."""

import time

_OPEN_SECONDS = 120.0


class Agreement:
    """The latest proposal, and who has typed it."""

    def __init__(self) -> None:
        self._line, self._until = "", 0.0
        self._agreed: set[int] = set()

    def still_needed(self, line: str, askers: set[int], players: set[int]) -> set[int]:
        """Count these as agreeing, and give the players who have not. With none left, it is settled."""
        if line != self._line or time.monotonic() > self._until:
            self._line, self._agreed = line, set()
        self._agreed |= askers
        waited_for = players - self._agreed
        self._until = time.monotonic() + _OPEN_SECONDS if waited_for else 0.0
        return waited_for
