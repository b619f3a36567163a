"""Choosing among the installed models."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from miniworld.errors import UserError
from miniworld.sessions.protocol import SessionLike
from miniworld.sessions.views.models import ModelOffer, models_view
from miniworld.tui.spans import Span, content


def _entry(model: ModelOffer) -> Content:
    billions = model["billions"]
    sizes = [f"{billions:.2g}B" if billions < 10 else f"{billions:.0f}B"] if billions else []
    sizes += [f"{model['bytes'] / 1e9:.1f} GB"] if model["bytes"] else []
    sizes += ["new"] if "question" in model else []
    mark = Span("● ", "good") if model["current"] else Span("  ")
    return content([mark, Span(model["name"]), Span("  " + " · ".join(sizes), "faint")])


class ModelPicker(ModalScreen[str | None]):
    """Closes with the line that would choose the model."""

    BINDINGS = [Binding("escape", "dismiss", "Back")]

    def __init__(self, session: SessionLike) -> None:
        super().__init__()
        self._session = session
        self._models: list[ModelOffer] = []
        self._asked: ModelOffer | None = None
        self._list = OptionList(markup=False, compact=True)
        self._note = Static("Asking the server…", markup=False)

    def compose(self) -> ComposeResult:
        frame = Vertical(self._list, self._note)
        frame.border_title = "Choose a model"
        yield frame

    def on_mount(self) -> None:
        self._fetch()

    @work
    async def _fetch(self) -> None:
        try:
            found = await models_view.fetch(self._session)
        except UserError as error:
            found = {"models": [], "problem": str(error)}
        self._models = found["models"]
        self._list.add_options(map(_entry, self._models))
        self._list.highlighted = next((at for at, model in enumerate(self._models) if model["current"]), 0)
        usual = "Enter chooses, and is remembered. Esc closes." if self._models else "No model is installed."
        self._note.update(content([Span(found["problem"] or usual, "lamp" if found["problem"] else "faint")]))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        model = self._models[event.option_index]
        if "question" in model and self._asked is not model:
            self._asked = model
            self._note.update(
                content([Span(f"{model['question']} Enter again says yes. Esc closes.", "lamp")])
            )
        else:
            self.dismiss(model["line"])
