"""Turns the pieces that a model streams into the text of its reply."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from miniworld.models.protocol import Completion, ModelCall, ModelError, OnText
from miniworld.models.reasoning import HALF_MARKS, may_complete_mark, split_reasoning

#: A schema allows any amount of whitespace, and some models never leave it.
_MOST_PADDING = 40
#: For a server that gives no counts.
_TOKEN_CHARACTERS = 4


class StreamedText:
    """A reply as it arrives."""

    def __init__(
        self,
        request: ModelCall,
        on_text: OnText | None = None,
        *,
        room: int = 0,
        echoes: bool = False,
        quoted: bool = False,
    ) -> None:
        """`room`: the tokens allowed for reasoning. `echoes`: the server may repeat the prefill.

        `quoted`: the reply comes inside double quotes.
        """
        self.room = room
        self._request = request
        self._stops = [stop for stop in request.stop if stop]
        self._half_marks = HALF_MARKS | {
            stop[:n].lower() for stop in self._stops for n in range(1, len(stop))
        }
        self._on_text = on_text
        self._prefill = request.prefill if echoes else ""
        self._quoted = quoted
        self._raw = ""
        self._shown = ""
        #: Reasoning that the server sent apart from the reply, and reasoning found between marks within it.
        self._apart = self._within = ""
        self._mid_reasoning = False
        self._reply_pieces = 0
        self.pieces = 0
        self.text = ""
        self.reasoned = False
        self.stopped = False
        self.padded = False

    @property
    def over(self) -> bool:
        """Whether nothing that follows could add to the reply."""
        return self.padded or (not self._may_be_reasoning and (self.stopped or self._too_long))

    @property
    def _too_long(self) -> bool:
        """Whether the reply has run on into the room that was meant for reasoning."""
        return bool(self.room) and self._reply_pieces >= self._request.max_tokens

    @property
    def _may_be_reasoning(self) -> bool:
        """Where the template opens the reasoning, nothing marks it as that until it is closed."""
        structured = self._request.schema is not None and self._raw.lstrip().startswith("{")
        return bool(self.room) and not self.reasoned and not structured

    def think(self, piece: str) -> None:
        self._apart += piece
        self.reasoned |= bool(piece)
        self.pieces += bool(piece)

    def add(self, piece: str) -> None:
        if self._mid_reasoning and not may_complete_mark(self._raw, piece):
            # Splitting it all again for each of thousands of pieces would take seconds.
            self._raw += piece
            self.pieces += bool(piece)
        elif piece and not self.over:
            self.set(self._raw + piece)

    def set(self, raw: str) -> None:
        self._raw = raw
        text, within, reasoned, self._mid_reasoning = split_reasoning(raw)
        self.pieces += 1
        self._reply_pieces = (self._reply_pieces if within == self._within else 0) + bool(text)
        self._within, self.reasoned = within, self.reasoned or reasoned
        text = text.lstrip() if self._apart else text
        text = self._without_echo(text.removeprefix('"') if self._quoted else text)
        ends = [at for stop in self._stops if (at := text.find(stop)) >= 0]
        self.stopped = bool(ends)
        self.padded = len(raw) - len(raw.rstrip()) > _MOST_PADDING
        self.text = text[: min(ends, default=len(text))]
        if self._on_text and not self._may_be_reasoning:
            self._show(self.text if ends else _without_ending(self.text, self._half_marks))

    def completed(self, figures: Completion) -> Completion:
        """Ends the stream, showing whatever was held back, and returns the reply."""
        reply = self.counted(figures)
        if self._on_text and reply.text and reply.text != self._shown:
            self._on_text(reply.text)
        return reply

    def counted(self, figures: Completion) -> Completion:
        """Adds the text to what the server reported, and estimates the counts that it left out."""
        text, reasoning = self.text, (self._apart + split_reasoning(self._raw).reasoning).strip()
        self.reasoned |= bool(figures.reasoning_tokens)
        cut_off = (figures.cut_off or (self.over and self._too_long)) and not self.stopped
        if self._may_be_reasoning and figures.cut_off:
            text, reasoning, cut_off, self.reasoned = "", self._raw.strip(), True, True
        if self._quoted and not (self._stops or cut_off):
            text = text.rstrip().removesuffix('"')
        written = figures.output_tokens or max(self.pieces, len(self._apart + self._raw) // _TOKEN_CHARACTERS)
        spoken = max(self._reply_pieces, len(text) // _TOKEN_CHARACTERS) if text else 0
        read = sum(len(message.content) for message in self._request.messages) + len(self._request.prefill)
        return replace(
            figures,
            text=text.rstrip() if self.padded or self.reasoned else text,
            cut_off=cut_off,
            prompt_tokens=figures.prompt_tokens or read // _TOKEN_CHARACTERS,
            output_tokens=written,
            reasoning=reasoning,
            reasoning_tokens=figures.reasoning_tokens or (max(1, written - spoken) if self.reasoned else 0),
        )

    def _without_echo(self, text: str) -> str:
        for echo in (self._prefill, self._prefill.rpartition("\n")[2]):
            for form in (echo.lstrip(), echo.strip()):
                if form and text.lstrip().startswith(form):
                    return text.lstrip().removeprefix(form)
        return text

    def _show(self, text: str) -> None:
        might_be_echo = any(
            echo.strip().startswith(text.strip())
            for echo in (self._prefill, self._prefill.rpartition("\n")[2])
        )
        if self._on_text and text != self._shown and not might_be_echo:
            self._shown = text
            self._on_text(text)


def _without_ending(text: str, endings: Collection[str]) -> str:
    """Holds back the longest of `endings` that the text has, as the next piece may make a mark of it."""
    first = max(0, len(text) - max(map(len, endings)))
    return text[: next((at for at in range(first, len(text)) if text[at:].lower() in endings), len(text))]


def answered(request: ModelCall, reply: Completion) -> Completion:
    """Returns the reply, unless the model did nothing but reason."""
    if reply.text.strip() or not reply.reasoning_tokens:
        return reply
    request.wasted.append(reply)
    if reply.cut_off:
        remedy = "Allow it more: miniworld config think_tokens N"
        raise ModelError("The model ran out of tokens while reasoning.", remedy)
    raise ModelError("The model reasoned and then said nothing.", "If that goes on, choose another model.")
