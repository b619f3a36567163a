"""What a newcomer is told."""

from miniworld.sessions.views.status import Status


def welcome(status: Status, *, keys: bool = True) -> str:
    """Three lines, shown on the first run only."""
    if status["me"]:
        first = "Type `look`, `north` or `say Hello`."
    else:
        first = "Try `@watch <name>` or `@event <text>`." if status["wizard"] else "You are a spectator."
    if not keys:
        return f"{first}\n`help` lists the commands, and `map` draws the rooms.\n`quit` saves and leaves."
    second = "F2 shows why someone acted; F3 is the map." if status["wizard"] else "F3 opens the map."
    return f"{first}\n{second}\nTab completes; Ctrl-D saves and quits."


def placeholder(status: Status) -> str:
    if status["steering"]:
        return "select me lets go"
    if status["me"]:
        return "look, say Hello, north, help"
    return "@watch someone, @event something, select someone" if status["wizard"] else "You are only watching"
