"""Whose eyes a session looks through, and whose hands it moves."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.rights import Right
from miniworld.commands.maps.survey import Survey
from miniworld.daemons.event_weaver import Observer
from miniworld.daemons.hub import Message
from miniworld.errors import Refusal
from miniworld.sessions.services import Services
from miniworld.world.components.actor import Actor
from miniworld.world.components.location import Location
from miniworld.world.events import Event
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard
from miniworld.world.watcher import WATCHER_ID
from miniworld.world.world import ROOT_ID

_USUAL_DETAIL = "verbose"


class Viewpoint:
    def __init__(self, services: Services, observer: Observer, body: int | None, *, wizard: bool) -> None:
        self._hub, self._weaver, self._residents = services.hub, services.weaver, services.residents
        self._observer = observer
        self._bodiless_wizard = wizard and body is None
        self.body = body
        self.detail = _USUAL_DETAIL
        self.rooms_seen: set[int] = set()
        self.reasons = False
        self.selected: list[int] = []
        # The one of the selected whom `cycle` has singled out.
        self.lead: int | None = None
        # A character, a room, or the world itself.
        self._watched = ROOT_ID if body is None else None
        self._reason: Event | None = None
        self._happening: tuple[float, str] | None = None
        self._attach()

    @property
    def is_wizard(self) -> bool:
        body = self._hub.world.get(self.body)
        return is_wizard(body) if body else self._bodiless_wizard

    @property
    def commanded(self) -> list[WorldObject]:
        """The characters whom typed lines move in place of its own."""
        if not self.selected or not self.is_wizard:
            return []
        present = [obj for id in self.selected if (obj := self._hub.world.get(id))]
        return [obj for obj in present if obj.id == self.lead] or present

    @property
    def character(self) -> WorldObject | None:
        return next(iter(self.commanded), None) or self._hub.world.get(self.body)

    @property
    def watched(self) -> WorldObject | None:
        if self._watched is None or self.commanded:
            return None
        world = self._hub.world
        if self.body is None:
            return world.get(self._watched) or world.root
        return world.get(self._watched) if self.is_wizard else None

    @property
    def place(self) -> WorldObject:
        """The room that it looks on, or else the world itself."""
        focus = self.watched or self.character
        return (focus.room if focus else None) or self._hub.world.root

    def survey(self) -> Survey:
        return Survey(self._hub.world, self.character, wizard=self.is_wizard)

    def watch(self, id: int | None) -> None:
        self._watched = ROOT_ID if id is None and self.body is None else id
        self.select([])

    def show_reasons(self, on: bool) -> None:
        self.reasons = on
        self._attach()

    def select(self, ids: list[int]) -> None:
        residents, world = self._residents, self._hub.world
        wanted = [world.objects[id] for id in ids if id not in self.selected]
        for character in wanted:
            if character.id in residents.suspended:
                raise Refusal(f"Somebody else is steering {character.name}.")
        for id in self.selected:
            if id not in ids:
                # One who has been destroyed must be released too, or @undo would bring them back asleep.
                residents.release(world.get(id) or WorldObject(world, id))
        for character in wanted:
            residents.suspend(character)
        self.selected, self.lead = ids, None
        self._attach()

    @property
    def stance(self) -> list[str]:
        """The lines that would give a new session this point of view."""
        lines = [] if self.detail == _USUAL_DETAIL else [f"detail {self.detail}"]
        if self.reasons:
            lines.append("@reasons on")
        if self._watched is not None and self.is_wizard and (watched := self._hub.world.get(self._watched)):
            lines.append("@watch all" if watched.id == ROOT_ID else f"@watch #{watched.id}")
        if commanded := self.commanded:
            lines.append("select " + ", ".join(f"#{character.id}" for character in commanded))
        return lines

    def let_go(self) -> None:
        if self.selected:
            self.select([])

    def _attach(self) -> None:
        characters = [*self.selected, *([] if self.body is None else [self.body])]
        self._weaver.attach(self._observer, characters, everywhere=self.reasons or self._watched is not None)

    def senders_of(self, line: str) -> list[int]:
        """Who runs this line; nobody for a spectator."""
        own = [self.body] if self.body is not None else [WATCHER_ID] if self._bodiless_wizard else []
        commanded = self.commanded
        if not commanded:
            self.let_go()
            return own
        with suppress(Refusal):  # The engine will refuse it again, in the usual way.
            entry = self._hub.registry.find(parse(line).verb)
            if entry and Right.OWN in entry.rights:
                return own
            if entry and not all(Actor(character).has_role(entry.role) for character in commanded):
                return own
        return [character.id for character in commanded]

    def input_data(self, actor: int) -> dict[str, Any] | None:
        """Tells the engine where "here" is for a sender who is looking elsewhere."""
        elsewhere = actor in (self.body, WATCHER_ID) and (self.watched or self.commanded)
        return {"room": self.place.id} if elsewhere else None

    def message_for(self, event: Event) -> Message | None:
        """As much of the event as may be known from here."""
        prying = self.reasons and self.is_wizard
        if prying and event.kind == "reason" and event.actor != self.body:
            self._reason = event
            return None
        text, to_me = self._witnessed(event)
        text = text or self._overseen(event)
        if not text:
            return None
        if event.kind == "happening":
            # One @event in every room is one piece of news.
            if self._happening == (event.at, text) and self.watched:
                return None
            self._happening = (event.at, text)
        message = self._weaver.outline(event).copy()
        message["text"], message["to_me"] = text, to_me
        if prying and (reason := self._behind(event, text)):
            message["reason"] = reason
        return message

    def _witnessed(self, event: Event) -> tuple[str, bool]:
        """What its own characters perceived, and whether that was aimed at one of them."""
        if not self.selected or not self.is_wizard:
            return event.text_for(self.body), self.body is not None and event.target == self.body
        eyes = [*self.selected, *([] if self.body is None else [self.body])]
        closest = [id for id in (event.actor, event.target) if id in eyes] + eyes
        witness = self._hub.world.get(next((id for id in closest if event.text_for(id)), None))
        if witness is None:
            return "", False
        text, to_me = event.text_for(witness.id), event.target == witness.id
        unclear = text != event.others_text and self.commanded != [witness]
        return (f"({witness.name}) {text}" if unclear else text), to_me

    def _overseen(self, event: Event) -> str:
        watched = self.watched
        if watched is None:
            return ""
        if not self.is_wizard:
            room = self._hub.world.get(event.room)
            if event.private or room is None or Location(room).private:
                return ""
        in_view = watched.id in (ROOT_ID, event.room, event.actor, event.target, *event.onlookers)
        return event.others_text if in_view else ""

    def _behind(self, event: Event, text: str) -> str:
        """The words that onlookers were not given, and the reason that came with the act."""
        reason, self._reason = self._reason, None
        secrets = [event.secret]
        if reason and (reason.actor, reason.at) == (event.actor, event.at):
            secrets.append(reason.secret)
        return " · ".join(dict.fromkeys(secret for secret in secrets if secret and secret not in text))
