"""Writes trees as SystemTap source, several programs to a script."""

from __future__ import annotations

import tree
from tree import Function, Global, Kind, Node, Program

TYPE_NAMES = {Kind.LONG: "long", Kind.STRING: "string"}


def quote(text: bytes) -> str:
    def character(byte: int) -> str:
        if byte == ord("\n"):
            return "\\n"
        if chr(byte) in '"\\':
            return "\\" + chr(byte)
        return chr(byte) if 0x20 <= byte < 0x7F else f"\\{byte:03o}"

    return '"' + "".join(map(character, text)) + '"'


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


class Speller:
    """Spells one program, with a suffix on its names to keep it apart from the others."""

    def __init__(self, program: Program, suffix: str) -> None:
        self.program = program
        self.suffix = suffix
        self.is_first_hit = ""  # a condition, known once the handler has its probe points
        self.globals = {each.name: each for each in program.globals}

    def listed(self, nodes: tuple[Node, ...]) -> str:
        return ", ".join(map(self.expression, nodes))

    def printing(self, node: Node) -> str:
        has_text = node.name.endswith(("printf", "printd", "printdln"))
        arguments = [quote(node.text)] * has_text + list(map(self.expression, node.parts))
        return f"{node.name}({', '.join(arguments)})"

    def histogram(self, statistic: Node) -> str:
        shape = self.globals[statistic.name].histogram or ()
        arguments = ", ".join([self.expression(statistic), *map(str, shape)])
        return f"@hist_{'linear' if shape else 'log'}({arguments})"

    def expression(self, node: Node) -> str:
        name = node.name + self.suffix
        match node.op:
            case "bucket":
                return f"{self.histogram(node.parts[0])}[{self.expression(node.parts[1])}]"
            case "format":
                return self.printing(node)
        parts = list(map(self.expression, node.parts))
        match node.op:
            case "number":
                return str(node.number) if node.number >= 0 else f"({node.number})"
            case "string":
                return quote(node.text)
            case "unforeseen":  # a number that the translator cannot know
                return f"({node.number} + (pid() == 0))"
            case "wildcard":
                return "*"
            case "nothing":
                return ""
            case "local" | "global":
                return f"{name}[{', '.join(parts)}]" if parts else name
            case "unary" | "prefix":
                return f"({node.name}{parts[0]})"
            case "postfix":
                return f"({parts[0]}{node.name})"
            case "binary" | "assign":
                return f"({parts[0]} {node.name} {parts[1]})"
            case "conditional":
                return f"({parts[0]} ? {parts[1]} : {parts[2]})"
            case "per hit":
                return f"({self.is_first_hit} ? {parts[0]} : {parts[1]})"
            case "call":
                return f"{name}({', '.join(parts)})"
            case "tapset" | "extract":
                return f"{node.name}({', '.join(parts)})"
            case "in":
                return f"([{', '.join(parts)}] in {name})"
            case "match":
                return f"({parts[0]} {node.name} {quote(node.text)})"
            case "matched":
                return f'({parts[0]} =~ {quote(node.text)} ? matched({node.number}) : "-")'
        raise ValueError(node.op)

    def bare(self, node: Node) -> str:
        text = self.expression(node)
        enclosed = node.op in ("binary", "assign", "prefix", "postfix", "match", "in")
        return text[1:-1] if enclosed else text

    def foreach_head(self, node: Node) -> str:
        variables, value, pattern, limit, _ = node.parts
        order = node.text.decode()
        keys = [
            self.expression(key) + (order if position == node.number else "")
            for position, key in enumerate(variables.parts, 1)
        ]
        head = f"{self.expression(value)} = " if value.op != "nothing" else ""
        head += f"[{', '.join(keys)}] in {node.name}{self.suffix}"
        head += f"[{self.listed(pattern.parts)}]" if pattern.parts else ""
        head += f" {order}" if node.number < 0 else ""
        head += f" limit {self.expression(limit)}" if limit.op != "nothing" else ""
        return f"foreach ({head})"

    def braced(self, head: str, body: Node) -> list[str]:
        return [head + " {", *indented(self.statement(body)), "}"]

    def statement(self, node: Node) -> list[str]:
        parts = node.parts
        match node.op:
            case "block":
                return [line for part in parts for line in self.statement(part)]
            case "evaluate":
                return [self.bare(parts[0]) + ";"]
            case "print":
                return [self.printing(node) + ";"]
            case "histogram":
                return [f"{node.name}({self.histogram(parts[0])});"]
            case "if":
                lines = self.braced(f"if ({self.bare(parts[0])})", parts[1])
                if self.statement(parts[2]):
                    lines += self.braced(lines.pop() + " else", parts[2])
                return lines
            case "for":
                return self.braced(f"for ({'; '.join(map(self.bare, parts[:3]))})", parts[3])
            case "while":
                return self.braced(f"while ({self.bare(parts[0])})", parts[1])
            case "foreach":
                return self.braced(self.foreach_head(node), parts[4])
            case "buckets":
                head = f"foreach ({self.expression(parts[0])} in {self.histogram(parts[1])})"
                return self.braced(head, parts[2])
            case "try":
                lines = self.braced("try", parts[0])
                caught = f" ({self.expression(parts[1])})" if parts[1].op != "nothing" else ""
                return lines + self.braced(f"{lines.pop()} catch{caught}", parts[2])
            case "error":
                return [f"error({self.expression(parts[0])});"]
            case "break" | "continue" | "next" | "return" | "delete":
                return [" ".join([node.op, *map(self.expression, parts)]) + ";"]
        raise ValueError(node.op)

    def declare_global(self, variable: Global) -> str:
        text = f"global {variable.name}{self.suffix}{'%' * variable.wraps}"
        if variable.capacity:
            text += f"[{variable.capacity}]"
        if variable.initial:
            text += " = " + self.expression(variable.initial).strip(
                "()" * (not variable.initial.text)
            )
        return text

    def declare_function(self, function: Function) -> list[str]:
        parameters = ", ".join(
            f"{name}{self.suffix}:{TYPE_NAMES[tree.local_kind(name)]}"
            for name in function.parameters
        )
        head = f"function {function.name}{self.suffix}:{TYPE_NAMES[function.kind]}({parameters})"
        head += f":{function.priority}" if function.priority else ""
        return self.braced(head, tree.function_body(function))

    def declarations(self) -> list[str]:
        lines = list(map(self.declare_global, self.program.globals))
        for function in self.program.functions:
            lines += self.declare_function(function)
        return lines

    def probe(self, point: str, body: Node) -> list[str]:
        return self.braced(f"probe {point}", body) if self.statement(body) else []

    def shown(self, body: Node) -> Node:
        return tree.with_locals_shown(body, self.program.string_size)


