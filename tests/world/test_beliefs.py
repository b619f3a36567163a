"""Beliefs follow from what was witnessed or told, go stale, and outlast closing the vault."""

import pytest

from miniworld.commands.engine.registry import Job
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.beliefs.wording import source_of, worded
from miniworld.world.facts import Aspect
from miniworld.world.hearsay import tell_whereabouts
from miniworld.world.sight.sightings import Sighting, read, written
from tests.rules.conftest import BASE
from tests.rules.helpers import poke, thing
from tests.support import open_world, write_files

HOUSE = {
    **BASE,
    "rooms/Yard.md": "---\nexits:\n  south: Hall\n  down: Cellar\n  east: {to: Shed, locked: true}\n---\n",
    "rooms/Cellar.md": "---\ndark: true\nexits:\n  up: Yard\n---\n",
    "rooms/Shed.md": "A shed.",
    "items/Chest.md": thing(container="closed", fixed="true"),
    "items/Key.md": thing(location="Chest"),
    "items/Ring.md": thing(hidden="true"),
    "items/Spade.md": thing(location="Yard"),
    "items/Cask.md": thing(location="Cellar"),
    "items/Pipe.md": thing(location="Ann"),
    "items/Trap.md": poke("Move actor to [[Yard]]", props="{'set by': 'Ann (#1)'}"),
}


@pytest.fixture
async def house(tmp_path):
    async with open_world(write_files(tmp_path, HOUSE), seed=1) as stage:
        yield stage


def place_of(stage, name):
    """Where Cy thinks that it is: a name, None if it is gone, or "unknown"."""
    belief = beliefs_of(stage["Cy"]).where(stage[name].id)
    return "unknown" if belief is None else belief.value and stage.world.get(belief.value).name


async def test_only_what_was_in_view_is_known(house):
    await house.play("Cy> north\nCy> down\nCy> up")
    assert [place_of(house, name) for name in ("Chest", "Spade", "Ann")] == ["Hall", "Yard", "Hall"]
    assert {place_of(house, name) for name in ("Key", "Ring", "Cask", "Pipe")} == {"unknown"}
    beliefs, yard = beliefs_of(house["Cy"]), house["Yard"].id
    assert beliefs.value((Aspect.EXIT_LOCKED, yard, "east"))
    assert house["Cellar"].id in beliefs.visited.keys() - beliefs.searched.keys()


async def test_a_lid_lifted_by_another_and_a_close_look_show_what_is_inside(house):
    await house.play("> open chest\n> close chest\nCy> examine Ann\nCy> north")
    assert (place_of(house, "Key"), place_of(house, "Pipe")) == ("Chest", "Ann")


async def test_a_belief_stays_until_the_place_is_seen_again(house):
    await house.play("Cy> north\nCy> south\n> north\n> take spade")
    assert place_of(house, "Spade") == "Yard"
    await house.do("north", "Cy")
    assert place_of(house, "Spade") is None
    assert beliefs_of(house["Cy"]).last_place[house["Spade"].id].value == house["Yard"].id


async def test_word_of_mouth_names_its_teller_and_yields_to_eyes(house):
    cy, key = house["Cy"], house["Key"]
    house.hub.registry.add(
        Job("tell", lambda tx, _: tell_whereabouts(tx, cy, key, house["Yard"], house["Ann"]))
    )
    house.runtime.keeper.apply("tell")
    belief = beliefs_of(cy).where(key.id)
    assert worded(house.world, (Aspect.PLACE, key.id, None), belief) == "The Key is in Yard"
    assert source_of(house.world, belief).startswith("Ann said so at 09:0")
    assert key.id not in beliefs_of(cy).perceived
    await house.do("north", "Cy")
    assert place_of(house, "Key") is None


async def test_beliefs_outlast_closing_the_vault_and_a_rule_s_move_leaves_them_too(tmp_path):
    async with open_world(write_files(tmp_path, HOUSE), seed=1) as house:
        await house.play("Cy> open chest\nCy> close chest\nCy> poke trap\nCy> down")
        before = {variable: belief.value for variable, belief in beliefs_of(house["Cy"]).facts.items()}
    async with open_world(tmp_path, seed=1) as house:
        assert {variable: each.value for variable, each in beliefs_of(house["Cy"]).facts.items()} == before
        assert (place_of(house, "Key"), place_of(house, "Spade")) == ("Chest", "Yard")
        assert before[Aspect.PROPERTY, house["Trap"].id, "set by"] == "Ann (#1)"
        assert all("seen::" not in memory.text for memory in house.world.recent[house["Cy"].id])


async def test_what_was_seen_longer_ago_than_ram_holds_is_read_from_the_files(tmp_path):
    async with open_world(write_files(tmp_path, HOUSE), seed=1) as house:
        await house.play("Cy> north\nCy> south")
        for _ in range(house.world.recent_limit):
            house.runtime.keeper.apply("line", actor=house["Ann"].id, line="emote hums.")
    async with open_world(tmp_path, seed=1) as house:
        house.world.put(house["Cy"].id, "goals", "- [ ] Dig\n  - Done when: have Spade")
        assert place_of(house, "Spade") == "unknown"
        assert (await house.runtime.residents.step(house["Cy"])).reason == "to pick up the Spade"


def test_sightings_are_read_as_written_and_nonsense_is_passed_over():
    seen = (
        Sighting(4),
        Sighting(5, None, (("locked", True),), "the (old) gate>"),
        Sighting(6, 4, ((".é", -1.5),)),
    )
    assert read(written(seen)) == seen
    assert read("x 4 @ 5@:a 6@4:count=%5B") == (Sighting(4), Sighting(6, 4))
