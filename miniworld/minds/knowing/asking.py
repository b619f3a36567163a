"""Reads a question that has been put to a character, with the talk that led up to it."""

from dataclasses import dataclass
from itertools import dropwhile, islice

from miniworld.commands.engine.matching import company
from miniworld.language import lexicon
from miniworld.language.asked_for import needs_of, terms
from miniworld.language.meaning import understand
from miniworld.language.questions import Question
from miniworld.language.retelling import i_as, you_as
from miniworld.minds.discretion import Discretion
from miniworld.minds.observation import Observation
from miniworld.minds.understanding.shapes import Kind, Reading
from miniworld.world.components.memory import Memories
from miniworld.world.events import Memory
from miniworld.world.goals import OPEN, Goal, goals_of
from miniworld.world.objects import WorldObject

#: A pronoun points no further back than this many memories.
_LOOKS_BACK = 8


@dataclass(frozen=True)
class Asked:
    agent: WorldObject
    question: Question
    discretion: Discretion
    #: The last two lines of the talk, with names for `I` and `you`.
    before: tuple[str, ...] = ()
    #: Whose whispers may be drawn on, since the talk with them is in whispers.
    confidant: int | None = None
    #: Whether all that is remembered may be, whatever the world's aids.
    is_candid: bool = False

    def would_betray(self, memory: Memory) -> bool:
        is_shared = self.is_candid or (
            self.confidant is not None and self.confidant in (memory.source, memory.to)
        )
        # The promise to carry a message quotes it, and it may have been whispered.
        is_a_message = bool(memory.act and memory.act.verb.startswith("promise") and '"' in memory.text)
        is_private = memory.kind == "confided" or is_a_message
        return (is_private and not is_shared) or self.discretion.would_tell(memory.text)

    @property
    def goals(self) -> list[Goal]:
        """The open goals that she may speak of: none that gives away a secret, or words in her trust."""
        confidant = self.agent.world.get(self.confidant)
        trusted = ("", confidant.name, confidant.label) if confidant else ("",)
        return [
            goal
            for goal in goals_of(self.agent)
            if goal.state == OPEN
            and (self.is_candid or goal.entrusted_by in trusted)
            and not self.discretion.would_tell(goal.text)
        ]

    @property
    def people(self) -> frozenset[str]:
        """The terms of the two names, which nearly every fact has and so tell none from another."""
        return terms(f"{self.agent.name} {self.question.asker}")


def asked_in(observed: Observation, *, in_whispers: bool = False) -> Asked | None:
    """Give the question that awaits an answer, if any. `in_whispers`: a whisper will get a whisper."""
    agent, asker, line = observed.agent, observed.asker, observed.addressed
    if not (asker and line and _asks(line.words, agent, observed.person_waits)):
        return None
    confidant = asker.id if line.kind == "confided" else None
    listeners = [asker] if confidant and in_whispers else company(agent)
    earlier = dropwhile(lambda memory: memory != line, reversed(Memories(agent).recent))
    before = []
    for memory in islice(earlier, 1, _LOOKS_BACK):
        speaker = agent.world.get(memory.source)
        if speaker and (memory.kind in ("said", "heard") or (memory.kind == "confided" and confidant)):
            hearer = agent.world.get(memory.to) or (asker if speaker is agent else agent)
            before.append(i_as(speaker.name, you_as(hearer.name, memory.words)))
    question = Question(line.words, agent.name, asker.name)
    return Asked(agent, question, Discretion.of(agent, listeners), tuple(before[1::-1]), confidant)


def _asks(words: str, agent: WorldObject, is_typed: bool) -> bool:
    """A person often leaves out the question mark, and a model does not."""
    if not is_typed:
        return words.rstrip().endswith(("?", "？"))
    return Question(words, agent.name, "").is_asked


def is_of_fact(asked: Asked, reading: Reading) -> bool:
    """Tell a question that has a true answer from one that asks for an opinion, or only makes talk."""
    question, needs = asked.question, needs_of(asked.question.resolved)
    if question.is_for_the_hearer_to_decide:
        return False
    if reading.kind == Kind.QUESTION:
        return True
    if not reading.is_read:
        meaning = understand(question.line)
        return not meaning.is_about_the_hearer and (meaning.asks_for_a_fact or bool(needs.things))
    nouns = [word for word in needs.sense if lexicon.classes(word) == {"noun"}]
    # The tagger takes some questions about others for small talk, and improvising there is inventing.
    return asked.agent.name not in question.resolved and bool(needs.names or needs.things or nouns)
