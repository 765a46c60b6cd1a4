#!/usr/bin/python3
"""Runs generated scripts of several handlers and timers on traces of events, and judges their output.
With --guest only stap runs there, ten scripts at a time: the rest is done here, where it is quick."""

from __future__ import annotations

import argparse
import difflib
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from events import BATCH, FEATURES, Script, trace_file
from invariants import InvariantScript
from replayed import ReplayedScript

TESTSUITE = Path(__file__).resolve().parents[2]
THREADS = 4
KINDS = ("one thread", "invariants", "one thread", "tickets")
# All that a run may say: the scripts' own errors, and remarks on their idle parts.  Each cause of
# skips has a line, and the only one allowed is that a starved guest cannot keep up with its timers.
EXPECTED = r"ERROR: trouble|Pass \d: |WARNING: (Number of errors|Skipped due to timers that were late)"
EXPECTED += r"|WARNING: (Eliding|never-assigned|too many to show)| source: |\s+\^"


def kind_of(seed: int) -> str:
    return KINDS[seed // BATCH % len(KINDS)]


def generate(seed: int, features: frozenset[str]) -> Script:
    if kind_of(seed) == "invariants":
        return InvariantScript(seed, features, THREADS)
    return ReplayedScript(seed, features, THREADS if kind_of(seed) == "tickets" else 1)


def prepare(folder: Path, build: Path, scripts: list[Script]) -> str:
    """Returns the command that runs SCRIPTS in FOLDER."""
    name = scripts[0].seed
    sources = (f"# seed {script.seed}\n{script.source()}\n" for script in scripts)
    (folder / f"{name}.stp").write_text("".join(sources))
    (folder / f"{name}.trace").write_text(trace_file(scripts))
    command = ["timeout", "-k", "10", "200", f"{build}/stap", "-v", "-DMAXERRORS=1000000"]
    command += ["-DMAXACTION=100000", "-DMAXMAPENTRIES=1000", "-DMAXSTRINGLEN=64"]
    command += ["-c", f"{build}/workloads/replay {name}.trace", f"{name}.stp"]
    return f"{shlex.join(command)} >{name}.out 2>{name}.err; echo $? >{name}.status\n"


def judge(folder: Path, scripts: list[Script]) -> list[tuple[str, str]]:
    """Returns each fault's kind and description."""
    name = scripts[0].seed
    try:
        output, log, status = ((folder / f"{name}.{end}").read_text() for end in ("out", "err", "status"))
    except FileNotFoundError:
        return [("not run", f"seeds from {name}")]
    strange = [line for line in log.splitlines() if not re.match(EXPECTED, line)]
    if strange or int(status) not in (0, 1):
        kind = re.sub(r"'.*'|\d+", "_", strange[0])[:60] if strange else f"status {int(status)}"
        return [(kind, "\n".join([f"seeds from {name}", *strange[:8]]))]

    faults = []
    for script in scripts:
        start = f"{script.number} "
        printed = [line[len(start) :] for line in output.splitlines() if line.startswith(start)]
        wanted = script.expected(printed)
        if printed != wanted:
            kind = "order differs" if sorted(printed) == sorted(wanted) else "output differs"
            changes = difflib.unified_diff(wanted, printed, "wanted", "got", n=2, lineterm="")
            head = f"seed {script.seed}, with {' '.join(sorted(script.features)) or 'no features'}"
            faults.append((f"{kind_of(name)}: {kind}", "\n".join([head, *itertools.islice(changes, 14)])))
    return faults


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    build = os.environ.get("BUILD", TESTSUITE.parent / "build")
    parser.add_argument("--build", type=Path, default=build, help="has stap and workloads/replay")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many scripts")
    parser.add_argument("--without", nargs="+", default=[], choices=FEATURES)
    parser.add_argument("--guest", metavar="SERIES", help="run them in one boot of that kernel")
    parser.add_argument("--preempt", metavar="MODE", help="the guest's mode of preemption")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the scripts, traces and output")
    parser.add_argument("--show", action="store_true", help="print the scripts and run nothing")
    return parser.parse_args()


def run(arguments: argparse.Namespace, folder: Path, batches: list[list[Script]]) -> None:
    build = arguments.build.resolve()
    (folder / "run").write_text("".join(prepare(folder, build, batch) for batch in batches))
    command = ["sh", "run"]
    if arguments.guest:
        command = [f"{TESTSUITE}/guest", "-k", arguments.guest, "-w", str(folder)]
        command += ["-P", arguments.preempt] if arguments.preempt else []
        command += ["-t", str(300 + 60 * len(batches)), "sh run"]
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, check=False)


def main() -> int:
    arguments = parse_arguments()
    features = frozenset(FEATURES) - frozenset(arguments.without)
    seeds = range(arguments.first, arguments.first + arguments.count)
    batches = [
        [generate(seed, features) for seed in members]
        for _, members in itertools.groupby(seeds, lambda seed: seed // BATCH)
    ]
    if arguments.show:
        print(*(script.source() for batch in batches for script in batch), sep="\n")
        return 0

    with tempfile.TemporaryDirectory() as temporary:
        run(arguments, Path(temporary), batches)
        faults = [fault for batch in batches for fault in judge(Path(temporary), batch)]
        if arguments.keep:
            shutil.copytree(temporary, arguments.keep, dirs_exist_ok=True)
    for kind, description in faults:
        print(f"{kind}: {description}\n")
    for kind, count in Counter(kind for kind, _ in faults).most_common():
        print(f"{count:5} {kind}")
    print(f"{len(seeds)} scripts, {len(faults)} faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
