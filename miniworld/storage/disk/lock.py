"""One writer to a world. The operating system holds the lock, so it ends with the process."""

from filelock import FileLock, Timeout

from miniworld.errors import UserError
from miniworld.storage.disk.files import PRIVATE, Folder

LOCK = f"{PRIVATE}/lock"


class VaultInUse(UserError):
    """Another process, or another world in this one, has the vault open."""


def acquire(folder: Folder) -> FileLock:
    folder.make_folder(PRIVATE)
    lock = FileLock(folder.locate(LOCK), blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise VaultInUse(
            f"{folder.root} is already open in another Miniworld. Close that one first, "
            "or play on a copy with --scratch."
        ) from None
    if not folder.exists(f"{PRIVATE}/.gitignore"):
        folder.write(f"{PRIVATE}/.gitignore", b"*\n")
    return lock
