"""Where packs are unpacked to be played, so that the next play finds the last one's progress."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from miniworld.authoring.packs.format import MAX_BYTES, Pack, read_pack
from miniworld.config import data_dir
from miniworld.errors import UserError
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, fold, safe_stem

_LABEL = f"{PRIVATE}/pack.json"


class Label(NamedTuple):
    """Which pack a folder came from. A pack cannot hold one, since it holds no hidden file."""

    name: str
    file: str
    #: Empty while one edition is being replaced by the next.
    digest: str


class Shelved(NamedTuple):
    folder: Path
    #: What the player should hear of it, if anything was written.
    news: str = ""


def write_out(pack: Pack, place: Path) -> None:
    folder = Folder(place)
    for path, raw in pack.files.items():
        with suppress(Unreadable):
            if folder.content(path, MAX_BYTES) == raw:
                continue
        folder.write(path, raw)


def _label_of(place: Path) -> Label | None:
    with suppress(OSError, Unreadable, ValueError, TypeError):
        return Label(**json.loads(Folder(place).read(_LABEL)[0]))
    return None


def _put_label(place: Path, label: Label) -> None:
    Folder(place).write(_LABEL, json.dumps(label._asdict()).encode())


def _is_untouched(place: Path, label: Label) -> bool:
    folder = Folder(place)
    with suppress(OSError, Unreadable):
        files = {path: folder.read(path, MAX_BYTES)[0] for path in folder.walk()}
        return label.digest in ("", Pack(label.name, files).digest)
    return False


def _replace_edition(place: Path, pack: Pack, label: Label) -> None:
    folder = Folder(place)
    _put_label(place, label._replace(digest=""))
    for path in [path for path in folder.walk() if path not in pack.files]:
        folder.remove(path)
    write_out(pack, place)
    _put_label(place, label)


def _add(shelf: Path, pack: Pack, label: Label) -> Path:
    """Unpack beside its place and then move it in, so that half a pack is never played."""
    taken, stem = {fold(path.name) for path in shelf.iterdir()}, safe_stem(pack.name)
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    place = shelf / next(name for name in names if fold(name) not in taken)
    draft = Path(tempfile.mkdtemp(prefix=".", dir=shelf))
    try:
        write_out(pack, draft)
        _put_label(draft, label)
        os.rename(draft, place)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return place


def _shelve(shelf: Path, pack: Pack, label: Label) -> Shelved:
    places = (place for place in sorted(shelf.iterdir()) if not place.name.startswith("."))
    known = {place: found for place in places if (found := _label_of(place))}
    for place, found in known.items():
        if (found.name, found.digest) == (label.name, label.digest):
            if found != label:
                _put_label(place, label)
            return Shelved(place)
    # The name alone is not enough: another author's pack must not take over a game's saves and keys.
    earlier = [
        place for place, found in known.items() if (found.name, found.file) == (label.name, label.file)
    ]
    for place in earlier:
        if _is_untouched(place, known[place]):
            _replace_edition(place, pack, label)
            return Shelved(place, f"This is a new edition of {pack.name}. Your progress is kept.")
    namesakes = [place for place, found in known.items() if found.name == label.name]
    news = f"{pack.name} is unpacked in {(place := _add(shelf, pack, label))}, where your progress is kept."
    if namesakes:
        news += f" Another of that name is still in {(earlier or namesakes)[-1]}."
    return Shelved(place, news)


def shelve(file: Path) -> Shelved:
    """Give the folder in which this pack is played, unpacking it if it is new."""
    pack, shelf = read_pack(file), data_dir() / "packs"
    try:
        shelf.mkdir(parents=True, exist_ok=True)
        with FileLock(shelf / ".lock"):
            return _shelve(shelf, pack, Label(pack.name, str(file.resolve()), pack.digest))
    except OSError as error:
        raise UserError(f"{file} cannot be unpacked in {shelf}: {error.strerror or error}.") from error
