"""A prompt with its parts named, and the parts that every kind of prompt has."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from miniworld.commands.looking.scenes import describe_scene, label
from miniworld.language.retelling import i_as
from miniworld.minds.moment import Knowledge, Moment
from miniworld.minds.recall.excerpts import was_told_by
from miniworld.minds.words.wording import count_tokens, shorten
from miniworld.models.protocol import ModelCall
from miniworld.world.clock import to_datetime
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.text import listing, one_line
from miniworld.world.world import World

_MOST_CARRIED, _MOST_NAMED = 8, 12


@dataclass(frozen=True, kw_only=True)
class Prompt:
    request: ModelCall
    sections: dict[str, str]
    #: Finds the speech in a reply that is still being written.
    draft: Callable[[str], str] = lambda text: ""

    @property
    def moves(self) -> list[str]:
        """The moves that it offers, if it is a menu."""
        return []


def as_text(request: ModelCall) -> str:
    """All that the model reads, as it is shown to people."""
    parts = [f"[{message.role}]\n{message.content}" for message in request.messages]
    return "\n\n".join([*parts, f"[assistant]\n{request.prefill}"] if request.prefill else parts)


def known(moment: Moment, *, stable: bool) -> list[Knowledge]:
    """What influences added, as far as the budget goes: the best of each section, then the next best."""
    ranks: dict[str, int] = {}
    ranked = []
    for item in moment.knowledge:
        if item.stable == stable:
            ranks[item.name] = ranks.get(item.name, 0) + 1
            ranked.append((ranks[item.name], item))
    left = moment.budget.stable if stable else moment.budget.passing
    kept = []
    for _, item in sorted(ranked, key=lambda pair: pair[0]):
        text = shorten(one_line(item.text), min(left, moment.budget.line) if not stable else left)
        if text and (text == one_line(item.text) or left >= 20):
            kept.append(replace(item, text=text))
            left -= count_tokens(text)
    return sorted(kept, key=lambda item: list(ranks).index(item.name))


def persona(moment: Moment) -> dict[str, str]:
    """The sections that are the same on every turn."""
    sections = {"profile": shorten(Thinker(moment.agent).profile.strip(), moment.budget.profile)}
    if premise := premise_of(moment.world, moment.budget.premise):
        sections["premise"] = moment.words("text:cue.premise", premise=premise)
    for item in known(moment, stable=True):
        sections[item.name] = f"{sections.get(item.name, '')}\n{item.text}".strip()
    if language := moment.agent.world.setting("language", ""):
        sections["language"] = moment.words("text:cue.language", language=language)
    return sections


def premise_of(world: World, tokens: int) -> str:
    """Give the prose of world.md, less the paragraphs that tell a person what to type."""
    paragraphs = [one_line(part) for part in world.root.description.split("\n\n") if "`" not in part]
    return shorten(" ".join(paragraphs).strip(), tokens)


def passing(moment: Moment) -> dict[str, str]:
    """Give the sections that this moment has brought to mind, as they are put to a model in a chat."""
    sections: dict[str, str] = {}
    for item in known(moment, stable=False):
        if isinstance(item.origin, Memory) and item.origin.kind == "said" and moment.person_waits:
            continue  # Its own old answer would be given again, whatever the question.
        text = _recalled(moment, item) if item.name == "recalled" else item.text
        name = f"{item.name} now"
        sections[name] = f"{sections.get(name, '')}\n{one_line(text)}".strip()
    return sections


def _recalled(moment: Moment, item: Knowledge) -> str:
    """Give what someone said as a fact about them, since a model reads a quoted line out loud."""
    memory = item.origin
    teller = moment.world.get(memory.source) if isinstance(memory, Memory) else None
    if isinstance(memory, Memory) and teller and teller is not moment.agent and was_told_by(memory, teller):
        return moment.words("text:cue.learnt", teller=teller.name, fact=i_as(teller.name, memory.words))
    return moment.words("text:cue.recalled", memory=item.text)


def last_word(moment: Moment) -> str:
    """Give the line that ends a prompt, which is the one that a model answers.

    So it is what the agent has been asked, if anything, and never a question of ours.
    """
    if not (moment.asker and moment.addressed):
        return moment.words("text:cue.turn")
    line = shorten(one_line(moment.addressed.words), moment.budget.line)
    return moment.words("text:cue.addressed", listener=moment.asker.name, line=line)


def carried(moment: Moment) -> str:
    things = [label(entry) for entry in moment.seen["inventory"][:_MOST_CARRIED]]
    return moment.words("text:cue.carrying", things=listing(things)) if things else ""


def introduced(moment: Moment, key: str, profile: str, **values: object) -> str:
    """A system prompt, which does not say who the character is twice over."""
    opening = f"You are {moment.agent.name}"
    return moment.words(key, profile=profile, **values).replace(f"{opening}. {opening}", opening, 1)


def perception(moment: Moment) -> str:
    """The room as a person would be shown it, with what the agent carries and the hour."""
    agent, seen = moment.agent, moment.seen.copy()
    seen["description"] = shorten(seen["description"], moment.budget.line)
    seen["exits"], seen["here"] = seen["exits"][:_MOST_NAMED], seen["here"][:_MOST_NAMED]
    seen["things"] = seen["things"][:_MOST_NAMED]
    hour = moment.words("text:cue.time", time=f"{to_datetime(agent.world.clock):%A %H:%M}")
    return "\n".join(filter(None, (describe_scene(seen), carried(moment), hour)))
