"""What `miniworld check` says of whether a game can be won."""

import asyncio
from itertools import groupby
from textwrap import fill

from miniworld.authoring.walkthrough import USUAL_SEED, WALKTHROUGHS
from miniworld.authoring.winning.verdict import Verdict, judge, reasons_against
from miniworld.rules.book import book_of
from miniworld.storage.disk.faults import Fault
from miniworld.storage.vault import Vault
from miniworld.world.text import counted, listing

_WIDTH, _MOST_NAMED = 100, 6
_DOUBTS = {
    "time": "The search ran out of time; --seconds gives it more.",
    "dice": "Some steps hang on dice, which may have fallen badly.",
    "talk": "Residents stood still, and nothing that a model would say or do was tried.",
    "narrator": "None of the narrator's rulings was tried.",
    "words": "Of free words, only those that the rules spell out were tried.",
    "replay": "It found a way, but that did not win when it was played again.",
}


def _some(names: list[str]) -> str:
    return listing([*names[:_MOST_NAMED], *[f"{len(names) - _MOST_NAMED} more"] * bool(names[_MOST_NAMED:])])


def _way(lines: list[str]) -> str:
    runs = [(line, len(list(same))) for line, same in groupby(lines)]
    # No-break spaces keep each command on one row.
    parts = [(line if times == 1 else f"{line} ({times} times)").replace(" ", "\xa0") for line, times in runs]
    wrapped = fill(
        "; ".join(parts), _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
    return wrapped.replace("\xa0", " ")


def worded(verdict: Verdict) -> str:
    if verdict.way:
        dice = f", with the dice of seed {USUAL_SEED}" * verdict.by_dice
        played = f"This way of {counted(len(verdict.way), 'line')} was played on a copy{dice}"
        return f"The game can be won. {played}:\n{_way(verdict.way)}"
    if verdict.walkthrough:
        played = f"{verdict.walkthrough} was played on a copy, and won"
        return f"The game can be won: {played}. The search found no way of its own."
    rows = [_DOUBTS[doubt] for doubt in verdict.doubts]
    rows += [f"At its furthest it had scored for {_some(verdict.furthest)}."] * bool(verdict.furthest)
    rows += [f"It never came to {_some(verdict.unvisited)}."] * bool(verdict.unvisited)
    rows.append(f"If you know a way, put it in {WALKTHROUGHS}/ and end it with `= won`.")
    return "\n  ".join(
        [f"Cannot tell whether the game can be won: no way was found in {verdict.tried:,} tries.", *rows]
    )


def judged(vault: Vault, seconds: float) -> tuple[list[Fault], list[str]]:
    """Give warnings if the game certainly cannot be won, and otherwise what a search came to."""
    if not book_of(vault.world).can_be_won:
        return [], ["The game cannot be won, since no rule has a `Win` step."]
    if bars := reasons_against(vault.catalog):
        return bars, []
    return [], [worded(asyncio.run(judge(vault.folder.root, seconds)))] if seconds else []
