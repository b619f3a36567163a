"""The zip of a snapshot or a pack, read within limits that are checked before anything is unpacked."""

import io
import stat
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES
from miniworld.storage.disk.files import is_hidden, is_markdown
from miniworld.storage.disk.records import MAX_DEPTH, MB

MAX_BYTES = 512 * MB
MAX_FILES = 250_000
MAX_INDEX_BYTES = 64 * MB
# Prose packs about 4 to 1 and memories 20 to 1. A small zip may pack as it likes, since it costs little.
MAX_RATIO, ANY_RATIO_BYTES = 100, 16 * MB
DAMAGE = (
    OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, OverflowError,
    BadZipFile, zlib.error, struct.error,
)  # fmt: skip
_INDEX_ENTRY = b"PK\1\2"


class Refused(ValueError):
    """The zip is whole, but holds what is not taken. Its text says what."""


class _Watched(io.FileIO):
    """Sees the list of files as `ZipFile` fetches it, in one read, before it spends seconds on it."""

    reading_index = True
    most_files: int | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if self.reading_index and (size or 0) > MAX_INDEX_BYTES:
            raise Refused(f"its list of files is larger than the limit of {MAX_INDEX_BYTES // MB} MB")
        data = super().read(size)
        if self.reading_index:
            require_within(data.count(_INDEX_ENTRY), 0, self.most_files)
        return data


def require_within(files: int, size: int, most_files: int | None = None) -> None:
    if files > (most_files := most_files or MAX_FILES):
        raise Refused(f"it holds more than the limit of {most_files:,} files")
    if size > MAX_BYTES:
        raise Refused(f"it holds {size // MB:,} MB, and the limit is {MAX_BYTES // MB} MB")


def _is_bomb(size: int, packed: int) -> bool:
    return size > max(ANY_RATIO_BYTES, packed * MAX_RATIO)


@contextmanager
def opened(path: Path, most_files: int | None = None) -> Iterator[ZipFile]:
    with _Watched(path) as file:
        file.most_files = most_files
        with ZipFile(file) as archive:
            file.reading_index = False
            yield archive


def refuse_escapes(members: Iterable[ZipInfo]) -> None:
    for member in members:
        name = member.filename
        if ".." in name.replace("\\", "/").split("/") or PureWindowsPath(name[:3]).anchor:
            raise Refused(f"the archive has a path that leads out of it: {name[:200]}")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise Refused(f"the archive has a link: {name[:200]}")


def markdown_in(archive: ZipFile, packed: int) -> dict[str, ZipInfo]:
    """Give the files to restore, by path. Raise `Refused` if the zip's index shows it to be unfit."""
    size = sum(member.file_size for member in archive.infolist())
    require_within(0, max(size, packed))
    if _is_bomb(size, packed):
        raise Refused(f"it unpacks to more than the limit of {MAX_RATIO} times its size")
    members = {member.filename: member for member in archive.infolist() if is_markdown(member.filename)}
    for path, member in members.items():
        if path.count("/") > MAX_DEPTH:
            raise Refused(f"its folders nest deeper than the limit of {MAX_DEPTH}")
        if member.file_size > MAX_MEMORY_FILE_BYTES:
            raise Refused(f"{path[:200]} is larger than the limit of {MAX_MEMORY_FILE_BYTES // MB} MB")
        parts = path.split("/")
        inside_a_file = any("/".join(parts[:end]) in members for end in range(1, len(parts)))
        if is_hidden(path) or inside_a_file or max(len(part.encode()) for part in parts) > 255:
            raise Refused(f"it holds {path[:200]}")
    return members


def unpack(archive: ZipFile, member: ZipInfo) -> bytes:
    # The other methods of packing take no notice of how much was asked for.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Refused(f"{member.filename[:200]} is packed in an unusual way")
    with archive.open(member) as file:
        # One byte more, so that the end is reached and its checksum compared.
        return file.read(member.file_size + 1)


def pack(files: Mapping[str, bytes], comment: bytes, method: int = ZIP_DEFLATED) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w", method) as archive:
        for path, raw in files.items():
            archive.writestr(path, raw)
        archive.comment = comment
    # A very repetitive world must not be mistaken for a bomb when it is restored.
    if _is_bomb(sum(map(len, files.values())), packed.tell()):
        return pack(files, comment, ZIP_STORED)
    return packed.getvalue()
