#!/usr/bin/env python3
"""Compares stap with gdb on every line and function of the samples in data/.

  compare.py [-v] [BUILD...]     A build is like "clang++ -O2 -fuse-ld=lld"; by default, all.

Each value that stap reads must be the one that gdb reads at that instruction.  Where two inlined
copies meet, gdb may look at the other one, so stap need not have quite all that gdb has.
  How often a line is reached or a function called comes from gdb's run of the
unoptimized program.  An optimizer can leave too little to go by: a count may then be off where
gdb's is too, for at most one place in ten.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

DATA = Path(__file__).resolve().parent / "data"
LINKERS = ["-fuse-ld=bfd", "-fuse-ld=lld", "-fuse-ld=mold"]
NAMES = """amount value most left length index base count total code result rows wanted row column
rest depth below round thrown turn twice""".split()
# How often these are "reached" is a matter of taste: the headings of loops, and what only closes.
VAGUE = re.compile(r"^\s*(}|{|for\b|while\b|do\b|loop\b|break|goto|else|case\b|default|\w+:|try)")
# These are two places each: a call and a closure, or the end of a block and its handler.
TWO_PLACES = re.compile(r"\|item\||\[count\]\(|} catch|^//")


def all_builds() -> list[str]:
    builds = []
    for compiler in "gcc", "clang", "g++", "clang++":
        builds += [f"{compiler} {level} {linker}" for level in ("-O0", "-O2") for linker in LINKERS]
        builds += [f"{compiler} {options}" for options in ("-O1", "-Os", "-O3", "-O2 -gdwarf-4")]
        builds += [f"{compiler} {level} -m32" for level in ("-O0", "-O2") if "+" not in compiler]
    builds += ["gcc -O3 -funroll-loops", "gcc -O2 -flto", "g++ -O2 -flto"]
    builds += [f"rustc {level} {linker}" for level in ("-O0", "-O2") for linker in LINKERS]
    return builds + ["go -O0", "go -O2"] + [f"go -O2 {linker}" for linker in LINKERS]


def source_of(compiler: str) -> Path:
    return DATA / {"rustc": "sample.rs", "go": "sample.go"}.get(compiler, "sample.c")


def compile_sample(build: str) -> str:
    compiler, *options = build.split()
    program = re.sub(r"\W", "_", build.replace("+", "x"))
    linker = [option for option in options if option.startswith("-fuse-ld")]
    if compiler == "rustc":
        # Debian's, whatever else is on PATH.
        command = ["/usr/bin/rustc", "-g", "-Awarnings", f"-Copt-level={options[0][2]}"]
        command += [f"-Clink-arg={option}" for option in linker]
    elif compiler == "go":
        command = ["go", "build"] + (["-gcflags=-N -l"] if "-O0" in options else [])
        command += [f"-ldflags=-linkmode=external -extldflags={option}" for option in linker]
    else:
        command = [compiler, "-g", *options] + (["-xc++"] if "+" in compiler else [])
    environment = {"GOCACHE": str(Path("go-cache").resolve()), **os.environ}
    subprocess.run([*command, "-o", program, str(source_of(compiler))], check=True, env=environment)
    return program


Place = tuple[int, str, int]  # the distance from the program's entry, a function and a line
Values = dict[str, int]


@dataclass
class Observed:
    lines: Counter[int] = field(default_factory=Counter)  # zero for one that is never reached
    calls: Counter[int] = field(default_factory=Counter)  # by the line of the heading
    values: dict[Place, list[Values]] = field(default_factory=lambda: defaultdict(list))


def run_gdb(program: str, source: Path, places: list[Place]) -> Observed:
    count = len(source.read_text().splitlines()) - 1
    request = {"source": source.name, "lines": count, "addresses": places}
    Path("request.json").write_text(json.dumps(request))
    Path("answer.json").unlink(missing_ok=True)
    # The kernel takes its time to lift stap's breakpoints from a file, and would lift gdb's too.
    program = shutil.copy(program, f"{program}.copy")
    settings = ["-iex", "set debuginfod enabled off", "-iex", "set auto-load off"]
    subprocess.run(["gdb", "-nx", "-batch", *settings, "-x", str(DATA / "record.py"), program],
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    answer = json.loads(Path("answer.json").read_text())
    seen = Observed(Counter(dict.fromkeys(answer["lines"], 0)))
    stops: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for key, address, function, values in answer["hits"]:
        if isinstance(key, int):
            stops[key, function][address] += 1
        else:
            seen.values[key[0], key[1], key[2]].append(values)
    # gdb stops once in each of the scopes that a line has code in.
    for (line, _), counts in stops.items():
        seen.lines[line] += max(counts.values())
    for line in [line for line in seen.lines if line < 0]:
        seen.calls[-line] = seen.lines.pop(line)
    for line in seen.calls:
        # Go starts a function again when it has to grow the stack.
        if source.suffix == ".go":
            seen.calls[line] = seen.lines[line + 1]
        seen.lines[line] = seen.calls[line]
    return seen


def run_stap(program: str, source: Path) -> Observed:
    header = subprocess.check_output(["readelf", "-h", program], text=True)
    entry = re.findall(r"Entry point address: *(\w+)", header)[0]
    reads = "".join(f'if (@defined(${name})) printf(" {name}=%d", ${name})\n' for name in NAMES)
    script = f"""global entry
        probe process.function({entry}) {{ entry = uaddr() }}
        probe process.function("*@{source.name}") {{ printf("call %s\\n", pp()) }}
        probe process.statement("*@{source.name}:*") {{
            printf("line %s\\t%d", pp(), uaddr() - entry)
            {reads}
            println("")
        }}"""
    command = ["stap", "-w", "-s", "16", "-c", f"./{program}", "-e", script]
    seen = Observed()
    # Listed first, so that what never fires counts as zero.
    for text in subprocess.check_output([*command, "-p2"], text=True).splitlines():
        if match := re.search(rf'\.(function|statement)\(".*{source.name}:(\d+)"\)', text):
            (seen.calls if match[1] == "function" else seen.lines)[int(match[2])] = 0
    for text in subprocess.check_output(command, text=True).splitlines():
        kind, function, line = re.findall(r'^(\w+) .*\("(.*)@.*:(\d+)"\)', text)[0]
        (seen.calls if kind == "call" else seen.lines)[int(line)] += 1
        if kind == "line":
            offset, *pairs = text.split("\t")[1].split()
            word = re.split(r"::|\.", re.sub(r"<.*>|\(.*?\)", "", function))[-1]
            values = {name: int(value) for name, value in (pair.split("=") for pair in pairs)}
            seen.values[int(offset), word, int(line)].append(values)
    return seen


@cache
def truth_for(compiler: str) -> Observed:
    return run_gdb(compile_sample(f"{compiler} -O0"), source_of(compiler), [])


def value_faults(ours: Observed, theirs: Observed, tally: Counter[str]) -> list[str]:
    """gdb also stops in the rounds of a loop that stap passes over."""
    faults = []
    for place, hits in ours.values.items():
        others = iter(theirs.values[place])
        # Two lines may start at one instruction.
        for hit in (hit for index, hit in enumerate(hits) if not index or hit != hits[index - 1]):
            for other in others:
                common = hit.keys() & other.keys()
                if all(hit[name] == other[name] for name in common):
                    tally["values"] += len(common)
                    tally["unread"] += len(other.keys() & NAMES) - len(common)
                    break
            else:
                faults.append(f"at {place} stap reads {hits[:3]}, gdb {theirs.values[place][:3]}")
                break
    return faults[:5]


def compare(build: str, is_verbose: bool) -> bool:
    compiler = build.split()[0]
    source, truth = source_of(compiler), truth_for(compiler)
    text = ["", *source.read_text().splitlines()]
    program = compile_sample(build)
    ours = run_stap(program, source)
    # On the ways that skip a declaration, a closing brace sees junk.
    ours.values = {place: hits for place, hits in ours.values.items() if "}" not in text[place[2]]}
    theirs = run_gdb(program, source, list(ours.values))
    tally: Counter[str] = Counter()
    faults = value_faults(ours, theirs, tally)
    is_optimized = "-O0" not in build

    is_loose = is_optimized or compiler == "rustc"

    def judge(what: str, line: int, count: int, wanted: int) -> None:
        is_lost = is_optimized and (theirs.lines[line] != wanted or not wanted)
        verdict = "exact" if count == wanted else "lost" if is_lost else "wrong"
        tally[verdict] += 1
        tally["gdb exact"] += theirs.lines[line] == wanted
        remark = f"{what} {line}: {count}, not {wanted}, gdb {theirs.lines[line]}:{text[line]}"
        if verdict == "wrong":
            faults.append(remark)
        elif verdict != "exact" and is_verbose:
            print(f"    {remark}")

    for line, wanted in sorted(truth.lines.items()):
        if TWO_PLACES.search(text[line]) or (is_loose and VAGUE.match(text[line])):
            continue
        if line in ours.lines:
            judge("line", line, ours.lines[line], wanted)
        elif not is_optimized:
            faults.append(f"line {line} cannot be probed:{text[line]}")
        else:
            tally["absent"] += 1
    for line, count in sorted(ours.calls.items()):
        judge("function", line, count, truth.calls[min(truth.calls, key=lambda at: abs(at - line))])
    summary = ", ".join(f"{count} {name}" for name, count in sorted(tally.items()))
    is_right = not faults and tally["exact"] > tally["lost"] * 9 and tally["values"] > tally["unread"] * 50
    print(f"{'ok' if is_right else 'FAILED'} {build}: {summary}", *faults, sep="\n    ", flush=True)
    return is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-v", action="store_true", help="name the counts that are lost")
    parser.add_argument("builds", nargs="*", default=all_builds())
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        results = [compare(build, arguments.v) for build in arguments.builds]
    sys.exit(not all(results))


main()
