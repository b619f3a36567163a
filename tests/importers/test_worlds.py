from miniworld.world.clock import timestamp
from miniworld.world.components.memory import Memories
from tests.support import write_files


def memory(time, text):
    return f"---\ntimestamp: 2025-03-01T{time}Z\n---\n# Memory\n\n{text}\n"


GODOT = {
    "world/locations/The_Caf.md": """
        ---
        object_id: #1009
        ---
        # The Café
        ## Description
        Steam: everywhere.
        ## Exits
        - [[Boat House]] | north | n
        - [[The Genesis Chamber]] | down
    """,
    "world/locations/Boat_House.md": "# Boat House\n## Description\nWet.\n## Connections\n- [[Loft]]\n",
    "world/locations/Loft.md": "# Loft\n",
    "world/locations/Island.md": "# Island\n",
    "agents/Zo/agent.md": """
        ---
        object_id: #7
        location: [[Boat House]]
        ---
        # Zoë
        ## Description
        Tall.
        ## Aliases
        - zo
        ## Properties
        - mood: calm
        - thinker.profile: You are Zoë.

        You like:
        - boats
        - rain: lots
        - thinker.think_interval: 9.0
        ## Flags
        - wizard
        ## Components
        - actor
        - thinker
    """,
    "agents/Zo/memories/001.md": memory("10:00:00", "I saw a heron.\n- It flew."),
    "agents/Zo/memories/002.md": memory("10:00:00", "I saw a heron.\n- It flew."),
    "agents/Zo/memories/003.md": memory("10:05:00", "It rained."),
    "agents/Zo/notes/herons.md": "---\ntitle: Herons: a study\n---\n# Herons\n\nThey wait.\n",
    "world/objects/characters/Zo.md": "# Zoë\n## Description\nAn older copy.\n",
    "world/objects/characters/Guest.md": "---\nlocation: [[Loft]]\n---\n# Guest\n##\xa0Components\n- actor\n",
    "agents/Guest/memories/001.md": memory("09:00:00", "I arrived."),
    "world/world_state.md": "| Who | Where |\n|---|---|\n| [[Zoë]] | [[The Café]] |\n",
}


def test_a_godot_vault_in_both_layouts(bring, source):
    report = bring(write_files(source, GODOT))
    zoe, guest = bring["Zoë"], bring["Guest"]
    assert (zoe.location.name, zoe.description, zoe.aliases, zoe.props) == (
        "The Café",
        "Tall.",
        ["zo"],
        {"mood": "calm"},
    )
    assert zoe.fields["profile"] == "You are Zoë.\n\nYou like:\n- boats\n- rain: lots"
    assert (zoe.fields["think_interval"], zoe.fields["role"]) == (9, "player")
    assert [(timestamp(each.at), each.text) for each in Memories(zoe).recent] == [
        ("2025-03-01T10:00:00", "I saw a heron.\n- It flew."),
        ("2025-03-01T10:05:00", "It rained."),
    ]
    assert Memories(zoe).notes == {"Herons: a study": {"text": "They wait."}}
    assert (guest.location.name, guest.fields["mind"], guest.fields["role"]) == ("Loft", "player", "player")
    assert [each.text for each in Memories(guest).recent] == ["I arrived."]
    assert bring.exits("The Café")["north"] == "Boat House"
    assert bring.exits("Boat House").items() >= {"south": "The Café", "Loft": "Loft"}.items()
    assert bring.exits("Loft") == {"Boat House": "Boat House"}
    assert "The Genesis Chamber has no file" in report


DUSTWOOD = """
    ; A comment
    [Room1]
    Name=Street
    Description=Dust; 100% of it.
    North="2"
    South=0
    East=9
    [Room2]
    Name=Desert
    [Room3]
    Name=Desert
    West=1
    [Item1]
    Name=CANTEEN
    Description=a canteen
    Details=It is dented.
    Location=-1
    IsTakeable=1
    [Item2]
    Name=PUMP
    Location=3
    IsTakeable=0
    [Item3]
    Name=KEY
    Location=0
    IsTakeable=1
"""


def test_a_dustwood_world(bring_new, source):
    bring = bring_new
    report = bring(write_files(source, {"anything.txt": DUSTWOOD}) / "anything.txt")
    first, second = bring.world.named("Desert")
    assert bring["Street"].description == "Dust; 100% of it."
    assert bring["Street"].fields["exits"]["north"] == {"to": first.id}
    assert "exits" not in first.fields
    assert "Street" in bring.exits(bring.world.start.name)
    assert (bring["CANTEEN"].location.name, bring["CANTEEN"].description) == (
        "Street",
        "a canteen\nIt is dented.",
    )
    assert (bring["PUMP"].location, bring["PUMP"].fields["fixed"]) == (second, True)
    assert bring["KEY"].location is None
    assert "there is no room 9" in report


def test_a_dustwood_world_with_a_broken_line_is_refused(bring, source):
    write_files(source, {"world.ini": "[Room1]\nName=Street\nwhat is this\n"})
    assert "line 3" in bring.refuses(source)


MOOLLM = {
    "start/ROOM.yml": """
        room:
          name: Porch
          description: {short: Creaky., long: Very creaky.}
          exits:
            no: {to: ../hall/, aliases: [in], locked: true, description: A door.}
            sky:
              destination: ../../sky
              command: "FLY" or "SOAR"
          objects: [lamp.yml]
    """,
    "start/lamp.yml": "object:\n  name: Lamp\n  description: Brass.\n",
    "hall/ROOM.yml": "name:\xa0Hall\nexits:\n\tout: ../start\n",
    "hall/closet/ROOM.yml": "room:\n  name: Closet\nexits:\n  out: {to: ..}\n",
    "broken/ROOM.yml": "room:\n  name: [oops\n",
}


