"""Fuzzes one parser with atheris, which is installed by hand: `pip install -c constraints.txt -e ".[fuzz]"`.

    python -m benchmarks.fuzz.run png --seconds 600
    python -m benchmarks.fuzz.run png --replay FILE

A target is a file in `targets/`, and is found by its name. It has:

    SEEDS                  sound inputs to start from, as bytes
    check(data)            raises on a traceback or a loss, and returns on a clear refusal
    WORDS                  optional: bytes that mean something to the parser
    mutate(data, chance)   optional: a change that keeps the input well formed, tried half the time

The inputs that reached new code are kept for the next run. One that crashes, hangs or takes more than the
memory limit is saved beside them, and ends the run with a status other than 0.
"""

import argparse
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from random import Random

HANG_SECONDS, MEMORY_MB, LONGEST_INPUT = 20, 2000, 16_384
TARGETS = [module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("targets"))])]


def load(name):
    return import_module(f"benchmarks.fuzz.targets.{name}")


def fuzz(name, seconds, folder):
    import atheris

    with atheris.instrument_imports(include=["miniworld", "zipfile", "configparser"]):
        target = load(name)
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (corpus / f"seed-{number}").write_bytes(seed)
    words = ("".join(f"\\x{byte:02x}" for byte in word) for word in getattr(target, "WORDS", [b"\n"]))
    (folder / "words").write_text("".join(f'"{word}"\n' for word in words))

    def mutate(data, longest, seed):
        chance = Random(seed)
        if hasattr(target, "mutate") and chance.random() < 0.5:
            return target.mutate(data, chance)[:longest]
        return atheris.Mutate(data, longest)

    flags = {
        "max_total_time": seconds,
        "timeout": HANG_SECONDS,
        "rss_limit_mb": MEMORY_MB,
        "max_len": LONGEST_INPUT,
        "dict": folder / "words",
        "artifact_prefix": f"{folder}/",
        "print_final_stats": 1,
    }
    arguments = [sys.argv[0], str(corpus), *(f"-{flag}={value}" for flag, value in flags.items())]
    atheris.Setup(arguments, target.check, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument(
        "--keep", type=Path, default=Path(tempfile.gettempdir(), "miniworld-fuzz"), metavar="DIR"
    )
    parser.add_argument("--replay", type=Path, metavar="FILE", help="Run one saved input, without atheris.")
    options = parser.parse_args()
    if options.replay:
        load(options.target).check(options.replay.read_bytes())
    else:
        fuzz(options.target, options.seconds, options.keep / options.target)
