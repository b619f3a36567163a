"""Attention for a pass that holds several requests' tokens side by side, each with a cache of its own.

A kernel's rounding depends on the shapes that it is given. So each request is attended to alone, and a prompt
in tiles that always start at the same positions, however much of it was cached.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

_TILE = 32
#: A cache grows by this many tokens at a time. It is a whole number of tiles.
_GROWTH = 64


class KeysAndValues:
    """What each layer has made of the tokens read so far."""

    def __init__(self) -> None:
        self._layers: dict[int, list[Any]] = {}

    @property
    def bytes(self) -> int:
        return sum(part.nbytes for parts in self._layers.values() for part in parts)

    def cut(self, length: int) -> bool:
        return True  # What lies beyond is masked until it is overwritten.

    def store(self, layer: int, start: int, keys: Any, values: Any) -> list[Any]:
        """Write from position `start`, and return the layer's keys and values with their spare room."""
        end = start + keys.shape[2]
        parts = self._layers.get(layer) or [keys[:, :, :0], values[:, :, :0]]
        if (lacking := end - parts[0].shape[2]) > 0:
            more = (0, 0, 0, lacking + -lacking % _GROWTH)
            parts = self._layers[layer] = [torch.nn.functional.pad(part, more) for part in parts]
        parts[0][:, :, start:end] = keys
        parts[1][:, :, start:end] = values
        return parts


class Span:
    """One request's tokens in a pass."""

    def __init__(self, cache: KeysAndValues, row: int, start: int, count: int, *, tiled: bool) -> None:
        self.rows = slice(row, row + count)
        self._cache, self._start, self._end, self._tiled = cache, start, start + count, tiled
        self._masks: dict[tuple[int, int | None], Any] = {}

    def attend(
        self, layer: int, queries: Any, keys: Any, values: Any, scale: float, window: int | None
    ) -> Any:
        start, end = self._start, self._end
        keys, values = self._cache.store(layer, start, keys, values)
        if not self._tiled:
            return self._tile(start, queries, keys, values, scale, window)
        before = start % _TILE
        tiles = torch.nn.functional.pad(queries, (0, 0, before, -end % _TILE)).split(_TILE, dim=2)
        results = [
            self._tile(start - before + number * _TILE, tile, keys, values, scale, window)
            for number, tile in enumerate(tiles)
        ]
        return torch.cat(results, dim=2)[:, :, before : before + end - start]

    def _tile(
        self, start: int, queries: Any, keys: Any, values: Any, scale: float, window: int | None
    ) -> Any:
        _, heads, count, width = queries.shape
        first, end = max(0, start + 1 - window) if window else 0, start + count
        # Heads that share their keys are stacked as further queries, so that the keys need no copying.
        sharing = heads // keys.shape[1]
        if count > 1 and (start, window) not in self._masks:
            hidden = torch.full((count, end - first), -torch.inf, dtype=queries.dtype, device=queries.device)
            mask = hidden.triu(start - first + 1) + (hidden.tril(start - first - window) if window else 0)
            self._masks[start, window] = mask.repeat(sharing, 1)
        result = torch.nn.functional.scaled_dot_product_attention(
            queries.reshape(1, -1, sharing * count, width),
            keys[:, :, first:end],
            values[:, :, first:end],
            self._masks.get((start, window)),
            scale=scale,
        )
        return result.reshape(1, heads, count, -1)


def attend(
    module: Any,
    queries: Any,
    keys: Any,
    values: Any,
    mask: None,
    *,
    spans: Sequence[Span],
    scaling: float,
    sliding_window: int | None = None,
    **unused: object,
) -> tuple[Any, None]:
    """Serve as a `transformers` attention function. Rows beyond the last span are padding."""
    _, heads, rows, _ = queries.shape
    result = queries.new_zeros(1, heads, rows, values.shape[-1])
    for span in spans:
        own = span.rows
        result[:, :, own] = span.attend(
            module.layer_idx, queries[:, :, own], keys[:, :, own], values[:, :, own], scaling, sliding_window
        )
    return result.transpose(1, 2), None
