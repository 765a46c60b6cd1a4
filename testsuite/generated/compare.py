#!/usr/bin/python3
"""Runs generated programs in the interpreter and in uprobe handlers, and compares what they print
with what the evaluator says.  A program that differs is shrunk, and printed as a script."""

from __future__ import annotations

import argparse
import difflib
import itertools
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import spell
from evaluate import DEFAULT_CAPACITY, evaluate
from generate import generate, string_size_for
from library import Unspecified
from shrink import shrink
from tree import Program

VERIFIER_LIMIT = 1_000_000
PLACES = ("interpreter", "kernel")


@dataclass(frozen=True)
class Settings:
    stap: str
    workload: str
    places: tuple[str, ...]
    shrinks: bool
    timeout: int


@dataclass(frozen=True)
class Fault:
    """Two faults of one `kind` are taken to have one cause."""

    kind: str
    detail: str


@dataclass
class Tally:
    runs: int = 0
    most_verified: int = 0
    failures: list[str] = field(default_factory=list)


def options(settings: Settings, programs: list[Program], place: str) -> list[str]:
    words = ["-w", "-DMAXACTION=100000", "-DMAXERRORS=1000", f"-DMAXMAPENTRIES={DEFAULT_CAPACITY}"]
    words += [f"-DMAXSTRINGLEN={programs[0].string_size}"]
    if place == "kernel":
        words += [
            "-c",
            shlex.join([settings.workload, *map(str, spell.workload_arguments(programs))]),
        ]
    return words


def difference(wanted: bytes, got: bytes) -> str:
    def lines(text: bytes) -> list[str]:
        return [repr(line)[2:-1] for line in text.split(b"\n")]

    changes = difflib.unified_diff(lines(wanted), lines(got), "wanted", "got", n=1, lineterm="")
    return "\n".join(itertools.islice(changes, 20))


def judge(programs: list[Program], result: subprocess.CompletedProcess[bytes]) -> Fault | None:
    phases = [phase for stage in zip(*map(evaluate, programs)) for phase in stage]
    output = b"".join(phase.output for phase in phases)
    errors = [error for phase in phases for error in phase.errors]
    log = result.stderr.decode(errors="replace")
    reported = re.findall(rb"^ERROR: (.*?)(?: near .*)?$", result.stderr, re.MULTILINE)

    if result.returncode not in (0, 1) or "Sanitizer" in log:
        return Fault(f"status {result.returncode}", log[-1500:])
    if refusal := re.search(r"^(parse|semantic) error: [^:\n]*", log, re.MULTILINE):
        return Fault(re.sub(r"'.*'|\d+", "_", refusal[0]), log[refusal.start() :][:1500])
    if reported != errors:
        strange = next((each for each in reported if each not in errors), b"")
        kind = re.sub(r"'.*'|\d+", "_", strange.decode(errors="replace"))[:24]
        detail = f"wanted the errors {errors!r}, got\n{log[max(log.find('ERROR'), 0) :][:3000]}"
        return Fault(f"errors differ: {kind}", detail)
    if result.stdout != output:
        return Fault("output differs", difference(output, result.stdout))
    if result.returncode and not errors:
        return Fault("status 1", log[-1500:])
    return None


def run(settings: Settings, programs: list[Program], place: str, tally: Tally) -> Fault | None:
    command = [settings.stap, "-vv", *options(settings, programs, place), "-"]
    source = spell.script(programs, place == "kernel").encode()
    try:
        result = subprocess.run(
            command, input=source, capture_output=True, timeout=settings.timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return Fault("timed out", "")
    if b" is split " in result.stderr:
        return Fault("a handler was split", "")
    verified = map(int, re.findall(rb"(\d+) verified", result.stderr))
    tally.most_verified = max([tally.most_verified, *verified])
    return judge(programs, result)


def describe(settings: Settings, programs: list[Program], place: str, fault: Fault) -> str:
    seeds = " ".join(str(each.seed) for each in programs)
    source = spell.script(programs, place == "kernel") if len(programs) <= 3 else ""
    words = shlex.join(options(settings, programs, place))
    return (
        f"seed {seeds} in the {place}: {fault.kind}\n# options: {words}\n{source}{fault.detail}\n"
    )


def explain(settings: Settings, programs: list[Program], place: str, fault: Fault) -> str:
    """Narrows a failing batch to the fewest programs that fail, and shrinks one that fails alone."""

    def fails(smaller: list[Program]) -> bool:
        nonlocal fault
        try:
            for each in smaller:
                evaluate(each)
        except Unspecified:
            return False
        found = run(settings, smaller, place, Tally())
        if not found or (len(programs) == 1 and found.kind != fault.kind):
            return False
        fault = found
        return True

    while len(programs) > 1:
        half = len(programs) // 2
        subsets = [programs[:half], programs[half:]]
        subsets += [programs[:index] + programs[index + 1 :] for index in range(len(programs))]
        subset = next(filter(fails, subsets), None)
        if not subset:
            break
        programs = subset
    if settings.shrinks and len(programs) == 1:
        programs = [shrink(programs[0], lambda smaller: fails([smaller]))]
    return describe(settings, programs, place, fault)


def run_batch(settings: Settings, seeds: list[int]) -> Tally:
    programs, tally = list(map(generate, seeds)), Tally()
    for place in settings.places:
        if fault := run(settings, programs, place, tally):
            tally.failures.append(explain(settings, programs, place, fault))
        else:
            tally.runs += len(programs)
    return tally


def batches(seeds: range, size: int) -> list[list[int]]:
    runs = itertools.groupby(seeds, lambda seed: (seed // size, string_size_for(seed)))
    return [list(members) for _, members in runs]


def parse_arguments() -> argparse.Namespace:
    build = os.environ.get("BUILD", os.path.join(os.path.dirname(__file__), "../../build"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--build", default=build, help="the folder with stap and workloads/stations"
    )
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--place", choices=PLACES, help="only there; the kernel needs root")
    parser.add_argument(
        "--batch",
        type=int,
        choices=range(1, 21),
        default=20,
        metavar="1..20",
        help="programs to a script",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--failures", type=int, default=1, help="stop after this many")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--show", action="store_true", help="print the scripts and run nothing")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    build = os.path.abspath(arguments.build)
    settings = Settings(
        f"{build}/stap",
        f"{build}/workloads/stations",
        (arguments.place,) if arguments.place else PLACES,
        not arguments.no_shrink,
        300 if os.environ.get("GUEST") else 60,
    )
    work = batches(range(arguments.first, arguments.first + arguments.count), arguments.batch)
    if arguments.show:
        for seeds in work:
            print(spell.script(list(map(generate, seeds)), arguments.place == "kernel"))
        return 0

    total = Tally()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for tally in pool.map(partial(run_batch, settings), work):
            print(*tally.failures, sep="\n", end="\n" * bool(tally.failures), flush=True)
            total.runs += tally.runs
            total.most_verified = max(total.most_verified, tally.most_verified)
            total.failures += tally.failures
            if len(total.failures) >= arguments.failures:
                pool.shutdown(cancel_futures=True)
                break
    print(f"{total.runs} runs agree, {len(total.failures)} batches fail")
    if "kernel" in settings.places:
        print(f"the verifier examined at most {total.most_verified} instructions of a handler")
    return int(bool(total.failures) or total.most_verified >= VERIFIER_LIMIT // 4)


if __name__ == "__main__":
    sys.exit(main())
