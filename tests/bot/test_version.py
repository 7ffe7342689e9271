"""The command says which release it is."""

from importlib.metadata import version

from typer.testing import CliRunner

from bot.cli.app import app


def test_version_needs_no_workspace():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.output) == (0, f"errand {version('errand-bot')}\n")
