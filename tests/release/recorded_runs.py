"""Records seeded runs on a scripted model, so that two versions of Miniworld can be compared.

    python -m tests.release.recorded_runs OUTDIR [RUN]...
    diff -ru BEFORE AFTER

Each run's file holds what every command printed, every request that the model got (but for probes of the
server), the turn log and the world's files at the end. Replies are drawn from a hash of the request, so only
a file's first difference means anything: the rest follows from it. It drives nothing but the command line.
"""

import json
import os
import re
import shlex
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

from tests.release.scripted_mind import ScriptedMind
from tests.release.shell import shell
from tests.release.steady_server import SteadyServer

# The scripted server gives a model's name as its size, and the size decides the prompt's form.
SMALL, LARGE = "360M", "8B"
MINDS = {
    "starter": ScriptedMind(
        ("The Garden", "The Library", "The Boathouse"), ("Eliza", "Moss"), ("five", "half past five")
    ),
    "household": ScriptedMind(
        ("The Yard", "The Attic", "The Kitchen"),
        ("Agnes", "Bruno", "Juno", "Otto", "Priya"),
        ("six", "18:05", "18:10"),
    ),
    "adventure": ScriptedMind(("The Quay", "The Chandlery"), ("Sprat", "Widow Tarn"), ("five",)),
    "town": ScriptedMind(("The Mill", "The Green"), ("Marta", "Pip", "Nell", "Wren"), ("five", "six")),
}
REFLEX = """
## Rules
- Every 3 minutes
\t- Set itch to true
- Before it thinks
\t- If itch and chance(15)
\t\t- Run: emote scratches an ear.
"""


def turns(count):
    return ("run", "--json", "--turns", count)


def typed(*lines, by=None):
    return ("exec", "--json", *(("--as", by) if by else ()), *lines)


def evaluate(scenario, count):
    return ("eval", scenario, "--json", "--turns", count)


