"""The requests that we make of a server that speaks the OpenAI protocol, and how its stream is read."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import AsyncGenerator, Mapping
from typing import Any

import httpx

from miniworld.models import connections, refusals
from miniworld.models.drafts import StreamedText
from miniworld.models.protocol import Completion, ModelError

#: A server that knows the stop sends its figures within this many events; one that does not would run on.
_MOST_SURPLUS = 3


class Api:
    def __init__(self, url: str, key: str | None, timeout: float, *, in_bulk: bool = False) -> None:
        self.label = f"The server at {connections.place(url)}"
        self._key = key
        #: Where a server keeps the pages that are its own and not the protocol's.
        self._root = url.removesuffix("/v1")
        self._url = url
        self._http = connections.model_client(url, key, timeout, in_bulk=in_bulk)

    async def listed(self, *, optional: bool) -> dict[str, dict[str, Any]] | None:
        """The models by name. With `optional`, None from a gateway that has no listing."""
        with self._explained():
            answer = await self._http.get("models", timeout=connections.LIST_SECONDS)
            if answer.status_code in (404, 405) and optional:
                return None
            return {entry["id"]: entry for entry in (await self._checked(answer, "")).json()["data"] or []}

    async def own_page(self, path: str, **query: str) -> dict[str, Any]:
        """A page that only some servers have; empty from the others."""
        with self._explained():
            return await connections.optional(
                self._http, str(httpx.URL(f"{self._root}/{path}", params=query))
            )

    async def apply_template(self, body: Mapping[str, Any]) -> str:
        """Has llama-server write out a chat request's prompt."""
        with self._explained():
            answer = await self._http.post(f"{self._root}/apply-template", content=json.dumps(body))
            return str((await self._checked(answer, body["model"])).json()["prompt"])

    async def stream(self, body: Mapping[str, Any], draft: StreamedText) -> Completion:
        """Sends `messages`, or else a plain `prompt`, and returns the reply's figures."""
        path, started = "chat/completions" if "messages" in body else "completions", time.monotonic()
        with self._explained():
            url = connections.address_of(self._url, path)
            async with self._http.stream("POST", url, content=json.dumps(body)) as answer:
                return await self._read(
                    body["model"], await self._checked(answer, body["model"]), draft, started
                )

    async def close(self) -> None:
        await self._http.aclose()

    async def _read(
        self, name: str, answer: httpx.Response, draft: StreamedText, started: float
    ) -> Completion:
        began = ended = None
        usage: dict[str, Any] = {}
        first_tokens: dict[str, float] = {}
        surplus, refusal = 0, ""
        async with contextlib.aclosing(_events(answer)) as events:
            async for event in events:
                choices = (event.get("choices") or [])[:1]
                for failed in (each for each in (event, *choices) if each.get("error")):
                    body = json.dumps({"error": failed["error"]})
                    raise self._refusal(name, refusals.status_within(failed), body, answer.headers)
                usage = event.get("usage") or usage
                for choice in choices:
                    began = began or time.monotonic()
                    refusal += _take(choice, draft)
                    ended = choice.get("finish_reason") or ended
                    first_tokens = first_tokens or _first_tokens(choice)
                if (surplus := surplus + draft.over) > _MOST_SURPLUS:
                    break
        if refusal or ended == "content_filter":
            draft.pieces += 1  # The prompt was read, so the call is to be counted.
            raise (
                refusals.declined(name, refusal)
                if refusal
                else refusals.moderated(self.label, "content filter")
            )
        if not (ended or draft.over):
            raise httpx.ReadError("the reply ended early")
        return Completion(
            "",
            name,
            prompt_tokens=int(usage.get("prompt_tokens") or 0),
            output_tokens=int(usage.get("completion_tokens") or 0),
            reasoning_tokens=int((usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0),
            cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
            prompt_seconds=(began or started) - started,
            decode_seconds=time.monotonic() - (began or started),
            cut_off=ended == "length",
            first_tokens=first_tokens,
        )

    async def _checked(self, answer: httpx.Response, name: str) -> httpx.Response:
        if answer.is_success:
            return answer
        await answer.aread()
        raise self._refusal(name, answer.status_code, answer.text, answer.headers)

    def _refusal(self, name: str, status: int, body: str, headers: Mapping[str, str]) -> ModelError:
        body = body.replace(self._key, "[key]") if self._key else body
        return refusals.refusal(self.label, name, status, body, headers, "Set MINIWORLD_API_KEY.")

    def _explained(self) -> contextlib.AbstractContextManager[None]:
        return connections.explained(self.label, "Start it, or name another: miniworld config host URL")


async def _events(answer: httpx.Response) -> AsyncGenerator[dict[str, Any]]:
    if "json" in answer.headers.get("content-type", ""):  # A server that does not stream.
        yield json.loads(await answer.aread())
        return
    async with contextlib.aclosing(connections.lines(answer)) as lines:
        async for line in lines:
            if line.startswith(b"data:") and line[5:].strip() not in (b"", b"[DONE]"):
                yield json.loads(line[5:])


def _take(choice: Mapping[str, Any], draft: StreamedText) -> str:
    """Adds a choice's reasoning and text to the draft, and returns the words of its refusal, if any."""
    message = choice.get("delta") or choice.get("message") or {}
    draft.think(_words(message.get("reasoning_content") or message.get("reasoning")))
    refusal = _words(message.get("refusal"))
    content = message.get("content") or choice.get("text")
    for part in content if isinstance(content, list) else [content]:
        part = part if isinstance(part, dict) else {"text": part}
        kind = part.get("type", "text")
        if kind in ("text", "output_text"):
            draft.add(_words(part))
        elif kind in ("thinking", "reasoning"):
            draft.think(_words(part.get(kind) or part))
        elif kind == "refusal":
            refusal += _words(part.get(kind))
    return refusal


def _words(value: object) -> str:
    """The text of a string, a part or a list of parts."""
    if isinstance(value, list):
        return "".join(map(_words, value))
    return _words(value.get("text")) if isinstance(value, dict) else value if isinstance(value, str) else ""


def _first_tokens(choice: Mapping[str, Any]) -> dict[str, float]:
    tokens = (choice.get("logprobs") or {}).get("content") or [{}]
    return {each["token"]: each["logprob"] for each in reversed(tokens[0].get("top_logprobs") or [])}
