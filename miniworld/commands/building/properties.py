"""@set, for any declared field, builder's property or world setting."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from miniworld.commands.building.making import find_linkable, find_subject
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.engine.registry import command
from miniworld.errors import Refusal
from miniworld.world.components import optional
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.components.universe import Universe
from miniworld.world.fields import BUILDER, WORLD, Field, Kind, key_spelling
from miniworld.world.objects import WorldObject
from miniworld.world.reserved import VAULT_KEYS, key_mistake
from miniworld.world.rights import may_read_mind, require_change, require_rewrite
from miniworld.world.settings import SETTINGS, setting_mistake
from miniworld.world.text import listing
from miniworld.world.values import read_flag, read_number, read_scalar, read_seconds, split_commas

_PROPERTY = re.compile(r"[^\W\d][\w-]{0,63}")
_USE_INSTEAD = {"name": "@rename", "location": "@teleport", "exits": "@exit", "profile": "@edit-profile"}
_PROSE = (Kind.PROSE, Kind.SECTION, Kind.SECTIONS, Kind.SOURCE)
_MOST_PROPERTIES = 200


def read_value(call: Call, field: Field[Any], text: str) -> Any:
    """The typed text as a value of this field."""
    value: Any = text
    expected = ""
    names = split_commas(text)
    match field.kind:
        case Kind.NAMES:
            value = names
        case Kind.COMPONENTS:
            value = text.lower().replace(",", " ").strip("[]").split()
            value = value if value and set(value) <= optional().keys() else None
            expected = f"some of {listing(sorted(optional()))}"
        case Kind.CHOICE:
            value = text.lower() if text.lower() in field.choices else None
            expected = listing(field.choices, "or")
        case Kind.FLAG:
            value, expected = read_flag(text), "true or false"
        case Kind.NUMBER:
            value = read_number(text)
            span = "" if value is None else field.range_missed_by(value)
            value, expected = None if span else value, f"a number {span}".strip()
        case Kind.SECONDS:
            value, expected = read_seconds(text), "a time above zero, such as 8, 8s or 2m"
        case Kind.LINK:
            value = find_linkable(call, text, field.links_to).id
        case Kind.LINKS:
            value = [find_linkable(call, name, field.links_to).id for name in names]
        case Kind.MAP | Kind.DATA | Kind.EXITS | Kind.SECTIONS:
            raise Refusal(f"`{field.key}` has parts of its own, so edit it in the file.")
    if value is None:
        raise Refusal(f'{field.key} must be {expected}, not "{text}".')
    if field.mistake and (mistake := field.mistake(value)):
        raise Refusal(" ".join(mistake))
    return value


def _shown(call: Call, field: Field[Any] | None, value: Any) -> str:
    if field and field.kind in (Kind.LINK, Kind.LINKS):
        ids = value if isinstance(value, list) else [value]
        return ", ".join(obj.label if (obj := call.world.get(id)) else f"#{id}" for id in ids)
    if field and field.kind in (Kind.NAMES, Kind.COMPONENTS):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _list(call: Call, obj: WorldObject) -> None:
    lines = [obj.label]
    for key, field in obj.declared.items():
        if key in obj.fields and field.kind is Kind.MAP:
            lines += [
                f"  {key}.{name}: {_shown(call, None, value)}" for name, value in obj.fields[key].items()
            ]
        elif key in obj.fields and key != "name" and field.kind not in (*_PROSE, Kind.EXITS):
            lines.append(f"  {key}: {_shown(call, field, obj.fields[key])}")
    call.reply("\n".join(lines))


def _subject(call: Call, words: str) -> WorldObject:
    obj = call.world.root if words.casefold() in ("world", "#0") else find_subject(call, words)
    require_change(call.actor, obj)
    return obj


def _set_field(call: Call, obj: WorldObject, field: Field[Any], text: str) -> str:
    if field.set_by is None:
        instead = f"Use {_USE_INSTEAD[field.key]}" if field.key in _USE_INSTEAD else "Edit the file"
        raise Refusal(f"{instead} to change `{field.key}`.")
    if not Actor(call.actor).has_role(field.set_by):
        raise Refusal(f"Only a {field.set_by} may set `{field.key}`.")
    if field.kind is Kind.SECTION and not may_read_mind(call.actor, obj):
        raise Refusal(f"Only a wizard may change the mind of {obj.name}.")
    if field.kind in _PROSE or field is Identity.locked:
        require_rewrite(call.actor, obj)
    if not text and field in (Universe.start, Universe.player):
        raise Refusal(f"A world needs its `{field.key}`. Name another instead.")
    value = read_value(call, field, text) if text else None
    if field is Identity.prototype and value is not None and obj in call.world.objects[value].lineage():
        raise Refusal(f"{obj.name} would inherit from itself.")
    call.tx.set(obj, field, value)
    return "" if value is None else _shown(call, field, value)


def _require_effect(call: Call, obj: WorldObject, name: str, text: str) -> None:
    """Refuse a new property that was surely meant as one of Miniworld's own keys."""

    def fits(field: Field[Any]) -> bool:
        with suppress(Refusal):
            return read_value(call, field, text) is not None
        return False

    if key_spelling(name) == "id":
        raise Refusal(f"Miniworld keeps `{name}` itself. For a property of your own, write `props.{name}`.")
    if mistake := key_mistake(key_spelling(name), obj.type, tuple(Identity(obj).components), fits):
        raise Refusal(f"{' '.join(mistake)} For a property of your own, write `props.{name}`.")


