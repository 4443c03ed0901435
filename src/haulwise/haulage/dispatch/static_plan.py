"""The static plan: a dispatcher in its own right, and what every other falls back on in an outage."""

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Bundle, Floats, entry, kernel, rare

# Tiers of scores, far apart enough that a rota or a drive never bridges them.
OFF_PLAN = 1e7
NOT_WORKING = 2e7


@kernel
def is_closed(mine: PaperMine, request: Request, station: int) -> bool:
    """Whether the truck would find a planned stop that is too long to wait out."""
    return request.ready[station] - request.travel[station] > mine.wait_out


@rare
def score_by_plan(picture: Picture, mine: PaperMine, request: Request, out: Floats) -> None:
    home = NOBODY if request.needs_dump else mine.trucks[request.truck].home
    for k in range(request.count):
        station = request.shortlist[k]
        seen, closed = picture.stations[station], is_closed(mine, request, station)
        share = mine.dump_shares[request.face, station] if request.needs_dump else mine.stations[station].share
        if station == home and not request.redirect and not closed:
            out[station] = -1  # even if it is down: a locked truck finds that out when it gets there
        elif seen.down or closed:
            out[station] = NOT_WORKING + request.ready[station]
        elif share == 0 or (request.redirect and home != NOBODY):
            out[station] = OFF_PLAN + request.ready[station]
        elif request.needs_dump:
            out[station] = max(picture.dump_turns[request.face, station], picture.dump_rota[request.face])
        else:
            out[station] = max(seen.turn, picture.rota)


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Bundle, out: Floats) -> None:
    score_by_plan(picture, mine, request, out)


# It needs no dispatch system, so an outage does not hold its trucks.
STATIC_RULE = Rule(score, central=False, patience=8.0)
