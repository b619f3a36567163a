import pytest
from click.testing import CliRunner

from miniworld.cli import miniworld
from miniworld.daemons.markdown_vault.closed import read_vault


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Importer:
    """Runs `miniworld import` in this process, and holds every import to what all of them promise."""

    def __init__(self, vault):
        self.vault = vault

    def run(self, *args):
        arguments = [*map(str, args), "--vault", str(self.vault)]
        result = CliRunner().invoke(miniworld, arguments, standalone_mode=False, catch_exceptions=False)
        return result.return_value, result.output

    def markdown(self):
        return {path: data for path, data in contents(self.vault).items() if path.suffix == ".md"}

    def __call__(self, source, *flags):
        source_before, vault_before = contents(source.parent), contents(self.vault)
        status, preview = self.run("import", source, *flags, "--dry-run")
        assert status == 0, preview
        assert contents(self.vault) == vault_before

        status, report = self.run("import", source, *flags)
        assert status == 0, report
        assert (
            preview.replace("Would come in", "Came in").splitlines()[1:-1]
            == [line for line in report.splitlines() if not line.startswith("Your world is new")][1:]
        )
        status, faults = self.run("check")
        assert (status, faults.strip().endswith("no faults.")) == (0, True), faults

        once = self.markdown()
        assert "nothing new" in self.run("import", source, *flags)[1]
        assert self.markdown() == once
        assert contents(source.parent) == source_before
        self.world = read_vault(self.vault).world
        return report

    def preview(self, source, *flags):
        status, report = self.run("import", source, *flags, "--dry-run")
        assert status == 0, report
        return report

    def refuses(self, source, *flags):
        before = contents(self.vault)
        status, message = self.run("import", source, *flags)
        assert status == 1, message
        assert contents(self.vault) == before
        return message

    def __getitem__(self, name):
        return self.world.named(name)[-1]

    def exits(self, name):
        return {
            way: self.world.objects[to["to"]].name for way, to in self[name].fields.get("exits", {}).items()
        }


@pytest.fixture
def source(tmp_path):
    (tmp_path / "from" / "source").mkdir(parents=True)
    return tmp_path / "from" / "source"


@pytest.fixture
def bring(starter):
    return Importer(starter)


@pytest.fixture
def bring_new(tmp_path):
    return Importer(tmp_path / "new")
