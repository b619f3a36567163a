"""Whenever an action's needs hold, its line succeeds, and then its effects hold."""

from collections import Counter
from contextlib import contextmanager
from random import Random

import pytest

from miniworld.commands.engine.deeds import USES
from miniworld.commands.engine.inputs import LINE, apply_input, run_line
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.rules.foresight.actions import actions_of
from miniworld.rules.running.runner import Runner
from miniworld.world.facts import PLUS, Aspect, Fact, Truth, is_at, is_in, reaches, state
from miniworld.world.transaction import Input, Transaction
from tests.rules.helpers import poke, thing, winning_lines
from tests.support import copy_world, open_world

REGISTRY = standard_registry()
ROOMS = ["Hall", "Yard", "Loft"]
BOXES = ["Chest", "Sack", "Crate"]
GOODS = ["Key", "Lamp", "Bone", "Coin", "Stone"]


def everything(world):
    return [obj for obj in world.objects.values() if obj is not world.root]


def possible(actor, actions):
    holds = Truth(actor.world).holds
    return [action for action in actions if all(map(holds, action.needs))]


@contextmanager
def tried(actor, line):
    """Runs the line and the rules that answer it, but no timer or `Every turn`, and takes it all back."""
    tx = Transaction(actor.world, Input(LINE, actor.world.clock, 1, actor.id, line))
    start = tx.savepoint()
    run_line(tx, REGISTRY, actor, line)
    Runner.of(tx, REGISTRY).answer()
    yield tx
    tx.rollback(start)


def variables(world):
    """What facts can say of each object directly, leaving out stacks, which are only counted."""
    found = {}
    for obj in world.objects.values():
        found |= {(Aspect.PROPERTY, obj.id, key): value for key, value in obj.props.items()}
        for key in ("container", "hidden", "light", "ending"):
            found[Aspect.STATE, obj.id, key] = obj.fields.get(key)
        for name, way in obj.fields.get("exits", {}).items():
            found[Aspect.EXIT_LOCKED, obj.id, name] = way.get("locked")
            found[Aspect.EXIT_HIDDEN, obj.id, name] = way.get("hidden")
        if obj.type == "character":
            found[Aspect.ROOM, obj.id, None] = obj.fields.get("location")
    return {variable: value for variable, value in found.items() if value}


def verify(actor, action, seen):
    world, old = actor.world, variables(actor.world)
    sure = all(effect.aspect != Aspect.UNKNOWN for effect in action.effects)
    before = {effect: Truth(world).value(effect) for effect in action.effects}
    known = set(world.objects)
    with tried(actor, action.move.line) as tx:
        seen[action.move.line.split()[0]] += 1
        if not sure:
            return
        truth = Truth(world)
        for effect in action.effects:
            seen[effect.aspect] += 1
            if effect.aspect == Aspect.USED:
                assert tx.scratch[USES]
            elif effect.relation == PLUS:
                assert truth.value(effect) == before[effect] + effect.value, (action, effect)
            else:
                assert truth.holds(effect), (action, effect)
        changed = {key for key, _ in old.items() ^ variables(world).items() if key[1] in known}
        changed = {key for key in changed if key[1] in world.objects}
        assert changed <= {effect.variable for effect in action.effects}, action


def random_condition(random):
    good, box, room = (f"[[{random.choice(names)}]]" for names in (GOODS, BOXES, ROOMS))
    simple = [
        f"actor has {good}", "actor has 2 [[Coin]]", f"actor has no {good}", f"{good} is in {box}",
        "not mood", "mood is at least 2", "3 is above world.tide", f"here is {room}", f"here has {good}",
        f'{box}.container is "open"', "[[Lamp]].light", f"{good}.location is not actor", "chance(50)",
        "mood is above world.tide", "actor has (mood + 1) [[Coin]]", "mood - 1 is at least 0",
        "mood + world.tide is 2", "count([[Coin]], actor) is below 3", f"actor.room is {room}",
    ]  # fmt: skip
    one, other = random.sample(simple, 2)
    return random.choice(
        [one, one, one, f"{one} or {other}", f"{one} and {other}", f"not ({one} or {other})"]
    )


