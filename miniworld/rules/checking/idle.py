"""Finds what stands among rules and can never do anything."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from miniworld.commands.engine.loose_matching import noun_phrase
from miniworld.language.times import MINUTE
from miniworld.rules.errors import RuleError, suggestion
from miniworld.rules.reading.grammar import MAX_LINES, STEPS, TRIGGERS, Sentence, outline_of, reads_as
from miniworld.typography import BULLETS
from miniworld.world.clock import timestamp
from miniworld.world.components.item import LIDLESS, Item
from miniworld.world.components.rules import AT, Rules
from miniworld.world.fields import WORLD
from miniworld.world.objects import WorldObject

LIKE_A_RULE = re.compile(r"(?i)(?:when(?:ever)?|before) (?:some|any)(?:one|body)\b|every (?:\d|turn)")
_DECORATION = re.compile(r"^[\W_]*(?:\d+\W+)?|[\s*_`|]+$")
_ODD_BULLET = re.compile(rf"[-+{BULLETS}]\s*\w|>[> ]*[-*+] ")
_NEED_A_LID = ("open", "close", "lock", "unlock")


def undecorated(line: str) -> str:
    return _DECORATION.sub("", line[:1000])


def unbulleted(markdown: str) -> Iterator[RuleError]:
    """Name the lines that are taken for comments, or for more text, though they read as rules."""
    for line, typed, continues in outline_of(markdown).loose if markdown.count("\n") < MAX_LINES else ():
        text = undecorated(typed)
        # Wrapped text may well go on with `open it`, but not with a capital.
        is_step = (text[:1].isupper() or not continues) and reads_as(text, STEPS)
        if is_step or reads_as(text, TRIGGERS):
            pass
        elif continues or not (LIKE_A_RULE.match(text) or _ODD_BULLET.match(typed)):
            continue
        taken_for = "more of the line above" if continues else "a comment"
        yield RuleError(
            f"This line is taken for {taken_for}.", "Begin it with `- `, or hide it in `%%`.", line
        )


def idle_trigger(obj: WorldObject, rule: Sentence) -> Iterator[RuleError]:
    kind = rule.kind.removeprefix("before ")
    if obj.type == WORLD and kind in ("look", "detail"):
        yield RuleError("Nobody can look at the world.", "Move this rule to a room's file.", rule.line)
    if kind in ("ruling", "stir") and not obj.world.setting("narrator", False):
        remedy = "Put `narrator: on` under `settings:` in world.md."
        yield RuleError("This never happens, since the world has no narrator.", remedy, rule.line)
    for name in rule.slots["quotes"] if kind == "detail" else ():
        if not noun_phrase(name):
            yield RuleError(
                f'Nobody can look at "{name}".', 'Name it with a noun, such as "desk".', rule.line
            )
    if kind == "at" and obj.world.clock and rule.slots["moment"].after(obj.world.clock - MINUTE) is None:
        kept = Rules(obj.world.root).timers
        if f"{AT}{rule.slots['moment']}" not in kept:
            cause = f"`{rule.source}` never comes: the clock says {timestamp(obj.world.clock)}."
            yield RuleError(cause, "Change the date, or `clock` in world.md.", rule.line)
    if kind in (*_NEED_A_LID, "put") and not obj.world.heirs_of(obj.id):
        state = Item(obj).container
        if not state or (state == LIDLESS and kind != "put"):
            cause = f"`{rule.source}` never happens, since {obj.name} cannot be opened."
            yield RuleError(cause, "Give it `container: closed`.", rule.line)


def idle_steps(
    rule: Sentence, step: Sentence, started: Collection[str], awaited: Collection[str]
) -> Iterator[RuleError]:
    """`started` and `awaited` are the timers that some rule starts, and that some rule waits for."""
    timer = step.slots.get("timer", "")
    if step.kind == "start" and timer not in awaited:
        remedy = suggestion(timer, awaited, f"Add `When {timer} runs out`.")
        yield RuleError(f"No rule waits for `{timer}`.", remedy, step.line)
    if step.kind == "cancel" and timer not in started:
        yield RuleError(
            f"No rule starts `{timer}`.", suggestion(timer, started, "Delete this step."), step.line
        )
    if step.kind == "help" and (rule.kind != "verb" or step not in rule.steps):
        yield RuleError("This help is never shown.", "Put it right under `When someone types`.", step.line)
    if step.kind == "free" and (rule.kind != "verb" or step not in rule.steps):
        yield RuleError("This step does nothing here.", "Put it right under `When someone types`.", step.line)
    for last, following in pairwise(step.steps if step.kind != "pick" else ()):
        if last.kind in ("stop", "refuse") and following.kind != "help":
            remedy = f"`{last.source}` ends the rule; put it under an `If`."
            yield RuleError("This step is never reached.", remedy, following.line)
