"""Features that count trucks, as `stale` and `corrected` do. Times are in tens of minutes."""

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.features.context import FeatureContext
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Floats2, entry

COLUMNS = ("drive", "pace", "haul", "committed", "recent", "down", "needs_dump", "stale_start", "corrected_start")
DRIVE, PACE, HAUL, COMMITTED, RECENT, DOWN, NEEDS_DUMP, STALE_START, CORRECTED_START = range(len(COLUMNS))


@entry
def fill(picture: Picture, mine: PaperMine, request: Request, context: FeatureContext, rows: Floats2) -> None:
    fleet = request.fleet
    for k in range(request.count):
        station = request.shortlist[k]
        seen, ready, pace = picture.stations[station], request.ready[station], mine.pace[fleet, station]
        row = rows[station]
        row[DRIVE] = 0.1 * ready
        row[PACE] = 0.1 * pace
        row[HAUL] = 0.1 * context.hauls[fleet, station]
        row[COMMITTED] = 0.2 * seen.committed
        row[RECENT] = 0.2 * seen.recent
        row[DOWN] = seen.down
        row[NEEDS_DUMP] = request.needs_dump
        row[STALE_START] = 0.1 * max(ready, seen.committed * pace)
        if len(row) > CORRECTED_START:
            row[CORRECTED_START] = 0.1 * max(ready, (seen.committed + seen.recent) * pace)
