"""Tiny networks with random weights, against `transformers`' own forward pass; and the choice of device."""

from itertools import pairwise

import pytest

from miniworld.models.embedded.batch import Piece
from miniworld.models.protocol import ModelError

pytestmark = pytest.mark.real_model  # No download, but torch is slow to import.

SIZES = {"vocab_size": 99, "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "head_dim": 16}
SIZES |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.2}
SIZES |= {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
WINDOW = {"sliding_window": 20, "use_sliding_window": True}
MIXED = WINDOW | {"layer_types": ["sliding_attention", "full_attention"]}
KINDS = {
    "llama": {},
    "mistral": WINDOW,
    "qwen2": MIXED,
    "qwen3": MIXED,
    "smollm3": MIXED,
    "gemma3_text": MIXED,
}
TOKENS = [n * n % 97 for n in range(90)]


@pytest.fixture
def torch():
    import torch

    with torch.inference_mode():
        yield torch


def tiny(kind, **settings):
    import transformers

    transformers.set_seed(1)
    config = transformers.AutoConfig.for_model(kind, **SIZES, **settings)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def read(passes, cache, *marks):
    """Reads TOKENS from each mark to the next, and returns the last logits."""
    for start, end in pairwise(marks):
        (logits,) = passes.run([Piece("", cache, start, TOKENS[start:end], writing=False, shares=False)])
    return logits


@pytest.mark.parametrize("kind", KINDS)
def test_requests_side_by_side_get_the_logits_of_the_plain_network(torch, kind):
    from miniworld.models.embedded.passes import PACKABLE, passes_for

    network = tiny(kind, **KINDS[kind])
    expected = network(torch.tensor([TOKENS])).logits[0]
    passes = passes_for(network, None)
    assert passes.exact and set(KINDS) == set(PACKABLE)
    long, short = passes.new_cache(), passes.new_cache()
    got = [read(passes, long, 0, 37, 63), read(passes, short, 0, 5)]
    got += passes.run(
        [Piece("", long, 63, TOKENS[63:66], True, True), Piece("", short, 5, TOKENS[5:6], True, True)]
    )
    torch.testing.assert_close(torch.stack(got), expected[[62, 4, 65, 5]], atol=1e-3, rtol=0)


@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_logits_are_the_same_to_the_bit_however_a_prompt_was_cached_and_whoever_shares(torch, as_on_a_gpu):
    from miniworld.models.embedded import int8
    from miniworld.models.embedded.passes import passes_for

    network = tiny("llama")
    passes = passes_for(network, None if as_on_a_gpu else int8.speed_up(network))
    passes._on_gpu = as_on_a_gpu
    whole, pieced, other = (passes.new_cache() for _ in range(3))
    read(passes, pieced, 0, 90)
    read(passes, other, 0, 9)
    assert torch.equal(read(passes, whole, 0, 70), read(passes, pieced, 3, 41, 69, 70))
    if passes.shares(seeded=True):
        (alone,) = passes.run([Piece("", whole, 70, [7], True, True)])
        _, shared = passes.run(
            [Piece("", other, 9, [1] * 6, True, True), Piece("", pieced, 70, [7], True, True)]
        )
        assert torch.equal(alone, shared)


def test_an_activation_rounds_a_row_alike_wherever_three_threads_divide_the_pass(torch):
    from miniworld.models.embedded.passes import in_whole_vectors

    silu, threads = in_whole_vectors(torch.nn.functional.silu), torch.get_num_threads()
    rows = torch.randn(38, 2560, generator=torch.Generator().manual_seed(1))
    alone = torch.stack([silu(row) for row in rows])
    torch.set_num_threads(3)
    try:
        assert all(torch.equal(silu(rows[:count]), alone[:count]) for count in range(26, 39))
    finally:
        torch.set_num_threads(threads)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("gpt_neox", {}), ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}})],
)
def test_any_other_network_keeps_its_own_attention_and_can_be_cut_back(torch, kind, settings):
    from miniworld.models.embedded.passes import passes_for

    network = tiny(kind, **settings)
    expected = network(torch.tensor([TOKENS[:40]])).logits[0, -1]
    passes = passes_for(network, None)
    read(passes, cache := passes.new_cache(), 0, 60)
    assert not passes.shares(seeded=False) and cache.bytes and cache.cut(30)
    torch.testing.assert_close(read(passes, cache, 30, 40), expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("present", "wanted", "chosen"),
    [
        ("cuda bf16 mps", "auto", "cuda torch.bfloat16"),
        ("cuda", "auto", "cuda torch.float16"),
        ("mps", "auto", "mps torch.float16"),
        ("cuda mps", "mps", "mps torch.float16"),
        ("cuda bf16", "cpu", "cpu torch.float32"),
        ("", "auto", "cpu torch.float32"),
        ("mps", "cuda", None),
    ],
)
def test_a_gpu_is_taken_where_torch_reports_one(torch, monkeypatch, present, wanted, chosen):
    from miniworld.models.embedded.hardware import choose

    monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in present)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda emulated: "bf16" in present)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: "mps" in present)
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)
    if chosen:
        assert "{} {}".format(*choose(wanted)) == chosen
    else:
        with pytest.raises(ModelError, match="finds no cuda device"):
            choose(wanted)
