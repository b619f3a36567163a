"""Counts what the models have done, and holds that to the hourly caps."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

from miniworld.config import Config
from miniworld.models.protocol import Completion, ModelError

_HOUR = 3600.0


class Usage:
    def __init__(self, config: Config, clock: Callable[[], float] = time.monotonic) -> None:
        self.answered = 0
        self.failures = 0
        self.empty = 0
        self.prompt_tokens = 0
        self.output_tokens = 0
        self.reasoning_tokens = 0
        self.seconds = 0.0
        self._config = config
        self._clock = clock
        # One entry a second at most, however fast the server is: [second, calls, tokens].
        self._hour: deque[list[int]] = deque()
        self._hour_calls = 0
        self._hour_tokens = 0

    def begin(self) -> None:
        """Counts a call as it is sent, so that calls in flight count against the cap."""
        self._charge(1, 0)

    def end(self, reply: Completion, seconds: float) -> None:
        self.answered += 1
        self.seconds += seconds
        self.spend(reply)

    def spend(self, reply: Completion) -> None:
        """Counts an attempt's tokens, whether or not anything came of it."""
        self.prompt_tokens += reply.prompt_tokens
        self.output_tokens += reply.output_tokens
        self.reasoning_tokens += reply.reasoning_tokens
        self._charge(0, reply.prompt_tokens + reply.output_tokens)

    @property
    def last_hour(self) -> tuple[int, int]:
        """Calls and tokens."""
        while self._hour and self._hour[0][0] <= self._clock() - _HOUR:
            _, calls, tokens = self._hour.popleft()
            self._hour_calls -= calls
            self._hour_tokens -= tokens
        return self._hour_calls, self._hour_tokens

    @property
    def problem(self) -> ModelError | None:
        caps = (self._config.calls_per_hour, self._config.tokens_per_hour)
        for what, used, cap in zip(("calls", "tokens"), self.last_hour, caps, strict=True):
            if cap is not None and used >= cap:
                cause = f"Agents rest: they have used their {cap:,} {what} for the hour."
                return ModelError(cause, f"Allow more: @llm-config {what}_per_hour N", "busy")
        return None

    @property
    def seconds_until_relief(self) -> float:
        return self._hour[0][0] + _HOUR - self._clock() if self._hour else 0.0

    def _charge(self, calls: int, tokens: int) -> None:
        second = int(self._clock())
        if not self._hour or self._hour[-1][0] != second:
            self._hour.append([second, 0, 0])
        self._hour[-1][1] += calls
        self._hour[-1][2] += tokens
        self._hour_calls += calls
        self._hour_tokens += tokens
