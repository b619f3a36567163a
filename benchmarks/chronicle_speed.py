"""How long does the chronicle take on a long journal, beside `export --story` on the same one?

    python -m benchmarks.chronicle_speed FOLDER --events 100000

The residents of `town` type seeded lines, with no model, all on one day: speech, of which a tenth repeats
something heard, walking, handling things and goals. The journal's bound is lifted, so that it holds them all.
FOLDER is kept, and is played on from where it stands. Times are CPU seconds.
"""

import argparse
import asyncio
import random
import time
from pathlib import Path

import psutil

from miniworld.bundled import install_world
from miniworld.chronicle.account import AWAY, Desk, write_account
from miniworld.chronicle.log.annals import Annals
from miniworld.commands.engine.inputs import LINE
from miniworld.config import Config
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.language.words import words
from miniworld.runtime import Runtime
from miniworld.storage.past import journal, lines, playback
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.perception import lying_about, visible_exits


def any_line(dice, actor, vocabulary):
    others = [each for each in actor.room.occupants if each is not actor]
    heard = [memory for memory in list(Memories(actor).recent)[-30:] if memory.kind == "heard"]
    speech = " ".join(dice.choices(vocabulary, k=12)).capitalize() + "."
    speech = dice.choice(heard).words if heard and dice.random() < 0.1 else speech
    other = f"#{dice.choice(others).id}" if others else ""
    held, near = (f"#{dice.choice(each).id}" if each else "" for each in (actor.contents, lying_about(actor)))
    deeds = [
        f"go {dice.choice([*visible_exits(actor)])}",
        f"take {near}",
        f"drop {held}",
        f"give {held} to {other}",
    ]
    deeds += ["@finish-goal 1", f"plan Look into the {dice.choice(vocabulary)}"] * (dice.random() < 0.2)
    return f"talk to {other} -> {speech}" if dice.random() < 0.4 else dice.choice(deeds)


async def play(folder, events):
    if not folder.exists():
        install_world("town", folder)
    journal.TOTAL_BYTES = 2**40
    config = Config.load({"llm": "off", "embedder": "off", "reader": "off", "seed": 1})
    async with Runtime(folder, config, live=False) as runtime:
        world, dice = runtime.world, random.Random(runtime.world.next_event)
        cast = [each for each in world.all_with(Thinker) if Thinker(each).uses_model]
        vocabulary = [
            word.lower() for each in cast for word in words(Thinker(each).profile) if word.isalpha()
        ]
        while world.next_event < events:
            actor = dice.choice(cast)
            runtime.keeper.clock.advance(20_000 / events)
            runtime.keeper.apply(LINE, actor=actor.id, line=any_line(dice, actor, vocabulary))
            if runtime.vault.store.journal.is_full:
                await runtime.vault.save()


def timed(label, work, baseline=None):
    began = time.process_time()
    work()
    spent = time.process_time() - began
    print(f"{label:44} {spent:6.2f} s" + (f"  {spent / baseline:5.2f} of the export" if baseline else ""))
    return spent


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--events", type=int, default=100_000)
    arguments = parser.parse_args()
    asyncio.run(play(arguments.folder, arguments.events))
    vault = read_vault(arguments.folder)
    world, folder = vault.world, vault.folder
    size = sum(folder.stamp(lines.path_of(file))[1] for file in lines.files_in(folder))
    print(
        f"{sum(1 for _ in playback.story(folder, None)):,} events seen by onlookers, in {size / 2**20:.0f} MB"
    )
    export = timed("export --story", lambda: playback.chronicle(folder, "", None))
    wizard, player = Desk.of(world, world.player.id, wizard=True), Desk.of(world, world.player.id)
    timed(
        "While you were away, nothing read yet", lambda: write_account(Annals(folder), wizard, AWAY), export
    )
    annals, memory = Annals(folder), psutil.Process().memory_info().rss
    timed("A wizard's day, nothing read yet", lambda: write_account(annals, wizard), export)
    grown = psutil.Process().memory_info().rss - memory
    print(f"{len(annals.records()):,} records, in {grown / 2**20:.0f} MB more memory")
    timed("A wizard's day again", lambda: write_account(annals, wizard), export)
    timed("A player's day", lambda: write_account(annals, player), export)


if __name__ == "__main__":
    main()
