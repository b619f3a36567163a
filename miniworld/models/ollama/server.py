"""One Ollama server."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
import time
from collections.abc import AsyncGenerator, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, cast

import httpx
import ollama

from miniworld.config import Config
from miniworld.models import connections
from miniworld.models.choice import billions_in, missing
from miniworld.models.drafts import REASONING_TOKENS, StreamedText, asking_for_prefill
from miniworld.models.ollama.client import address
from miniworld.models.ollama.slots import Slot, Slots
from miniworld.models.protocol import (
    ChatMessage,
    Completion,
    Installed,
    Kind,
    Model,
    ModelCall,
    ModelError,
    OnText,
)

Chunk = ollama.ChatResponse | ollama.GenerateResponse
#: The arguments of `chat` if they hold `messages`, else of `generate`.
Call = dict[str, Any]

#: A reply that the model cannot end early, to keep a slot busy with.
_ENDLESS = {"type": "string", "pattern": "^[a-z ]+~{9}$"}
_HOLD_TOKENS = 256
#: Busy slots get one token for each batch of a newcomer's prompt. After this many it has not been let in.
_CROWDED_TOKENS = 12
_CROWDED_SECONDS = 0.5


@dataclass
class _Loaded:
    model: Model
    #: A request's stop list replaces the model's own, so these are sent along.
    stops: tuple[str, ...]
    can_think: bool
    #: Whether its template leaves a last assistant message open.
    continues: bool = False
    #: Whether it has reasoned although told not to.
    reasons: bool = False
    layouts: dict[tuple[str, ...], str] = field(default_factory=dict)
    slots: Slots[Call] = field(default_factory=Slots)
    seating: asyncio.Lock = field(default_factory=asyncio.Lock)
    answering: set[str] = field(default_factory=set)


class _NoTruncation(httpx.Auth):
    """Asks Ollama to refuse a prompt that is too long, where it would drop a part and say nothing.

    The `ollama` client has no argument for that field, and this hook is where httpx lets us add it.
    """

    def auth_flow(self, request: httpx.Request) -> Any:
        if request.url.path.endswith(("/api/chat", "/api/generate")):
            headers = {key: value for key, value in request.headers.items() if key != "content-length"}
            body = json.dumps({**json.loads(request.content), "truncate": False})
            request = httpx.Request(
                "POST", request.url, headers=headers, content=body, extensions=request.extensions
            )
        if request.url.userinfo:
            yield from httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request)
        else:
            yield request


class OllamaServer:
    kind: Kind = "ollama"

    def __init__(self, host: str | None, config: Config) -> None:
        self.url = address(host)
        self.label = f"Ollama at {connections.place(self.url)}"
        self._config = config
        options = connections.client_options(self.url, max(connections.LOAD_SECONDS, config.timeout))
        self._client = ollama.AsyncClient(self.url, auth=_NoTruncation(), **options)
        self._http = httpx.AsyncClient(base_url=self.url, **options)
        self._loaded: dict[str, _Loaded] = {}

    async def installed(self) -> list[Installed]:
        with self._explained(""):
            async with asyncio.timeout(connections.LIST_SECONDS):
                listing = await self._client.list()
        return [_installed(entry) for entry in listing.models if entry.model]

    async def prepare(self, name: str) -> Model:
        with self._explained(name):
            shown = await self._client.show(name)
            abilities = shown.capabilities or ["completion"]
            if "completion" not in abilities:
                raise ModelError(
                    f"{name} is not a chat model.", "Choose one: miniworld config model NAME", "model"
                )
            sizes = [n for key, n in (shown.modelinfo or {}).items() if key.endswith(".context_length")]
            model = Model(
                "ollama",
                name,
                min([self._config.context_tokens, *sizes]),
                billions_in(shown.details.parameter_size if shown.details else None),
            )
            stops = re.findall(r'^stop\s+(".*")$', shown.parameters or "", re.MULTILINE)
            loaded = _Loaded(model, tuple(map(json.loads, stops)), "thinking" in abilities)
            loaded.continues = await self._continues(loaded)
            prefill = loaded.continues or await self._render(loaded, (ChatMessage("user", "Hi"),)) is not None
        # Reasoning comes before the reply, so it cannot follow the reply's first words.
        prefill = prefill and not self._thinks(loaded) and "gpt-oss" not in name
        loaded.model = replace(model, prefill=prefill, regex=prefill)
        self._loaded[name] = loaded
        return loaded.model

    async def complete(
        self, name: str, request: ModelCall, owner: str, on_text: OnText | None = None
    ) -> Completion:
        loaded = self._loaded[name]
        # Ollama takes a regular expression only as the pattern of a JSON string, which opens with a quote.
        quoted = bool(request.regex and loaded.model.regex and request.prefill.endswith('"'))
        draft = StreamedText(request, on_text, echoes=not loaded.model.prefill, quoted=quoted)
        if quoted:
            pattern = {"type": "string", "pattern": f"^({request.regex})$"}
            request = replace(request, prefill=request.prefill[:-1], schema=pattern)
        text = "".join(f"{message.role} {message.content} " for message in request.messages) + request.prefill
        with self._explained(name):
            call = await self._call(loaded, request)
            started = time.monotonic()
            try:
                async with contextlib.aclosing(self._stream(call)) as stream:
                    first, expected = await self._begin(loaded, stream, owner, text, call)
                    loaded.answering.add(owner)
                    reply = await self._read(first, stream, draft, started, patient="stop" in call["options"])
            finally:
                loaded.answering.discard(owner)
        loaded.slots.observe(owner, len(text), expected, reply.prompt_seconds)
        loaded.reasons = loaded.reasons or draft.reasoned
        said = draft.finish(reply.cut_off)
        if quoted and not (request.stop or reply.cut_off):
            said = said.rstrip().removesuffix('"')
        return replace(reply, text=said, model=name, prompt_tokens=reply.prompt_tokens or len(text) // 4)

    def keeps_prompt(self, name: str, owner: str) -> bool:
        return name not in self._loaded or self._loaded[name].slots.keeps(owner)

    def cache_note(self, name: str) -> str:
        slots = self.slots(name)
        if slots is None or not slots.owners:
            return ""
        if slots.full and slots.owners > len(slots.slots):
            return " ".join(too_few_slots(len(slots.slots), slots.owners))
        return f"Prompts found in the server's cache: {slots.hits:,}; read again: {slots.misses:,}"

    def slots(self, name: str) -> Slots[Call] | None:
        return self._loaded[name].slots if name in self._loaded else None

    async def count_slots(self, name: str, most: int) -> int:
        """How many prompts the server can keep for this model, counting no further than `most`."""
        slots = self._loaded[name].slots
        for number in range(most):
            if not slots.full:
                await self.complete(
                    name, ModelCall((ChatMessage("user", f"{number} "),), max_tokens=1), str(number)
                )
        return len(slots.slots)

    async def close(self) -> None:
        async with contextlib.AsyncExitStack() as clients:
            clients.push_async_exit(self._client)
            clients.push_async_exit(self._http)

    def _thinks(self, loaded: _Loaded) -> bool:
        return self._config.think and loaded.can_think

    async def _continues(self, loaded: _Loaded) -> bool:
        """A template that closes a last assistant message and opens another adds several tokens for it."""
        asked = {"role": "user", "content": "Hi"}
        counts = []
        for messages in ([asked], [asked, {"role": "assistant", "content": "I"}]):
            options = {"num_ctx": loaded.model.context_tokens, "num_predict": 1}
            answer = await self._client.chat(loaded.model.name, messages, think=False, options=options)
            counts.append(answer.prompt_eval_count or 0)
        return 0 != counts[1] - counts[0] <= 2

    async def _render(self, loaded: _Loaded, messages: tuple[ChatMessage, ...]) -> str | None:
        """The prompt as the model's template writes it; None from a server that will not tell."""
        roles = tuple(message.role for message in messages)
        if roles not in loaded.layouts:  # Asked once, as every request to Ollama costs 0.1 s.
            body = {
                "model": loaded.model.name,
                "messages": [{"role": role, "content": f"@@{at}@@"} for at, role in enumerate(roles)],
                "options": {"num_ctx": loaded.model.context_tokens, "num_predict": 1},
                "stream": False,
                "think": False,
                "_debug_render_only": True,
            }
            answer = await self._http.post("/api/chat", json=body)
            layout = (
                answer.json().get("_debug_info", {}).get("rendered_template") if answer.is_success else None
            )
            if not isinstance(layout, str):
                return None
            loaded.layouts[roles] = layout
        return re.sub(r"@@(\d+)@@", lambda place: messages[int(place[1])].content, loaded.layouts[roles])

    async def _call(self, loaded: _Loaded, request: ModelCall) -> Call:
        reasons = loaded.reasons or self._thinks(loaded)
        options: dict[str, Any] = {
            "num_ctx": loaded.model.context_tokens,  # Always the same, as a change reloads the model.
            "num_predict": request.max_tokens + REASONING_TOKENS * reasons,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "top_k": request.top_k,
            "repeat_penalty": request.repeat_penalty,
        }
        if request.seed is not None:
            options["seed"] = request.seed
        if not reasons:  # The server would apply them to the reasoning too.
            options["stop"] = [*loaded.stops, *request.stop]
        call: Call = {"model": loaded.model.name, "options": options, "think": self._thinks(loaded)}
        if request.schema is not None:
            call["format"] = dict(request.schema)
        if request.top_tokens:
            call |= {"logprobs": True, "top_logprobs": request.top_tokens}
        messages = request.messages
        if request.prefill and loaded.model.prefill and loaded.continues:
            messages = (*messages, ChatMessage("assistant", request.prefill))
        elif request.prefill and loaded.model.prefill and (prompt := await self._render(loaded, messages)):
            return call | {"prompt": prompt + request.prefill, "raw": True}
        elif request.prefill:
            messages = asking_for_prefill(request)
        return call | {"messages": [vars(message) for message in messages]}

    async def _stream(self, call: Call) -> AsyncGenerator[Chunk]:
        send: Any = self._client.chat if "messages" in call else self._client.generate
        async with contextlib.aclosing(
            cast(AsyncGenerator[Chunk], await send(**call, stream=True))
        ) as chunks:
            async for chunk in chunks:
                yield chunk
                if chunk.done:
                    return
        raise httpx.ReadError("the reply ended early")

    async def _begin(
        self, loaded: _Loaded, stream: AsyncGenerator[Chunk], owner: str, text: str, call: Call
    ) -> tuple[Chunk, int]:
        """Starts the call in the right slot. Returns its first chunk, and the characters thought cached."""
        if not loaded.slots.to_hold(owner, text) and not loaded.seating.locked():
            expected = loaded.slots.seat(owner, text, call, [], crowded=False)
            return await anext(stream), expected
        async with loaded.seating:
            held = loaded.slots.to_hold(owner, text)
            sent = asyncio.Event()
            holders: list[asyncio.Task[None]] = []
            try:
                for slot in held:
                    if slot.owner not in loaded.answering and not any(h.done() for h in holders):
                        holding = asyncio.Event()
                        holders.append(asyncio.create_task(self._hold(slot, holding, sent)))
                        await holding.wait()
                sent.set()
                first = await anext(stream)
                crowded = any(holder.done() for holder in holders)
            finally:
                for holder in holders:
                    holder.cancel()
                await asyncio.gather(*holders, return_exceptions=True)
            return first, loaded.slots.seat(owner, text, call, held, crowded)

    async def _hold(self, slot: Slot[Call], holding: asyncio.Event, sent: asyncio.Event) -> None:
        """Keeps a slot busy with its own cached prompt, until it is clear that the newcomer must wait."""
        options = {**slot.call["options"], "num_predict": _HOLD_TOKENS, "temperature": 0}
        options.pop("stop", None)
        call = slot.call | {"options": options, "format": _ENDLESS, "logprobs": None, "top_logprobs": None}
        tokens, since = 0, time.monotonic()
        try:
            async with contextlib.aclosing(self._stream(call)) as stream:
                async for _ in stream:
                    holding.set()
                    if not sent.is_set():
                        since = time.monotonic()
                    elif (
                        tokens := tokens + 1
                    ) > _CROWDED_TOKENS and time.monotonic() - since > _CROWDED_SECONDS:
                        return
        finally:
            holding.set()

    async def _read(
        self, chunk: Chunk, stream: AsyncGenerator[Chunk], draft: StreamedText, started: float, patient: bool
    ) -> Completion:
        """Reads to the end. `patient`: the server knows the stops, so its figures are about to follow."""
        began = time.monotonic()
        candidates = chunk.logprobs[0].top_logprobs if chunk.logprobs else None
        first_tokens = {each.token: each.logprob for each in reversed(candidates or [])}
        tokens = 0
        while True:
            chat = isinstance(chunk, ollama.ChatResponse)
            part: Any = chunk["message"] if chat else chunk
            draft.reasoned = draft.reasoned or bool(part.thinking)
            draft.add((part.content if chat else part.response) or "")
            tokens += 1
            if chunk.done or draft.padded or (draft.stopped and not patient):
                break
            chunk = await anext(stream)
        return Completion(
            "",
            prompt_tokens=chunk.prompt_eval_count or 0,
            output_tokens=chunk.eval_count or tokens,
            prompt_seconds=(chunk.prompt_eval_duration or 0) / 1e9 or began - started,
            decode_seconds=(chunk.eval_duration or 0) / 1e9 or time.monotonic() - began,
            cut_off=chunk.done_reason == "length" and not draft.stopped,
            first_tokens=first_tokens,
        )

    @contextlib.contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        here = connections.is_loopback(self.url)
        try:
            with connections.explained(self.label, f"Start it{'' if here else ' there'}: ollama serve"):
                yield
        except ollama.ResponseError as error:
            if error.status_code == 404 and name:
                raise missing(self.kind, self.label, name) from error
            words = connections.complaint(error.error)
            raise connections.refusal(self.label, name, error.status_code, words) from error


def too_few_slots(slots: int, agents: int) -> tuple[str, str]:
    """The cause of slow turns, and its remedy."""
    return (
        f"It keeps {slots} prompt{'s' * (slots != 1)} for {agents} agents, which makes turns slower.",
        f"If it has the memory, restart it with OLLAMA_NUM_PARALLEL={min(agents, 8)}.",
    )


def _installed(entry: ollama.ListResponse.Model) -> Installed:
    name = entry.model or ""
    family = (entry.details.family if entry.details else None) or ""
    return Installed(
        name,
        billions_in(entry.details.parameter_size if entry.details else None),
        int(entry.size) if entry.size else None,
        chat=not re.search(r"bert|embed|rerank", f"{family} {name}", re.IGNORECASE),
        remote=name.endswith((":cloud", "-cloud")),
    )
