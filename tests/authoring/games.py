"""Small games for tests."""

from textwrap import dedent

from tests.support import write_files


def page(rules="", text="Plain.", **keys):
    front = "".join(f"{key}: {value}\n" for key, value in keys.items())
    return f"---\n{front}---\n{text}\n" + (f"\n## Rules\n{dedent(rules).strip()}\n" if rules else "")


def game(folder, rules="", files=None, **hall):
    """A player in a Hall that has these rules and keys."""
    settings = {"settings": "{game: on}", "clock": "1900-01-01T12:00:00"}
    usual = {
        "world.md": page(format=1, name="Trial", start="Hall", player="Pat", **settings),
        "rooms/Hall.md": page(rules, **hall),
        "characters/Pat.md": page(location="Hall"),
    }
    return write_files(folder / "game", usual | (files or {}))


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
