"""Small text helpers that keep users' words as words."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

_ESCAPES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # colours and cursor movement
    r"|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9d\n]*(?:\x07|\x1b\\)"  # titles, links and the clipboard
    r"|\x1b[ -/]*[0-~]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LINE_ENDS = re.compile(r"\r\n?|[\u2028\u2029]")
_INNER_QUOTES = str.maketrans('"＂″ʺ“”„‟〝〞❝❞«»「」', "''''‘’‚‛‘’‘’‹›『』")
# Opened and closed in the ordinary way, and not after the comma or colon that gives someone a line.
_QUOTED_TERM = re.compile(
    r'(?:^|(?<=[^\s,:，：]) +|(?<=[=(\[\]{>*_]))["“](?![\s.,;:!?)])[^"“”＂«»「」]+(?<=\S)["”](?!\w)'
)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def clean(text: str) -> str:
    """Removes terminal escapes, control characters and what UTF-8 cannot hold. Keeps tabs and newlines."""
    is_clean = text.isprintable() or text.replace("\n", "").isprintable()
    return text if is_clean else _ESCAPES.sub("", _LINE_ENDS.sub("\n", text))


def one_line(text: str) -> str:
    return re.sub(r"[ \t]*\n\s*", " ", text) if "\n" in text else text


def nested(words: str) -> str:
    """Make words fit to stand in quotation marks. They stay as typed unless a mark could seem to end them."""
    inner = with_inner_quotes(words)
    if inner == words:
        return words
    rest = _QUOTED_TERM.sub("", words)
    return words if with_inner_quotes(rest) == rest else inner


def with_inner_quotes(words: str) -> str:
    inner = words.translate(_INNER_QUOTES)
    return re.sub("['‘’]{2,}", "'", inner) if "''" in inner or "’’" in inner else inner


def fill(template: str, values: Mapping[str, object]) -> str:
    """Replaces each known `{name}` in one pass, so a value is never read as a template."""
    text, places = _places_in(template)
    for name, following in places:
        text += f"{values[name]}{following}" if name in values else f"{{{name}}}{following}"
    return text


@lru_cache(maxsize=1024)
def _places_in(template: str) -> tuple[str, tuple[tuple[str, str], ...]]:
    """Split a template into its opening, and each placeholder's name with the text after it."""
    opening, *rest = _PLACEHOLDER.split(template)
    return opening, tuple(zip(rest[::2], rest[1::2], strict=True))


def placeholders(template: str) -> set[str]:
    return set(_PLACEHOLDER.findall(template))


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    *rest, last = [*words] or [""]
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