def stations(index: int, program: Program) -> list[int]:
    """Which function of the workload each hit is in.  Short programs have their own, since short
    handlers are compiled differently.  The others share two: detaching is slower than running."""
    return [2 * index + hit + 2 if program.is_short else index % 2 for hit in range(program.hits)]


def workload_arguments(programs: list[Program]) -> list[int]:
    return [each for index, program in enumerate(programs) for each in stations(index, program)]


def station_point(number: int) -> str:
    return f'process.function("station_{number}")'


def kernel_handlers(spellers: list[Speller]) -> list[str]:
    """Each call that the workload makes runs one program."""
    lines: list[str] = []
    shared: dict[int, list[str]] = {}
    calls = 0
    for index, speller in enumerate(spellers):
        program = speller.program
        numbers, body = stations(index, program), speller.shown(program.handler)
        due = [f"long_arg(1) == {calls + hit}" for hit in range(program.hits)]
        calls += program.hits
        speller.is_first_hit = due[0]
        if program.is_short:
            speller.is_first_hit = f'ppfunc() == "station_{numbers[0]}"'
            lines += speller.probe(", ".join(map(station_point, numbers)), body)
        else:
            choice = speller.braced(f"if ({' || '.join(due)})", body)
            shared.setdefault(numbers[0], []).extend(choice)
    for number, inside in shared.items():
        lines += [f"probe {station_point(number)} {{", *indented(inside), "}"]
    return lines


def interpreted_handlers(spellers: list[Speller]) -> list[str]:
    lines: list[str] = []
    for index, speller in enumerate(spellers):
        points = [f"begin({2 * index + hit + 1})" for hit in range(speller.program.hits)]
        speller.is_first_hit = f'pp() == "{points[0]}"'
        lines += speller.probe(", ".join(points), speller.shown(speller.program.handler))
    return [*lines, "probe begin(1000) { exit() }"]


def script(programs: list[Program], in_kernel: bool) -> str:
    """All the setups run, then each handler as often as it is due, then all the reports."""
    spellers = [
        Speller(program, f"_{index}" if len(programs) > 1 else "")
        for index, program in enumerate(programs)
    ]
    handlers = kernel_handlers(spellers) if in_kernel else interpreted_handlers(spellers)
    lines: list[str] = []
    for speller in spellers:
        lines += [f"# seed {speller.program.seed}", *speller.declarations()]
        lines += speller.probe("begin", speller.shown(speller.program.setup))
        lines += speller.probe("end", tree.report(speller.program))
    return "\n".join(lines + handlers) + "\n"
