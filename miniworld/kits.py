"""Kits, which are folders of markdown: what each needs, and how it is copied into a vault."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from miniworld.errors import UserError
from miniworld.typography import name_key

#: The key of world.md, or of a kit's own file, that names the kits that it needs.
KITS = "kits"


@dataclass(frozen=True)
class Kit:
    name: str
    #: The file with its rules comes last, so that a copy cut short is not taken for the kit.
    files: tuple[Path, ...]

    @property
    def summary(self) -> str:
        return _parts(self.files[-1])[1].strip().partition("\n")[0]

    @property
    def needs(self) -> list[str]:
        return kits_named(self.files[-1])


class Placed(NamedTuple):
    """What became of one file of a kit. `path` is in the vault."""

    path: Path
    is_new: bool
    is_same: bool


def _parts(file: Path) -> tuple[dict[str, Any], str]:
    """Give the front matter and the body of a bundled file."""
    text = file.read_text(encoding="utf-8")
    front, _, body = text[4:].partition("\n---\n") if text.startswith("---\n") else ("", "", text)
    return yaml.load(front, yaml.BaseLoader) or {}, body


def kits_named(file: Path) -> list[str]:
    return list(_parts(file)[0].get(KITS, []))


def kits_in(shelf: Path) -> dict[str, Kit]:
    folders = sorted(path for path in shelf.iterdir() if path.is_dir())
    return {
        folder.name: Kit(
            folder.name, tuple(sorted(folder.glob("*.md"), key=lambda p: p.stem.endswith(" Kit")))
        )
        for folder in folders
    }


def with_needs(kits: dict[str, Kit], names: Iterable[str]) -> list[Kit]:
    """List these kits and all that they need, each after those that it needs."""
    found: dict[str, Kit] = {}
    for name in (name_key(name).removesuffix(" kit") for name in names):
        if name not in kits:
            raise UserError(f'There is no kit called "{name[:80]}". Choose from: {", ".join(kits)}.')
        found |= {kit.name: kit for kit in (*with_needs(kits, kits[name].needs), kits[name])}
    return list(found.values())


def _items_folder(vault: Path) -> Path:
    return next((path for path in vault.iterdir() if path.name.lower() == "items"), vault / "items")


def items_in(vault: Path) -> dict[str, Path]:
    """Give the vault's item files by name, since an author may have moved a kit's or have their own."""
    files = (path for path in sorted(_items_folder(vault).rglob("*")) if path.suffix.lower() == ".md")
    return {name_key(path.stem): path for path in files}


def copy_kits(vault: Path, kits: list[Kit]) -> list[Placed]:
    """Copy each file that the vault has none of that name of. Nothing is overwritten."""
    present, home, placed = items_in(vault), _items_folder(vault) / "kits", []
    if not home.resolve().is_relative_to(vault.resolve()):
        raise UserError(f"{home} is a link that leads out of {vault}, so nothing is put there.")
    for kit in kits:
        for source in kit.files:
            text = source.read_bytes()
            if own := present.get(name_key(source.stem)):
                is_same = own.is_file() and own.read_bytes() == text
                placed.append(Placed(own.relative_to(vault), False, is_same))
                continue
            home.mkdir(parents=True, exist_ok=True)
            with (home / source.name).open("xb") as file:
                file.write(text)
            placed.append(Placed((home / source.name).relative_to(vault), True, True))
    return placed
