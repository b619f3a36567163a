"""An agent's recent past as a player's screen would show it: what happened, and what it typed in between."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from miniworld.minds.mind import Exchange
from miniworld.minds.moment import Moment
from miniworld.minds.window import worded
from miniworld.minds.words.wording import count_tokens, harmless, shorten
from miniworld.models.protocol import ChatMessage

T = TypeVar("T")

#: A line that left no memory, such as a refused one, is shown for this many turns.
_PASSING = 4
#: What a chat template adds to each message.
_FRAME_TOKENS = 6
#: The typed line says all that these memories of it do.
_IN_THE_LINE = ("reason", "said", "thought", "confided")


def as_chat(
    moment: Moment, system: str, now: Mapping[str, str], room: int, as_reply: Callable[[str], str] = str
) -> tuple[tuple[ChatMessage, ...], str]:
    """Give the messages of a prompt of at most `room` tokens, and its history as one text.

    The agent's own lines are the model's earlier replies, worded by `as_reply`. Shown them as narration,
    a model narrates, and gives its last answer again.
    """
    *earlier, (latest, _) = _transcript(moment)
    # The history's budget leaves room for the rest as a rule. Where it does not, its oldest lines go.
    room -= sum(map(count_tokens, (system, *now.values())))
    latest = _latest_within(latest, room, count_tokens)
    last = moment.words("prompt:turn-scene", history="\n".join(latest), **now)
    quiet = moment.words("text:cue.quiet")
    pairs = [("\n".join(shown) or quiet, as_reply(typed)) for shown, typed in earlier]
    room -= sum(map(count_tokens, latest))
    pairs = _latest_within(pairs, room, lambda pair: sum(map(count_tokens, pair)) + 2 * _FRAME_TOKENS)
    messages = [ChatMessage("system", harmless(system))]
    for shown, typed in pairs:
        messages += [ChatMessage("user", harmless(shown)), ChatMessage("assistant", harmless(typed))]
    messages.append(ChatMessage("user", harmless(re.sub(r"\n{3,}", "\n\n", last).strip())))
    return tuple(messages), "\n".join([*(f"{shown}\n> {typed}" for shown, typed in pairs), *latest])


def _latest_within(parts: list[T], room: int, size: Callable[[T], int]) -> list[T]:
    for count, part in enumerate(reversed(parts)):
        room -= size(part) + 1
        if room < 0:
            return parts[len(parts) - count :]
    return parts


def _transcript(moment: Moment) -> list[tuple[list[str], str]]:
    """Give pairs of what the agent was shown and what it then typed. The last has typed nothing yet."""
    pairs: list[tuple[list[str], str]] = []
    shown: list[str] = []
    for text, typed in _in_order(moment):
        if typed:
            pairs.append((shown, text))
            shown = []
        else:
            shown.append(text)
    return [*pairs, (shown, "")]


def _in_order(moment: Moment) -> Iterator[tuple[str, bool]]:
    exchanges, budget = list(moment.mind.exchanges), moment.budget
    first = next((memory.id for memory in moment.history if memory.id is not None), 0)
    waiting = deque(
        exchange
        for age, exchange in enumerate(reversed(exchanges))
        if (age < _PASSING if exchange.shown else exchange.until >= first)
        and not moment.discretion.would_tell(f"{exchange.line} {exchange.shown}")
    )
    current: Exchange | None = None
    for memory in (*moment.history, None):
        while waiting and (memory is None or (memory.id or 0) > waiting[-1].after):
            current = waiting.pop()
            yield shorten(current.line, 2 * budget.line), True
            if current.shown:
                yield shorten(current.shown, 2 * budget.line), False
        if memory is None:
            return
        own = current is not None and (memory.id or 0) <= current.until and memory.source == moment.agent.id
        if not (own and (memory.kind in _IN_THE_LINE or (current and current.shown))):
            yield worded(memory, "", budget), False
