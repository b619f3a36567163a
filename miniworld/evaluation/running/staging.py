"""Copies a world, and sets the copy up for a scenario."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

from miniworld.commands.building.staging import STAGE
from miniworld.commands.engine.matching import best_matches, serving_as
from miniworld.errors import UserError
from miniworld.evaluation.design.reading import Value
from miniworld.evaluation.design.scenario import PRESENT, PROPERTY, Scenario
from miniworld.runtime import Runtime
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.components.universe import Universe
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.text import listing
from miniworld.world.world import ROOT_ID, World


def read_world(source: Path) -> dict[str, bytes]:
    """Its markdown. No link is followed, so nothing from outside the folder comes along."""
    folder = Folder(source)
    files = {}
    for path in sorted(folder.walk()):
        try:
            files[path] = folder.read(path, MAX_MEMORY_FILE_BYTES)[0]
        except Unreadable as error:
            raise UserError(str(error.at(str(source / path)))) from None
    if not any(path.lower() == "world.md" for path in files):
        raise UserError(f"{source} has no world.md, so it is not a world.")
    return files


def fingerprint(files: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for path, content in files.items():
        digest.update(path.encode(errors="replace") + b"\0" + content + b"\0")
    return digest.hexdigest()


def write_world(files: dict[str, bytes], target: Path) -> None:
    """Replaces whatever a run that never began has left there."""
    if target.exists():
        shutil.rmtree(target)
    for path, content in files.items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_bytes(content)


def find(world: World, value: Value, *types: str) -> WorldObject:
    among = serving_as(world, types)
    found = best_matches(value.name(), among, exact=True)
    if len(found) > 1:
        value.fail(f'"{value.name()}" could be {listing((obj.label for obj in found[:6]), "or")}.')
    if not found:
        names = ", ".join(obj.name for obj in among[:30]) + (", ..." if among[30:] else "")
        value.fail(f'No {listing(types, "or")} called "{value.name()}" is in this run. It has: {names}')
    return found[0]


def set_stage(runtime: Runtime, scenario: Scenario) -> None:
    """Places the cast, removes the other agents, and sets the clock and the switches."""
    world = runtime.world
    cast = {find(world, part.name, CHARACTER): part for part in scenario.cast}
    settings = {**Universe(world.root).settings, **scenario.settings, **scenario.aids}
    # Only the model under test may answer, whatever the world or a character prefers.
    settings.pop("model", None)
    put: list[list[Any]] = [[ROOT_ID, Universe.settings.key, settings or None]]
    put += [[obj.id, Thinker.model.key, None] for obj in world.all_with(Thinker)]
    for character, part in cast.items():
        put += [[character.id, key, value] for key, value in part.fields.items()]
        if part.location:
            put.append([character.id, "location", find(world, part.location, ROOM).id])
    agents = [obj for obj in world.all_with(Thinker) if Thinker(obj).mind == AGENT]
    if scenario.clock:
        runtime.keeper.clock.advance(scenario.clock.after(world.clock) - world.clock)
    apply(runtime, put=put, remove=[obj.id for obj in agents if cast and obj not in cast])
    _check_names(world, scenario)


def apply(runtime: Runtime, **data: Any) -> None:
    outcome = runtime.keeper.apply(STAGE, data=data)
    if not outcome.ok:
        raise UserError(outcome.output)


def _check_names(world: World, scenario: Scenario) -> None:
    """A misspelt name should stop a run at its start, not at its end."""
    for who in {step.who.name(): step.who for step in scenario.steps if step.who}.values():
        find(world, who, CHARACTER)
    for measure in filter(None, (*scenario.measures.values(), scenario.until)):
        types = (CHARACTER, ROOM, ITEM) if measure.kind == PROPERTY else (CHARACTER,)
        for key in ("who", "except"):
            for name in measure.keys[key].names() if key in measure.keys else ():
                find(world, name, *types)
        if measure.kind == PRESENT:
            find(world, measure.subject, ROOM)
