"""One model behind the OpenAI protocol: what its requests hold, and what its server will not take."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from miniworld.config import Config
from miniworld.models.choice import billions_in, named_for_reasoning
from miniworld.models.drafts import StreamedText
from miniworld.models.openai import reports
from miniworld.models.openai.api import Api
from miniworld.models.openai.schemas import strict
from miniworld.models.protocol import USUAL_CONTEXT, ChatMessage, Completion, Model, ModelCall
from miniworld.models.refusals import Rejected
from miniworld.models.rewording import asking_for_prefill
from miniworld.models.served import GREETING, ServedModel

_CONTINUE = {"continue_final_message": True, "add_generation_prompt": False}
#: Fields that some servers refuse. The call works without them, if less well.
_OPTIONAL = (
    *("top_k", "repeat_penalty", "repetition_penalty", "chat_template_kwargs", *_CONTINUE, "stream_options"),
    *("max_tokens", "temperature", "top_p", "seed", "stop", "top_logprobs", "logprobs", "reasoning_effort"),
)
#: What is given up, one step at a time, while a server refuses the schema.
_SCHEMA_RETREAT = ("limits", "strict", "response_format")
_ABOUT_SCHEMA = re.compile(r"response_format|schema|\bstrict\b", re.IGNORECASE)
#: Fewer than any tokenizer gives a token on average, so that a prompt's size is not underestimated.
_LEAST_TOKEN_BYTES = 3


class OpenAIModel(ServedModel):
    echoes = True

    def __init__(self, api: Api, name: str, report: reports.Report, config: Config) -> None:
        asked = config.thinks and report.thinking is not False
        # No server says whether a model can be stopped from reasoning.
        always = report.thinking is not False and named_for_reasoning(name)
        super().__init__(Model("openai", name), config, reasons=asked or always)
        self._api = api
        self._report = report
        self._refused: set[str] = set()
        #: Whether a prompt with a prefill goes to llama-server written out, and not as a chat.
        self._writes_prompts = False

    async def prepare(self) -> Model:
        plain = await self.trial(GREETING)  # This loads it, and only then is its context known.
        name, report = self.model.name, self._report
        if report.is_llama_server:
            report = reports.with_llama_props(report, await self._api.own_page("props", model=name))
            self.reasons &= report.thinking is not False or not self.config.thinks
        elif report.context_tokens is None:
            report = reports.with_lm_studio(report, name, await self._api.own_page("api/v1/models"))
        self._report = report
        contexts = filter(None, (self.config.context_tokens, report.context_tokens))
        self.model = replace(
            self.model,
            context_tokens=min(contexts, default=USUAL_CONTEXT),
            billions=report.billions or billions_in(name),
            thinking=bool(report.thinking),
            tools=report.tools,
        )
        # Reasoning comes before the reply, so it cannot follow the reply's first words.
        self._writes_prompts = report.is_llama_server and not self.reasons
        regex = self._writes_prompts = self._writes_prompts and await self.obeys_pattern()
        prefill = regex or (not self.reasons and await self.continues(plain))
        self.model = replace(self.model, prefill=prefill, regex=regex)
        return self.settle(schema=await self.obeys_schema(reported=report.schema))

    async def send(self, request: ModelCall, draft: StreamedText, owner: str | None) -> Completion:
        refused = set(self._refused)
        while True:
            body = self._body(request, draft.room, refused)
            try:
                if request.prefill and self._writes_prompts:
                    body = await self._written_out(body, request)
                reply = await self._api.stream(body, draft)
            except Rejected as error:
                blamed = {key for key in _OPTIONAL if key in body and re.search(rf"\b{key}\b", error.body)}
                if "response_format" in body and _ABOUT_SCHEMA.search(error.body):
                    blamed.add(next(step for step in _SCHEMA_RETREAT if step not in refused))
                if error.status not in (400, 422) or not blamed or draft.pieces:
                    raise
                refused |= blamed
                self._refused |= blamed.difference(_SCHEMA_RETREAT)
            else:
                self._refused |= refused
                return reply

    async def _written_out(self, body: dict[str, Any], request: ModelCall) -> dict[str, Any]:
        """Turns a chat request into a plain prompt, as llama-server's chat route fails on a pattern."""
        chat = {key: body.get(key, {}) for key in ("model", "chat_template_kwargs")}
        prompt = await self._api.apply_template(chat | {"messages": list(map(vars, request.messages))})
        kept = {
            key: body[key] for key in body.keys() - {"messages", "response_format", "logprobs", *_CONTINUE}
        }
        schema = {} if request.schema is None else {"json_schema": dict(request.schema)}
        return kept | schema | {"prompt": prompt + request.prefill, "n_probs": request.top_tokens}

    def _body(self, request: ModelCall, room: int, refused: set[str]) -> dict[str, Any]:
        config = self.config
        if context := self._report.context_tokens:  # vLLM refuses a cap that would not fit after the prompt.
            size = sum(len(message.content.encode()) for message in request.messages) // _LEAST_TOKEN_BYTES
            room = min(room, max(context - size - request.max_tokens, self.model.thinking_tokens, 1))
        cap = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        template: dict[str, Any] = {"enable_thinking": config.thinks and self.reasons}
        body: dict[str, Any] = {
            "model": self.model.name,
            "stream": True,
            "stream_options": {"include_usage": True},
            cap: request.max_tokens + room,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "top_k": request.top_k,
            "chat_template_kwargs": template,
        }
        # A model that reasons although `think` is off is asked to keep it short.
        if self.reasons and (effort := config.reasoning_effort or (None if config.thinks else "low")):
            body["reasoning_effort"] = template["reasoning_effort"] = effort
        if room and self._report.is_llama_server:  # It then ends the reasoning, and the model must answer.
            body["thinking_budget_tokens"] = room
        messages = request.messages
        if request.prefill and self.model.prefill:
            messages = (*messages, ChatMessage("assistant", request.prefill))
            body |= _CONTINUE
        elif request.prefill:
            messages = asking_for_prefill(request)
        body["messages"] = [vars(message) for message in messages]
        if request.repeat_penalty != 1:  # llama.cpp and vLLM each have a name for it.
            body |= dict.fromkeys(("repeat_penalty", "repetition_penalty"), request.repeat_penalty)
        if request.seed is not None:
            body["seed"] = request.seed
        if request.stop and not room:
            body["stop"] = list(request.stop[:4])  # The protocol's limit; the draft applies them all.
        if request.top_tokens:
            body |= {"logprobs": True, "top_logprobs": request.top_tokens}
        if request.schema is not None:
            schema = {"name": "reply", "schema": strict(request.schema, limits="limits" not in refused)}
            exact = {} if "strict" in refused else {"strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema | exact}
        return {key: value for key, value in body.items() if key not in refused}
