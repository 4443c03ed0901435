import numpy as np

from haulwise.kernel import Bundle, Floats, entry
from haulwise.kernel.arena import Arena


class Pile(Bundle):
    tonnes: Floats


class Yard(Bundle):
    count: int
    own: Pile
    shared: Pile


@entry
def tip(yard):
    yard.count += 1
    yard.own.tonnes[1] += yard.shared.tonnes[0]


def test_compiled_code_and_python_still_agree_after_a_move():
    shared, before = Pile(tonnes=[5.0]), np.array([1.0, 2.0])
    yard, address = Yard(count=3, own=Pile(tonnes=before), shared=shared), shared.address
    Arena().move_in(yard, but=["shared"])
    tip(yard)
    assert (yard.count, yard.own.tonnes.tolist(), before.tolist(), shared.address) == (4, [1, 7], [1, 2], address)
