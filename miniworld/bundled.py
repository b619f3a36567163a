"""Finds the worlds, kits, prompts and messages that ship with Miniworld, and copies a world out."""

from pathlib import Path

from miniworld.errors import UserError
from miniworld.kits import Kit, copy_kits, kits_in, kits_named, with_needs

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: str) -> Path:
    """A data folder: inside the package in a wheel, beside it in a checkout."""
    installed = _PACKAGE / "_bundled"
    return (installed if installed.is_dir() else _PACKAGE.parent) / folder


def bundled_worlds() -> dict[str, Path]:
    others = {path.name: path for path in sorted(bundled("worlds").iterdir()) if path.is_dir()}
    return {"starter": bundled("vault"), **others}


def bundled_kits() -> dict[str, Kit]:
    return kits_in(bundled("kits"))


def is_bundled(folder: Path) -> bool:
    return any(folder.resolve() == source.resolve() for source in bundled_worlds().values())


def install_world(name: str, folder: Path) -> list[Path]:
    """Copies a bundled world and the kits that it names. Returns the files that were there already."""
    worlds = bundled_worlds()
    if name not in worlds:
        raise UserError(f'There is no bundled world called "{name}". Choose from: {", ".join(worlds)}.')
    folder.mkdir(parents=True, exist_ok=True)
    taken = {path.relative_to(folder).as_posix().casefold() for path in folder.rglob("*")}
    kept = []
    # world.md goes last, so that a copy cut short is not taken for a world.
    for source in sorted(worlds[name].rglob("*.md"), key=lambda path: path.name == "world.md"):
        relative = source.relative_to(worlds[name])
        if source.name == "world.md" and (kits := kits_named(source)):
            copy_kits(folder, with_needs(bundled_kits(), kits))
        if relative.as_posix().casefold() in taken:
            kept.append(relative)
            continue
        target = folder / relative
        if not target.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"{target.parent} is a link that leads out of {folder}, so nothing is put there.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(source.read_bytes())
    return kept
