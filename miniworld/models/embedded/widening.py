"""Runs a bfloat16 model in float32, on a processor that is slow at bfloat16, without a float32 copy of it.

Each layer's weights are widened as they are needed. That is exact, and halves the memory.
"""

from typing import Any

import torch


def widen_on_use(network: Any) -> None:
    """Change the network in place."""
    linear = [layer for layer in network.modules() if type(layer) is torch.nn.Linear]
    tables = [layer for layer in network.modules() if type(layer) is torch.nn.Embedding]
    narrow = {id(layer.weight) for layer in (*linear, *tables)}
    for values in (*network.parameters(), *network.buffers()):
        if values.is_floating_point() and id(values) not in narrow:
            values.data = values.data.float()
    # One buffer serves every layer, since asking for fresh memory each time costs more than the copying.
    scratch = torch.empty(max(layer.weight.numel() for layer in linear), dtype=torch.float32)
    for layer in linear:
        _widen(layer, scratch[: layer.weight.numel()].view_as(layer.weight))
    for table in tables:
        table.register_forward_hook(lambda table, given, rows: rows.float())


def _widen(layer: Any, scratch: Any) -> None:
    layer.forward = lambda given: torch.nn.functional.linear(given, scratch.copy_(layer.weight), layer.bias)
