"""Where a controller may send a truck, and what speaks against it."""

from haulwise.haulage import slots
from haulwise.haulage.advice import production
from haulwise.haulage.advice.state import AdvisorState
from haulwise.haulage.estimate.whereabouts import is_away


def doubts(state: AdvisorState, truck: int, station: int) -> list[str]:
    """Why the order seems to be a mistake. Reports can be late, so a controller may still know better."""
    mine, seen, cargo = state.mine, state.picture.trucks[truck], state.production.cargoes[truck]
    name, destination, to_dump = mine.truck_names[truck], mine.station_names[station], station in mine.dumps
    found = []
    if state.marks[truck].down:
        found.append(f"{name} is marked down.")
    elif is_away(seen) and seen.phase != slots.REFUEL:  # one that refuels may well be told where to go next
        found.append(f"{name} is {slots.SLOTS[seen.phase].doing}.")
    if to_dump and cargo.state == production.EMPTY:
        found.append(f"{name} is empty, and {destination} is a dump.")
    if not to_dump and cargo.state in (production.LOADING, production.LOADED):
        carries = "is being loaded" if cargo.state == production.LOADING else "is loaded"
        found.append(f"{name} {carries}, and {destination} is not a dump.")
    if to_dump and cargo.state == production.DUMPING:
        found.append(f"{name} is already dumping its load.")
    if state.picture.stations[station].down:
        found.append(f"{destination} is {'marked ' if state.marks[len(mine.trucks) + station].down else ''}down.")
    return found
