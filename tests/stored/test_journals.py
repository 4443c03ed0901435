"""Journals of formats 2 and 3, of Mine B under `corrected`. Each has one load, an override, and three stations down."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

import haulwise

STORED = Path(__file__).parent
MINE = STORED / "version-1" / "mine-b.toml"
START = datetime(2026, 3, 2, 6, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(("version", "back_at"), [(2, [None, None]), (3, [START + 4 * 3600, START + 2 * 3600])])
def test_a_journal_gives_back_its_marks_loads_and_answers(tmp_path, version, back_at):
    pytest.importorskip("fastapi_offline")
    from haulwise.live.clock import Clock
    from haulwise.live.service import Limits, Service
    from haulwise.live.trucks import about_truck
    from haulwise.live.trucks import back_at as expected_back

    journal = Path(shutil.copy(STORED / f"version-{version}" / "mine-b-journal.db", tmp_path))
    advisor = haulwise.Advisor(MINE, "nearest")
    service = Service(advisor, journal, Clock("replay", START), None, Limits())
    try:
        assert advisor.picture.stations.down.nonzero()[0].tolist() == [1, 2, 4]
        assert [expected_back(service, advisor.names.unit(name)) for name in ("SH-02", "SH-03")] == back_at
        assert advisor.present(22).so_far[advisor.names.station("waste-dump")] == pytest.approx(290)
        orders = about_truck(service, "T290-01")["orders"]
        assert [(each.id, each.dispatcher) for each in orders] == [("by hand", None), ("asked", "corrected")]
        assert service.store.database.execute("PRAGMA user_version").fetchone() == (3,)
    finally:
        service.store.close()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_run_starts_from_a_journal_and_leaves_it_as_it_is(tmp_path, version):
    journal = Path(shutil.copy(STORED / f"version-{version}" / "mine-b-journal.db", tmp_path))
    before = journal.read_bytes()
    result = haulwise.run(MINE, ["static"], runs=2, start=journal, jobs=1)
    assert result.answer.startswith(f"At minute {83 if version == 1 else 22} ")
    assert (result.summary["tonnes.SH-02"][0] > 10_000) == (version == 3)  # only there does its mark have a time
    assert journal.read_bytes() == before
