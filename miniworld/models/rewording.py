"""The same request, in the forms that different servers can take."""

from __future__ import annotations

import re
from dataclasses import replace

from miniworld.models.protocol import ChatMessage, ModelCall
from miniworld.models.reasoning import CONTROL_MARKS

_CONTROL = re.compile(
    # Looking at the first character spares trying every mark at every place.
    r"(?=[<\[◁])(?:<[|｜][^\s<>]{1,40}>|<(?:start|end)_of_turn>|</?s>|<[be]os>|\[/?INST\]"
    rf"|(?i:{'|'.join(map(re.escape, CONTROL_MARKS))}))"
)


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


def without_system(messages: tuple[ChatMessage, ...]) -> tuple[ChatMessage, ...]:
    """Moves the words of system messages to the head of the first user message."""
    words = [message.content for message in messages if message.role == "system"]
    others = [message for message in messages if message.role != "system"]
    if not words:
        return messages
    if others and others[0].role == "user":
        words.append(others.pop(0).content)
    return (ChatMessage("user", "\n\n".join(words)), *others)


def as_quoted_pattern(request: ModelCall) -> ModelCall:
    """Turns a regex into the pattern of a JSON string, the only way that llama.cpp takes one.

    The string's opening quote stands in for the one that ends the prefill.
    """
    pattern = {"type": "string", "pattern": f"^({request.regex})$"}
    return replace(request, prefill=request.prefill.removesuffix('"'), schema=pattern)
