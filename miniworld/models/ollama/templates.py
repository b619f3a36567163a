"""Writes out a prompt as the model's chat template would, for Ollama's `raw` route.

That route is the only one on which a prefill and a pattern go together whatever the template.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable
from typing import NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from miniworld.models.protocol import ChatMessage
from miniworld.models.rewording import without_system

#: Gives the prompt up to where the assistant's words begin.
Layout = Callable[[tuple[ChatMessage, ...]], str]

#: We cannot run a template in Go's language, but most wrap each message in one of these.
_FAMILIES = {
    "<|im_start|>": ("<|im_start|>{}\n", "<|im_end|>\n"),
    "<|start_header_id|>": ("<|start_header_id|>{}<|end_header_id|>\n\n", "<|eot_id|>"),
    "<|start_of_role|>": ("<|start_of_role|>{}<|end_of_role|>", "<|end_of_text|>\n"),
    "<start_of_turn>": ("<start_of_turn>{}\n", "<end_of_turn>\n"),
    "<|end|>": ("<|{}|>\n", "<|end|>\n"),
    "<|assistant|>": ("<|{}|>\n", "</s>\n"),
}
#: A conversation with every role in it, to try a layout on.
SAMPLE = (
    ChatMessage("system", "Hi"),
    ChatMessage("user", "Hi"),
    ChatMessage("assistant", "Hi"),
    ChatMessage("user", "Hi"),
)
#: These tags mark what a model is trained on, and write nothing.
_TRAINING_TAG = re.compile(r"(\{%-?\s*(?:end)?)generation(\s*-?%\})")


def is_jinja(template: str) -> bool:
    return "{%" in template


def own_layout(template: str, end_token: str) -> Layout | None:
    """The layout of a Jinja template; None if it cannot be run. It is a stranger's, so it gets a sandbox."""

    def refuse(message: str) -> NoReturn:
        raise jinja2.TemplateError(message)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.globals |= {"raise_exception": refuse, "strftime_now": time.strftime}
    environment.filters["tojson"] = lambda value, **_: json.dumps(value, ensure_ascii=False)

    def render(messages: tuple[ChatMessage, ...]) -> str:
        return compiled.render(
            messages=[vars(message) for message in messages],
            add_generation_prompt=True,
            enable_thinking=False,
            bos_token="",  # The server adds it.
            eos_token=end_token,
        )

    def layout(messages: tuple[ChatMessage, ...]) -> str:
        try:
            return render(messages)
        except jinja2.TemplateError:  # Some templates refuse a system message.
            return render(without_system(messages))

    try:
        compiled = environment.from_string(_TRAINING_TAG.sub(r"\1with\2", template))
        return layout if "Hi" in layout(SAMPLE) else None
    except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError, RecursionError):
        return None


def family_layout(template: str) -> Layout | None:
    """Guesses the layout of a Go template from the control tokens in it. The guess must be checked."""
    mark = next((mark for mark in _FAMILIES if mark in template), None)
    if mark is None:
        return None
    head, tail = _FAMILIES[mark]
    gemma = mark == "<start_of_turn>"  # It has no system role, and its own name for the assistant.
    names = {"assistant": "model"} if gemma else {}

    def layout(messages: tuple[ChatMessage, ...]) -> str:
        turns = without_system(messages) if gemma else messages
        written = (f"{head.format(names.get(turn.role, turn.role))}{turn.content}{tail}" for turn in turns)
        return "".join(written) + head.format(names.get("assistant", "assistant"))

    return layout
