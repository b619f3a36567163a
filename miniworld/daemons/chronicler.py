"""Chronicler: tells the journal's stories to whoever asks, in a thread, so that the world does not wait."""

import asyncio
from functools import partial

from miniworld.chronicle.account import AWAY, Desk, regards_of, write_account
from miniworld.chronicle.forms.note import as_markdown, write_note
from miniworld.chronicle.log.annals import Annals
from miniworld.chronicle.retelling import retell
from miniworld.chronicle.shapes import Account, Story
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.errors import UserError
from miniworld.models.protocol import Priority
from miniworld.storage.vault import Vault
from miniworld.world.world import ROOT_ID


class Chronicler:
    """It has no tasks to start, and reads nothing until it is asked."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._world = vault, vault.world
        self._annals = Annals(vault.folder)
        # One account at a time, or a crowd of readers would take the world's share of the processor.
        self._turn = asyncio.Lock()

    async def account(self, desk: Desk, span: str = "", about: int | None = None, most: int = 0) -> Account:
        async with self._turn:
            account = await asyncio.to_thread(write_account, self._annals, desk, span, about, most)
        # Regard is known only as it stands, which says nothing of an earlier day.
        is_past = account["span"] in account["days"][:-1]
        if not (is_past or desk.is_barred or span == AWAY):
            account["regards"] = regards_of(self._world, desk.reader, account)
        return account

    def markdown(self, account: Account) -> str:
        return as_markdown(account, self._vault.catalog.links.write)

    def keep(self, account: Account, *, in_full: bool = False) -> str:
        """Write a day's note, and say where it is: in the vault, or `in_full` on the machine."""
        if not account["span"][0].isdigit():
            raise UserError("A note tells of one day. Name one, such as 2026-06-05, or none for the latest.")
        if not account["stories"]:
            raise UserError(f"No note was written for {account['title']}. {account['remark']}")
        with self._vault.writing("No note was written"):
            path, edited = write_note(self._vault.catalog, account, self.markdown(account))
        wrote = f"Wrote {self._vault.folder.root / path if in_full else path}"
        return f"{edited} has been edited, so it is left alone. {wrote}" if edited else wrote

    async def retold(self, shoggoth: Shoggoth, story: Story) -> tuple[str, str]:
        """Give a model's retelling, and that model's name. It may raise `ModelError`."""
        names = {obj.name for obj in self._world.objects.values() if obj.id != ROOT_ID}
        work = partial(retell, prompt=self._world.text("prompt:retell"), story=story, names=names)
        await shoggoth.warm_up()
        return await shoggoth.submit("chronicle", work, priority=Priority.PERSON)
