import pytest


@pytest.fixture
def save(tmp_path):
    def save(text, name="schedule.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save
