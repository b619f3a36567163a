"""The steps that reach into a mind: a goal, regard and the profile. Foresight tries them too."""

from collections.abc import Callable

from miniworld.commands.selves.profile_history import with_profile
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.grammar import Sentence
from miniworld.rules.running.firing import Firing
from miniworld.world import conditions
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import Field
from miniworld.world.goals import DONE_WHEN, OPEN, goals_of, with_goal
from miniworld.world.objects import WorldObject
from miniworld.world.regard import merits
from miniworld.world.relationships import with_merit
from miniworld.world.text import one_line
from miniworld.world.world import World

MAX_OPEN_GOALS = 50
MAX_PROFILE_HISTORY = 200_000
#: The kind of deed under `## Relationships` that a rule writes, and how many are kept for each person.
BY_RULE, _REASONS_KEPT = "story", 20
# From one end of the scale to the other.
_MOST_WORTH = 20

Writes = dict[Field[str], str]


def require_mind(character: WorldObject) -> None:
    if not character.has(Society):
        raise RuleError(f"{character.name or 'The world'} is no character.", "Name one.")
    if Identity(character).locked:
        raise RuleError(f"The words of {character.name} are locked.", "Take `locked` out of their file.")


def require_condition(world: World, words: str) -> None:
    try:
        for stage in conditions.stages_of(words):
            conditions.read(stage, world)
    except conditions.BadCondition as error:
        raise RuleError(str(error)) from None


def _goal(firing: Firing, step: Sentence, character: WorldObject, text: str) -> Writes:
    firing.authority.require_sway(character)
    text, condition = one_line(text), step.slots.get("words", "")
    if condition:
        require_condition(firing.world, condition)
    pending = [goal.text for goal in goals_of(character) if goal.state == OPEN]
    if text in pending:
        return {}
    if len(pending) >= MAX_OPEN_GOALS:
        raise RuleError(f"{character.name} already has {MAX_OPEN_GOALS} open goals.")
    return {Society.goals: with_goal(Society(character).goals, text, {DONE_WHEN: condition})}


def _regard(firing: Firing, step: Sentence, character: WorldObject, text: str) -> Writes:
    firing.authority.require_sway(character)
    other, text = firing.object(step, "source"), one_line(text)
    if not other.has(Actor):
        raise RuleError(f"Regard is for a character, and {other.name or 'the world'} is none.")
    worth = round(firing.scope.number(firing.value(step, "amount"))) * (1 if step.kind == "raise" else -1)
    earlier = merits(character, other, BY_RULE)
    if other is character or not worth or any(merit.text == text for merit in earlier):
        return {}
    oldest = earlier[0] if len(earlier) >= _REASONS_KEPT else None
    worth = max(-_MOST_WORTH, min(worth, _MOST_WORTH))
    return {Society.relationships: with_merit(character, other, text, BY_RULE, worth, oldest)}


def _profile(firing: Firing, step: Sentence, character: WorldObject, text: str) -> Writes:
    firing.authority.require_mind_of(character)
    if step.kind == "add to profile":
        profile = Thinker(character).profile.strip()
        if text in profile:
            return {}
        text = f"{profile}\n\n{text}".strip()
    # Every version is kept, so a rule on a timer could fill the disk.
    if len(Society(character).profile_history) + len(text) > MAX_PROFILE_HISTORY:
        raise RuleError(f"The profile history of {character.name} is full.", "Delete some of it.")
    return with_profile(character, text, f"a rule of {firing.rule.source.name or 'the world'}")


_SWAYS: dict[str, Callable[[Firing, Sentence, WorldObject, str], Writes]] = {
    "goal": _goal,
    **dict.fromkeys(("raise", "lower"), _regard),
    **dict.fromkeys(("set profile", "add to profile"), _profile),
}
SWAYING = tuple(_SWAYS)


def worked_out(firing: Firing, step: Sentence) -> tuple[WorldObject, Writes]:
    """Give whose mind the step changes and how, or raise why it cannot. Nothing is written."""
    character, text = firing.object(step, "thing"), firing.text(step).strip()
    require_mind(character)
    if not text:
        raise RuleError(f"The text of `{step.source}` came out empty.")
    return character, _SWAYS[step.kind](firing, step, character, text)


def sway(firing: Firing, step: Sentence) -> None:
    character, writes = worked_out(firing, step)
    for field, value in writes.items():
        firing.tx.set(character, field, value)
