"""Who the viewer is, and how the world and its daemons are doing."""

from typing import TypedDict

from miniworld.commands.looking.shapes import Named
from miniworld.daemons.hub import Level
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import view
from miniworld.world.clock import timestamp
from miniworld.world.components.actor import Actor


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
        "parts": {
            part: {"text": text, "level": report["level"]}
            for part, report in services.hub.status.items()
            if (text := report["text"] if wizard else report["public"])
        },
    }
