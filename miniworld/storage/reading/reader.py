"""Brings a world level with its files: all of them at opening, and afterwards those that changed."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from miniworld.errors import UserError
from miniworld.storage.catalog import TRASH, Catalog, Record
from miniworld.storage.disk.faults import MAX_FILES, Fault, Unreadable
from miniworld.storage.disk.files import Folder, is_hidden, is_markdown
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import (
    MEMORIES,
    MEMORY_FILE,
    NOTES,
    WORLD_FILE,
    NewerFormat,
    refuse_newer,
)
from miniworld.storage.reading import doubles
from miniworld.storage.reading.intake import Intake, Origin
from miniworld.storage.sharing.sheets import CHANGES
from miniworld.storage.writing import trash
from miniworld.storage.writing.diary import Diary
from miniworld.world.components.memory import Memories

_CLOCK_GRAIN_NS = 3 * 10**9


def world_file(folder: Folder) -> str:
    """Its name as it is spelt in this folder."""
    if folder.exists(WORLD_FILE):
        return WORLD_FILE
    return next((entry.name for entry in folder.entries() if entry.name.lower() == WORLD_FILE), WORLD_FILE)


def require_world(folder: Folder) -> None:
    """Refuses a folder that this version must not touch, before anything is created in it."""
    try:
        raw = folder.content(world_file(folder))
    except Unreadable as error:
        raise UserError(str(error.at(WORLD_FILE))) from error
    if raw is None:
        raise UserError(f"{folder.root} has no {WORLD_FILE}. Make it a world with `miniworld init`.")
    refuse_newer(Document.salvage(raw))


def _read_root(catalog: Catalog, intake: Intake) -> bool:
    """True if every file must be looked at again."""
    path = world_file(catalog.folder)
    known = None if intake.opening else catalog.root.document
    raw, stamp, fault = b"", None, None
    try:
        raw, stamp = catalog.folder.read(path)
        if known and known.raw != raw and not raw.strip():
            raise Unreadable("The file is empty.", "Put its text back, or write `format: 1` in it.")
        document = known if known and known.raw == raw and not catalog.root.broken else Document(raw)
        refuse_newer(document)
    except (FileNotFoundError, NewerFormat) as error:
        cause = str(error) if isinstance(error, NewerFormat) else "The file is missing."
        if intake.opening:
            raise UserError(cause) from error
        catalog.suspended = True
        catalog.set_faults(
            catalog.root.path, [Fault(path, 1, cause, "Files are left alone until it is put back.")]
        )
        return False
    except Unreadable as error:
        fault, document = error.at(path), known or catalog.fallback(path, raw)
    was_suspended, catalog.suspended = catalog.suspended, False
    remapped = intake.read_root(path, document, stamp, bool(fault))
    if fault:
        catalog.set_faults(path, [fault])
    return remapped or was_suspended


def every_path(catalog: Catalog) -> Iterator[str]:
    """The files that may matter. Among a person's own notes, only mapped ones do."""
    layout = catalog.layout
    if layout.tags or layout.folders:
        yield from catalog.folder.walk()
        return
    for entry in catalog.folder.entries():
        if layout.type_by_path(f"{entry.name}/x.md"):
            yield from [entry.name] if entry.is_symlink() else catalog.folder.walk(entry.name)


def _within_limit(catalog: Catalog) -> list[str]:
    paths, room, uncounted = [], MAX_FILES, tuple(f"{catalog.spelt(tree)}/" for tree in (NOTES, MEMORIES))
    for path in every_path(catalog):
        paths.append(path)
        room -= not path.startswith(uncounted)
        if room < 0:
            raise UserError(
                f"{catalog.folder.root} has more than {MAX_FILES:,} files to read. Move some out."
            )
    return paths


def all_paths(catalog: Catalog, diary: Diary) -> set[str]:
    """Every path that might have changed, for when the watcher cannot say."""
    catalog.survey_folders()
    sheets = (*catalog.folder.walk(CHANGES), *(sheet.path for sheet in catalog.changes.sheets))
    return {*sheets, *every_path(catalog), *catalog.files, *catalog.faults, *diary.known_files()}


