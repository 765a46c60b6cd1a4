"""Makes a failing program smaller, one step at a time, for as long as it fails the same way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import tree
from tree import Kind, Node, Program


def simpler_alone(node: Node) -> Iterator[Node]:
    """What might stand in for NODE, simplest first."""
    if node.kind is Kind.STATEMENT:
        if node != tree.block():
            yield tree.block()
        if node.op == "foreach":
            yield replace(node, number=0, text=b"")
    elif node.kind in (Kind.LONG, Kind.STRING):
        simplest = [tree.empty_value(node.kind)]
        simplest.append(tree.number(1) if node.kind is Kind.LONG else tree.string(b"a"))
        if node not in simplest:
            yield from simplest
    if node.op == "block":
        if len(node.parts) > 3:
            half = len(node.parts) // 2
            yield from (tree.block(*node.parts[:half]), tree.block(*node.parts[half:]))
    elif node.kind is not Kind.FIXED:
        yield from (part for part in node.parts if part.kind is node.kind)


def shrink_node(node: Node, fails: Callable[[Node], bool]) -> Node:
    """FAILS says whether the program still fails with another node in place of NODE."""
    while simpler := next(
        (each for each in simpler_alone(node) if each != node and fails(each)), None
    ):
        node = simpler
    for index in range(len(node.parts)):

        def with_part(part: Node, whole: Node = node, at: int = index) -> Node:
            return replace(whole, parts=(*whole.parts[:at], part, *whole.parts[at + 1 :]))

        def part_fails(part: Node, rebuild: Callable[[Node], Node] = with_part) -> bool:
            return fails(rebuild(part))

        node = with_part(shrink_node(node.parts[index], part_fails))
    if node.op == "block":
        node = tree.block(*(part for part in node.parts if part != tree.block()))
    return node


def without_unused(program: Program) -> Program:
    names = {node.name for node in program.walk()}
    calls = {(node.name, len(node.parts)) for node in program.walk() if node.op == "call"}
    functions = (each for each in program.functions if (each.name, len(each.parameters)) in calls)
    variables = (each for each in program.globals if each.name in names)
    return replace(program, functions=tuple(functions), globals=tuple(variables))


def with_body(program: Program, index: int, body: Node) -> Program:
    """Bodies are numbered: the setup, the handler, then the functions."""
    if index < 2:
        return replace(program, handler=body) if index else replace(program, setup=body)
    functions = list(program.functions)
    functions[index - 2] = replace(functions[index - 2], body=body)
    return replace(program, functions=tuple(functions))


def shrink(program: Program, fails: Callable[[Program], bool]) -> Program:
    previous = None
    while program != previous:
        previous = program
        if program.hits > 1 and fails(replace(program, hits=1)):
            program = replace(program, hits=1)
        if without_unused(program) != program and fails(without_unused(program)):
            program = without_unused(program)
        for index in range(2 + len(program.functions)):

            def body_fails(body: Node, whole: Program = program, at: int = index) -> bool:
                return fails(with_body(whole, at, body))

            bodies = [program.setup, program.handler, *(each.body for each in program.functions)]
            program = with_body(program, index, shrink_node(bodies[index], body_fails))
    return program
