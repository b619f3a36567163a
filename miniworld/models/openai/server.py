"""One server that speaks the OpenAI chat protocol."""

from __future__ import annotations

from urllib.parse import urlsplit

from miniworld.config import Config
from miniworld.models.choice import billions_in, named_for_chat
from miniworld.models.openai.api import Api
from miniworld.models.openai.model import OpenAIModel
from miniworld.models.openai.reports import Report, from_listing
from miniworld.models.protocol import Completion, Installed, Kind, Model, ModelCall, OnText


class OpenAIServer:
    kind: Kind = "openai"

    def __init__(self, host: str, config: Config) -> None:
        url = (host if "://" in host else f"http://{host}").rstrip("/").removesuffix("/chat/completions")
        self.url = url if urlsplit(url).path else f"{url}/v1"
        self.key = config.api_key
        self._api = Api(self.url, self.key, config.timeout, in_bulk=config.parallel > 1)
        self.label = self._api.label
        self._config = config
        self._loaded: dict[str, OpenAIModel] = {}
        self._reports: dict[str, Report] = {}

    async def installed(self) -> list[Installed]:
        named = self._config.model or ""
        entries = await self._api.listed(optional=bool(named))
        self._reports = {n: from_listing(e) for n, e in ({named: {}} if entries is None else entries).items()}
        return [
            Installed(
                name,
                report.billions or billions_in(name),
                report.bytes,
                chat=named_for_chat(name) if report.chat is None else report.chat,
            )
            for name, report in self._reports.items()
        ]

    async def prepare(self, name: str) -> Model:
        reports = list(self._reports.values())
        # A llama-server with one model answers with it, whatever name it is asked for.
        unlisted = reports[0] if len(reports) == 1 and reports[0].is_llama_server else Report()
        served = OpenAIModel(self._api, name, self._reports.get(name, unlisted), self._config)
        model = await served.prepare()
        self._loaded[name] = served
        return model

    async def complete(
        self, name: str, request: ModelCall, owner: str, on_text: OnText | None = None
    ) -> Completion:
        return await self._loaded[name].complete(request, owner, on_text)

    def keeps_prompt(self, name: str, owner: str) -> bool:
        return True  # These servers keep many prefixes, and look after them themselves.

    def cache_note(self, name: str) -> str:
        return ""

    async def close(self) -> None:
        await self._api.close()
