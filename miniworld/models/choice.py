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
_NOT_CHAT = re.compile(r"bert|embed|rerank|whisper|tts|dall-e|moderation|minilm|bge-")
_REASONER = re.compile(r"(?<!non-)(?<!no-)(?:thinking|reason)|\br1\b|qwq|gpt-?oss|magistral")
_SIZE = re.compile(r"(?<![\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)([mbt])(?![a-z])")
_BILLIONS = {"m": 0.001, "b": 1, "t": 1000}
#: The `1m` of `qwen2.5-7b-instruct-1m` counts tokens of context, not parameters.
_LONGEST_CONTEXT_MILLIONS = 10


def billions_in(text: str | None) -> float | None:
    """The size in `27.4B`, `134.52M`, `Llama-3.1-8B-Instruct`, `Mixtral-8x7B` or `Qwen3-30B-A3B`."""
    sizes = [
        int(experts or 1) * float(number) * _BILLIONS[unit]
        for experts, number, unit in _SIZE.findall((text or "").lower())
        if unit != "m" or float(number) > _LONGEST_CONTEXT_MILLIONS
    ]
    # Of two sizes, the smaller is the part that is active for each token.
    return round(max(sizes), 6) if sizes else None


def named_for_chat(name: str) -> bool:
    """Guesses by its name whether a model can chat, for a server that does not say."""
    return not _NOT_CHAT.search(name.lower())


def named_for_reasoning(name: str) -> bool:
    """Guesses by its name whether a model always reasons, for a server that does not say."""
    return bool(_REASONER.search(name.lower()))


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
