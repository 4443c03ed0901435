import re

import pytest

from haulwise import InputError
from haulwise.scenarios.syntax import read_toml


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("days =\u00a07", "days =<U+00A0>7"),
        ("```toml", "```toml"),
        ("name = \u201cPit\u201d", "name = \u201cPit\u201d"),
        (r'orders = "C:\data\orders.csv"', r'orders = "C:\data\orders.csv"'),
    ],
)
def test_a_syntax_error_shows_the_text_at_fault(tmp_path, line, shown):
    (file := tmp_path / "typed.toml").write_bytes(f'kind = "freight"\r\n{line}\r\n'.encode())
    with pytest.raises(InputError, match=f"line 2, .*near '{re.escape(shown)}'"):
        read_toml(file)
