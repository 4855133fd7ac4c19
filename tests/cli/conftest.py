import pytest

from thermolearn.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `thermolearn` in an empty folder, check its exit status, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        try:
            code = main(arguments)
        except SystemExit as stop:
            code = stop.code
        output = "".join(capsys.readouterr())
        assert code == status, output
        return output

    return call
