"""Reads the lorebooks of SillyTavern, character cards, NovelAI, Agnai and Risu."""

import re
from typing import Any, NamedTuple

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, LoreEntry, fingerprint
from miniworld.importers.limits import MAX_LISTED, MAX_LORE_ENTRIES, at_most
from miniworld.importers.lore.keys import parted, plain_keys
from miniworld.importers.placeholders import Names
from miniworld.importers.stated import Stated, as_flag, as_mapping, as_number
from miniworld.world.lore import ALL, ANY, CERTAIN, NONE, NOT_ALL
from miniworld.world.macros import names_character, with_names
from miniworld.world.values import split_commas

STORYTELLER = "The storyteller"
# By the number that SillyTavern gives each.
SELECTIVE_LOGIC = (ANY, NOT_ALL, NONE, ALL)
_NOVELAI, _AGNAI, _RISU, _PLAIN = (
    "a NovelAI lorebook",
    "an Agnai memory book",
    "a Risu lorebook",
    "a lorebook",
)

_DECORATOR = re.compile(r"^[ \t]*@@@?(\w+)(.*)\n?", re.MULTILINE)
# NovelAI asks its user to fill these: `${name}` or `${1#name[default]title:help}`.
_QUESTION = re.compile(r"\$\{(?:\d+#)?([^{}\[\]]*)(?:\[([^{}\[\]]*)\][^{}]*)?\}")
_BOOK_BOOKKEEPING = ("spec", "lorebookVersion", "kind", "type", "ver", "_id", "userId", "originalData")
_ENTRY_BOOKKEEPING = (
    "uid", "id", "displayIndex", "extensions.display_index", "addMemo", "extensions.addMemo",
    "lastUpdatedAt", "bookVersion", "loreCache",
)  # fmt: skip
# Settings that we lack, at the values which their writers give to an entry that nobody has tuned.
_TAVERN_DEFAULTS = {
    "position": 0, "depth": 4, "role": 0, "groupWeight": 100, "sticky": 0, "cooldown": 0, "delay": 0,
    "matchWholeWords": True,
    **dict.fromkeys((
        "vectorized", "excludeRecursion", "delayUntilRecursion", "preventRecursion", "groupOverride",
        "useGroupScoring", "ignoreBudget", "matchPersonaDescription", "matchCharacterDescription",
        "matchCharacterPersonality", "matchCharacterDepthPrompt", "matchScenario", "matchCreatorNotes",
    ), False),
}  # fmt: skip
_ENTRY_DEFAULTS = {
    **_TAVERN_DEFAULTS,
    **{f"extensions.{key}": value for key, value in _TAVERN_DEFAULTS.items()},
    "mode": "normal", "keyRelative": False, "nonStoryActivatable": False, "searchRange": 1000,
}  # fmt: skip


class _Book(NamedTuple):
    name: str
    dialect: str
    names: Names
    holder: str | None
    # Whether `priority` tells the entries apart. Some writers give them all the same, and mean their order.
    by_priority: bool


def _dialect(book: dict[str, Any]) -> str:
    if "lorebookVersion" in book:
        return _NOVELAI
    kind, type = (str(book.get(key)).strip().lower() for key in ("kind", "type"))
    return _AGNAI if kind == "memory" else _RISU if type == "risu" else _PLAIN


def is_lorebook(value: dict[str, Any]) -> bool:
    return (
        "entries" in value or "entries" in (as_mapping(value.get("data")) or {}) or _dialect(value) != _PLAIN
    )


def _as_logic(value: object) -> str | None:
    return next((logic for number, logic in enumerate(SELECTIVE_LOGIC) if number == as_number(value)), None)


def _keys(entry: Stated, book: _Book, typed: list[str], patterns: bool) -> list[str]:
    draft, title = entry.draft, entry.part.title
    settled = (draft.name(book.names.settle(draft, key, f"a key of {title}")) for key in typed)
    return plain_keys(
        draft, list(filter(None, settled)), title, patterns=patterns, wildcards=book.dialect == _AGNAI
    )


