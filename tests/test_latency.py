import gc

from click.testing import CliRunner

from miniworld.cli import miniworld
from miniworld.sessions.session import Session
from miniworld.storage.vault import Vault


def test_the_command_pauses_the_garbage_collector_only_while_the_world_loads(starter, monkeypatch):
    collecting = {}

    def noting(owner, name):
        method = getattr(owner, name)

        def noted(*args):
            collecting[name] = gc.isenabled()
            return method(*args)

        monkeypatch.setattr(owner, name, noted)

    noting(Vault, "open")
    noting(Session, "send")
    assert CliRunner().invoke(miniworld, ["exec", "--vault", str(starter), "look"]).exit_code == 0
    assert collecting == {"open": False, "send": True}
