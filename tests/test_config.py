import pytest

from miniworld.config import Config, config_dir
from miniworld.errors import UserError


def write(content):
    config_dir().mkdir(exist_ok=True)
    path = config_dir() / "config.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_a_flag_beats_the_environment_which_beats_the_file(monkeypatch):
    write('model = "file"\nseed = 1\ntimeout = 5\n')
    monkeypatch.setenv("MINIWORLD_MODEL", "environment")
    monkeypatch.setenv("MINIWORLD_SEED", "2")
    config = Config.load({"seed": 0, "model": None, "host": ()})
    assert [(config.get(name), config.source(name)) for name in ("seed", "model", "timeout", "host")] == [
        (0, "flag"),
        ("environment", "environment"),
        (5.0, "file"),
        ((), "default"),
    ]


def test_what_is_set_survives_and_leaves_the_rest_of_the_file_alone():
    path = write('# mine\nModel = "old"\nseed = 3 # lucky\nfrom_the_future = 1\n[table]\nkey = 2\n')
    config = Config.load({"model": "flag"})
    config.set("model", 'a "b" \\ ü')
    config.set("Host", "a:1, http://b:2/")
    config.set("think", "off")
    assert config.model == Config.load().model == 'a "b" \\ ü'
    assert Config.load().host == ("a:1", "http://b:2")
    assert Config.load().source("think") == "file"
    assert all(
        kept in path.read_text("utf-8") for kept in ("# mine", "3 # lucky", "from_the_future", "key = 2")
    )
    assert "from_the_future" in config.warnings[0]
    config.set("model", None)
    assert config.model is Config.load().model is None


def test_two_programs_do_not_undo_each_others_settings():
    one, other = Config.load(), Config.load()
    one.set("seed", 1)
    other.set("model", "m")
    assert (Config.load().seed, Config.load().model) == (1, "m")


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("llm", "gpt", "one of auto, ollama"),
        ("temperature", "nan", "a number from 0 to 2"),
        ("seed", "-1", "a whole number"),
        ("context_tokens", "12", "from 512"),
        ("host", "ftp://x", "an address"),
        ("host", "x:port", "an address"),
        ("model", "a\x1b[2Jb", "one line"),
        ("modle", "x", "Did you mean model?"),
        ("api_key", "x", "MINIWORLD_API_KEY"),
    ],
)
def test_a_bad_value_is_explained_and_not_saved(name, value, words):
    config = Config.load()
    with pytest.raises(UserError) as error:
        config.set(name, value)
    assert words in str(error.value)
    assert not config.path.exists()


def test_a_file_from_notepad_reads_the_same():
    write(b'\xef\xbb\xbfLLM = "Off"\r\nseed = "7"\r\nhost = "a:1"')
    config = Config.load()
    assert (config.llm, config.seed, config.host) == ("off", 7, ("a:1",))


def test_a_broken_file_names_its_line_and_is_not_overwritten():
    config = Config.load()
    path = write("seed = 1\nmodel = gemma\n")
    for action in (Config.load, lambda: config.set("seed", 2)):
        with pytest.raises(UserError, match=r"config\.toml.*line 2"):
            action()
    assert path.read_text() == "seed = 1\nmodel = gemma\n"


def test_a_bad_value_says_where_it_came_from(monkeypatch):
    monkeypatch.setenv("MINIWORLD_TIMEOUT", "soon")
    with pytest.raises(UserError, match=r"\$MINIWORLD_TIMEOUT: timeout must be a number"):
        Config.load()
