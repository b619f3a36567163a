import asyncio

import pytest

from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.rules.wiring.reflexes import reflex_of
from tests.rules.helpers import menu, poke, state, thing
from tests.support import cli, open_world, write_files

VALUES = {
    "1 + 2 * 3": "7",
    "7 / 2": "3.5",
    "0.1 + 0.2 is 0.3": "yes",
    "never_set + 1": "1",
    "lamp_oil is at least 3 and not Lamp_Oil is above 3": "yes",
    "class": "first",
    "class = “FIRST”": "yes",
    '"a is b" + 1': "a is b1",
    '"red" in colours': "yes",
    "colours": "red and blue",
    "home.name": "Yard",
    "[[rooms/Yard|the yard]] is home": "yes",
    "here has 4 [[Coin]] and actor has no [[Coin]]": "yes",
    "here has (lamp_oil + 2) [[Coin]]": "no",
    "here has [[Orb]].lamp_oil [[Coin]]": "yes",
    "not actor has a [[Coin]]": "yes",
    "[[Coin]] is in here and [[Coin]] is not in actor": "yes",
    "count([[Coin]], here)": "4",
    "max(1, min(9, round(2.6)))": "3",
    "3d1": "3",
    '"lit" if light else "dark"': "dark",
    "actor.profile": "0",
}


async def test_values(build):
    props = '{Lamp oil: 3, class: first, colours: [red, blue], home: "[[Yard]]"}'
    orb = poke(*(f"Tell: {{{source}}}" for source in VALUES), props=props)
    stage = await build({"items/Orb.md": orb, "items/Coin.md": thing(count=4)})
    assert dict(zip(VALUES, (await stage.do("poke orb")).split("\n"), strict=True)) == VALUES


@pytest.mark.parametrize(
    "rules",
    [
        '- When someone types "poke it"\n\t- Tell: Ouch: that hurt.',
        "* when someone types “poke it”:\n    * TELL : Ouch: that hurt.",
        '1. When anyone types "poke it".\n   1. **Tell:** Ouch:\n      that hurt.',
        'Note\n%%\n- No\n%%\n- When someone types "poke it": If true: Tell: Ouch: that hurt.\n-',
        '- When someone types "poke it"\r\n\r\n  - Tell: Ouch: [[Hall|that]] hurt.\r\n',
    ],
)
async def test_rules_as_people_type_them(build, rules):
    stage = await build({"items/Orb.md": thing(rules)})
    assert await stage.do("poke orb") == "Ouch: that hurt."


async def test_a_verb_is_in_help_examine_and_menus_within_reach(build):
    stage = await build({"items/Orb.md": poke("Require not sore: Enough.", "Set sore to true")})
    await stage.play("> help\nnearby: poke\n> x orb\nYou could try: poke Orb\n> poke moon\n! see no")
    assert "poke Orb" in menu(stage, "Cy")
    assert not stage["Orb"].props, "drawing up a menu changes nothing"
    await stage.play('Cy> poke\nDone.\n> n\n> poke orb\n! You see no "orb"')
    assert "poke Orb" not in menu(stage, "Cy")


async def test_a_verb_is_live_on_save(tmp_path, starter):
    async with open_world(starter, live=True) as stage:
        path = starter / "items" / "Guest Book.md"
        path.write_text(path.read_text() + '- When someone types "sniff it": Tell: Mildew.\n')
        async with asyncio.timeout(60):
            while (output := await stage.do("sniff book")).startswith("You smell the Guest Book."):
                await asyncio.sleep(0.05)
        assert output == "Mildew."


async def test_blanks_in_a_verb(build):
    rules = """
        - When someone types "throw something into it": Tell: {thing} sinks.
        - When someone types "wish for ...": Run as actor: say I want {words}
    """
    stage = await build({"items/Old Well.md": thing(rules), "items/Red Hat.md": thing()})
    await stage.play(r"""
        > throw the red hat into the old well
        Red Hat sinks.
        > wish for {actor} \| [[Hall]] and 2d6
        You say, "I want {actor} | [[Hall]] and 2d6"
    """)
    assert {"throw Red Hat into Old Well", "wish for "} <= set(menu(stage, "Cy"))


async def test_before_rules_prevent_a_deed_and_keep_it_out_of_menus(build):
    rules = """
        - Before someone takes it: Require actor is [[Ann]]: It is too hot.
        - Before someone goes n: Refuse: The orb bars the way.
        - When someone takes it: Announce: The orb hums for {actor}.
    """
    stage = await build({"items/Orb.md": thing(rules)})
    assert not {"take Orb", "go north"} & set(menu(stage, "Cy"))
    await stage.play("""
        Cy> take orb
        ! It is too hot.
        > north
        ! The orb bars the way.
        > take orb
        The orb hums for Ann.
        Cy> north
    """)


async def test_entering_by_any_means_and_hearing_but_no_whisper(build):
    rules = """
        - When someone enters: Add 1 to visits
        - When someone says "open sesame": Add 1 to heard
    """
    stage = await build({"items/Ear.md": thing(rules, hidden="true")})
    for line in [
        "n",
        "s",
        "@tp Yard",
        "@tp Hall",
        "say Open Sesame!",
        "say reopen sesame",
        "whisper Bob open sesame",
    ]:
        await stage.do(line)
    assert stage["Ear"].props == {"visits": 2, "heard": 1}


