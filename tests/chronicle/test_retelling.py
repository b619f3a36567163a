import pytest

from miniworld.chronicle.retelling import additions
from tests.chronicle.lodge import RUMOUR
from tests.fakes import ScriptedModel

SOURCE = "At 09:00 Ada gives Tom two pears, and says: “Keep them dry.”"


@pytest.mark.parametrize(
    ("retold", "added"),
    [
        ("Generously, Ada hands Tom two pears. “Keep them dry,” she says. Tom's day is made.", []),
        ("Ada gives Tom two pears while Basil watches.", ["Basil"]),
        ("Zorba watches Ada.", ["Zorba"]),
        ("Moss watches Ada.", ["Moss"]),
        ("Ada leaves the pears by the old well.", ["The Old Well"]),
        ("At 09:30 Ada gives Tom three pears.", ["09:30", "three"]),
        ('Ada says, "I love you."', ["I love you."]),
    ],
)
def test_new_names_figures_and_quotations_are_found(retold, added):
    assert additions(retold, SOURCE, ["Ada", "Moss", "The Old Well"]) == added


async def test_a_retelling_is_marked_and_one_that_invents_is_thrown_away(lodge):
    await lodge.play(f"{RUMOUR}> chronicle retell 1\n! needs a language model")
    model = ScriptedModel("Ada tells Tom and Basil.", "Ada has news, and Tom runs to Una.", billions=8)
    await lodge.runtime.shoggoth.reconnect([model])
    retold = await lodge.do("chronicle retell 1")
    assert retold.startswith("Retold by scripted") and retold.endswith("\nAda has news, and Tom runs to Una.")
    model.answer = "Ada tells 40 people."
    assert "thrown away, because it added 40" in await lodge.refused("chronicle retell 1")
    await lodge.runtime.shoggoth.reconnect([ScriptedModel()])
    assert "3B or more" in await lodge.refused("chronicle retell 1")
