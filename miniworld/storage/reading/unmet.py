"""Finds needs that nothing meets, and routines that could never come round."""

import difflib
from collections.abc import Iterator

from miniworld.rules.wiring.needs import BUILT_IN_VERBS, verbs_of
from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.faults import Fault
from miniworld.storage.markdown.codec import typed_key
from miniworld.world import conditions
from miniworld.world.components.needs import Needy, Provider
from miniworld.world.objects import WorldObject
from miniworld.world.routines import routines_of
from miniworld.world.text import listing


def _fault(catalog: Catalog, obj: WorldObject, where: str | int, cause: str, remedy: str) -> Iterator[Fault]:
    """Warn at a key of its front matter, or at a line of its routines."""
    record = catalog.objects.get(obj.id)
    if record and (document := record.document):
        if isinstance(where, str):
            line = document.line_of(typed_key(document.data, where))
        else:
            lines = document.source_lines(Needy.routines.heading)
            line = lines[min(where, len(lines) - 1)]
        yield Fault(record.path, line, cause, remedy, True)


def unmet_in(catalog: Catalog) -> Iterator[Fault]:
    world = catalog.world

    def stating(key: str) -> list[WorldObject]:
        return [world.objects[id] for id in sorted(world.having(key))]

    met = sorted({need for source in stating("meets") for need in Provider(source).meets})
    for source in stating("meets"):
        known = [*verbs_of(source), *BUILT_IN_VERBS]
        for verb in (verb for verb in Provider(source).meets.values() if verb and verb not in known):
            cause = f"{source.name} has no verb `{verb[:60]}`, so it meets no need by that."
            yield from _fault(catalog, source, "meets", cause, f"It has {listing(dict.fromkeys(known))}.")
    for character in stating("needs"):
        if Needy.stated_needs.mistake and Needy.stated_needs.mistake(Needy(character).stated_needs):
            continue  # Its own file has said so.
        for name in (need.name[:60] for need in Needy(character).needs if need.name not in met):
            close = difflib.get_close_matches(name, met, 1)
            remedy = f"Did you mean `{close[0]}`?" if close else f"Give a thing or a room `meets: [{name}]`."
            yield from _fault(catalog, character, "needs", f"Nothing meets the need `{name}`.", remedy)
    for character in stating("routines"):
        for entry, aim, period, when in routines_of(character):
            if not (period or when):
                cause = f"The routine `{aim[:60]}` does not say when, so it never comes round."
                remedy = "End it with `every 20 minutes`, or `every day at 07:00`."
                yield from _fault(catalog, character, entry.line, cause, remedy)
            try:
                if entry.condition and entry.condition != conditions.NOTHING:
                    conditions.read(entry.condition, world)
            except conditions.BadCondition as error:
                cause = f"The routine `{aim[:60]}` has a condition that cannot be used."
                yield from _fault(catalog, character, entry.line, cause, str(error))
