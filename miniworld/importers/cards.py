"""Character cards, V1 to V3, read and written."""

import re
from typing import Any

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Thing, as_name, as_names, as_text, fingerprint
from miniworld.importers.lorebooks import add_lorebook, with_names
from miniworld.minds.recall.lore import lore_entries_naming
from miniworld.world.components.imported import Card
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.fields import CHARACTER
from miniworld.world.objects import WorldObject
from miniworld.world.values import read_number, read_seconds

_OLDER_KEYS = {
    "char_name": "name",
    "char_persona": "description",
    "world_scenario": "scenario",
    "char_greeting": "first_mes",
    "example_dialogue": "mes_example",
    "creatorcomment": "creator_notes",
}
# Parts of the profile after the description, each behind its label.
_LABELS = {"personality": "Personality", "scenario": "Scenario"}
_SECTIONS = {"first_mes": Card.greeting, "mes_example": Card.examples, "creator_notes": Card.creator_notes}
_KEPT_TEXTS = ("creator", "character_version", "system_prompt", "post_history_instructions", "nickname")
_KEPT_LISTS = ("tags", "alternate_greetings")
_LOOKS = re.compile(r"\b(?:appearance|body|looks)\s*[=:(]\s*([^\n\])]+)", re.IGNORECASE)
_FEATURES = re.compile(r"\b(?:hair|eyes|wears|wearing|dressed|tall|beard|fur)\b", re.IGNORECASE)
_LONGEST_APPEARANCE = 400


def is_card(data: dict[str, Any]) -> bool:
    parts = {"description", "personality", "first_mes", "char_persona"} & data.keys()
    # `name` and `description` alone describe a great many JSON files.
    telling = {"personality", "first_mes", "scenario", "mes_example", "char_persona"} & data.keys()
    return str(data.get("spec", "")).startswith("chara_card") or bool(parts and telling)


def _appearance(description: str) -> str:
    """What the card says of their looks. The rest is for their own mind, not for onlookers."""
    if listed := _LOOKS.search(description):
        looks = re.sub(r'"\s*[+,]?\s*"', ", ", listed[1]).replace('"', "").strip(" ,.;(")
        looks = f"{looks[:1].upper()}{looks[1:]}." if looks else ""
    else:
        sentences = re.split(r"(?<=[.!?])\s+|\n", description)
        looks = next(
            (line for line in sentences if _FEATURES.search(line) and not re.search(r'[*"\[]', line)), ""
        )
    return looks if len(looks) <= _LONGEST_APPEARANCE else ""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def read_card(card: dict[str, Any], user: str) -> Draft:
    stated = _mapping(card.get("data")) or card
    data = {new: stated[old] for old, new in _OLDER_KEYS.items() if old in stated} | stated
    name = as_name(data.get("name"))
    if not name:
        raise UserError("the card has no `name`.")
    spoken_name = as_name(data.get("nickname")) or name

    def text(key: str) -> str:
        return with_names(data.get(key), spoken_name, user)

    labelled = [f"{label}: {text(key)}" for key, label in _LABELS.items() if text(key)]
    profile = "\n\n".join(filter(None, [text("description"), *labelled]))
    extensions = _mapping(data.get("extensions"))
    ours = _mapping(extensions.get("miniworld"))
    kept: dict[str, Any] = {key: text(key) for key in _KEPT_TEXTS}
    for key in _KEPT_LISTS:
        items = data.get(key) if isinstance(data.get(key), list) else as_names(data.get(key))
        kept[key] = list(filter(None, (with_names(item, spoken_name, user) for item in items or ())))
    talkativeness = read_number(extensions.get("talkativeness", card.get("talkativeness")))

    draft = Draft("a character card")
    key = fingerprint("card", name, *(as_text(data.get(part)) for part in ("description", *_LABELS)))
    fields = {
        "mind": AGENT,
        "description": as_text(ours["description"])
        if "description" in ours
        else _appearance(text("description")),
        "profile": profile,
        "aliases": as_names(ours.get("aliases")) or ([spoken_name] if spoken_name != name else []),
        "think_interval": read_seconds(ours.get("think_interval")),
        "restlessness": read_number(ours.get("restlessness")),
        "talkativeness": None if talkativeness is None else min(max(talkativeness, 0), 1),
        **{field.key: text(part) for part, field in _SECTIONS.items()},
        "card": {part: value for part, value in kept.items() if value},
    }
    draft.add(Thing(key, CHARACTER, name, fields))
    add_lorebook(
        draft, _mapping(data.get("character_book")), name, character=spoken_name, user=user, holder=key
    )
    if kept["system_prompt"] or kept["post_history_instructions"]:
        draft.leave_out("the card's instructions to a chat program", "kept in the file, but put in no prompt")
    if data.get("assets"):
        draft.leave_out("the card's pictures", "this world is text")
    return draft


def _profile_parts(profile: str) -> dict[str, str]:
    """The reverse of the joining in `read_card`."""
    parts = {}
    rest = f"\n\n{profile}"
    for key, label in reversed(_LABELS.items()):
        before, found, after = rest.rpartition(f"\n\n{label}: ")
        # Reading strips each part, so a split that would lose white space is not made.
        if found and after == after.strip() and before == before.rstrip():
            rest, parts[key] = before, after
    return {"description": rest.removeprefix("\n\n")} | {key: parts.get(key, "") for key in _LABELS}


def write_card(character: WorldObject) -> dict[str, Any]:
    kept = _mapping(Card(character).card)
    own = character.fields
    ours = {"description": character.description, "aliases": character.aliases}
    data: dict[str, Any] = {
        "name": character.name,
        **_profile_parts(Thinker(character).profile),
        **{part: character.get(field) for part, field in _SECTIONS.items()},
        **{key: as_text(kept.get(key)) for key in _KEPT_TEXTS if key != "nickname" or key in kept},
        **{key: kept[key] if isinstance(kept.get(key), list) else [] for key in _KEPT_LISTS},
        "extensions": {
            **({"talkativeness": str(own["talkativeness"])} if "talkativeness" in own else {}),
            "miniworld": ours | {key: own[key] for key in ("think_interval", "restlessness") if key in own},
        },
    }
    entries = [
        {
            "comment": title,
            "content": lore.text,
            "keys": lore.keys,
            "secondary_keys": lore.secondary_keys,
            "selective": bool(lore.secondary_keys),
            "constant": lore.always,
            "enabled": enabled,
            "insertion_order": int(lore.order),
            "extensions": {},
        }
        for title, lore, enabled in lore_entries_naming(character)
    ]
    if entries:
        data["character_book"] = {"name": character.name, "entries": entries, "extensions": {}}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}
