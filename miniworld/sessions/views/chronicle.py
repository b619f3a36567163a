"""The chronicle, for a screen or a page."""

from miniworld.chronicle.shapes import MOST_STORIES, Account
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import Text, view


@view("chronicle")
async def chronicle_view(services: Services, viewer: Viewpoint, *, span: str = "", most: int = 0) -> Account:
    """The stories of a day, of `all` days, or of the time that the viewer was `away`."""
    from miniworld.sessions.chronicling import account_for  # A screen's first frame must not wait for it.

    return await account_for(services, viewer, span, most=min(max(most, 0), MOST_STORIES))


@view("away")
async def away_view(services: Services, viewer: Viewpoint) -> Text:
    """What the viewer's character has missed, as text. Empty if that makes no story."""
    from miniworld.sessions.chronicling import while_away

    return {"text": await while_away(services, viewer)}
