"""Has a model retell a story, and checks that it has added no name, figure or quotation."""

import re
from collections.abc import Iterable

from miniworld.chronicle.forms.plain import paragraph
from miniworld.chronicle.shapes import Story
from miniworld.errors import UserError
from miniworld.language import lexicon
from miniworld.language.grammar import tagged
from miniworld.language.words import STOP_WORDS, has_ended, plain_words
from miniworld.models.protocol import ChatMessage, ModelCall, Seat
from miniworld.world.text import clean, fill, one_line

_ATTEMPTS, _MOST_TOKENS = 3, 260
_FIGURES = frozenset(
    """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred hundreds thousand
    thousands million millions dozen dozens twice thrice third fourth fifth sixth seventh eighth ninth tenth
    noon midnight""".split()  # noqa: SIM905 - a list would take 44 lines
)
_DIGITS = re.compile(r"\d+(?:[:.,]\d+)*")
_QUOTATION = re.compile(r'["“]([^"“”]+)["”]')


def _spaced(text: str) -> str:
    return f" {' '.join(plain_words(text))} "


def additions(retold: str, source: str, names: Iterable[str]) -> list[str]:
    """List what a retelling has that its source has not. `names` are those of the world's objects."""
    known, told, before = set(plain_words(source)), _spaced(retold), _spaced(source)
    added = [figure for figure in _DIGITS.findall(retold) if figure not in _DIGITS.findall(source)]
    for token in tagged(retold):
        word, written = token.host, retold[token.start : token.end]
        if known.issuperset(plain_words(word)):
            continue
        # Any word may open a sentence with a capital, so there only an unknown one counts as a name.
        opens = token.before.part == "mark" and token.before.word not in (",", ";", "-")
        is_common = word in STOP_WORDS or lexicon.classes(word) or token.part not in ("open", "name")
        if word in _FIGURES or (written[0].isupper() and not (opens and is_common)):
            added.append(written)
    for name in names:
        spaced = _spaced(name).removeprefix(" the")
        added += [name] if spaced.strip() and spaced in told and spaced not in before else []
    added += [words for words in _QUOTATION.findall(retold) if _spaced(words) not in before]
    return list(dict.fromkeys(added))


async def retell(seat: Seat, prompt: str, story: Story, names: Iterable[str]) -> tuple[str, str]:
    """Give the retelling and the model's name."""
    if seat.model.is_small:
        raise UserError("A retelling takes a model of 3B or more, and the one in use is smaller.")
    source = f"{story['title']['text']}\n{paragraph(story)}"
    messages = [ChatMessage("user", fill(prompt, {"story": source}))]
    added: list[str] = []
    for _ in range(_ATTEMPTS):
        reply = await seat.complete(ModelCall(tuple(messages), max_tokens=_MOST_TOKENS, temperature=0.6))
        text = one_line(clean(reply.text)).strip()
        if text and has_ended(text) and not reply.cut_off and not (added := additions(text, source, names)):
            return text, seat.model.name
    why = f"it added {', '.join(word[:40] for word in added[:3])}" if added else "it did not finish"
    raise UserError(f"The model's retelling was thrown away, because {why}.")
