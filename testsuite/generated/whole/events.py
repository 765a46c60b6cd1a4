"""Traces of events, as workloads/replay.c makes them, and what all generated scripts have in common."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass

BATCH = 10  # scripts to a run of stap, each with two of the workload's events
FIRST_SYSTEM_CALL = 2 * BATCH
KEYS = 5
NAMES = ("alpha", "beta_has_a_name_of_more_than_sixteen_bytes", "beta")
FEATURES = ("timers", "names", "stacks", "wrapping", "syscalls")


@dataclass(frozen=True)
class Event:
    point: int  # which of its script's two
    key: int
    value: int
    caller: int
    function: int
    offset: int
    thread: int
    serial: int  # within its thread

    @property
    def word(self) -> int:
        low = self.key | (self.value & 255) << 8 | self.caller << 16 | self.function << 18
        return low | self.offset << 20 | self.thread << 24 | self.serial << 32

    @property
    def name(self) -> str:
        return NAMES[self.function]


UNPACK = "key = word & 255; value = word << 48 >> 56; thread = word >> 24 & 255; serial = word >> 32"


class Script(ABC):
    """Its globals end in its number, and each line that it prints starts with that."""

    def __init__(self, seed: int, features: frozenset[str], threads: int, events: int) -> None:
        self.seed, self.number = seed, seed % BATCH
        self.random = random.Random(seed)
        self.features = {each for each in FEATURES if self.chance(0.9 if each == "timers" else 0.4)}
        self.features &= features
        self.points = [2 * self.number, 2 * self.number + 1]
        if "syscalls" in self.features:
            self.points[1] = FIRST_SYSTEM_CALL + self.number
        self.trace = [
            [self.new_event(thread, serial) for serial in range(events)]
            for thread in range(threads)
        ]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def new_event(self, thread: int, serial: int) -> Event:
        draw = self.random.randrange
        return Event(draw(2), draw(KEYS), draw(-9, 40), draw(3), draw(3), draw(2), thread, serial)

    def probe(self, point: int, body: str) -> str:
        """A handler whose BODY has the event's word, code, key, value, thread and serial."""
        if self.points[point] >= FIRST_SYSTEM_CALL:
            head = f"syscall.pread {{\n\tif (pid() != target() || fd != -{self.points[point]}) next\n"
            head += "\tword = offset; code = buf_uaddr"
        else:
            head = f'process.function("event_{self.points[point]}") {{\n'
            head += "\tword = $word; code = $code"
        return f"probe {head}\n\t{UNPACK}\n{body}}}\n"

    def timer(self, body: str) -> str:
        return f"probe timer.ms({self.random.randint(15, 60)}) {{\n{body}}}\n"

    @abstractmethod
    def source(self) -> str:
        pass

    @abstractmethod
    def expected(self, printed: list[str]) -> list[str]:
        """What it should print.  From PRINTED it may learn in which order handlers ran."""


def indent(text: str) -> str:
    return "".join(f"\t{line}\n" for line in text.splitlines())


def trace_file(scripts: list[Script], rounds: int = 4) -> str:
    """The threads go through the scripts together, so that they meet, and pause for the timers."""
    lines = []
    for thread in range(len(scripts[0].trace)):
        steps = []
        for turn in range(rounds):
            for script in scripts:
                events = script.trace[thread]
                part = events[len(events) * turn // rounds : len(events) * (turn + 1) // rounds]
                steps += ["b0:0", *(f"e{script.points[each.point]}:{each.word}" for each in part)]
                steps.append("s0:2000")
        lines.append(" ".join(steps) + "\n")
    return "".join(lines)
