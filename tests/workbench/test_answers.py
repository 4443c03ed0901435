import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomli_w

import haulwise
from haulwise.tables.sheets import sheet_names
from haulwise.workbench.asking.answers import read_answer

pytestmark = pytest.mark.slow
SCHEDULE = "start,end,source,destination,tonnes\n2025-01-01,2025-01-08,near,tip,200000"


@pytest.fixture
def mine(folder, lopsided_mine):
    (folder / "mine.toml").write_text(tomli_w.dumps(lopsided_mine))
    return "mine.toml"


def test_each_question_gives_the_answer_that_its_command_gives(start, folder, mine):
    (folder / "schedule.csv").write_text(SCHEDULE)
    (folder / "numpy.py").write_text("raise SystemExit('The project was searched for code.')")
    haulwise.cycles(folder / mine, "static", runs=2).write_csv(folder / "cycles.csv")
    bench = start()
    (folder / "chain.toml").write_bytes((Path(__file__).parents[1] / "stored/version-1/phosphate.toml").read_bytes())
    asked = [
        bench.ask(mine, "dispatcher", policies=["static", "nearest"]),
        bench.ask(mine, "late-data", lags="0; 7.5", policies=["stale"]),
        bench.ask(mine, "trucks", tph="3000", policy="nearest"),
        bench.ask(mine, "levers", value="2", policy="nearest"),
        bench.ask(mine, "schedule", schedule="schedule.csv"),
        bench.ask(mine, "trust", exports=["cycles.csv"]),
        bench.ask("chain.toml", "compare", policies=["random"]),
        bench.ask(bench.post("/examples", name="alaska")["name"], "plan"),
    ]
    (folder / mine).write_text("spoilt after the questions were asked")
    for name in asked:
        answer = bench.wait(name)
        assert answer["status"] == "done", answer["text"]
        command = [sys.executable, "-P", "-m", *shlex.split(bench.http.get(f"/answers/{name}/command").text), "--json"]
        repeated = subprocess.run(command, cwd=folder / "answers" / name / "inputs", capture_output=True, check=True)
        assert json.loads(repeated.stdout)["answer"] == answer["text"]
        assert "<html" in bench.http.get(f"/answers/{name}/page").text
        assert sheet_names(folder / "answers" / name / "tables.xlsx")
    assert sheet_names(folder / "answers" / asked[0] / "tables.xlsx") == ["Means"]
    # Each truck takes 10 minutes a load at the near shovel, so five would move 3,000 t/h only if none ever queued.
    assert "6 T trucks" in bench.answer(asked[2])["text"]


def test_only_built_in_policies_can_be_asked_for(start, folder, mine):
    (folder / "rules.py").write_text("def pick(*anything): return 0")
    question = {"scenario": mine, "question": "dispatcher", "values": {"policies": ["rules.py:pick"]}}
    assert start().http.post("/answers", json=question).json()["field"] == "policies"


def test_cancelling_and_a_kill_lose_nothing_that_was_saved(start, folder, mine, lopsided_mine):
    (folder / "year.toml").write_text(tomli_w.dumps(lopsided_mine | {"shift": {"length": 360, "count": 1400}}))
    bench = start()
    long = {"scenario": "year.toml", "question": "late-data", "lags": " ".join(map(str, range(200)))}
    cancelled, done, cut_short = (
        bench.ask(**long),
        bench.ask(mine, "dispatcher", policies=["static"]),
        bench.ask(**long),
    )
    bench.wait(cancelled, until=lambda answer: answer["progress"]["share"] > 0)
    bench.post(f"/answers/{cancelled}/cancel")
    text = bench.wait(done)["text"]
    bench.kill()
    time.sleep(0.5)

    again = start()
    assert [again.answer(name)["status"] for name in (cancelled, done, cut_short)] == ["cancelled", "done", "waiting"]
    assert again.answer(cut_short)["progress"] is None
    assert read_answer(folder / "answers" / done).text == text
    assert again.http.get(f"/answers/{done}/page.html").is_success
