"""Kills the service without warning under load, again and again, and looks for everything that it acknowledged.

python benchmarks/service_kill.py --kills 20
"""

import argparse
import asyncio
import json
import random
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from service_harness import WHAT_IF, Connection, Feed, service


async def load_and_kill(process, port, seconds, feed, serials, orders):
    """Six connections send as fast as they are answered, so the kill finds messages at every stage.

    A seventh keeps a forecast running.
    """
    connection = Connection(port)
    for question, answer in list(orders.values())[-20:]:
        if json.loads(await connection.call("/advice", question)) != answer:
            raise SystemExit(f"{question['id']} got another answer after a restart.")

    async def send(advice):
        connection = Connection(port)
        with suppress(OSError, EOFError):
            while True:
                message = feed.question() if advice else feed.batch(20)
                reply = json.loads(await connection.call("/advice" if advice else "/reports", message))
                if advice:
                    orders[message["id"]] = message, reply
                else:
                    serials.update(report["serial"] for report in message["reports"])

    async def forecast():
        with suppress(OSError, EOFError):
            while True:
                await connection.call("/what-if", WHAT_IF)

    asyncio.get_running_loop().call_later(seconds, process.kill)
    await asyncio.wait_for(asyncio.gather(forecast(), *(send(advice=k < 2) for k in range(6))), seconds + 30)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    kills, chance, feed = parser.parse_args().kills, random.Random(0), Feed()
    serials, orders = set(), {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kill in range(kills):
            seconds = chance.uniform(0.2, 2) + 4 * (kill % 4 == 3)  # some live long enough to write a checkpoint
            with service(folder) as (process, port):
                asyncio.run(load_and_kill(process, port, seconds, feed, serials, orders))
        with closing(sqlite3.connect(folder / "big-journal.db")) as journal:
            soundness = journal.execute("PRAGMA integrity_check").fetchone()[0]
            lost_reports = len(serials - {serial for (serial,) in journal.execute("SELECT serial FROM reports")})
            kept = dict(journal.execute("SELECT id, answer FROM orders"))
    lost_orders = sum(json.loads(kept.get(id, "null")) != answer for id, (_, answer) in orders.items())
    print(
        f"{kills} kills: lost {lost_reports} of {len(serials):,} reports and {lost_orders} of {len(orders):,} orders."
    )
    print(f"SQLite's integrity check: {soundness}")
    raise SystemExit(bool(lost_reports or lost_orders or soundness != "ok"))


if __name__ == "__main__":
    main()
