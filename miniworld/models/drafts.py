"""Turns the pieces that a model streams into the text of its reply."""

from __future__ import annotations

import re
from dataclasses import replace

from miniworld.models.protocol import ChatMessage, ModelCall, ModelError, OnText

#: Extra tokens for a model that reasons first, so that the job's own cap still applies to the reply.
REASONING_TOKENS = 1024
#: A schema allows any amount of whitespace, and some models never leave it.
_MOST_PADDING = 40

_NAMES = ("think", "thinking", "reasoning", "thought")
_OPENING = re.compile(rf"<(?:{'|'.join(_NAMES)})>", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{'|'.join(_NAMES)})>\s*", re.IGNORECASE)
_BLOCK = re.compile(f"{_OPENING.pattern}.*?{_CLOSING.pattern}", re.IGNORECASE | re.DOTALL)
_CONTROL = re.compile(r"<[|｜][^\s<>]{1,40}>|<(?:start|end)_of_turn>|</?s>|<[be]os>|\[/?INST\]")
_TAGS = tuple(f"<{slash}{name}>" for name in _NAMES for slash in ("", "/"))


def without_reasoning(text: str) -> str:
    """Drops reasoning, also where the template supplied its opening tag or the cap cut its end."""
    after_last_closing = _CLOSING.split(_BLOCK.sub("", text))[-1]
    return _OPENING.split(after_last_closing)[0]


def as_plain_text(request: ModelCall) -> ModelCall:
    """Speech that spells a chat template's control token stays speech, and cannot open a turn of its own."""

    def plain(text: str) -> str:
        return (
            _CONTROL.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)
            .encode(errors="replace")
            .decode()
        )

    messages = tuple(ChatMessage(message.role, plain(message.content)) for message in request.messages)
    return replace(request, messages=messages, prefill=plain(request.prefill))


def asking_for_prefill(request: ModelCall) -> tuple[ChatMessage, ...]:
    """The messages for a server that cannot continue a reply, only be asked to start with it."""
    ask = f"Continue this text from exactly where it ends. Write only what comes next.\n\n{request.prefill}"
    *earlier, last = request.messages or (ChatMessage("user", ""),)
    if last.role != "user":
        return (*request.messages, ChatMessage("user", ask))
    return (*earlier, replace(last, content=f"{last.content}\n\n{ask}".lstrip()))


class StreamedText:
    """A reply as it arrives."""

    def __init__(
        self, request: ModelCall, on_text: OnText | None = None, *, echoes: bool = False, quoted: bool = False
    ) -> None:
        """`echoes`: the server may repeat the prefill. `quoted`: the reply comes inside double quotes."""
        self._stops = [stop for stop in request.stop if stop]
        self._on_text = on_text
        self._prefill = request.prefill if echoes else ""
        self._quoted = quoted
        self._raw = ""
        self._shown = ""
        self.text = ""
        self.reasoned = False
        self.stopped = False
        self.padded = False

    @property
    def over(self) -> bool:
        """Whether nothing that follows could add to the reply."""
        return self.stopped or self.padded

    def add(self, piece: str) -> None:
        self.set(self._raw + piece)

    def set(self, raw: str) -> None:
        self._raw = raw
        text = without_reasoning(raw)
        self.reasoned = self.reasoned or text != raw
        text = self._without_echo(text.removeprefix('"') if self._quoted else text)
        ends = [at for stop in self._stops if (at := text.find(stop)) >= 0]
        self.stopped = bool(ends)
        self.padded = len(raw) - len(raw.rstrip()) > _MOST_PADDING
        self.text = text[: min(ends, default=len(text))]
        self._show(self.text if ends else _without_half_of(self.text, (*self._stops, *_TAGS)))

    def finish(self, cut_off: bool) -> str:
        if self.reasoned and not self.text.strip():
            why = "ran out of tokens while reasoning" if cut_off else "reasoned and then said nothing"
            raise ModelError(f"The model {why}.", "If that goes on, choose a model that does not reason.")
        return self.text.rstrip() if self.padded else self.text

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


def _without_half_of(text: str, marks: tuple[str, ...]) -> str:
    """Holds back an ending that the next piece may turn into one of `marks`."""
    held = (size for mark in marks for size in range(1, len(mark)) if text.endswith(mark[:size]))
    return text[: len(text) - max(held, default=0)]
