"""Writes a character as a V2 card."""

from typing import Any

from miniworld.importers.cards.reading import KEPT_LISTS, KEPT_TEXTS, LABELS
from miniworld.importers.lore.books import SELECTIVE_LOGIC
from miniworld.importers.stated import as_mapping, as_text
from miniworld.world.components.imported import Card
from miniworld.world.components.thinker import Thinker
from miniworld.world.lore import CERTAIN, Lore, lore_of
from miniworld.world.objects import WorldObject

_SECTIONS = {"first_mes": Card.greeting, "mes_example": Card.examples, "creator_notes": Card.creator_notes}


def _profile_parts(profile: str) -> dict[str, str]:
    """The reverse of the joining in `read_card`."""
    parts = {}
    rest = f"\n\n{profile}"
    for key, label in reversed(LABELS.items()):
        before, found, after = rest.rpartition(f"\n\n{label}: ")
        # Reading strips each part, so a split that would lose white space is not made.
        if found and after == after.strip() and before == before.rstrip():
            rest, parts[key] = before, after
    return {"description": rest.removeprefix("\n\n")} | {key: parts.get(key, "") for key in LABELS}


def _entry(lore: Lore) -> dict[str, Any]:
    extensions: dict[str, Any] = {}
    if logic := SELECTIVE_LOGIC.index(lore.secondary_match):
        extensions["selectiveLogic"] = logic
    if lore.probability < CERTAIN:
        extensions |= {"probability": lore.probability, "useProbability": True}
    return {
        "comment": lore.name,
        "content": lore.text,
        "keys": list(lore.keys),
        "secondary_keys": list(lore.secondary_keys),
        "selective": bool(lore.secondary_keys),
        "constant": lore.always,
        "enabled": lore.enabled,
        "case_sensitive": lore.case_sensitive,
        # An imported `order` is the source's own number, and goes back as it came.
        "insertion_order": int(lore.order if lore.has_imported_order else lore.rank),
        "extensions": extensions,
    }


def write_card(character: WorldObject) -> dict[str, Any]:
    kept = as_mapping(character.get(Card.card)) or {}
    own = character.fields
    ours = {"description": character.description, "aliases": character.aliases}
    data: dict[str, Any] = {
        "name": character.name,
        **_profile_parts(character.get(Thinker.stated_profile) or character.description),
        **{part: character.get(field) for part, field in _SECTIONS.items()},
        **{key: as_text(kept.get(key)) for key in KEPT_TEXTS if key != "nickname" or key in kept},
        **{key: kept[key] if isinstance(kept.get(key), list) else [] for key in KEPT_LISTS},
        "extensions": {
            **({"talkativeness": str(own["talkativeness"])} if "talkativeness" in own else {}),
            "miniworld": ours | {key: own[key] for key in ("think_interval", "restlessness") if key in own},
        },
    }
    # A card has no guards, so a secret in it would be told to anyone.
    told = (lore for lore in lore_of(character.world) if not lore.is_secret)
    own_lore = (lore for lore in told if lore.characters and lore.is_for(character))
    if entries := list(map(_entry, own_lore)):
        data["character_book"] = {"name": character.name, "entries": entries, "extensions": {}}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}
