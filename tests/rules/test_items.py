from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miniworld.commands.engine.inputs import LINE, apply_input
from miniworld.commands.looking.scenes import scene
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.world.components.item import Item
from miniworld.world.transaction import Input, Transaction
from miniworld.world.world import World
from tests.rules.helpers import menu, thing
from tests.support import open_world


async def test_taking_giving_and_dropping(build):
    stage = await build({"items/Hat.md": thing(), "items/Anvil.md": thing(fixed="true")})
    stage.heard("Cy")
    await stage.play("""
        > take anvil
        ! The Anvil cannot be moved.
        > pick up the hat
        You take the Hat.
        > take hat
        ! You already have the Hat.
        > give hat to Bob
        > examine Bob
        Carrying the Hat.
        > take hat from Bob
        ! Bob is not a container.
        Bob> put down hat
        Bob> i
        You are carrying nothing.
        > drop hat
        ! You are not carrying "hat".
    """)
    assert stage.heard("Cy")[:2] == ["Ann takes the Hat.", "Ann gives the Hat to Bob."]


async def test_containers_and_their_locks(build):
    stage = await build(
        {
            "items/Chest.md": thing(container="locked", key="Key"),
            "items/Key.md": thing(),
            "items/Spoon.md": thing(),
            "items/Map.md": thing(location="Chest"),
        }
    )
    await stage.play("""
        > take map
        ! You see no "map" here.
        > open chest
        ! The Chest is locked.
        > take all
        > unlock chest with spoon
        ! The Spoon does not fit.
        > open chest
        You unlock the Chest with the Key.
        It holds the Map.
        > take map from chest
        > put all in chest
        > lock chest
        > take key
        ! You see no "key" here.
        > look in chest
        It is locked.
    """)


async def test_a_box_cannot_go_inside_itself(build):
    stage = await build({"items/Box.md": thing(container="open"), "items/Bag.md": thing(container="open")})
    await stage.play("""
        > take all
        > put box in box
        ! The Box cannot go inside itself.
        > put bag in box
        > put box in bag
        ! The Box cannot go inside itself.
    """)


async def test_a_full_stop_is_part_of_a_name_only_where_a_name_has_one(build):
    files = {"items/Penny.md": thing(count=10, plural="Pennies"), "items/Ho.md": thing()}
    stage = await build(files | {"items/Ho!.md": thing()})
    await stage.play("""
        > Take 3 pennies.
        You take 3 Pennies.
        > take ho!
        You take the Ho!
        > Take ho.
        You take the Ho.
        > Drop all.
        > i
        You are carrying nothing.
    """)


async def test_plurals_are_shown_and_typed_as_english_has_them(build):
    stacks = {
        "Fox": thing(count=3),
        "Knife": thing(count=3, aliases=["cutlass"]),
        "Piece of Eight": thing(count=8),
    }
    stage = await build({f"items/{name}.md": text for name, text in stacks.items()})
    await stage.play("""
        > take 2 foxes
        You take 2 Foxes.
        > take knives
        You take 3 Knives.
        > drop 2 cutlasses
        You put down 2 Knives.
        > take 5 pieces of eight
        You take 5 Pieces of Eight.
    """)


async def test_stacks_split_join_and_are_saved(build, tmp_path_factory):
    stage = await build({"items/Penny.md": thing(count=10, plural="Pennies")})
    await stage.play("""
        > take 11 pennies
        ! Name a number from 1 to 10.
        > take 3 pennies
        > take a penny
        > give 2 pennies to Bob
        > i
        You are carrying 2 Pennies.
        > look
        You see 6 Pennies.
        > @save
    """)
    copy = tmp_path_factory.mktemp("copy")
    for path in stage.path.rglob("*.md"):
        (copy / path.relative_to(stage.path)).parent.mkdir(parents=True, exist_ok=True)
        (copy / path.relative_to(stage.path)).write_bytes(path.read_bytes())
    async with open_world(copy) as again:
        await again.play("Bob> drop pennies\n> take pennies\nYou take 8 Pennies.\n> i\n10 Pennies")
        assert len(again.world.named("Penny")) == 1


async def test_the_carrying_limit(build):
    stage = await build(
        {"characters/Cy.md": thing(carry_limit=1), "items/Hat.md": thing(), "items/Cup.md": thing()}
    )
    await stage.play("""
        Cy> take all
        You take the Cup.
        Your hands are full.
        > take hat
        > give hat to Cy
        ! Cy cannot carry any more.
    """)


