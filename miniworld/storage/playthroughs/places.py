"""Where a game's playthroughs lie. Each is an ordinary vault, inside the folder that git ignores."""

import os
import shutil
import tempfile
from pathlib import Path

from miniworld.errors import UserError
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, fold, safe_stem
from miniworld.storage.markdown.codec import lookup
from miniworld.storage.markdown.document import Document
from miniworld.storage.playthroughs.edition import EDITION, Edition, read_source
from miniworld.storage.reading.reader import require_world, world_file
from miniworld.world.settings import read_setting

PLAYTHROUGHS = f"{PRIVATE}/playthroughs"
#: The playthrough of whoever opens the folder.
MAIN = "main"
_LONGEST_NAME = 60


def is_game(vault: Path) -> bool:
    folder = Folder(vault)
    try:
        raw = folder.content(world_file(folder)) or b""
    except Unreadable:
        return False
    try:
        document = Document(raw)
    except Unreadable:
        # While world.md is broken, play must not fall through to the source.
        if folder.exists(PLAYTHROUGHS):
            return True
        document = Document.salvage(raw)
    settings = lookup(document.data, "settings")
    return isinstance(settings, dict) and bool(read_setting(settings, "game")) and not source_of(vault)


def is_source(vault: Path) -> bool:
    """Tell a game's own folder from a copy of it, such as `eval` plays on, which has no playthroughs."""
    return Folder(vault).exists(PLAYTHROUGHS) and is_game(vault)


def source_of(folder: Path) -> Path | None:
    """Give the game that this is a playthrough of. Its place says so: no file may name another folder."""
    folder = folder.resolve()
    return folder.parents[2] if "/".join(folder.parts[-3:-1]) == PLAYTHROUGHS else None


def plain_name(name: str) -> str:
    """Give a playthrough's name as its folder has it."""
    plain = fold(" ".join(name.split()))
    if plain != safe_stem(plain) or len(plain) > _LONGEST_NAME:
        raise UserError(
            f"{name[:80]!r} cannot name a playthrough. Use up to {_LONGEST_NAME} letters, digits and spaces."
        )
    return plain


def _place(vault: Path, name: str | None, source: bool) -> Path | None:
    if source and name is not None:
        raise UserError("Choose either a playthrough or the source.")
    if source or not is_game(vault):
        if name is not None:
            raise UserError(f"{vault} has no playthroughs, since its settings do not say `game: on`.")
        return None
    return Folder(vault).locate(f"{PLAYTHROUGHS}/{plain_name(MAIN if name is None else name)}")


def folder_as_played(vault: Path, name: str | None = None, *, source: bool = False) -> Path:
    """Give the folder to read for the present state of a world. Nothing is made."""
    place = _place(vault, name, source)
    if place and place.is_dir():
        return place
    if name is not None:
        known = ", ".join(sorted(entry.name for entry in Folder(vault).entries(PLAYTHROUGHS))[:20])
        raise UserError(f'There is no playthrough called "{name}". There are: {known or "none"}')
    return vault


def folder_to_play(vault: Path, name: str | None = None, *, source: bool = False) -> Path:
    """Give the folder to open: the vault itself, or for a game a playthrough, which is begun if need be."""
    place = _place(vault, name, source)
    if source and is_game(vault):
        require_world(game := Folder(vault))
        game.make_folder(PLAYTHROUGHS)
    elif place and not place.is_dir():
        require_world(game := Folder(vault))
        try:
            _begin(game, place)
        except OSError as error:
            raise UserError(
                f"No playthrough can be begun in {place.parent}: {error.strerror or error}. "
                "Free some space or make the folder writable, or play a copy with --scratch."
            ) from error
    return place or vault


def _begin(source: Folder, place: Path) -> None:
    """Copy the game beside its place and then move it in, so that half a copy is never played."""
    source.make_folder(PLAYTHROUGHS)
    if not source.exists(f"{PRIVATE}/.gitignore"):
        source.write(f"{PRIVATE}/.gitignore", b"*\n")
    edition = Edition(read_source(source, {})[0])
    draft = Folder(Path(tempfile.mkdtemp(prefix=".", dir=place.parent)))
    try:
        for path, raw in {**edition.files, EDITION: edition.encoded()}.items():
            draft.write(path, raw)
        os.rename(draft.root, place)
        source.sync_names(PLAYTHROUGHS)
    except OSError:
        shutil.rmtree(draft.root, ignore_errors=True)
        if not place.is_dir():  # Otherwise another program has just begun it.
            raise
