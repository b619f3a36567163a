"""One server that speaks the OpenAI chat protocol: vLLM, llama.cpp, LM Studio, a hosted API."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

import httpx

from miniworld.config import Config
from miniworld.models import connections
from miniworld.models.choice import billions_in
from miniworld.models.drafts import REASONING_TOKENS, StreamedText, asking_for_prefill
from miniworld.models.protocol import (
    ChatMessage,
    Completion,
    Installed,
    Kind,
    Model,
    ModelCall,
    ModelError,
    OnText,
    too_long,
)

_CONTINUE = {"continue_final_message": True, "add_generation_prompt": False}
#: Fields that some servers refuse. The call works without them, if less well.
_OPTIONAL = (
    *("top_k", "repeat_penalty", "repetition_penalty", "chat_template_kwargs", *_CONTINUE, "stream_options"),
    *("max_tokens", "temperature", "top_p", "seed", "stop", "top_logprobs", "logprobs", "response_format"),
)
_NOT_CHAT = re.compile(r"embed|rerank|whisper|tts|dall-e|moderation|minilm|bge-", re.IGNORECASE)


@dataclass
class _Loaded:
    model: Model
    refused: set[str] = field(default_factory=set)
    reasons: bool = False


class OpenAIServer:
    kind: Kind = "openai"

    def __init__(self, host: str, config: Config) -> None:
        url = (host if "://" in host else f"http://{host}").rstrip("/").removesuffix("/chat/completions")
        self.url = url if urlsplit(url).path else f"{url}/v1"
        self.label = f"The server at {connections.place(self.url)}"
        self._config = config
        self._key = config.api_key
        self._http = httpx.AsyncClient(
            base_url=self.url,
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {self._key}"} if self._key and self._key.isascii() else {}),
            **connections.client_options(self.url, max(connections.LOAD_SECONDS, config.timeout)),
        )
        self._loaded: dict[str, _Loaded] = {}
        self._contexts: dict[str, int] = {}

    async def installed(self) -> list[Installed]:
        with self._explained():
            answer = await self._http.get("models", timeout=connections.LIST_SECONDS)
            if answer.status_code in (404, 405) and self._config.model:  # Some gateways list nothing.
                return [Installed(self._config.model, billions_in(self._config.model))]
            if not answer.is_success:
                raise self._refusal("", answer.status_code, answer.text)
            entries = answer.json()["data"] or []
            self._contexts = {e["id"]: int(e["max_model_len"]) for e in entries if e.get("max_model_len")}
            return [
                Installed(e["id"], billions_in(e["id"]), chat=not _NOT_CHAT.search(e["id"])) for e in entries
            ]

    async def prepare(self, name: str) -> Model:
        context = min(self._config.context_tokens, self._contexts.get(name, self._config.context_tokens))
        loaded = _Loaded(Model("openai", name, context, billions_in(name)))
        # A server that closes a last assistant message and opens another counts several tokens for it.
        probe = ModelCall((ChatMessage("user", "Hi"),), max_tokens=1)
        counts = []
        for request in (probe, replace(probe, prefill="I")):
            try:
                counts.append((await self._send(loaded, request, StreamedText(request))).prompt_tokens)
            except ModelError as error:
                if error.fault != "request":
                    raise
        continues = len(counts) == 2 and 0 != counts[1] - counts[0] <= 2 and not self._config.think
        loaded.model = replace(loaded.model, prefill=continues)
        self._loaded[name] = loaded
        return loaded.model

    async def complete(
        self, name: str, request: ModelCall, owner: str, on_text: OnText | None = None
    ) -> Completion:
        loaded = self._loaded[name]
        draft = StreamedText(request, on_text, echoes=True)
        reply = await self._send(loaded, request, draft)
        loaded.reasons = loaded.reasons or draft.reasoned
        size = sum(len(message.content) for message in request.messages) + len(request.prefill)
        return replace(
            reply, text=draft.finish(reply.cut_off), prompt_tokens=reply.prompt_tokens or size // 4
        )

    def keeps_prompt(self, name: str, owner: str) -> bool:
        return True  # These servers keep many prefixes, and look after them themselves.

    def cache_note(self, name: str) -> str:
        return ""

    async def close(self) -> None:
        await self._http.aclose()

    def _body(self, loaded: _Loaded, request: ModelCall) -> dict[str, Any]:
        reasons = loaded.reasons or self._config.think
        cap = "max_completion_tokens" if "max_tokens" in loaded.refused else "max_tokens"
        body: dict[str, Any] = {
            "model": loaded.model.name,
            "stream": True,
            "stream_options": {"include_usage": True},
            cap: request.max_tokens + REASONING_TOKENS * reasons,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "top_k": request.top_k,
            "chat_template_kwargs": {"enable_thinking": self._config.think},
        }
        messages = request.messages
        if request.prefill and loaded.model.prefill:
            messages = (*messages, ChatMessage("assistant", request.prefill))
            body |= _CONTINUE
        elif request.prefill:
            messages = asking_for_prefill(request)
        body["messages"] = [vars(message) for message in messages]
        if request.repeat_penalty != 1:  # llama.cpp and vLLM each have a name for it.
            body |= dict.fromkeys(("repeat_penalty", "repetition_penalty"), request.repeat_penalty)
        if request.seed is not None:
            body["seed"] = request.seed
        if request.stop and not reasons:
            body["stop"] = list(request.stop[:4])  # The protocol's limit; the draft applies them all.
        if request.top_tokens:
            body |= {"logprobs": True, "top_logprobs": request.top_tokens}
        if request.schema is not None:
            schema = {"name": "reply", "schema": dict(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {key: value for key, value in body.items() if key not in loaded.refused}

    async def _send(self, loaded: _Loaded, request: ModelCall, draft: StreamedText) -> Completion:
        with self._explained():
            while True:
                body = self._body(loaded, request)
                started = time.monotonic()
                async with self._http.stream("POST", "chat/completions", content=json.dumps(body)) as answer:
                    if answer.is_success:
                        return await self._read(loaded.model.name, answer, draft, started)
                    await answer.aread()
                error = self._refusal(loaded.model.name, answer.status_code, answer.text)
                blamed = {key for key in _OPTIONAL if key in body and re.search(rf"\b{key}\b", answer.text)}
                if "json_schema" in answer.text and "response_format" in body:
                    blamed.add("response_format")
                overflow = error.cause == too_long(loaded.model.name).cause
                if answer.status_code not in (400, 422) or overflow or not blamed:
                    raise error
                loaded.refused |= blamed

    async def _read(
        self, name: str, answer: httpx.Response, draft: StreamedText, started: float
    ) -> Completion:
        began = ended = None
        usage: dict[str, Any] = {}
        first_tokens: dict[str, float] = {}
        pieces = surplus = 0
        async with contextlib.aclosing(_events(answer)) as events:
            async for event in events:
                if event.get("error"):
                    raise self._refusal(name, 500, json.dumps(event))
                usage = event.get("usage") or usage
                for choice in (event.get("choices") or [])[:1]:
                    began = began or time.monotonic()
                    part = choice.get("delta") or choice.get("message") or {}
                    draft.reasoned |= bool(part.get("reasoning_content") or part.get("reasoning"))
                    draft.add(part.get("content") or "")
                    pieces += bool(part.get("content"))
                    ended = choice.get("finish_reason") or ended
                    first_tokens = first_tokens or _first_tokens(choice)
                # A server that knows the stop sends its figures next; one that does not would run on.
                if (surplus := surplus + draft.over) > 3:
                    break
        if not (ended or draft.over):
            raise httpx.ReadError("the reply ended early")
        draft.reasoned |= bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
        return Completion(
            "",
            name,
            prompt_tokens=int(usage.get("prompt_tokens") or 0),
            output_tokens=int(usage.get("completion_tokens") or pieces),
            cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
            prompt_seconds=(began or started) - started,
            decode_seconds=time.monotonic() - (began or started),
            cut_off=ended == "length" and not draft.stopped,
            first_tokens=first_tokens,
        )

    def _refusal(self, name: str, status: int, body: str) -> ModelError:
        if status in (401, 403):
            return ModelError(f"{self.label} refused access ({status}).", "Set MINIWORLD_API_KEY.", "server")
        words = connections.complaint(body.replace(self._key, "[key]") if self._key else body)
        return connections.refusal(self.label, name, status, words)

    def _explained(self) -> contextlib.AbstractContextManager[None]:
        return connections.explained(self.label, "Start it, or name another: miniworld config host URL")


async def _events(answer: httpx.Response) -> AsyncGenerator[dict[str, Any]]:
    if "json" in answer.headers.get("content-type", ""):  # A server that does not stream.
        yield json.loads(await answer.aread())
        return
    # Not `aiter_lines`, which also splits at the Unicode separators that a reply may hold.
    rest = b""
    async for data in answer.aiter_bytes():
        *lines, rest = (rest + data).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and line[5:].strip() not in (b"", b"[DONE]"):
                yield json.loads(line[5:])


def _first_tokens(choice: dict[str, Any]) -> dict[str, float]:
    tokens = (choice.get("logprobs") or {}).get("content") or [{}]
    return {each["token"]: each["logprob"] for each in reversed(tokens[0].get("top_logprobs") or [])}
