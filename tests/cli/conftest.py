import sys

import pytest

from haulwise import cli


@pytest.fixture
def haulwise(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def type_in(line):
        monkeypatch.setattr(sys, "argv", ["haulwise", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return type_in
