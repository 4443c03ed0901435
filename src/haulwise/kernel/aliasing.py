"""Tells the optimiser that writing one field never changes another, so that values can stay in registers.

Without it, a shift of Mine A takes about 3 % longer under `corrected`, and 1 to 2 % under `predictive`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir


@contextmanager
def touching_only(builder: Any, kind: str) -> Iterator[None]:
    """What is read or written within overlaps nothing of another kind. Unmarked code may still overlap anything."""
    block = builder.block
    first = len(block.instructions)
    yield
    # LLVM's type-based alias analysis takes accesses with different type nodes to be apart.
    metadata = builder.module.add_metadata
    offset = ir.IntType(64)(0)
    node = metadata([kind, metadata(["haulwise"]), offset])
    for instruction in block.instructions[first:]:
        if isinstance(instruction, ir.LoadInstr | ir.StoreInstr):
            instruction.set_metadata("tbaa", metadata([node, node, offset]))
