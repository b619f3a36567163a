"""Views are found, their arguments are checked, and every request is served."""

import sys

import pytest

from miniworld.commands import requests
from miniworld.daemons.hub import Hub
from miniworld.errors import UserError
from miniworld.sessions import views
from miniworld.sessions.views.maps import map_view
from tests.support import open_world, write_files

CENSUS = """
    from typing import TypedDict

    from miniworld.sessions.services import Services
    from miniworld.sessions.viewpoint import Viewpoint
    from miniworld.sessions.views.declaring import view


    class Census(TypedDict):
        count: int


    @view("census", wizards_only=True)
    async def census_view(services: Services, viewer: Viewpoint, *, type: str) -> Census:
        return {"count": len(services.world.of_type(type))}
"""


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    """Puts a file into the package of views, by way of a second folder."""
    folder = tmp_path / "views"
    monkeypatch.setattr(views, "__path__", [*views.__path__, str(folder)])
    yield lambda text: write_files(folder, {"census.py": text})
    sys.modules.pop(f"{views.__name__}.census", None)


async def test_a_view_is_added_in_one_file(starter, add_file):
    add_file(CENSUS)
    async with open_world(starter) as stage:
        rooms = len(stage.world.of_type("room"))
        assert rooms and await stage.session().view("census", type="room") == {"count": rooms}
        with pytest.raises(UserError, match="needs 'type', as text"):
            await stage.session().view("census")
        with pytest.raises(UserError, match="Only a wizard"):
            await stage.session("Eliza").view("census", type="room")


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [('"census"', '"status"', "already a view called 'status'"), ("*, ", "", "travel by name")],
)
async def test_a_badly_declared_view_stops_the_start(starter, add_file, old, new, error):
    add_file(CENSUS.replace(old, new))
    with pytest.raises((TypeError, ValueError), match=error):
        async with open_world(starter):
            pass


async def test_an_argument_is_checked_and_null_means_its_default(stage):
    me = stage.session()
    assert await me.view("map", most=None, stray=1) == await map_view.fetch(me)
    with pytest.raises(UserError, match="needs 'centre', as a whole number"):
        await me.view("map", centre="hall")


async def test_a_request_that_nothing_serves_stops_the_start(starter, monkeypatch):
    serve = Hub.serve
    monkeypatch.setattr(Hub, "serve", lambda hub, kind, how: kind is requests.Undo or serve(hub, kind, how))
    with pytest.raises(TypeError, match="Nothing serves these requests: Undo"):
        async with open_world(starter):
            pass
