"""What one run is to be, and the manifest that says what it was made with."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.evaluation.code import Code
from miniworld.evaluation.design.conditions import DEFAULT
from miniworld.evaluation.design.reading import digest
from miniworld.evaluation.design.scenario import Scenario
from miniworld.evaluation.records import Row
from miniworld.evaluation.running.staging import fingerprint
from miniworld.world.world import World

MANIFEST, RESULT = "manifest.json", "result.json"
#: Stands for the model of a run in which everybody has a policy.
NO_MODEL = "none"
# The user's settings that can change what a run does. Addresses stay out, since results get shared.
_SETTINGS = ("temperature", "context_tokens", "think", "think_tokens", "reasoning_effort", "embedder")
_IDENTITY = (
    "scenario_hash",
    "world_hash",
    "condition",
    "condition_hash",
    "model",
    "without",
    "seed",
    "turns",
)


@dataclass(frozen=True, eq=False)
class Plan:
    scenario: Scenario
    world: dict[str, bytes]
    #: The user's policies, by name.
    code: Mapping[str, Code]
    config: Config
    needs_model: bool
    folder: Path
    label: str
    #: The model that was being asked for when it was planned. Runs of one batch go side by side.
    batch: str
    #: For a fork, the run that it branches from.
    parent: Plan | None = None

    @cached_property
    def facts(self) -> Row:
        scenario, condition = self.scenario, self.scenario.condition
        policies = {
            name: self.code[name].fingerprint
            if name in self.code
            else [choice.source.raw for choice in scenario.scripts.get(name, ())]
            for name in scenario.policy_names
        }
        is_plain = not (policies or any(each.body for each in condition.lineage) or condition.fork)
        fork = condition.fork
        return {
            "scenario": scenario.name,
            "scenario_hash": scenario.fingerprint,
            "world_hash": fingerprint(self.world),
            "condition": condition.name,
            "condition_hash": None if is_plain else digest([condition.meaning(), policies]),
            "fork": {"of": fork.parent.name, "turn": fork.turn} if fork and fork.parent else None,
            "seed": self.config.seed,
            "variant": scenario.variant,
            "turns": scenario.turns,
            "without": scenario.without,
            "settings": {name: self.config.get(name) for name in (*_SETTINGS * self.needs_model, "parallel")},
        }

    def require_same(self, manifest: Row, facts: Row) -> None:
        for key, value in facts.items():
            recorded = manifest.get(key, DEFAULT if key == "condition" else None)
            if key == "settings" and recorded:
                # An unset context was recorded as what the model had, and older runs lack newer settings.
                value = value | {
                    "context_tokens": value.get("context_tokens") or recorded.get("context_tokens")
                }
                value = {name: value.get(name) for name in recorded}
                key = next((f"`{name}`" for name in recorded if recorded[name] != value[name]), key)
            if recorded != value:
                raise UserError(
                    f"The run in {self.folder} was made with another {key.partition('_hash')[0]}. "
                    "Choose another --out folder, or delete that run."
                )


def run_id(manifest: Row) -> str:
    """Give an id that is the same wherever the same run is made."""
    return "r" + digest([manifest.get(key) for key in _IDENTITY])[:11]


def version() -> str:
    try:
        return metadata.version("miniworld-moo")
    except metadata.PackageNotFoundError:
        return "unknown"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def prompt_hashes(world: World) -> dict[str, str]:
    """One for each prompt in force, and one for all the messages, which reach a model as its memories."""
    keys = sorted({*world.default_texts, *world.root.fields})
    hashes = {
        key.removeprefix("prompt:"): _digest(world.text(key)) for key in keys if key.startswith("prompt:")
    }
    messages = {key: world.text(key) for key in keys if key.startswith("text:")}
    return {**hashes, "(messages)": _digest(json.dumps(messages))}
