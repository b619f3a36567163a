"""The embedder's matrix products through oneDNN: the same vectors, and much sooner on an AMD processor."""

from typing import Any

import torch

#: oneDNN compiles a kernel for each number of rows, so that is rounded up to a multiple of this.
_ROWS = 8


def speed_up(network: Any) -> None:
    """Changes the network in place, where torch has the kernels for it."""
    has_kernels = all(hasattr(torch.ops.mkldnn, op) for op in ("_linear_pointwise", "_reorder_linear_weight"))
    if has_kernels and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512"):
        for layer in network.modules():
            if type(layer) is torch.nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
                _reroute(layer)


def _reroute(layer: Any) -> None:
    weights, bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), 64), layer.bias

    def forward(given: Any) -> Any:
        rows = given.reshape(-1, layer.in_features)
        padded = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % _ROWS))
        result = torch.ops.mkldnn._linear_pointwise(padded, weights, bias, "none", [], "")
        return result[: len(rows)].view(*given.shape[:-1], -1)

    layer.forward = forward
