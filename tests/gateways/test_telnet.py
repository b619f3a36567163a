import pytest
import wcwidth

from miniworld.gateways.telnet.screen import Screen
from tests.gateways.support import call, hears, mcp_over_http


async def test_a_player_logs_in_plays_and_quits(inn):
    quin, bea = await inn.telnet(), await inn.connect("Bea")
    assert "The Inn" in await quin.expect("connect <name> <key>")
    quin.type(f"CONNECT old quin {inn.key('Old Quin')}")
    assert "A long hall." in await quin.expect("Exits:")
    await bea.send("say Grüß dich, 李白 🌿")
    assert await quin.expect("Bea says") == 'Bea says, "Grüß dich, 李白 🌿"\r\n'
    quin.type("say mine")
    quin.type("quit")
    assert await quin.hung_up() == 'You say, "mine"\r\nGoodbye.\r\n'


async def test_lines_piped_in_by_a_script_are_answered(inn):
    script = await inn.telnet()
    script.writer.write(f"connect Pat {inn.key('Pat')}\nnorth\n".encode())
    script.writer.write_eof()
    assert "Cobbles." in await script.hung_up()


async def test_input_as_clients_send_it(inn):
    pat, bea = await inn.telnet("Pat"), await inn.connect("Bea")
    for piece in (b"say caf\xc3", b"\xa9\r\0say bare\nsay tpy\x08\x7fypo\r", b"\nsay \x1b[2Jbad \xe9\r\n"):
        pat.writer.write(piece)
        await bea.view("room")
    said = [message["text"] for message in await hears(bea, "bad") if message["type"] == "event"]
    assert said == [f'Pat says, "{words}"' for words in ("café", "bare", "typo", "bad \ufffd")]


@pytest.mark.parametrize("asks", [True, False], ids=["it asks", "it accepts"])
@pytest.mark.parametrize(("charset", "words"), [("LATIN1", "Grüß dich, Haÿ"), ("GBK", "你好，李白")])
async def test_a_negotiated_character_set_is_read_and_written(inn, charset, words, asks):
    pat, bea = await inn.telnet("Pat"), await inn.connect("Bea")
    pat.writer.write(b"\xff\xfb\x2a")  # IAC WILL CHARSET
    choice = b"\x01;NONSUCH;" if asks else b"\x02"
    pat.writer.write(b"\xff\xfa\x2a" + choice + charset.encode() + b"\xff\xf0")
    spelt = words.encode(charset).replace(b"\xff", b"\xff\xff")
    pat.writer.write(b"say " + spelt + b" end\r\n")
    assert (await hears(bea, "end"))[-1]["text"] == f'Pat says, "{words} end"'
    assert spelt in await pat.reader.readuntil(b" end")


async def test_text_fits_the_window_as_it_changes(inn):
    pat = await inn.telnet("Pat", width=60)
    for width in (60, 24):
        pat.resize(width)
        pat.type("say " + "汉字 and words " * 12 + "end")
        rows = (await pat.expect("end")).splitlines()
        assert width - 8 < max(map(wcwidth.width, rows)) <= width


async def test_colour_is_for_terminals_that_have_it(inn):
    plain, bright = await inn.telnet("Pat"), await inn.telnet("Bea", terminal="xterm-256color")
    await inn.do("say one")
    assert "\x1b" not in await plain.expect("one")
    assert "\x1b[" in await bright.expect("one")
    bright.type("@color off")
    await bright.expect("Colour is off")
    await inn.do("say two")
    assert "\x1b" not in await bright.expect("two")


async def test_a_line_without_end_is_refused_and_the_next_is_obeyed(inn):
    pat = await inn.telnet("Pat")
    pat.type("say " + "x" * 300_000)
    pat.type("say short")
    assert (await pat.expect("short")).splitlines() == [
        "That line is too long; the limit is 16,000 characters.",
        'You say, "short"',
    ]


async def test_a_spectator_watches_and_cannot_act(inn):
    watcher = await inn.telnet()
    watcher.type("watch")
    watcher.type("say boo")
    await watcher.expect("only watching")
    await inn.do("say evening")
    assert await watcher.expect("evening") == '[Hall] Wanda says, "evening"\r\n'


def test_a_reason_is_shown_under_its_act():
    event = {
        "actor_id": 1,
        "kind": "say",
        "room": "",
        "text": "Ada nods.",
        "to_me": False,
        "reason": "to agree",
    }
    assert Screen(0, False).event(event, False) == "Ada nods.\r\n  | to agree\r\n"


async def test_someone_who_comes_back_is_told_what_they_missed_at_any_door(inn):
    await inn.play("Bea> take lamp\nBea> give lamp to Ada")
    pat = await inn.telnet()
    pat.type(f"connect Pat {inn.key('Pat')}")
    assert "While you were away\r\n\r\n1. The Lamp, from Bea to Ada" in await pat.expect("Exits:")
    async with mcp_over_http(inn.url, inn.key("Old Quin")) as quin:
        first, second = [(await call(quin, command="look"))["output"] for _ in range(2)]
    assert first.startswith("While you were away") and first.endswith(second) and "away" not in second
