"""The patterns that the tagger is trained on are sound, and share no line with its benchmarks."""

from benchmarks.requests.cases import cases_of
from miniworld.language.words import plain_words
from miniworld.minds.understanding.shapes import Errand, Kind, Tone
from scripts.tagger.examples import Writer


def test_patterns_fill_in_completely_and_cover_every_label():
    examples = list(Writer(0).examples(1500))
    assert not {word for example in examples for word in example.words} & set("()[]{}<>|")
    for labels, part in ((Kind, "kind"), (Tone, "tone"), (Errand, "errand")):
        assert {getattr(example, part) for example in examples} >= set(labels)
    trained = {plain_words(" ".join(example.words)) for example in examples}
    tested = {plain_words(case.lines[-1]) for name in ("requests", "remarks") for case in cases_of(name)}
    assert not {line for line in trained & tested if len(line) > 4}
