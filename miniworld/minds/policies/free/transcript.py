"""An agent's recent past as a player's screen would show it: what happened, and what it typed in between."""

from collections import deque
from collections.abc import Iterator

from miniworld.minds.mind import Exchange
from miniworld.minds.moment import Moment
from miniworld.minds.window import worded
from miniworld.minds.words.wording import shorten

#: A line that left no memory, such as a refused one, is shown for this many turns.
_PASSING = 4
#: The typed line says all that these memories of it do.
_IN_THE_LINE = ("reason", "said", "thought", "confided")


def transcript(moment: Moment) -> list[tuple[list[str], str]]:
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
