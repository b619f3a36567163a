"""The daemons that a session and its views may use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

# A screen imports the views for their types, and its first frame must not wait for the daemons.
if TYPE_CHECKING:
    from miniworld.daemons.chronicler import Chronicler
    from miniworld.daemons.event_weaver import EventWeaver
    from miniworld.daemons.hub import Hub
    from miniworld.daemons.markdown_vault.daemon import MarkdownVault
    from miniworld.daemons.narrator import Narrator
    from miniworld.daemons.playthrough.daemon import Playthrough
    from miniworld.daemons.residents.daemon import Residents
    from miniworld.daemons.shoggoth.daemon import Shoggoth
    from miniworld.daemons.world_keeper.daemon import WorldKeeper
    from miniworld.sessions.views.declaring import View
    from miniworld.world.world import World


@dataclass(frozen=True, slots=True)
class Services:
    hub: Hub
    world: World
    keeper: WorldKeeper
    vault: MarkdownVault
    weaver: EventWeaver
    shoggoth: Shoggoth
    residents: Residents
    narrator: Narrator
    playthrough: Playthrough
    chronicler: Chronicler
    views: Mapping[str, View[..., Any]]
