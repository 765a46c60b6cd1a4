"""Writes a script that does floating-point sums, and the answers that this machine's FPU gives."""

import math
import random
import struct
from collections.abc import Callable
from pathlib import Path

NAN = 0xFFF8 << 48
SPECIAL = [0.0, -0.0, 1.0, -1.0, 2.5, 3.5, -0.5, math.inf, -math.inf, math.nan, 5e-324, 1.7e308]


def bits(value: float) -> int:
    return NAN if math.isnan(value) else int.from_bytes(struct.pack("<d", value), "little")


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def or_nan(function: Callable[..., float], *arguments: float) -> float:
    try:
        return function(*arguments)
    except ValueError:
        return math.nan


def draw(source: random.Random) -> float:
    power = source.choice([source.randint(-3, 3), source.randint(-60, 60), source.randint(-1074, 1023)])
    return math.ldexp(source.uniform(-1, 1), power)


def answers(a: float, b: float) -> list[int]:
    sums = [a + b, a - b, a * b, divide(a, b), or_nan(math.remainder, a, b), or_nan(math.sqrt, a)]
    signed = (bits(a) ^ 1 << 63) - (1 << 63)
    sums += [float(signed), struct.unpack("<f", struct.pack("<I", bits(a) >> 32))[0]]
    whole = [round(a), math.trunc(a), math.floor(a), math.ceil(a)] if abs(a) < 2**63 else [-(2**63)] * 4
    return [*map(bits, sums), a == b, a < b, a <= b, *(number % 2**64 for number in whole)]


def main() -> None:
    source = random.Random(1)
    pairs = [(a, b) for a in SPECIAL for b in SPECIAL]
    pairs += [(draw(source), draw(source)) for _ in range(400)]
    rows = "".join(f"\tleft[{n}] = {bits(a)}; right[{n}] = {bits(b)}\n" for n, (a, b) in enumerate(pairs))
    Path("operands.stp").write_text(f"global left, right, pairs = {len(pairs)}\nprobe begin(-1) {{\n{rows}}}\n")
    lines = (" ".join(f"{number:x}" for number in answers(a, b)) for a, b in pairs)
    Path("answers").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
