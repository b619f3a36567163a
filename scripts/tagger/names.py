"""Fits the layer that brings names for one thing together: `python -m scripts.tagger.names`.

To the plain embedder a hammer is as like a shovel as a spade is.
"""

import argparse
from itertools import product
from pathlib import Path

import torch
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer

from miniworld.config import Config
from miniworld.models.embedders.tagger import NAME_WEIGHTS, as_names, nearness
from scripts.tagger.examples import sections

# The least likeness that is wanted within a group, and the most between words that share none.
_LEAST = {"same": 0.8, "verbs": 0.8, "near": 0.58, "sorts": 0.6}
_UNRELATED = 0.3
_STEPS = 60


def pairs() -> dict[tuple[str, str], float]:
    found: dict[tuple[str, str], float] = {}
    for heading, lines in sections("names.txt"):
        for group in (group for line in lines for group in line.split("; ")):
            general, _, sorts = group.partition(": ")
            words = [f"to {word}" if heading == "verbs" else word for word in general.split(", ")]
            for one, other in product(words, sorts.split(", ") if sorts else words):
                found[one, other] = found[other, one] = max(found.get((one, other), 0), _LEAST[heading])
    return found


def placed(plain: torch.Tensor, least: torch.Tensor) -> torch.Tensor:
    """Find a place for each word that meets the likenesses, and is as near its own as will do."""
    synonyms = (least > 0.7).float()
    is_unrelated = (synonyms @ synonyms == 0) & (least == 0)  # Two with a synonym in common are left free.
    lowest, highest = least.where(least > 0, -1), torch.where(is_unrelated, _UNRELATED, 1.0)
    places = plain.clone().requires_grad_()
    optimizer = torch.optim.Adam([places], lr=0.006)
    for _ in range(_STEPS):
        unit = torch.nn.functional.normalize(places, dim=-1)
        alike = unit @ unit.T
        missed = alike - alike.detach().clamp(lowest, highest)
        (missed.square().sum() - 0.03 * (unit * plain).sum()).backward()
        optimizer.step()
        optimizer.zero_grad()
    return torch.nn.functional.normalize(places.detach(), dim=-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=NAME_WEIGHTS)
    options = parser.parse_args()
    related = pairs()
    listed = {name: ", ".join(lines).split(", ") for name, lines in sections("words.txt")}
    others = (
        word for name in ("noun", "holder", "room", "fixture") for word in listed[name] if " " not in word
    )
    words = sorted({*(one for one, _ in related), *others})
    at = {word: index for index, word in enumerate(words)}
    least = torch.eye(len(words))
    for (one, other), likeness in related.items():
        least[at[one], at[other]] = likeness
    plain = torch.from_numpy(
        SentenceTransformer(Config.embedder.default, device="cpu").encode(words, batch_size=128)
    )
    kernel = nearness(plain, plain) + 0.02 * torch.eye(len(words))
    weights = {"anchors": plain, "shifts": torch.linalg.solve(kernel, placed(plain, least) - plain)}
    alike = (moved := as_names(plain, weights)) @ moved.T
    print(f"{len(words)} words. Synonyms: {alike[(least > 0.7) & (least < 1)].mean():.2f} alike on average.")
    print(f"Other pairs above 0.45: {(alike[least == 0] > 0.45).sum() // 2}.")
    save_file({name: weight.half().contiguous() for name, weight in weights.items()}, options.out)


if __name__ == "__main__":
    main()
