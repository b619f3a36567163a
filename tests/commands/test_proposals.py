"""A builder joins a room of their own to one that is not."""

import pytest

from miniworld.world.components.location import Location
from tests.gateways.support import INN, person
from tests.support import open_world, write_files

FILES = {**INN, "characters/Cy.md": person("builder")}


@pytest.fixture
def vault(tmp_path):
    return write_files(tmp_path / "inn", FILES)


async def test_the_refusal_names_the_way_and_the_request_outlasts_the_session(vault):
    async with open_world(vault) as stage:
        stage.session()
        await stage.play("""
            Bea> @dig Cellar
            Bea> @exit down to Cellar
            ! Ask Wanda for the exit with `@propose down to Cellar`
            Bea> @propose down to Cellar
            You ask Wanda for an exit
            Bea> @propose down to Cellar
            ! already
            Bea> @approve
            ! Only the owner of Hall or a wizard
            Cy> @approve Cellar
            ! No exit is proposed
            Bea> down
            ! can't go
        """)
        assert any('Bea proposes an exit: "down" from Hall to Cellar' in text for text in stage.heard())
    async with open_world(vault) as stage:
        assert not (await stage.session().view("faults"))["faults"]
        assert f"`@approve #{stage['Cellar'].id}`" in (await stage.session().view("recap"))["text"]
        await stage.play("""
            Bea> @propose
            You have asked for "down" from Hall to Cellar.
            > north
            > @approve cellar
            The way back is "up".
            > @propose
            No exit is proposed.
        """)
        assert any("Wanda approves your exit" in text for text in stage.heard("Bea"))
        await stage.play("Bea> down\nCellar\nBea> up\nA long hall.")


async def test_what_cannot_be_proposed_or_approved(vault):
    async with open_world(vault) as stage:
        await stage.play("""
            > @set Yard owner -> Cy
            Bea> @dig Cellar
            Bea> @dig Loft
            Bea> @propose west to Study
            ! only to rooms of your own
            Bea> @propose n to Cellar
            ! already means the exit "north"
            Pat> @propose west to Cellar
            ! Only a builder
            Bea> north
            Bea> @propose west to Cellar
            You ask Cy for an exit
            Bea> @propose west to Loft
            Cy> @approve
            ! which room: Cellar or Loft?
            Cy> @approve Loft
            Cy> @approve Cellar
            ! has an exit called "west" by now
            Cy> @decline Cellar
            Cy> @approve Cellar
            ! No exit is proposed
            Bea> @propose east to Cellar
            Bea> @undo
            Bea> @propose
            No exit is proposed.
            Bea> @propose east to Cellar
            > @set Hall buildable -> on
            Bea> @exit east to Cellar
            ! marked buildable (Hall)
            Bea> @teleport Cellar
            Bea> @exit out to Yard
            From there, `@propose in to #
        """)
        assert list(Location(stage["Yard"]).exits) == ["south", "west"]
        await stage.play("> @destroy Yard\n> @propose\nNo exit is proposed.")
    async with open_world(vault) as stage:
        assert not (await stage.session().view("faults"))["faults"]
