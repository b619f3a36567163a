from copy import deepcopy
from textwrap import dedent

from miniworld.authoring.walkthrough import read_walkthrough
from tests.support import ROOT


def thing(rules="", **keys):
    """The text of a file, by default of something in the Hall."""
    front = "".join(
        f"{key}: {value}\n" for key, value in {"location": "Hall", **keys}.items() if value is not None
    )
    return f"---\n{front}---\nA thing.\n" + (f"\n## Rules\n{dedent(rules).strip()}\n" if rules else "")


def poke(*steps, **keys):
    """A file whose verb `poke` has these steps."""
    return thing('- When someone types "poke it"\n' + "".join(f"  - {step}\n" for step in steps), **keys)


def state(world):
    return {id: deepcopy(obj.fields) for id, obj in world.objects.items()}


def menu(stage, name):
    return [move.line for _, move in stage.hub.registry.moves_of(stage[name])]


def winning_lines():
    """The adventure's walkthrough as it is typed when the first try at the mast succeeds."""
    moves = read_walkthrough((ROOT / "worlds/adventure/walkthroughs/Win.md").read_bytes()).moves
    return [move.text for move in moves for _ in range(1 if move.until else move.times)]
