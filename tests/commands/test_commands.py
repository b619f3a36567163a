"""The everyday commands, as transcripts on the starter world."""

import pytest

from miniworld.commands.help import by_category


async def test_walking(stage):
    await stage.play("""
        > look
        The Lobby
        north (The Garden)
        > n
        Eliza is here.
        > where
        You are in The Garden (#2).
        > s
        > go garden | Want to find a quiet place to think
        You walk to The Garden.
        > gate
        The Boathouse
        > e
        ! You can't go that way. You can go south.
        > go to the garden
        > where Moss
        Moss is in The Library.
    """)


async def test_a_name_may_end_as_a_sentence_does(stage):
    await stage.play("""
        > Examine the Guest Book.
        > Look at me.
        > Go north.
        You walk to The Garden.
        > Go w.
        ! You can't go that way.
        > Go to the lobby!
        You walk to The Lobby.
        > Where Moss?
        Moss is in The Library.
        > examine ...
        ! What do you want to examine?
    """)


async def test_a_room_is_found_by_the_mark_that_ends_its_name(stage):
    await stage.do("@rename #2 -> Ho")
    await stage.do("@rename The Library -> Ho!")
    await stage.play("""
        > go Ho!
        > where
        You are in Ho! (
    """)


async def test_a_mistyped_command_gets_a_suggestion_and_is_not_run(stage):
    await stage.play("""
        > lok
        ! Did you mean `look`?
        > dig Cellar
        ! Did you mean `@dig Cellar`?
        > nroth
        ! Did you mean `north`?
        > s hello
        ! There is no command `s`
    """)
    assert stage.world.next_event == 1


async def test_speech_reaches_the_room_and_nobody_else(stage):
    await stage.do("north")
    stage.heard("Eliza"), stage.heard("Moss")
    await stage.play(r"""
        > say a  "b" \ {actor} [bold]
        You say, "a  "b" \ {actor} [bold]"
        > 'Eliza, is it raining?
        You say to Eliza, "Eliza, is it raining?"
        > talk to eli How are the bees?
        > :waves.
        > :'s hat falls off.
        > whisper Eliza I took a pear
    """)
    assert stage.heard("Eliza") == [
        r'The Traveler says, "a  "b" \ {actor} [bold]"',
        'The Traveler says to you, "Eliza, is it raining?"',
        'The Traveler says to you, "How are the bees?"',
        "The Traveler waves.",
        "The Traveler's hat falls off.",
        'The Traveler whispers to you, "I took a pear"',
    ]
    assert stage.heard("Moss") == []


@pytest.mark.parametrize(
    ("speech", "addressed"),
    [
        ("Hello Eliza", True),
        ("Is it true, Eliza?", True),
        ("Hi, Eliza! Nice day.", True),
        ("I met Eliza", False),
    ],
)
async def test_calling_someone_by_name_addresses_them(stage, speech, addressed):
    await stage.do("north")
    assert (await stage.do(f"say {speech}")).startswith("You say to Eliza") == addressed


async def test_matching(stage):
    await stage.play("""
        > @spawn Old Tom -> You mend nets.
        > @spawn Young Tom -> You tear nets.
        > x tom
        ! Which one do you mean: Old Tom
        > x the old tom
        You look closely at Old Tom.
        > x you
        You look closely at Young Tom.
        > whisper old tom old news
        You whisper to Old Tom, "old news"
        > talk to tom hello
        ! Which one
        > x me
        road-stained coat
        > x here
        guest book
        > x #9
        road-stained coat
        > x #10
        ! You see no "#10" here.
        > whisper Eliza hello
        ! Eliza is not here.
        > whisper Zed hello
        ! Nobody of that name is here.
    """)


async def test_building(stage):
    await stage.play("""
        > @dig The Café
        You dig The Café
        > @dig the café
        ! There is already a room called The Café
        > @exit door to cafe
        The way back is "door".
        > @exit door to cafe
        ! There is already an exit called "door"
        > @exit north to cafe
        ! There is already an exit called "north"
        > @exit door to #4
        It led to The Café until now.
        > @undo
        > door
        The Café
        > @describe here -> Steam and {spoons}.
        > look
        Steam and {spoons}.
        > @exit d to The Spring one-way
        > @rename here -> The Tearoom
        > down
        > up
        The Library
        > @tp tearoom
        > @unlink door
        The way back, "door", closes too.
        > @tp Eliza
        The Garden
        > @tp Moss -> tearoom
        > @destroy tearoom
        > where Moss
        The Lobby
        > @destroy lobby
        ! is the start room
        > @destroy me
        ! You cannot destroy yourself.
    """)
    assert set(stage["The Lobby"].fields["exits"]) == {"north", "east", "west", "up"}


async def test_destroying_a_room_closes_the_exits_into_it_and_never_frees_its_id(stage):
    garden = stage["The Garden"].id
    await stage.do("@destroy garden")
    assert "north" not in stage["The Lobby"].fields["exits"]
    await stage.do("@dig The Garden")
    assert stage["The Garden"].id != garden