def test_a_moollm_tree(bring, source):
    report = bring(write_files(source, MOOLLM))
    door = {"to": bring["Hall"].id, "aliases": ["in"], "description": "A door.", "locked": True}
    assert bring["Porch"].fields["exits"]["no"] == door
    assert bring["Porch"].description == "Creaky.\n\nVery creaky."
    assert bring.exits("The Lobby")["Porch"] == "Porch"
    assert bring.exits("Hall") == {"out": "Porch", "Closet": "Closet"}
    assert bring["Lamp"].location.name == "Porch"
    assert '"../../sky" is no room' in report
    assert "broken/ROOM.yml: line" in report and "start/ROOM.yml: line 8" in report


def test_any_folder_becomes_rooms_and_texts(bring, source):
    code = "## Rules\n- on enter: [[x]] %%y%%\n\n    indented()"
    files = {
        ".gitignore": "*.log\nbuild/\n",
        ".env": "SECRET=1",
        "a.log": "no",
        "build/out.txt": "no",
        "picture.png": b"\x89PNG\0\0",
        "src/.gitignore": "!keep.log\n",
        "src/keep.log": "yes",
        "src/main.py": code.encode(),
    }
    write_files(source, files)
    (source / "outside").symlink_to(bring.vault)
    assert "--as-rooms" in bring.refuses(source)
    report = bring(source, "--as-rooms")
    assert bring.exits("source") == {"src": "src", "The Lobby": "The Lobby"}
    assert bring["source"].contents == []
    assert {item.name: item.description for item in bring["src"].contents} == {
        "keep.log": "yes",
        "main.py": code,
    }
    for line in (".env: hidden", "a.log: in .gitignore", "picture.png: not text", "outside: a link"):
        assert line in report

    write_files(source, {"src/deep/new.txt": "new"})
    bring(source, "--as-rooms")
    assert bring.exits("src") == {"out": "source", "deep": "deep"}
    assert len(bring.world.named("main.py")) == 1


def test_a_remark_after_a_number_is_no_part_of_it(bring_new, source):
    ini = """
        [Room1] ; the start
        Name=Street ; Dusty
        North=1 ; round again
        Music=banjo
        [Item1]
        Name=HAT
        Location=1 # the street
        IsTakeable=1 ; yes
        [Item2]
        Name=ANVIL
        Location=-1
        IsTakeable=hardly
        [DEFAULT]
        Name=Anything
    """
    report = bring_new(write_files(source, {"world.ini": ini}) / "world.ini")
    assert bring_new.exits("Street ; Dusty")["north"] == bring_new["HAT"].location.name == "Street ; Dusty"
    assert "fixed" not in bring_new["HAT"].fields
    for said in (
        "`Music: banjo` of [Room1]",
        "`IsTakeable: hardly` of [Item2]",
        "[DEFAULT]",
        "ANVIL: the game's",
    ):
        assert said in report


def test_what_a_godot_vault_has_that_is_not_used_is_reported(bring, source):
    more = {
        "world/locations/Loft.md": """
            ---
            music: flute
            ---
            # Loft
            ## Description
            Dry.
            ## Secrets
            A trapdoor.
            ## Exits
            - [[Island]] | out
            - [[Boat House]] | out
            or jump
            ## Contents
            - [[Oar]]
            - [[Ghost]]
        """,
        "world/objects/Oar.md": "# Oar\n## Properties\n- thinker.model: big\n",
        "world/objects/Pen.md": "---\nlocation: [[Zoë]]\n---\n# Pen\n",
        "agents/Zo/memories/004.md": memory("noon", "I ate."),
        "agents/Nobody/notes/a.md": "Lost.",
        "templates/a.md": "x",
    }
    report = bring(write_files(source, GODOT | more))
    assert bring["Loft"].description == "Dry."
    assert (bring["Oar"].location.name, bring["Pen"].location.name) == ("Loft", "Zoë")
    for said in (
        "`music: flute`", "`## secrets: A trapdoor.`", '"or jump" in', "Ghost, listed in Loft", '"wizard" in',
        "`thinker.model: big`", "`timestamp: 2025-03-01TnoonZ`", "agents/Nobody/ (1 in it)",
        "templates/ (1 in it)",
        "characters/Zo.md: an older file", 'the exit "out" of Loft: that name was taken, so it is "out 2"',
    ):  # fmt: skip
        assert said in report


def test_what_a_moollm_room_has_that_is_not_used_is_reported(bring, source):
    room = """
        room:
          name: Hall
          smell: tar
          exits:
            out: {to: ../start, key: brass}
          objects: [a cobweb, {name: Pump, portable: no, weight: 9}]
        exits:
          in: closet
        ---
        name: Another
    """
    report = bring(write_files(source, MOOLLM | {"hall/ROOM.yml": room, "hall/README.md": "Hello."}))
    assert bring.exits("Hall") == {"out": "Porch", "in": "Closet"}
    assert bring["Pump"].fields["fixed"] is True
    for said in (
        "`room.smell: tar`",
        "`key: brass`",
        '"a cobweb"',
        "`weight: 9`",
        "second YAML",
        "README.md",
    ):
        assert said in report


def test_rooms_are_not_joined_to_one_whose_file_is_broken(bring, source):
    (bring.vault / "rooms/The Lobby.md").write_text("---\nexits: [oops\n---\n")
    assert "The Lobby.md would get an exit" in bring.refuses(write_files(source, {"world.ini": DUSTWOOD}))
