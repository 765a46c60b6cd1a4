"""What the language's operators, printf, histograms and string tapset give, by the manual."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator

Value = int | bytes


class ScriptError(Exception):
    """A run-time error, which `try` can catch."""

    def __init__(self, message: bytes) -> None:
        super().__init__(message)
        self.message = message


class Unspecified(Exception):
    """The language leaves open what the program does here, so it proves nothing."""


class Doubtful(bytes):
    """Text of which only the first MAXSTRINGLEN - 1 bytes are certain: it went through a variable
    that may or may not have been given room for more."""


def wrap(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def divide(left: int, right: int) -> int:
    if right == 0:
        raise ScriptError(b"division by 0")
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "%": lambda left, right: left - right * divide(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda left, right: left << (right & 63),
    ">>": lambda left, right: left >> (right & 63),
    ">>>": lambda left, right: left % (1 << 64) >> (right & 63),
}

# The results of a three-way comparison for which each operator is true.
COMPARISONS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}

CONTROL_ESCAPES = {7: b"\\a", 8: b"\\b", 9: b"\\t", 10: b"\\n", 11: b"\\v", 12: b"\\f", 13: b"\\r"}
CONVERSION = re.compile(rb"%([-+ #0]?)(\*|\d*)(?:\.(\*|\d+))?l?([diuoxXpcs%])")


def as_number(value: Value) -> int:
    assert isinstance(value, int)
    return value


def as_text(value: Value) -> bytes:
    assert isinstance(value, bytes)
    return value


def certain(value: Value) -> bytes:
    if isinstance(value, Doubtful):
        raise Unspecified("text that may have been cut")
    return as_text(value)


def joined(pieces: list[bytes]) -> bytes:
    whole = b"".join(pieces)
    return Doubtful(whole) if any(isinstance(piece, Doubtful) for piece in pieces) else whole


def escape_byte(byte: int, quote: bytes) -> bytes:
    if byte in CONTROL_ESCAPES:
        return CONTROL_ESCAPES[byte]
    if byte in quote + b"\\":
        return b"\\%c" % byte
    return b"%c" % byte if 0x20 <= byte < 0x7F else b"\\%03o" % byte


def format_integer(value: int, flag: str, width: int, precision: int, conversion: str) -> bytes:
    if conversion in "di":
        prefix = "-" if value < 0 else flag if flag in ("+", " ") else ""
        digits = str(abs(value))
    else:
        style = {"u": "d", "p": "x"}.get(conversion, conversion)
        marked = flag == "#" or conversion == "p"
        prefix = {"d": "", "o": "0", "x": "0x", "X": "0X"}[style] if marked else ""
        digits = format(value % (1 << 64), style)
    digits = digits.zfill(max(precision, width - len(prefix) if flag == "0" else 0))
    return (prefix + digits).encode()


def format_one(match: re.Match[bytes], values: Iterator[Value], string_size: int) -> bytes:
    def amount(written: bytes | None) -> int:
        if written == b"*":
            return max(0, as_number(next(values)))
        return int(written) if written else -1

    flag, conversion = match[1].decode(), match[4].decode()
    if conversion == "%":
        return b"%"
    width, precision = amount(match[2]), amount(match[3])
    value = next(values)
    if conversion == "s":
        text = as_text(value)
        if 0 <= precision < string_size:
            text = text[:precision]
        elif precision < 0 and width <= 0:
            return text
        text = certain(text)[: precision if precision >= 0 else None]
    elif conversion == "c":
        byte = as_number(value) & 0xFF
        text = escape_byte(byte, b"'") if flag == "#" else bytes([byte])
    else:
        text = format_integer(as_number(value), flag, width, precision, conversion)
    return text.ljust(width) if flag == "-" else text.rjust(width)


def format_values(name: str, template: bytes, values: list[Value], string_size: int) -> bytes:
    """The text of any member of the print and sprint families."""
    pieces: list[bytes] = []
    if name.endswith("printf"):
        remaining, position = iter(values), 0
        for match in CONVERSION.finditer(template):
            pieces += [
                template[position : match.start()],
                format_one(match, remaining, string_size),
            ]
            position = match.end()
        return joined([*pieces, template[position:]])
    for value in values:
        pieces += [template, value if isinstance(value, bytes) else b"%d" % value]
    return joined(pieces[1:] + [b"\n"] * name.endswith("ln"))


def escapes(text: bytes) -> list[bytes]:
    pieces = []
    for character in text.decode("utf-8", "surrogateescape"):
        code = ord(character)
        if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
            pieces.append(escape_byte(code & 0xFF, b'"'))
        else:
            pieces.append(b"\\u%04X" % code if code <= 0xFFFF else b"\\U%08X" % code)
    return pieces


def text_strn(text: bytes, most: int, quoted: int) -> bytes:
    quote, pieces, ending = b'"' if quoted else b"", escapes(text), b""
    while most > 0 and pieces and len(b"".join([quote, *pieces, quote, ending])) > most:
        pieces.pop()
        ending = b"..." if quoted else b""
    return b"".join([quote, *pieces, quote, ending])


def strtol(text: bytes, base: int) -> int:
    digits = text.removeprefix(b"-").lower()
    if base == 0:
        base = 16 if digits.startswith(b"0x") else 8 if digits.startswith(b"0") else 10
    if base == 16:
        digits = digits.removeprefix(b"0x")
    valid = b"0123456789abcdefghijklmnopqrstuvwxyz"[:base]
    value = int(digits[: len(digits) - len(digits.lstrip(valid))] or b"0", base)
    return wrap(-value if text.startswith(b"-") else value)


def stringat(text: bytes, position: int) -> int:
    if not 0 <= position < len(text):
        raise ScriptError(b"Position out of bounds")
    return text[position]


def substr(text: bytes, start: int, most: int) -> bytes:
    return text[start : start + most] if start >= 0 and most > 0 else b""


def str_replace(text: bytes, old: bytes, new: bytes) -> bytes:
    return text.replace(old, new) if old else text


TAPSET: dict[str, Callable[..., Value]] = {
    "substr": substr,
    "stringat": stringat,
    "isinstr": lambda text, wanted: int(wanted in text),
    "strpos": bytes.find,
    "str_replace": str_replace,
    "strtol": strtol,
    "isdigit": lambda text: int(text[:1].isdigit()),
    "text_str": lambda text: text_strn(text, 0, 0),
    "text_strn": text_strn,
    "string_quoted": lambda text: text_strn(text, 0, 1),
}


def extract(extractor: str, samples: list[int]) -> int:
    count, total = len(samples), sum(samples)
    if extractor in ("@count", "@sum"):
        return count if extractor == "@count" else wrap(total)
    if not samples:
        raise ScriptError(b"empty aggregate")
    if extractor in ("@min", "@max"):
        return min(samples) if extractor == "@min" else max(samples)
    if extractor == "@avg":
        return divide(wrap(total), count)
    spread = count * sum(sample * sample for sample in samples) - total * total
    variance = spread // (count * (count - 1)) if count > 1 else 0
    if wrap(variance) != variance:
        raise Unspecified("a variance that overflows")
    return variance


def bucket_counts(shape: tuple[int, ...], samples: list[int]) -> list[int]:
    counts = [0] * ((shape[1] - shape[0]) // shape[2] + 3 if shape else 128)
    for sample in samples:
        if shape:
            bucket = min(max((sample - shape[0]) // shape[2] + 1, 0), len(counts) - 1)
        else:
            bucket = 64 + sample.bit_length() * (-1 if sample < 0 else 1)
        counts[bucket] += 1
    return counts


def histogram(shape: tuple[int, ...], samples: list[int]) -> bytes:
    if not samples:
        raise ScriptError(b"empty aggregate")
    counts = bucket_counts(shape, samples)
    end = len(counts) - 1
    full = [bucket for bucket, count in enumerate(counts) if count]
    first, last = max(full[0] - 2, 0), min(full[-1] + 2, end)
    if shape:
        low, _, step = shape
        first += first == 0 and not counts[0]
        last -= last == end and not counts[end]
        labels = [f"<{low}", *(str(low + step * row) for row in range(end - 1))]
        labels.append(">" + labels[-1])
        ends = ["<" * (first == 0) + str(low), ">" * (last == end) + str(low + step * last)]
    else:
        first = max(first, 64) if full[0] >= 64 else first
        powers = [1 << power for power in range(64)]
        labels = list(map(str, [-power for power in reversed(powers)] + [0] + powers))
        ends = [labels[first], labels[last]]
    width = max(5, *map(len, ends))
    scale = -(-max(counts) // 50)

    lines = ["value".rjust(width) + " |" + "-" * 50 + " count"]
    gap = " " * width + " ~"
    for bucket in range(first, last + 1):
        if any(abs(bucket - other) <= 2 for other in full):
            bar = "@" * (counts[bucket] // scale)
            count = str(counts[bucket]).rjust(51 + len(str(max(counts))) - len(bar))
            lines.append(f"{labels[bucket]:>{width}} |{bar}{count}")
        elif lines[-1] != gap:
            lines.append(gap)
    return "\n".join([*lines, "", ""]).encode()
