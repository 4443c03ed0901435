"""A battery's loss, which grows with the square of its power. `loss` is the kW lost for each kW squared."""

from haulwise.kernel import kernel


@kernel
def drawn_kw(terminal_kw: float, loss: float) -> float:
    """What leaves the cells. Both are negative while it charges, and at most half is then lost."""
    return terminal_kw + min(loss * terminal_kw * terminal_kw, abs(terminal_kw) / 2)


@kernel
def stored_kw(terminal_kw: float, loss: float) -> float:
    return -drawn_kw(-terminal_kw, loss)
