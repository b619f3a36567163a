import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.minds.recall.voice import add_voice, own_lines
from miniworld.world.components.thinker import Thinker
from tests.support import moment_of, write_files


@pytest.mark.parametrize(
    ("examples", "greeting", "lines"),
    [
        (
            "Wren: Cold?\nOdo Finch: Aye.\nWren: Wet?\nOdo: Aye,\nwet.",
            "Hullo.",
            ("Aye.", "Hullo.", "Aye, wet."),
        ),
        ('**Odo:** *He nods.* "Aye." He sits. “So it is.”', "", ("Aye. So it is.",)),
        ("", "*waves* I *never* lie. *He sits down.*", ("I never lie.",)),
        ("Wren：寒い？\nOdo：「そうだ」", "", ("そうだ",)),
        ("Aye, well.\n\nMaybe so.", "Odo: Mind: the step.", ("Aye, well.", "Mind: the step.", "Maybe so.")),
        ("Wren: Cold?\nFormer Name: Aye.", "", ("Aye.",)),
        ("Wren: Cold?", "*The room is empty.*", ()),
        ("<START>\n{{user}}: Cold?\n{{char}}: {{random:Aye,Aye}}.", "", ("Aye.",)),
    ],
)
def test_only_the_character_s_own_words_are_taken(examples, greeting, lines):
    assert own_lines(examples, greeting, "Odo Finch", ()) == lines


async def test_the_lines_are_stable_knowledge_and_notes_and_macros_are_not(tmp_path):
    sections = "## Profile\nShy{{// hush}}.\n## Greeting\nHullo.\n## Creator notes\nFor readers."
    files = {
        "world.md": "---\nformat: 1\n---\n",
        "characters/Odo.md": f"---\nimported: card-1\n---\n{sections}",
    }
    (odo,) = read_vault(write_files(tmp_path, files)).world.named("Odo")
    moment = moment_of(odo)
    await add_voice(moment)
    assert [(item.text, item.stable) for item in moment.knowledge] == [
        ('Odo talks like this: "Hullo."', True)
    ]
    assert Thinker(odo).profile == "Shy."
