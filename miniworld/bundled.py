"""Finds the worlds, prompts and messages that ship with Miniworld."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: str) -> Path:
    """A data folder: inside the package in a wheel, beside it in a checkout."""
    installed = _PACKAGE / "_bundled"
    return (installed if installed.is_dir() else _PACKAGE.parent) / folder


def bundled_worlds() -> dict[str, Path]:
    others = {path.name: path for path in sorted(bundled("worlds").iterdir()) if path.is_dir()}
    return {"starter": bundled("vault"), **others}
