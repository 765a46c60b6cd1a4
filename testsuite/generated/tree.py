"""Generated programs as trees.  They are the only thing that generator and evaluator share."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass, replace


class Kind(enum.Enum):
    """What a node is.  Shrinking may swap a node only for another of its kind."""

    LONG = enum.auto()
    STRING = enum.auto()
    STATISTIC = enum.auto()
    STATEMENT = enum.auto()
    FIXED = enum.auto()  # a place to assign to, a wildcard, or a list


@dataclass(frozen=True)
class Node:
    """An expression or statement.  What the fields mean for each `op` is clearest in spell.py."""

    op: str
    kind: Kind
    parts: tuple[Node, ...] = ()
    name: str = ""
    number: int = 0
    text: bytes = b""

    def walk(self) -> Iterator[Node]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True)
class Global:
    name: str
    kind: Kind
    keys: tuple[Kind, ...] = ()
    capacity: int = 0  # 0 for the default
    wraps: bool = False
    initial: Node | None = None
    extractors: tuple[str, ...] = ()  # those that the final report prints
    histogram: tuple[int, ...] | None = None  # () for @hist_log; else low, high and step


@dataclass(frozen=True)
class Function:
    name: str
    kind: Kind
    parameters: tuple[str, ...]
    body: Node
    priority: int = 0
    assigns_locals: bool = False  # it starts by setting them, rather than relying on 0 and ""


@dataclass(frozen=True)
class Program:
    """`setup` runs in a begin probe, `handler` runs `hits` times, and an end probe reports."""

    seed: int
    string_size: int
    setup: Node
    handler: Node
    hits: int = 1
    globals: tuple[Global, ...] = ()
    functions: tuple[Function, ...] = ()
    is_short: bool = False

    def walk(self) -> Iterator[Node]:
        for body in (self.setup, self.handler, *(each.body for each in self.functions)):
            yield from body.walk()


# A local's first letter says what it is.  A report is only ever extended and printed.
LONG_LOCALS, STRING_LOCALS, REPORT_LOCAL = "nikvd", "stewr", "r"
NOTHING = Node("nothing", Kind.FIXED)
WILDCARD = Node("wildcard", Kind.FIXED)


def local_kind(name: str) -> Kind:
    return Kind.STRING if name[0] in STRING_LOCALS else Kind.LONG


def number(value: int) -> Node:
    return Node("number", Kind.LONG, number=value)


def string(value: bytes) -> Node:
    return Node("string", Kind.STRING, text=value)


def empty_value(kind: Kind) -> Node:
    return string(b"") if kind is Kind.STRING else number(0)


def local(name: str) -> Node:
    return Node("local", local_kind(name), name=name)


def place(node: Node) -> Node:
    return Node(node.op, Kind.FIXED, node.parts, node.name)


def group(*parts: Node) -> Node:
    return Node("group", Kind.FIXED, parts)


def statement(op: str, *parts: Node, name: str = "") -> Node:
    return Node(op, Kind.STATEMENT, parts, name)


def block(*statements: Node) -> Node:
    return statement("block", *statements)


def binary(left: Node, operator: str, right: Node) -> Node:
    return Node("binary", Kind.STRING if operator == "." else Kind.LONG, (left, right), operator)


def assignment(target: Node, operator: str, value: Node) -> Node:
    return Node("assign", value.kind, (place(target), value), operator)


def assign(target: Node, operator: str, value: Node) -> Node:
    return statement("evaluate", assignment(target, operator, value))


def printf(template: bytes, *arguments: Node) -> Node:
    return Node("print", Kind.STATEMENT, arguments, "printf", text=template)


def extract(extractor: str, statistic: Node) -> Node:
    return Node("extract", Kind.LONG, (place(statistic),), extractor)


def foreach(array: str, variables: Node, body: Node) -> Node:
    """Its parts: the key variables, the value variable, the slice, the limit and the body.
    `number` is 0 for no sort, a key's position from 1, or -1 for the value; `text` then holds an
    optional extractor and the direction."""
    return statement("foreach", variables, NOTHING, group(), NOTHING, body, name=array)


def locals_in(body: Node) -> list[str]:
    return sorted({node.name for node in body.walk() if node.op == "local"})


def show(label: str, values: list[Node], string_size: int) -> Node:
    """Prints on one line what is certain of each value."""
    conversions = [
        "%d"
        if value.kind is Kind.LONG
        else "<%s>"
        if value.op != "local" or value.name[0] == REPORT_LOCAL
        else f"<%.{string_size - 1}s>"
        for value in values
    ]
    return printf(" ".join([label, *conversions]).encode() + b"\n", *values)


def with_locals_shown(body: Node, string_size: int) -> Node:
    """Reading every local also gives each a type, and keeps assignments from being dead code."""
    names = locals_in(body)
    rows = [names[start : start + 8] for start in range(0, len(names), 8)]
    return block(
        body, *(show("locals", [local(name) for name in row], string_size) for row in rows)
    )


def function_body(function: Function) -> Node:
    """The body, after statements that give its locals their types."""
    prologue = []
    for name in locals_in(function.body):
        if name not in function.parameters:
            kind = local_kind(name)
            operator = "=" if function.assigns_locals else ".=" if kind is Kind.STRING else "+="
            prologue.append(assign(local(name), operator, empty_value(kind)))
    return block(*prologue, function.body)


def report_global(variable: Global, string_size: int, was_sorted: bool) -> Node:
    keys = [
        local(f"{'w' if kind is Kind.STRING else 'k'}{position}")
        for position, kind in enumerate(variable.keys)
    ]
    value = Node("global", variable.kind, tuple(keys), variable.name)
    if variable.kind is Kind.STATISTIC:
        count = extract("@count", value)
        details = [show(each, [extract(each, value)], string_size) for each in variable.extractors]
        if variable.histogram is not None:
            details.append(statement("histogram", place(value), name="print"))
        line = block(
            show(variable.name, [*keys, count], string_size),
            statement("if", count, block(*details), block()),
        )
    else:
        line = show(variable.name, [*keys, value], string_size)
    if not keys:
        return line
    # A sort need not outlast its handler if the array lives in the kernel, so settle the order.
    variables = group(*map(place, keys))
    sort = foreach(variable.name, variables, printf(b"."))
    positions = range(len(keys), 0, -1) if was_sorted else ()
    sorts = (replace(sort, number=position, text=b"+") for position in positions)
    return block(*sorts, foreach(variable.name, variables, line))


def report(program: Program) -> Node:
    """What the end probe does: print every global."""
    ordered = {node.name for node in program.walk() if node.op == "foreach" and node.number}
    size = program.string_size
    return block(*(report_global(each, size, each.name in ordered) for each in program.globals))
