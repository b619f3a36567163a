"""Access keys. Only their hashes are kept, in the user's own folder, so a vault grants nobody access."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from pathlib import Path

from miniworld.config import config_dir
from miniworld.decoding import decoded
from miniworld.errors import UserError
from miniworld.world.fields import ROLES

_FORMAT = 1
_PREFIX = "mw_"
_MAX_FILE_BYTES = 8 * 2**20


@dataclass(frozen=True, slots=True)
class Key:
    sha256: str
    # Id and name must both match: another world put at this path may give the id to somebody else.
    character_id: int
    character: str
    created: str
    # For the guest of a game, who has no character until they come: their playthrough, and their role in it.
    playthrough: str = ""
    role: str = ""

    @property
    def id(self) -> str:
        return self.sha256[:8]

    def is_guests(self, name: str, playthrough: str | None = None) -> bool:
        is_there = self.playthrough and playthrough in (None, self.playthrough)
        return bool(is_there) and self.character.casefold() == name.casefold()


def digest(text: str) -> str:
    # A key is 160 random bits, so unlike a password it needs neither salt nor a slow hash.
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Keyring:
    """The keys of one vault. It reads the file again whenever another process has changed it."""

    def __init__(self, vault: Path) -> None:
        self._vault = os.path.normcase(vault.resolve())
        self.path = config_dir() / "keys" / f"{digest(self._vault)[:16]}.json"
        self._stamp: tuple[int, ...] | None = None
        self._keys: dict[str, Key] = {}

    def all(self) -> dict[str, Key]:
        """By hash."""
        try:
            status = self.path.stat()
            stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
            if status.st_size > _MAX_FILE_BYTES:
                raise UserError(
                    f"{self.path} is larger than {_MAX_FILE_BYTES // 2**20} MB, the most for keys."
                )
            if stamp != self._stamp:
                self._keys, self._stamp = self._parse(self.path.read_bytes()), stamp
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise UserError(f"Cannot read the keys in {self.path}: {error.strerror}.") from None
        return self._keys

    def add(
        self, character_id: int, character: str, playthrough: str = "", role: str = ""
    ) -> tuple[str, Key]:
        """The new secret, which nothing can show again, and its record."""
        secret = _PREFIX + secrets.token_hex(20)
        key = Key(digest(secret), character_id, character, date.today().isoformat(), playthrough, role)
        with self._editing() as keys:
            # A guest has one role, whichever of their keys they come by.
            keys[:] = [
                replace(old, role=role) if old.is_guests(character, playthrough) else old for old in keys
            ]
            keys.append(key)
        return secret, key

    def revoke(self, words: str) -> list[Key]:
        """Removes a key given by its id or in full, or else all the keys of the character with this name."""
        words = words.strip()
        with self._editing() as keys:
            gone = [key for key in keys if words.lower() == key.id or digest(words) == key.sha256]
            gone = gone or [key for key in keys if key.character.casefold() == words.casefold()]
            keys[:] = [key for key in keys if key not in gone]
        return gone

    def follow_rename(self, character_id: int, before: str, after: str) -> None:
        def renamed(key: Key) -> bool:
            return (key.character_id, key.character) == (character_id, before)

        if any(map(renamed, self.all().values())):
            with self._editing() as keys:
                keys[:] = [replace(key, character=after) if renamed(key) else key for key in keys]

    def _parse(self, content: bytes) -> dict[str, Key]:
        try:
            text, _ = decoded(content) or ("", "")
            stored = json.loads(text)
            if not isinstance(stored["format"], int | float):
                raise TypeError
            if stored["format"] != _FORMAT:
                raise UserError(f"The keys in {self.path} were written by a newer Miniworld.")
            names = [field.name for field in fields(Key)]
            keys = [Key(**{name: entry[name] for name in names if name in entry}) for entry in stored["keys"]]
            if any([*map(type, asdict(key).values())] != [str, int, *[str] * 4] for key in keys):
                raise TypeError
            if any(key.playthrough and key.role not in ROLES for key in keys):
                raise TypeError
        except (ValueError, TypeError, KeyError, RecursionError):
            raise UserError(f"{self.path} is damaged. Delete it, and add the keys again.") from None
        return {key.sha256: key for key in keys}

    @contextmanager
    def _editing(self) -> Iterator[list[Key]]:
        from filelock import FileLock

        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=10):
                self._stamp = None
                keys = list(self.all().values())
                yield keys
                stored = {"format": _FORMAT, "vault": self._vault, "keys": [asdict(key) for key in keys]}
                draft = self.path.with_suffix(".tmp")
                with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(json.dumps(stored, indent=1).encode() + b"\n")
                    file.flush()
                    # A revoked key must not come back after a power cut.
                    os.fsync(file.fileno())
                draft.replace(self.path)
        except OSError as error:
            raise UserError(f"Cannot save the keys in {self.path}: {error.strerror or error}.") from None
