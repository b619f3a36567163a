"""The terminal front ends. They know a world only through a session."""

from miniworld.sessions.protocol import SessionLike


async def run_tui(session: SessionLike, *, remember: bool = True) -> int:
    """Runs the app until the person quits or the session ends, and returns an exit status.

    With `remember=False`, for somebody who is not this machine's user, it reads and writes no file
    and starts no program.
    """
    from miniworld.tui.app import MiniworldApp
    from miniworld.tui.preferences import Preferences

    preferences = Preferences.load() if remember else Preferences()
    app = MiniworldApp(session, preferences)
    try:
        await app.run_async()
    finally:
        preferences.save()
    return app.return_code or 0
