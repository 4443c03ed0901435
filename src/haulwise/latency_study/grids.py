"""The tables of a latency study, for the terminal and the page."""

import numpy as np

from haulwise.contract.figures import Grid
from haulwise.contract.results import Estimate, estimate
from haulwise.latency_study.measurements import AGENT, QUESTIONS, WITHOUT_QUEUES, Measurements

KPIS = {
    "tph": ("Throughput (t/h)", 0),
    "cycle_time": ("Cycle time (min)", 2),
    "queue_at_source": ("Queue at source (min)", 2),
    "utilization": ("Utilization (%)", 1),
    "hang_time": ("Hang time (min)", 2),
}


def lag_name(lag: float) -> str:
    return f"Lag {lag:g} min"


def _difference(gain: Estimate, decimals: int = 0) -> str:
    text = gain.text(decimals, "+")
    return text if gain.detectable else f"{text} (not detectable)"


def results_grid(found: Measurements) -> Grid:
    rows = [
        [f"{lag:g}", policy, *(cell.kpis[name].text(decimals) for name, (_, decimals) in KPIS.items())]
        for lag, cells in found.main.items()
        for policy, cell in cells.items()
    ]
    header = ["Lag (min)", "Dispatcher", *(title for title, _ in KPIS.values())]
    return Grid("Every dispatcher at every lag", header, rows, labels=2)


def differences_grid(found: Measurements) -> Grid:
    def text(lag: float, policy: str, other: str) -> str:
        wins = found.main[lag][policy].wins(found.main[lag][other])
        gain = found.gain(lag, policy, other)
        return f"{_difference(gain)}, wins {wins:.0%}" if gain.detectable else _difference(gain)

    rows = [[question, f"{a} − {b}", *(text(lag, a, b) for lag in found.lags)] for question, a, b in QUESTIONS]
    return Grid("Paired differences (t/h)", ["Question", "Difference", *map(lag_name, found.lags)], rows, labels=2)


def information_grid(found: Measurements) -> Grid:
    rows = [
        [policy, *(_difference(found.percent_gain(lag, policy, "mix"), 1) for lag in found.lags)]
        for policy in found.policies
        if policy not in WITHOUT_QUEUES
    ]
    return Grid("Value of information: gain over mix (%)", ["Dispatcher", *map(lag_name, found.lags)], rows)


def mismatch_grid(found: Measurements, policy: str) -> Grid:
    def text(assumed: float, true: float) -> str:
        return "matched" if assumed == true else _difference(found.mismatch(policy, assumed, true))

    rows = [[f"{assumed:g} min", *(text(assumed, true) for true in found.lags)] for assumed in found.lags]
    header = [set_for(policy), *(f"True lag {lag:g} min" for lag in found.lags)]
    return Grid(f"{policy} at the wrong lag, against the matched one (t/h)", header, rows)


def set_for(policy: str) -> str:
    return "Lag in training" if policy == AGENT else "Lag assumed"


def learning_grid(found: Measurements) -> Grid:
    rows = [
        [stage, *(found.learning[lag][stage].kpis["tph"].text() for lag in found.lags)]
        for stage in found.learning[found.lags[0]]
    ]
    return Grid("Frozen weights on held-out runs (t/h)", ["Episodes", *map(lag_name, found.lags)], rows)


def seeds_grid(found: Measurements) -> Grid:
    rows = []
    for lag, cells in found.seeds.items():
        means = [cell.kpis["tph"].mean for cell in cells]
        figures = (f"{figure:,.0f}" for figure in (min(means), np.mean(means), max(means), np.std(means, ddof=1)))
        rows.append([f"{lag:g}", *figures, _difference(estimate(found.seed_gains(lag)))])
    header = ["Lag (min)", "Worst", "Mean", "Best", "Standard deviation", "Against corrected, across seeds"]
    return Grid(f"{AGENT} from {len(found.seeds[found.lags[0]])} training seeds (t/h)", header, rows)


def weights_grid(found: Measurements) -> Grid:
    rows = [
        [name, *(f"{found.weights[lag][name]:z.2f}" for lag in found.lags)] for name in found.weights[found.lags[0]]
    ]
    return Grid(f"What {AGENT} learnt", ["Weight", *map(lag_name, found.lags)], rows)


def shares_grid(found: Measurements) -> Grid:
    rows = [["Share of trucks", *(f"{share:.0%}" for share in found.mix_shares.values())]]
    return Grid("mix, as tuned on training runs", ["", *found.mix_shares], rows)


def irregular_grid(found: Measurements) -> Grid:
    rows = [[name, *(cell.kpis["tph"].text() for cell in cells.values())] for name, cells in found.irregular.items()]
    title = f"Irregular telemetry, {found.irregular_delay:g} min late on average (t/h)"
    return Grid(title, ["Telemetry", *next(iter(found.irregular.values()))], rows)
