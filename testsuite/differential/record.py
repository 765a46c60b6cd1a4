#!/usr/bin/env python3
"""Has SystemTap's kernel-module runtime run the cases that have no result yet, and writes what it
does into their files.  A module takes seconds to compile, so cases share one where they can."""

import argparse
import base64
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from cases import Case, batches, describe, joined, parted, read_cases, write_cases

MOST_JOINED = 80


@dataclass
class Recorder:
    folder: Path
    stap: list[str]
    workloads: Path
    count: int = 0

    def target(self, case: Case) -> list[str]:
        if not (words := case.words("workload")):
            return []
        shutil.copy(self.workloads / words[0], self.folder)
        return ["-c", shlex.join([str(self.folder / words[0]), *words[1:]])]

    def translate(self, batch: list[Case]) -> dict[str, list[Case]]:
        """Returns the modules that are left to run.  A batch that is refused is halved."""
        self.count += 1
        name, first = f"case{self.count}", batch[0]
        script = joined(batch, first.directives.get("probe")) if batch[1:] else first.script()
        source, module = self.folder / f"{name}.stp", self.folder / f"{name}.ko"
        if module.exists() and source.read_text() == script:
            return {name: batch}
        module.unlink(missing_ok=True)
        source.write_text(script)
        options = ["-p4", "-m", name, *self.target(first), *first.words("options")]
        result = subprocess.run(
            [*self.stap, *options, f"{name}.stp", "--", *first.words("arguments")],
            cwd=self.folder, capture_output=True, text=True, errors="replace", check=False,
        )  # fmt: skip
        if module.exists():
            return {name: batch}
        if batch[1:]:
            half = len(batch) // 2
            return self.translate(batch[:half]) | self.translate(batch[half:])
        print(f"{first.name}\n{result.stderr}", file=sys.stderr)
        first.recorded = describe(b"", result.stderr * bool(result.returncode), result.returncode)
        return {}

    def command(self, name: str, case: Case) -> str:
        options = case.words("options")
        settings = [word[2:] for word in options if word.startswith("-G")]
        quiet = [word for word in options if word == "-w"]
        words = ["timeout", "90", "staprun", *quiet, *self.target(case), f"{name}.ko", *settings]
        report = f"echo {name} $? :$(base64 -w0 out) :$(base64 -w0 err)"
        return f"{shlex.join(words)} >out 2>err; {report}\n"


def collect(report: str, batch: list[Case]) -> None:
    _, status, *encoded = report.split()
    output, errors = (base64.b64decode(text[1:]) for text in encoded)
    messages = errors.decode(errors="replace")
    if not batch[1:]:
        batch[0].recorded = describe(output, messages, int(status))
        return
    parts = parted(output)
    if messages or int(status):
        culprit = max(parts, default=0)
        print(f"{batch[culprit].name} or one before needs '# alone':\n{messages}")
        parts.pop(culprit, None)
    for number, text in parts.items():
        batch[number].recorded = describe(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--stap", default="stap", help="the command for SystemTap's translator")
    parser.add_argument("--shell", default="sh", help="runs a file of staprun commands, as root")
    parser.add_argument("--folder", type=Path, default=Path("build/recording"), help="for modules")
    parser.add_argument("--workloads", type=Path, default=Path("build/workloads"))
    options = parser.parse_args()
    files = {path: read_cases(path) for path in options.files}
    wanted = [case for _, cases in files.values() for case in cases if not case.recorded]

    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    recorder = Recorder(folder, shlex.split(options.stap), options.workloads)
    modules: dict[str, list[Case]] = {}
    for batch in batches(wanted, MOST_JOINED):
        modules |= recorder.translate(batch)
    if modules:
        commands = [recorder.command(name, batch[0]) for name, batch in modules.items()]
        (folder / "run").write_text(f"cd {shlex.quote(str(folder))}\n" + "".join(commands))
        shell = [*shlex.split(options.shell), str(folder / "run")]
        reports = subprocess.run(shell, stdout=subprocess.PIPE, text=True, check=False).stdout
        for report in reports.splitlines():
            collect(report, modules[report.split()[0]])
    for path, (heading, cases) in files.items():
        write_cases(path, heading, cases)


if __name__ == "__main__":
    main()
