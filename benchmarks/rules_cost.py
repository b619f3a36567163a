"""What rules add to a plain command, in a small world and a large one. The arms take turns."""

import statistics
import time
from collections import defaultdict
from itertools import cycle, islice

from miniworld.commands.engine.inputs import LINE, apply_input
from miniworld.commands.engine.registry import guard
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.world.transaction import Input, Transaction
from miniworld.world.world import World

RULES = """\
- When someone types "ring it": Add 1 to rings
- When someone says "password": Tell: Welcome.
- When rings reaches 100: Announce: It cracks.
- Every 1 day: Set rings to 0
"""
LINES = ["say hello", "look", "north", "south", "emote waves"]
ROUNDS, COMMANDS = 30, 500


def build(rooms, rules):
    world = World(TextManager().defaults)
    tx = Transaction(world, Input("tick", 0))
    places = [tx.create("room", f"Room {number}") for number in range(rooms)]
    for number, room in enumerate(places):
        ways = {"north": places[(number + 1) % rooms], "south": places[number - 1]}
        tx.put(room.id, "exits", {name: {"to": beyond.id} for name, beyond in ways.items()})
        tx.create("item", f"Bell {number}", {"location": room.id, "rules": rules})
    people = [tx.create("character", f"Person {n}", {"location": places[0].id}) for n in range(10)]
    return world, people[0].id


def microseconds(world, actor, registry, lines):
    start = time.process_time()
    for line in islice(cycle(lines), COMMANDS):
        assert apply_input(world, registry, Input(LINE, world.clock + 1, actor=actor, line=line)).ok
    return (time.process_time() - start) / COMMANDS * 1e6


def main():
    full, bare = standard_registry(), standard_registry()
    bare.hooks = defaultdict(list, {guard: bare.at(guard)})
    arms = {
        "no hooks at all": (*build(10, None), bare, LINES),
        "10 rooms, no rules": (*build(10, None), full, LINES),
        "10 rooms, 4 rules in each": (*build(10, RULES), full, LINES),
        "10,000 rooms, 4 rules in each": (*build(10_000, RULES), full, LINES),
        "10,000 rooms, using a verb": (*build(10_000, RULES), full, ["ring bell"]),
    }
    rounds = [{name: microseconds(*arm) for name, arm in arms.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(each[name] for each in rounds) for name in arms}
    for name, median in medians.items():
        print(f"{name:32}{median:7.0f} µs{median / medians['no hooks at all']:7.2f}x")


if __name__ == "__main__":
    main()
