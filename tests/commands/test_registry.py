"""Rights, the order of hooks, and the hook for a line that matches no command."""

import pytest

from miniworld.commands.engine.inputs import run_line
from miniworld.commands.engine.registry import Registry, fallback, guard, reaction
from miniworld.rules.errors import RuleError
from miniworld.rules.running.authority import require_commandable
from miniworld.world.components.rules import Contestant


def test_hooks_run_in_their_declared_order_and_a_tie_is_refused():
    registry = Registry()
    for order, function in ((20, max), (10, min), (30, sum)):
        registry.add(guard(order=order)(function))
    assert [hook.function for hook in registry.at(guard)] == [min, max, sum]
    with pytest.raises(ValueError, match="abs and max have the same order"):
        registry.add(guard(order=20)(abs))


@pytest.mark.parametrize(
    ("category", "expected"),
    [
        ("custom", {"after the game"}),
        ("social", {"after the game", "by a rule"}),
        ("movement", {"by a rule"}),
        ("items", {"by a rule"}),
        ("query", {"after the game", "bodiless"}),
        ("admin", {"after the game", "bodiless"}),
        ("watching", {"after the game", "bodiless", "own"}),
    ],
)
async def test_a_programs_command_has_the_rights_of_its_category(stage, category, expected):
    stage.runtime.command("ring", category=category)(lambda call: call.reply("Ding."))
    me, found = stage.session(), set()
    try:
        require_commandable(stage.hub.registry, "ring")
        found.add("by a rule")
    except RuleError:
        pass
    if (await stage.runtime.seat(None, wizard=True).send("ring")).ok:
        found.add("bodiless")
    await stage.do("select Eliza")
    if (await me.send("ring")).actor != "Eliza":
        found.add("own")
    await stage.do("select me")
    stage.world.player.fields[Contestant.ending.key] = "won"
    if (await me.send("ring")).ok:
        found.add("after the game")
    assert found == expected


async def test_a_fallback_reads_only_sent_lines_that_match_nothing_and_gains_no_rights(stage):
    registry, offered = stage.hub.registry, []
    meanings = {"Hello there": ("say", "Hello there"), "halt": ("@pause", ""), "keep": ("snapshot", "")}

    @fallback(order=1)
    def understand(registry, actor, line):
        offered.append(line)
        name, args = meanings.get(line, ("", ""))
        return (registry.commands[name], args) if name else None

    registry.add(understand)
    await stage.do("look")
    assert "Hello there" in await stage.do("Hello there")
    assert offered == ["Hello there"]
    assert "Did you mean `look`?" in await stage.refused("loook")
    assert "Only a wizard" in await stage.refused("halt", by="Eliza")
    assert "a person types it" in await stage.refused("keep")
    registry.add(reaction(order=999)(lambda tx, registry: run_line(tx, registry, tx.world.player, "halt")))
    assert "There is no command `halt`" in await stage.refused("look")
