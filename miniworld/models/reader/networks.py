"""The ranker and the reader themselves. Only a worker process imports this."""

from typing import Any

import torch
import transformers

_MOST_TOKENS, _LONGEST_ANSWER = 160, 24


def _loaded(kind: Any, folder: str) -> tuple[Any, Any]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    network, found = kind.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
    )
    if found["missing_keys"]:
        raise ValueError("its model was not trained to pick an answer out of a passage")
    return tokenizer, network.eval()


def _pairs(tokenizer: Any, question: str, passages: list[str], **options: bool) -> Any:
    return tokenizer(
        [question] * len(passages),
        passages,
        padding=True,
        truncation=True,
        max_length=_MOST_TOKENS,
        return_tensors="pt",
        **options,
    )


class Networks:
    def load(self, ranker: str, reader: str) -> None:
        transformers.logging.disable_progress_bar()
        self._ranker = _loaded(transformers.AutoModelForSequenceClassification, ranker)
        self._reader = _loaded(transformers.AutoModelForQuestionAnswering, reader)

    def rank(self, question: str, passages: list[str]) -> list[float]:
        tokenizer, network = self._ranker
        # One at a time: on a processor, padding short facts to the longest costs more than batching saves.
        with torch.inference_mode():
            return [float(network(**_pairs(tokenizer, question, [text])).logits[0, 0]) for text in passages]

    def read(self, question: str, passages: list[str]) -> list[tuple[str, float]]:
        return [self._span(question, passage) for passage in passages]

    def _span(self, question: str, passage: str) -> tuple[str, float]:
        tokenizer, network = self._reader
        tokens = _pairs(tokenizer, question, [passage], return_offsets_mapping=True)
        offsets = tokens.pop("offset_mapping")[0].tolist()
        with torch.inference_mode():
            output = network(**tokens)
        starts, ends = output.start_logits[0], output.end_logits[0]
        inside = torch.tensor([part == 1 for part in tokens.sequence_ids(0)])
        allowed = (inside[:, None] & inside[None, :]).triu().tril(_LONGEST_ANSWER)
        scores = (starts[:, None] + ends[None, :]).masked_fill(~allowed, -1e4)
        first, last = divmod(int(scores.argmax()), len(offsets))
        # Such a model points at its first token to say that there is no answer.
        odds = float(scores[first, last] - starts[0] - ends[0])
        return passage[offsets[first][0] : offsets[last][1]].strip(), odds
