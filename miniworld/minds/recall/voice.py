"""Shows a model how a character speaks, by lines of theirs from `## Example dialogue` and `## Greeting`."""

import re
from functools import lru_cache
from itertools import chain, zip_longest

from miniworld.minds.moment import Moment
from miniworld.minds.words.wording import count_tokens, harmless, shorten
from miniworld.models.protocol import ChatMessage
from miniworld.world.components.imported import Card
from miniworld.world.macros import with_names, without_macros
from miniworld.world.objects import WorldObject

# Lines, and tokens to a line, for a small model and for a large one.
_LINES = {True: 2, False: 6}
_TOKENS = {True: 24, False: 60}
_TURNS = 5
# Enough for that many lines, however long the section is.
_SCANNED_CHARACTERS = 20_000
_LABEL = re.compile(r'^[ \t]*+[*_]*+([^:："“*\n]{1,60}+)[*_]*+[:：](?:\*\*)?', re.MULTILINE)
_QUOTED = re.compile(r'["“„「«]([^"“”„「」«»]+)["”“」»]')
_ACTION = re.compile(r"(?<!\*)\*(?=[^*]*?[ .])[^*\s][^*]*+\*(?!\*)|(?:^|(?<=[.!?…] ))[*(][^*()]++[*)](?!\*)")


def _spoken(passage: str) -> str:
    """Give the words alone. Writers put speech in quotes, or else the narration between stars."""
    words = " ".join(_QUOTED.findall(passage)) or _ACTION.sub(" ", passage.strip())
    return " ".join(words.replace("*", "").replace('"', "'").split())


def _turns_of(dialogue: str, names: frozenset[str]) -> list[str]:
    """Give what follows each `Name:` of theirs, or where there is none, what comes before any other."""
    unlabelled, *parts = _LABEL.split(dialogue)
    labels = [label.strip().casefold() for label in parts[::2]]
    if names.isdisjoint(labels) and len(set(labels)) == 2:
        # They have been renamed since. In an example it is the character who answers.
        names = frozenset(labels) - {labels[0]}
    own = [text for label, text in zip(labels, parts[1::2], strict=True) if label in names]
    return own or unlabelled.split("\n\n")


@lru_cache(maxsize=256)
def own_lines(examples: str, greeting: str, name: str, aliases: tuple[str, ...]) -> tuple[str, ...]:
    """Give the character's own speech: an example, then the greeting, then the other examples."""
    names = frozenset(map(str.casefold, (name, *name.split()[:1], *aliases)))
    examples, greeting = (
        without_macros(with_names(text[:_SCANNED_CHARACTERS], name, "you"))[0]
        for text in (examples, greeting)
    )
    label = _LABEL.match(greeting)
    greeting = greeting[label.end() :] if label and label[1].strip().casefold() in names else greeting
    turns = chain.from_iterable(zip_longest(_turns_of(examples, names), [greeting], fillvalue=""))
    return tuple(dict.fromkeys(filter(None, map(_spoken, turns))))


def _lines_of(agent: WorldObject) -> tuple[str, ...]:
    return own_lines(agent.get(Card.examples), agent.get(Card.greeting), agent.name, tuple(agent.aliases))


async def add_voice(moment: Moment) -> None:
    for line in () if moment.scripted else _lines_of(moment.agent)[: _LINES[moment.small]]:
        sample = moment.words("text:cue.voice", line=shorten(line, _TOKENS[moment.small]))
        moment.know("voice", sample, stable=True)


def example_turns(moment: Moment) -> list[ChatMessage]:
    """Give a script its examples as the model's own earlier replies.

    Shown them in the profile, a small model recites them. Having written them, it goes on in that manner.
    """
    turns, left = [], moment.budget.stable
    for line in _lines_of(moment.agent)[:_TURNS] if moment.scripted else ():
        line = shorten(line, _TOKENS[True])
        left -= count_tokens(line)
        if left >= 0:
            asked, cue = moment.words("text:cue.example"), moment.words("text:cue.example-line")
            turns += [
                ChatMessage("user", harmless(asked)),
                ChatMessage("assistant", harmless(f'{cue}\n"{line}"')),
            ]
    return turns
