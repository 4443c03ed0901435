import gc

import haulwise
from haulwise.programme.warm import WarmProgramme


def test_old_drafts_are_freed_without_waiting_for_the_garbage_collector():
    """Each holds a solver, whose memory Python cannot see. Kept until a collection, they took gigabytes."""

    def programmes():
        return sum(type(each) is WarmProgramme for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = programmes()
        haulwise.run("phosphate", ["lookahead"], {"days": 4}, runs=1, jobs=1)
        assert programmes() <= before
    finally:
        gc.enable()
