"""Prints a pip constraints file that holds each dependency to its lower bound. `make test-lowest` uses it.

python -m scripts.lower_bounds [NAME ...]

The libraries that are named, and the tools that run the tests, keep their versions from constraints.txt.
"""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def _name(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]*", requirement)[0]).lower()


def pins(kept=()):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    bounds = {_name(each): re.search(r">=([\w.]+)", each) for each in project["dependencies"]}
    if unbounded := [name for name, bound in bounds.items() if not bound]:
        raise SystemExit(f"pyproject.toml gives no lower bound for {', '.join(unbounded)}.")
    if unknown := set(map(_name, kept)) - set(bounds):
        raise SystemExit(f"pyproject.toml has no dependency called {', '.join(sorted(unknown))}.")
    usual = set(map(_name, (*kept, *project["optional-dependencies"]["dev"])))
    tested = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    lowest = [f"{name}=={bound[1]}" for name, bound in bounds.items() if name not in usual]
    return lowest + [line for line in tested if _name(line) in usual]


if __name__ == "__main__":
    print("\n".join(pins(sys.argv[1:])))