async def test_setting_properties(stage):
    await stage.play("""
        > @set here season -> autumn
        > @set The Garden bees = 40
        > @set Moss aliases -> keeper, old one
        > @set keeper think_interval -> 2m
        > @set Moss role -> king
        ! role must be player, builder or wizard, not "king".
        > @set Moss name -> Fern
        ! Use @rename
        > @set world language -> French
        > @set here
        props.season: autumn
        > @set here season ->
        > @edit-interval Eliza 20
        > @edit-interval Eliza -> -3
        ! a time above zero
        > @show-profile Eliza
        thinks every 20 s
    """)
    assert stage["The Lobby"].props == {}
    assert stage["The Garden"].props == {"bees": 40}
    assert stage["Moss"].fields["think_interval"] == 120
    assert stage.world.setting("language", "") == "French"


async def test_roles_and_owners_gate_building(stage):
    await stage.play("""
        Eliza> @dig Shed
        ! Only a builder may use @dig.
        > @set Eliza role -> builder
        > @set world quota -> 2
        Eliza> @dig Shed
        Eliza> @describe here -> Mine now.
        ! The Garden is not yours to change.
        Eliza> @set me role -> wizard
        ! not yours
        Eliza> @tp Shed
        Eliza> @set here private -> yes
        Eliza> @set here owner -> traveler
        ! Only a wizard may set `owner`.
        Eliza> @spawn Mouse -> You nibble.
        Eliza> @set Mouse role -> wizard
        ! Only a wizard may set `role`.
        Eliza> @dig Loft
        ! your quota of 2
        Eliza> @exit out to library
        no way back
        Moss> where Eliza
        somewhere private
        > @tp Moss
        > @exit hatch to Shed
        Moss> hatch
        ! Shed is private.
    """)


async def test_no_rule_is_left_without_the_owner_who_limits_it(stage):
    await stage.play("""
        > @set Eliza role -> builder
        Eliza> @dig Shed
        Eliza> @dig Loft
        > @set Shed prototype -> Loft
        > @destroy Eliza
        ! Eliza owns Shed
        > @set Shed owner -> Moss
        > @destroy Eliza
    """)
    assert "owner" not in stage["Loft"].fields


async def test_locked_prose_is_safe_from_agents_but_not_from_people(stage):
    await stage.play("""
        > @set Eliza locked -> true
        Eliza> @set-description -> Tall.
        ! The words of Eliza are locked.
        > @describe Eliza -> Tall.
        Eliza> @my-description
        Tall.
    """)


async def test_notes_append_until_overwritten(stage):
    await stage.do("note Plan -> one")
    await stage.do("note plan -> two -> three")
    assert await stage.do("notes PLAN") == "Plan\none\n\ntwo -> three"
    await stage.do("@overwrite-note Plan -> four")
    assert await stage.do("notes Plan") == "Plan\nfour"
    assert await stage.refused("note Plan") == "Usage: note <title> -> <text>"


async def test_help_covers_every_command_and_category(stage):
    commands = stage.hub.registry.commands.values()
    overview = await stage.do("help")
    for category, entries in by_category(commands).items():
        page = await stage.do(f"help {category}")
        for entry in entries:
            assert entry.summary.endswith((".", "?")), entry.name
            assert entry.name in overview
            assert entry.summary in page
            assert entry.summary in await stage.do(f"help {entry.name}")
    assert "@dig" not in await stage.do("commands", by="Moss")


@pytest.mark.parametrize("role", ["player", "wizard"])
async def test_every_move_on_offer_succeeds(stage, role):
    from miniworld.commands.engine.inputs import run_line
    from miniworld.world.transaction import Input, Transaction

    await stage.do("@set Eliza role -> wizard")
    await stage.do("@dig Shed", by="Eliza")
    for line in ("north", "@tp Moss -> here", f"@set Eliza role -> {role}"):
        await stage.do(line)
    eliza, registry = stage["Eliza"], stage.hub.registry
    moves = registry.moves_of(eliza)
    assert len(moves) > 10
    for _, move in moves:
        tx = Transaction(stage.world, Input("line", stage.world.clock, actor=eliza.id))
        start = tx.savepoint()
        words = {"": "", "note": "Title -> words"}.get(move.writes, "some words")
        run_line(tx, registry, eliza, move.line + words)
        tx.rollback(start)


async def test_a_tour_of_the_classic_commands(stage):
    await stage.play("""
        > @dig The Café
        > @exit door to The Café
        > @exit door to #4
        > @teleport The Garden
        > @tp Eliza
        > say Hello there! | Trying to make a connection
        > go garden | Want to find a quiet place to think
        You are in The Garden already.
        > note Important Insight -> The skroderiders represent community memory
        > recall skroderiders
        Important Insight
        > @set-profile -> You are now more curious about technology
        > @my-profile
        curious about technology
        > @set-description -> Muddy.
        > @my-description
        Muddy.
        > help social
        > help say
        > ?
        > who
        Eliza (#10), agent, in The Garden
        > rooms
        The Café
        > @impersonate Eliza
        > @save
    """)


async def test_a_command_that_takes_nothing_refuses_a_sentence(stage):
    bare = [entry.name for entry in stage.hub.registry.commands.values() if not entry.usage]
    assert {"inventory", "quit"} <= set(bare)
    for word in bare:
        reply = await stage.session().send(f"{word} go north")
        assert not reply.ok and "takes nothing after it" in reply.output
