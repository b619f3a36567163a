"""A disk that knows what has been synced, and can fail at any step.

The files are real. Every call that changes them is also applied to a model, which gives the folder as a
kill or a power cut would leave it. The model promises little:

- Bytes outlive a power cut only once their file is synced. Before that, any first part of them may
  arrive, with a stretch of zeros in it.
- A new, changed or removed name outlives one only once its folder is synced. Before that, each folder
  keeps any first part of its changes. A rename is whole or not at all.
- A sync that fails drops the bytes for good, and the next reports success, as on Linux.
"""

import errno
import os
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

# What a folder holds, by path. A folder inside it has None.
Image = dict[str, bytes | None]
CALLS = ("open", "write", "ftruncate", "fsync", "replace", "rename", "unlink", "mkdir", "rmdir")
NEED_ROOM = ("create", "write", "mkdir")
_REAL = {name: getattr(os, name) for name in CALLS}


@dataclass(eq=False)
class File:
    data: bytes = b""
    synced: bytes = b""
    # The spans that a failed sync has dropped.
    dropped: list[tuple[int, int]] = field(default_factory=list)

    def storable(self):
        data = bytearray(self.data)
        for start, end in self.dropped:
            data[start:end] = bytes(len(data[start:end]))
        return bytes(data)

    def after_power_cut(self, chance):
        data = self.storable()
        if not data.startswith(self.synced):
            return chance.choice([self.synced, data])
        kept, hole, end = len(self.synced), *sorted(chance.randint(len(self.synced), len(data)) for _ in "ab")
        holed = data[:kept] + bytes(hole - kept) + data[hole:]
        return chance.choice([self.synced, self.synced, data[:end], holed, data])


@dataclass(eq=False)
class Directory:
    names: dict = field(default_factory=dict)
    synced: dict = field(default_factory=dict)


class Step(NamedTuple):
    call: str
    path: str
    # For a write: the file, and what it would hold if only half of the write arrived.
    torn: tuple[File, bytes] | None = None


def lay_out(image, root):
    root.mkdir()
    for path, data in image.items():
        (root / path).mkdir() if data is None else (root / path).write_bytes(data)


def photograph(root):
    paths = {path.relative_to(root).as_posix(): path for path in sorted(root.rglob("*"))}
    return {name: None if path.is_dir() else path.read_bytes() for name, path in paths.items()}


