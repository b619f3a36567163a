"""Makes small worlds in which Ada's goal lies behind keys, boxes and verbs, and finds their fewest steps."""

import json
from collections import deque
from random import Random

from miniworld.commands.engine.inputs import LINE, apply_input
from miniworld.world.goals import DONE, goals_of
from miniworld.world.perception import in_reach, things_in, visible_exits
from miniworld.world.transaction import Input

_ROOMS = [
    "Hall",
    "Kitchen",
    "Study",
    "Porch",
    "Attic",
    "Dairy",
    "Forge",
    "Gallery",
    "Larder",
    "Stable",
    "Tower",
    "Vault",
    "Crypt",
    "Orchard",
]
_THINGS = [
    "Compass",
    "Medal",
    "Flute",
    "Ledger",
    "Mirror",
    "Acorn",
    "Ribbon",
    "Goblet",
    "Whistle",
    "Candle",
    "Feather",
    "Marble",
    "Spoon",
    "Map",
]
_BOXES = ["Chest", "Cupboard", "Crate", "Casket", "Locker", "Trunk", "Hamper", "Bureau", "Barrel", "Coffer"]
_DEVICES = ["Lever", "Winch", "Loom", "Anvil", "Press", "Kiln", "Pump", "Bellows", "Statue", "Hearth"]
_VERBS = ["pull", "turn", "work", "strike", "tend", "nudge", "crank", "stoke"]
_METALS = ["Brass", "Iron", "Tin", "Bone", "Jade", "Copper", "Silver", "Glass"]
_WAYS = [("north", "south"), ("east", "west"), ("up", "down"), ("northeast", "southwest"), ("in", "out")]
_WAYS += [(back, forth) for forth, back in _WAYS]


