"""A cottage in which to ask for favours."""

COTTAGE = {
    "world.md": '---\nformat: 1\nstart: "[[Kitchen]]"\nplayer: "[[Vi]]"\nclock: 2026-06-05T13:00:00\n---\n',
    "rooms/Kitchen.md": '---\nexits: {east: "[[Yard]]", down: "[[Cellar]]"}\n---\nPots.\n',
    "rooms/Yard.md": (
        '---\nexits:\n  west: "[[Kitchen]]"\n  north: {to: "[[Shed]]", locked: true}\n---\nMud.\n'
    ),
    "rooms/Shed.md": '---\nexits: {south: "[[Yard]]"}\n---\nTools.\n',
    "rooms/Cellar.md": '---\ndark: true\nexits: {up: "[[Kitchen]]"}\n---\nBarrels.\n',
    "characters/Vi.md": "A visitor.\n",
    "characters/Ada.md": "Tall.\n\n## Profile\nYou are Ada. You build kites.\n",
    "characters/Tom.md": '---\nlocation: "[[Yard]]"\n---\nA sailor.\n',
    "items/Spoon.md": '---\nlocation: "[[Ada]]"\n---\nBent.\n',
    "items/Coin.md": '---\nlocation: "[[Ada]]"\ncount: 5\n---\nCopper.\n',
    "items/Rope.md": '---\nlocation: "[[Yard]]"\n---\nTarred.\n',
    "items/Spade.md": '---\nlocation: "[[Shed]]"\n---\nRusty.\n',
    "items/Letter to Tom.md": '---\nlocation: "[[Kitchen]]"\n---\nSealed.\n',
    "items/Basket.md": '---\nlocation: "[[Kitchen]]"\ncontainer: open\nfixed: true\n---\nWicker.\n',
    "items/Bell.md": (
        '---\nlocation: "[[Kitchen]]"\nfixed: true\n---\nBrass.\n\n## Rules\n'
        '- When someone types "ring it"\n  - Add 1 to rings\n  - Tell others: It clangs.\n'
    ),
}


def with_goals(name, goals, files=COTTAGE):
    path = f"characters/{name}.md"
    return files | {path: f"{files[path]}\n## Goals\n{goals}\n"}
