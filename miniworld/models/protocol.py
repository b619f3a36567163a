"""What a language model is asked, what it answers, and how it fails."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, Protocol

Kind = Literal["ollama", "openai", "embedded"]
OnText = Callable[[str], None]

#: The context of a model about which neither the user nor its server says anything.
USUAL_CONTEXT = 4096
#: The most context that we ask a machine to make room for, unless the user sets more.
AMPLE_CONTEXT = 32_768


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class ModelCall:
    """One call. A back end applies the constraints that it supports (see `Model`) and ignores the rest."""

    messages: tuple[ChatMessage, ...]
    #: The opening of the reply, for the model to continue. `Completion.text` does not repeat it.
    prefill: str = ""
    #: A JSON schema for the reply.
    schema: Mapping[str, Any] | None = None
    #: A regular expression (Rust syntax) for the text after the prefill. It wins over `schema`.
    regex: str | None = None
    #: An llguidance Lark grammar for the text after the prefill. It wins over `regex`.
    grammar: str | None = None
    #: The reply ends before the first of these.
    stop: tuple[str, ...] = ()
    #: For the reply. A model that reasons gets its `Model.thinking_tokens` on top.
    max_tokens: int = 128
    temperature: float = 0.8
    top_p: float = 0.95
    top_k: int = 40
    #: Above 1, tokens among the last 64 (prompt included) become less likely.
    repeat_penalty: float = 1.0
    seed: int | None = None
    #: How many candidates for the reply's first token to return in `Completion.first_tokens`; at most 20.
    top_tokens: int = 0
    #: Whether a person is waiting for it, so that a back end that batches should serve it first.
    urgent: bool = field(default=False, compare=False, repr=False)
    #: The back end adds each attempt that used tokens and was not returned, so that those are counted too.
    wasted: list[Completion] = field(default_factory=list, compare=False, repr=False)


@dataclass(frozen=True)
class Completion:
    #: What the model wrote, without its reasoning, the prefill or the stop text.
    text: str
    model: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0
    #: How many of the prompt's tokens were not read again; None where the back end does not tell.
    cached_tokens: int | None = None
    prompt_seconds: float = 0.0
    decode_seconds: float = 0.0
    #: Whether the token cap ended the reply, perhaps in the middle of a word.
    cut_off: bool = False
    #: Log-probability by token text. Empty unless asked for and the back end gives them.
    first_tokens: Mapping[str, float] = field(default_factory=dict)
    #: Wall time in the back end, failed attempts included; time in the queue; attempts made.
    seconds: float = 0.0
    queue_seconds: float = 0.0
    calls: int = 1
    #: What the model thought first, where the server shows it. It is for the inspector, never for the world.
    reasoning: str = ""
    #: How many of `output_tokens` went on reasoning: the server's count, or else an estimate.
    reasoning_tokens: int = 0


@dataclass(frozen=True)
class Model:
    """The model that is about to answer: what a prompt is built for."""

    kind: Kind
    name: str
    #: Prompt, reasoning and reply together must fit in this many tokens. A hosted model may have a million.
    context_tokens: int = USUAL_CONTEXT
    #: Billions of parameters, where known. For a mixture of experts, that is all of them.
    billions: float | None = None
    #: Whether it continues `ModelCall.prefill`. If not, it is asked to begin its reply with those words.
    prefill: bool = True
    #: Whether it obeys any `ModelCall.regex` and `ModelCall.grammar`. Every back end is given `schema`.
    grammar: bool = False
    #: Whether it obeys a plain `ModelCall.regex` after a prefill that ends with a double quote.
    regex: bool = False
    #: False once the server is seen to read prompts again from the start, so that only short ones are cheap.
    keeps_prompts: bool = True
    #: Whether replies are known to be held to `ModelCall.schema`. Some servers take one and ignore it.
    schema: bool = True
    #: Whether the server says that it can call tools.
    tools: bool = False
    #: Whether it is known to be able to reason before it replies.
    thinking: bool = False
    #: How much of the context a prompt must leave for reasoning; 0 if it is not expected to reason.
    thinking_tokens: int = 0

    @property
    def summary(self) -> str:
        """What is known of it, in words."""
        facts = (
            f"context {self.context_tokens:,} tokens",
            self.billions and f"{self.billions:.3g}B parameters",
            self.thinking_tokens and f"reasons for up to {self.thinking_tokens:,} tokens",
            not self.schema and "not held to schemas",
        )
        return ", ".join(fact for fact in facts if isinstance(fact, str))

    @property
    def room(self) -> int:
        """The tokens that a prompt and its reply may take, once reasoning has had its share."""
        return self.context_tokens - self.thinking_tokens

    @property
    def is_small(self) -> bool:
        """Under 3B, a model acts a part better than it follows instructions, and is slowed by every word."""
        return self.billions is not None and self.billions < 3


@dataclass(frozen=True)
class Installed:
    """A model that a back end can run without downloading anything."""

    name: str
    billions: float | None = None
    bytes: int | None = None
    #: False for embedders.
    chat: bool = True
    #: Whether the server passes prompts for it on to someone else's.
    remote: bool = False


Fault = Literal["server", "model", "busy", "request"]


class ModelError(Exception):
    """A failure that is fit for the status line, and for nothing in the world.

    `fault` tells the scheduler what might help: another `server`, another `model`, waiting out a `busy`
    spell, or nothing, because the `request` itself is at fault. `wait` is how many seconds the server
    should be left alone.
    """

    def __init__(self, cause: str, remedy: str = "", fault: Fault = "request", wait: float = 0.0) -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy
        self.fault = fault
        self.wait = wait

    def again(self, fault: Fault | None = None) -> ModelError:
        """A copy to raise, since one exception raised many times grows a traceback without end."""
        return ModelError(self.cause, self.remedy, fault or self.fault, self.wait)

    def __reduce__(self) -> tuple[type[ModelError], tuple[str, str, Fault, float]]:
        return ModelError, (self.cause, self.remedy, self.fault, self.wait)


def too_long(model: str) -> ModelError:
    return ModelError(
        f"A prompt did not fit the context of {model}.",
        "Shorten the profile, or change the size: miniworld config context_tokens N",
    )


class LanguageModel(Protocol):
    """One server, or the embedded worker. Every failure is a `ModelError`."""

    kind: Kind
    #: How people know it, such as `Ollama at 127.0.0.1:11434`.
    label: str

    async def installed(self) -> list[Installed]:
        """What it can run. This doubles as the health check."""

    async def prepare(self, name: str) -> Model:
        """Loads a model, which may take minutes the first time."""

    async def complete(
        self, name: str, request: ModelCall, owner: str, on_text: OnText | None = None
    ) -> Completion:
        """Answers; `on_text` gets the whole text so far.

        Calls with one `owner` tend to share a prefix. A call with an empty one is not worth caching.
        """

    def keeps_prompt(self, name: str, owner: str) -> bool:
        """Whether this owner's prompt is likely to be still cached at its next call."""

    def cache_note(self, name: str) -> str:
        """A sentence on how well prompts are being kept, if there is anything to say."""

    async def close(self) -> None: ...


class Priority(IntEnum):
    #: A person is waiting for this.
    PERSON = 0
    TURN = 1
    #: Runs when nothing else waits. It is stopped for a person, and later run again from the top.
    IDLE = 2


class Seat(Protocol):
    """A job's hold on a model, for as many calls as it needs."""

    @property
    def model(self) -> Model: ...

    async def complete(self, request: ModelCall, on_text: OnText | None = None) -> Completion: ...
