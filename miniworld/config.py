"""The user's settings: what belongs to a person and a machine, never to a world.

A value comes from a flag, else the environment, else the settings file, else its default.
"""

from __future__ import annotations

import difflib
import math
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar, overload
from urllib.parse import urlsplit

import platformdirs

from miniworld.decoding import decoded
from miniworld.errors import UserError
from miniworld.typography import plain_marks

T = TypeVar("T")
Source = Literal["flag", "environment", "file", "default"]
LLM_CHOICES = ("auto", "ollama", "openai", "embedded", "off")
MAX_FILE_BYTES = 64 * 1024
# The marks round a key and its value, which a web page or TextEdit may have changed.
_PASTED = re.compile(r"(?m)^[^\S\n]*+[\w-]++[^\S\n]*+[=＝][^\S\n]*+(?:[“”„‘].*)?")
_TOO_DEEP = re.compile(r"(?:\[\s*+){33}|^(?:[^.\n#=]*+\.){33}", re.MULTILINE)


def config_dir() -> Path:
    """The folder of the user's settings and keys. It may not exist yet."""
    chosen = os.environ.get("MINIWORLD_CONFIG_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_config_path("miniworld", False)


def data_dir() -> Path:
    """The folder of what is kept for the user outside any world. A chosen settings folder holds it too."""
    is_chosen = os.environ.get("MINIWORLD_CONFIG_DIR")
    return config_dir() if is_chosen else platformdirs.user_data_path("miniworld", False)


def _choice(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return text.lower()

    return parse


def _whole(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\d{1,18}", text) or not least <= int(text) <= most:
            raise ValueError(f"a whole number from {least} to {most}")
        return int(text)

    return parse


def _number(least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise ValueError(f"a number from {least:g} to {most:g}")
        return value

    return parse


def _switch(text: str) -> bool:
    word = text.lower()
    if word not in ("on", "true", "yes", "1", "off", "false", "no", "0"):
        raise ValueError("on or off")
    return word in ("on", "true", "yes", "1")


def _duration(text: str) -> str:
    """As Ollama reads one: a bare number counts seconds, and a negative one means for ever."""
    if re.fullmatch(r"forever|-\d{1,6}[smh]?", text.lower()):
        return "forever"
    if not re.fullmatch(r"\d{1,6}|(\d{1,6}(\.\d+)?[smh]){1,3}", text.lower(), re.ASCII):
        raise ValueError("a time such as 90s, 30m or 2h, or forever")
    return f"{text}s" if text.isdigit() else text.lower()


def _address(text: str) -> str:
    """A server's address. The scheme is optional, and each client knows its own default port."""
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s?#]", text):
        raise ValueError("an address such as http://127.0.0.1:11434")
    return text.rstrip("/")


def _name_or_folder(text: str) -> str:
    """A folder is made absolute, as the setting outlives the current directory."""
    return os.path.abspath(os.path.expanduser(text)) if text.startswith((".", "~")) else text


def _addresses(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_address(part) for part in re.split(r"[,\s]+", text) if part))


def show(value: object) -> str:
    """A value as a person would type it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        return ", ".join(map(show, value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _without_password(text: str) -> str:
    return re.sub(r":[^\s:/@]+@", ":***@", text)


class Setting(Generic[T]):
    """One declared setting. Read on a `Config`, it gives the value in force."""

    name: str

    def __init__(self, default: T, parse: Callable[[str], T], help: str) -> None:
        self.default = default
        self.help = help
        self._parse = parse

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, config: None, owner: type) -> Self: ...
    @overload
    def __get__(self, config: Config, owner: type) -> T: ...
    def __get__(self, config: Config | None, owner: type) -> object:
        return self if config is None else config._chosen.get(self.name, (self.default,))[0]

    @property
    def env(self) -> str:
        return f"MINIWORLD_{self.name.upper()}"

    def parse(self, value: object, where: str = "") -> T:
        text = show(value).strip()
        try:
            if isinstance(value, dict) or not text.isprintable():
                raise ValueError("one line of text")
            return self._parse(text)
        except ValueError as expected:
            raise UserError(f"{where}{self.name} must be {expected}, not {text!r}.") from None


class Config:
    """The settings in force, each an attribute: `config.llm`, `config.host`."""

    llm = Setting("auto", _choice(*LLM_CHOICES), "Where agents think: " + ", ".join(LLM_CHOICES) + ".")
    model = Setting[str | None](None, str, "The language model. Unset, a suitable installed one is chosen.")
    host = Setting[tuple[str, ...]]((), _addresses, "Model servers; several share the load.")
    fallback_model = Setting[str | None](None, str, "The server's model to use while the first one fails.")
    embedded_model = Setting(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        _name_or_folder,
        "The model run without a server: a hub name or a folder.",
    )
    device = Setting("auto", _choice("auto", "cpu", "cuda", "mps"), "Where the embedded model runs.")
    seed = Setting[int | None](None, _whole(0), "Makes `run` repeatable.")
    temperature = Setting[float | None](None, _number(0, 2), "Overrides the temperature that worlds prefer.")
    context_tokens = Setting[int | None](
        None, _whole(512), "The model's context size. Unset, it follows the model, the server and the memory."
    )
    think = Setting(False, _switch, "Lets a reasoning model reason before it replies. Much slower.")
    think_tokens = Setting(2048, _whole(16), "Tokens that a model may reason for, on top of its reply.")
    reasoning_effort = Setting[str | None](
        None, _choice("low", "medium", "high"), "How hard a model reasons: low, medium, high. Implies think."
    )
    keep_alive = Setting[str | None](
        None, _duration, "How long Ollama keeps an unused model loaded, such as 30m, 2h or forever."
    )
    timeout = Setting(120.0, _number(0.1, 86_400), "Seconds that one model call may take.")
    parallel = Setting(1, _whole(1, 1024), "Calls sent to each server at the same time.")
    calls_per_hour = Setting[int | None](None, _whole(1), "Agents rest once they have made this many calls.")
    tokens_per_hour = Setting[int | None](
        None, _whole(1), "Agents rest once they have used this many tokens."
    )
    quiet_after = Setting(
        10.0, _number(0, 100_000), "Minutes with nobody typing before agents slow down; 0 for never."
    )
    embedder = Setting(
        "sentence-transformers/all-MiniLM-L6-v2",
        _name_or_folder,
        "The model behind recall: a hub name, a folder, ollama:NAME or off.",
    )
    reader = Setting(
        "deepset/tinyroberta-squad2",
        _name_or_folder,
        "The model that finds the answer to a question: a hub name, a folder or off.",
    )
    chroma_url = Setting[str | None](None, _address, "A Chroma server to hold the search index.")
    memory_share = Setting(0.25, _number(0.001, 0.9), "The share of free memory that caches may use.")

    def __init__(self, path: Path | None = None) -> None:
        """The defaults alone. `load` reads what the user chose."""
        self.path = path or config_dir() / "config.toml"
        self.warnings: list[str] = []
        self._chosen: dict[str, tuple[object, Source]] = {}

    @classmethod
    def settings(cls) -> dict[str, Setting[Any]]:
        return {name: value for name, value in vars(cls).items() if isinstance(value, Setting)}

    @classmethod
    def setting(cls, name: str) -> Setting[Any]:
        known = cls.settings()
        key = name.lower().replace("-", "_")
        if key in known:
            return known[key]
        if key.endswith("key"):
            raise UserError("Keys are not saved. Put yours in the environment, as MINIWORLD_API_KEY.")
        close = difflib.get_close_matches(key, known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(known)}."
        raise UserError(f"There is no setting called {name!r}. {hint}")

    @classmethod
    def load(cls, overrides: Mapping[str, object] | None = None) -> Config:
        """Reads the file, the environment and `overrides` (flags; None and empty mean "not given")."""
        config = cls()
        for name, value in config._read_file().items():
            try:
                setting = cls.setting(name)
            except UserError as unknown:  # It may belong to a newer version, so it is no reason to stop.
                config.warnings.append(f"{config.path}: {unknown}")
            else:
                config._choose(setting, value, "file", f"{config.path}: ")
        for setting in cls.settings().values():
            config._choose(setting, os.environ.get(setting.env), "environment", f"${setting.env}: ")
        for name, value in (overrides or {}).items():
            config._choose(cls.setting(name), value, "flag")
        return config

    def but(self, **values: object) -> Config:
        """A copy with these values in force, and saved nowhere. None stands for the default."""
        changed = Config(self.path)
        changed._chosen = {name: each for name, each in self._chosen.items() if name not in values}
        for name, value in values.items():
            changed._choose(self.setting(name), value, "flag")
        return changed

    def get(self, name: str) -> object:
        setting = self.setting(name)
        return self._chosen.get(setting.name, (setting.default, "default"))[0]

    def source(self, name: str) -> Source:
        return self._chosen.get(self.setting(name).name, (None, "default"))[1]

    def set(self, name: str, value: object) -> None:
        """Saves a setting and puts it in force at once. None or "" returns it to its default."""
        setting = self.setting(name)
        parsed = setting.parse(value) if show(value).strip() else None
        self._write(setting.name, list(parsed) if isinstance(parsed, tuple) else parsed)
        self._chosen.pop(setting.name, None)
        self._choose(setting, parsed, "file")

    def change(self, name: str, typed: str) -> str:
        """Sets what a person typed, where `default` takes a choice back, and says what came of it."""
        setting = self.setting(name)
        self.set(name, None if typed.strip().lower() == "default" else typed)
        said = f"{setting.name} is now {show(self.get(name)) or 'unset'}."
        if os.environ.get(setting.env):
            said += f" At the next start ${setting.env} will override that."
        return said

    def table(self, names: Iterable[str]) -> str:
        """A line for each setting: its name, its value and where that came from."""
        rows = [(name, _without_password(show(self.get(name))) or "-", self.source(name)) for name in names]
        left, middle = (max(len(row[column]) for row in rows) for column in (0, 1))
        return "\n".join(
            f"{name:{left}}  {value:{min(middle, 40)}}  {source}" for name, value, source in rows
        )

    @property
    def thinks(self) -> bool:
        """Whether a model that can reason is asked to."""
        return self.think or self.reasoning_effort is not None

    @property
    def api_key(self) -> str | None:
        """The key for an OpenAI-protocol server. It is never saved or shown."""
        key = os.environ.get("MINIWORLD_API_KEY") or os.environ.get("OPENAI_API_KEY") or ""
        return key.strip() or None

    def _choose(self, setting: Setting[Any], value: object, source: Source, where: str = "") -> None:
        if show(value).strip():
            self._chosen[setting.name] = (setting.parse(value, where), source)

    def _read_text(self) -> str:
        try:
            with self.path.open("rb") as file:
                raw = file.read(MAX_FILE_BYTES + 1)
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise UserError(f"Cannot read {self.path}: {error.strerror}.") from None
        if len(raw) > MAX_FILE_BYTES:
            raise UserError(f"{self.path} is larger than {MAX_FILE_BYTES // 1024} KB, the most for settings.")
        found = decoded(raw)
        if found is None or "\0" in found[0]:
            raise UserError(f"{self.path} is not text. Save it as UTF-8.")
        return _PASTED.sub(lambda marks: plain_marks(marks[0]), found[0])

    def _read_file(self) -> dict[str, Any]:
        text = self._read_text()
        # tomllib takes quadratic time and memory over the parts of a dotted key.
        if _TOO_DEEP.search(text):
            raise UserError(f"{self.path} is nested more than 32 deep.")
        try:
            return tomllib.loads(text)
        except RecursionError:
            raise UserError(f"{self.path} is nested more than 32 deep.") from None
        except ValueError as error:
            raise UserError(f"{self.path} is not valid TOML: {error}.") from None

    def _write(self, name: str, value: object) -> None:
        import tomlkit  # Keeps the user's comments; only writing needs it.
        from filelock import FileLock

        target = self.path.resolve()  # A settings file is often a link into a dotfiles folder.
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=10):
                spellings = [key for key in self._read_file() if key.lower().replace("-", "_") == name]
                document = tomlkit.parse(self._read_text())
                for key in spellings:
                    if key != name or value is None:
                        del document[key]
                if value is not None:
                    document[name] = value
                draft = target.with_suffix(".tmp")
                draft.write_text(document.as_string(), encoding="utf-8")
                draft.replace(target)
        except OSError as error:
            raise UserError(f"Cannot save {self.path}: {error.strerror or error}.") from None
