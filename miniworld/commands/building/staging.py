"""What a scenario does to its copy of a world. It is an input like any other, so a run can be replayed."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands.engine.registry import job
from miniworld.world.lifecycle import destroy
from miniworld.world.transaction import Transaction

STAGE = "stage"


@job(STAGE)
def stage(tx: Transaction, data: Mapping[str, Any]) -> None:
    objects = tx.world.objects
    for id in data.get("remove", ()):
        destroy(tx, objects[id])
    for id, key, value in data.get("put", ()):
        tx.put(id, key, value)
    for id, text in data.get("remember", ()):
        tx.remember(objects[id], text, "")
