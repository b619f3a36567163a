"""A prompt with its parts named, and the decision that is read from its reply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from miniworld.commands.engine.parser import compose, split_arrow
from miniworld.commands.looking.scenes import label
from miniworld.commands.social import addressee
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.menu import Option
from miniworld.minds.turn import Knowledge
from miniworld.minds.words import speech
from miniworld.minds.words.wording import count_tokens, shorten
from miniworld.models.protocol import Completion, ModelCall
from miniworld.world.components.thinker import Thinker
from miniworld.world.text import listing, one_line

_MOST_CARRIED = 8


@dataclass(frozen=True)
class Decision:
    command: str
    reason: str = ""
    #: None for a line that was written freely.
    option: Option | None = None
    #: The free text in the command.
    words: str = ""

    @property
    def line(self) -> str:
        return compose(self.command, self.reason)


@dataclass(frozen=True)
class Prompt:
    request: ModelCall
    sections: dict[str, str]
    menu: Sequence[Option]
    read: Callable[[Completion], Decision | None]
    #: The speech in a reply that is still being written.
    draft: Callable[[str], str] = lambda text: ""
    subject: str = ""


def as_text(request: ModelCall) -> str:
    """All that the model reads, as it is shown to people."""
    parts = [f"[{message.role}]\n{message.content}" for message in request.messages]
    return "\n\n".join([*parts, f"[assistant]\n{request.prefill}"] if request.prefill else parts)


def known(moment: Moment, *, stable: bool) -> list[Knowledge]:
    """What influences added, as far as the budget goes: the best of each section, then the next best."""
    ranks: dict[str, int] = {}
    ranked = []
    for item in moment.turn.knowledge:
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
    for item in known(moment, stable=True):
        sections[item.name] = f"{sections.get(item.name, '')}\n{item.text}".strip()
    if language := moment.agent.world.setting("language", ""):
        sections["language"] = moment.words("text:cue.language", language=language)
    return sections


def carried(moment: Moment) -> str:
    things = [label(entry) for entry in moment.seen["inventory"][:_MOST_CARRIED]]
    return moment.words("text:cue.carrying", things=listing(things)) if things else ""


def introduced(moment: Moment, key: str, profile: str) -> str:
    """A system prompt, which does not say who the character is twice over."""
    opening = f"You are {moment.agent.name}"
    return moment.words(key, profile=profile).replace(f"{opening}. {opening}", opening, 1)


def decided(moment: Moment, option: Option, text: str, reason: str, cut_off: bool) -> Decision | None:
    """Completes a move with the model's words. None if it needs words and there are none fit to use."""
    move, agent = option.move, moment.agent
    if not move.writes:
        return Decision(move.line, reason, option)
    profile = Thinker(agent).profile
    words = rest = speech.spoken(text, agent.name, cut_off=cut_off, profile=profile)
    if option.verb == "talk" and not (option.urge or moment.person_waits):
        called = addressee(agent, words)
        if called and called is not option.listener:
            # The words call someone else by name, and `say` gives them to that one.
            move = replace(move, line="say ", target=called.id)
            option = replace(option, verb="say", move=move, listener=called)
    elif move.writes == "gesture":
        words = rest = speech.gesture(text, agent.name, cut_off=cut_off)
    elif move.writes == "name":
        words = rest = shorten(split_arrow(words)[0], 10).strip(".… ")
    elif move.writes == "note" and not all(split_arrow(words)):
        rest = f"{moment.room.name if moment.room else agent.name} -> {words}"
    elif move.writes in ("profile", "description") and move.target in (None, agent.id):
        # A character grows by a sentence; it does not get to erase what its author wrote.
        rest = f"{profile if move.writes == 'profile' else agent.description} {words}".strip()
    return Decision(move.line + rest, reason, option, words) if words else None
