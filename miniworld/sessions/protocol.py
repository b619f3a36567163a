"""What a front end may ask of a session, in process or over a socket.

Messages and views are plain data. A message's `type` is one of:

- `event`: `number`, `at`, `kind`, `text`, `actor`, `actor_id`, `room`, `room_id`, `to_me`, and `own` when
  it came of this session's own line, whose reply already holds the text; after `@reasons`, also `reason`;
- `changed`: a view fetched earlier may be out of date; sent once until another is fetched;
- `draft`: part of a reply that an agent is still writing;
- `notice`: `text` about the session itself, such as a lost connection.

Front ends ignore types that they do not know.
"""

from collections.abc import AsyncIterator
from typing import Any, Protocol

from miniworld.daemons.hub import Message
from miniworld.daemons.world_keeper.daemon import Reply

__all__ = ["Message", "Reply", "SessionLike"]


class SessionLike(Protocol):
    async def send(self, line: str) -> Reply: ...

    async def view(self, name: str, /, **args: Any) -> Message:
        """Raises `UserError` when there is no such view, or it is not for this viewer."""

    def messages(self) -> AsyncIterator[Message]:
        """Ends when the session closes."""

    async def close(self) -> None: ...
