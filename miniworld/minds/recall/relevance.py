"""Which memories are worth a place in an agent's prompt."""

import re

from miniworld.language.meaning import understand
from miniworld.language.words import pattern_for, sentences, stems
from miniworld.minds.moment import Moment
from miniworld.storage.index.records import Hit
from miniworld.world.components.thinker import Thinker
from miniworld.world.components.vector_store import Passage
from miniworld.world.events import Memory


def query_of(moment: Moment) -> str:
    """In `Eliza, where is my hat?` the subject is whoever asks, and not Eliza."""
    query = re.sub(rf"\b{pattern_for([moment.agent.name], moment.query)}\b[,!]?", "", moment.query).strip()
    asker = moment.world.get(moment.addressed.source) if moment.addressed else None
    return (
        f"{asker.name} {query}" if asker and understand(query).is_about_the_speaker else query or moment.query
    )


def is_helpful(hit: Hit, moment: Moment) -> bool:
    """Old questions and echoes of the present talk tell nothing, and a small model parrots its own lines."""
    memory = hit.entry
    if not isinstance(memory, Memory):
        return True
    if memory.kind == "reason" or (moment.small and memory.kind == "said"):
        return False
    # Comings and goings matter only when somebody asks about just that.
    if memory.kind in ("did", "saw") and not (moment.addressed and _answers(memory, moment)):
        return False
    return bool(stems(statements(memory)) - stems(moment.query))


def would_betray(entry: Memory | Passage, moment: Moment) -> bool:
    """What comes to mind is soon said, so a whisper does so only in whispers with the same person."""
    addressed = moment.addressed
    if not (isinstance(entry, Memory) and entry.kind == "confided"):
        return False
    return not (addressed and addressed.kind == "confided" and addressed.source in (entry.source, entry.to))


def _answers(deed: Memory, moment: Moment) -> bool:
    asked = stems(moment.query) - stems(moment.agent.name)
    return moment.query.rstrip().endswith(("?", "？")) and 2 * len(asked & stems(deed.text)) >= len(asked) > 0


def statements(memory: Memory) -> str:
    """Its words, less any questions."""
    return " ".join(said for said in sentences(memory.words) if not said.endswith(("?", "？")))


def just_met(moment: Moment) -> int | None:
    """Someone present with whom talk has not begun, or has got no further than a greeting."""
    greeting = moment.addressed
    if greeting and len(stems(moment.query) - stems(moment.agent.name)) > 2:
        return None
    talking = {memory.source for memory in moment.history if memory.kind == "heard" and memory != greeting}
    persons_first = sorted(moment.company, key=lambda other: not Thinker(other).is_person)
    present = [other.id for other in persons_first if not greeting or other.id == greeting.source]
    return next((id for id in present if id not in talking), None)
