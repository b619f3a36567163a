"""Finds the secrets whose guards are at fault, for `check`."""

from collections.abc import Iterator

from miniworld.rules.checking.mistakes import properties_of
from miniworld.rules.wiring.confiding import mistakes_in
from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.faults import Fault
from miniworld.storage.markdown.codec import typed_key
from miniworld.world.components.society import Society
from miniworld.world.lore import LORE, read_lore
from miniworld.world.secrets import read_secrets, secret_of


def secret_faults(catalog: Catalog) -> Iterator[Fault]:
    world = catalog.world
    keepers = [world.objects[id] for id in world.having(Society.secrets.key) if id in catalog.objects]
    notes = [
        (record, lore)
        for record in catalog.files.values()
        for key, stated in record.fields.items()
        if key.startswith(LORE) and (lore := read_lore(key, stated)).is_secret
    ]
    properties = properties_of(world) if keepers or notes else set()
    for keeper in keepers:
        record = catalog.objects[keeper.id]
        lines = record.document.source_lines(Society.secrets.heading) if record.document else [1]
        for secret in read_secrets(keeper.get(Society.secrets)):
            for error, warning in mistakes_in(secret, keeper, properties):
                line = lines[min(error.line or 0, len(lines) - 1)]
                yield Fault(record.path, line, error.cause, error.remedy, warning)
    for record, lore in notes:
        document = record.document
        line = document.line_of(typed_key(document.data, "told_when")) if document else 1
        for error, warning in mistakes_in(secret_of(lore), world.player or world.root, properties):
            yield Fault(record.path, line, error.cause, error.remedy, warning)
