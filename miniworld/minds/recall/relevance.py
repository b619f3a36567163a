"""Which memories are worth a place in an agent's prompt."""

import re

from miniworld.minds.recall.excerpts import stems
from miniworld.minds.turn import Turn
from miniworld.minds.words.wording import quoted_words, sentences
from miniworld.storage.index.records import Hit
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory


def query_of(turn: Turn) -> str:
    """In `Eliza, where is my hat?` the subject is whoever asks, and not Eliza."""
    query = re.sub(rf"\b{re.escape(turn.agent.name)}\b[,!]?", "", turn.query).strip()
    asker = turn.world.get(turn.addressed.source) if turn.addressed else None
    return (
        f"{asker.name} {query}" if asker and re.search(r"\b(?:I|[Mm]y|me)\b", query) else query or turn.query
    )


def is_helpful(hit: Hit, turn: Turn) -> bool:
    """Old questions and echoes of the present talk tell nothing, and a small model parrots its own lines."""
    memory = hit.entry
    if not isinstance(memory, Memory):
        return True
    if memory.kind == "reason" or (turn.small and memory.kind == "said"):
        return False
    # Comings and goings matter only when somebody asks about just that.
    if memory.kind in ("did", "saw") and not (turn.addressed and _answers(memory, turn)):
        return False
    return bool(stems(statements(memory)) - stems(turn.query))


def _answers(deed: Memory, turn: Turn) -> bool:
    asked = stems(turn.query) - stems(turn.agent.name)
    return turn.query.rstrip().endswith(("?", "？")) and 2 * len(asked & stems(deed.text)) >= len(asked) > 0


def statements(memory: Memory) -> str:
    """Its words, less any questions."""
    return " ".join(said for said in sentences(quoted_words(memory.text)) if not said.endswith(("?", "？")))


def just_met(turn: Turn) -> int | None:
    """Someone present with whom talk has not begun, or has got no further than a greeting."""
    greeting = turn.addressed
    if greeting and len(stems(turn.query) - stems(turn.agent.name)) > 2:
        return None
    talking = {memory.source for memory in turn.history if memory.kind == "heard" and memory != greeting}
    persons_first = sorted(turn.company, key=lambda other: not Thinker(other).is_person)
    present = [other.id for other in persons_first if not greeting or other.id == greeting.source]
    return next((id for id in present if id not in talking), None)
