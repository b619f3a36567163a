"""A prompt that offers a menu, and the choice that is read from its reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.social import addressee
from miniworld.language.meaning import understand
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.menu import Option
from miniworld.minds.prompt import Prompt
from miniworld.minds.society.topics import Topic
from miniworld.minds.words import speech
from miniworld.minds.words.replies import own_part
from miniworld.minds.words.wording import shorten
from miniworld.models.protocol import Completion
from miniworld.world.components.thinker import Thinker
from miniworld.world.goods import opening


@dataclass(frozen=True)
class Choice:
    command: str
    reason: str = ""
    #: None for a line that was written freely.
    option: Option | None = None
    #: The free text in the command.
    words: str = ""


@dataclass(frozen=True, kw_only=True)
class MenuPrompt(Prompt):
    menu: Sequence[Option]
    read: Callable[[Completion], Choice | None]
    #: What it gives the agent to talk about.
    topic: Topic | None = None

    @property
    def subject(self) -> str:
        return self.topic.subject if self.topic else ""

    @property
    def moves(self) -> list[str]:
        return [option.move.phrase for option in self.menu]


def chosen(moment: Moment, option: Option, text: str, reason: str, cut_off: bool) -> Choice | None:
    """Complete a move with the model's words. None if it needs words and there are none fit to use."""
    move, agent = option.move, moment.agent
    if not move.writes:
        return Choice(move.line, reason, option)
    profile = Thinker(agent).profile
    words = rest = speech.spoken(own_part(text, moment.others), agent.name, cut_off=cut_off, profile=profile)
    if option.is_speech and moment.scripted:
        # A small model sometimes calls its listener by its own name.
        mended = understand(words, agent.name).unaddressed
        words = rest = words if mended == words or words.endswith(f"{agent.name}.") else opening(mended)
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
    return Choice(move.line + rest, reason, option, words) if words else None
