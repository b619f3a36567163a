"""The `{{macros}}` of character cards and lorebooks, which no model should see."""

import re
from random import Random

_CHARACTER = re.compile(r"\{\{\s*char(?:IfNotGroup)?\s*\}\}|<BOT>|<CHAR>", re.IGNORECASE)
_USER = re.compile(r"\{\{\s*user\s*\}\}|<USER>", re.IGNORECASE)
_START = re.compile(r"(?:(?<![ \t])[ \t]++)?<START>[ \t]*", re.IGNORECASE)
# Notes to the reader, and places for a chat program's own text.
_NOT_TEXT = re.compile(r"\{\{(?://[^{}]*|original|trim|noop)\}\}", re.IGNORECASE)
_INNERMOST = re.compile(r"\{\{(?!\{)((?:[^{}]++|\{(?!\{)|\}(?!\}))*+)\}\}")
_CALL = re.compile(r"\s*(//|\w*)\s*(?:::?)?(.*)", re.DOTALL)
_DICE = re.compile(r"(?:(\d{0,2})d)?([1-9]\d{0,8})([-+]\d{1,9})?", re.IGNORECASE)
_CONSTANTS = {"//": "", "comment": "", "newline": "\n", "br": "\n", "space": " "}
_DEEPEST = 8


def names_character(text: str) -> bool:
    return bool(_CHARACTER.search(text))


def length_with_names(text: str, character: str, user: str) -> int:
    """Tell how long filling in the names would make a text, without making it."""
    names = ((_CHARACTER, character), (_USER, user))
    return len(text) + sum(
        len(name) - len(macro) for pattern, name in names for macro in pattern.findall(text)
    )


def with_names(text: str, character: str, user: str) -> str:
    """Fill in the two names, and drop comments and the mark between examples."""
    filled = _USER.sub(lambda _: user, _CHARACTER.sub(lambda _: character, text))
    return _NOT_TEXT.sub("", _START.sub("", filled)).strip()


def _drawn(name: str, argument: str) -> str | None:
    """Give one outcome of a macro that has several, the same one every time. None for any other macro."""
    if name in ("random", "pick") and argument:
        options = argument.split("::") if "::" in argument else re.split(r"(?<!\\),", argument)
        return Random(argument.encode(errors="replace")).choice(options).replace("\\,", ",").strip()
    if name in ("roll", "dice") and (dice := _DICE.fullmatch(argument.strip())):
        chance = Random(argument)
        return str(sum(chance.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1))) + int(dice[3] or 0))
    return None


def without_macros(text: str) -> tuple[str, dict[str, str | None]]:
    """Give the text, and each macro that lost something with what stands for it, or None if nothing does."""
    losses: dict[str, str | None] = {}

    def settled(macro: re.Match[str]) -> str:
        if macro[0] not in losses:
            call = _CALL.match(macro[1])
            assert call
            name, argument = call[1].lower(), call[2]
            if name in _CONSTANTS:
                return _CONSTANTS[name]
            if name == "reverse":
                return argument[::-1]
            losses[macro[0]] = _drawn(name, argument)
        return losses[macro[0]] or ""

    for _ in range(_DEEPEST):
        text, count = _INNERMOST.subn(settled, text)
        if not count:
            return text.strip(), losses
    start, end = text.find("{{"), text.rfind("}}") + 2
    if 0 <= start < end - 2:
        losses[text[start:end]] = None
        text = text[:start] + text[end:]
    return text.strip(), losses


def for_a_model(imported: str) -> str:
    """Settle the macros that version 0.1 imported as they were typed."""
    return without_macros(imported)[0] if "{{" in imported else imported
