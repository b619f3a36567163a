"""The record of a turn, and the file that every record is written to as it happens."""

from __future__ import annotations

import json
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NotRequired, TypedDict

from miniworld.commands.engine.parser import parse
from miniworld.daemons.hub import Hub
from miniworld.errors import Refusal
from miniworld.minds.policy import Attempt
from miniworld.minds.prompt import as_text
from miniworld.storage.disk.files import Folder
from miniworld.storage.disk.log import LogFile
from miniworld.world.clock import timestamp

#: Past this the log becomes `turns.1.jsonl`, replacing the one before.
_LOG_BYTES = 20_000_000
_PAST_TURNS = 20
#: In characters. The log has all of both.
_SHOWN_REPLY, _SHOWN_REASONING = 600, 4_000


class TurnSummary(TypedDict):
    turn: int
    actor: str
    actor_id: int
    command: str
    reason: str
    ok: bool
    room: str | None
    room_id: int | None
    source: str
    calls: int
    prompt_tokens: int
    output_tokens: int
    seconds: float
    at: str
    error: NotRequired[str]
    # Only for the inspector.
    raw: NotRequired[str]
    reasoning: NotRequired[str]
    reasoning_tokens: NotRequired[int]
    looked_up: NotRequired[list[str]]
    model_seconds: NotRequired[float]


@dataclass
class TurnRecord:
    actor: str
    actor_id: int
    turn: int = 0
    at: float = 0.0
    command: str = ""
    reason: str = ""
    ok: bool = False
    #: The world's reply, and what an onlooker would have seen.
    output: str = ""
    seen: str = ""
    #: Why the turn came to no command.
    error: str = ""
    #: Where the turn began, and where it left the agent.
    origin: str = ""
    room: str | None = None
    room_id: int | None = None
    source: str = "model"
    #: The source of the urge that it acted on.
    urge: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    seconds: float = 0.0

    def read(self, line: str) -> bool:
        """Take the command and the reason from a line, and tell whether it has any."""
        with suppress(Refusal):
            verb, args, self.reason = parse(line)
            self.command = f"{verb} {args}".strip()
        return bool(self.command)

    @property
    def calls(self) -> int:
        return sum(attempt.reply.calls for attempt in self.attempts)

    @property
    def prompt_tokens(self) -> int:
        return sum(attempt.reply.prompt_tokens for attempt in self.attempts)

    @property
    def output_tokens(self) -> int:
        return sum(attempt.reply.output_tokens for attempt in self.attempts)

    @property
    def model_seconds(self) -> float:
        return sum(attempt.reply.seconds for attempt in self.attempts)

    @property
    def raw(self) -> str:
        return self.attempts[-1].reply.text if self.attempts else ""

    def summary(self) -> TurnSummary:
        """A line of `run --json`."""
        summary: TurnSummary = {
            "turn": self.turn,
            "actor": self.actor,
            "actor_id": self.actor_id,
            "command": self.command,
            "reason": self.reason,
            "ok": self.ok,
            "room": self.room,
            "room_id": self.room_id,
            "source": self.source,
            "calls": self.calls,
            "prompt_tokens": self.prompt_tokens,
            "output_tokens": self.output_tokens,
            "seconds": round(self.seconds, 3),
            "at": timestamp(self.at),
        }
        return {**summary, "error": self.error} if self.error else summary

    def for_inspector(self) -> TurnSummary:
        replies = [attempt.reply for attempt in self.attempts]
        return {
            **self.summary(),
            "raw": self.raw[:_SHOWN_REPLY],
            "model_seconds": round(self.model_seconds, 3),
            "reasoning": "\n".join(reply.reasoning for reply in replies).strip()[:_SHOWN_REASONING],
            "reasoning_tokens": sum(reply.reasoning_tokens for reply in replies),
            "looked_up": [attempt.looked_up for attempt in self.attempts if attempt.looked_up],
        }

    def in_full(self) -> dict[str, Any]:
        """A line of the turn log."""
        return {
            **self.summary(),
            "output": self.output,
            "queue_seconds": round(sum(attempt.reply.queue_seconds for attempt in self.attempts), 3),
            "model_seconds": round(self.model_seconds, 3),
            "attempts": [
                {
                    "model": attempt.reply.model,
                    "prompt": as_text(attempt.prompt.request),
                    "menu": attempt.prompt.moves,
                    "reply": attempt.reply.text,
                    "reasoning": attempt.reply.reasoning,
                    "reasoning_tokens": attempt.reply.reasoning_tokens,
                    "flaw": attempt.flaw,
                    "prompt_tokens": attempt.reply.prompt_tokens,
                    "cached_tokens": attempt.reply.cached_tokens,
                    "output_tokens": attempt.reply.output_tokens,
                    "prompt_seconds": round(attempt.reply.prompt_seconds, 3),
                    "decode_seconds": round(attempt.reply.decode_seconds, 3),
                }
                for attempt in self.attempts
            ],
        }


class TurnLog:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        report = partial(hub.report, "turn log", level="warning")
        self._file = LogFile(Folder(hub.path), "turns.jsonl", _LOG_BYTES, report)
        self._count = 0
        #: Each agent's latest turns, for the inspector.
        self.past: defaultdict[int, deque[TurnSummary]] = defaultdict(lambda: deque(maxlen=_PAST_TURNS))

    def write(self, record: TurnRecord) -> None:
        """Number the turn and keep it. A log that cannot be written is reported, and the agents carry on."""
        record.turn = self._count = self._count + 1
        if record.actor_id not in self.past:
            for gone in self.past.keys() - self._hub.world.objects.keys():
                del self.past[gone]
        self.past[record.actor_id].append(record.for_inspector())
        self._file.add(json.dumps(record.in_full(), ensure_ascii=False) + "\n")
