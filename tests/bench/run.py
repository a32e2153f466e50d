"""Runs the workloads of k/bench/ beside the peers that are installed, checks the answers and prints the ratios.

A ratio is the fastest peer's time over ours, so more is better. The exit status is 1 if k fails or is wrong.
"""

import argparse
import json
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import data
import report
import sides
from answers import agree
from groups import GROUPS, K_FOLDER, TRAFFIC, Group, Kind, Workload, task
from measure import Result, bandwidth, measure
from report import Row
from sides import KOLUMN, Job

# Peers' results, by "workload/size/row" and then by peer.
Saved = dict[str, dict[str, Result]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    add("--only", type=re.compile, default="", metavar="REGEX", help="run only the rows whose names match")
    add("--rows", type=row_count, default=10_000_000, metavar="N", help="items or rows (default: 1e7)")
    add("--k", type=Path, default=K_FOLDER.parents[1] / "target/release/k", metavar="PATH", help="the binary to time")
    add("--k-args", type=shlex.split, default=[], metavar="ARGS", help="its arguments, as in --k-args='--simd avx2'")
    add("--rounds", type=int, default=1, metavar="N", help="time all sides in turn N times, and keep each best")
    add("--kona", action="store_true", help="run Kona too, which is slow")
    add("--timeout", type=float, default=30, metavar="SECONDS", help="give up on a row after this long (default: 30)")
    add("--markdown", action="store_true", help="print tables as Markdown")
    add("--data", type=Path, metavar="FOLDER", help="keep the generated data here, and reuse it")
    add("--save", type=Path, metavar="FILE", help="add the peers' times and answers to this file")
    add("--against", type=Path, metavar="FILE", help="for tuning: time k alone, against peers saved earlier")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no group is called {', '.join(unknown)}")
    if not options.k.is_file():
        parser.error(f"{options.k} is missing: run cargo build --release, or give --k")
    if options.against and not options.against.is_file():
        parser.error(f"{options.against} is missing: make it with --save")
    return options


def row_count(text: str) -> int:
    count = int(float(text))
    if count < 1000 or count % 1000:
        raise argparse.ArgumentTypeError("give a multiple of 1,000")
    return count


def load(path: Path | None) -> Saved:
    saved = json.loads(path.read_text()) if path and path.exists() else {}
    return {key: {peer: Result(**result) for peer, result in results.items()} for key, results in saved.items()}


def keep_best(best: dict[str, Result], later: dict[str, Result]) -> None:
    """Keeps the least time. A failure in any round stands, and so does an answer that changes."""
    for name, result in later.items():
        earlier = best.setdefault(name, result)
        if result.error or not (earlier.error or agree(earlier.answer or [], result.answer or [])):
            earlier.error = result.error or "its answer changed between rounds"
        earlier.seconds = min(earlier.seconds, result.seconds)
        earlier.peak_bytes = max(earlier.peak_bytes, result.peak_bytes)


def run_workload(workload: Workload, options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    names = [row for row in workload.rows() if options.only.search(row)]
    if not names:
        return
    if workload.needs and not find_spec(workload.needs):
        print(f"Skipping {workload.name}: {workload.needs} is not installed.")
        return
    size = workload.size or options.rows
    job = Job(workload, size, (options.data or scratch).resolve() / str(size), scratch, options.timeout)
    for file_name in (*workload.files, *(f"{table}.parquet" for table in workload.tables)):
        data.provide(job.data, file_name)

    keys = {name: f"{workload.name}/{size}/{name}" for name in names}
    ours: dict[str, Result] = {}
    theirs = load(options.against)
    for _ in range(options.rounds):
        side = sides.kolumn([str(options.k.resolve()), *options.k_args], job)
        keep_best(ours, measure(side, dict.fromkeys(names, inf)))
        for key, results in ({} if options.against else run_peers(job, keys, options.kona)).items():
            keep_best(theirs.setdefault(key, {}), results)
    if options.save:
        options.save.write_text(json.dumps(load(options.save) | theirs, default=asdict, indent=1))
    for name, key in keys.items():
        small = workload.name in ("verbs", "phrases") and workload.size
        row = Row(f"{name} at {size}" if small else name, {KOLUMN: ours[name], **theirs.get(key, {})})
        if workload.name == "verbs" and not small and name in TRAFFIC:
            row.remark = f"({TRAFFIC[name] * size / ours[name].seconds / 1e9:.0f} GB/s)"
        if workload.kind is Kind.VIEWS:
            row.remark = f"({1 / ours[name].seconds:,.0f} steps/s)"
        yield row


def run_peers(job: Job, keys: dict[str, str], with_kona: bool) -> Saved:
    results: Saved = {key: {} for key in keys.values()}
    for name, peer in sides.peers(job, with_kona).items():
        if peer is None:
            print(f"Skipping {name}, which is not installed.")
            continue
        leaders = {task(row): min((r.seconds for r in results[key].values()), default=inf) for row, key in keys.items()}
        measured = measure(peer, leaders)
        for row, key in keys.items():
            if task(row) in measured:
                results[key][name] = measured[task(row)]
    return results


def run_group(name: str, group: Group, options: argparse.Namespace, scratch: Path) -> list[Row]:
    rows = [row for workload in group.workloads for row in run_workload(workload, options, scratch)]
    if rows:
        print(report.group_table(name, rows, options.markdown), end="\n\n")
    if any(row.label in TRAFFIC for row in rows):
        rates = ", ".join(f"{work} {rate / 1e9:.0f} GB/s" for work, rate in bandwidth(options.rows).items())
        print(f"Memory bandwidth at this size: {rates}.\n")
    for row in rows:
        for fault in row.faults():
            print(fault, file=sys.stderr)
    sys.stdout.flush()
    return rows


def main() -> int:
    options = parse_options()
    if options.against:
        print(f"The peers' figures come from an earlier run, {options.against}: for tuning only.\n")
    finished = []
    with TemporaryDirectory() as scratch:
        for name in options.groups or GROUPS:
            group = GROUPS[name]
            finished.append((name, group.target_at(options.rows), run_group(name, group, options, Path(scratch))))
    print(report.summary(finished, options.markdown))
    return int(any(row.verdict(KOLUMN) for _, _, rows in finished for row in rows))


if __name__ == "__main__":
    sys.exit(main())
