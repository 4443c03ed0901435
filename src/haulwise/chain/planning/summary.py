"""A plan in sentences: what to do, what it should earn, and what is at risk."""

from collections.abc import Iterator, Mapping

import polars as pl

from haulwise.chain.planning.binding_limits import MEANING, WORTH
from haulwise.chain.planning.futures import Futures
from haulwise.chain.planning.outlook import NEARLY
from haulwise.chain.planning.ships import RISKS
from haulwise.contract.figures import Brief
from haulwise.wording import counted, listed, some_of


def answer(futures: Futures, tables: Mapping[str, pl.DataFrame], profit: Mapping[str, float]) -> str:
    chain, today = futures.schedule.chain, tables["Days"].row(0, named=True)
    day_name, jobs = chain.scenario.day_name, [f"dig {today['dug (t)']:,.0f} t"]
    if today.get("trains"):
        jobs.append(f"rail {today['railed (t)']:,.0f} t in {counted(today['trains'], 'train')}")
    if today.get("ships loading"):
        jobs.append(f"load {today['loaded (t)']:,.0f} t onto {today['ships loading']}")
    if today.get("to clients (t)") or not chain.scenario.ships:
        jobs.append(f"sell {today['to clients (t)']:,.0f} t")
    mean, low, high = (_dollars(profit[key]) for key in ("mean", "low", "high"))
    spread = "" if low == high else f" ({100 * futures.coverage:.0f} % range {low} to {high})"
    earns = "discounted profit" if chain.gamma < 1 else "profit"
    sentences = [
        f"On {day_name(today['day'])}, {listed(jobs)}.",
        f"From today to the end of {day_name(chain.days - 1)}, expect a {earns} of {mean}{spread}.",
    ]
    if "Ships" in tables and (ships := tables["Ships"]).height:
        at_risk = ships.drop_nulls("why")["ship"].to_list()
        sentences.append(
            f"Ships at risk, {len(at_risk)} of {ships.height}: {some_of(at_risk)}."
            if at_risk
            else "No ship is late, short or rejected in any sampled future."
        )
    return " ".join(sentences)


def risks(tables: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    for ship in tables["Ships"].drop_nulls("why").iter_rows(named=True) if "Ships" in tables else ():
        chances = [f"{kind} in {ship[heading]:.0f} %" for kind, heading in RISKS.items() if ship[heading]]
        outcome = f"{listed(chances)} of futures" if chances else "at risk in the schedule, though in no sampled future"
        yield f"{ship['ship']} is {outcome}. {ship['why']}"
    if short := [f"{client} ({risk:.0f} %)" for client, *_, risk in tables["Contracts"].rows() if risk > 0]:
        yield f"Contracts at risk of ending over {100 * (1 - NEARLY):.0f} % short: {', '.join(short)}."


def brief(futures: Futures, tables: Mapping[str, pl.DataFrame], method: str) -> Brief:
    chain, first = futures.schedule.chain, futures.schedule.days[0]
    advice = list(risks(tables))
    for limit in tables["Limits"].filter(pl.col(WORTH) > 0).head(1).iter_rows(named=True):
        gain = _dollars(float(f"{limit[WORTH]:.2g}"))
        advice.append(
            f"The limit most worth easing is the {limit['limit']} ({limit['of']}). "
            f"At {limit[MEANING]} it would add about {gain}."
        )
    covers = f"The plan from {chain.scenario.day_name(first)} to {chain.scenario.day_name(chain.days - 1)}"
    sureness = [method, "Only grades and yields vary in them. Breakdowns and late ships are not foreseen."]
    return Brief(covers, sureness, advice)


def _dollars(amount: float) -> str:
    size = f"${abs(amount) / 1e6:,.2f}M" if abs(amount) >= 1e6 else f"${abs(amount):,.0f}"
    return f"-{size}" if amount <= -0.5 else size
