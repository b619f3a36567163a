"""The socket through which a vault's owner joins it while it is open.

Its address follows from the identity of the folder and from nothing inside it, so a vault cannot point
anybody elsewhere. Nor does it depend on the environment, which MCP hosts strip from what they start.
"""

import asyncio
import hashlib
import hmac
import json
import os
import secrets
import stat
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import platformdirs

from miniworld.gateways.wire.protocol import LARGEST_FRAME, Channel, LineDead, StreamChannel

Accept = Callable[[Channel], None]
_SECRET_SECONDS = 5.0


def _label(vault: Path) -> str:
    """Short, since a socket's path may have about 100 bytes, and the same by any link or spelling."""
    status = vault.stat()
    identity = f"{status.st_dev}:{status.st_ino or os.path.normcase(vault.resolve())}"
    return hashlib.sha256(os.fsencode(identity)).hexdigest()[:24]


class UnixDoor:
    """A Unix socket in a folder that only this user can enter."""

    def __init__(self, vault: Path) -> None:
        shared = Path("/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir())
        self.path = shared / f"miniworld-{os.getuid()}" / f"{_label(vault)}.sock"

    def _check_folder(self) -> None:
        folder = self.path.parent
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise PermissionError(f"{folder} is not a folder that is yours alone; remove it")

    @asynccontextmanager
    async def listening(self, accept: Accept) -> AsyncIterator[None]:
        self._check_folder()
        # It replaces a socket that a crash left behind. The vault's lock shows that none is in use.
        server = await asyncio.start_unix_server(
            lambda reader, writer: accept(StreamChannel(reader, writer)), self.path, limit=LARGEST_FRAME
        )
        try:
            self.path.chmod(0o600)
            yield
        finally:
            server.close()
            with suppress(OSError):
                self.path.unlink()

    async def dial(self) -> Channel:
        self._check_folder()
        return StreamChannel(*await asyncio.open_unix_connection(self.path, limit=LARGEST_FRAME))


class LoopbackDoor:
    """For Windows: a loopback port, where each end proves that it has read a file in the user's profile."""

    def __init__(self, vault: Path) -> None:
        self.path = platformdirs.user_state_path("miniworld", False) / "open" / f"{_label(vault)}.json"

    @asynccontextmanager
    async def listening(self, accept: Accept) -> AsyncIterator[None]:
        password, countersign = secrets.token_hex(20), secrets.token_hex(20)

        async def challenge(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            if await _heard(reader, password):
                writer.write(countersign.encode())
                accept(StreamChannel(reader, writer))
            else:
                writer.close()

        server = await asyncio.start_server(challenge, "127.0.0.1", 0, limit=LARGEST_FRAME)
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.write_text(json.dumps([server.sockets[0].getsockname()[1], password, countersign]))
            yield
        finally:
            server.close()
            with suppress(OSError):
                self.path.unlink()

    async def dial(self) -> Channel:
        try:
            port, password, countersign = json.loads(self.path.read_bytes())
        except ValueError:  # It is being written at this moment.
            raise LineDead from None
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=LARGEST_FRAME)
        writer.write(password.encode())
        # After a crash, the port may be some other program's.
        if not await _heard(reader, countersign):
            writer.close()
            raise LineDead
        return StreamChannel(reader, writer)


async def _heard(reader: asyncio.StreamReader, secret: str) -> bool:
    try:
        async with asyncio.timeout(_SECRET_SECONDS):
            return hmac.compare_digest(await reader.readexactly(len(secret)), secret.encode())
    except (OSError, EOFError):
        return False


def door_of(vault: Path) -> UnixDoor | LoopbackDoor:
    return LoopbackDoor(vault) if sys.platform == "win32" else UnixDoor(vault)
