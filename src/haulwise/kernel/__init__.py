"""What every compiled world is built from."""

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import entry, kernel, rare
from haulwise.kernel.records import (
    Bools,
    Bools2,
    Floats,
    Floats2,
    Floats3,
    Ints,
    Ints2,
    Ints3,
    Record,
    SmallInts,
    Table,
)

__all__ = [
    "Bools",
    "Bools2",
    "Bundle",
    "Floats",
    "Floats2",
    "Floats3",
    "Ints",
    "Ints2",
    "Ints3",
    "Record",
    "SmallInts",
    "Table",
    "entry",
    "kernel",
    "rare",
]
