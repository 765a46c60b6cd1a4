"""What globals and handlers mean, when handlers run one at a time.  It shares no code with stap."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from events import Event

Key = tuple[Any, ...]  # of a scalar, the empty one; in a pattern, None is a wildcard


class Raised(Exception):
    """An error, which `try` catches."""


class Next(Exception):
    pass


class Break(Exception):
    pass


class Table:
    """A global's elements, in the order of its loops."""

    def __init__(self, wraps_at: int) -> None:
        self.wraps_at = wraps_at
        self.values: dict[Key, Any] = {}
        self.ages: dict[Key, None] = {}

    def store(self, key: Key, value: Any) -> None:
        if key not in self.values and len(self.values) == self.wraps_at > 0:
            self.delete(next(iter(self.ages)))
        self.values[key], self.ages[key] = value, None

    def matching(self, pattern: Key) -> list[Key]:
        return [
            key
            for key in self.values
            if all(wanted is None or wanted == part for wanted, part in zip(pattern, key))
        ]

    def delete(self, pattern: Key) -> None:
        for key in self.matching(pattern):
            del self.values[key], self.ages[key]

    def sort(self, rank: Callable[[Key], Any], descends: bool) -> None:
        order = sorted(self.values, key=rank, reverse=descends)
        self.values = {key: self.values[key] for key in order}


@dataclass
class State:
    tables: dict[str, Table]
    output: list[str] = field(default_factory=list)
    locals: dict[str, Any] = field(default_factory=dict)
    event: Event = Event(0, 0, 0, 0, 0, 0, 0, 0)


def wrap(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def divide(dividend: int, divisor: int) -> int:
    if not divisor:
        raise Raised
    return wrap(abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1))


def remainder(dividend: int, divisor: int) -> int:
    return wrap(dividend - divide(dividend, divisor) * divisor)


def extract(extractor: str, samples: tuple[int, ...]) -> int:
    """Samples are small enough for a percentile to be exact; it is always the median."""
    count, total = len(samples), sum(samples)
    if extractor in ("@count", "@sum"):
        return count if extractor == "@count" else total
    if not samples:
        raise Raised
    if extractor == "@variance":
        spread = count * sum(each * each for each in samples) - total * total
        return spread // (count * (count - 1)) if count > 1 else 0
    if extractor == "@percentile":
        return sorted(samples)[(count - 1) // 2]
    return {"@min": min(samples), "@max": max(samples), "@avg": divide(total, count)}[extractor]