def inn_visit(length):
    return (
        typed(
            "@teleport Moss -> The Garden",
            "north",
            "say Eliza, my sister is called Ottoline and she keeps goats.",
            "say There is a party in The Library at five.",
        ),
        turns(length),
        typed(
            "@teleport Eliza",
            "whisper Eliza The key is under the thyme.",
            "@event A bell rings far away.",
            "talk to Eliza -> What is my sister called?",
            "@impersonate Eliza",
            "@interview Eliza -> Where is the party?",
            "@try Moss",
            "recap",
        ),
        turns(length // 2),
        typed(
            "plan Meet Moss in The Kitchen in five minutes",
            "@regard Moss -> I am wary of Moss.",
            "recall party",
            "dream",
            "goals",
            by="Eliza",
        ),
        turns(length // 2),
    )


def house_visit(length):
    return (
        turns(length),
        typed(
            "@teleport Bruno",
            "say There is a dance in The Attic in ten minutes.",
            "say Bruno, who ate the cake?",
            "@impersonate Bruno",
            "@impersonate Priya",
        ),
        turns(length),
    )


@dataclass(frozen=True)
class Run:
    world: str
    model: str
    steps: tuple
    llm: str = "ollama"
    #: For `settings:` in `world.md`.
    settings: tuple = ()
    one_slot: bool = False
    #: Text to add to the end of files, by path.
    additions: dict = field(default_factory=dict)


INN = {
    "characters/Moss.md": REFLEX,
    "lore/Party.md": "---\nkeys: [party, dance]\n---\nThe last party at the inn ended in a flood.\n",
}
RUNS = {
    "starter-script": Run("starter", SMALL, inn_visit(100), additions=INN),
    "starter-chat": Run("starter", LARGE, inn_visit(100), additions=INN),
    "starter-menu-off": Run("starter", LARGE, inn_visit(50)[:4], settings=("menu: off",)),
    "starter-novelty-off": Run("starter", SMALL, inn_visit(50)[:4], settings=("novelty: off",)),
    "household-script": Run("household", SMALL, house_visit(120)),
    "household-one-slot": Run("household", SMALL, (turns(80),), one_slot=True),
    "household-chat-openai": Run("household", LARGE, house_visit(80), llm="openai"),
    "adventure-script": Run("adventure", SMALL, (evaluate("adventure", 60),)),
    "adventure-chat": Run("adventure", LARGE, (evaluate("adventure", 60),)),
    "rumour-script": Run("town", SMALL, (evaluate("rumour", 120),)),
    "rumour-chat": Run("town", LARGE, (evaluate("rumour", 80),)),
}


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(inner) for key, inner in value.items() if not key.endswith("seconds")}
    return [*map(timeless, value)] if isinstance(value, list) else value


def json_line(text):
    return json.dumps(timeless(json.loads(text)), ensure_ascii=False, sort_keys=True)


def indented(text):
    return "\n".join(f"    |{line}" for line in text.split("\n"))


def shown_request(body, reply):
    rest = {key: value for key, value in body.items() if key not in ("messages", "prompt")}
    lines = [f"  {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in sorted(rest.items())]
    for message in body.get("messages") or [{"role": "prompt", "content": body["prompt"]}]:
        lines += [f"  {message['role']}:", indented(message["content"])]
    return "\n".join(["-- request", *lines, f"  reply: {reply!r}"])


def shown_turn(line):
    turn = json.loads(line)
    for attempt in turn["attempts"]:
        # The request above has it in full.
        attempt["prompt"] = f"{len(attempt['prompt'])} characters"
    return json_line(json.dumps(turn))


def prepare(run, vault):
    shell("init", vault, "--world", run.world)
    world = vault / "world.md"
    text = world.read_text(encoding="utf-8")
    # A world with no clock would start at the time of the recording.
    keys = "" if "\nclock:" in text else "clock: 2026-06-05T16:50:00\n"
    # A key is added to a file when it is first saved, so a save on the wall clock would change their order.
    # The release guided a large model unless the menu was off.
    policy = () if "menu: off" in run.settings else ("menu: on",)
    settings = "".join(f"  {line}\n" for line in ("autosave: 86400", *policy, *run.settings))
    if "\nsettings:\n" in text:
        text = text.replace("\nsettings:\n", f"\nsettings:\n{settings}")
    else:
        keys += f"settings:\n{settings}"
    world.write_text(text.replace("---\n", f"---\n{keys}", 1), encoding="utf-8")
    for name, addition in run.additions.items():
        (vault / name).parent.mkdir(exist_ok=True)
        with (vault / name).open("a", encoding="utf-8") as file:
            file.write(addition)


def record(run):
    """The text of one run's recording."""
    mind, requests, parts = MINDS[run.world], [], []

    def answer(body):
        reply = mind(body)
        requests.append(shown_request(body, reply))
        return reply

    with ExitStack() as stack:
        server = stack.enter_context(SteadyServer(answer=answer, models=[run.model], one_slot=run.one_slot))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        vault, results = folder / "world", folder / "results"
        env = {k: v for k, v in os.environ.items() if not k.startswith(("MINIWORLD_", "OLLAMA_", "OPENAI_"))}
        env |= {"MINIWORLD_CONFIG_DIR": str(folder), "MINIWORLD_EMBEDDER": "off"}
        stack.enter_context(patch.dict(os.environ, env, clear=True))
        prepare(run, vault)
        flags = ("--llm", run.llm, "--host", server.url, "--model", run.model, "--seed", 1, "--vault", vault)
        for step in run.steps:
            done = shell(*step, *flags, *(("--out", results) if step[0] == "eval" else ()), allow=(0, 1))
            parts += [f"==== miniworld {shlex.join(map(str, step))}", *requests]
            parts += [f"-- exit {done.status}", *map(json_line, done.out.splitlines())]
            requests.clear()

        for kept in results.glob("*/seed-1"):
            vault = kept / "vault"
            for file in ("turns.jsonl", "events.jsonl", "interviews.jsonl"):
                lines = (kept / file).read_text("utf-8").splitlines() if (kept / file).exists() else []
                parts += [f"==== eval's {file}", *map(json_line, lines)]
        log = (vault / ".miniworld/logs/turns.jsonl").read_text(encoding="utf-8")
        parts += ["==== turn log", *map(shown_turn, log.splitlines())]
        for file in sorted(path.relative_to(vault).as_posix() for path in vault.rglob("*.md")):
            if not file.startswith("."):
                parts += [f"==== file {file}", (vault / file).read_text(encoding="utf-8")]
        text = "\n".join(parts).replace(str(folder), "FOLDER")
        return re.sub(r"127\.0\.0\.1:\d+", "SERVER", text) + "\n"


def main(out=None, *names):
    if out is None or not set(names) <= set(RUNS):
        sys.exit(f"{__doc__}\nRuns: {', '.join(RUNS)}")
    Path(out).mkdir(parents=True, exist_ok=True)
    names = names or list(RUNS)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for name, text in zip(names, pool.map(record, (RUNS[name] for name in names)), strict=True):
            (Path(out) / f"{name}.txt").write_text(text, encoding="utf-8", newline="\n")
            print(f"{name}: {text.count('-- request')} requests")


if __name__ == "__main__":
    main(*sys.argv[1:])
