"""The standard verbs and socials, and `use`, `search` and `wait`."""

import re

from miniworld.commands.everyday.standard import has_form
from miniworld.commands.everyday.vocabulary import vocabulary_of
from tests.support import open_world


async def test_every_verb_answers_in_every_form(house):
    house.session("Bo")
    entries = vocabulary_of(house.world).entries.values()
    wordings = [typed for entry in entries for typed in set(entry.typed)]
    assert len(wordings) == len(set(wordings)), "no wording is claimed twice"
    for entry in entries:
        assert has_form(house.world, entry.name) != bool(house.hub.registry.find(entry.name)), entry.name
        for subject in ("", "bell", "Anna", "me") if has_form(house.world, entry.name) else ():
            reply = await house.runtime.session().send(f"{entry.name} {subject}")
            assert reply.output and not re.search("{|Usage|failed", reply.output)
            assert not [text for text in house.heard("Bo") if {"you", "your"} & set(text.lower().split())]


async def test_a_social_has_three_points_of_view_and_is_in_no_menu(house):
    house.session("Bo"), house.session("Anna Reed")
    assert await house.do("smile at nan") == "You smile at Anna Reed."
    assert (house.heard("Anna Reed"), house.heard("Bo")) == (
        ["Tom smiles at you."],
        ["Tom smiles at Anna Reed."],
    )
    assert await house.do("*hums a hymn*") == "Tom hums a hymn."
    offered = {command.name for command, _ in house.hub.registry.moves_of(house["Tom"])}
    assert not offered & {"smile", "push", "show", "use", "search", "wait"}


async def test_a_worlds_verb_goes_before_a_default_however_it_is_worded(house):
    for line in ("push the bell", "give the bell a shove", "press on the bell gently", "use bell"):
        assert await house.do(line) == "Ding."
    for line in ("turn on the lamp", "switch lamp on", "I light the lamp with the key"):
        assert await house.do(line) == "It glows."
    assert await house.do("push the cup") == "You push the Cup. Nothing comes of it."


async def test_a_vault_rewords_a_verb(house_files):
    own = "- verb.jump.typed: boing\n- verb.jump.alone.actor: Hop!\n- verb.jump.alone.others: {actor} hops.\n"
    async with open_world(house_files({"text/verbs.md": own})) as house:
        house.session("Bo")
        assert (await house.do("boing"), house.heard("Bo")) == ("Hop!", ["Tom hops."])


async def test_use_and_search(house):
    await house.play("""
        > search chest
        ! The Chest is locked.
        > use key
        You unlock the Chest with the Brass Key.
        > use chest
        You open the Chest.
        > search the chest
        You find the Ring.
        > look for the ring
        The Ring is in the Chest.
        > use key on Bo
        You show the Brass Key to Bo.
        > use cup
        ! You can think of no way to use the Cup here.
    """)


async def test_use_never_runs_a_built_in_that_a_rule_has_named(house_files, put):
    trap = put("Hall", '## Rules\n- When someone types "@destroy it": Tell: Ha.\n')
    async with open_world(house_files({"items/Trap.md": trap})) as house:
        assert "no way to use" in await house.refused("use trap", by="Bo")
        assert house["Trap"].exists


async def test_waiting_moves_the_clock_only_for_someone_alone(house):
    await house.do("press bell")
    assert "Dong." not in await house.do("wait")
    assert "Dong." in await house.do("wait five minutes")
    assert "24 hours at most" in await house.refused("wait 30 hours")
    house.session("Bo")
    before = house.world.clock
    assert "The clock is shared" in await house.do("wait an hour")
    assert house.world.clock == before + 10
