"""A model's line is read as a person's is, and a line of several commands takes as many turns."""

from tests.support import write_files


async def test_an_agent_uses_pronouns_synonyms_socials_and_chains(play, village):
    write_files(village, {"items/Tongs.md": "---\nlocation: Yard\n---\nBlack."})
    lines = ["smile at Pat", "grab the tongs, show them to Pat and head north | to tidy up", "drop them"]
    async with play(*lines, billions=27, context_tokens=32768) as stage:
        stage.session("Pat")
        records = [await stage.residents.step(stage["Ada"]) for _ in range(5)]
        assert [(record.ok, record.calls) for record in records] == [(True, n) for n in (1, 1, 0, 0, 1)]
        assert stage.heard("Pat")[:3] == [
            "Ada smiles at you.",
            "Ada takes the Tongs.",
            "Ada shows you the Tongs. Black.",
        ]
        assert stage["Tongs"].location is stage["Ada"].room is not stage["Yard"]
