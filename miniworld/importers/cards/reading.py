"""Turns a character card, V1 to V3, into an agent."""

import re
from typing import Any

from miniworld.importers.draft import Draft, Thing, fingerprint
from miniworld.importers.limits import fits_a_file
from miniworld.importers.lore.books import add_lorebook
from miniworld.importers.placeholders import Names
from miniworld.importers.stated import Stated, as_mapping, as_number, as_text
from miniworld.world.components.imported import Card
from miniworld.world.components.thinker import AGENT
from miniworld.world.fields import CHARACTER
from miniworld.world.values import read_seconds

_OLDER_KEYS = {
    "name": ("char_name",),
    "description": ("char_persona",),
    "scenario": ("world_scenario",),
    "first_mes": ("char_greeting", "greeting"),
    "mes_example": ("example_dialogue", "sampleChat"),
    "creator_notes": ("creatorcomment",),
}
# Parts of the profile after the description, each behind its label.
LABELS = {"personality": "Personality", "scenario": "Scenario"}
# These are kept under `card:`, for people and for export.
KEPT_TEXTS = ("creator", "character_version", "system_prompt", "post_history_instructions", "nickname")
KEPT_LISTS = ("tags", "alternate_greetings")
_KEPT_V3_LISTS = ("group_only_greetings", "source")
_MEANT_FOR_PROMPTS = (
    "system_prompt",
    "post_history_instructions",
    "alternate_greetings",
    "group_only_greetings",
)
_BOOKKEEPING = (
    "spec", "spec_version", "avatar", "chat", "fav", "extensions.fav",
    "create_date", "creation_date", "modification_date",
)  # fmt: skip
_LOOKS = re.compile(r"\b(?:appearance|body|looks)\s*[=:(]\s*([^\n\])]{1,2000})", re.IGNORECASE)
_FEATURES = re.compile(r"\b(?:hair|eyes|wears|wearing|dressed|tall|beard|fur)\b", re.IGNORECASE)
_LONGEST_APPEARANCE = 400


def is_card(data: dict[str, Any]) -> bool:
    keys = set(map(str.lower, data))
    parts = {"description", "personality", "first_mes", "char_persona"} & keys
    # `name` and `description` alone describe a great many JSON files.
    telling = {"personality", "first_mes", "scenario", "mes_example", "char_persona"} & keys
    return str(data.get("spec", "")).strip().lower().startswith("chara_card") or bool(parts and telling)


def _appearance(description: str) -> str:
    """What the card says of their looks. The rest is for their own mind, not for onlookers."""
    if listed := _LOOKS.search(description):
        looks = re.sub(r'"\s*+[+,]?\s*"', ", ", listed[1]).replace('"', "").strip(" ,.;(")
        looks = f"{looks[:1].upper()}{looks[1:]}." if looks else ""
    else:
        sentences = re.split(r"(?<=[.!?])\s+|\n", description)
        looks = next(
            (line for line in sentences if _FEATURES.search(line) and not re.search(r'[*"\[]', line)), ""
        )
    return looks.strip() if len(looks) <= _LONGEST_APPEARANCE else ""


def _spellings(key: str) -> tuple[str, ...]:
    return (key, *_OLDER_KEYS.get(key, ()))


def _contents(draft: Draft, card: dict[str, Any]) -> tuple[Stated, Stated]:
    """Give the card's fields, and the envelope around them. In V1 they are the same."""
    data = as_mapping(card.get("data"))
    if not data:
        stated = Stated(draft, "card", "the card", card)
        return stated, stated
    envelope = Stated(draft, "envelope", "the card, outside `data`", card)
    envelope.pass_over("data", *_BOOKKEEPING)
    # Writers repeat the fields outside, for programs that know only V1.
    envelope.pass_over_defaults({old: value for key, value in data.items() for old in _spellings(key)})
    return Stated(draft, "card", "the card", data), envelope


def _kept(stated: Stated, names: Names) -> dict[str, Any]:
    draft = stated.draft
    kept: dict[str, Any] = {key: names.fill(draft, stated.text(key), stated.about(key)) for key in KEPT_TEXTS}
    for key in (*KEPT_LISTS, *_KEPT_V3_LISTS):
        kept[key] = list(
            filter(None, (names.fill(draft, item, stated.about(key)) for item in stated.texts(key)))
        )
    for key in _MEANT_FOR_PROMPTS:
        if kept[key]:
            draft.change(stated.about(key), "kept in the character's file, but put in no prompt")
    return {key: value for key, value in kept.items() if value}