class Puzzle:
    """`files` is the vault. `decoys` are the things that no solution needs."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        pools = (_ROOMS, _THINGS, _BOXES, _DEVICES, _METALS)
        self._rooms, self._things, self._boxes, self._devices, self._metals = (
            random.sample(pool, len(pool)) for pool in pools
        )
        self.rooms, self.items, self.people, self.decoys = {}, {}, {}, set()
        self.open_rooms = [self._room(None)]
        for _ in range(random.randint(2, 4)):
            self.open_rooms.append(self._room(self._anywhere()))
        prize = self._things.pop()
        self._hide(prize, random.randint(1, 3))
        self.condition = self._goal(prize)
        for _ in range(random.randint(1, 2)):
            self.decoys.add(box := self._box(self._anywhere(), "closed"))
            self.decoys.add(self._item(self._things.pop(), box))
        self.decoys.add(self._item(self._things.pop(), self._anywhere()))
        self.decoys.add(self._device(["Tell: It rattles."]))
        self.carry_limit = random.choice([12, 12, 2, 1 if len(self.items) < 9 else 2])

    def _anywhere(self):
        return self.random.choice(self.open_rooms)

    def _room(self, beside, **way):
        name = self._rooms.pop()
        self.rooms[name] = {"exits": {}}
        if beside:
            forth, back = self.random.choice([p for p in _WAYS if p[0] not in self.rooms[beside]["exits"]])
            self.rooms[beside]["exits"][forth] = {"to": name, **way}
            self.rooms[name]["exits"][back] = {"to": beside}
            self._last_way = forth
        return name

    def _item(self, name, place, rules=(), **keys):
        self.items[name] = {**({"location": place} if place else {}), **keys}, list(rules)
        return name

    def _box(self, room, lid, **keys):
        return self._item(self._boxes.pop(), room, container=lid, fixed=True, **keys)

    def _device(self, steps, room=None, **keys):
        rule = [f'- When someone types "{self.random.choice(_VERBS)} it"', *(f"  - {step}" for step in steps)]
        return self._item(self._devices.pop(), room or self._anywhere(), rule, fixed=True, **keys)

    def _needed(self, name, depth, **keys):
        self._hide(name, depth - 1, **keys)
        return name

    def _key(self, depth):
        return self._needed(f"{self._metals.pop()} Key", depth)

    def _hide(self, name, depth, **keys):
        """Put the thing behind so many obstacles."""
        random, room = self.random, self._anywhere()
        kinds = ["box", "chest", "door", "dark", "lever", "hidden", "recipe", "trade", "counter", "passage"]
        match random.choice(kinds) if depth else "loose":
            case "loose":
                self._item(name, room, **keys)
            case "box":
                self._item(name, self._box(room, "closed"), **keys)
            case "chest":
                self._item(name, self._box(room, "locked", key=self._key(depth)), **keys)
            case "door":
                self._item(name, self._room(room, locked=True, key=self._key(depth)), **keys)
            case "dark":
                lighting = ['- When someone types "light it"', "  - Set light to true", "  - Tell: It burns."]
                lamp = f"{self._metals.pop()} Lamp"
                self._needed(lamp, depth, **random.choice([{"light": True}, {"rules": lighting}]))
                self.rooms[cellar := self._room(room)]["dark"] = True
                self._item(name, cellar, **keys)
            case "lever":
                self._item(name, self._room(room, locked=True), **keys)
                self._device([f"Unlock exit {self._last_way} of [[{room}]]", *self._tool(depth)][::-1])
            case "passage":
                self._item(name, self._room(room, hidden=True), **keys)
                self._device([f"Reveal exit {self._last_way} of [[{room}]]", *self._tool(depth)][::-1], room)
            case "hidden":
                self._item(name, room, hidden=True, **keys)
                self._device([*self._tool(depth), f"Reveal [[{name}]]", "Tell: Something glints."], room)
            case "recipe":
                stuff, where = self._needed(self._things.pop(), depth), random.choice([" in actor", ""])
                self._item(name, None, **keys)
                steps = [f"Require actor has [[{stuff}]]: Not without it.", f"Remove [[{stuff}]] from actor"]
                self._device([*steps, f"Create [[{name}]]{where}", "Tell: It is made."])
            case "trade":
                price, trader = self._needed(self._things.pop(), depth), f"Trader {len(self.people) + 1}"
                rule = [f"- When someone gives it [[{price}]]", f"  - Move [[{name}]] to actor"]
                self.people[trader] = {"location": room, "mind": "bot"}, rule
                self._item(name, trader, **keys)
            case "counter":
                box = self._box(room, "locked")
                self._item(name, box, **keys)
                self._device(["Add 1 to turns", "If turns is at least 2", f"  Unlock [[{box}]]"], room)

    def _tool(self, depth):
        if depth < 2:
            return []
        return [f"Require actor has [[{self._needed(self._things.pop(), depth)}]]: It takes a tool."]

    def _goal(self, prize):
        self.people["Pat"] = {"location": self._anywhere()}, []
        match self.random.choice(["have", "bring", "put", "use"]):
            case "have":
                return f"have {prize}"
            case "bring":
                return f"bring {prize} to Pat"
            case "put":
                return (
                    f"put {prize} in {self._box(self._anywhere(), self.random.choice(['closed', 'lidless']))}"
                )
        device = self._device([f"Require actor has [[{prize}]]: Something is missing.", "Tell: It sings."])
        return f"use {self.items[device][1][0].split(chr(34))[1].split()[0]} on {device}"

    @property
    def files(self):
        def text(keys, rules=()):
            front = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
            steps = "\n".join(line.replace("  -   ", "    - ") for line in rules)
            return f"---\n{front}---\nIt is plain.\n" + (f"\n## Rules\n{steps}\n" if rules else "")

        start = self.open_rooms[0]
        return {
            "world.md": text({"format": 1, "start": start, "player": "Pat"}),
            "characters/Ada.md": text({"location": start, "carry_limit": self.carry_limit}),
            **{f"rooms/{name}.md": text(keys) for name, keys in self.rooms.items()},
            **{f"items/{name}.md": text(*parts) for name, parts in self.items.items()},
            **{f"characters/{name}.md": text(*parts) for name, parts in self.people.items()},
        }

    def set_goal(self, world):
        (ada,) = world.named("Ada")
        world.put(ada.id, "goals", f"- [ ] See it through\n  - Done when: {self.condition}")


def is_done(agent):
    return goals_of(agent)[0].state == DONE


def _lines(agent, registry, puzzle):
    """Give every line that might serve, made from names alone and not from what actions declare."""
    near = [obj for obj in in_reach(agent) if obj.name not in puzzle.decoys]
    held, goal = things_in(agent), puzzle.condition.split()[0]
    for way in visible_exits(agent):
        yield from (f"go {way}", f"unlock {way}")
    for obj in near:
        if obj.type == "character":
            yield from (f"give #{thing.id} to #{obj.id}" for thing in held)
        elif obj.fields.get("container"):
            yield f"open #{obj.id}"
            yield from (f"put #{thing.id} in #{obj.id}" for thing in held if goal == "put")
        elif obj not in held:
            yield f"take #{obj.id}"
    if len(held) >= puzzle.carry_limit:
        yield from (f"drop #{thing.id}" for thing in held)
    yield from (verb.synopsis for verb in registry.verbs_near(agent) if verb.holder in near)


def fewest_steps(agent, registry, puzzle, most):
    """Try every run of lines on the engine itself, shortest first. Give None if `most` steps will not do."""
    world = agent.world

    def state():
        return {id: dict(obj.fields) for id, obj in world.objects.items()}

    def restore(fields):
        for id in {*world.objects, *fields}:
            now, then = dict(world.objects[id].fields) if id in world.objects else {}, fields.get(id, {})
            for key in sorted({*now, *then}, key=lambda key: (key == "type") == (not then)):
                if now.get(key) != then.get(key):
                    world.put(id, key, then.get(key))

    start, next_id = state(), world.next_id
    queue, seen = deque([(start, 0)]), set()
    try:
        while queue:
            fields, steps = queue.popleft()
            restore(fields)
            for line in list(_lines(agent, registry, puzzle)) if steps < most else ():
                world.next_id = max(world.objects) + 1
                if apply_input(world, registry, Input(LINE, world.clock, 1, agent.id, line)).ok:
                    if is_done(agent):
                        return steps + 1
                    if (
                        key := repr(sorted((id, sorted(f.items())) for id, f in state().items()))
                    ) not in seen:
                        seen.add(key)
                        queue.append((state(), steps + 1))
                    restore(fields)
        return None
    finally:
        restore(start)
        world.next_id = next_id
        world.recent.clear()