def _triggers(entry: Stated, book: _Book, typed_keys: list[str]) -> dict[str, Any]:
    """Give the settings that say when an entry comes up."""
    draft, title = entry.draft, entry.part.title
    patterns = bool(entry.flag("use_regex"))
    always = bool(entry.flag("constant", "alwaysActive", "forceActivation"))
    if book.dialect == _AGNAI and "*" in typed_keys:
        always, typed_keys = True, [key for key in typed_keys if key != "*"]
    keys = _keys(entry, book, typed_keys, patterns)
    secondary = _keys(entry, book, entry.names("secondary_keys", "keysecondary", "secondkey"), patterns)
    logic = entry.take(_as_logic, "selectiveLogic", "extensions.selectiveLogic")
    if not entry.flag("selective") and secondary:
        draft.leave_out(f"the secondary keys of {title} ({', '.join(secondary)})", "`selective` is not set")
        secondary = []
    if book.dialect == _NOVELAI and (joined := [key for key in keys if " & " in key]):
        if keys == joined[:1] and not secondary:
            first, *secondary = (word.strip() for word in joined[0].split(" & "))
            keys, logic = [first], ALL
        else:
            draft.change(f"the keys {', '.join(joined)} of {title}", "kept, but `&` is matched as a letter")
    chance = entry.number("probability", "extensions.probability", "activationPercent")
    if entry.flag("useProbability", "extensions.useProbability") is False or chance is None:
        chance = CERTAIN
    switches = (entry.flag("enabled") is not False, not entry.flag("disable", "disabled"))
    return {
        "keys": keys,
        "secondary_keys": secondary,
        "secondary_match": logic or ANY,
        "case_sensitive": bool(
            entry.flag("case_sensitive", "extensions.case_sensitive", "extensions.risu_case_sensitive")
            or entry.flag("extentions.risu_case_sensitive")
        ),
        "always": always,
        "probability": min(max(chance, 0), CERTAIN),
        "enabled": all(switches),
    }


def _decorate(
    entry: Stated, book: _Book, decorators: list[tuple[str, str]], settings: dict[str, Any]
) -> None:
    named = {name.lower() for name, _ in decorators}
    for name, value in decorators:
        match name.lower():
            case "activate":
                settings["always"] = True
            case "dont_activate":
                settings["enabled"] &= "activate" in named
            case "additional_keys" | "exclude_keys" as which if not settings["secondary_keys"]:
                keys = split_commas(value, MAX_LISTED)
                at_most(MAX_LISTED, len(keys), f"@@{which} of {entry.part.title} lists more than {{}}.")
                settings["secondary_keys"] = _keys(entry, book, keys, False)
                settings["secondary_match"] = ANY if which == "additional_keys" else NONE
            case _:
                entry.part.unread[f"@@{name}"] = value.strip() or True


def _audience(entry: Stated) -> dict[str, Any]:
    """Give the settings for SillyTavern's filter, which knows a character by the name of its picture."""
    spellings = ("characterFilter", "extensions.characterFilter")
    for spelling in spellings:
        entry.unfold(spelling)
    names = entry.names(*(f"{spelling}.names" for spelling in spellings))
    names = [re.sub(r"(?i)^default_(?=.)|(?<=.)\.png$", "", name).strip() for name in names]
    names = [part for name in names for part in parted(name)]
    excluded = entry.flag(*(f"{spelling}.isExclude" for spelling in spellings))
    settings: dict[str, Any] = {"except_characters" if excluded else "characters": names}
    if entry.every(*(f"{spelling}.tags" for spelling in spellings)):
        what = f"the filter by tags of {entry.part.title}"
        if excluded or names:
            entry.draft.leave_out(what, "tags are not known here")
        else:
            entry.draft.change(what, "tags are not known here, so it is switched off; give it `characters`")
            settings["enabled"] = False
    return settings


def _priority(entry: Stated, book: _Book) -> float | None:
    if book.by_priority and (priority := entry.number("priority")) is not None:
        entry.take(lambda value: value == priority or None, "insertion_order", "order", "weight")
        return priority
    order = entry.number("insertion_order", "order", "insertorder", "weight", "contextConfig.budgetPriority")
    priority = entry.number("priority")
    return priority if order is None else order