def _require_setting(name: str, text: str) -> None:
    if key_spelling(name) in VAULT_KEYS:
        raise Refusal(f"`{name}` is no setting. To change it, edit world.md.")
    if mistake := setting_mistake(name, read_scalar(text)):
        own = "" if key_spelling(name) in SETTINGS else f" For a property of your own, write `props.{name}`."
        raise Refusal(" ".join(mistake) + own)


def _spelt(entries: Mapping[str, Any], name: str) -> str | None:
    alike = (key for key in entries if key_spelling(key) == key_spelling(name))
    return name if name in entries else next(alike, None)


def _set_entry(call: Call, obj: WorldObject, key: str, text: str) -> str:
    typed_group, _, name = key.rpartition(".")
    is_setting = obj.type == WORLD and (key_spelling(name) in SETTINGS or not _spelt(obj.props, name))
    group = typed_group.lower() or ("settings" if is_setting else "props")
    mapping = obj.declared.get(group)
    if mapping is None or group not in ("props", "settings") or not _PROPERTY.fullmatch(name):
        raise Refusal(f'"{key}" cannot name a property. Use one word, such as `season`.')
    entries = obj.fields.get(group, {})
    known = _spelt(obj.props if group == "props" else entries, name)
    if group == "settings" and (text or not (known or key_spelling(name) in SETTINGS)):
        _require_setting(name, text)
    elif text and not known and not typed_group:
        _require_effect(call, obj, name, text)
    name = known or name
    if text and name not in entries and len(entries) >= _MOST_PROPERTIES:
        raise Refusal(f"{obj.name} already has {_MOST_PROPERTIES} properties.")
    call.tx.set_entry(obj, mapping, name, read_scalar(text) if text else None)
    return text


@command("@set", "<thing> [<property> -> <value>]", category="building", role=BUILDER, undoable=True)
def set_property(call: Call) -> None:
    """Set a property of something, or list its properties.

    `@set here season -> autumn`, `@set Moss aliases -> keeper, old one`, `@set Eliza role -> builder`.
    Nothing after the arrow removes the property. A name that the engine does not use goes
    under `props`. Wizards change the world's settings with `@set world <setting> -> <value>`.
    """
    left, text = split_arrow(call.required())
    if text is None and "=" in left:
        left, _, text = (part.strip() for part in left.partition("="))
    if text is None:
        _list(call, _subject(call, left))
        return
    named = re.fullmatch(r"(.*\S)\s+(\S+)", left) or re.fullmatch(r"(.+?)\.(\S+)", left)
    words, key = named.groups() if named else call.refuse_usage()
    obj = _subject(call, words)
    field = obj.declared.get(key_spelling(key))
    shown = _set_field(call, obj, field, text) if field else _set_entry(call, obj, key, text)
    name = obj.name or "The world"
    call.reply(f"{name}: {key} is now {shown}" if shown else f"{name}: {key} is cleared.")
