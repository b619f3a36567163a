"""Who the viewer is, and how the world and its daemons are doing."""

from typing import TypedDict

from miniworld.commands.looking.shapes import Named
from miniworld.daemons.hub import Level
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import view
from miniworld.world.clock import timestamp
from miniworld.world.components.actor import Actor
from miniworld.world.components.thinker import Thinker

# Guests hear of these only when something is wrong.
_MACHINERY = ("memory", "queue")
_ABOUT_AGENTS = ("model", "queue", "pace")


class Part(TypedDict):
    text: str
    level: Level


class Watched(Named):
    type: str


class Status(TypedDict):
    world: str
    clock: str
    me: str | None
    me_id: int | None
    role: str | None
    wizard: bool
    watching: Watched | None
    steering: list[str]
    reasons: bool
    detail: str
    paused: bool
    speed: float
    parts: dict[str, Part]


@view("status")
async def status_view(services: Services, viewer: Viewpoint) -> Status:
    character, watched, wizard = viewer.character, viewer.watched, viewer.is_wizard
    return {
        "world": services.world.root.name,
        "clock": timestamp(services.world.clock),
        "me": character.name if character else None,
        "me_id": character.id if character else None,
        "role": Actor(character).role if character else None,
        "wizard": wizard,
        "watching": {"id": watched.id, "name": watched.name, "type": watched.type} if watched else None,
        "steering": [other.name for other in viewer.commanded],
        "reasons": viewer.reasons,
        "detail": viewer.detail,
        "paused": services.residents.paused,
        "speed": services.residents.speed,
        "parts": _parts(services, wizard),
    }


def _parts(services: Services, wizard: bool) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    has_agents = any(Thinker(other).uses_model for other in services.world.all_with(Thinker))
    for part, report in services.hub.status.items():
        text, level = report["text"] if wizard else report["public"], report["level"]
        is_idle_machinery = not wizard and part in _MACHINERY and level in ("ok", "busy")
        concerns_nobody = not has_agents and part in _ABOUT_AGENTS and level != "busy"
        if text and not is_idle_machinery and not concerns_nobody:
            parts[part] = {"text": text, "level": level}
    return parts
