"""What makes a reply unfit to use."""

from miniworld.commands.engine.registry import Registry
from miniworld.language.words import gist
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.choice import Choice
from miniworld.minds.policies.guided.menu import legal_moves
from miniworld.minds.society.accuracy import leaves_out_what, misreports
from miniworld.minds.words import novelty
from miniworld.minds.words.honesty import claims_a_promise_kept
from miniworld.minds.words.meaning import Meanings
from miniworld.models.protocol import Completion
from miniworld.world.components.memory import Memories

#: Lines whose embeddings are this alike say the same thing. An answer is less like its question.
_PARAPHRASE = 0.85


def _is_stale(moment: Moment, words: str, *, aloud: bool) -> bool:
    # To say aloud what it has only planned, or privately given as a reason, is no repeat.
    recent = [m for m in list(Memories(moment.agent).recent)[-40:] if m.source == moment.agent.id]
    own = [m.words for m in recent if not aloud or m.kind in ("said", "confided", "thought")]
    return moment.uses("novelty") and novelty.repeats(words, [*moment.spoken, *own])


async def flaw_in(moment: Moment, reply: Completion, choice: Choice | None, meanings: Meanings) -> str:
    """Give `empty`, `unreadable`, `repeat`, `untrue` or `garbled`, or nothing if the reply is sound."""
    if choice is None:
        return "unreadable" if reply.text.strip() else "empty"
    if novelty.stutters(choice.words):
        return "repeat"
    option = choice.option
    listener = option.listener if option and moment.in_english else None
    if listener and misreports(moment.agent, listener, choice.words, inventive=not moment.small):
        return "untrue"
    if listener and claims_a_promise_kept(moment.agent, choice.words):
        return "untrue"
    if option and option.is_speech and option.urge:
        if leaves_out_what(moment.world, option.urge.text, choice.words):
            return "untrue"
        news = gist(option.urge.text)
        if len(news & gist(choice.words)) < min(len(news) / 2, 4):
            # Having lost the news, it has no excuse for saying an old line again.
            return (
                "repeat"
                if _is_stale(moment, choice.words, aloud=bool(option and option.is_speech))
                else "garbled"
            )
    if not choice.words or not moment.uses("novelty"):
        return ""
    if moment.person_waits:
        # An answer may well repeat a fact, but never just the question.
        echoed = moment.addressed and novelty.words_of(moment.addressed.words)
        said = novelty.words_of(choice.words)
        return "repeat" if echoed and len(said) > 3 and said <= echoed and "?" in choice.words else ""
    if option and option.urge:
        return ""  # To whoever has not heard it, news is no repeat.
    if _is_stale(moment, choice.words, aloud=bool(option and option.is_speech)):
        return "repeat"
    likeness = await meanings.likeness(choice.words, moment.spoken) if option and option.is_speech else []
    return "repeat" if max(likeness, default=0) >= _PARAPHRASE else ""


def still_fits(moment: Moment, choice: Choice, registry: Registry) -> bool:
    """Tell whether the move still exists, and nobody else has said the same in the meantime."""
    agent, option = moment.agent, choice.option
    if option is None:
        return True
    if option.listener:
        since = [memory for memory in Memories(agent).recent if (memory.id or 0) > moment.last_event]
        repeated = novelty.repeats(choice.words, novelty.spoken_lines(since))
        return option.listener.room is agent.room and (moment.person_waits or not repeated)
    return option.is_speech or any(
        each.move.line == option.move.line for each in legal_moves(agent, registry)
    )
