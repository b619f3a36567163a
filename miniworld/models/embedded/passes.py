"""Runs tokens through the network: several requests' in one pass, where the architecture allows."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from miniworld.models.embedded.attention import KeysAndValues, Span, attend
from miniworld.models.embedded.batch import MOST_READ, MOST_ROWS, MOST_WRITTEN, Piece
from miniworld.models.embedded.int8 import Switch

#: In these, tokens meet only in plain attention, so that several requests' can lie side by side.
PACKABLE = ("llama", "mistral", "qwen2", "qwen3", "smollm3", "gemma3_text")
#: A CPU has other kernels for very few rows, which round otherwise.
_ROWS_READ_AT_A_TIME = 8
#: torch gives a thread at least this many numbers, and takes up to this many at a time.
_GRAIN, _VECTOR = 32_768, 64


def passes_for(network: Any, int8: Switch | None) -> PackedPasses | PlainPasses:
    config = network.config
    # These kinds of rotation change with the longest sequence in the pass.
    stretches = any(kind in str(getattr(config, "rope_parameters", "")) for kind in ("dynamic", "longrope"))
    capped = getattr(config, "attn_logit_softcapping", None)
    packs = config.model_type in PACKABLE and not stretches and not capped
    return (PackedPasses if packs else PlainPasses)(network, int8)


def in_whole_vectors(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Pad an elementwise function's input. What is left over from a thread's last vector rounds otherwise."""

    def padded(given: Any) -> Any:
        size = given.numel()
        threads = min(torch.get_num_threads(), math.ceil(size / _GRAIN))
        if lacking := -size % (threads * _VECTOR):
            return function(torch.nn.functional.pad(given.flatten(), (0, lacking)))[:size].view_as(given)
        return function(given)

    return padded


class PackedPasses:
    """A request's logits are the same whatever shares its passes, and however much of it was cached."""

    exact = True

    def __init__(self, network: Any, int8: Switch | None) -> None:
        transformers.AttentionInterface.register("miniworld", attend)
        network.set_attn_implementation("miniworld")
        self._network, self._int8 = network, int8
        self._on_gpu = network.device.type != "cpu"
        for layer in network.modules():
            if not self._on_gpu and (activation := getattr(layer, "act_fn", None)):
                activation.forward = in_whole_vectors(activation.forward)

    def shares(self, *, seeded: bool) -> bool:
        """Tell whether a reply may be written with others. On a CPU only int8 rounds each row as if alone."""
        return self._on_gpu or self._int8 is not None or not seeded

    def new_cache(self) -> KeysAndValues:
        return KeysAndValues()

    def run(self, pieces: Sequence[Piece]) -> list[Any]:
        writing = pieces[0].writing
        tokens: list[int] = []
        positions: list[int] = []
        spans = []
        for piece in pieces:
            spans.append(Span(piece.cache, len(tokens), piece.start, len(piece.tokens), tiled=not writing))
            tokens += piece.tokens
            positions += range(piece.start, piece.start + len(piece.tokens))
        last_rows = [span.rows.stop - 1 for span in spans]
        if self._on_gpu:  # Its kernels are chosen by shape, so the shape must not tell how busy we are.
            padding = [0] * ((MOST_ROWS if writing else MOST_READ) - len(tokens))
            last_rows += [0] * (MOST_ROWS - len(last_rows))
        else:
            padding = [] if writing else [0] * (-len(tokens) % _ROWS_READ_AT_A_TIME)
        if self._int8:
            self._int8.on = writing
        device = self._network.device
        output = self._network(
            input_ids=torch.tensor([tokens + padding], device=device),
            position_ids=torch.tensor([positions + padding], device=device),
            logits_to_keep=torch.tensor(last_rows, device=device),
            use_cache=False,
            spans=spans,
        )
        return list(output.logits[0, : len(pieces)].float().cpu())


class PlainPasses:
    """Any other architecture, with its own attention and cache. Requests take turns."""

    exact = False

    def __init__(self, network: Any, int8: Switch | None) -> None:
        self._network, self._int8 = network, int8
        # transformers renamed this argument during version 5.
        accepted = inspect.signature(network.forward).parameters
        self._cache_argument = "cache" if "cache" in accepted else "past_key_values"

    def shares(self, *, seeded: bool) -> bool:
        return False

    def new_cache(self) -> _OwnCache:
        return _OwnCache(transformers.DynamicCache(config=self._network.config))

    def run(self, pieces: Sequence[Piece]) -> list[Any]:
        (piece,) = pieces
        if self._int8:
            self._int8.on = len(piece.tokens) <= MOST_WRITTEN
        output = self._network(
            input_ids=torch.tensor([piece.tokens], device=self._network.device),
            use_cache=True,
            logits_to_keep=1,
            **{self._cache_argument: piece.cache.layers},
        )
        piece.cache.length += len(piece.tokens)
        return [output.logits[0, -1].float().cpu()]


class _OwnCache:
    def __init__(self, layers: Any) -> None:
        self.layers = layers
        self.length = 0

    @property
    def bytes(self) -> int:
        parts = (getattr(layer, name, None) for layer in self.layers.layers for name in ("keys", "values"))
        return sum(part.untyped_storage().nbytes() for part in parts if part is not None)

    def cut(self, length: int) -> bool:
        if surplus := self.length - length:
            try:
                self.layers.crop(-surplus)
            except (RuntimeError, ValueError, NotImplementedError):  # A sliding window that has moved on.
                return False
        self.length = length
        return True
