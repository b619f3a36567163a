"""EventWeaver: delivers each event to the sessions of those who perceived it."""

from __future__ import annotations

from collections import defaultdict, deque
from typing import Protocol

from miniworld.commands.engine.inputs import Outcome
from miniworld.daemons.hub import Daemon, Hub, Message, Viewer
from miniworld.world.clock import timestamp
from miniworld.world.events import Event

# How far back a session that lost its connection can catch up.
_EVENTS_KEPT = 20_000


class Observer(Viewer, Protocol):
    def perceive(self, event: Event) -> None:
        """Offers an event, of which the observer passes on only what it may know."""


class EventWeaver(Daemon):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.history: deque[Event] = deque(maxlen=_EVENTS_KEPT)
        self._behind: defaultdict[int, list[Observer]] = defaultdict(list)
        self._watchers: list[Observer] = []
        self._places: dict[Observer, list[list[Observer]]] = {}
        self._holding_views: dict[Viewer, None] = {}
        # That of the event which is being delivered.
        self._outline: Message | None = None

    async def start(self) -> None:
        self.hub.listeners.append(self._deliver)
        self.hub.status_listeners.append(self.views_changed)

    def attach(self, observer: Observer, characters: list[int], *, everywhere: bool = False) -> None:
        """Offers the observer what these characters witness, and perhaps all else, in place of before."""
        self.detach(observer)
        places = [self._behind[id] for id in dict.fromkeys(characters)] + [self._watchers] * everywhere
        self._places[observer] = places
        for place in places:
            if not place:
                self.views_changed()  # Somebody has come online.
            place.append(observer)

    def detach(self, observer: Observer) -> None:
        for place in self._places.pop(observer, ()):
            place.remove(observer)
            if not place:
                self.views_changed()  # Somebody has gone offline.

    def is_attended(self, character: int) -> bool:
        return bool(self._behind.get(character))

    def tell(self, character: int, message: Message) -> None:
        """Sends a passing message, such as the draft of a reply, to this character's sessions."""
        for observer in list(self._behind.get(character, ())):
            observer.push(message)

    def outline(self, event: Event) -> Message:
        """What is the same in every witness's message. It is shared, so change only a copy."""
        if self._outline and self._outline["number"] == event.number:
            return self._outline
        actor, room = self.hub.world.get(event.actor), self.hub.world.get(event.room)
        return {
            "type": "event",
            "number": event.number,
            "at": timestamp(event.at),
            "kind": event.kind,
            "text": "",
            "actor": actor.name if actor else None,
            "actor_id": event.actor,
            "room": room.name if room else None,
            "room_id": event.room,
            "to_me": False,
        }

    def note_view(self, viewer: Viewer) -> None:
        """Owes the viewer one `changed` message, so that a busy world cannot flood an idle screen."""
        self._holding_views[viewer] = None

    def views_changed(self) -> None:
        viewers, self._holding_views = self._holding_views, {}
        for viewer in viewers:
            viewer.push({"type": "changed"})

    def _deliver(self, outcome: Outcome) -> None:
        behind = self._behind
        for event in outcome.tx.events:
            self.history.append(event)
            involved = (event.actor, event.target, *event.onlookers)
            observers = [each for id in involved if id is not None and id in behind for each in behind[id]]
            self._outline = self.outline(event) if observers else None
            for observer in dict.fromkeys((*observers, *self._watchers)):
                observer.perceive(event)
        self._outline = None
        if outcome.tx.changes and self._holding_views:
            self.views_changed()