async def test_darkness_and_light(build):
    stage = await build(
        {
            "rooms/Yard.md": "---\ndark: true\nexits: {south: Hall}\n---\nA yard.",
            "items/Rake.md": thing('- When someone types "rake": Tell: Raked.', location="Yard"),
            "items/Lamp.md": thing(light="true"),
            "items/Tin.md": thing(container="open"),
        }
    )
    await stage.play("> take all\n> put lamp in tin\n> close tin\n> n\ntoo dark\n> take rake\n! too dark")
    seen = scene(stage["Ann"])
    assert (seen["dark"], seen["things"], [each["name"] for each in seen["inventory"]]) == (True, [], ["Tin"])
    assert "rake" not in menu(stage, "Ann")
    await stage.play("> open tin\n> look\nA yard.\n> rake\nRaked.")


async def test_looking_through_exits(build):
    exits = (
        "{north: {to: Yard, description: A gate., locked: true}, east: {to: Yard, hidden: true}, up: Yard}"
    )
    stage = await build({"rooms/Hall.md": f"---\nexits: {exits}\n---\nCobwebs everywhere."})
    await stage.play("""
        > look n
        A gate. It is locked.
        > look up
        That way lies Yard.
        > look east
        ! There is no way out in that direction.
        > east
        ! You can't go that way.
        > unlock north
        ! The way north has no keyhole.
        > examine cobweb
        Cobwebs everywhere.
        > take cobweb
        ! That is only part of the scenery.
    """)


async def test_creating(build):
    stage = await build({"items/Coin.md": thing(count=9)})
    await stage.play("""
        Cy> @create Hat
        ! Only a builder
        Bob> @create Letter from Ann -> Unsigned.
        Bob> read letter
        You read the Letter from Ann. Unsigned.
        Bob> @create Forgery from Coin
        ! Coin is not yours
        > @create Old Coin from Coin
        > examine old coin
        A thing.
    """)


async def test_only_the_start_of_a_long_text_is_remembered(build):
    stage = await build({"items/Tome.md": "---\nlocation: Hall\n---\n" + "word " * 2000 + "finis"})
    assert (await stage.do("read tome", by="Cy")).endswith("finis")
    assert len(stage.world.recent[stage["Cy"].id][-1].text) < 1600


REGISTRY, TEXTS = standard_registry(), TextManager().defaults
NAMES = ["Coin", "Box", "Bag", "Key", "Jack in the Box", "3 Wishes", "All", "Map to Nowhere", "Anvil"]


def storeroom():
    world = World(TEXTS)
    tx = Transaction(world, Input("tick", 0))
    room = tx.create("room", "Store")
    people = [
        tx.create("character", name, {"location": room.id, "carry_limit": 4}) for name in ("Ann", "Bob")
    ]
    made = {name: tx.create("item", name, {"location": room.id}) for name in NAMES}
    for name, key, value in [
        ("Coin", "count", 20),
        ("3 Wishes", "count", 3),
        ("Box", "container", "open"),
        ("Box", "key", made["Key"].id),
        ("Bag", "container", "open"),
        ("Anvil", "fixed", True),
    ]:
        tx.put(made[name].id, key, value)
    return world, people


def census(world):
    counts = Counter()
    for item in world.of_type("item"):
        assert item.room is not None, f"{item} is lost"
        counts[item.name] += Item(item).count
    return counts


what = st.sampled_from(
    [*NAMES, "all", "coins", "2 coins", "7 coins", "0 coins", "a coin", "box", "bag", "Bob"]
)
box = st.sampled_from(["box", "bag"])
lines = st.one_of(
    st.builds("take {}".format, what),
    st.builds("take {} from {}".format, what, box),
    st.builds("drop {}".format, what),
    st.builds("put {} in {}".format, what, box),
    st.builds("give {} to {}".format, what, st.sampled_from(["Ann", "Bob"])),
    st.builds("{} {}".format, st.sampled_from(["open", "close", "lock", "unlock"]), box),
    st.integers(0, 1000),
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.tuples(st.integers(0, 1), lines), min_size=30, max_size=50))
def test_no_sequence_of_commands_duplicates_or_loses_an_item(script):
    world, people = storeroom()
    before = census(world)
    for who, line in script:
        offered = isinstance(line, int)
        if offered:
            moves = [move.line for entry, move in REGISTRY.moves_of(people[who]) if entry.category == "items"]
            line = moves[line % len(moves)] if moves else "inventory"
        outcome = apply_input(world, REGISTRY, Input(LINE, 0, actor=people[who].id, line=line))
        assert outcome.ok or not offered, f"{line}: {outcome.output}"
        assert census(world) == before


@pytest.mark.parametrize("name", NAMES[4:8])
def test_awkward_names_can_be_offered(name):
    world, (ann, _) = storeroom()
    (item,) = world.named(name)
    (line,) = [
        move.line for entry, move in REGISTRY.moves_of(ann) if entry.name == "take" and move.target == item.id
    ]
    apply_input(world, REGISTRY, Input(LINE, 0, actor=ann.id, line=line))
    assert ann.contents == [item]
