import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.forked import errand

CHECKOUT = Path(__file__).parents[2]


def assert_played(done, folder):
    assert done.returncode == 0, done.stderr
    for words in ("kill -9", "not yours to decide", "Approved by Oliver Reed", "已付款", "has been paid", "销售日报"):
        assert words in done.stdout
    assert "Source: Staff handbook" in done.stdout
    charts = [Path(line.strip()) for line in done.stdout.splitlines() if line.endswith("chart.png")]
    assert [chart.is_relative_to(folder) and chart.read_bytes()[:4] for chart in charts] == [b"\x89PNG"] * 2


def test_demo_plays_the_story_whatever_the_callers_own_settings(tmp_path):
    env = os.environ | {"ERRAND_DATABASE_URL": "sqlite:///" + str(tmp_path / "real.db"), "ERRAND_HTTP__PORT": "1"}
    assert_played(errand("demo", "--dir", tmp_path / "demo", env=env), tmp_path)
    assert not (tmp_path / "real.db").exists()


@pytest.mark.install
@pytest.mark.timeout(840)
def test_demo_plays_when_installed_from_a_wheel_and_from_git(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    def pip(*arguments):
        done = run(tmp_path / "venv/bin/pip", *arguments)
        assert done.returncode == 0, done.stderr

    run(sys.executable, "-m", "venv", "venv")
    pip("wheel", "--no-deps", "--wheel-dir", "dist", CHECKOUT)
    for source in (next((tmp_path / "dist").glob("*.whl")), f"git+{CHECKOUT.as_uri()}"):
        pip("install", "--no-compile", "--constraint", CHECKOUT / "constraints.txt", source)
        assert_played(run(tmp_path / "venv/bin/errand", "demo", "--dir", tmp_path / "demo"), tmp_path)
        pip("uninstall", "--yes", "errand-bot")
        shutil.rmtree(tmp_path / "demo")
