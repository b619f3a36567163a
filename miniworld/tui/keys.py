"""Keeps typed keys in order."""

from textual import events
from textual.widget import Widget


async def act_at_once(widget: Widget, event: events.Key) -> None:
    """Textual runs a bound key only after a trip to the app. When keys come in a burst, as they do over
    a slow line, the letters after an arrow, Backspace or Enter would overtake it."""
    active = None if event.is_printable else widget.screen.active_bindings.get(event.key)
    if active and active.node is widget and await widget.app.run_action(active.binding.action, widget):
        event.stop()
