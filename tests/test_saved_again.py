"""The files outside a vault, as Windows and word processors save them, and past their limits."""

import pytest

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.evaluation.design.scenario import read_scenario
from miniworld.gateways.admission.keys import Keyring


def settings_from(raw):
    path = Config().path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(raw)
    return Config.load()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_and_keys_in_any_encoding(tmp_path, encoding):
    config = settings_from("# Café\r\nmodel\xa0=\xa0“café”\r\n".encode(encoding))
    config.set("timeout", 5)
    assert (Config.load().model, Config.load().timeout) == ("café", 5)
    ring = Keyring(tmp_path)
    _, key = ring.add(3, "Zoë")
    ring.path.write_bytes(ring.path.read_text().replace("\\u00eb", "ë").encode(encoding))
    assert list(Keyring(tmp_path).all().values()) == [key]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [(b"#\n" * 40_000, "64 KB"), (b"a = " + b"[" * 5000, "32 deep"), (b"a." * 5000 + b"a = 1", "32 deep")],
    ids=["size", "lists", "keys"],
)
def test_oversize_settings_are_refused(raw, cause):
    with pytest.raises(UserError, match=cause):
        settings_from(raw)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("settings:\n  langauge: Welsh", ":3: There is no setting called `langauge`"),
        (
            "events:\n" + "  - {who: [A, B, C, D, E, F], do: look, times: 100000}\n" * 2,
            ":4: .* 1,000,000 steps",
        ),
    ],
    ids=["setting", "steps"],
)
def test_a_scenario_that_cannot_work_is_refused(tmp_path, lines, cause):
    (tmp_path / "s.md").write_text(f"---\n{lines}\n---\n")
    with pytest.raises(UserError, match=cause):
        read_scenario(tmp_path / "s.md", 1)
