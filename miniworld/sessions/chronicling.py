"""The chronicle as one viewer reads it: what they may know, and the `chronicle` command."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from miniworld.chronicle.account import AWAY, Desk, read_span, subject_named
from miniworld.chronicle.forms import plain
from miniworld.chronicle.log.records import NOBODY, Reader
from miniworld.chronicle.shapes import Account, Story
from miniworld.chronicle.teller import brief
from miniworld.daemons.hub import Answer
from miniworld.errors import UserError
from miniworld.models.protocol import ModelError
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.world.text import counted

_HINT = "`chronicle 1` shows the events behind the first."


def _desk(services: Services, viewer: Viewpoint) -> Desk:
    return Desk.of(services.world, viewer.body, wizard=viewer.is_wizard, prying=viewer.reasons)


def _accounts_read(services: Services) -> WeakKeyDictionary[Viewpoint, tuple[Reader, Account]]:
    """Give each viewer's last account, and as whom they read it. A rewind empties the world's caches."""
    return services.world.caches.setdefault("accounts read", WeakKeyDictionary())  # type: ignore[no-any-return]


async def account_for(
    services: Services, viewer: Viewpoint, span: str = "", about: int | None = None, most: int = 0
) -> Account:
    """Its stories are those that the viewer's next `chronicle 2` will number."""
    desk, span = _desk(services, viewer), read_span(span)
    reader = desk.reader
    if span == AWAY and not services.world.setting("spoilers", True):
        # This account comes unasked, and must not give the plot away even to a wizard.
        desk = replace(desk, reader=replace(reader, wizard=False, prying=False))
    account = await services.chronicler.account(desk, span, about, most)
    _accounts_read(services)[viewer] = reader, account
    return account


async def while_away(services: Services, viewer: Viewpoint) -> str:
    """Tell what has happened since the viewer's character last did anything, if that makes a story."""
    if viewer.body is None:
        return ""
    account = await account_for(services, viewer, AWAY)
    if not account["stories"]:
        return ""
    return f"{plain.as_text(account)}\n\n`chronicle` tells the whole day, and `recap` the last few lines."


async def _last_read(services: Services, viewer: Viewpoint) -> Account:
    reader, account = _accounts_read(services).get(viewer, (None, None))
    is_still_theirs = reader == _desk(services, viewer).reader
    return account if account and is_still_theirs else await account_for(services, viewer)


async def _numbered(services: Services, viewer: Viewpoint, number: str) -> Story:
    stories = (await _last_read(services, viewer))["stories"]
    found = {str(place): story for place, story in enumerate(stories, 1)}.get(number.rstrip("."))
    if found is None:
        raise UserError(
            f"Give a story's number. Your chronicle has {counted(len(stories), 'story', 'stories')}."
        )
    return found


async def _retell(services: Services, viewer: Viewpoint, number: str) -> Answer:
    story = await _numbered(services, viewer, number)
    try:
        text, model = await services.chronicler.retold(services.shoggoth, story)
    except ModelError as error:
        raise UserError(
            f"A retelling needs a language model. {error if viewer.is_wizard else ''}".strip()
        ) from error
    who = model if viewer.is_wizard else "a model"
    return Answer(f"Retold by {who}, and checked only for new names, figures and quotations:\n{text}")


async def read_chronicle(services: Services, viewer: Viewpoint, words: str) -> Answer:
    first, _, rest = words.strip().partition(" ")
    first, rest = first.casefold(), rest.strip()
    if first.rstrip(".").isdigit() and not rest:
        return Answer(plain.story_with_sources(await _numbered(services, viewer, first)))
    if first == "retell":
        return await _retell(services, viewer, rest)
    if first == "write":
        if not viewer.is_wizard:
            raise UserError("Only a wizard may write to the vault.")
        # A note is for anybody who opens the vault, so it calls nobody "you" and holds no whisper.
        desk = Desk.of(services.world, None, wizard=True)
        return Answer(services.chronicler.keep(await services.chronicler.account(desk, read_span(rest))))
    if first == "people":
        drawn = plain.drawings(await account_for(services, viewer, rest))
        return Answer(drawn or "You know of nobody's feelings, and of no news that was passed on.")
    if first == "about" and rest:
        # The reply is the same for a name that does not exist, or it would tell which names do.
        subject = subject_named(services.world, rest)
        account = await account_for(services, viewer, "all", NOBODY.id if subject is None else subject)
        if not account["stories"]:
            raise UserError(f"You know of no story about {brief(rest, 60)}.")
    else:
        account = await account_for(services, viewer, words)
    return Answer("\n\n".join(filter(None, [plain.as_text(account), _HINT if account["stories"] else ""])))
