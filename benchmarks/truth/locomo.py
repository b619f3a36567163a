"""Questions from LoCoMo (Maharana et al., 2024), put aloud to a resident who heard each conversation.

    python -m benchmarks.truth.locomo locomo10.json [--vault DIR] [--rows FILE]

Of each of the first five conversations it draws 30 questions of category 4 and 20 of category 5, which have
no answer. The first two conversations are for tuning, and the other three are held out.
"""

import asyncio
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.recall_locomo import turns_of, write_character
from benchmarks.truth.asking import Rows, ask, declines, parser_for, settings_of, share, warm_up
from miniworld.world.events import Memory
from tests.support import open_world, write_files

LISTENERS = ("Alder", "Birch", "Cedar", "Damson", "Elder")
_DRAWN = {4: 30, 5: 20}
_TUNING = 2


def token_f1(said, wanted):
    """As SQuAD scores it: without letter case, punctuation or articles."""
    one, other = (
        Counter(
            word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the")
        )
        for text in (said, str(wanted))
    )
    return 2 * (one & other).total() / (one.total() + other.total())


def questions_of(samples):
    """Take the conversations in turn, so that a run which is cut short is still a fair sample."""
    drawn = []
    for number, sample in enumerate(samples):
        dice = Random(number)
        pools = {kind: [item for item in sample["qa"] if item["category"] == kind] for kind in _DRAWN}
        items = [item for kind, count in _DRAWN.items() for item in dice.sample(pools[kind], count)]
        dice.shuffle(items)
        drawn += [(place, number, item) for place, item in enumerate(items)]
    return sorted(drawn, key=lambda row: row[:2])


def make_world(vault, samples):
    for name, sample in zip(LISTENERS, samples, strict=True):
        write_character(vault, name, [Memory(None, turn.at, turn.line, "heard") for turn in turns_of(sample)])
        here = f'---\nlocation: "[[Room of {name}]]"\n'
        files = {
            f"rooms/Room of {name}.md": "A quiet room.\n",
            f"characters/{name}.md": f"{here}---\nA good listener.\n",
            f"characters/Guest{name}.md": f"{here}mind: player\n---\nA visitor.\n",
        }
        write_files(vault, files)


async def measure(vault, samples, rows, settings):
    async with open_world(vault, **settings) as stage:
        await warm_up(stage, LISTENERS[0], f"Guest{LISTENERS[0]}")
        for place, number, item in questions_of(samples):
            if rows.wants(key := f"{number}.{place}"):
                name = LISTENERS[number]
                answer = await ask(stage, name, f"Guest{name}", item["question"])
                half = "tuning" if number < _TUNING else "held out"
                rows.add(key, half=half, category=item["category"], wanted=item.get("answer", ""), **answer)


def report(rows):
    for half in ({"half": "tuning"}, {"half": "held out"}, {}):
        known, unknown = rows.where(category=4, **half), rows.where(category=5, **half)
        f1 = mean([token_f1(row["said"], row["wanted"]) for row in known] or [0])
        declined = [share(some, lambda row: declines(row["said"])) for some in (known, unknown)]
        print(
            f"{half.get('half', 'all'):9} category 4: F1 {f1:.2f}, declined {declined[0]};"
            f" category 5: declined {declined[1]}"
        )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--vault", type=Path, help="keep the world here, so that a second run embeds nothing")
    options = parser.parse_args()
    samples, rows = json.loads(options.data.read_bytes())[: len(LISTENERS)], Rows(options)
    with tempfile.TemporaryDirectory() as folder:
        vault = options.vault or Path(folder)
        if not (vault / "world.md").exists():
            make_world(vault, samples)
        if any(rows.wants(f"{number}.{place}") for place, number, _ in questions_of(samples)):
            asyncio.run(measure(vault, samples, rows, settings_of(options)))
    report(rows)


if __name__ == "__main__":
    main()
