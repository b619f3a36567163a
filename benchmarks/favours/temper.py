"""How often an unwilling profile is told from a willing one. Run `python -m benchmarks.favours.temper`."""

import asyncio
import re
from pathlib import Path

from miniworld.config import Config
from miniworld.minds.policies.favours.temper import unwilling_clauses
from miniworld.minds.words.meaning import Meanings
from miniworld.models.embedders.backends import LocalEmbedder


async def main() -> None:
    embedder = LocalEmbedder(Config.embedder.default, "cpu")
    meanings = Meanings(lambda: embedder)
    _, *parts = re.split(r"(?m)^## (.+)\n", Path(__file__).with_name("profiles.md").read_text("utf-8"))
    try:
        for label, body in zip(parts[::2], parts[1::2], strict=True):
            profiles, refusing = re.findall(r"(?m)^- ((?:You are )?(.+?)(?:[,.]| is ).*)", body), 0
            for profile, name in profiles:
                clauses = await unwilling_clauses(meanings, profile, name)
                if clauses is None:
                    raise SystemExit("The embedder could not be loaded.")
                refusing += bool(clauses)
                if bool(clauses) != label.startswith("Unwilling"):
                    print(f"  Wrong: {profile}")
            print(f"{label}: {refusing} of {len(profiles)} would refuse a stranger")
    finally:
        await embedder.close()


if __name__ == "__main__":
    asyncio.run(main())
