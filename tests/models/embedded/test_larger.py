import pytest

from miniworld.config import Config, config_dir
from miniworld.daemons.ram_limits import Ram
from miniworld.models.embedded import larger
from miniworld.models.embedded.backend import EmbeddedModel
from miniworld.models.protocol import Completion, Model, ModelCall
from tests.support import open_world
from tests.tui.helpers import sitting_at

DEFAULT = Config.embedded_model.default
QUICK = larger.Speed(2.0, "cpu, bfloat16 and int8")


def test_one_slow_reply_does_not_decide_the_speed():
    usual = Completion("", "", 300, 20, cached_tokens=200, prompt_seconds=0.4, decode_seconds=0.4)
    slow = Completion("", "", 300, 20, cached_tokens=200, prompt_seconds=9, decode_seconds=9)
    assert larger.speed_of([slow, usual, usual], 0.5, "cpu").seconds == pytest.approx(2.0)


@pytest.mark.parametrize(
    ("speed", "gigabytes", "settings", "offered"),
    [
        (QUICK, 16, {}, True),
        (QUICK, 8, {}, False),
        (QUICK._replace(running_on="cpu, float32 and int8"), 12, {}, False),
        (QUICK._replace(seconds=5.0), 64, {}, False),
        (None, 64, {}, False),
        (QUICK, 16, {"embedded_model": DEFAULT}, False),
    ],
)
def test_it_is_offered_only_where_it_would_be_quick_and_fit(speed, gigabytes, settings, offered):
    assert bool(larger.offer(Config.load(settings), DEFAULT, speed, gigabytes * 10**9)) == offered


@pytest.mark.parametrize("damage", ["", "[]", '{"seconds": "fast", "running_on": 1}'])
def test_a_damaged_measurement_is_no_measurement(damage):
    larger.save_speed(QUICK)
    assert larger.saved_speed() == QUICK
    (config_dir() / "speed.json").write_text(damage)
    assert larger.saved_speed() is None


async def test_nothing_is_chosen_without_a_yes(starter, monkeypatch):
    monkeypatch.setattr("miniworld.daemons.shoggoth.daemon.measure", lambda: Ram(32 * 10**9, 0))
    monkeypatch.delenv("MINIWORLD_EMBEDDED_MODEL", raising=False)
    larger.save_speed(QUICK)
    async with open_world(starter, llm="embedded") as stage, sitting_at(stage.session()) as desk:
        assert "about 3 s. It is a download of 3.4 GB." in await stage.do("@llm-status")
        desk.app.action_models()
        await desk.sees("3.4 GB · new")
        await desk.click("1.7B-Instruct")
        await desk.sees("says yes")
        assert stage.hub.config.embedded_model == DEFAULT


async def test_play_measures_once_and_mentions_the_offer_once(village, monkeypatch, until):
    async def worker(self, method, *args, on_report):
        if method == "load":
            return Model("embedded", DEFAULT, billions=0.4), "cpu, bfloat16"
        return Completion("Hm.", DEFAULT, 200, 20, 0, prompt_seconds=0.2, decode_seconds=0.2), 0, False

    monkeypatch.setattr(EmbeddedModel, "_call", worker)
    monkeypatch.setattr("miniworld.worker.Worker.pid", 1)
    monkeypatch.setattr("miniworld.daemons.shoggoth.daemon.measure", lambda: Ram(32 * 10**9, 0))
    monkeypatch.delenv("MINIWORLD_EMBEDDED_MODEL", raising=False)
    async with open_world(village, llm="embedded", live=True) as stage:
        for _ in range(larger.REPLIES_MEASURED):
            await stage.runtime.shoggoth.submit("test", lambda seat: seat.complete(ModelCall(())))
        await until(lambda: "offer" in stage.hub.status)
        assert larger.saved_speed() == (pytest.approx(1.0), "cpu, bfloat16")
        assert larger.LARGER in await stage.do("@llm-status")
        assert "offer" not in stage.hub.status
