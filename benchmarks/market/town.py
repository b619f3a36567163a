"""The town's files. Its residents start with no money, and get a goal at each mealtime."""

from pathlib import Path

from miniworld.bundled import bundled_kits
from miniworld.kits import copy_kits, with_needs
from tests.support import write_files

RESIDENTS = {
    "Ada": "Lane",
    "Bram": "Lane",
    "Cleo": "Mill",
    "Dov": "Common",
    "Edda": "Bakery",
    "Finn": "Square",
}

WORLD = """
    ---
    format: 1
    start: Lane
    player: Visitor
    clock: 1900-11-01T07:00:00
    props: {season: autumn, season_days: 3}
    ---
    ## Rules
    - For everyone with appetite
        - At 8:00: Give it the goal, done when have Loaf; then use eat on Loaf: Have breakfast
        - At 13:00: Give it the goal, done when have Cheese; then use eat on Cheese: Have lunch
        - At 19:00: Give it the goal, done when have Loaf; then use eat on Loaf: Have supper
    - For any item with filling
        - When someone types "eat it"
            - Require actor has it: It is not yours.
            - Tell others: {actor} eats.
            - Remove 1 it from actor
"""
FILES = {
    "rooms/Square": "exits: {north: Bakery, east: Mill, south: Lane, west: Common}",
    "rooms/Bakery": "exits: {south: Square}",
    "rooms/Mill": "exits: {west: Square}",
    "rooms/Lane": "exits: {north: Square}",
    "rooms/Common": "exits: {east: Square}",
    "characters/Visitor": "location: Lane",
    "characters/Marta": "location: Bakery\nmind: bot\nprops:\n  purse: 150\n  sells: 30 [[Loaf]]",
    "characters/Gudrun": "location: Square\nmind: bot\nprops: {purse: 150}",
    "items/Stall": "location: Square\nfixed: true\ncontainer: lidless\nprops:\n  keeper: '[[Gudrun]]'\n"
    "  sells: 15 [[Cheese]]\n  buys: 99 [[Berry]]",
    "items/Millstone": "location: Mill\nfixed: true\nprops: {wage: 3, shifts: 42, employer: '[[Marta]]'}",
    "items/Churn": "location: Lane\nfixed: true\nprops: {wage: 2, shifts: 9, employer: '[[Gudrun]]'}",
    "items/Bramble": "location: Common\nfixed: true\nprops:\n  yields: 1d3 [[Berry]]\n  harvests: 30",
    "items/Loaf": "count: 1\nprops: {price: 6, filling: true, scarce_in: winter}",
    "items/Cheese": "count: 1\nprops: {price: 6, filling: true}",
    "items/Berry": "count: 1\nprops: {price: 3}",
}


def build(folder: Path, residents: int = len(RESIDENTS)) -> Path:
    known = "found: [Square, Bakery, Mill, Lane, Common]\nprops: {appetite: true}"
    people = {f"characters/{name}": f"location: {room}\n{known}" for name, room in RESIDENTS.items()}
    files = FILES | dict(list(people.items())[:residents])
    write_files(
        folder, {"world.md": WORLD} | {f"{path}.md": f"---\n{keys}\n---\n" for path, keys in files.items()}
    )
    copy_kits(folder, with_needs(bundled_kits(), ["shops", "crafting", "weather"]))
    return folder
