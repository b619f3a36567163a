"""Every bundled game is played to both of its ends."""

import pytest

from miniworld.authoring.playing import play_walkthrough
from miniworld.authoring.walkthrough import read_walkthrough, walkthroughs_in
from miniworld.bundled import bundled_worlds, install_world
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.rules.book import book_of
from miniworld.storage.disk.files import Folder


@pytest.mark.parametrize("name", bundled_worlds())
async def test_each_walkthrough_passes_and_each_game_is_won_and_lost(name, tmp_path):
    vault, endings = tmp_path / name, set()
    install_world(name, vault)
    for path in walkthroughs_in(Folder(vault)):
        result = await play_walkthrough(read_walkthrough((vault / path).read_bytes()), vault)
        assert result.failure is None, "{}:{}: {}\n{}".format(path, *result.failure)
        endings |= result.endings
    if book_of(read_vault(vault).world).can_be_won:
        assert endings == {"won", "lost"}, "A game needs a walkthrough with `= won`, and one with `= lost`."
