"""Runs the contenders in turns, checks what they print, and shows their best figures."""

import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# The kernel finishes one tool's detaching before the next tool starts.
SETTLE_SECONDS = 0.25
# A tool that takes longer than this gets only one round.
SLOW_MILLISECONDS = 5000


class Failure(Exception):
    """A tool did not do the work."""


@dataclass
class Sample:
    milliseconds: float
    mebibytes: float
    fastest_call: float
    mean_call: float
    output: str


@dataclass
class Contender:
    name: str
    command: Sequence[str | Path]
    expected: str = ""  # a regular expression that its output must match


Results = dict[str, list[Sample]]


class Bench:
    def __init__(self, build: Path, folder: Path, rounds: int, peer: str, release: Path | None) -> None:
        self.peer = peer
        self.release = release
        self.build = build
        self.folder = folder
        self.rounds = rounds
        self.workload = build / "bench/workload"

    def workload_command(self, mode: str, calls: int) -> list[str]:
        return [str(self.workload), mode, str(calls), str(self.folder / "calls")]

    def stap(self, script: str, expected: str, command: Sequence[str] = (),
             options: Sequence[str] = ()) -> Contender:
        path = self.folder / f"{abs(hash(script))}.stp"
        path.write_text(script)
        target = ["-c", shlex.join(command)] if command else []
        return Contender("bpftap", [self.build / "stap", *options, *target, path], expected)

    def bpftrace(self, script: str, expected: str, command: Sequence[str] = ()) -> Contender:
        target = ["-c", " ".join(command)] if command else []
        return Contender("bpftrace", [self.peer, "-q", *target, "-e", script], expected)

    def limit(self, handler: str, expected: str, command: Sequence[str]) -> Contender:
        programs = self.build / "bench"
        return Contender("libbpf", [programs / "limit", programs / "limit_kernel.bpf", handler,
                                    *command], expected)

    def run_once(self, contender: Contender) -> Sample:
        timing, calls, output = (self.folder / name for name in ("timing", "calls", "output"))
        calls.write_text("0 0")
        time.sleep(SETTLE_SECONDS)
        with output.open("w") as stream:
            process = subprocess.run(
                [self.build / "bench/stopwatch", timing, *contender.command], stdout=stream,
                stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        text = output.read_text()
        if process.returncode or not re.search(contender.expected, text):
            raise Failure(f"{contender.name} printed {text[:200]!r}\n{process.stderr[:1000]}")
        milliseconds, mebibytes = map(float, timing.read_text().split())
        fastest, mean = map(float, calls.read_text().split())
        return Sample(milliseconds, mebibytes, fastest, mean, text)

    def race(self, *contenders: Contender, most_rounds: int = sys.maxsize) -> Results:
        results: Results = {contender.name: [] for contender in contenders}
        for _ in range(min(self.rounds, most_rounds)):
            for contender in contenders:
                samples = results[contender.name]
                if not samples or samples[0].milliseconds < SLOW_MILLISECONDS:
                    samples.append(self.run_once(contender))
        return results

    def show_time(self, title: str, results: Results) -> None:
        show(title, "ms", best(results, lambda sample: sample.milliseconds))

    def show_memory(self, results: Results) -> None:
        show("Peak memory of that run", "MiB", best(results, lambda sample: sample.mebibytes))

    def show_calls(self, title: str, results: Results) -> None:
        show(title, "ns", best(results, lambda sample: sample.fastest_call))

    def with_release(self, own: Contender) -> list[Contender]:
        if not self.release:
            return [own]
        return [own, Contender("earlier release", [self.release, *own.command[1:]], own.expected)]

    def program_of(self, functions: int, called: int) -> Path:
        """Makes a program with DWARF for f0 and on, which calls the first `called` once each."""
        path = self.folder / f"functions-{functions}-{called}"
        if path.exists():
            return path
        ending = '\n.section .note.GNU-stack,"",@progbits\n'
        units = [".globl main\nmain:\n" + "".join(f"call f{n}\n" for n in range(called))
                 + "xor %eax,%eax\nret"]
        units += ["\n".join(f".globl f{n}\n.type f{n},@function\nf{n}: push %rbp\npop %rbp\nret\n"
                            f".size f{n},.-f{n}" for n in range(first, min(first + 1000, functions)))
                  for first in range(0, functions, 1000)]
        sources = [self.folder / f"unit{index}.s" for index in range(len(units))]
        for source, unit in zip(sources, units):
            source.write_text(unit + ending)
        subprocess.run(["cc", "-g", "-o", path, *sources], check=True)
        return path

    def stap_on_functions(self, count: int) -> Contender:
        return self.stap('global n probe process.function("f[0-9]*") { n++ } '
                         "probe end { println(n) }", f"^{count}$",
                         [str(self.program_of(count, count))])


def best(results: Results, figure: Callable[[Sample], float]) -> dict[str, float]:
    return {name: min(map(figure, samples)) for name, samples in results.items()}


def show(title: str, unit: str, figures: dict[str, float]) -> None:
    """The first figure is bpftap's; each other comes with bpftap's ratio to it."""
    def spell(figure: float) -> str:
        return f"{figure:,.{int(0 < figure < 100)}f}"
    own, *_ = figures.values()
    others = [f"{name} {spell(figure)}" + (f" ({own / figure:.3g}x)" if figure > 0 else "")
              for name, figure in list(figures.items())[1:]]
    print(f"| {title} | {spell(own)} {unit} | {', '.join(others)} |", flush=True)
