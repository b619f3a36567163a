"""Stands in for the tagger. Roles are still matched to the world, by spelling alone."""

from miniworld.minds.understanding.service import Understanding
from miniworld.minds.understanding.shapes import Errand, Kind, Reading, Role, Span, Tone


def reading(labels, **roles):
    """`reading("request bring thanks", thing="the lamp", source="the cellar")`. A role may be a list."""
    tags = labels.split()
    spans = (
        Span(Role("from" if role == "source" else role), text)
        for role, texts in roles.items()
        for text in ([texts] if isinstance(texts, str) else texts)
    )
    kind, tone, errand = (
        next((label for label in type(usual) if label in tags), usual)
        for usual in (Kind.REMARK, Tone.PLAIN, Errand.USE)
    )
    return Reading(kind, tone, errand, tuple(spans))


class Told(Understanding):
    """Reads each line or goal as it is told to, and any other as a remark."""

    def __init__(self, readings):
        super().__init__()
        self.readings = readings

    async def _tagged(self, line, *, is_goal):
        return [self.readings.get(line, Reading())]
