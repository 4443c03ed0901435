"""The queue that a truck would meet at one station, and how long each station's queue has lately been."""

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatchers.predictive.clues import free_by_clues, is_deserted
from haulwise.haulage.dispatchers.predictive.memory import Memory
from haulwise.haulage.dispatchers.predictive.weights import Weights
from haulwise.haulage.estimate.outlook import Outlook, outlook
from haulwise.haulage.estimate.projection import line_up
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import kernel, rare


@kernel
def line_up_with_clues(picture: Picture, mine: PaperMine, memory: Memory, fleet: int, station: int) -> None:
    line_up(picture, mine, memory.projection, station)
    peer = mine.stations[station].first_peer
    if peer == NOBODY:
        peer = station
    while peer != NOBODY:
        line = memory.projection.lines[peer]
        line.free = max(line.free, free_by_clues(picture, mine, memory.clues, fleet, peer, memory.hauls[fleet, peer]))
        peer = mine.stations[peer].next_peer


@rare
def dump_outlook(picture: Picture, mine: PaperMine, memory: Memory, fleet: int, dump: int, arrives: float) -> Outlook:
    line_up_with_clues(picture, mine, memory, fleet, dump)
    return outlook(picture, mine, memory.projection, fleet, dump, arrives, 0.0)


@kernel
def note_queue(picture: Picture, params: Weights, memory: Memory, station: int, arrives: float, wait: float) -> None:
    """The wait at a station that is down or stopped says nothing of how scarce it is."""
    seen, queue = picture.stations[station], memory.queues[station]
    if seen.down or picture.now + 30 >= seen.closes or is_deserted(picture, memory.clues, station):
        queue.wait = 0.0
    else:
        weight = min(1.0, max(0.0, picture.now - queue.noted_at) / (params.memory * params.cycle))
        queue.usual, queue.wait = queue.usual + weight * (wait - queue.usual), wait
    queue.noted_at, queue.arrives = picture.now, arrives
