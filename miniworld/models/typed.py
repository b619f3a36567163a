"""Asks a model for an answer of a given type, such as a bool, a `Literal` or a dataclass."""

import json
from dataclasses import replace
from typing import TypeVar

from pydantic import ConfigDict, ValidationError, create_model

from miniworld.models.protocol import ChatMessage, ModelCall, ModelError, Seat

T = TypeVar("T")


async def ask_for(seat: Seat, kind: type[T], call: ModelCall) -> T:
    """Give the answer to the call's last message. One that does not fit is sent back once, with its fault.

    The schema is both a constraint and part of the prompt, since some servers ignore constraints.
    """
    # Servers take only an object as the whole reply, so any type goes inside one.
    envelope = create_model("Reply", __config__=ConfigDict(extra="forbid"), answer=(kind, ...))
    schema = envelope.model_json_schema()
    *earlier, question = call.messages
    wanted = f"{question.content}\n\nReply with JSON alone, to this schema: {json.dumps(schema)}"
    messages = [*earlier, replace(question, content=wanted)]
    for _ in range(2):
        text = (await seat.complete(replace(call, messages=tuple(messages), schema=schema))).text
        try:
            answer: T = vars(envelope.model_validate_json(text[text.find("{") : text.rfind("}") + 1]))[
                "answer"
            ]
            return answer
        except ValidationError as error:
            fault = error.errors()[0]["msg"]
            messages += [ChatMessage("assistant", text), ChatMessage("user", f"{fault}. Reply again.")]
    raise ModelError(f"{seat.model.name} gave no answer of the kind asked for: {fault}.")
