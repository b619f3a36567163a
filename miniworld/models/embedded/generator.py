"""The embedded model's worker: loads a model and answers requests. Only the worker process imports this."""

from __future__ import annotations

import time
from collections.abc import Callable
from collections.abc import Generator as Steps
from typing import Any

import jinja2
import torch
import transformers

from miniworld.models import download
from miniworld.models.drafts import StreamedText
from miniworld.models.embedded import hardware, int8
from miniworld.models.embedded.batch import MOST_READ, MOST_WRITTEN, Batch, Piece
from miniworld.models.embedded.cache import Cached, PromptCaches
from miniworld.models.embedded.passes import passes_for
from miniworld.models.embedded.sampling import Constraints, Sampler
from miniworld.models.embedded.widening import widen_on_use
from miniworld.models.protocol import Completion, Model, ModelCall, ModelError, too_long
from miniworld.models.reasoning import shows_reasoning


class Generator:
    """Methods return their `ModelError` rather than raise it, so that it reaches the parent whole."""

    def load(
        self, name: str, device: str, context_tokens: int, thinking_tokens: int, report: Callable[[str], None]
    ) -> tuple[Model, str] | ModelError:
        """`thinking_tokens` is 0 if the model is not to reason."""
        try:
            folder = download.fetch(name, report)
            device, dtype = hardware.choose(device)
        except ModelError as error:
            return error
        report(f"Loading {name.rpartition('/')[2]}")
        transformers.logging.disable_progress_bar()
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        stored = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False).dtype
        # Without int8 to write with, every token would pay for the widening.
        widens = (stored, dtype) == (torch.bfloat16, torch.float32) and int8.is_possible()
        network = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=stored if widens else dtype, use_safetensors=True, trust_remote_code=False
        )
        network.to(device).eval().requires_grad_(False)
        if widens:
            widen_on_use(network)
        eight_bits = int8.speed_up(network) if device == "cpu" else None
        self._passes = passes_for(network, eight_bits)
        self._batch = Batch(self._passes.run)
        ends = network.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        self._markers = sorted(
            (token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special),
            key=len,
            reverse=True,
        )
        self._constraints = Constraints(self._tokenizer, sorted(self._ends))
        self._caches = PromptCaches(self._passes.new_cache)
        thinking = shows_reasoning(str(self._tokenizer.chat_template))
        self._think = thinking and bool(thinking_tokens)
        limit = getattr(network.config.get_text_config(), "max_position_embeddings", None) or context_tokens
        self._model = Model(
            "embedded",
            name,
            min(context_tokens, limit),
            network.num_parameters() / 1e9,
            grammar=True,
            regex=True,
            thinking=thinking,
            thinking_tokens=min(thinking_tokens, context_tokens // 2, limit // 2) * thinking,
        )
        formats = str(dtype).removeprefix("torch.") + (" and int8" if eight_bits else "")
        return self._model, f"{device}, {formats}"

    def hurry(self, owner: str) -> None:
        """Put this owner's call ahead of all others. Its next call says for itself whether it is urgent."""
        self._batch.urgent.add(owner)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def complete(
        self, request: ModelCall, owner: str, budget: int, report: Callable[[str], None]
    ) -> Steps[None, None, tuple[Completion, int, bool] | ModelError]:
        """The reply, the bytes now cached, and whether this owner's cache had been evicted."""
        was_evicted = self._caches.was_evicted(owner)
        if request.urgent:
            self.hurry(owner)
        else:
            self._batch.urgent.discard(owner)
        try:
            reply = yield from self._complete(request, owner, report)
        except ModelError as error:
            return error
        finally:
            self._caches.trim(budget)
        return reply, self._caches.bytes, was_evicted

    def _complete(
        self, request: ModelCall, owner: str, report: Callable[[str], None]
    ) -> Steps[None, None, Completion]:
        started = time.monotonic()
        prompt = self._encode(request)
        room = self._model.context_tokens - len(prompt)
        if room < min(request.max_tokens, 16):
            raise too_long(self._model.name)
        sampler = Sampler(request, prompt, self._constraints)
        thinks = self._think and not (request.prefill or sampler.constrained)
        draft = StreamedText(request, report, room=self._model.thinking_tokens * thinks)
        most = min(request.max_tokens + draft.room, room)
        tokens = list(prompt)
        seeded = request.seed is not None
        # What there is to borrow depends on timing, which must not change a seeded reply.
        with self._caches.use(owner, prompt, borrows=self._passes.exact or not seeded) as cached:
            reused = len(cached.tokens)
            while unread := prompt[len(cached.tokens) :][:MOST_READ]:
                piece = Piece(owner, cached.cache, len(cached.tokens), unread, writing=False, shares=False)
                logits = yield from self._batch.logits(piece)
                cached.tokens += unread
            began = time.monotonic()
            first_tokens = self._likeliest(logits, request.top_tokens)
            while True:
                # Tokens that the grammar forces come with the chosen one, and all are read in one pass.
                chosen = sampler.next(logits)
                ended = chosen[0] in self._ends
                tokens += [] if ended else chosen
                draft.set(self._decode(tokens, len(prompt)))
                ended = ended or draft.over or sampler.finished
                if ended or len(tokens) - len(prompt) >= most:
                    break
                logits = yield from self._write(owner, cached, len(tokens) - len(chosen), chosen, seeded)
        figures = Completion(
            "",
            self._model.name,
            prompt_tokens=len(prompt),
            output_tokens=len(tokens) - len(prompt),
            cached_tokens=reused,
            prompt_seconds=began - started,
            decode_seconds=time.monotonic() - began,
            cut_off=not ended,
            first_tokens=first_tokens,
        )
        return draft.completed(figures)

    def _write(
        self, owner: str, cached: Cached, start: int, tokens: list[int], seeded: bool
    ) -> Steps[None, None, Any]:
        """Read a step of the reply. It is rounded otherwise than a prompt, so no later call may reuse it."""
        for at in range(0, len(tokens), MOST_READ):
            part = tokens[at : at + MOST_READ]
            writing = len(part) <= MOST_WRITTEN
            shares = writing and self._passes.shares(seeded=seeded)
            logits = yield from self._batch.logits(
                Piece(owner, cached.cache, start + at, part, writing, shares)
            )
        return logits

    def _encode(self, request: ModelCall) -> list[int]:
        messages = [{"role": each.role, "content": self._plain(each.content)} for each in request.messages]
        templated = bool(messages and self._tokenizer.chat_template)
        if templated:
            text = self._templated(messages)
        else:
            text = "".join(f"{message['content']}\n\n" for message in messages)
        tokens = self._tokenizer.encode(text + self._plain(request.prefill), add_special_tokens=not templated)
        return list(tokens) or [min(self._ends)]

    def _templated(self, messages: list[dict[str, str]]) -> str:
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": self._think}
        try:
            return str(self._tokenizer.apply_chat_template(messages, **options))
        except jinja2.TemplateError:  # Some templates refuse a system message.
            first = {"role": "user", "content": "\n\n".join(message["content"] for message in messages[:2])}
            return str(self._tokenizer.apply_chat_template([first, *messages[2:]], **options))

    def _plain(self, text: str) -> str:
        """Speech that spells one of the model's control tokens stays speech."""
        for marker in self._markers:
            text = text.replace(marker, f"{marker[0]} {marker[1:]}")
        return text

    def _decode(self, tokens: list[int], start: int) -> str:
        # Some tokenizers drop a leading space, so the reply is decoded behind a token of the prompt.
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        before: str = self._tokenizer.decode(tokens[start - 1 : start], **options)
        text: str = self._tokenizer.decode(tokens[start - 1 :], **options)
        return text.removeprefix(before).rstrip("\ufffd")

    def _likeliest(self, logits: Any, count: int) -> dict[str, float]:
        values, tokens = logits.log_softmax(-1).topk(count)
        pairs = zip(tokens.tolist(), values.tolist(), strict=True)
        return {self._tokenizer.decode([token]): value for token, value in reversed(list(pairs))}
