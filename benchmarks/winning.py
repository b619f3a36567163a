"""What `check` makes of each bundled game, and of games drawn at random, many of which cannot be won.

python -m benchmarks.winning --games 200

A drawn game is a fault if it is both proved unwinnable and won.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from miniworld.authoring.winning.verdict import Verdict, judge, reasons_against
from miniworld.bundled import bundled_worlds
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.rules.book import book_of
from tests.support import copy_world, write_files

ROOMS, THINGS = ("Hall", "Yard", "Loft", "Well"), ("Key", "Box", "Gem")


def _rule(random: Random, holder: str, ending: str = "") -> str:
    room, thing, flag = (lambda each=each: random.choice(each) for each in (ROOMS, THINGS, "abc"))
    triggers = [f'When someone types "{random.choice(["poke", "rub", "kick"])} {holder.lower()}"'] * 3
    triggers += ['When someone says "please"', "When someone enters", "When someone looks at it"]
    triggers += [] if ending else ["At 12:30", "When fuse runs out", f"When world.{flag()} changes"]
    needs = [f"world.{flag()}", f"not world.{flag()}", f"world.{flag()} or world.{flag()}", "hour is 13"]
    needs += [f"[[{thing()}]] is in [[{room()}]]", f"actor has [[{thing()}]]", "chance(50)"]
    steps = [
        f"Set world.{flag()} to true", f"Reveal [[{thing()}]]", f"Move [[{thing()}]] to [[{room()}]]",
        f"Unlock exit up of [[{room()}]]", f"Reveal exit up of [[{room()}]]", "Open [[Box]]",
        f"Move [[Pat]] to [[{room()}]]", "Start fuse for 2 minutes", f"Create [[{thing()}]]",
    ]  # fmt: skip
    rows = [f"Require {need}" for need in random.sample(needs, random.randrange(3))]
    rows += [ending] if ending else random.sample(steps, 2)
    return f"- {random.choice(triggers)}\n" + "".join(f"  - {row}\n" for row in rows)


def drawn_game(seed: int) -> dict[str, str]:
    random = Random(seed)
    winner = random.choice([*ROOMS[1:], *THINGS])
    files = {
        "world.md": "---\nformat: 1\nstart: Hall\nplayer: Pat\nclock: 1900-01-01T12:00:00\n---\n",
        "characters/Pat.md": "---\nlocation: Hall\nrole: player\n---\n",
    }
    for number, name in enumerate((*ROOMS, *THINGS)):
        if name in ROOMS:
            bar = random.choice(["", ", locked: true", ", locked: true, key: Key", ", hidden: true"])
            keys = f"exits:\n  up: {{to: {ROOMS[(number + 1) % 4]}{bar}}}\n"
            keys += f"  down: {ROOMS[number - 1]}\n" if number else ""
        else:
            place = random.choice([*ROOMS, "", *["Box"] * (name != "Box")])
            keys = f"location: {place}\nhidden: {random.random() < 0.3}\n"
            keys += "container: locked\nkey: Key\n" if name == "Box" else ""
        rules = [_rule(random, name) for _ in range(random.randrange(3))]
        rules += [_rule(random, name, "Win")] if name == winner else []
        text = f"---\n{keys}---\nPlain.\n\n## Rules\n{''.join(rules)}"
        files[f"{'rooms' if name in ROOMS else 'items'}/{name}.md"] = text
    return files


def _outcome(verdict: Verdict) -> str:
    return "a way" if verdict.way else "by its walkthrough" if verdict.walkthrough else "cannot tell"


async def main(games: int, seconds: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in bundled_worlds():
            if book_of(read_vault(vault := copy_world(name, Path(folder, name))).world).can_be_won:
                began = time.process_time()
                verdict = await judge(vault, 10)
                took = time.process_time() - began
                print(f"{name}: {_outcome(verdict)}, {len(verdict.way)} lines, {took:.1f} s")
        counts: Counter[str] = Counter()
        for seed in range(games):
            vault = write_files(Path(folder, str(seed)), drawn_game(seed))
            is_barred, verdict = reasons_against(read_vault(vault).catalog), await judge(vault, seconds)
            if (is_barred and verdict.way) or "replay" in verdict.doubts:
                print(f"FAULT in game {seed}: {is_barred} {verdict}")
            counts["cannot be won" if is_barred else _outcome(verdict)] += 1
    print(dict(counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=0.5, help="Of processor time, for each drawn game.")
    given = parser.parse_args()
    asyncio.run(main(given.games, given.seconds))
