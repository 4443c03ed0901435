"""A report's command pastes into any shell."""

import re
import shlex

import pytest

from haulwise.report.repeat import as_toml, command_listings
from haulwise.scenarios.settings import parse_settings


def as_windows_reads(line):
    """cmd.exe acts on what is outside quotes and has no caret. Microsoft's C runtime then splits what is left."""
    passed, quoted = "", False
    for token in re.findall(r"\^.|.", line):
        assert token != "%"
        assert quoted or token not in "&|<>()"
        quoted ^= token == '"'
        passed += token if quoted else token[-1]
    words, quoted = [""], False
    for slashes, letter in re.findall(r"(\\*)([^\\]|$)", passed):
        if letter == '"':
            words[-1] += slashes[: len(slashes) // 2] + '"' * (len(slashes) % 2)
            quoted ^= len(slashes) % 2 == 0
        elif letter == " " and not quoted:
            words[-1:] = [words[-1] + slashes, ""]
        else:
            words[-1] += slashes + letter
    return words


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        (15, 1),
        ("R&D <pit>, north", 1),
        ([{"of": ["SH 1", "SH-2"], "start": 0.5}], 1),
        ("C:\\mine\\orders.csv", 1),
        ('Joe\'s "big" pit & 5% of $HOME', 2),
        ("\\\\server\\share\\", 2),
    ],
)
def test_each_shell_reads_the_same_words(value, lines):
    words = ["haulwise", "run", "-p", "my rules.py:pick:a=1,b=2", "--set", f"key={as_toml(value)}"]
    listings = command_listings(words)
    assert len(listings) == lines
    assert shlex.split(listings[0].text) == as_windows_reads(listings[-1].text) == words
    assert parse_settings(words[-1:]) == {"key": [value]}
