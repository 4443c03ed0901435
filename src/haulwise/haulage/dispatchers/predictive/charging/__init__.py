"""Decides whether, where and how much a truck charges, by the minutes that it would cost.

`worth` finds before the run what each level of charge is worth to a truck. `bays` projects when each bay will be free,
and which trucks will want it. `choice` weighs the two against breaks and the queues at the shovels.
"""
