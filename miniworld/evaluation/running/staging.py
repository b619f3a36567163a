"""Copies a world, and sets the copy up for a scenario."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from miniworld.bundled import bundled_worlds, install_world
from miniworld.commands.building.staging import STAGE
from miniworld.commands.engine.matching import best_matches, serving_as
from miniworld.errors import UserError
from miniworld.evaluation.design.conditions import EVERYONE, Setup
from miniworld.evaluation.design.measures import PRESENT, PROPERTY, VALUE, Measure
from miniworld.evaluation.design.reading import Value
from miniworld.evaluation.design.scenario import Scenario
from miniworld.kits import kits_named
from miniworld.rules.book import find_link
from miniworld.rules.errors import suggestion
from miniworld.rules.reading.spelling import folded, spelling
from miniworld.rules.values.scope import contains_words, properties
from miniworld.runtime import Runtime
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown.yaml.read import Bare, plain
from miniworld.world.components.identity import Identity
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.components.universe import Universe
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.text import listing
from miniworld.world.world import ROOT_ID, World


def read_world(source: Path) -> dict[str, bytes]:
    """Its markdown, and any bundled kits. No link is followed, so nothing from outside comes along."""
    name = next((name for name, path in bundled_worlds().items() if path == source), None)
    if name and kits_named(source / "world.md"):
        with TemporaryDirectory(prefix="miniworld-") as whole:
            install_world(name, Path(whole))
            return read_world(Path(whole))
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
    """Places the cast, removes the other agents, and sets the clock, the switches and the properties."""
    world = runtime.world
    cast = {find(world, part.name, CHARACTER): part for part in scenario.cast}
    put: list[list[Any]] = [[obj.id, Thinker.model.key, None] for obj in world.all_with(Thinker)]
    for character, part in cast.items():
        put += [[character.id, key, value] for key, value in part.fields.items()]
        if part.location:
            put.append([character.id, "location", find(world, part.location, ROOM).id])
    agents = [obj for obj in world.all_with(Thinker) if Thinker(obj).mind == AGENT]
    if scenario.clock:
        runtime.keeper.clock.advance(scenario.clock.after(world.clock) - world.clock)
    apply(runtime, put=put, remove=[obj.id for obj in agents if cast and obj not in cast])
    _check_names(world, scenario)
    for setup in scenario.setups:
        if not setup.turn:
            arrange(runtime, setup, scenario.never)
    # The world's timers start now, and not at whatever moment the first turn falls.
    runtime.keeper.pass_time(0)


def arrange(runtime: Runtime, setup: Setup, never: Sequence[str]) -> None:
    """Apply a setup's settings and properties, and make an agent of whoever it gives a policy."""
    world = runtime.world
    settings = Universe(world.root).settings | setup.settings | setup.aids | dict.fromkeys(never, False)
    # Only the model under test may answer, whatever the world or a character prefers.
    settings.pop("model", None)
    changes: dict[tuple[int, str], Any] = {(ROOT_ID, Universe.settings.key): settings or None}
    for path, value in setup.props.items():
        holder, key = _property_meant(world, path, value)
        props = changes.setdefault((holder.id, Identity.props.key), dict(holder.fields.get("props", {})))
        props[key] = _as_stored(value)
    for character in (find(world, who, CHARACTER) for who, _ in setup.policies if who):
        if not Thinker(character).uses_model:
            changes[character.id, Thinker.stated_mind.key] = AGENT
    put = [[id, key, new] for (id, key), new in changes.items() if world.objects[id].fields.get(key) != new]
    if put:
        apply(runtime, put=put)


def _as_stored(value: Value) -> Any:
    if isinstance(value.raw, list):
        return [_as_stored(item) for item in value.items()]
    if not value:
        value.expected("a value")
    return plain(Bare(value.text()))


def _property_meant(world: World, path: str, value: Value) -> tuple[WorldObject, str]:
    """Refuse a property that nothing has and no rule mentions, since to set it would change nothing."""
    owner, _, name = path.rpartition(".")
    is_the_world = owner.lower() in ("", "world")
    holder = world.root if is_the_world else find(world, replace(value, raw=owner), CHARACTER, ROOM, ITEM)
    props, name = properties(holder), folded(name)
    if spelling(props, name) not in props:
        rules = (str(world.objects[id].fields["rules"]) for id in world.having("rules"))
        in_scenario = repr(value.document.data.get("known", "")) + repr(
            value.document.data.get("measures", "")
        )
        if not name.isidentifier() or not any(contains_words(text, name) for text in (*rules, in_scenario)):
            hint = suggestion(name, map(folded, props), "Write `name: value`, or `Holder.name: value`.")
            value.fail(f"{owner or 'The world'} has no property `{name}`, and no rule mentions one. {hint}")
    return holder, spelling(props, name)


def apply(runtime: Runtime, **data: Any) -> None:
    outcome = runtime.keeper.apply(STAGE, data=data)
    if not outcome.ok:
        raise UserError(outcome.output)


def _check_names(world: World, scenario: Scenario) -> None:
    """A misspelt name should stop a run at its start, not at its end."""
    for who in {step.who.name(): step.who for step in scenario.steps if step.who}.values():
        find(world, who, CHARACTER)
    formulas = [*scenario.known.values(), *filter(None, [scenario.rhythm.changes])]
    for measure in (*scenario.measures.values(), scenario.until):
        if not isinstance(measure, Measure):
            continue
        types = (CHARACTER, ROOM, ITEM) if measure.kind in (PROPERTY, VALUE) else (CHARACTER,)
        for key in ("who", "except"):
            for name in measure.keys[key].names() if key in measure.keys else ():
                if name.text().lower() != EVERYONE or measure.kind == PROPERTY:
                    find(world, name, *types)
        if measure.kind == PRESENT:
            find(world, measure.subject, ROOM)
        formulas += [measure.subject] if measure.kind == VALUE else []
    for formula in formulas:
        for link in formula.expression().links:
            if find_link(world, link) is None:
                formula.fail(f"There is nothing called {link} in this run.")