def not_as_seen(catalog: Catalog, diary: Diary, paths: set[str]) -> set[str]:
    """Leaves out the files that hold what we last read or wrote."""
    known_in: dict[str, list[str]] = {}
    for known in diary.known_files() if not all(map(is_markdown, paths)) else ():
        known_in.setdefault(known.rpartition("/")[0], []).append(known)

    sheets = {sheet.path: sheet.stamp for sheet in catalog.changes.sheets}

    def differs(path: str) -> bool:
        if path in sheets:
            return catalog.folder.stamp(path) != sheets[path]
        if path == CHANGES:
            return {each: catalog.folder.stamp(each) for each in catalog.folder.walk(path)} != sheets
        if catalog.layout.type_by_path(path) == MEMORY_FILE and is_markdown(path):
            return diary.has_changed(path)
        if not is_markdown(path) and catalog.layout.type_by_path(f"{path}/x.md") == MEMORY_FILE:
            # We make a character's folder at their first save, so it has changed only if its files have.
            inside = {*catalog.folder.walk(path), *known_in.get(path, ())} if path.count("/") == 1 else ()
            return not inside or any(map(diary.has_changed, inside))
        record = catalog.files.get(path)
        if record is None or record.document is None or record.broken or catalog.suspended:
            return True
        # Two writes within one tick of the file system's clock have one stamp.
        stamp = catalog.folder.stamp(path)
        if stamp and stamp == record.stamp and time.time_ns() - stamp[0] > _CLOCK_GRAIN_NS:
            return False
        with suppress(Unreadable):
            return catalog.folder.content(path) != record.document.raw
        return True

    return set(filter(differs, paths))


def world_paths(catalog: Catalog) -> set[str]:
    """The files that are part of the world, as against a person's own."""
    folder = catalog.folder
    sheets = (sheet.path for sheet in catalog.changes.sheets)
    return {*catalog.files, *sheets, *folder.walk(catalog.spelt(MEMORIES))}


def load(catalog: Catalog, *, may_write: bool) -> None:
    intake = Intake(catalog, Origin.OPENING)
    _read_root(catalog, intake)
    catalog.survey_folders()
    attachments = intake.read_objects(_within_limit(catalog))
    trashed = {entry.name for entry in catalog.folder.entries(TRASH)} if may_write else ()
    for record in intake.roster.housed if trashed else ():
        if str(record.id) in trashed and not catalog.has_home(record.key):
            trash.return_homes(catalog, record)
            attachments += catalog.folder.walk(catalog.home(NOTES, record.key))
    intake.read_attachments(attachments)
    intake.merge()
    doubles.note_strays(catalog)
    world = catalog.world
    for id, key, value in intake.edit.puts:
        world.put(id, key, value)
    for known in list(catalog.ledger.known.values()):
        if known.id not in catalog.objects:
            catalog.ledger.note(known._replace(path=""))


def load_memories(catalog: Catalog, diary: Diary) -> None:
    world = catalog.world
    for character in world.all_with(Memories):
        if recent := diary.recent_of(character.id):
            world.recent[character.id].extend(recent)
            world.next_event = max(world.next_event, max(memory.id or 0 for memory in recent) + 1)


def _expand(catalog: Catalog, diary: Diary, paths: Iterable[str]) -> set[str]:
    """A folder that came, went or moved stands for all that is or was in it."""
    files = {path for path in paths if path and not is_hidden(path)}
    folders = {path for path in files if not is_markdown(path)}
    if folders:
        catalog.survey_folders()
        inside = tuple(folder + "/" for folder in folders)
        files.update(path for folder in folders for path in catalog.folder.walk(folder))
        known = (*catalog.files, *catalog.faults, *diary.known_files())
        files.update(path for path in known if path.startswith(inside))
    return {
        path
        for path in files
        if is_markdown(path) or (catalog.folder.root / path).is_symlink() or path in catalog.faults
    }


def absorb(
    catalog: Catalog,
    diary: Diary,
    paths: Iterable[str],
    reread: Iterable[Record],
    origin: Origin,
    ancestors: Mapping[str, Document] | None,
) -> Intake:
    intake = Intake(catalog, origin, ancestors)
    everything = _read_root(catalog, intake)
    if catalog.suspended:
        return intake
    files = _expand(catalog, diary, [*paths, *([*every_path(catalog), *catalog.files] if everything else [])])
    attachments = intake.read_objects(files | doubles.known_copies(catalog))
    arrived = intake.roster.housed
    for record in intake.roster.deleted:
        trash.keep_deleted(catalog, record)
    for record in arrived if origin is not Origin.RESTORE else ():
        trash.return_homes(catalog, record)
    intake.read_attachments(attachments)
    intake.merge(reread)
    doubles.note_strays(catalog)
    owners, diary.returned = {record.id for record in arrived} | diary.returned, set()
    owners.update(record.id for record in intake.roster.moved if record.key)
    for path in filter(diary.has_changed, sorted(intake.memory_files)):
        if (owner := catalog.owner_of(path)) is not None:
            diary.notice_edit(path, owner, trust_latest=origin is not Origin.EDITOR)
            owners.add(owner)
    for owner in sorted(owners):
        recent = diary.recent_of(owner)
        if [(m.id, m.text) for m in recent] != [(m.id, m.text) for m in catalog.world.recent.get(owner, ())]:
            intake.edit.recent[owner] = recent
            intake.note_memories(recent)
    return intake
