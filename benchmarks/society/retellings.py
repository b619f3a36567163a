"""Does news stay true as it is retold? Reads runs of `miniworld eval rumour --out FOLDER`.

    python -m benchmarks.society.retellings FOLDER

A retelling is a spoken line with the word "party" in it. It is wrong if it names another room of the town,
another hour or day, or any host, since none of the three rumours has one. This shares no code with the check
that residents make. Every distinct retelling is printed, to be read for what these patterns miss.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

PLACES = ("Boathouse", "Orchard", "Mill")
HOURS = r"\b(?:at|by|around) (?:[0-46-9]\b|1\d\b|one|two|three|four|six|seven|eight|nine|ten|eleven|twelve)"
DAYS = r"\b(?:noon|midnight|tomorrow|next week|5 ?am|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
TIME = re.compile(rf"(?i){HOURS}|{DAYS}")
OWNER = r"\b(?:my|our|your|his|her|(?!there|it|that)\w+'s)"
HOST = re.compile(rf"(?i){OWNER} (?:birthday |harvest )?party|\bhost|throwing|having a")


def faults(line, place, rooms):
    elsewhere = any(re.search(rf"(?i)\b(?:in|at|on) the {room}\b", line) for room in rooms - {place})
    found = {"place": elsewhere, "time": TIME.search(line), "host": HOST.search(line)}
    return [name for name, wrong in found.items() if wrong]


def main(folder):
    total = wrong = 0
    for run in sorted(Path(folder).glob("*/seed-*")):
        place = PLACES[(int(run.name.removeprefix("seed-")) - 1) % len(PLACES)]
        rooms = {path.stem.removeprefix("The ") for path in (run / "vault/rooms").glob("*.md")}
        turns = [json.loads(line) for line in (run / "turns.jsonl").read_text("utf-8").splitlines()]
        told = Counter(
            turn["speech"] for turn in turns if re.search(r"(?i)\bparty", turn.get("speech") or "")
        )
        print(f"{run.name}: {len(turns)} turns, party in the {place}")
        for line, count in told.most_common():
            found = faults(line, place, rooms)
            total, wrong = total + count, wrong + count * bool(found)
            print(f"  {count} {','.join(found) or 'true':6} {line}")
        if (result := run / "result.json").exists():
            measures = json.loads(result.read_text("utf-8"))["measures"]
            print("  " + ", ".join(f"{name} {each['value']}/{each['of']}" for name, each in measures.items()))
    print(f"wrong: {wrong} of {total} retellings")


if __name__ == "__main__":
    main(*sys.argv[1:])
