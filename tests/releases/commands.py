"""Run the command line in this process."""

from click.testing import CliRunner

from meadowgym.cli import meadowgym


def run(*words):
    """What a command prints."""
    result = CliRunner().invoke(meadowgym, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout
