"""The requests that we make of Ollama, and the parts of its answers that we read.

The `ollama` client would hide `truncate`, `Retry-After`, which models are remote and what was cached.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import re
from collections.abc import AsyncGenerator, Mapping
from typing import Any

import httpx
from pydantic import BaseModel

from miniworld.models import connections, refusals
from miniworld.models.choice import billions_in, missing
from miniworld.models.protocol import ModelError

#: The body of a request to `/api/chat` if it holds `messages`, else to `/api/generate`.
Call = dict[str, Any]

_KEY = "OLLAMA_API_KEY"


class Details(BaseModel):
    format: str | None = None
    family: str | None = None
    parameter_size: str | None = None


class Listed(BaseModel):
    model: str = ""
    digest: str | None = None
    size: int | None = None
    details: Details = Details()
    #: Older servers give these only with `show`.
    capabilities: list[str] | None = None
    remote_host: str | None = None


class Shown(BaseModel):
    details: Details = Details()
    capabilities: list[str] | None = None
    #: In Jinja if llama-server applies the model's own, else in Go's template language.
    template: str | None = None
    parameters: str | None = None
    model_info: dict[str, Any] | None = None
    remote_host: str | None = None

    def fact(self, name: str) -> int:
        """A number from the model's metadata, such as `context_length`; 0 if it has none."""
        found = [value for key, value in (self.model_info or {}).items() if key.partition(".")[2] == name]
        return next((value for value in found if isinstance(value, int)), 0)

    @property
    def billions(self) -> float | None:
        return self.fact("parameter_count") / 1e9 or billions_in(self.details.parameter_size)

    @property
    def stops(self) -> list[str]:
        return [
            json.loads(stop) for stop in re.findall(r'^stop\s+(".*")$', self.parameters or "", re.MULTILINE)
        ]


class Running(BaseModel):
    model: str = ""
    size: int = 0
    size_vram: int = 0
    context_length: int = 0


class _Message(BaseModel):
    content: str | None = None
    thinking: str | None = None


class _Logprob(BaseModel):
    token: str = ""
    logprob: float = 0.0
    top_logprobs: list[_Logprob] | None = None


class Chunk(BaseModel):
    #: From `/api/chat`. `/api/generate` has `response` and `thinking` instead.
    message: _Message = _Message()
    response: str | None = None
    thinking: str | None = None
    logprobs: list[_Logprob] | None = None
    done: bool = False
    done_reason: str | None = None
    prompt_eval_count: int | None = None
    prompt_eval_cached_count: int | None = None
    prompt_eval_duration: int | None = None
    eval_count: int | None = None
    eval_duration: int | None = None


class Api:
    def __init__(self, url: str, timeout: float, *, in_bulk: bool = False) -> None:
        self.label = f"Ollama at {connections.place(url)}"
        self.is_local = connections.is_loopback(url)
        self.key = os.environ.get(_KEY, "").strip() or None
        self._url = url
        self._http = connections.model_client(url, self.key, timeout, in_bulk=in_bulk)

    async def listed(self) -> list[Listed]:
        with self._explained():
            async with asyncio.timeout(connections.LIST_SECONDS):
                answer = await self._checked(await self._http.get("api/tags"), "")
            return [Listed.model_validate(entry) for entry in answer.json()["models"] or []]

    async def show(self, name: str, *, verbose: bool = False) -> Shown:
        """`verbose` adds the whole vocabulary."""
        with self._explained():
            answer = await self._http.post("api/show", json={"model": name, "verbose": verbose})
            return Shown.model_validate_json((await self._checked(answer, name)).content)

    async def version(self) -> tuple[int, ...]:
        """Empty if the server does not say."""
        with self._explained():
            said = await connections.optional(self._http, "api/version")
            return tuple(map(int, re.findall(r"\d+", said.get("version", ""))[:3]))

    async def running(self, name: str) -> Running | None:
        """The model as it is loaded; None if it is not, or the server does not say."""
        with self._explained():
            entries = (await connections.optional(self._http, "api/ps")).get("models") or []
            return next((Running.model_validate(e) for e in entries if e.get("model") == name), None)

    async def stream(self, call: Call) -> AsyncGenerator[Chunk]:
        url = connections.address_of(self._url, "api/chat" if "messages" in call else "api/generate")
        name = call["model"]
        with self._explained():
            async with (
                self._http.stream("POST", url, content=json.dumps(call)) as answer,
                contextlib.aclosing(connections.lines(await self._checked(answer, name))) as lines,
            ):
                async for line in lines:
                    if not line.strip():
                        continue
                    if (event := json.loads(line)).get("error"):
                        raise self._refusal(name, refusals.status_within(event), line.decode(), {})
                    if (chunk := Chunk.model_validate(event)).done:
                        await connections.read_out(lines)
                        yield chunk
                        return
                    yield chunk
            raise httpx.ReadError("the reply ended early")

    async def close(self) -> None:
        await self._http.aclose()

    async def _checked(self, answer: httpx.Response, name: str) -> httpx.Response:
        if answer.is_success:
            return answer
        await answer.aread()
        raise self._refusal(name, answer.status_code, answer.text, answer.headers)

    def _refusal(self, name: str, status: int, body: str, headers: Mapping[str, str]) -> ModelError:
        if status == 404 and name:
            return missing("ollama", self.label, name)
        body = body.replace(self.key, "[key]") if self.key else body
        return refusals.refusal(self.label, name, status, body, headers, f"Set {_KEY}, or run: ollama signin")

    def _explained(self) -> contextlib.AbstractContextManager[None]:
        return connections.explained(self.label, f"Start it{'' if self.is_local else ' there'}: ollama serve")
