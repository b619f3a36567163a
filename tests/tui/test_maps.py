from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from miniworld.commands.maps.drawing import FULL, SMALL, Drawing
from miniworld.commands.maps.layout import COMPASS, lay_out
from miniworld.commands.maps.printing import mermaid
from tests.support import open_world
from tests.tui.helpers import sitting_at, until


def room(id, name="Room", **exits):
    ways = [{"name": way, "to": "There", "to_id": to} for way, to in exits.items()]
    return {"id": id, "name": name, "exits": ways, "people": []}


def test_compass_exits_keep_their_direction_even_when_a_named_exit_comes_first():
    cells = lay_out([room(1, hatch=2, south=3, NE=4), room(2), room(3, west=5), room(4), room(5)])
    assert (cells[3], cells[4], cells[5]) == ((0, 1), (1, -1), (-1, 1))
    assert len(set(cells.values())) == 5


def test_the_drawing_shows_one_way_named_and_unexplored_exits():
    rooms = [
        room(1, "茶室", east=2, ladder=3, north=None),
        room(2, "A Very Long Gallery Indeed"),
        room(3, up=1),
    ]
    assert Drawing(rooms, marked=1).text().split("\n") == [
        "          ?",
        "          │",
        "┏ 茶室 ━━━━━━━━━━━━┓    ╭ A Very Long Gal… ╮",
        "┃                  ┃───→│                  │",
        "┗━━━━━━━━━━━━━━━━━━┛    ╰──────────────────╯",
        "          ┆ ladder",
        "          ┆",
        "╭ Room ────────────╮",
        "│                  │",
        "╰──────────────────╯",
    ]


_NAMES = st.text("aZ 李é\u0301[/🦊\t", min_size=1, max_size=30)
_EXITS = st.dictionaries(
    st.sampled_from([*COMPASS, "up", "down", "門", "door"]), st.integers(0, 11), max_size=8
)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(_NAMES, _EXITS), min_size=1, max_size=12), st.sampled_from([FULL, SMALL]))
def test_any_tangle_is_drawn_with_no_room_on_another_and_no_ragged_row(tangle, scale):
    rooms = [room(id, name, **exits) for id, (name, exits) in enumerate(tangle)]
    for each in rooms:
        each["people"] = [{"id": 1, "name": each["name"], "you": False}] * len(each["exits"])
    drawing = Drawing(rooms, scale)
    assert len(set(drawing.cells.values())) == len(drawing.cells)
    assert drawing.text().count("╯") == len(drawing.cells)
    for y in range(-1, 4):
        for left in range(6):
            assert cell_len("".join(text for text, _ in drawing.row(y, left, 7))) == 7


async def test_a_players_map_holds_only_what_they_found_and_is_kept(starter):
    async with open_world(starter) as stage:
        await stage.play("> @set Moss mind -> player\n> @set Moss found ->")
        assert "Lobby" not in await stage.do("map", "Moss")
        await stage.do("west", "Moss")
    async with open_world(starter) as stage:
        drawn, view = await stage.do("map", "Moss"), await stage.session("Moss").view("map")
        assert "The Lobby" in drawn and "The Library" in drawn and "?" in drawn
        assert "Garden" not in drawn + str(view) and "Eliza" not in drawn + str(view)
        garden = await stage.session("Moss").view("map", centre=stage["The Garden"].id)
        assert garden["rooms"][0]["name"] == "The Lobby"
        assert "on your map" in await stage.refused("map garden", "Moss")
        assert "Eliza" in await stage.do("map")


async def test_the_printed_map_fits_a_narrow_story(stage):
    async with sitting_at(stage.session(), (80, 24)) as desk:
        await desk.type("map", "╭ Kitchen ──╮", "╭ Library ──╮")


async def test_mermaid_keeps_names_as_text(stage):
    await stage.do('@dig The "Odd" <b>Room</b>; end')
    odd = stage['The "Odd" <b>Room</b>; end'].id
    await stage.do(f"@exit chute to #{odd} one-way")
    chart = mermaid(stage.world)
    assert f'r{odd}["The #34;Odd#34; #60;b#62;Room#60;#47;b#62;#59; end"]' in chart
    assert f'r1 -->|"chute"| r{odd}' in chart
    assert 'r1 <-->|"north - south"| r2' in chart


async def test_a_thousand_rooms_can_be_searched_and_walked(stage):
    world, first = stage.world, 1000
    for at in range(1000):
        y, x = divmod(at, 40)
        ways = {"east": (x < 39, 1), "west": (x, -1), "south": (y < 24, 40), "north": (y, -40)}
        exits = {name: {"to": first + at + step} for name, (there, step) in ways.items() if there}
        for key, value in {"type": "room", "name": f"Plot {x}-{y}", "exits": exits}.items():
            world.put(first + at, key, value)
    async with sitting_at(stage.session()) as desk:
        desk.press("f3")
        await desk.sees("Map · 1,008 rooms")
        desk.press("slash")
        await desk.sees("Find a room")
        desk.app.focused.value = "plot 20-12"
        await desk.sees("┏ Plot 20-12")
        desk.press("enter")
        await until(lambda: desk.app.focused is None)
        desk.press(*["right"] * 12, "up")
        await desk.sees("┏ Plot 32-11", "Plot 33-11")
        desk.press("enter")
        await desk.is_home()
        await desk.sees("─ Plot 32-11")
    assert world.player.room.name == "Plot 32-11"
