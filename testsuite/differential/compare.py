#!/usr/bin/env python3
"""Runs the cases with the stap on PATH, and shows each result that is not SystemTap's."""

import argparse
import difflib
import subprocess
import sys
from pathlib import Path

from cases import Case, batches, describe, joined, parted, read_cases

MOST_JOINED = 20


def stap(script: str, options: list[str], arguments: list[str]) -> tuple[bytes, str, int]:
    result = subprocess.run(
        ["stap", *options, "-e", script, "--", *arguments],
        capture_output=True,
        check=False,
        timeout=30,
    )
    return result.stdout, result.stderr.decode(errors="replace"), result.returncode


def agrees(case: Case, result: list[str], messages: str) -> bool:
    if result != case.expected:
        difference = difflib.unified_diff(case.expected, result, lineterm="", n=1)
        print(f"== {case.name}", *list(difference)[2:], messages[:400], sep="\n")
    return result == case.expected


def run_alone(case: Case) -> bool:
    options = case.words("options")
    if "workload" in case.directives:
        options += ["-c", case.directives["workload"]]
    output, messages, status = stap(case.script(), options, case.words("arguments"))
    if "-p2" in options:
        output, messages = b"", messages * bool(status)
    return agrees(case, describe(output, messages, status), messages)


def run_in_kernel(batch: list[Case]) -> list[bool]:
    point = batch[0].directives.get("probe", 'process.function("trigger")')
    workload = batch[0].directives.get("workload", "trigger")
    options = ["-w", "-DMAXACTION=10000", "-c", workload]
    output, messages, _ = stap(joined(batch, point), options, [])
    parts = parted(output)
    return [
        agrees(case, describe(parts[number]) if number in parts else [], messages)
        for number, case in enumerate(batch)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--kernel", action="store_true", help="in kernel handlers; needs root")
    options = parser.parse_args()
    cases = [case for path in options.files for case in read_cases(path)[1]]
    if options.kernel:
        cases = [case for case in cases if "not in the kernel" not in case.directives]
        joinable = batches([case for case in cases if case.can_join], MOST_JOINED)
        verdicts = [verdict for batch in joinable for verdict in run_in_kernel(batch)]
        alone = [case for case in cases if not case.can_join and "workload" in case.directives]
    else:
        verdicts = []
        alone = [case for case in cases if "workload" not in case.directives]
    verdicts += map(run_alone, alone)
    print(f"{sum(verdicts)} of {len(verdicts)} cases agree")
    return not all(verdicts)


if __name__ == "__main__":
    sys.exit(main())