def random_steps(random, depth=1):
    lines = []
    for _ in range(random.randint(1, 3)):
        good, box, room = (f"[[{random.choice(names)}]]" for names in (GOODS, BOXES, ROOMS))
        place = random.choice(["actor", "here", box, room, "[[Cy]]"])
        steps = [
            f"Require {random_condition(random)}: No.", f"Require {random_condition(random)}", "Stop",
            "Set mood to 2", "Add 1 to mood", "Subtract 1 from world.tide", "Set mood to 1d3",
            "Set [[Lamp]].light to true", f"Move {good} to {place}", f"Move {box} to {place}",
            f"Move actor to {room}", f"Create {good} in {place}", "Create 2 [[Coin]]", f"Remove {good}",
            f"Remove {good} from actor", f"Move 2 [[Coin]] from actor to {place}", f"Reveal {good}",
            "Set mood to min(3, mood + 1)", "Add mood + 1 to world.tide",
            "Create (mood + 1) [[Coin]] in actor", "Let mood be mood + 2",
            f"Add 1 to actor.{good}", "Repeat 2 times: Add 1 to mood",
            f"Move (1 + abs(mood)) [[Coin]] from {box} to actor",
            f"Hide {good}", f"{random.choice(['Open', 'Close', 'Lock', 'Unlock'])} {box}", "Tell: {mood}.",
            f"{random.choice(['Reveal', 'Hide', 'Lock', 'Unlock'])} exit north", "Run as [[Cy]]: north",
        ]  # fmt: skip
        if depth < 3 and random.random() < 0.25:
            heads = random.choice([["If {}"], ["If {}", "Otherwise if {}", "Otherwise"], ["Pick one"]])
            for head in heads:
                lines += ["  " * depth + "- " + head.format(random_condition(random))]
                lines += random_steps(random, 3 if head == "Pick one" else depth + 1)
        else:
            lines.append("  " * depth + "- " + random.choice(steps))
    return lines


def random_rules(random, deeds):
    verbs = ["rub it", "rub it", "tap it with something", "chant", "take it", "open it"]
    triggers = [f'When someone types "{verb}"' for verb in verbs] + ["When mood reaches 3"]
    triggers += [f"{when} someone {deed}" for when in ("When", "Before") for deed in deeds]
    chosen = random.choices(triggers, k=random.randint(0, 2))
    return "\n".join(line for trigger in chosen for line in (f"- {trigger}", *random_steps(random)))


def random_files(random):
    def flag(chance):
        return "true" if random.random() < chance else None

    files = {"characters/Cy.md": thing(random_rules(random, ["gives it something"]), carry_limit=1)}
    files["characters/Ann.md"] = thing(carry_limit=3, role="player", mind="player")
    for index, room in enumerate(ROOMS):
        north = f"to: {ROOMS[index - 1]}, key: Key, locked: {flag(0.3) or 'no'}, hidden: {flag(0.1) or 'no'}"
        exits = f"{{north: {{{north}}}, south: {{to: {ROOMS[index - 2]}, key: Key}}}}"
        rules = random_rules(random, ["enters", "leaves", "goes north"])
        files[f"rooms/{room}.md"] = thing(
            rules, location=None, exits=exits, dark=flag(0.2), private=flag(0.1)
        )
    for index, name in enumerate(BOXES + GOODS):
        keys = {"location": random.choice([*ROOMS, "Hall", "Ann", *BOXES[:index]]), "fixed": flag(0.1)}
        keys |= {"hidden": flag(0.1), "light": flag(0.2), "count": 4 if name == "Coin" else None}
        deeds = ["takes it", "drops it", "enters"]
        if name in BOXES:
            keys |= {"container": random.choice(["open", "closed", "locked", "lidless"]), "key": "Key"}
            deeds += ["opens it", "unlocks it", "puts something in it"]
        files[f"items/{name}.md"] = thing(random_rules(random, deeds), **keys)
    return files


@pytest.mark.parametrize("seed", range(8))
async def test_declarations_are_true_of_random_worlds(build, seed):
    random, seen = Random(seed), Counter()
    stage = await build(random_files(random))
    world, actor = stage.world, stage["Ann"]
    for _ in range(8):
        now = possible(actor, actions_of(REGISTRY, actor, everything(world)))
        for action in now:
            verify(actor, action, seen)
        deeds = [action.move.line for action in now if not action.move.line.startswith("examine")]
        apply_input(world, REGISTRY, Input(LINE, world.clock, seed, actor.id, random.choice(deeds or ["i"])))
    assert seen


