"""Which of a server's models to use."""

from __future__ import annotations

import re
from collections.abc import Iterable

from miniworld.models.protocol import Installed, Kind, ModelError

PREFERRED = "gemma3:27b"
#: What to suggest to someone who has no model: good at speech, and quick enough on a laptop.
SUGGESTED = "gemma3:4b"
#: Beyond this size a turn takes too long on most machines for us to choose it unasked.
_COMFORTABLE_BILLIONS = 15
_SPECIALIST = re.compile(
    r"code|sql|math|guard|shield|llava|vision|ocr|moondream|-r1|qwq|gpt-oss|[-:]base|-text"
)


def billions_in(text: str | None) -> float | None:
    """The size in `27.4B`, `134.52M` or `Llama-3.1-8B-Instruct`."""
    found = re.search(r"(?<![\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", text or "", re.IGNORECASE)
    return float(found[1]) / (1000 if found[2] in "mM" else 1) if found else None


def find(name: str | None, installed: Iterable[Installed]) -> Installed | None:
    """The model that a person means by `name`: letter case and Ollama's `:latest` do not matter."""
    wanted = (name or "").lower().removesuffix(":latest")
    return next((each for each in installed if each.name.lower().removesuffix(":latest") == wanted), None)


def suitable(installed: Iterable[Installed]) -> list[Installed]:
    """The chat models that run on the server itself, best first."""

    def rank(model: Installed) -> tuple[bool, bool, bool, float, str]:
        size = model.billions or 0
        large = size > _COMFORTABLE_BILLIONS
        specialist = bool(_SPECIALIST.search(model.name.lower()))
        return model.name != PREFERRED, specialist, large, size if large else -size, model.name

    return sorted((model for model in installed if model.chat and not model.remote), key=rank)


def missing(kind: Kind, label: str, name: str | None) -> ModelError:
    """A server lacks the model `name`, or has no chat model at all."""
    lack = f"{label} lacks {name}." if name else f"{label} has no chat model."
    if kind == "ollama":
        return ModelError(lack, f"Fetch {'it' if name else 'one'}: ollama pull {name or SUGGESTED}", "model")
    return ModelError(lack, "Name one that it has: miniworld config model NAME", "model")
