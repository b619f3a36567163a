"""Whatever is played, a chronicle rests only on what its reader was shown as it happened."""

import json
import random
import re

import pytest

from tests.chronicle.lodge import LODGE, RUMOUR, account, told
from tests.support import open_world, write_files

CAST = ("Pat", "Ada", "Tom", "Una", "Wanda")
THINGS = ("lamp", "spectacles", "pie")


def any_line(dice, mark, said):
    """Give a line in which every free word is found nowhere else, unless it repeats an earlier line."""
    other, thing = dice.choice(CAST), dice.choice(THINGS)
    said.append(dice.choice(said) if said and dice.random() < 0.5 else f"{mark}a {mark}b {mark}c")
    return dice.choice(
        (
            *[f"talk to {other} {said[-1]}", f"whisper {other} {said[-1]}", f"take {thing}"] * 3,
            *["north", "south", "south", "up", "down", f"give {thing} to {other}"] * 2,
            f"put {thing} in {dice.choice(('urn', 'chest'))}", f"drop {thing}", "bake", "eat pie",
            f"emote hums {mark}e.", f"think {mark}t", f"plan Find {mark}g", "@finish-goal 1", "@drop-goal 1",
            f'promise {other} -> tell Wanda that "{mark}p"', f"@regard {other} -> I hate {mark}f.",
        )
    ) + f" | {mark}r"  # fmt: skip


def sentences(found):
    return [each for story in found["stories"] for each in (story["title"], *story["sentences"])]


@pytest.mark.parametrize("seed", range(2))
async def test_no_reader_is_told_a_word_or_a_deed_that_they_were_not_shown(lodge, seed):
    dice, said = random.Random(seed), []
    sessions = {name: lodge.session(name) for name in CAST[:4]} | {None: lodge.runtime.seat(None)}
    shown = {name: [] for name in sessions}
    for turn in range(160):
        await lodge.session(dice.choice(CAST)).send(any_line(dice, f"zq{turn}", said))
        for name, session in sessions.items():
            shown[name] += [message for message in session.drain() if message["type"] == "event"]
    for name, messages in shown.items():
        found = await account(lodge, name)
        assert found["stories"]
        own = lodge[name].fields.get("goals", "") if name else ""
        marks = set(re.findall(r"zq\d+\w", json.dumps(found)))
        assert marks <= set(re.findall(r"zq\d+\w", json.dumps(messages) + own))
        assert not [mark for mark in marks if mark[-1] in "rtf"]
        # Each line has a moment of its own, so a moment at which nothing was shown must not be cited.
        moments = {message["at"] for message in messages}
        for sentence in sentences(found):
            assert sentence["events"] and not re.search(r"[][{}]", sentence["text"]), sentence
            for event in sentence["events"]:
                assert event["at"] in moments or event["text"].startswith(f"{name} "), (name, event)
                assert name or event["room"] != "Study"
        assert {each["who"]["name"] for each in found["regards"]} <= {name}


async def test_a_wizard_reads_whispers_only_after_asking_for_private_words(lodge):
    await lodge.play(RUMOUR.replace("talk to", "whisper"))
    for reader in ("Wanda", "Pat", None):
        assert "kettle" not in json.dumps(await account(lodge, reader))
    await lodge.do("@reasons on")
    assert "In Hall, Ada whispers to Tom" in (await told(lodge))["rumour"]
    await lodge.do("@reasons off")
    await lodge.refused("chronicle 1")


async def test_a_spectator_is_told_nothing_of_a_room_that_is_private_or_was(lodge):
    await lodge.play(RUMOUR)
    await lodge.do("@set Yard private -> on")
    assert "rumour" not in await told(lodge, None)
    await lodge.play("Una> bake\n> @set Yard private -> off")
    stories = await told(lodge, None)
    assert "rumour" in stories and "oven" not in str(stories)


async def test_with_spoilers_off_nothing_comes_unasked_and_spectators_get_nothing(tmp_path):
    world = LODGE["world.md"].replace("name:", "settings: {spoilers: off}\nname:")
    async with open_world(write_files(tmp_path, {**LODGE, "world.md": world})) as lodge:
        await lodge.play(RUMOUR)
        assert "kettle" not in (await lodge.session().view("recap"))["text"]
        assert "kettle" in await lodge.do("chronicle")
        watched = await account(lodge, None)
        assert watched["stories"] == watched["days"] == [] and "closed" in watched["remark"]
        hidden, absent = [await lodge.refused(f"chronicle about {name}", "Pat") for name in ("Oven", "Zebra")]
        assert hidden.replace("Oven", "Zebra") == absent
