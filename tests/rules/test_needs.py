"""Needs and routines as they are written, set, checked and met."""

import pytest

from miniworld.world.components.needs import Need, Needy
from miniworld.world.routines import routines_of
from tests.release.shell import shell
from tests.support import open_world, write_files

INN = {
    "world.md": "---\nformat: 1\nstart: Hall\nplayer: Me\nclock: 2026-06-05T06:50:00\n---\n",
    "rooms/Hall.md": "---\nexits: {up: Loft}\n---\nA hall.",
    "rooms/Loft.md": "---\nexits: {down: Hall}\nmeets: quiet\n---\nA loft.",
    "characters/Me.md": "---\nlocation: Loft\nmind: player\nrole: wizard\nmeets: company\n---\nMe.",
    "characters/Ann.md": """
        ---
        location: Hall
        needs: [Tea every 20 minutes, quiet, news every 2h, company every hour, warmth]
        ---
        Ann.
    """,
    "items/Urn.md": """
        ---
        location: Hall
        meets: [tea by tap]
        ---
        ## Rules
        - When someone types "polish it"
          - Tell: It shines.
        - When someone types "tap it" or "draw tea"
          - Tell: You drink.
    """,
    "items/Gazette.md": "---\nlocation: Hall\nmeets: news by read\n---\nRain.",
    "items/Shawl.md": "---\nlocation: Hall\nmeets: warmth\n---\nWool.",
}


def inn(folder, **files):
    return open_world(write_files(folder, INN | files), llm="off", embedder="off")


@pytest.mark.parametrize(
    ("line", "met"),
    [
        ("draw tea", {"tea"}),
        ("polish urn", set()),
        ("read gazette", {"news"}),
        ("take gazette", set()),
        ("take shawl", {"warmth"}),
        ("up", {"quiet", "company"}),
    ],
)
async def test_a_need_is_met_only_in_the_way_that_its_source_says(tmp_path, line, met):
    async with inn(tmp_path) as stage:
        assert not stage.runtime.vault.faults
        await stage.do(line, "Ann")
        ann = Needy(stage["Ann"])
        assert {need.name for need in ann.needs if ann.pressure(need) < 1} == met


async def test_a_need_comes_back_and_is_saved(tmp_path):
    async with inn(tmp_path) as stage:
        await stage.do("tap urn", "Ann")
    async with open_world(tmp_path, llm="off", embedder="off") as stage:
        ann, tea = Needy(stage["Ann"]), Need("tea", 1200)
        assert ann.needs[0] == tea and ann.pressure(tea) < 0.1
        stage.runtime.keeper.pass_time(1200)
        assert ann.pressure(tea) >= 1


async def test_set_refuses_what_is_no_need(tmp_path):
    async with inn(tmp_path) as stage:
        await stage.play("""
            > @set Ann needs -> tea every so often
            ! `tea every so often` is no need.
            > @set Ann needs -> tea 20m
            ! Write one as
            > @set Urn meets -> tea by drinking deep
            ! names no one verb
            > @set Ann needs -> tea every 1h30m, quiet
        """)
        assert Needy(stage["Ann"]).needs == [("tea", 5400), ("quiet", 3600)]


def test_check_names_what_could_never_happen(tmp_path):
    bob = """
        ---
        needs: [teas]
        ---
        ## Routines
        - Sweep the hall
        - Fetch it every hour
          - Done when: have Unicorn
    """
    files = {"characters/Bob.md": bob, "items/Bed.md": "---\nmeets: [rest by lie]\n---\nA bed."}
    faults = shell("check", "--json", "--vault", write_files(tmp_path, INN | files)).json
    assert [(fault["path"], fault["line"], fault["cause"]) for fault in faults] == [
        ("characters/Bob.md", 2, "Nothing meets the need `teas`."),
        ("characters/Bob.md", 5, "The routine `Sweep the hall` does not say when, so it never comes round."),
        ("characters/Bob.md", 6, "The routine `Fetch it` has a condition that cannot be used."),
        ("items/Bed.md", 2, "Bed has no verb `lie`, so it meets no need by that."),
    ]
    assert faults[0]["remedy"] == "Did you mean `tea`?"


@pytest.mark.parametrize(
    ("line", "aim", "due_in"),
    [
        ("Polish the urn, every 10 minutes.", "Polish the urn", 0),
        ("Dust every shelf every hour", "Dust every shelf", 0),
        ("Put the shawl on the chair every day at 07:00", "Put the shawl on the chair", 600),
        ("Look at the urn on Saturdays at 6:50 am", "Look at the urn", 86_400),
        ("Open the shop every morning", "Open the shop", 7_800),
    ],
)
async def test_a_routine_has_an_aim_and_a_time(tmp_path, line, aim, due_in):
    async with inn(tmp_path, **{"characters/Bob.md": f"## Routines\n- {line}"}) as stage:
        (routine,) = routines_of(stage["Bob"])
        assert (routine.aim, routine.next_due(stage["Bob"]) - stage.world.clock) == (aim, due_in)
