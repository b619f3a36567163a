import asyncio
import shutil
from random import Random

import pytest

import miniworld
from miniworld.daemons.playthrough import saves
from miniworld.models.protocol import ModelError
from miniworld.storage.past.timeline import TakenBack
from tests.games import OPENING, files_of, moment, playing
from tests.support import Stage, open_world

MOVES = (
    *("north", "south", "take fuse", "light fuse", "drop 2 coins", "take coins", "give coin to Ada"),
    *("say Good evening.", "wait 4 minutes", "@create Vase", "@destroy Vase", "@rename Ada -> Bea"),
    *("@destroy Ada", "note Clue -> The cook."),
)


@pytest.mark.parametrize("seed", range(1, 3))
async def test_any_way_back_reaches_the_very_moment_and_leaves_the_source_alone(manor, seed):
    random, authored = Random(seed), files_of(manor)
    async with playing(manor) as stage:
        await stage.do("look")
        earlier, saved = [], {}
        for _ in range(30):
            stage.runtime.keeper.pass_time(0)  # A refused line takes time, and leaves timers overdue.
            before, luck = moment(stage), random.random()
            if luck < 0.25 and earlier:
                await stage.do("undo")
                assert moment(stage) == earlier.pop()
            elif luck < 0.35:
                await stage.do(f"save {len(saved)}")
                saved[len(saved)] = moment(stage)
            elif luck < 0.45 and saved:
                await stage.do(f"load {(name := random.choice(list(saved)))}")
                assert moment(stage) == saved[name]
                earlier = []
            elif (await stage.session().send(random.choice(MOVES))).ok:
                earlier.append(before)
        if earlier:
            await stage.do("undo")
        last = moment(stage)
    async with playing(manor) as stage:
        assert moment(stage) == last
        assert not stage.runtime.vault.faults and not (stage.path / "miniworld-conflicts.md").exists()
    assert files_of(manor) == authored


async def test_restart_gives_the_opening_the_hour_and_its_events_again(manor):
    async with miniworld.open(manor, live=False) as runtime:
        stage = Stage(runtime)
        for _ in range(2):
            await stage.play("> drop 2 coins\n> light fuse\n> talk to Ada -> Psst.\n> wait until 20:01")
            assert stage["Hall"].fields["dark"] and stage["Study"].props["ruined"]
            assert OPENING in (again := await stage.do("restart")) and "A cold hall." in again
            assert "Psst" not in str(stage.world.recent) and "scullery" in str(stage.world.recent)
            assert "ruined" not in stage["Study"].props and stage["Coin"].fields["count"] == 5
            await stage.play("> time\n19:50\n> undo\n! no move")
        await stage.play("> restart\n> load before restart\ntoo dark")


async def test_a_resident_forgets_what_was_undone_and_drops_the_turn_under_way(manor):
    async with playing(manor, live=True) as stage:
        await stage.do("give coin to Ada")
        residents, ada = stage.runtime.residents, stage["Ada"]
        await stage.runtime.keeper.perform(ada.id, "take fuse")
        await stage.runtime.keeper.perform(ada.id, "plan Bake a pie")
        residents.taker.mind_of(ada).destination = stage["Study"].id
        thinking = residents._live_turns[ada.id] = asyncio.create_task(asyncio.Event().wait())
        await stage.do("undo")
        await asyncio.wait([thinking])
        assert not ada.contents and residents.taker.mind_of(ada).destination is None
        assert "pie" not in str(ada.fields) and "Have the Fuse" in str(ada.fields)
        assert [each.text for each in await stage.runtime.vault.saved_memories(ada.id, 99)] == [
            "I was born in the scullery."
        ]


async def test_a_model_that_answers_after_an_undo_is_not_heeded(manor, server):
    async with playing(manor, llm="ollama", host=server.url) as stage:
        await stage.do("north")
        with pytest.raises(ModelError, match="went back"):
            await stage.runtime.shoggoth.submit("dream", lambda seat: stage.do("undo"))


async def test_looking_is_no_move_and_a_whole_line_is_one(manor):
    async with playing(manor) as stage:
        await stage.play("""
            > take fuse then north
            > examine fuse
            > inventory
            > undo
            Undone: take fuse then north
            A cold hall.
            > undo
            ! no move
            """)


async def test_those_who_share_a_playthrough_go_back_together(manor):
    async with playing(manor) as stage:
        await stage.play("""
            > @newplayer Ben
            > take fuse
            Ben> north
            > undo
            ! made by Ben
            Ben> undo
            > restart
            once Ben also types `restart`
            > inventory
            Fuse
            """)
        assert "would like to `restart`" in stage.heard("Ben")[-1]
        assert OPENING in await stage.do("restart", "Ben")
        assert "The game begins again. `look` shows where you are." in stage.heard()
        assert OPENING in await stage.do("look") and stage["Fuse"].location is stage["Hall"]


async def test_saves_that_cannot_be_made_or_used_say_why(manor, monkeypatch):
    monkeypatch.setattr(saves, "MOST_SAVES", 2)
    async with playing(manor) as stage:
        await stage.play(f"""
            > load
            ! not saved
            > save ../../world
            > save the game
            "quick"
            > save Quick
            in place of
            > save third
            ! holds 2 saves
            > save before restart
            ! Choose another
            > save {"x" * 61}
            ! at most 60
            > load fourth
            ! no save called "fourth"
            > north
            """)
        for path in (stage.path / saves.SAVES).iterdir():
            path.write_bytes(path.read_bytes()[200:])
        await stage.play("> load quick\n! nothing was changed\n> look\nBooks.")


async def test_a_crash_just_after_going_back_keeps_the_earlier_clock(manor, tmp_path):
    async with playing(manor) as stage:
        await stage.play("> look\n> wait 5 minutes\n> save\n> wait 1 hour\n> @save")
        for line in ("undo", "restart", "load"):
            await stage.do(line)
            async with playing(shutil.copytree(manor, tmp_path / line)) as recovered:
                assert moment(recovered) == moment(stage)


async def test_restore_leaves_the_clock_and_ends_what_undo_can_reach(manor):
    async with playing(manor) as stage:
        await stage.play("""
            > snapshot calm
            > north
            > wait 5 minutes
            > restore calm
            > time
            19:55
            > undo
            ! no move
            """)


async def test_only_a_playthrough_has_these_commands_and_a_worlds_own_verb_comes_first(manor):
    async with open_world(manor) as stage:
        await stage.play("> save\nThere is no need\n> undo\n! cannot be taken back")
    (manor / "items/Gun.md").write_text(
        '---\nlocation: Hall\n---\n## Rules\n- When someone types "load it"\n  - Tell: Click.\n'
    )
    async with playing(manor) as stage:
        await stage.play("> load gun\nClick.\n> save\n> load quick\nLoaded")
        assert not (await stage.runtime.keeper.perform(stage["Ada"].id, "restart")).ok


def test_loading_a_save_brings_back_the_entries_that_led_to_it():
    # Entry 4 undid 3. Entry 7 restarted, and entry 9 loaded a save that was made after entry 5.
    gone = TakenBack([(9, 5), (7, 0), (4, 2)])
    assert [number for number in range(1, 11) if number not in gone] == [1, 2, 5, 10]
