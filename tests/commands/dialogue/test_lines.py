"""Several commands to a line, `again`, getting about, and what the journal keeps of it all."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from miniworld.gateways.admission.limits import Throttle
from miniworld.gateways.admission.visit import Visit
from tests.support import open_world


def journalled(house):
    lines = []
    house.hub.listeners.append(lambda outcome: lines.append(outcome.tx.input.line))
    return lines


async def test_each_command_is_an_input_of_its_own_in_plain_words(house):
    lines, began = journalled(house), house.world.clock
    await house.do("Please pick the cup up, x it and then head north. e | to look busy")
    await house.do("g")
    assert lines == ["pick the cup up | to look busy", "x Cup", "go north", "e", "e"]
    assert house.world.clock == began + 50


async def test_a_refusal_stops_the_line(house):
    await house.play("""
        > again
        ! There is nothing to do again.
        > take cup. west. drop cup
        ! You take the Cup.
        ! You can't go that way.
        ! Not done: `drop cup`.
        > look. @dig Pit
        ! Only a builder
    """)
    assert "the limit is 20" in await house.refused(". ".join("ns" * 11))
    assert house["Cup"].location is house["Tom"] and house["Tom"].room is house["Hall"]


async def test_a_guest_pays_for_each_command_and_slips_none_past_the_door(house):
    spent = []

    class Counting(Throttle):
        async def spend(self, cost):
            spent.append(cost)

    guest = Visit(house.runtime, house["Bo"].id, door="test", throttles=(Counting(1, 1), Counting(1, 1)))
    assert (await guest.send("n. s. n")).ok and spent == [1, 1]
    for line in ("look. snapshot a", "please snapshot a", "/snapshot a", "snapshto a", "yes", "again"):
        assert not (await guest.send(line)).ok, line
    assert not list(house.path.glob("**/snapshots/*"))
    await guest.close()


async def test_getting_about(house):
    await house.play("""
        > go back
        ! You do not remember
        > go to the mill
        ! You can't go that way.
        > exits
        You can go north to Yard or up to Loft.
        > enter the yard
        > e, e
        > go back
        You walk to Lane.
        > e
    """)
    assert (await house.do("go to the hall")).startswith(
        "You walk to Lane.\nYou walk to Yard.\nYou walk to Hall."
    )
    await house.play("""
        > climb the stairs
        You walk to Loft.
        > leave
        You walk to Hall.
        Bo> @set Lane private -> true
        > go to mill
        ! You know of no open way from here to Mill.
    """)


async def test_a_walk_stops_where_a_rule_interrupts_it(house_files):
    lane = '---\nexits:\n  east: "[[Mill]]"\n---\n## Rules\n- When someone enters: Move actor to [[Hall]]\n'
    async with open_world(house_files({"rooms/Lane.md": lane})) as house:
        assert (await house.do("go to the mill", by="Bo")).endswith("not where you expected to be, and stop.")
        assert house["Bo"].room is house["Hall"]


WORDS = """take drop it all and then . , except go to back ask Bo about her I
please push wave at who is here cup
book 2.book the ? ! | -> @ # * / " ' again yes use on with wait 5 show me give put in up 민수야 \\ ( say"""


@settings(derandomize=True, max_examples=120, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7), st.sampled_from(["", " ", " ", " "]))
async def test_no_line_is_a_fault(house, words, space):
    reply = await house.session().send(space.join(words))
    assert reply.output and "itself failed" not in reply.output
