"""Best-of-several timing, the same for every side."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil, inf
from os import cpu_count

import numpy as np

from answers import Answer
from groups import TINY, Kind
from sides import Absent, Failed, Side

# A quick row is repeated until a batch lasts this long, so that the clock's grain does not show.
SHORTEST_BATCH = 0.001
# Batches go on for this long: on small inputs, and on others.
BRIEF, FULL = 0.01, 0.1
# They go on longer, up to a limit, until there are this many. A peer's allocator can take five runs to settle.
ENOUGH_BATCHES, LONGEST = 7, 2.0
# On large inputs, a peer this many times slower than another gets two batches, besides the run for its answer.
OUTCLASSED = 2


@dataclass
class Result:
    seconds: float = inf
    answer: Answer | None = None
    error: str | None = None
    peak_bytes: int = 0


def best_seconds(side: Side, row: str, leader: float) -> float:
    if side.job.workload.kind is Kind.VIEWS:
        return best_step(side, row)
    samples: list[float] = []
    runs, start = 1, time.monotonic()
    budget = BRIEF if 1 < side.job.size <= TINY else FULL
    while not samples or time.monotonic() - start < (budget if len(samples) >= ENOUGH_BATCHES else LONGEST):
        seconds = side.seconds(row, runs)
        if seconds >= SHORTEST_BATCH:
            samples.append(seconds / runs)
            if side.job.size > TINY and len(samples) > 1 and min(samples) > OUTCLASSED * leader:
                break
        else:
            runs = ceil(runs * 1.5 * SHORTEST_BATCH / max(seconds, SHORTEST_BATCH / 30))
    return min(samples)


def best_step(side: Side, row: str) -> float:
    """Every step adds rows, so all sides take the same number of them. The first also builds the view."""
    steps = 2000 if row.endswith("_one") else 50
    side.seconds(row, 1)
    return min(side.seconds(row, steps) for _ in range(5)) / steps


def measure(side: Side, rows: dict[str, float]) -> dict[str, Result]:
    """Times every row and only then asks for the answers, whose checksums would raise the peak memory.

    `rows` gives the best time that a peer has set for each.
    """
    if side.job.workload.kind is Kind.VIEWS and len(rows) > 1:
        return {row: measure(side, {row: inf})[row] for row in rows}  # Each starts from the same table.
    results: dict[str, Result] = {}
    try:
        for row, leader in rows.items():
            try:
                side.get_ready()
                results[row] = Result(best_seconds(side, row, leader), peak_bytes=side.peak_bytes())
            except Failed as failure:
                results[row] = Result(error=str(failure))
            except Absent:
                pass
        for row, result in results.items():
            if result.error is None:
                try:
                    seconds, result.answer = side.answer(row)
                    if seconds >= SHORTEST_BATCH:
                        result.seconds = min(result.seconds, seconds)
                except Failed as failure:
                    result.error = str(failure)
    finally:
        side.stop()
    return results


def bandwidth(items: int) -> dict[str, float]:
    """Bytes a second, with every core at work on vectors of this many floats."""
    cores = cpu_count() or 1
    sources, targets = (np.array_split(np.ones(items, np.int64), cores) for _ in range(2))
    rates = {}
    with ThreadPoolExecutor(cores) as pool:
        for name, work, traffic in (("read", lambda _, source: source.max(), 8), ("copy", np.copyto, 16)):
            best = inf
            for _ in range(20):
                start = time.perf_counter()
                list(pool.map(work, targets, sources))
                best = min(best, time.perf_counter() - start)
            rates[name] = traffic * items / best
    return rates
