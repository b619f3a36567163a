"""Fails one session at each of its steps on disk, and checks what the next start makes of it."""

import asyncio
import errno
import io
import os
import re
import shutil
from collections import Counter
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from random import Random
from unittest.mock import patch
from zipfile import ZipFile

from benchmarks.faults.disk import NEED_ROOM, Disk, Image, lay_out, photograph
from benchmarks.faults.samples import at_once
from benchmarks.faults.sessions import FIRST_WORLD, Host, Past, Session, assert_same, broken_files, state_of
from miniworld.storage.disk.files import Folder
from miniworld.storage.past.lines import JOURNAL
from miniworld.storage.past.tail import DAMAGED

STEPS = 7
# One in so many crashes is followed by a fault at each step of its recovery, or by damage to the journal.
NESTED, DAMAGED_TOO = 40, 8
KILL, TORN, POWER, FULL, FAULTY, DESTROYED = (
    "kill", "torn write", "power cut", "full disk", "I/O error", "journal destroyed",
)  # fmt: skip
_CODES = {FULL: errno.ENOSPC, FAULTY: errno.EIO}


@dataclass
class Wreck:
    kind: str
    where: str
    image: Image
    past: Past
    # The states that the world may be found in, the latest last.
    allowed: list
    # After a power cut, the last entry that was promised to be safe. Later ones may be reported lost.
    safe_entry: int | None = None


