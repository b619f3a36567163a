"""How much RAM this process can really use: the machine's, or less inside a container."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple


class Ram(NamedTuple):
    total: int
    available: int
    # Whether the total is a control group's limit, as in a container.
    limited: bool = False


class _Controller(NamedTuple):
    mount: str
    limit: str
    usage: str
    # The line of `memory.stat` for page cache that the kernel gives back on demand.
    reclaimable: str


_VERSION_2 = _Controller("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file")
_VERSION_1 = _Controller(
    "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
)


def measure(root: Path = Path("/")) -> Ram:
    import psutil

    machine = psutil.virtual_memory()
    ram = Ram(machine.total, machine.available)
    for limit, used in _group_limits(root):
        if limit < machine.total:
            ram = Ram(min(ram.total, limit), min(ram.available, max(limit - used, 0)), limited=True)
    return ram


def _group_limits(root: Path) -> Iterator[tuple[int, int]]:
    """The limit and the use of this process's control group, and of each group above it."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        controller = _VERSION_1 if controllers else _VERSION_2
        group = PurePosixPath(path.lstrip("/"))
        for place in (group, *group.parents):
            folder = root / controller.mount / place
            limit, usage = _read(folder / controller.limit), _read(folder / controller.usage)
            if limit.isdigit():
                stat = dict(entry.split()[:2] for entry in _read(folder / "memory.stat").splitlines())
                yield int(limit), int(usage or 0) - int(stat.get(controller.reclaimable, 0))


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
