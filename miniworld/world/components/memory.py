"""What a character has witnessed and noted.

A note is the field `note:<title>`, holding `{"text": ...}` and, for dreams and summaries, also
`"kind"` and `"sources"` (memory ids).
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from miniworld.world.events import Memory
from miniworld.world.fields import CHARACTER, Component

if TYPE_CHECKING:
    from miniworld.world.objects import WorldObject

NOTE = "note:"
# The kind of mind that keeps no memories.
FORGETFUL = "bot"


def _inherited_mind(obj: WorldObject) -> str | None:
    return next((each.fields["mind"] for each in obj.lineage() if "mind" in each.fields), None)


class Memories(Component):
    types = (CHARACTER,)

    @staticmethod
    def kept_by(obj: WorldObject) -> bool:
        return bool(Memories.keepers({obj.id: obj}, [obj.id]))

    @staticmethod
    def keepers(objects: Mapping[int, WorldObject], ids: Iterable[int]) -> list[int]:
        """Those who keep memories. Runs for the witnesses of every event, so it reads the field directly."""
        found = []
        for id in ids:
            if (obj := objects.get(id)) and Memories in obj.components:
                mind = obj.fields.get("mind")
                if mind is None and "prototype" in obj.fields:
                    mind = _inherited_mind(obj)
                if mind != FORGETFUL:
                    found.append(id)
        return found

    @property
    def recent(self) -> Sequence[Memory]:
        """The latest memories, oldest first."""
        return self.obj.world.recent.get(self.obj.id, ())

    @property
    def notes(self) -> dict[str, dict[str, Any]]:
        fields = self.obj.fields
        return {key.removeprefix(NOTE): fields[key] for key in sorted(fields) if key.startswith(NOTE)}

    def note_key(self, title: str) -> str:
        """The field of the note with this title in any letter case, or of a new one."""
        key = NOTE + title
        if key in self.obj.fields:
            return key
        return next((known for known in sorted(self.obj.fields) if known.casefold() == key.casefold()), key)
