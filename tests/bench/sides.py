"""The programs being compared. Each runs as a child process that takes one request a line."""

import os
import re
import select
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from answers import Answer, digest
from groups import K_FOLDER, Kind, Workload

PEERS = Path(__file__).resolve().parent / "peers"
DIFFERENTIAL = PEERS / "differential/target/release/differential-views"
KOLUMN = "k"


class Failed(Exception):
    """A side gave an error, died or ran out of time."""


class Absent(Exception):
    """A peer has no way to do a row."""


@dataclass(frozen=True)
class Job:
    workload: Workload
    size: int
    data: Path
    scratch: Path
    timeout: float


@dataclass
class Side:
    name: str
    command: list[str]
    job: Job
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)

    # A request that prints the line `ready`, which ends every reply.
    ECHO = "ready"

    def opening(self) -> list[str]:
        return []

    def time_request(self, row: str, runs: int) -> str:
        return f"time {row} {runs}"

    def answer_request(self, row: str, any_order: int) -> str:
        return f"answer {row} {any_order}"

    def seconds(self, row: str, runs: int) -> float:
        return numbers(self.ask(self.time_request(row, runs)))[0]

    def answer(self, row: str) -> tuple[float, Answer]:
        """Runs a row once: its seconds and its answer."""
        any_order = self.job.workload.any_order(row)
        reply = self.ask(self.answer_request(row, int(any_order)))
        seconds, _, path = reply.partition(" ")
        if path.startswith(str(self.job.scratch)):
            return float(seconds), digest(Path(path), any_order)
        first, *answer = numbers(reply)
        return first, answer

    def get_ready(self) -> None:
        if self.process is None:
            self.start()

    def ask(self, request: str) -> str:
        self.get_ready()
        assert self.process and self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.write(f"{request}\n{self.ECHO}\n".encode())
        deadline = time.monotonic() + self.job.timeout
        reply = b""
        # Kona follows each reply with a prompt of blanks.
        while not reply.rstrip(b" ").endswith(b"ready\n"):
            readable, _, _ = select.select([self.process.stdout], [], [], max(deadline - time.monotonic(), 0))
            if not (more := readable and os.read(self.process.stdout.fileno(), 1 << 16)):
                self.stop()
                cause = "died" if readable else f"took over {self.job.timeout:g} s"
                raise Failed(f"{cause} {reply[-500:].decode(errors='replace')}".strip())
            reply += more
        return reply.rstrip(b" ").removesuffix(b"ready\n").decode(errors="replace").strip()

    def start(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            self.command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, bufsize=0, cwd=PEERS.parent
        )
        if complaint := self.ask("\n".join(self.opening())):
            print(f"{self.name}, loading {self.job.workload.name}: {complaint[:500]}", file=sys.stderr)
        # The peak is to cover the loaded data and the rows, not the loading.
        with suppress(OSError):
            Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def peak_bytes(self) -> int:
        """Zero where the system does not tell."""
        with suppress(OSError):
            if self.process and (
                peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
            ):
                return 1024 * int(peak[1])
        return 0


class K3(Side):
    """Kolumn or Kona."""

    ECHO = '`0:"ready\\n"'

    def opening(self) -> list[str]:
        workload, data = self.job.workload, self.job.data
        scripts = ["harness", *(["arrays"] if workload.kind is Kind.ARRAYS else []), workload.name]
        return [
            "\\p 17",
            f"n:{self.job.size}",
            f"scratch:{k_string(self.job.scratch)}",
            *(f"{name}:read{k_string(data / f'{name}.parquet')}" for name in workload.tables),
            *(f"{name.replace('.', '_')}:{k_string(data / name)}" for name in workload.files),
            *(f"\\l {K_FOLDER / script}.k" for script in scripts),
        ]

    def time_request(self, row: str, runs: int) -> str:
        return f"time[`{row};{runs}]"

    def answer_request(self, row: str, any_order: int) -> str:
        if self.job.workload.kind is Kind.ARRAYS:
            return f"answer[`{row};{any_order}]"
        return f"answerfile[`{row};{k_string(self.job.scratch / 'answer.parquet')}]"


class NgnK(Side):
    ECHO = '`0:"ready";'

    def opening(self) -> list[str]:
        scripts = ("harness", "arrays", self.job.workload.name)
        return [f"n:{self.job.size}", *(f"\\l peers/ngn/{script}.k" for script in scripts)]

    def time_request(self, row: str, runs: int) -> str:
        return f"time[row.{camel_case(row)};{runs}]"

    def answer_request(self, row: str, any_order: int) -> str:
        return f"answer[row.{camel_case(row)};{any_order}]"


class Launch(Side):
    """Times a command from its start to its exit."""

    def get_ready(self) -> None:
        """There is nothing to load."""

    def seconds(self, row: str, runs: int) -> float:
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1)]
        start = time.perf_counter()
        for _ in range(runs):
            _, status = os.waitpid(os.posix_spawn(self.command[0], self.command, {}, file_actions=quiet), 0)
            if status:
                raise Failed(f"exit status {os.waitstatus_to_exitcode(status)}")
        return time.perf_counter() - start

    def answer(self, row: str) -> tuple[float, Answer]:
        return self.seconds(row, 1), []


def numbers(reply: str) -> list[float]:
    if reply == "absent":
        raise Absent
    with suppress(ValueError):
        if reply:
            return [*map(float, reply.split())]
    raise Failed(reply or "no reply")


def k_string(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def kolumn(command: list[str], job: Job) -> Side:
    return Launch(KOLUMN, [*command, "-e", "1"], job) if job.workload.kind is Kind.STARTUP else K3(KOLUMN, command, job)


def peers(job: Job, with_kona: bool) -> dict[str, Side | None]:
    """The peers for a job, by name; `None` for one that is not installed."""

    def program(kind: type[Side], name: str, executables: str, *arguments: str) -> dict[str, Side | None]:
        path = next(filter(None, map(shutil.which, shlex.split(executables))), None)
        return {name: kind(name, [path, *arguments], job) if path else None}

    def library(name: str) -> dict[str, Side | None]:
        arguments = [name, job.workload.name, str(job.size), str(job.data), str(job.scratch)]
        return {name: Side(name, [sys.executable, "-m", "peers.worker", *arguments], job) if find_spec(name) else None}

    match job.workload.kind:
        case Kind.STARTUP if job.workload.name == "empty":
            return program(Launch, "true", "true")
        case Kind.STARTUP:
            return program(Launch, "cbqn", "cbqn BQN", "-p", "1") | program(Launch, "ngn/k", "ngnk", os.devnull)
        case Kind.ARRAYS:
            bqn = program(Side, "cbqn", "cbqn BQN", "peers/bqn/harness.bqn", job.workload.name, str(job.size))
            kona = program(K3, "kona", "kona") if with_kona else {}
            if side := kona.get("kona"):
                # It waits on its input even when it has read lines ahead.
                side.command[:0] = ["stdbuf", "-i0", "-o0"]
            return bqn | program(NgnK, "ngn/k", "ngnk") | library("numpy") | kona
        case Kind.TABLES:
            return library("polars") | library("duckdb") | library("rayforce")
        case Kind.VIEWS:
            executables = f"differential-views {shlex.quote(str(DIFFERENTIAL))}"
            return program(Side, "differential", executables, str(job.size), str(job.scratch)) | library("polars")
