"""A pack: a zip of a world's markdown, and a manifest. It is checked whole before any of it is written."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from miniworld.errors import UserError
from miniworld.storage.disk.files import fold, is_hidden, is_markdown, is_portable
from miniworld.storage.disk.records import MB
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import WORLD_FILE, refuse_newer
from miniworld.storage.past import archive
from miniworld.storage.past.archive import Refused

SUFFIX = ".miniworld"
FORMAT = 1
MANIFEST = "pack.json"
MAX_FILES, MAX_BYTES, MAX_PATH = 20_000, 64 * MB, 400
_MAX_MANIFEST_BYTES, _LONGEST_NAME = 4096, 200
_ENCRYPTED = 1


class Pack(NamedTuple):
    name: str
    files: dict[str, bytes]

    @property
    def digest(self) -> str:
        """It is the same for the same files, whenever they were packed."""
        whole = hashlib.sha256()
        for path, raw in sorted(self.files.items()):
            whole.update(f"{fold(path)}\0{len(raw)}\0".encode(errors="replace") + raw)
        return whole.hexdigest()


def is_pack(path: Path) -> bool:
    """A mail program or a chat may have renamed it to `.zip`."""
    return path.suffix.lower() in (SUFFIX, ".zip") and path.is_file()


def _require_within(files: int, size: int) -> None:
    if size > MAX_BYTES:
        raise Refused(f"it holds more than the limit of {MAX_BYTES // MB} MB")
    archive.require_within(files, size, MAX_FILES)


def _require_plain_names(paths: Iterable[str]) -> None:
    """Refuse names that would mean something else, or nothing, on some other computer."""
    seen: dict[str, str] = {}
    for path in paths:
        if len(path.encode(errors="replace")) > MAX_PATH:
            raise Refused(f"the path {path[:80]!r}... is longer than the limit of {MAX_PATH} bytes")
        if not all(map(is_portable, path.split("/"))):
            raise Refused(f"{path!r} is not a name that every computer allows")
        if is_hidden(path) or not (is_markdown(path) or path == MANIFEST):
            raise Refused(f"it holds {path!r}, and a pack holds only a world's markdown")
        if twin := seen.get(fold(path)):
            raise Refused(f"it holds {path!r} twice" if twin == path else _clash(twin, path))
        seen[fold(path)] = path
    for path in seen.values():
        for folder in Path(fold(path)).parents:
            if twin := seen.get(folder.as_posix()):
                raise Refused(_clash(twin, path))


def _clash(one: str, other: str) -> str:
    return f"{one!r} and {other!r} cannot both exist on every computer"


def encoded(pack: Pack) -> bytes:
    manifest = json.dumps({"format": FORMAT, "name": pack.name[:_LONGEST_NAME]}).encode()
    files = {MANIFEST: manifest, **dict(sorted(pack.files.items()))}
    try:
        _require_within(len(files), sum(map(len, files.values())))
        _require_plain_names(files)
    except Refused as error:
        raise UserError(f"Nothing was packed: {error}. Rename or remove what does not fit.") from None
    return archive.pack(files, b"")


def _name_in(zipped: ZipFile) -> str:
    """Read the manifest before all else, since a newer format may have other rules."""
    if MANIFEST not in zipped.namelist():
        raise Refused(f"it has no {MANIFEST}. If it is a world that was zipped by hand, unzip it to play it")
    member = zipped.getinfo(MANIFEST)
    try:
        fits = member.file_size <= _MAX_MANIFEST_BYTES
        manifest = json.loads(archive.unpack(zipped, member)) if fits else None
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        manifest = None
    match manifest:
        case {"format": int(format)} if format > FORMAT:
            raise Refused(
                f"it is of format {format}, and this Miniworld reads format {FORMAT}. Upgrade Miniworld"
            )
        case {"format": 1, "name": str(name)}:
            return name[:_LONGEST_NAME]
    raise Refused(f"its {MANIFEST} does not give a format and a name")


def _read(path: Path) -> Pack:
    size = path.stat().st_size
    _require_within(0, size // 2)  # A zip of text is never twice the size of the text.
    with archive.opened(path, MAX_FILES) as zipped:
        members = zipped.infolist()
        if any(member.flag_bits & _ENCRYPTED for member in members):
            raise Refused("it needs a password")
        name = _name_in(zipped)
        archive.refuse_escapes(members)
        _require_within(len(members), sum(member.file_size for member in members))
        _require_plain_names(member.orig_filename for member in members if not member.is_dir())
        # No more is unpacked than a member declares, and one that holds more fails its checksum.
        files = {
            path: archive.unpack(zipped, each) for path, each in archive.markdown_in(zipped, size).items()
        }
    if WORLD_FILE not in files:
        raise Refused(f"it has no {WORLD_FILE}")
    refuse_newer(Document.salvage(files[WORLD_FILE]))
    return Pack(name, files)


def read_pack(path: Path) -> Pack:
    try:
        return _read(path)
    except Refused as error:
        cause = str(error)
    except PermissionError:
        raise
    except archive.DAMAGE:
        cause = "it is damaged, cut short or not a pack. Ask for it again"
    raise UserError(f"{path} is refused: {cause}. Nothing was written.")
