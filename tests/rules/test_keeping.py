"""What an author keeps for players stays out of residents' hands and menus, whatever they type."""

import pytest

from tests.rules.helpers import menu, poke, thing

WINNING = {"items/Lamp.md": poke("Set light to true", "Win: Bravo.")}


async def test_a_kept_thing_is_neither_taken_nor_used_nor_carried_off_in_a_box(build):
    stage = await build({
        "items/Box.md": thing(container="open"),
        "items/Clue.md": poke("Tell: Aha.", location="Box", players_only="true"),
        "items/Safe.md": thing(container="closed", players_only="true"),
    })  # fmt: skip
    await stage.play("""
        Cy> take clue
        ! leave the Clue alone
        Cy> take box
        ! leave the Box alone
        Cy> open safe
        ! leave the Safe alone
        Cy> poke clue
        ! for someone else
        Cy> examine clue
    """)
    assert not {"take Clue", "take Box", "open Safe", "poke Clue"} & set(menu(stage, "Cy"))
    await stage.play("Bob> poke clue\nAha.\nBob> take clue")


async def test_a_kept_exit_and_a_kept_verb(build):
    stage = await build({
        "rooms/Hall.md": "---\nexits:\n  north: {to: Yard, players_only: true}\n---\n",
        "items/Gong.md": poke("Players only: It is not your gong.", "Tell: Bong."),
    })  # fmt: skip
    await stage.play(
        "Cy> north\n! not for you\nCy> poke gong\n! not your gong\nBob> poke gong\nBong.\nBob> north"
    )
    assert not {"go north", "poke Gong"} & set(menu(stage, "Cy"))


async def test_a_resident_keeps_hold_of_what_it_keeps_unless_a_rule_has_it_give(build):
    stage = await build({
        "characters/Cy.md": thing('- When someone says "now"\n  - Run: give knife to Bob', keeps="[Knife]"),
        "items/Knife.md": thing(location="Cy"),
    })  # fmt: skip
    await stage.play("Cy> give knife to Bob\n! will not part with the Knife\nCy> drop all\n! will not part")
    assert "give Knife to Bob" not in menu(stage, "Cy")
    await stage.do("say now", "Bob")
    assert stage["Knife"].location is stage["Bob"]


async def test_no_resident_wins_a_player_s_game(build):
    stage = await build(WINNING)
    await stage.refused("poke lamp", "Cy")
    assert "light" not in stage["Lamp"].fields and "poke Lamp" not in menu(stage, "Cy")
    assert "Bravo" in await stage.do("poke lamp", "Bob")


@pytest.mark.parametrize("keys", ["player: Ann\nsettings: {residents_win: on}", "player: Cy"])
async def test_an_agent_wins_where_the_author_allows_it_or_it_is_the_player(build, keys):
    stage = await build({
        **WINNING,
        "world.md": f"---\nformat: 1\nstart: Hall\n{keys}\n---\n",
        "characters/Cy.md": thing(mind="agent"),
    })  # fmt: skip
    assert "Bravo" in await stage.do("poke lamp", "Cy")
