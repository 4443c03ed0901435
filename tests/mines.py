"""Tiny mines whose results can be worked out by hand."""

import copy

import polars as pl

import haulwise

# One truck's round takes 5 + 1 + 2 + 6 + 1 = 15 minutes, and it leaves the park-up at time 0.
CLOCKWORK = {
    "kind": "haulage",
    "cv": 0,
    "shift": {"length": 100},
    "fleets": {"T": {"count": 1, "payload": 100, "start": "park"}},
    "shovels": {"A": {"spot": 1, "load": 2}},
    "dumps": {"crusher": {"dump": 1}},
    "routes": {"crusher": {"A": {"empty": 5, "full": 6}}, "park": {"A": {"empty": 5}}},
}


def changed(document, **tables):
    """A copy with tables merged in. None removes a key."""
    merged = copy.deepcopy(document)
    for key, value in tables.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = changed(merged[key], **value)
        else:
            merged[key] = value
    return merged


def clockwork(trucks=1, **tables):
    return changed(changed(CLOCKWORK, fleets={"T": {"count": trucks}}), **tables)


def two_shovels(trucks=1, **tables):
    """B is like A, but twice as far: its round takes 10 + 3 + 12 + 1 = 26 minutes."""
    routes = {"crusher": {"B": {"empty": 10, "full": 12}}, "park": {"B": {"empty": 10}}}
    return changed(clockwork(trucks, shovels={"B": {"spot": 1, "load": 2}}, routes=routes), **tables)


def kpis(scenario, policy="nearest", runs=1, **settings):
    cell = haulwise.run(scenario, [policy], settings, runs=runs, jobs=1).comparison.cells[0]
    return {name: estimate.mean for name, estimate in cell.kpis.items()}


def events(scenario, policy="nearest", seed=0):
    return haulwise.run(scenario, [policy], runs=1, seed=seed, jobs=1).events()


def spans(log, state, unit="T-01"):
    rows = log.filter(pl.col("state") == state, pl.col("unit") == unit).select("start", "end").rows()
    return [(round(start, 6), round(end, 6)) for start, end in rows]


def dump_times(log, unit="T-01"):
    return [end for _, end in spans(log, "dumping", unit)]
