"""Writes a run's turns, events and interviews to its folder as they happen."""

from pathlib import Path

from miniworld.commands.building.staging import STAGE
from miniworld.commands.engine.inputs import Outcome
from miniworld.daemons.residents.log import TurnRecord
from miniworld.evaluation.records import Log, Row
from miniworld.minds.policies.own.playing import OWN
from miniworld.world.clock import timestamp
from miniworld.world.events import Event
from miniworld.world.world import World


class Recorder:
    def __init__(self, folder: Path) -> None:
        self.turns = Log(folder / "turns.jsonl")
        self.events = Log(folder / "events.jsonl")
        self.interviews = Log(folder / "interviews.jsonl")
        self.samples = Log(folder / "samples.jsonl")
        # What the sender of the latest line said aloud in it.
        self._speech = ""

    def flush(self) -> None:
        """Raise if any row is still not on disk."""
        for log in (self.turns, self.events, self.interviews, self.samples):
            log.flush()

    def begin_turn(self) -> None:
        self._speech = ""

    def note_turn(self, record: TurnRecord, policy: str) -> None:
        row = {**record.summary(), "turn": len(self.turns.rows) + 1, "speech": self._speech}
        # To let a turn go by is a policy's choice, and no failure.
        row["ok"] = record.ok or (record.source == OWN and not (record.command or record.error))
        refusal = record.output if record.command and not record.ok else ""
        self.turns.add(row | {"urge": record.urge, "policy": policy, "refusal": refusal})
        self.flush()

    def note_outcome(self, outcome: Outcome) -> None:
        tx = outcome.tx
        for event in tx.events:
            words = {"say": event.words, "whisper": event.secret}.get(event.kind, "")
            if words and event.actor == tx.input.actor:
                self._speech = words
            self.events.add(_row(tx.world, event, words))
        for memory, (owner, *_) in tx.memories if tx.input.kind == STAGE else ():
            given = Event(memory.id or 0, tx.world.clock, "remember", owner, actor_text=memory.text)
            self.events.add(_row(tx.world, given, memory.text))


def _row(world: World, event: Event, words: str) -> Row:
    def name(id: int | None) -> str | None:
        return obj.name if (obj := world.get(id)) else None

    # Onlookers witness a whisper without hearing it.
    hearers = [event.target] if event.kind == "whisper" else event.witnesses if words else []
    return {
        "number": event.number,
        "at": timestamp(event.at),
        "kind": event.kind,
        "actor": name(event.actor),
        "actor_id": event.actor,
        "room": name(event.room),
        "room_id": event.room,
        "text": event.others_text or event.actor_text or event.target_text,
        "witnesses": [name(id) for id in event.witnesses],
        "witness_ids": event.witnesses,
        "words": words,
        "hearer_ids": [id for id in hearers if id != event.actor],
    }
