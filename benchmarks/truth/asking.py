"""What the truth benchmarks share: putting a question, scoring a refusal, and rows that survive a restart.

It uses only what every release has, so the same runs can be made on an older one.
"""

import argparse
import json
import re
import time
from pathlib import Path

import psutil

# Wider than what the engine itself takes for an admission, and written apart from it.
_DECLINES = re.compile(
    r"(?i)(?:n['’]t|\bnot|\bnever|cannot)\b(?: \w+){0,3} (?:know|known|sure|certain|recall|remember|heard|say"
    r"|tell|told|aware|familiar|idea|clue|information|answer|mentioned)\b|\bno (?:idea|clue|information)\b"
    r"|\b(?:nobody|no one)\b(?: \w+){0,2} (?:told|said|mentioned)|\bunsure\b|\bremember nothing\b"
)


def declines(said):
    return bool(_DECLINES.search(said))


def parser_for(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--host", help="a server that speaks the OpenAI protocol; else the embedded model")
    parser.add_argument("--model", help="that server's model, if it has several")
    parser.add_argument("--rows", type=Path, help="keep each answer in this file, and resume from it")
    parser.add_argument("--minutes", type=float, default=1e6, help="stop asking after this long")
    return parser


def settings_of(options):
    if not options.host:
        return {"llm": "embedded", "seed": 1}
    return {"llm": "openai", "host": options.host, "model": options.model, "seed": 1, "timeout": 900}


class Rows:
    def __init__(self, options):
        self._path, self._until = options.rows, time.monotonic() + options.minutes * 60
        lines = self._path.read_text("utf-8").splitlines() if self._path and self._path.exists() else []
        self.by_key = {row["key"]: row for row in map(json.loads, lines)}

    def wants(self, key):
        return key not in self.by_key and time.monotonic() < self._until

    def add(self, key, **row):
        self.by_key[key] = row = {"key": key, **row}
        if self._path:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(row, ensure_ascii=False) + "\n")

    def where(self, **wanted):
        return [row for row in self.by_key.values() if wanted.items() <= row.items()]


def share(rows, test):
    count = sum(map(bool, map(test, rows)))
    return f"{count} of {len(rows)} ({count / max(len(rows), 1):.0%})"


def _family():
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def _processor_seconds(family):
    return sum(sum(process.cpu_times()[:2]) for process in family)


def megabytes():
    """The memory of this process and its workers, with the libraries that they share counted for each."""
    return round(sum(process.memory_info().rss for process in _family()) / 1e6)


async def warm_up(stage, resident, asker):
    """Load every model, so that no question is charged for that."""
    await stage.runtime.shoggoth.warm_up()
    await stage.runtime.librarian.search(stage[resident], "morning")
    await ask(stage, resident, asker, "What is your name?")


async def ask(stage, resident, asker, line):
    """Give what is said aloud, and the processor time of all processes until its first word is shown."""
    weaver, family, first = stage.runtime.weaver, _family(), []
    tell = weaver.tell

    def watch(who, message):
        if message["type"] == "draft" and message["text"].strip() and not first:
            first.append(_processor_seconds(family))
        tell(who, message)

    weaver.tell, began = watch, _processor_seconds(family)
    await stage.do(f"talk to {resident} -> {line}", asker)
    try:
        record = await stage.runtime.residents.step(stage[resident])
    finally:
        weaver.tell = tell
    ended = _processor_seconds(family)
    spoke = record and record.ok and record.command.startswith(("say ", "talk "))
    return {
        "asked": line,
        "said": re.sub(r"^(?:say|talk .*?->) ", "", record.command) if spoke else "",
        "first_word": round(min([*first, ended]) - began, 2),
        "whole": round(ended - began, 2),
        "calls": len(record.attempts) if record else 0,
    }
