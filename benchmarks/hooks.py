"""What each of haulwise.kernel's hooks into numba buys, measured by taking it out.

Every variant compiles afresh in a process of its own, all at once. They are then timed in short turns, and each is
compared with the unchanged code in the same round, so that a busy machine treats them alike. The row "nothing" is a
second unchanged process, and shows the noise.

    python benchmarks/hooks.py [--rounds N] [HOOK ...]
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, nullcontext

import gymnasium
import numpy as np
from llvmlite import ir
from numba import types

from haulwise.contract.policy import Policy
from haulwise.experiment.worlds import world_of
from haulwise.kernel import arena, compile, indexing, intrinsics, kernel, linking, rows, second_process, shortcuts
from haulwise.scenarios.documents import load_scenario


def drop_metadata(unwanted):
    mark = ir.Instruction.set_metadata
    ir.Instruction.set_metadata = lambda self, name, node: None if name == unwanted else mark(self, name, node)


def plain_rows():
    own_typeof = rows.RowType.typeof

    def typeof(row, name):
        plain = row.plain.typeof(name)
        return own_typeof(row, name) if isinstance(plain, types.Record) else plain

    rows.RowType.typeof = typeof
    rows.RowType.touching = lambda row, builder, name: nullcontext()


def plain_linking():
    class Entry(shortcuts.LeanCompiler):
        def compile_extra(self, function):
            with shortcuts.remembering_calls(), shortcuts.collecting_no_garbage():
                return super().compile_extra(function)

    compile.KernelCompiler, compile.EntryCompiler = shortcuts.LeanCompiler, Entry


def no_shortcuts():
    shortcuts._UNUSED_PASSES = ()
    linking.remembering_calls = linking.collecting_no_garbage = nullcontext


def seldom(condition):
    return condition


TAKE_OUT = {
    "nothing": lambda: None,
    "aliasing": lambda: drop_metadata("tbaa"),
    "invariant-loads": lambda: drop_metadata("invariant.load"),
    "either": lambda: drop_metadata("unpredictable"),
    "indexing": lambda: setattr(indexing, "_pointer", lambda *arguments: None),
    "rows": plain_rows,
    "linking": plain_linking,
    "shortcuts": no_shortcuts,
    "no-counting": lambda: compile._OPTIONS.pop("_nrt"),
    "seldom": lambda: setattr(intrinsics, "seldom", kernel(seldom)),
    "arena": lambda: setattr(arena.Arena, "move_in", lambda *arguments, **named: None),
}
JOBS = {}  # of this process: a function, and how many shifts, runs or steps it makes


def runs_of(kind, scenario, policy, runs, settings=None, **params):
    world = world_of(kind)
    simulate = world.prepare(load_scenario(world.SCENARIO, scenario, settings), Policy(policy, policy, params))
    return lambda: simulate(0, range(runs)), runs


def steps_of_many_shifts(shifts=1024, steps=10):
    envs = gymnasium.make_vec("haulwise/Haulage-v0", shifts)
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(envs.single_action_space.n, size=(steps, shifts))
    return lambda: [envs.step(each) for each in actions], shifts * steps


def cpu_seconds(job):
    started = time.process_time()
    job()
    return time.process_time() - started


def compile_without(hook, cache):
    """Gives the CPU seconds that it takes to prepare every job and do it once."""
    os.environ["HAULWISE_CACHE"] = cache
    second_process._would_help = lambda: False  # it would compile with every hook in
    TAKE_OUT[hook]()
    started = time.process_time()
    JOBS["Mine A, corrected"] = runs_of("haulage", "mine-a", "corrected", 150)
    JOBS["Mine A, predictive"] = runs_of("haulage", "mine-a", "predictive", 50)
    JOBS["Outback, assignment"] = runs_of("freight", "outback", "assignment", 10)
    JOBS["Phosphate, mcts"] = runs_of("chain", "phosphate", "mcts", 1, {"days": 3}, iterations=40)
    JOBS["Step of 1,024 shifts"] = steps_of_many_shifts()
    time_jobs()
    return time.process_time() - started


def time_jobs():
    """Microseconds for each shift, run or step."""
    return {name: 1e6 * cpu_seconds(job) / count for name, (job, count) in JOBS.items()}


def new_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def main(hooks, rounds):
    with ExitStack() as stack:
        variants = ["nothing", *hooks]
        caches = [stack.enter_context(tempfile.TemporaryDirectory()) for _ in variants]
        workers = [stack.enter_context(new_process()) for _ in variants]
        compiling = [
            worker.submit(compile_without, hook, cache)
            for worker, hook, cache in zip(workers, variants, caches, strict=True)
        ]
        compiled_in = np.array([future.result() for future in compiling])
        loaded_in = stack.enter_context(new_process()).submit(compile_without, "nothing", caches[0]).result()
        timings = [[worker.submit(time_jobs).result() for worker in workers] for _ in range(rounds)]
    jobs = list(timings[0][0])
    times = np.array([[list(timing.values()) for timing in turn] for turn in timings])  # [round, variant, job]
    usual = [compiled_in[0], *times[:, 0].min(axis=0)]
    ratios = np.column_stack([compiled_in / compiled_in[0], np.median(times / times[:, :1], axis=0)])
    print("| Without | Compiling, s |", " | ".join(f"{job}, µs" for job in jobs), "|")
    print("|---" * (1 + len(usual)) + "|")
    print("| | " + " | ".join(f"{figure:.4g}" for figure in usual), "|")
    for hook, row in zip(hooks, ratios[1:], strict=True):
        print(f"| {hook} |", " | ".join(f"{100 * (ratio - 1):+.1f} %" for ratio in row), "|")
    print(f"\nFrom the cache, the first column takes {loaded_in:.1f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("hooks", nargs="*", default=list(TAKE_OUT), help=", ".join(TAKE_OUT))
    parser.add_argument("--rounds", type=int, default=80)
    args = parser.parse_args()
    main(args.hooks, args.rounds)
