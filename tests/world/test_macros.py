import pytest

from miniworld.world.macros import with_names, without_macros


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("{{Random:a,b\\,c}}", {"a", "b,c"}),
        ("{{pick::a, b::c}}", {"a, b", "c"}),
        ("{{random:{{char}},{{roll:1}}}}", {"Odo", "1"}),
        ("{{roll:d3}}", {"1", "2", "3"}),
        ("{{roll 2d1+3}}", {"5"}),
        ("a{{// see {this} }}{{comment: b}}{{hidden_key:c}}{{time}}d", {"ad"}),
        ("{{reverse:ab}}{{newline}}<user>", {"ba\nWren"}),
        ("{{#if x}}kept{{/if}}", {"kept"}),
        ("{{{char}}} and {braces}", {"{Odo} and {braces}"}),
        ("a" + "{{x " * 50 + "}}" * 50 + "b", {"ab"}),
    ],
)
def test_no_macro_is_left_as_typed(text, outcomes):
    settled, _ = without_macros(with_names(text, "Odo", "Wren"))
    assert settled in outcomes
    assert without_macros(with_names(text, "Odo", "Wren"))[0] == settled