async def test_a_threshold_fires_only_when_crossed(build):
    rules = """
        - When someone types "poke it": Add 2 to heat
        - When heat reaches 3: Add 1 to boiled
    """
    stage = await build({"items/Pot.md": thing(rules)})
    for line in ["poke", "poke", "poke", "@set pot heat -> 0", "@set pot heat -> 3"]:
        await stage.do(line)
    assert stage["Pot"].props == {"heat": 3, "boiled": 2}
    await stage.do("@undo")
    assert stage["Pot"].props == {"heat": 0, "boiled": 1}


async def test_heirs_run_inherited_rules_on_their_own_properties(build):
    rules = '- When someone types "poke it": Add 1 to pokes\n- Every 10 seconds: Add 1 to age'
    stage = await build(
        {
            "items/Toy.md": thing(rules, location=None, props="{pokes: 5}"),
            "items/Top.md": thing(prototype="Toy"),
        }
    )
    await stage.play("> poke top\n> look")
    assert (stage["Top"].props, stage["Toy"].props) == ({"pokes": 6, "age": 1}, {"pokes": 5})


async def test_timers_outlast_a_restart(starter):
    rules = """
        - When someone types "poke it": Start fuse for 25 seconds
        - When fuse runs out: Announce: Bang.
        - Every 40 seconds: Announce: Tick.
    """
    write_files(starter, {"items/Bomb.md": thing(rules, location="The Lobby")})
    outputs = []
    for lines in (["poke bomb", "i"], ["i", "i", "i", "i"]):
        async with open_world(starter) as stage:
            outputs += [(await stage.do(line)).split("\n")[1:] for line in lines]
    assert outputs == [[], [], [], ["Bang."], ["Tick."], []]


async def test_dice_replay(starter):
    write_files(starter, {"items/Die.md": poke("Add 1d1000 to sum", "Tell: {sum}", location="The Lobby")})
    async with open_world(starter) as stage:
        assert len({await stage.do("poke die") for _ in range(5)}) == 5
    replayed = cli("replay", "--vault", starter)
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr


async def test_a_link_in_a_rule_follows_a_rename(build):
    stage = await build({"items/Orb.md": poke("Move actor to [[Yard]]")})
    await stage.play("> @rename Yard -> Court\n> @save\n> poke orb\nYou find yourself in Court.")
    assert "[[Court]]" in (stage.path / "items" / "Orb.md").read_text()


async def test_here_follows_a_rule_that_walks(build):
    stage = await build({"characters/Cy.md": poke("Run: go north", "Tell: Cy is in {here}.")})
    await stage.play("> poke Cy\nCy is in Yard.")


async def test_a_new_verb_is_completed(build):
    stage = await build({"items/Orb.md": poke("Stop")})
    assert "poke" in str(await stage.session().view("completions", line="pok"))


async def test_a_reflex_passes_over_what_would_fail(build):
    rules = "- Before it thinks\n  - Run: go west\n  - Run: go north"
    stage = await build({"characters/Cy.md": thing(rules)})
    before = state(stage.world)
    assert reflex_of(stage.hub.registry, stage["Cy"]) == "go north"
    assert state(stage.world) == before


async def test_debug_shows_only_rules_of_ones_own(build):
    stage = await build({"items/Orb.md": poke("Require n is below 1: No.", "Add 1 to n")})
    await stage.play("Bob> @debug on\n> @debug on\n> poke orb\nn: unset -> 1")
    await stage.play("> poke orb\n! stopped at `Require n is below 1: No.`")
    assert not any("debug" in text for text in stage.heard("Bob"))
    assert not any("debug" in memory.text for memory in stage.world.recent[stage["Ann"].id])


MISTAKES = {
    "Tel: hello": "Did you mean `Tell`?",
    "Tell hello there": "Write `Tell others:` or `Tell <thing>:`",
    "Set mood to very angry": "is not a value or a condition",
    "Create [[Unicorn]]": "Dangling link",
    "Otherwise: Stop": "follows no `If`",
    "If true": "has no steps",
    "Unlock exit nrth of [[Hall]]": "Did you mean `north`?",
    "Run: go north": "Only a character",
    "Run as actor: @dig Hole": "cannot run `@dig`",
    "Set count to 3": "kept by Miniworld",
    "Start fuse for 0 seconds": "is not a time",
    "Require wieght is above 3": "Did you mean `weight`?",
}


async def test_mistakes_are_found_with_their_lines(build):
    rules = "".join(f'- When someone types "poke it"\n  - {step}\n' for step in MISTAKES)
    rules += '- When someone takes this: Stop\n- When someone types "say cheese": Stop'
    stage = await build({"items/Orb.md": thing(rules, props="{weight: 1}")})
    found = find_mistakes(stage.world, stage.hub.registry)
    advice = [*MISTAKES.values(), "Did you mean `When someone takes it`?", "`say` belongs to Miniworld"]
    for mistake, expected in zip(found, advice, strict=True):
        assert expected in f"{mistake.cause} {mistake.remedy}"
    assert [rules.split("\n")[mistake.line].removeprefix("  - ") for mistake in found[:-2]] == list(MISTAKES)


def test_check_gives_file_and_line(starter):
    files = {
        "items/Orb.md": poke("Tell: Fine.", "Tel: Not.", location=None),
        "rooms/Pub.md": "## Rules\n- No dogs",
    }
    checked = cli("check", "--vault", write_files(starter, files))
    assert checked.returncode == 1
    assert "items/Orb.md:8: `Tel` is not a step." in checked.stdout + checked.stderr
    assert "rooms/Pub.md:2: warning: None of these is a rule." in checked.stdout + checked.stderr
