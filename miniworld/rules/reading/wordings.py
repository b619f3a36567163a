"""The wording of a `To` rule, such as `hurt {victim} by {points}`, and how a `Now` step fits it."""

import re
from dataclasses import dataclass

from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import LINK, NAME, QUOTED, Expression, read_expression

_BLANK = re.compile(rf"\{{\s*({NAME})\s*\}}")
# No blank ends inside a text or a link.
_FILLING = rf"((?:{QUOTED}|{LINK}|[^\"“\[])+?)"
_MOST_BLANKS = 4


@dataclass(frozen=True)
class Wording:
    text: str
    blanks: tuple[str, ...]
    pattern: re.Pattern[str]

    def read(self, words: str) -> dict[str, Expression] | None:
        """Give what fills each blank, or None if the words do not fit."""
        fit = self.pattern.fullmatch(words)
        try:
            return fit and dict(zip(self.blanks, map(read_expression, fit.groups()), strict=True))
        except RuleError:
            return None


def read_wording(text: str) -> Wording:
    pieces = _BLANK.split(text)
    fixed, blanks = pieces[::2], tuple(name.casefold() for name in pieces[1::2])
    if any(set("{}") & set(words) for words in fixed) or not all(words.strip() for words in fixed[:-1]):
        raise RuleError(
            f"`To {text[:80]}` cannot be read.",
            "Write `To hurt {victim} by {points}`, with words between the blanks.",
        )
    if len(set(blanks)) < len(blanks) or len(blanks) > _MOST_BLANKS:
        raise RuleError(f"A `To` may have {_MOST_BLANKS} blanks, each with a name of its own.")
    first, *later = map(re.escape, fixed)
    # A blank ends at the first chance and stays so, or several blanks could take an age not to fit.
    rest = [*(f"(?>{_FILLING}{words})" for words in later[:-1]), *(_FILLING + words for words in later[-1:])]
    return Wording(text, blanks, re.compile(first + "".join(rest), re.IGNORECASE))
