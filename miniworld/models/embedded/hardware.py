"""Chooses where the embedded model runs, and in which number format."""

from typing import Any

import torch

from miniworld.models.protocol import ModelError


def choose(wanted: str) -> tuple[str, Any]:
    """Return the device, and the number format that is fast on it."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    device = next(name for name in present if present[name]) if wanted == "auto" else wanted
    if not present[device]:
        raise ModelError(
            f"torch finds no {device} device.", "Let it choose: miniworld config device auto", "model"
        )
    if device == "cuda":
        return device, torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    if device == "mps":
        return device, torch.float16
    # With instructions for it, bfloat16 reads twice as fast as float32; without, several times slower.
    abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return device, torch.bfloat16 if abilities.get("avx512_bf16") else torch.float32