async def test_declarations_are_true_all_through_the_adventure(tmp_path):
    seen = Counter()
    async with open_world(copy_world("adventure", tmp_path / "world"), seed=1) as stage:
        world, actor = stage.world, stage.world.player
        # Declared once, at the start, when nearly all of it is out of sight.
        actions, verified = actions_of(REGISTRY, actor, everything(world)), set()
        for line in winning_lines():
            for action in possible(actor, [action for action in actions if action not in verified]):
                verify(actor, action, seen)
                verified.add(action)
            await stage.session().send(line)
        assert actor.fields["ending"] == "won"
        assert {"go", "take", "drop", "give", "unlock", "buy", "mend", "wind", "fit", "light"} <= set(seen)
        assert any(state(actor, "ending", "won") in action.effects for action in actions)


async def test_a_distant_verb_is_known_by_its_needs_and_effects(build):
    steps = ["Require actor has 2 [[Coin]]: No.", "Remove 2 [[Coin]] from actor", "Unlock exit south"]
    stage = await build({"items/Slot.md": poke(*steps, location="Yard"), "items/Coin.md": thing(count=2)})
    ann, slot, coin, yard = (stage[name] for name in ("Ann", "Slot", "Coin", "Yard"))
    (action,) = [action for action in actions_of(REGISTRY, ann, [slot]) if action.move.line == "poke Slot"]
    paid = Fact(Aspect.HAS, ann.id, coin.id, 2, ">=")
    assert set(action.needs) == {state(ann, "ending", ""), reaches(ann, slot), paid, is_in(ann, yard)}
    assert set(action.effects) == {
        Fact(Aspect.USED, slot.id, "poke"),
        Fact(Aspect.HAS, ann.id, coin.id, -2, PLUS),
        Fact(Aspect.EXIT_LOCKED, yard.id, "south", False),
    }


@pytest.mark.parametrize("owner", [None, "Bob"])
@pytest.mark.parametrize(
    "step",
    [
        "Give [[Cy]] the goal, done when be in Yard: Go out.",
        "Give [[Cy]] the goal, done when have Moon: Reach.",
        "Raise regard of [[Cy]] for actor by 2: Kind.",
        "Set profile of [[Cy]]: New.",
        "Add to profile of it: No mind.",
    ],
)
async def test_a_step_on_a_mind_is_foreseen_just_when_it_works(build, step, owner):
    stage = await build({"items/Toy.md": poke(step, "Set mood to 2", owner=owner)})
    ann, seen = stage["Ann"], Counter()
    for action in possible(ann, actions_of(REGISTRY, ann, [stage["Toy"]])):
        verify(ann, action, seen)
    assert bool(seen["poke"]) == bool(seen[Aspect.PROPERTY]) == (await stage.session().send("poke toy")).ok


@pytest.mark.parametrize("other", ["Desk Key", "Desk"])
async def test_what_a_detail_does_is_foreseen_unless_a_thing_has_its_name(build, other):
    rules = '- When someone looks at "desk"\n  - Describe: Inky.\n  - Reveal [[Key]]'
    files = {"rooms/Hall.md": thing(rules, location=None), "items/Key.md": thing(hidden=True)}
    stage = await build(files | {f"items/{other}.md": thing()})
    ann, shown = stage["Ann"], state(stage["Key"], "hidden", False)
    actions = possible(ann, actions_of(REGISTRY, ann, everything(stage.world)))
    for action in actions:
        verify(ann, action, Counter())
    assert any(shown in action.effects for action in actions) == (other != "Desk")


async def test_a_before_rule_adds_needs_only_if_its_holder_is_named(build):
    rules = "- Before someone goes north\n  - Require fed: It growls."
    stage = await build({"items/Dog.md": thing(rules)})
    ann, dog, hall = stage["Ann"], stage["Dog"], stage["Hall"]
    guarded = {is_at(dog, hall), Fact(Aspect.PROPERTY, dog.id, "fed", False, "!=")}
    for named, expected in (([hall], set()), ([hall, dog], guarded)):
        (go,) = [action for action in actions_of(REGISTRY, ann, named) if action.move.line == "go north"]
        assert guarded & set(go.needs) == expected


@pytest.mark.parametrize(
    "step", ["Require chance(50)", "Require hour is 3", "Run as [[Cy]]: north", "Move [[Nothing]] to actor"]
)
async def test_what_cannot_be_expressed_is_unknown(build, step):
    stage = await build({"items/Toy.md": poke(step)})
    actions = actions_of(REGISTRY, stage["Ann"], [stage["Toy"]])
    (action,) = [action for action in actions if action.move.line == "poke Toy"]
    assert Aspect.UNKNOWN in {need.aspect for need in action.needs}
    assert not possible(stage["Ann"], [action])
