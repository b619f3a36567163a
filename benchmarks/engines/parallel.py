"""How much faster is `miniworld run` with `parallel` 8 than with 1, on a real model?

    python -m benchmarks.engines.parallel FOLDER                 the embedded model
    python -m benchmarks.engines.parallel FOLDER --gguf MODEL    llama-server, with 8 slots for both arms

The arms take turns (1, 8, 8, 1), each on a fresh world and a fresh server, with one seed. Time runs from when
the model is ready until the last turn, so it includes reading each agent's first prompt. The embedder and the
reader are off unless `--recall` is given, since their loading would be much of so short a run.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.engines import eight
from benchmarks.engines import server as llama
from miniworld.bundled import install_world


def usage(processes):
    """CPU seconds and resident bytes, children included."""
    cpu = memory = 0
    for root in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in (root, *root.children(recursive=True)):
                cpu, memory = cpu + sum(process.cpu_times()[:2]), memory + process.memory_info().rss
    return cpu, memory


def play(options, name, parallel):
    vault = options.folder / name
    install_world(options.world, vault) if options.world else eight.make_world(vault)
    settings = {"MINIWORLD_PARALLEL": str(parallel), "MINIWORLD_TIMEOUT": "600"}
    settings |= {} if options.recall else {"MINIWORLD_EMBEDDER": "off", "MINIWORLD_READER": "off"}
    command = [sys.executable, "-u", "-m", "miniworld", "run", "--vault", vault, "--seed", "1", "--json"]
    command += ["--turns", str(options.turns), "--llm", "openai" if options.gguf else "embedded"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with contextlib.ExitStack() as stack:
        processes, turns, marks = [], [], []
        if options.gguf:
            server = stack.enter_context(
                llama.serving(options, vault.with_suffix(".log"), slots=8, context=4096)
            )
            command += ["--host", server.url]
            processes.append(server.process)
        processes.append(
            run := stack.enter_context(psutil.Popen(command, env=os.environ | settings, **pipes))
        )
        for line in run.stdout:
            if line.startswith("{"):
                turns.append(json.loads(line))
                marks.append((time.monotonic(), *usage(processes)))
            elif line.rstrip().endswith(("(embedded)", "(openai)")):
                marks = marks or [(time.monotonic(), *usage(processes))]
            else:
                print(line, end="", file=sys.stderr)
        read = server.work()["read"] if options.gguf else None
    if run.returncode or len(turns) < options.turns:
        raise SystemExit("The run failed.")
    vault.with_suffix(".jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in turns), "utf-8")
    figures = {
        key: sum(turn[key] for turn in turns) for key in ("ok", "calls", "prompt_tokens", "output_tokens")
    }
    times, cpu, memory = zip(*marks, strict=True)
    figures |= {"seconds": times[-1] - times[0], "cpu": max(cpu) - cpu[0], "MB": max(memory) / 1e6}
    figures |= {"read by the server": read} if read else {}
    print(
        f"parallel {parallel}:", ", ".join(f"{key} {value:.0f}" for key, value in figures.items()), flush=True
    )
    return figures | {"story": [(turn["actor"], turn["command"], turn["reason"]) for turn in turns]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--turns", type=int, default=48)
    parser.add_argument("--arms", type=int, nargs="+", default=[1, 8, 8, 1])
    parser.add_argument("--world", help="a bundled one, in place of the eight talkers")
    parser.add_argument("--recall", action="store_true")
    llama.add_arguments(parser, required=False)
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    arms = {}
    for number, parallel in enumerate(options.arms):
        arms.setdefault(parallel, []).append(play(options, f"run-{number}-parallel-{parallel}", parallel))
    for parallel, runs in arms.items():
        seconds, cpu, calls = (sum(run[key] for run in runs) for key in ("seconds", "cpu", "calls"))
        turns, same = options.turns * len(runs), all(run["story"] == runs[0]["story"] for run in runs)
        print(
            f"parallel {parallel}: {60 * turns / seconds:.1f} turns and",
            f"{60 * calls / seconds:.1f} calls a minute,",
            f"{cpu / turns:.2f} CPU seconds a turn.",
            f"The runs {'match' if same else 'differ'}." if len(runs) > 1 else "",
        )


if __name__ == "__main__":
    main()
