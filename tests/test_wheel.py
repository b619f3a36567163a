import os
import subprocess
import sys
import zipfile

from tests.support import ROOT


def test_the_wheel_holds_all_that_a_world_needs(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True, timeout=120)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)

    def files(folder):
        found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        return {path for path in found if "__pycache__" not in path.parts}

    assert files(site / "miniworld") >= files(ROOT / "miniworld")
    for folder in ("vault", "worlds", "prompts", "text", "scenarios"):
        assert files(site / "miniworld" / "_bundled" / folder) == files(ROOT / folder)

    play = [sys.executable, "-m", "miniworld", "exec", "north", "say Hello"]
    output = subprocess.check_output(
        play, cwd=site, env={**os.environ, "PYTHONPATH": ""}, text=True, timeout=120
    )
    assert output.endswith('You say, "Hello"\n')
