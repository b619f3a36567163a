"""Times the refusal of oversize vault files, scenarios, settings and keys, as `limits` does for imports.

python -m benchmarks.vault_limits [WORD ...]
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.limits import CASES, MB, case, main, tree
from miniworld.config import Config, config_dir
from miniworld.gateways.admission.keys import Keyring
from tests.importers.samples import file

CASES.clear()


def checking(vault, text, path="items/Large.md"):
    (vault / path).parent.mkdir(parents=True, exist_ok=True)
    (vault / path).write_text(text)
    return ["check"]


def grown(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as large:
        large.truncate(2000 * MB)
    return path


@case("Broken YAML")
def vault_with_a_typo_to_compare_with(folder, vault):
    return checking(vault, "---\na: [\n---\n")


@case("larger than 2 MB")
def vault_file_of_2_gb(folder, vault):
    grown(vault / "rooms/Large.md")
    return ["check"]


@case("larger than 256 MB")
def vault_memory_file_of_2_gb(folder, vault):
    grown(vault / "memories/Eliza/Large.md")
    return ["check"]


@case("200,000 characters")
def vault_line_of_2_million(folder, vault):
    return checking(vault, "word " * 400_000)


@case("100,000 lines")
def vault_file_of_a_million_lines(folder, vault):
    return checking(vault, "a\n" * 1_000_000)


@case("10,000 headings")
def vault_file_of_90_000_headings(folder, vault):
    return checking(vault, "## Rules\n" * 90_000)


@case("50,000 links")
def vault_file_of_360_000_links(folder, vault):
    return checking(vault, "[[a]][[b]][[c]][[d]]\n" * 90_000)


@case("32 deep")
def vault_yaml_nested_50_000_deep(folder, vault):
    return checking(vault, "---\na: " + "[ " * 50_000 + "\n---\n")


@case("50,000 values")
def vault_yaml_of_a_billion_aliases(folder, vault):
    laughs = "".join(f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 10))
    return checking(vault, f"---\nk0: &a0 ha\n{laughs}---\n")


@case("50,000 values")
def vault_yaml_of_90_000_keys(folder, vault):
    return checking(vault, "---\n" + "".join(f"key{number}: a value\n" for number in range(90_000)) + "---\n")


@case("200 rules")
def vault_file_of_9_000_rules(folder, vault):
    return checking(vault, "## Rules\n" + "- Every turn: Add 1 to turns\n" * 9_000)


@case("10,000 lines of rules")
def vault_rule_of_90_000_steps(folder, vault):
    return checking(vault, "## Rules\n- Every turn\n" + "  - Add 1 to turns\n" * 90_000)


@case("12 deep")
def vault_rule_nested_1_500_deep(folder, vault):
    return checking(vault, "## Rules\n- Every turn\n" + "".join(f"{' ' * n} - If a\n" for n in range(1_500)))


@case("100,000 files")
def vault_of_110_000_rooms(folder, vault):
    tree(vault, ((f"rooms/{number}.md", "") for number in range(110_000)))
    return ["check"]


@case("larger than 2 MB")
def scenario_of_2_gb(folder, vault):
    return ["eval", grown(folder / "large.md")]


@case("1,000,000 steps")
def scenario_of_100_million_steps(folder, vault):
    text = "---\nevents:\n" + "  - {who: Eliza, do: look, times: 100000}\n" * 1000 + "---\n"
    return ["eval", file(folder, text.encode())]


@case("larger than 8 MB")
def keys_of_2_gb(folder, vault):
    grown(Keyring(vault).path)
    return ["key", "list"]


# These come last, since they leave the settings unreadable.
@case("larger than 64 KB")
def settings_of_2_gb(folder, vault):
    grown(Config().path)
    return ["exec", "look"]


@case("32 deep")
def settings_nested_30_000_deep(folder, vault):
    tree(config_dir(), [("config.toml", "a." * 30_000 + "a = 1")])
    return ["exec", "look"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MINIWORLD_CONFIG_DIR"] = str(Path(cache, "config"))
        sys.exit(main(sys.argv[1:], Path(cache)))