class Trials:
    """`share` is the part of the faults to try, chosen at random."""

    def __init__(self, scratch, share=1.0):
        self._scratch, self._share, self._numbers = scratch.resolve(), share, count()
        self.tried, self.failures = Counter(), []
        self.reported = 0

    async def run(self, seed, sessions):
        """Try some sessions on one world. Each starts from what the one before left."""
        image, past, self._chance = FIRST_WORLD, Past(), Random(seed)
        with patch.object(asyncio, "to_thread", at_once):
            for name in (f"{seed}v{visit}" for visit in range(sessions)):
                start = Wreck("", f"session {name}", image, past, [])
                try:
                    image, past = await self._explore(start, name, STEPS)
                except AssertionError as error:
                    self.failures.append(f"no fault in {start.where}: {error!r}")
                    return

    def _is_chosen(self):
        return self._chance.random() < self._share

    @contextmanager
    def _trial(self, kind, where):
        self.tried[kind] += 1
        try:
            yield
        except Exception as error:  # noqa: BLE001 - a traceback is a finding like any other
            self.failures.append(f"{kind} in {where}: {error!r}")

    @asynccontextmanager
    async def _session(self, start, name, before):
        root = self._scratch / str(next(self._numbers))
        disk = Disk(root, start.image, before)
        session = Session(root, disk, start.past.copy(), name)
        try:
            with disk.mounted():
                yield session
        finally:
            session.kill()
            shutil.rmtree(root)

    async def _explore(self, start, name, steps):
        """Play a session with no fault, noting each step on disk. Then fail it at each of those."""
        is_recovery = bool(start.allowed)
        ends_closed = not is_recovery and Random(name).random() < 0.5
        moments, states, story, entries = [], [], [], []

        def look(step):
            images = {KILL: session.disk.after_kill(), POWER: session.disk.after_power_cut(self._chance)}
            if step.torn:
                images[TORN] = session.disk.after_kill(step.torn)
            moments.append((number, step, images, session.past.copy(), safe, session.edited))

        async with self._session(start, name, look) as session:
            safe = 0
            for number in range(steps):
                await session.step(number, last=ends_closed and number == steps - 1)
                states.append(state_of(session.host.store) if session.host else states[-1])
                story.append(session.did)
                entries.append(session.host.store.journal.position.entries if session.host else entries[-1])
                safe = number if session.synced else safe
            end = session.disk.after_kill()
            real = photograph(session.root)
            assert {**end, ".miniworld/lock": None} == {**real, ".miniworld/lock": None}, "A write was missed"
        seen = []
        for index, (number, step, images, past, safe, edited) in enumerate(moments):
            where = f"{start.where}, {story[: number + 1]}, {step.call} {step.path} (step {index})"
            for kind, image in images.items():
                first = number if edited else min(safe, number) if kind == POWER else max(number - 1, 0)
                allowed = start.allowed or states[first : number + 1]
                safe_entry = (
                    entries[first - edited] if kind == POWER and not is_recovery else start.safe_entry
                )
                wreck = Wreck(kind, where, image, past, allowed, safe_entry)
                if (image, first) not in seen and self._is_chosen():
                    await self._try(wreck, is_recovery)
                seen = [*seen[-20:], (image, first)]
            for kind in (FULL, FAULTY) if step.call in NEED_ROOM else (FAULTY,):
                if self._is_chosen():
                    with self._trial(kind + " in recovery" * is_recovery, where):
                        await self._fail_at(start, name, steps, ends_closed, index, kind, states)
        return end, session.past

    async def _try(self, wreck, is_recovery):
        with self._trial(wreck.kind + " in recovery" * is_recovery, wreck.where):
            await self._recover(wreck)
            if not is_recovery and self._chance.randrange(NESTED) == 0:
                await self._explore(
                    replace(wreck, where=f"recovery from {wreck.kind} in {wreck.where}"), "", 1
                )
        if wreck.kind == KILL and not is_recovery and self._chance.randrange(DAMAGED_TOO) == 0:
            await self._destroy(wreck)

    async def _fail_at(self, start, name, steps, ends_closed, index, kind, states):
        """A full disk stays full to the end of the session's step. An I/O error happens once."""
        taken, failing = count(), False

        def fail(step):
            nonlocal failing
            is_due = next(taken) == index
            failing |= is_due
            if is_due or (failing and kind == FULL and step.call in NEED_ROOM and not healed):
                raise OSError(_CODES[kind], os.strerror(_CODES[kind]))

        healed = False
        async with self._session(start, name, fail) as session:
            for number in range(steps):
                await session.step(number, last=ends_closed and number == steps - 1)
                if failing:
                    break
            healed, where = True, f"then {session.did}"
            allowed = start.allowed or [states[number]]
            if session.host and not start.allowed:
                live = state_of(session.host.store)
                if session.ok or not session.did.startswith("restore"):
                    before = [] if session.ok else [states[number - 1]]
                    assert_same(live, [*before, states[number]], f"{where}: it was half done")
                allowed = [states[number]] if session.edited else [states[number], live]
                allowed = allowed if session.edited or session.did.startswith("restore") else [live]
            image = session.disk.after_kill()
            if self._chance.random() < 0.6:
                image, allowed, where = await self._go_on(session, number, allowed, where)
        await self._recover(Wreck(kind, where, image, session.past, allowed, start.safe_entry))

    async def _go_on(self, session, number, allowed, where):
        """The disk works again. Play on and save, after which a power cut must cost nothing."""
        if session.host is None:
            await session.open()
            if not session.host.store.losses:
                assert_same(state_of(session.host.store), allowed, f"{where}, and opened again")
        await session.step(number + 100)
        where += f", then {session.did}"
        session.mend()
        await session.attempt(session.save)
        assert session.ok, f"{where}: it did not get over the fault: {session.did}"
        return session.disk.after_power_cut(self._chance), [state_of(session.host.store)], where

    @asynccontextmanager
    async def _started(self, image):
        root = self._scratch / str(next(self._numbers))
        lay_out(image, root)
        try:
            with patch.object(os, "fsync", lambda descriptor: None):
                host = await Host(root).start()
                try:
                    yield host
                finally:
                    host.store.release()
        finally:
            shutil.rmtree(root)

    async def _recover(self, wreck):
        async with self._started(wreck.image) as host:
            said = " ".join(map(str, host.store.losses))
            lost = [int(number) for number in re.findall(r"\(entr(?:y|ies) (\d+)", said)]
            if said:
                assert wreck.safe_entry is not None, f"{wreck.where}: a false alarm: {said}"
                assert all(number > wreck.safe_entry for number in lost), f"{wreck.where}: {said}"
            # Entries that came after a hole are kept, which gives a world that never was.
            if " and before " not in said:
                assert_same(state_of(host.store), wreck.allowed, wreck.where)
            await self._require_saved(host, wreck)

    async def _require_saved(self, host, wreck):
        """Once closed, the markdown alone must hold the world, and every mark must be in some file."""
        root, state = host.hub.path, state_of(host.store)
        for path, raw in broken_files(Folder(root)).items():
            (root / path).write_bytes(raw)
        await host.vault.refresh()
        await host.vault.stop()
        assert not host.store.has_unsaved, f"{wreck.where}: it cannot be saved: {host.store.faults}"
        again = Host(root)
        again.store.load()
        assert_same(state_of(again.store), [state], f"{wreck.where}: the files differ")
        texts = [path.read_bytes() for path in root.rglob("*.md")] if wreck.past.marks else []
        zips = {path: data for path, data in wreck.image.items() if path.endswith(".zip")}
        for zipped in (ZipFile(io.BytesIO(data)) for data in zips.values()):
            texts += map(zipped.read, zipped.namelist())
        lost = [mark for mark in wreck.past.marks if not any(mark.encode() in text for text in texts)]
        lost += [name for name in wreck.past.snapshots if f".miniworld/snapshots/{name}.zip" not in zips]
        assert not lost, f"{wreck.where}: {lost} cannot be found"

    async def _destroy(self, wreck):
        """Damage the newest journal file. Whatever that costs must be said, and the file kept."""
        if not (files := sorted(path for path in wreck.image if re.match(rf"{JOURNAL}/\d", path))):
            return
        chance, image = self._chance, dict(wreck.image)
        raw = image.pop(files[-1])
        lines = raw.splitlines(keepends=True)
        at, line = chance.randrange(len(lines[0]) * (len(lines) > 1), len(raw)), chance.randrange(len(lines))
        how, damaged = chance.choice(
            [
                ("deleted", None),
                ("emptied", b""),
                ("garbled", raw[:at] + chance.randbytes(30) + raw[at + 30 :]),
                ("zeroed", raw[:at] + bytes(len(raw[at : at + 512])) + raw[at + 512 :]),
                ("cut after a line", b"".join(lines[:line])),
                ("short of a line", b"".join(lines[:line] + lines[line + 1 :])),
            ]
        )
        image |= {} if damaged is None else {files[-1]: damaged}
        with self._trial(DESTROYED, f"{wreck.where}, {how}"):
            async with self._started(image) as host:
                if not host.store.losses:
                    assert_same(state_of(host.store), wreck.allowed, "nothing was said")
                else:
                    self.reported += 1
                    assert str(host.store.losses[0]) in host.hub.status["vault"]["text"]
                    if how in ("garbled", "zeroed"):
                        assert damaged in map(
                            type(host.hub.path).read_bytes, (host.hub.path / DAMAGED).iterdir()
                        )
                await self._require_saved(host, wreck)
