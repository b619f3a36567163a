"""One model on an HTTP server: finding out what it can do, and asking again in a form that it takes."""

from __future__ import annotations

import contextlib
import json
import re
from abc import ABC, abstractmethod
from dataclasses import replace

from miniworld.config import Config
from miniworld.models.drafts import StreamedText, answered
from miniworld.models.protocol import ChatMessage, Completion, Model, ModelCall, ModelError, OnText
from miniworld.models.refusals import Rejected
from miniworld.models.rewording import as_quoted_pattern, without_system

GREETING = ModelCall((ChatMessage("user", "Hi"),), max_tokens=1, temperature=0)
#: No model answers a greeting with this word unless it is made to.
_WORD = "quokka"
_TRIAL = replace(GREETING, max_tokens=20)
_SCHEMA = {
    "type": "object",
    "properties": {"a": {"type": "string", "enum": [_WORD]}},
    "required": ["a"],
    "additionalProperties": False,
}
_ABOUT_ROLES = re.compile(r"system (?:role|message|prompt|instr)|developer instr|roles must", re.IGNORECASE)


class ServedModel(ABC):
    #: Whether the server may repeat a prefill that it continues.
    echoes = False

    def __init__(self, model: Model, config: Config, *, reasons: bool) -> None:
        self.model = model
        self.config = config
        #: Whether it reasons: because it is asked to, or has been seen to although it was not.
        self.reasons = reasons
        self._takes_system = True

    @abstractmethod
    async def send(self, request: ModelCall, draft: StreamedText, owner: str | None) -> Completion:
        """Streams one request's text into `draft`, and returns its figures. A trial has no `owner`."""

    def settle(self, *, schema: bool) -> Model:
        """Ends the trials, and returns the model as they found it."""
        room = min(self.config.think_tokens, self.model.context_tokens // 2) if self.reasons else 0
        thinking = self.model.thinking or self.reasons
        self.model = replace(self.model, schema=schema, thinking=thinking, thinking_tokens=room)
        return self.model

    async def complete(self, request: ModelCall, owner: str, on_text: OnText | None) -> Completion:
        continued = bool(request.prefill) and self.model.prefill
        quoted = bool(request.regex) and self.model.regex and request.prefill.endswith('"')
        request = as_quoted_pattern(request) if quoted else request
        room = self.config.think_tokens if self.reasons and not (continued or quoted) else 0
        takes_system = self._takes_system
        while True:
            sent = request if takes_system else replace(request, messages=without_system(request.messages))
            draft = StreamedText(sent, on_text, room=room, echoes=self.echoes or not continued, quoted=quoted)
            try:
                reply = await self._attempt(sent, draft, owner)
            except Rejected as error:
                # Servers word this refusal in many ways, and a template that raises it gives a 500.
                suspect = error.status in (400, 422) or _ABOUT_ROLES.search(error.body)
                if not suspect or all(message.role != "system" for message in sent.messages):
                    raise
                takes_system = False
                continue
            self._takes_system = takes_system
            self.reasons |= draft.reasoned and not continued
            if room or not draft.reasoned or (reply.text.strip() and not reply.cut_off):
                return answered(request, reply)
            request.wasted.append(reply)  # It reasoned unasked, in the tokens that were meant for its reply.
            room = self.config.think_tokens

    async def _attempt(self, request: ModelCall, draft: StreamedText, owner: str) -> Completion:
        try:
            figures = await self.send(request, draft, owner)
        except BaseException:
            if draft.pieces:
                request.wasted.append(draft.counted(Completion("", self.model.name)))
            raise
        return draft.completed(figures)

    async def trial(self, request: ModelCall) -> Completion | None:
        """Makes a short call to see what happens. Returns None if the server will not take it."""
        draft = StreamedText(request)
        try:
            figures = await self.send(request, draft, None)
        except ModelError as error:
            # A model that fails on the bare greeting is broken; one that fails on more just lacks that.
            if error.fault == "request" or (isinstance(error, Rejected) and request != GREETING):
                return None
            raise
        self.reasons |= (draft.reasoned or bool(figures.reasoning_tokens)) and not request.prefill
        return replace(figures, text=draft.text)

    async def continues(self, plain: Completion | None) -> bool:
        """Whether a last assistant message is left open. `plain` is the reply to the greeting alone.

        A template that closes it and opens another adds several tokens.
        """
        prefilled = await self.trial(replace(GREETING, prefill="I"))
        return bool(plain and prefilled and 0 != prefilled.prompt_tokens - plain.prompt_tokens <= 2)

    async def obeys_pattern(self) -> bool:
        """Whether a regex holds after a prefill, which is how small models take their turns."""
        request = replace(_TRIAL, prefill='Ada says,\n"', regex=f'{_WORD}" she says\\n', stop=("\n",))
        reply = await self.trial(as_quoted_pattern(request))
        return reply is not None and reply.text == f'"{_WORD}" she says'

    async def obeys_schema(self, *, reported: bool) -> bool:
        """Whether a schema holds. Reasoning would make the trial long, so then the server's word is taken."""
        reply = None if self.reasons else await self.trial(replace(_TRIAL, schema=_SCHEMA))
        if self.reasons:
            return reported
        with contextlib.suppress(ValueError):
            return reply is not None and json.loads(reply.text) == {"a": _WORD}
        return False
