"""One model on an Ollama server: the route that its calls take, and the calls themselves."""

from __future__ import annotations

import contextlib
import time
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any

from miniworld.config import Config
from miniworld.models.choice import billions_in
from miniworld.models.drafts import StreamedText
from miniworld.models.ollama import templates
from miniworld.models.ollama.api import Api, Call, Chunk, Running, Shown
from miniworld.models.ollama.context import choose_context
from miniworld.models.ollama.seating import Seating
from miniworld.models.protocol import USUAL_CONTEXT, ChatMessage, Completion, Model, ModelCall
from miniworld.models.rewording import asking_for_prefill
from miniworld.models.served import GREETING, ServedModel

#: From this version llama-server runs the models, and keeps the prompts that leave a slot in main memory.
_KEEPS_PROMPTS_ITSELF = (0, 30)
#: What a build from source calls itself.
_UNNUMBERED = (0, 0, 0)


class OllamaModel(ServedModel):
    def __init__(self, api: Api, name: str, shown: Shown, config: Config, *, remote: bool) -> None:
        abilities = shown.capabilities or []
        # gpt-oss cannot stop reasoning: it takes a level, and told `false` it answers a schema with nothing.
        self._takes_levels = "gptoss" in (shown.details.family or name).lower().replace("-", "")
        model = Model(
            "ollama",
            name,
            billions=shown.billions or billions_in(name),
            tools="tools" in abilities,
            thinking="thinking" in abilities or self._takes_levels,
        )
        super().__init__(model, config, reasons=self._takes_levels or (config.thinks and model.thinking))
        #: None where the server looks after its cache.
        self.seating: Seating | None = None
        self._api = api
        self._shown = shown
        self._remote = remote
        #: How to write out a prompt that has a prefill; None if the chat route is to continue it.
        self._layout: templates.Layout | None = None
        #: The same in every call, as a change reloads the model. None leaves it to the server.
        self._context: int | None = None

    async def prepare(self) -> Model:
        context = await self._choose_context()
        self._context = context
        self.model = replace(self.model, context_tokens=context)
        plain = await self.trial(GREETING)
        # Reasoning comes before the reply, so it cannot follow the reply's first words.
        prefill, regex = (False, False) if self.reasons else await self._choose_route(plain)
        self.model = replace(self.model, prefill=prefill, regex=regex)
        by_llama_cpp = not self._remote and self._shown.details.format != "safetensors"  # That is for MLX.
        version = await self._api.version()
        if by_llama_cpp and version < _KEEPS_PROMPTS_ITSELF and version != _UNNUMBERED:
            self.seating = Seating(self._api)
        return self.settle(schema=await self.obeys_schema(reported=by_llama_cpp))

    async def send(self, request: ModelCall, draft: StreamedText, owner: str | None) -> Completion:
        call, seating, started = self._call(request, draft.room), self.seating, time.monotonic()
        async with contextlib.aclosing(self._api.stream(call)) as stream:
            if owner is None or seating is None:
                return await self._read(await anext(stream), stream, draft, started)
            text = "".join(f"{each.role} {each.content} " for each in request.messages) + request.prefill
            try:
                first, expected = await seating.begin(stream, owner, text, call)
                seating.answering.add(owner)
                reply = await self._read(first, stream, draft, started)
            finally:
                seating.answering.discard(owner)
        seating.slots.observe(owner, len(text), expected, reply.prompt_seconds)
        return reply

    async def _choose_context(self) -> int:
        trained, name = self._shown.fact("context_length"), self.model.name
        if chosen := self.config.context_tokens:
            return min(chosen, trained or chosen)
        if self._remote:
            return trained or USUAL_CONTEXT

        async def load(context: int | None) -> Running | None:
            self._context = context
            await self.trial(GREETING)
            return await self._api.running(name)

        needs_more = self.reasons or not self.model.is_small
        share = self.config.memory_share if self._api.is_local else None
        return await choose_context(
            self._shown, await self._api.running(name), load, share, needs_more=needs_more
        )

    async def _choose_route(self, plain: Completion | None) -> tuple[bool, bool]:
        """Picks the route for prefills. Returns whether there is one, and whether a pattern holds on it."""
        usable = []
        async with contextlib.aclosing(self._routes(plain)) as routes:
            async for layout in routes:
                self._layout = layout
                if await self.obeys_pattern():
                    return True, True
                usable.append(layout)
        self._layout = usable[0] if usable else None
        return bool(usable), False

    async def _routes(self, plain: Completion | None) -> AsyncGenerator[templates.Layout | None]:
        """Yields the ways in which a prefill is continued, best first."""
        template = "" if self._remote else self._shown.template or ""
        # With the model's own template, llama-server fails on a prefill and a pattern in one chat request.
        if templates.is_jinja(template) and (own := templates.own_layout(template, await self._end_token())):
            yield own
        self._layout = None
        if await self.continues(plain):
            yield None
        if not templates.is_jinja(template) and (guess := templates.family_layout(template)):
            sample = replace(GREETING, messages=templates.SAMPLE)
            self._layout = None
            theirs = await self.trial(sample)
            self._layout = guess
            ours = await self.trial(replace(sample, prefill="I"))
            if theirs and ours and ours.prompt_tokens - theirs.prompt_tokens == 1:
                yield guess

    async def _end_token(self) -> str:
        if "eos_token" not in (self._shown.template or ""):
            return ""
        shown = await self._api.show(self.model.name, verbose=True)
        tokens, at = (
            (shown.model_info or {}).get("tokenizer.ggml.tokens") or [],
            shown.fact("ggml.eos_token_id"),
        )
        return str(tokens[at]) if at < len(tokens) else ""

    def _think(self) -> bool | str:
        effort, asked = self.config.reasoning_effort, self.config.thinks and self.model.thinking
        if self._takes_levels:
            return effort or ("medium" if asked else "low")
        return asked and (effort or True)

    def _call(self, request: ModelCall, room: int) -> Call:
        options: dict[str, Any] = {
            "num_ctx": self._context,
            "num_predict": request.max_tokens + room,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "top_k": request.top_k,
            "repeat_penalty": request.repeat_penalty,
            "seed": request.seed,
            # These replace the model's own. The server would apply them to reasoning too.
            "stop": None if room else [*self._shown.stops, *request.stop],
        }
        call: Call = {
            "model": self.model.name,
            "options": {key: value for key, value in options.items() if value is not None},
            "think": self._think(),
            "stream": True,
            "truncate": False,  # Or it would drop a part of a long prompt, and say nothing.
        }
        if keep_alive := self.config.keep_alive:
            call["keep_alive"] = -1 if keep_alive == "forever" else keep_alive
        if request.schema is not None:
            call["format"] = dict(request.schema)
        if request.top_tokens:
            call |= {"logprobs": True, "top_logprobs": request.top_tokens}
        messages = request.messages
        if request.prefill and not self.model.prefill:
            messages = asking_for_prefill(request)
        elif request.prefill and self._layout:
            return call | {"prompt": self._layout(messages) + request.prefill, "raw": True}
        elif request.prefill:
            messages = (*messages, ChatMessage("assistant", request.prefill))
        return call | {"messages": [vars(message) for message in messages]}

    async def _read(
        self, chunk: Chunk, stream: AsyncGenerator[Chunk], draft: StreamedText, started: float
    ) -> Completion:
        began = time.monotonic()
        candidates = chunk.logprobs[0].top_logprobs if chunk.logprobs else None
        first_tokens = {each.token: each.logprob for each in reversed(candidates or [])}
        while True:
            draft.think(chunk.message.thinking or chunk.thinking or "")
            draft.add(chunk.message.content or chunk.response or "")
            # Without room for reasoning the server knows the stops, so its figures are about to follow.
            if chunk.done or draft.padded or (draft.over and draft.room):
                break
            chunk = await anext(stream)
        return Completion(
            "",
            self.model.name,
            prompt_tokens=chunk.prompt_eval_count or 0,
            output_tokens=chunk.eval_count or 0,
            cached_tokens=chunk.prompt_eval_cached_count,
            prompt_seconds=(chunk.prompt_eval_duration or 0) / 1e9 or began - started,
            decode_seconds=(chunk.eval_duration or 0) / 1e9 or time.monotonic() - began,
            cut_off=chunk.done_reason == "length",
            first_tokens=first_tokens,
        )
