"""Can a judge who has read the profiles tell which resident spoke a line?

    python -m benchmarks.society.voices deal FOLDER KEY.json ARM=ROWS.jsonl[,ROWS.jsonl] ...
    python -m benchmarks.society.voices score KEY.json LABELS.txt

ROWS are those of `miniworld run --json`. `deal` takes the first lines that each arm spoke, shuffles them all
together, and writes `lines.txt` and `profiles.md` in FOLDER. The listener is left out, and the speaker's
own name becomes "someone". LABELS has a line such as `17 Agnes` for each line.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from random import Random

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.world.components.imported import Card
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker

SAID = re.compile(r"(?:say|(?:talk|whisper) to .+? ->) (.+)")


def lines_of(paths):
    for path in paths.split(","):
        for row in map(json.loads, Path(path).read_text("utf-8").splitlines()):
            if row["ok"] and (said := SAID.fullmatch(row["command"])):
                yield row["actor"], re.sub(rf"\b{re.escape(row['actor'])}\b", "someone", said[1])


def deal(arguments):
    arms = dict(arm.split("=", 1) for arm in arguments.arms)
    cards = [(arm, *line) for arm, paths in arms.items() for line in [*lines_of(paths)][: arguments.lines]]
    Random(0).shuffle(cards)
    profiles = [
        "\n\n".join(
            (
                f"# {each.name}",
                Thinker(each).profile,
                Society(each).relationships,
                each.get(Card.examples),
                "",
            )
        )
        for each in read_vault(arguments.world).world.all_with(Thinker)
        if Thinker(each).uses_model
    ]
    for folder in (arguments.folder, arguments.key.parent):
        folder.mkdir(parents=True, exist_ok=True)
    numbered = "".join(f"{number} {words}\n" for number, (_, _, words) in enumerate(cards, 1))
    (arguments.folder / "lines.txt").write_text(numbered, "utf-8")
    (arguments.folder / "profiles.md").write_text("\n".join(profiles), "utf-8")
    arguments.key.write_text(json.dumps([card[:2] for card in cards]), "utf-8")
    print(dict(Counter(arm for arm, _, _ in cards)))


def score(arguments):
    labels = dict(re.findall(r"(?m)^\W*(\d+)\W+(\w.*?)\s*$", arguments.labels.read_text("utf-8")))
    dealt, right = Counter(), Counter()
    for number, (arm, speaker) in enumerate(json.loads(arguments.key.read_text("utf-8")), 1):
        dealt[arm] += 1
        right[arm] += labels.get(str(number), "").casefold() == speaker.casefold()
    for arm in sorted(dealt):
        print(f"{arm}: {right[arm]} of {dealt[arm]}")
    print(f"unlabelled: {dealt.total() - len(labels)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(required=True)
    dealing, scoring = steps.add_parser("deal"), steps.add_parser("score")
    dealing.add_argument("folder", type=Path)
    dealing.add_argument("key", type=Path)
    dealing.add_argument("arms", nargs="+")
    dealing.add_argument("--lines", type=int, default=100)
    dealing.add_argument("--world", type=Path, default=Path(__file__).parents[2] / "worlds/household")
    dealing.set_defaults(step=deal)
    scoring.add_argument("key", type=Path)
    scoring.add_argument("labels", type=Path)
    scoring.set_defaults(step=score)
    arguments = parser.parse_args()
    arguments.step(arguments)


if __name__ == "__main__":
    main()
