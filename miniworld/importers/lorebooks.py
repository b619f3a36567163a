"""Lorebooks, alone or inside a character card."""

import re
from typing import Any

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, LoreEntry, as_name, as_names, as_text
from miniworld.world.values import convert_like, read_number

_CHARACTER = re.compile(r"\{\{\s*char\s*\}\}|<BOT>|<CHAR>", re.IGNORECASE)
_USER = re.compile(r"\{\{\s*user\s*\}\}|<USER>", re.IGNORECASE)
_START = re.compile(r"[ \t]*<START>[ \t]*", re.IGNORECASE)
# Notes to the reader, and places for a chat program's own text.
_NOT_TEXT = re.compile(r"\{\{(?://[^{}]*|original|trim|noop)\}\}", re.IGNORECASE)
_DECORATOR = re.compile(r"\A(?:@@.*\n)+")


def with_names(text: object, character: str, user: str) -> str:
    """The text with its placeholders filled in."""
    filled = _USER.sub(lambda _: user, _CHARACTER.sub(lambda _: character, as_text(text)))
    return _NOT_TEXT.sub("", _START.sub("", filled)).strip()


def _first(entry: dict[str, Any], *spellings: str) -> Any:
    return next((entry[key] for key in spellings if entry.get(key) not in (None, "", [])), None)


def add_lorebook(
    draft: Draft, book: dict[str, Any], name: str, *, character: str, user: str, holder: str | None = None
) -> None:
    entries = book.get("entries") or []
    if not isinstance(entries, list | dict):
        raise UserError("its `entries` are neither a list nor a mapping.")
    for number, entry in enumerate(entries.values() if isinstance(entries, dict) else entries, 1):
        content = as_text(entry.get("content")) if isinstance(entry, dict) else ""
        text = with_names(_DECORATOR.sub("", content), character, user)
        if not text:
            draft.leave_out(f"lore entry {number}", "it has no text")
            continue
        keys, secondary_keys = (
            [with_names(key, character, user) for key in as_names(_first(entry, *spellings))]
            for spellings in (("keys", "key"), ("secondary_keys", "keysecondary"))
        )
        title = as_name(with_names(_first(entry, "comment", "name"), character, user))
        title = title or next(iter(keys), f"Entry {number}")
        extensions = entry.get("extensions") if isinstance(entry.get("extensions"), dict) else {}
        if not convert_like(False, entry.get("selective")):
            secondary_keys = []
        elif secondary_keys and convert_like(0, {**extensions, **entry}.get("selectiveLogic")):
            draft.leave_out(f'the secondary keys of "{title}"', 'only "any of these" is supported')
            secondary_keys = []
        if any(re.fullmatch(r"/.+/[a-z]*", key) for key in keys):
            draft.leave_out(f'the patterns among the keys of "{title}"', "keys are matched as plain words")
        draft.lore.append(
            LoreEntry(
                book=name,
                title=title,
                text=text,
                keys=keys,
                secondary_keys=secondary_keys,
                always=convert_like(False, entry.get("constant")),
                enabled=convert_like(True, entry.get("enabled"))
                and not convert_like(False, entry.get("disable")),
                order=read_number(_first(entry, "insertion_order", "order")),
                holder=holder,
            )
        )


def read_lorebook(book: dict[str, Any], fallback_name: str, user: str) -> Draft:
    draft = Draft("a lorebook")
    add_lorebook(
        draft, book, as_name(book.get("name")) or fallback_name, character="The storyteller", user=user
    )
    return draft
