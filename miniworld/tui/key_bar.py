"""The footer of keys. Textual's own has a widget for each key, which delays the first frame."""

from textual import events
from textual.content import Content
from textual.widget import Widget

from miniworld.tui.spans import Span, content


class KeyBar(Widget):
    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self.refresh())

    def render(self) -> Content:
        bindings = (active.binding for active in self.screen.active_bindings.values())
        shown = sorted((key for key in bindings if key.show), key=lambda key: key.key == "escape")
        spans = []
        for key in shown:
            name = self.app.get_key_display(key)
            name = name.upper() if name[1:].isdigit() else name
            spans += [Span(name, "lamp", "bold", key.key), Span(f" {key.description}", "soft", link=key.key)]
            spans.append(Span("   " if self.size.width > 90 else "  "))
        return content(spans)

    def on_click(self, event: events.Click) -> None:
        event.stop()
        if key := event.style.meta.get("link"):
            self.app.simulate_key(key)