class Disk:
    """`before` is called ahead of each step, and may raise OSError to make it fail."""

    def __init__(self, root: Path, image: Image, before):
        lay_out(image, root)
        self._prefix, self._before, self._top = f"{root}{os.sep}", before, Directory()
        self._descriptors = {}
        # Each change of names that is not synced, as (folder, name, what it now names or None) for each.
        self._pending = []
        for path, data in image.items():
            folder, name = self._place(path)
            folder.names[name] = folder.synced[name] = Directory() if data is None else File(data, data)

    @contextmanager
    def mounted(self):
        with ExitStack() as exits:
            for name in CALLS:
                exits.enter_context(patch.object(os, name, getattr(self, f"_{name}")))
            yield self

    @contextmanager
    def faultless(self):
        """For the steps of a person's editor, which are not ours to fail."""
        with patch.object(self, "_before", lambda step: None):
            yield

    def after_kill(self, torn=None) -> Image:
        return self._image(
            lambda folder: folder.names, lambda f: torn[1] if torn and f is torn[0] else f.data
        )

    def after_power_cut(self, chance) -> Image:
        tables, stopped = {}, set()
        for change in self._pending:
            folders = {folder for folder, _, _ in change}
            if folders & stopped or chance.random() < 0.4:
                stopped |= folders
                continue
            for folder, name, node in change:
                _bind(tables.setdefault(folder, dict(folder.synced)), name, node)
        return self._image(
            lambda folder: tables.get(folder, folder.synced), lambda f: f.after_power_cut(chance)
        )

    def _image(self, names_of, content_of):
        image, waiting = {}, [("", self._top)]
        while waiting:
            prefix, folder = waiting.pop()
            for name, node in names_of(folder).items():
                image[prefix + name] = content_of(node) if isinstance(node, File) else None
                if isinstance(node, Directory):
                    waiting.append((f"{prefix}{name}/", node))
        return image

    def _inside(self, path, dir_fd=None):
        """The path within the model, or None for any other. The lock holds nothing and is left out."""
        if dir_fd is not None:
            return f"{self._descriptors[dir_fd][0]}/{path}" if dir_fd in self._descriptors else None
        path = os.fspath(path) + os.sep
        is_ours = path.startswith(self._prefix) and not path.endswith(f"{os.sep}lock{os.sep}")
        return path.removeprefix(self._prefix).strip(os.sep).replace(os.sep, "/") if is_ours else None

    def _place(self, path):
        folder, _, name = path.rpartition("/")
        return self._node(folder), name

    def _node(self, path):
        node = self._top
        for name in filter(None, path.split("/")):
            node = node.names.get(name) if isinstance(node, Directory) else None
        return node

    def _name(self, *bindings):
        change = [(*self._place(path), node) for path, node in bindings]
        for folder, name, node in change:
            _bind(folder.names, name, node)
        self._pending.append(change)

    def _open(self, path, flags, mode=0o777, *, dir_fd=None):
        inside = self._inside(path, dir_fd)
        creates = inside is not None and flags & os.O_CREAT and self._node(inside) is None
        if creates:
            self._before(Step("create", inside))
        descriptor = _REAL["open"](path, flags, mode, dir_fd=dir_fd)
        if creates:
            self._name((inside, File()))
        self._descriptors.pop(descriptor, None)
        if inside is not None:
            self._descriptors[descriptor] = (inside, self._node(inside), flags & os.O_APPEND)
        return descriptor

    def _write(self, descriptor, data):
        if descriptor not in self._descriptors:
            return _REAL["write"](descriptor, data)
        path, file, appends = self._descriptors[descriptor]
        at = len(file.data) if appends else os.lseek(descriptor, 0, os.SEEK_CUR)

        def holding(part):
            return file.data[:at] + part + file.data[at + len(part) :]

        half = data[: len(data) // 2]
        try:
            self._before(Step("write", path, (file, holding(half))))
        except OSError:
            file.data = holding(half[: _REAL["write"](descriptor, half)])
            raise
        file.data = holding(data)
        return _REAL["write"](descriptor, data)

    def _ftruncate(self, descriptor, size):
        if descriptor in self._descriptors:
            path, file, _ = self._descriptors[descriptor]
            self._before(Step("truncate", path))
            file.data = file.data[:size]
            file.dropped = [(start, min(end, size)) for start, end in file.dropped]
        _REAL["ftruncate"](descriptor, size)

    def _fsync(self, descriptor):
        if descriptor < 0:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        path, node, _ = self._descriptors[descriptor]
        try:
            self._before(Step("sync", path))
        except OSError:
            if isinstance(node, File):
                node.dropped.append((len(node.synced), len(node.data)))
            raise
        if isinstance(node, File):
            node.synced = node.storable()
            return
        folders, stored = {node}, []
        for change in reversed(self._pending):
            if any(folder in folders for folder, _, _ in change):
                folders.update(folder for folder, _, _ in change)
                stored.insert(0, change)
        for folder, name, named in (binding for change in stored for binding in change):
            _bind(folder.synced, name, named)
        self._pending = [change for change in self._pending if not any(change is each for each in stored)]

    def _replace(self, source, target):
        old, new = self._inside(source), self._inside(target)
        if old is not None:
            self._before(Step("rename", new))
        _REAL["replace"](source, target)
        if old is not None:
            self._name((old, None), (new, self._node(old)))

    _rename = _replace

    def _change(self, call, path, node, *arguments, dir_fd=None):
        inside = self._inside(path, dir_fd)
        takes_effect = inside is not None and (self._node(inside) is None) != (node is None)
        if takes_effect:
            self._before(Step(call, inside))
        _REAL[call](path, *arguments, dir_fd=dir_fd)
        if takes_effect:
            self._name((inside, node))

    def _unlink(self, path, *, dir_fd=None):
        self._change("unlink", path, None, dir_fd=dir_fd)

    def _rmdir(self, path, *, dir_fd=None):
        self._change("rmdir", path, None, dir_fd=dir_fd)

    def _mkdir(self, path, mode=0o777, *, dir_fd=None):
        self._change("mkdir", path, Directory(), mode, dir_fd=dir_fd)


def _bind(names, name, node):
    if node is None:
        names.pop(name, None)
    else:
        names[name] = node