def _answered(question: re.Match[str], draft: Draft, title: str) -> str:
    answer = question[2] or question[1]
    draft.change(f"{question[0][:60]} in {title}", f'settled once, as "{answer[:60]}"')
    return answer


def _add_entry(draft: Draft, book: _Book, number: int, values: dict[str, Any]) -> None:
    entry = Stated(draft, "lore entry", f"lore entry {number}", values)
    # Risu's own files have the second spelling.
    for inner in ("extensions", "extentions", "contextConfig"):
        entry.unfold(inner)
    typed_keys = entry.names("keys", "key", "keywords")
    title = book.names.settle(draft, entry.text("comment", "name", "displayName"), entry.part.title)
    title = draft.name(title or book.names.settle(draft, "".join(typed_keys[:1]), entry.part.title))
    content = entry.text("content", "text", "entry")
    typed = _DECORATOR.sub("", content)
    entry.part.title = f'"{title}"' if title else entry.part.title
    text = typed
    if book.dialect == _NOVELAI:
        text = _QUESTION.sub(lambda question: _answered(question, draft, entry.part.title), text)
    text = book.names.settle(draft, text, entry.part.title)
    if not text:
        # Its text may be under a key that we do not know, so all but numbers and flags stay to be reported.
        entry.part.unread = {key: value for key, value in entry.part.unread.items() if as_flag(value) is None}
        draft.leave_out(f"lore entry {number}", f'it has no text ("{title}")' if title else "it has no text")
        return
    settings = _triggers(entry, book, typed_keys)
    _decorate(entry, book, _DECORATOR.findall(content), settings)
    if book.holder is None:
        settings |= _audience(entry)
    if not settings["keys"] and not settings["always"] and settings["enabled"]:
        settings["enabled"] = False
        draft.change(entry.part.title, "it has no keys and could never come up, so it is switched off")
    settings["priority"] = _priority(entry, book)
    entry.pass_over(*_ENTRY_BOOKKEEPING)
    entry.pass_over_defaults(_ENTRY_DEFAULTS)
    entry.pass_over_defaults({"position": "before_char"})
    # Made from the text before its macros are settled, as the keys of notes already in vaults were.
    keys = [with_names(key, *book.names) for key in typed_keys]
    key = draft.distinct(fingerprint("lore", book.holder, with_names(typed, *book.names), keys))
    draft.lore.append(LoreEntry(key, book.name, title or f"Entry {number}", text, settings, book.holder))


def add_lorebook(draft: Draft, values: dict[str, Any], name: str, names: Names, holder: str | None) -> None:
    """`name` is for a book that has none; a card's book is always named after its `holder`."""
    stated = Stated(draft, "lorebook", "the lorebook", values)
    stated.unfold("data", merged=True)
    stated.unfold("extensions")
    stated.pass_over(*_BOOK_BOOKKEEPING)
    stated.pass_over_defaults({"recursive_scanning": False})
    own_name = stated.name("name")
    listed = stated.take(lambda value: value, "data" if _dialect(values) == _RISU else "entries") or []
    if not isinstance(listed, list | dict):
        raise UserError("its `entries` are neither a list nor a mapping.")
    entries = list(listed.values() if isinstance(listed, dict) else listed)
    at_most(MAX_LORE_ENTRIES, len(entries), "the lorebook has more than {} entries.")
    priorities = {as_number(entry.get("priority")) for entry in entries if isinstance(entry, dict)}
    is_cards = any(thing.key == holder for thing in draft.things)
    book = _Book(name if is_cards else own_name or name, _dialect(values), names, holder, len(priorities) > 1)
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, dict):
            _add_entry(draft, book, number, entry)
        else:
            draft.leave_out(f"lore entry {number}", "it is not a mapping of keys and text")


def read_lorebook(values: dict[str, Any], file_name: str, user: str, owner: tuple[str, str] | None) -> Draft:
    """`owner` is the name and the `#id` of the one character who is to know it."""
    draft = Draft(_dialect(values))
    character, holder = owner or (STORYTELLER, None)
    add_lorebook(draft, values, file_name, Names(character, user), holder)
    if owner is None and names_character(str(values)):
        draft.change("{{char}}", f'it is "{STORYTELLER}"; with --for NAME it would be that character')
    return draft
