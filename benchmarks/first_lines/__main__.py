"""Plays each line of some files on a fresh world, with no model, and says whether it did what was meant.

python -m benchmarks.first_lines [--misses] [FILE...]   (by default, the files beside this one)

    world: starter             A bundled world. The player stands at its start.
    room: The Garden           For the lines below, the player stands here instead.
    carrying: Iron Key, Flask  And has these too, until the next `room:` or `world:`.
    typed line => what was meant
    earlier line >> typed line => what was meant

What was meant is one of these, or several with ` || ` between them if any will do:

    same as take lamp    It does what that plain command does. `n >> take lamp` is several.
    said                 It is spoken aloud.
    said to Eliza        It is spoken to that character.
    shows some text      It is accepted and not spoken (unless to someone), and the reply holds the text.
    done                 It is accepted and not spoken.
    refused some text    It is refused, not as an unknown command unless a suggestion follows, and the
                         refusal holds the text, if any is given.

Letter case does not matter. A line with no `=>` is played and printed, and not counted.
"""

import argparse
import asyncio
import os
import re
import shutil
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

from miniworld.bundled import install_world
from miniworld.config import Config
from miniworld.runtime import Runtime


class Case(NamedTuple):
    world: str
    room: str
    carrying: list[str]
    lines: list[str]
    meant: str


class Result(NamedTuple):
    ok: bool
    output: str
    #: To whom each speech of the player's went, if to anyone.
    spoken: list[str]
    before: dict
    after: dict


def read_cases(path: Path) -> list[Case]:
    cases, world, room, carrying = [], "starter", "", []
    for row in map(str.strip, path.read_text("utf-8-sig").splitlines()):
        key, _, value = row.partition(": ")
        if not row or row.startswith("#"):
            continue
        if key == "world":
            world, room, carrying = value, "", []
        elif key == "room":
            room, carrying = value, []
        elif key == "carrying":
            carrying = value.split(", ")
        else:
            typed, _, meant = row.partition(" => ")
            cases.append(Case(world, room, carrying, typed.split(" >> "), meant.strip()))
    return cases


class Player:
    def __init__(self, scratch: Path) -> None:
        self._folders = (scratch / str(number) for number in count())

    async def play(self, case: Case, earlier: list[str], lines: list[str]) -> Result:
        folder = next(self._folders)
        install_world(case.world, folder)
        config = Config.load({"llm": "off", "embedder": "off", "seed": 1})
        async with Runtime(folder, config, live=False) as runtime:
            world, session = runtime.world, runtime.session()
            player = world.player

            def the(name: str):
                found = world.named(name) or world.named(f"The {name}")
                if not found:
                    raise SystemExit(f"{case.world} has nothing called {name!r}.")
                return found[0]

            def state() -> dict:
                return {id: {**obj.fields, "timers": None} for id, obj in world.objects.items()}

            if case.room:
                world.put(player.id, "location", the(case.room).id)
            for name in case.carrying:
                world.put(the(name).id, "location", player.id)
            for line in earlier:
                await session.send(line)
            events, before = [], state()
            runtime.hub.listeners.append(lambda outcome: events.extend(outcome.tx.events))
            replies = [await session.send(line) for line in lines]
            speeches = [event for event in events if event.kind == "say" and event.actor == player.id]
            spoken = [world.objects[event.target].name if event.target else "" for event in speeches]
            result = Result(replies[-1].ok, replies[-1].output, spoken, before, state())
        shutil.rmtree(folder)
        return result

    async def is_as_meant(self, case: Case, got: Result, meant: str) -> bool:
        kind, text = re.fullmatch(r"(?i)(same as|said to|said|shows|done|refused|) ?(.*)", meant).groups()
        holds = text.casefold() in got.output.casefold()
        match kind.lower():
            case "said":
                return got.ok and bool(got.spoken)
            case "said to":
                return got.ok and any(text.casefold() in name.casefold() for name in got.spoken)
            case "shows":
                return got.ok and holds and all(got.spoken)
            case "done":
                return got.ok and not got.spoken
            case "refused":
                is_bare = re.search("Usage:|There is no command|itself failed", got.output)
                return not got.ok and holds and (not is_bare or "Did you mean" in got.output)
            case "same as":
                plain = await self.play(case, case.lines[:-1], text.split(" >> "))
                if (got.ok, got.after, got.spoken) != (plain.ok, plain.after, plain.spoken):
                    return False
                # Where nothing changes, only the reply can tell. `look` and `examine` share a description.
                gist = max(re.split(r"(?<=[.!?]) |\n", plain.output), key=len)
                return got.after != got.before or gist in got.output
        raise SystemExit(f"{meant!r} is no kind of meaning. See --help.")


async def main(paths: list[Path], only_misses: bool, scratch: Path) -> None:
    player, totals = Player(scratch), []
    for path in paths:
        right, counted = Counter(), Counter()
        for case in read_cases(path):
            got = await player.play(case, case.lines[:-1], case.lines[-1:])
            meanings = filter(None, case.meant.split(" || "))
            is_right = any([await player.is_as_meant(case, got, meant) for meant in meanings])
            right[case.world] += is_right
            counted[case.world] += bool(case.meant)
            if not (is_right and only_misses):
                mark = "ok  " if is_right else "MISS" if case.meant else "    "
                print(f"{mark} {' >> '.join(case.lines)}" + f"   (meant: {case.meant})" * (mark == "MISS"))
                print("\n".join(f"     {' ' if got.ok else '!'} {row}" for row in got.output.splitlines()))
        each = ", ".join(f"{world} {right[world]} of {counted[world]}" for world in counted)
        totals.append(f"{path.name}: {right.total()} of {counted.total()} did what was meant ({each})")
    print("", *totals, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, default=sorted(Path(__file__).parent.glob("*.txt")))
    parser.add_argument("--misses", action="store_true", help="print only the lines that missed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["MINIWORLD_CONFIG_DIR"] = str(Path(temporary) / "config")
        asyncio.run(main(arguments.files, arguments.misses, Path(temporary)))
