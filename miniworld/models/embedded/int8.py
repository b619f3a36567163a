"""Faster writing on a CPU, from a second copy of the weights in eight bits.

Writing one token means fetching every weight from memory, so smaller weights write faster. Only the weights
are rounded: rounding activations too, as torch's dynamic quantisation does, ruins a small model, and would
make each row of a batch depend on the others. Reading a prompt is bound by arithmetic instead, and keeps the
original weights.
"""

from __future__ import annotations

import sys
from typing import Any

import torch

#: The copy takes a byte for each parameter, which a large model cannot spare.
_MOST_PARAMETERS = 4e9


class Switch:
    """Says which copy the next pass uses. The output layer has few rows in any pass, and always uses int8."""

    on = False


def is_possible() -> bool:
    """Tell whether torch has a vectorised kernel for this."""
    vectorised = sys.platform != "win32" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return vectorised and hasattr(torch, "_weight_int8pack_mm")


def speed_up(network: Any) -> Switch | None:
    """Change the network in place, where that is possible."""
    if not is_possible() or network.num_parameters() > _MOST_PARAMETERS:
        return None
    switch, output = Switch(), network.get_output_embeddings()
    for layer in network.modules():
        if type(layer) is torch.nn.Linear and layer.in_features % 32 == 0:  # The kernel assumes aligned rows.
            _add_int8(layer, None if layer is output else switch)
    return switch


def _add_int8(layer: Any, switch: Switch | None) -> None:
    scales = (layer.weight.abs().amax(dim=1).float().clamp(min=1e-8) / 127).bfloat16()
    weights = layer.weight.div(scales.float()[:, None]).round_().clamp_(-127, 127).to(torch.int8)
    original, bias, width = layer.forward, layer.bias, layer.in_features

    def forward(given: Any) -> Any:
        if switch and not switch.on:
            return original(given)
        rows = given.reshape(-1, width).to(torch.bfloat16, copy=True, memory_format=torch.contiguous_format)
        result = torch._weight_int8pack_mm(rows, weights, scales).view(*given.shape[:-1], -1).to(given.dtype)
        return result if bias is None else result + bias

    layer.forward = forward
