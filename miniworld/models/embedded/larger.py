"""Decides, from the measured speed of the default embedded model, whether to offer a larger one."""

import contextlib
import json
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from miniworld.config import Config, config_dir
from miniworld.models.download import size_in_words
from miniworld.models.protocol import Completion

LARGER, LARGER_BILLIONS, LARGER_BYTES = "HuggingFaceTB/SmolLM2-1.7B-Instruct", 1.71, 3_420_000_000
#: One reply may have shared the processor with a download or the index, so play takes the median of these.
REPLIES_MEASURED = 5
_GOOD_TIME = 6.0
#: The tokens that an answer reads, beyond what is cached, and writes.
_READ, _WRITTEN = 100, 30
#: Fewer tokens than these say more about the cost of a call than about speed.
_LEAST_READ, _LEAST_WRITTEN = 30, 5
#: The rest of Miniworld, and the prompt caches.
_OTHER_BYTES = 2.5e9


class Speed(NamedTuple):
    #: What an answer would take for each billion parameters.
    seconds: float
    #: Such as `cpu, bfloat16 and int8`.
    running_on: str


class Offer(NamedTuple):
    seconds: float

    @property
    def text(self) -> str:
        return (
            f"This machine could run the larger {LARGER.rpartition('/')[2]}, which would answer in about "
            f"{max(self.seconds, 1):.0f} s. It is a download of {size_in_words(LARGER_BYTES)}."
        )


def shows_speed(reply: Completion) -> bool:
    read = reply.prompt_tokens - (reply.cached_tokens or 0)
    return read >= _LEAST_READ and reply.output_tokens >= _LEAST_WRITTEN


def speed_of(replies: Sequence[Completion], billions: float, running_on: str) -> Speed:
    reading = median(
        each.prompt_seconds / (each.prompt_tokens - (each.cached_tokens or 0)) for each in replies
    )
    writing = median(each.decode_seconds / each.output_tokens for each in replies)
    return Speed((_READ * reading + _WRITTEN * writing) / billions, running_on)


def saved_speed() -> Speed | None:
    try:
        saved = json.loads((config_dir() / "speed.json").read_bytes())
        return Speed(float(saved["seconds"]), str(saved["running_on"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def save_speed(speed: Speed) -> None:
    with contextlib.suppress(OSError):  # It is then measured again next time.
        config_dir().mkdir(parents=True, exist_ok=True)
        (config_dir() / "speed.json").write_text(json.dumps(speed._asdict()), encoding="utf-8")


def offer(config: Config, running: str, speed: Speed | None, memory: int) -> Offer | None:
    """Make none to someone who has chosen a model. `memory` is the machine's, in bytes."""
    chosen = config.source("embedded_model") != "default" or running != Config.embedded_model.default
    if chosen or speed is None:
        return None
    bytes_each = (4 if "float32" in speed.running_on else 2) + ("int8" in speed.running_on)
    fits = LARGER_BILLIONS * 1e9 * bytes_each + _OTHER_BYTES <= 0.75 * memory
    seconds = speed.seconds * LARGER_BILLIONS
    return Offer(seconds) if fits and 0 < seconds <= _GOOD_TIME else None
