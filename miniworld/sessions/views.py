"""The views that every front end needs."""

from typing import Any

from miniworld.commands.engine.matching import best_matches
from miniworld.commands.looking.scenes import scene
from miniworld.commands.maps.printing import mermaid
from miniworld.commands.maps.survey import Survey
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Hub, Message, Viewer
from miniworld.daemons.residents.daemon import Residents
from miniworld.errors import UserError
from miniworld.sessions.arguments import argument, require_wizard
from miniworld.sessions.completion import commands_for, complete
from miniworld.sessions.controls import Controls
from miniworld.sessions.session import viewpoint_of
from miniworld.sessions.sources import install_sources
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.world.clock import timestamp
from miniworld.world.components.actor import Actor
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import Kind
from miniworld.world.objects import WorldObject
from miniworld.world.perception import things_in

# A screen shows fewer than these, and a view must cost the same in a world of any size.
_MOST_PEOPLE, _MOST_MAPPED, _MOST_FOUND = 60, 150, 30
_MOST_TYPED = 2_000


class Views:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    async def room(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        if viewer.character is None:
            raise UserError("You have no body, so you are in no room.")
        return scene(viewer.character)

    async def status(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        hub, viewpoint, character = self._hub, viewpoint_of(viewer), viewer.character
        residents, watched = hub.get(Residents), viewpoint.watched
        wording = "text" if viewer.is_wizard else "public"
        return {
            "world": hub.world.root.name,
            "clock": timestamp(hub.world.clock),
            "me": character.name if character else None,
            "me_id": character.id if character else None,
            "role": Actor(character).role if character else None,
            "wizard": viewer.is_wizard,
            "watching": {"id": watched.id, "name": watched.name, "type": watched.type} if watched else None,
            "steering": [other.name for other in viewpoint.commanded],
            "reasons": viewpoint.reasons,
            "detail": viewpoint.detail,
            "paused": residents.paused,
            "speed": residents.speed,
            "parts": {
                part: {"text": entry[wording], "level": entry["level"]}
                for part, entry in hub.status.items()
                if entry[wording]
            },
        }

    async def surroundings(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        """The place that the viewer looks on, which may be the whole world, and who is in it."""
        viewpoint, world = viewpoint_of(viewer), self._hub.world
        place, survey = viewpoint.place, self._survey(viewer)
        if viewer.character and not viewpoint.watched:
            seen = scene(viewer.character)
            people = [viewer.character, *(world.objects[other["id"]] for other in seen.pop("here"))]
        elif place.has(Location):
            things = [{"id": obj.id, "name": obj.name} for obj in things_in(place)]
            seen = {**survey.describe(place), "description": place.description, "things": things}
            people = place.occupants
        else:
            about = place.description.partition("\n\n")[0]
            seen = {"id": None, "name": place.name, "description": about, "exits": [], "things": []}
            everyone = world.all_with(Thinker)
            people = [other for other in everyone if other.room and survey.knows(other.room)]
        if viewpoint.body is None:
            people = [other for other in people if not self._is_away(other.id)]
        shown = [self._person(other, viewpoint) for other in people[:_MOST_PEOPLE]]
        return {**seen, "people": shown, "more": len(people) - len(shown)}

    def _is_away(self, id: int) -> bool:
        """Whether this is a person's character whom nobody is playing. Watchers are not shown those."""
        return Thinker(self._hub.world.objects[id]).is_person and not self._hub.get(EventWeaver).is_attended(
            id
        )

    def _person(self, character: WorldObject, viewpoint: Viewpoint) -> Message:
        return {
            "id": character.id,
            "name": character.name,
            "room": character.room.name if character.room else "",
            "you": character.id == viewpoint.body,
            "steered": character.id in viewpoint.selected,
            "away": self._is_away(character.id),
            "thinks": Thinker(character).uses_model,
            "thinking": character.id in self._hub.get(Residents).thinking,
        }

    def _survey(self, viewer: Viewer) -> Survey:
        return Survey(self._hub.world, viewer.character, wizard=viewer.is_wizard)

    async def map(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        """The known rooms nearest to `centre`, which comes first; by default where the viewer looks."""
        world, survey, place = self._hub.world, self._survey(viewer), viewpoint_of(viewer).place
        choices = (world.get(argument(args, "centre", int, place.id)), place, world.start)
        centre = next((room for room in choices if room and room.has(Location) and survey.knows(room)), None)
        most = min(argument(args, "most", int, _MOST_MAPPED), _MOST_MAPPED)
        rooms = survey.around(centre, most) if centre else []
        for room in rooms if viewpoint_of(viewer).body is None else ():
            room["people"] = [other for other in room["people"] if not self._is_away(other["id"])]
        return {"here": place.id, "rooms": rooms}

    async def find_room(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        known, words = self._survey(viewer).rooms(), argument(args, "words", str, "")[:_MOST_TYPED]
        found = best_matches(words, known) if words.strip() else known
        return {"known": len(known), "rooms": [{"id": r.id, "name": r.name} for r in found[:_MOST_FOUND]]}

    async def portrait(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        """A character's private sections, by default the first thinker's, and the thinkers on either side."""
        require_wizard(viewer)
        everyone, id = self._hub.world.all_with(Thinker), argument(args, "id", int, 0)
        minds = [other for other in everyone if other.id == id or Thinker(other).uses_model]
        if not minds:
            raise UserError("Nobody in this world thinks yet. `@spawn <name> -> <profile>` makes someone.")
        at = next((at for at, other in enumerate(minds) if other.id == id), 0)
        declared = [field for field in minds[at].declared.values() if field.kind is Kind.SECTION]
        sections = {"Profile": "", **{field.heading: minds[at].get(field) for field in declared}}
        return {
            "id": minds[at].id,
            "sections": {**sections, "Profile": Thinker(minds[at]).profile},
            "previous": minds[at - 1].id,
            "next": minds[(at + 1) % len(minds)].id,
        }

    async def mermaid(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        require_wizard(viewer)
        return {"text": mermaid(self._hub.world)}

    async def completions(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        line = argument(args, "line", str, "")
        if len(line) > _MOST_TYPED:
            return {"start": len(line), "options": []}
        start, options = complete(self._hub, viewpoint_of(viewer), line)
        return {"start": start, "options": options}

    async def commands(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        known = commands_for(self._hub, viewpoint_of(viewer))
        return {"commands": [{"name": one.name, "usage": one.usage, "summary": one.summary} for one in known]}


def install_views(hub: Hub) -> None:
    views = Views(hub)
    hub.views.update(
        room=views.room,
        status=views.status,
        surroundings=views.surroundings,
        map=views.map,
        find_room=views.find_room,
        portrait=views.portrait,
        mermaid=views.mermaid,
        completions=views.completions,
        commands=views.commands,
    )
    Controls(hub)
    install_sources(hub)