def _temperament(stated: Stated, envelope: Stated) -> dict[str, Any]:
    talkativeness = stated.number("extensions.talkativeness", "talkativeness")
    if talkativeness is None:
        talkativeness = envelope.number("talkativeness")
    else:
        envelope.take(lambda value: as_number(value) == talkativeness or None, "talkativeness")
    if talkativeness is not None and not 0 <= talkativeness <= 1:
        talkativeness = min(max(talkativeness, 0), 1)
        stated.draft.change(stated.about("talkativeness"), f"it runs from 0 to 1, so it is {talkativeness}")
    return {
        "talkativeness": talkativeness,
        "think_interval": stated.take(
            lambda value: read_seconds(as_text(value)[:100]), "extensions.miniworld.think_interval"
        ),
        "restlessness": stated.number("extensions.miniworld.restlessness"),
    }


def read_card(card: dict[str, Any], file_name: str, user: str) -> Draft:
    draft = Draft("a character card")
    stated, envelope = _contents(draft, card)
    stated.unfold("extensions")
    is_ours = _states_looks(card)
    stated.unfold("extensions.miniworld")
    stated.pass_over(*_BOOKKEEPING)

    def as_name(text: str, what: str, character: str = "") -> str:
        return draft.name(Names(character, user).settle(draft, text, what))

    typed_name = stated.name(*_spellings("name"))
    name = as_name(typed_name, "the name")
    if not name:
        name = as_name(file_name, "the name") or "Unnamed character"
        draft.change("the card has no name", f"it is called {name}, after its file")
    names = Names(as_name(stated.name("nickname"), "the nickname", name) or name, user)

    def typed(key: str) -> str:
        return stated.text(*_spellings(key))

    def settled(key: str) -> str:
        return names.settle(draft, typed(key), stated.about(key))

    in_file = ("description", *LABELS, "first_mes", "mes_example", "creator_notes")
    fits_a_file(sum(len(typed(key)) for key in in_file), "the card's text")
    description = settled("description")
    labelled = [f"{label}: {text}" for key, label in LABELS.items() if (text := settled(key))]
    looks = settled("extensions.miniworld.description") if is_ours else _appearance(description)
    if looks and not is_ours:
        draft.change(f'"{looks}"', "taken from the description, as what others see")
    aliases = [as_name(alias, "an alias", name) for alias in stated.names("extensions.miniworld.aliases")]
    fields = {
        "mind": AGENT,
        "description": looks,
        "profile": "\n\n".join(filter(None, [description, *labelled])),
        "aliases": list(filter(None, aliases)) or ([names.character] if names.character != name else []),
        **_temperament(stated, envelope),
        Card.greeting.key: settled("first_mes"),
        Card.examples.key: settled("mes_example"),
        Card.creator_notes.key: names.fill(draft, typed("creator_notes"), stated.about("creator_notes")),
        "card": _kept(stated, names),
    }
    key = fingerprint("card", typed_name or name, *map(typed, ("description", *LABELS)))
    character = draft.add(Thing(key, CHARACTER, name, fields))

    if book := stated.take(as_mapping, "character_book"):
        add_lorebook(draft, book, name, names, holder=character.key)
        stated.pass_over_defaults({"extensions.world": book.get("name")})
    if linked := "extensions.world" in stated.part.unread and stated.name("extensions.world"):
        draft.leave_out(f'the lorebook "{linked}"', f'the card only names it; import it with --for "{name}"')
    if stated.every("assets"):
        draft.leave_out("the card's pictures and other assets", "this world is text")
    stated.unfold("extensions.depth_prompt")
    stated.pass_over("extensions.depth_prompt.depth", "extensions.depth_prompt.role")
    return draft


def _states_looks(card: dict[str, Any]) -> bool:
    """Our own exports say what onlookers see, even where that is nothing."""
    extensions = as_mapping((as_mapping(card.get("data")) or card).get("extensions")) or {}
    return "description" in (as_mapping(extensions.get("miniworld")) or {})
