import pytest

import haulwise


@pytest.fixture
def save(tmp_path):
    def save(text, name="schedule.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def plan(save):
    def plan(mine, *rows, head="source,destination,Jan 2027", settings=None, **options):
        text = "\n".join([head, *(",".join(map(str, row)) for row in rows)])
        return haulwise.plan(mine, settings, schedule=save(text), **{"runs": 8, "jobs": 1} | options)

    return plan
