"""Chooses the embedded model's next token, within a request's constraint."""

from __future__ import annotations

import json
from typing import Any

import llguidance
import llguidance.hf
import torch

from miniworld.models.protocol import ModelCall, ModelError

_PENALISED_TOKENS = 64


class Constraints:
    """Compiles constraints for one tokenizer."""

    def __init__(self, tokenizer: Any, ends: list[int]) -> None:
        self._tokenizer = llguidance.hf.from_tokenizer(tokenizer, eos_token=ends)

    def matcher(self, request: ModelCall) -> Any:
        compiler = llguidance.LLMatcher
        if request.grammar is not None:
            grammar = compiler.grammar_from_lark(request.grammar)
        elif request.regex is not None:
            grammar = compiler.grammar_from_regex(request.regex)
        elif request.schema is not None:
            spacing = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
            grammar = compiler.grammar_from_json_schema(json.dumps(dict(request.schema)), overrides=spacing)
        else:
            return None
        return compiler(self._tokenizer, grammar, log_level=0)


class Sampler:
    def __init__(self, request: ModelCall, prompt: list[int], constraints: Constraints) -> None:
        self._request = request
        self._recent = prompt[-_PENALISED_TOKENS:]
        self._matcher = constraints.matcher(request)
        self._check()
        self._random = torch.Generator()
        if request.seed is None:
            self._random.seed()
        else:
            self._random.manual_seed(request.seed)

    @property
    def constrained(self) -> bool:
        return self._matcher is not None

    @property
    def finished(self) -> bool:
        return self.constrained and bool(self._matcher.is_stopped())

    def next(self, logits: Any) -> list[int]:
        """One chosen token, and those that the constraint then forces."""
        if self.constrained:
            allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
            self._check()
            logits = logits[: len(allowed)].masked_fill(allowed[: len(logits)] == 0, -torch.inf)
        tokens = [self._choose(logits)]
        if self.constrained:
            self._matcher.consume_token(tokens[0])
            if not self.finished:
                tokens += self._matcher.compute_ff_tokens()
                self._matcher.consume_tokens(tokens[1:])
            self._check()
        self._recent = (self._recent + tokens)[-_PENALISED_TOKENS:]
        return tokens

    def _choose(self, logits: Any) -> int:
        request = self._request
        if request.repeat_penalty != 1:
            seen = torch.tensor(sorted({token for token in self._recent if token < len(logits)}))
            scores = logits[seen]
            logits[seen] = torch.where(
                scores > 0, scores / request.repeat_penalty, scores * request.repeat_penalty
            )
        if request.temperature <= 0:
            return int(logits.argmax())
        scores, tokens = logits.topk(min(request.top_k or len(logits), len(logits)))
        chances = (scores / request.temperature).softmax(-1)
        chances[1:][chances.cumsum(-1)[:-1] >= request.top_p] = 0
        return int(tokens[torch.multinomial(chances, 1, generator=self._random)])

    def _check(self) -> None:
        if self.constrained and self._matcher.is_error():
            words = self._matcher.get_error().strip().partition("\n")[0][:200]
            raise ModelError(f"The reply's grammar failed: {words}.")
