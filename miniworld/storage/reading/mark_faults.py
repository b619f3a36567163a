"""Finds properties that were meant for a kit, or for any shared rule, and that it will not understand."""

from collections.abc import Iterator
from typing import Any

from miniworld.bundled import bundled_kits
from miniworld.kits import KITS
from miniworld.rules.book import book_of
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.groups import examples_in
from miniworld.rules.reading.spelling import folded
from miniworld.rules.values.lists import DICE, Ref, lots_of
from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.disk.faults import Fault
from miniworld.storage.markdown.codec import lookup, typed_key
from miniworld.typography import name_key
from miniworld.world.reserved import VAULT_KEYS, is_reserved, is_slip_for
from miniworld.world.values import read_number
from miniworld.world.world import World


def _unlike(world: World, value: Any, example: str) -> str:
    """Say what keeps a value from being of the example's kind, if anything does."""
    if "[[" in example:
        try:
            words = [lot.thing for lot in lots_of(world, value) if not isinstance(lot.thing, Ref)]
        except RuleError as error:
            return error.cause
        return f'There is nothing called "{str(words[0])[:60]}".' if words else ""
    is_dice = DICE.fullmatch(example) and DICE.fullmatch(str(value).strip())
    if (DICE.fullmatch(example) or read_number(example) is not None) and not is_dice:
        return "" if read_number(value) is not None else f'"{str(value)[:40]}" is not a number.'
    return ""


def _in_file(world: World, record: Record, examples: dict[str, str]) -> Iterator[Fault]:
    document, obj = record.document, world.get(record.id)
    if not document or not obj:
        return
    for key in document.data:
        if (name := folded(str(key))) in examples and not is_reserved(name) and name not in VAULT_KEYS:
            cause = f"Rules do not see `{key}` here."
            yield Fault(record.path, document.line_of(key), cause, "Indent it under `props:`.", True)
    for key, value in obj.fields.get("props", {}).items():
        line, name = document.line_of(typed_key(document.data, "props"), key), folded(key)
        if name in examples:
            if value and (cause := _unlike(world, value, examples[name])):
                yield Fault(record.path, line, cause, f"Write it like `{name}: {examples[name]}`.", True)
        elif name not in book_of(world).names_read:
            for meant in [each for each in examples if len(each) > 3 and is_slip_for(name, each)][:1]:
                yield Fault(record.path, line, f"No rule reads `{key}`.", f"Did you mean `{meant}`?", True)


def missing_kits(catalog: Catalog) -> Iterator[Fault]:
    """A `kits` that names none of ours is the author's own key."""
    for record in catalog.objects.values():
        stated = lookup(record.document.data, KITS) if record.document else None
        for name in stated if isinstance(stated, list) else str(stated).split(",") if stated else ():
            kit = bundled_kits().get(name_key(str(name)).strip())
            if record.document and kit and not catalog.world.named(kit.files[-1].stem):
                line = record.document.line_of(typed_key(record.document.data, KITS))
                cause = f"The {kit.name} kit is not in this vault."
                yield Fault(record.path, line, cause, f"Run: miniworld kit add {kit.name}", True)


def mark_faults(catalog: Catalog) -> Iterator[Fault]:
    world = catalog.world
    yield from missing_kits(catalog)
    lenders = (catalog.objects.get(id) for id in book_of(world).lenders)
    explained = examples_in(*(record.document.body for record in lenders if record and record.document))
    if examples := {name: example for name, example in explained.items() if example}:
        for record in catalog.objects.values():
            yield from _in_file(world, record, examples)
