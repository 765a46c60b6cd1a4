#!/usr/bin/env python3
"""Compares embedded C with a C compiler, on programs drawn from seeds.

Each program is a function of integer arithmetic, structures, arrays, pointers and arbitrary control
flow that prints a checksum.  None has undefined behaviour, given -fwrapv.  It runs natively, in a begin
probe and in a uprobe handler.
"""
from __future__ import annotations

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable

TYPES = ["signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long",
         "unsigned long", "_Bool"]
NUMBERS = ["0", "1", "2", "3", "7", "31", "127", "128", "255", "256", "0x7fff", "0xffff", "65536",
           "2147483647", "2147483648", "0x80000000", "0xffffffff", "1U", "5UL", "9L", "017",
           "0x7fffffffffffffff", "0x8000000000000000", "0xfedcba9876543210", "'a'", "'\\n'"]
INPUTS = [0, 3, -77777777777]


class Program:
    """One function, and the top-level block that it needs.  All its names end in its seed."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.top: list[str] = []
        self.records: dict[str, list[tuple[str, bool]]] = {}  # the paths, and which are bit-fields
        self.helpers: list[tuple[str, int]] = []
        self.places: list[str] = []
        self.addressable: list[str] = []
        self.objects: list[tuple[str, str]] = []
        self.unplaced = [f"label{index}" for index in range(3)]
        for index in range(3):
            self.add_record(index)
        for index in range(2):
            self.add_helper(index)
        self.body = self.make_body()

    def add_record(self, number: int) -> None:
        pick = self.random.choice
        members: list[str] = []
        paths: list[tuple[str, bool]] = []
        for index in range(self.random.randint(1, 4)):
            name, kind = f"m{index}", self.random.random()
            if kind < 0.35:
                width = self.random.randint(1, 31)
                members.append(f"{pick(['int', 'unsigned', 'unsigned long'])} {name}:{width};")
                members.append(pick(["", "", "", "int :0;", "int :3;"]))
                paths.append((f".{name}", True))
            elif kind < 0.5:
                members.append(f"{pick(TYPES)} {name}[2];")
                paths += [(f".{name}[{element}]", False) for element in range(2)]
            elif kind < 0.65 and self.records:
                inner = pick(list(self.records))
                members.append(f"{inner} {name};")
                paths += [(f".{name}{path}", is_field) for path, is_field in self.records[inner]]
            else:
                members.append(f"{pick(TYPES)} {name};")
                paths.append((f".{name}", False))
        record = f"struct record{number}_{self.seed}"
        packed = pick(["", "", "", "__attribute__((packed))"])
        self.top.append(f"{record} {{ {' '.join(members)} }} {packed};")
        self.records[record] = paths

    def add_helper(self, number: int) -> None:
        pick = self.random.choice
        self.places = [f"p{index}" for index in range(self.random.randint(1, 3))]
        parameters = ", ".join(f"{pick(TYPES)} {name}" for name in self.places)
        name = f"helper{number}_{self.seed}"
        self.top.append(f"static {pick(TYPES)} {name}({parameters}) {{ if ({self.value(2)}) "
                        f"return {self.value(2)}; p0 ^= {self.value(1)}; return {self.value(2)}; }}")
        self.helpers.append((name, len(self.places)))

    def value(self, depth: int) -> str:
        """An expression without side effects."""
        pick = self.random.choice
        if depth == 0:
            return pick(self.places) if self.random.random() < 0.7 else pick(NUMBERS)

        def part() -> str:
            return self.value(self.random.randint(0, depth - 1))

        forms: list[Callable[[], str]] = [
            lambda: f"({part()} {pick(['+', '-', '*', '&', '|', '^'])} {part()})",
            lambda: f"({part()} {pick(['+', '-', '*'])} {part()})",
            lambda: f"({part()} {pick(['<', '<=', '>', '>=', '==', '!=', '&&', '||'])} {part()})",
            lambda: f"({part()} {pick(['<<', '>>'])} ({part()} & 31))",
            lambda: f"({part()} {pick(['/', '%'])} (({part()} {pick(['&', '|'])} ~3) | 2))",
            lambda: f"({pick(['-', '~', '!', '+'])} {part()})",
            lambda: f"(({pick(TYPES)}){part()})",
            lambda: f"({part()} ? {part()} : {part()})",
            lambda: f"({part()} ?: {part()})",
            lambda: f"({{ {pick(TYPES)} own{depth} = {part()}; own{depth} + {part()}; }})",
            lambda: f"{pick(['sizeof', '_Alignof'])}({pick(list(self.records))})",
            lambda: f"TWICE({pick(['+', '*'])}, {part()})",
        ]
        if self.helpers:
            name, count = pick(self.helpers)
            forms.append(lambda: f"{name}({', '.join(part() for _ in range(count))})")
        return pick(forms)()

    def effect(self) -> str:
        """An expression whose side effects are in a defined order."""
        pick = self.random.choice
        place = pick(self.places)
        first, second = self.random.sample(self.objects, 2)
        forms: list[Callable[[], str]] = [
            lambda: f"{place} {pick(['=', '+=', '-=', '*=', '&=', '|=', '^='])} {self.value(3)}",
            lambda: f"sum += ({place} {pick(['=', '+=', '*='])} {self.value(2)})",
            lambda: f"{place} {pick(['<<=', '>>='])} {self.value(1)} & 31",
            lambda: f"sum ^= {pick(['++%s', '--%s', '%s++', '%s--']) % place}",
            lambda: f"({self.value(1)}) {pick(['&&', '||'])} ({self.effect()}, {self.value(1)})",
            lambda: f"({self.value(1)}) ? (void)({self.effect()}) : (void)({self.effect()})",
            lambda: f"(({self.effect()}), ({self.effect()}))",
            lambda: f"({{ __auto_type at = &{pick(self.addressable)}; *at += {self.value(1)}; }})",
            lambda: f"cursor = row + ({self.value(1)} & 3)",
            lambda: "sum += cursor - row",
            lambda: f"{first[0]} = {second[0]}" if first[1] == second[1] else self.effect(),
            lambda: f"{first[0]} = ({first[1]}){self.initializer(first[1])}",
        ]
        return pick(forms)()

    def initializer(self, record: str) -> str:
        paths = [path for path, _ in self.records[record]]
        count = self.random.randint(1, len(paths))
        if self.random.random() < 0.5:
            return "{" + ", ".join(self.value(1) for _ in range(count)) + "}"
        return "{" + ", ".join(f"{path} = {self.value(1)}"
                               for path in self.random.sample(paths, count)) + "}"

    def statement(self, depth: int, escapes: list[str]) -> str:
        pick = self.random.choice

        def block(inner: list[str]) -> str:
            return " ".join(self.statement(depth - 1, inner) for _ in range(self.random.randint(1, 3)))

        def test() -> str:
            return f"fuel-- > 0 && {self.value(2)}"

        def switch() -> str:
            cases = self.random.sample(["case 0", "case 1", "case 2 ... 4", "case 7", "default"], 3)
            arms = " ".join(f"{case}: {block(escapes + ['break'])}" for case in cases)
            return f"switch ({self.value(2)} & 7) {{ {arms} }}"

        in_loop = ["break", "continue"]
        forms: list[Callable[[], str]] = [
            lambda: f"{self.effect()};",
            lambda: f"{self.effect()}; sum = sum * 31 + {self.value(2)};",
            lambda: f"if ({test()}) {pick(escapes + [f'goto label{self.random.randrange(3)}'])};",
        ]
        if depth:
            forms += [
                lambda: f"if ({self.value(2)}) {{ {block(escapes)} }} else {{ {block(escapes)} }}",
                lambda: f"while ({test()}) {{ {block(in_loop)} }}",
                lambda: f"do {{ {block(in_loop)} }} while ({test()});",
                lambda: f"for ({self.effect()}; {test()}; {self.effect()}) {{ {block(in_loop)} }}",
                switch,
            ]
        label = f"{self.unplaced.pop()}: " if self.unplaced and self.random.random() < 0.2 else ""
        return f"{label}{pick(forms)()}\n"

    def make_body(self) -> str:
        pick = self.random.choice
        lines = ["unsigned long sum = 0; int fuel = 40;"]
        self.places = ["STAP_ARG_n"]
        for index in range(4):
            lines.append(f"{pick(TYPES)} v{index} = {self.value(2)};")
            self.places.append(f"v{index}")
        self.addressable = ["v0", "row[1]"]
        kept = f"kept_{self.seed}"
        self.top.append(f"static {pick(TYPES)} {kept} = {pick(NUMBERS)}, {kept}_row[2] = {{ 5 }};")
        lines.append(f"static const {pick(TYPES)} table[4] = {{ {pick(NUMBERS)}, [2] = {pick(NUMBERS)} }};")
        lines.append(f"{pick(TYPES)} row[4] = {{ {self.value(1)}, table[v1 & 3] }}, *cursor = row;")
        lines.append("union { unsigned long whole; unsigned short part[4]; } both = { v2 };")
        self.places += ["row[0]", "row[STAP_ARG_n & 3]", "(*cursor)", "both.whole", "both.part[1]",
                        kept, f"{kept}_row[1]"]
        for index in range(3):
            record = pick(list(self.records))
            lines.append(f"{record} r{index} = {self.initializer(record)};")
            self.objects.append((f"r{index}", record))
            self.places += [f"r{index}{path}" for path, _ in self.records[record][:4]]
        self.places.remove("STAP_ARG_n")
        lines += [self.statement(2, []) for _ in range(4)]
        lines += [f"{label}: ;" for label in self.unplaced]
        lines += [f"sum = sum * 33 + {place};" for place in self.places]
        lines.append(f'STAP_PRINTF("{self.seed}: %lx %5d %hhu\\n", sum, (int)v1, (int)v2);')
        return "\n".join(lines)


def run(command: list[str]) -> list[str]:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    ending = [f"status {result.returncode}"] if result.returncode else []
    return (result.stdout + result.stderr).splitlines() + ending


def compare(programs: list[Program], folder: str, options: argparse.Namespace) -> bool:
    top = "#define TWICE(operator, x) ((x) operator (x))\n"
    top += "\n".join(line for program in programs for line in program.top)
    calls = [" ".join(f"f{program.seed}({number});" for number in INPUTS) for program in programs]
    with open(f"{folder}/native.c", "w", encoding="ascii") as source:
        source.write(f"#include <stdio.h>\n#define STAP_PRINTF printf\n{top}\n")
        for program in programs:
            source.write(f"static void f{program.seed}(long STAP_ARG_n) {{\n{program.body}\n}}\n")
        source.write("void event(void) {}\nint main(int count, char **words) {\n"
                     f"if (count > 1) {{ event(); return 0; }}\n{' '.join(calls)} }}\n")
    subprocess.run([options.compiler, "-w", "-fwrapv", "-fno-strict-aliasing", "-Wno-packed-bitfield-compat",
                    "-o", f"{folder}/native", f"{folder}/native.c"], check=True)
    wanted = run([f"{folder}/native"])

    agrees = True
    for place in options.place:
        script = f"{folder}/{place}.stp"
        with open(script, "w", encoding="ascii") as source:
            source.write(f"%{{\n{top}\n%}}\n")
            for program, call in zip(programs, calls):
                source.write(f"function f{program.seed}(n:long) %{{\n{program.body}\n%}}\n")
                point = "begin" if place == "interpreter" else 'process.function("event")'
                source.write(f"probe {point} {{ {call} }}\n")
        got = run([options.stap, "-g", "-w", "-DMAXACTION=5000", script, "-c", f"{folder}/native event"])
        if got != wanted or len(wanted) != len(programs) * len(INPUTS):
            agrees = False
            print(f"in the {place}, wanted:", *[line for line in wanted if line not in got][:4],
                  "but got:", *[line[:300] for line in got if line not in wanted][:8], sep="\n  ")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--batch", type=int, default=10, help="programs in one script")
    parser.add_argument("--place", choices=["interpreter", "kernel"], action="append")
    parser.add_argument("--stap", default="stap")
    parser.add_argument("--compiler", default=os.environ.get("CC", "gcc"))
    parser.add_argument("--keep", metavar="FOLDER", help="stop at a difference, with its files there")
    options = parser.parse_args()
    options.place = options.place or ["interpreter", "kernel"]
    end, failures = options.first + options.count, 0
    with tempfile.TemporaryDirectory() as folder:
        for first in range(options.first, end, options.batch):
            programs = [Program(seed) for seed in range(first, min(first + options.batch, end))]
            failures += not compare(programs, options.keep or folder, options)
            if failures and options.keep:
                return 1
    print(f"{options.count} programs, {failures} scripts differ")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
