"""Says what a program prints, by walking its tree.  It shares nothing with the translator.

Operands are evaluated from left to right.  An assignment evaluates its keys, then its value, and
only then reads what it changes.  A program that strays where the language promises nothing raises
Unspecified."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import library
import tree
from library import Doubtful, ScriptError, Unspecified, Value, as_number, as_text, certain, wrap
from tree import Kind, Node, Program

MOST_STEPS = 3000
DEEPEST_CALLS = 9
DEFAULT_CAPACITY = 128

Key = tuple[Value, ...]
Locals = dict[str, Value]


class Jump(Exception):
    """break, continue, next or return."""

    def __init__(self, op: str, value: Value = 0) -> None:
        super().__init__(op)
        self.op = op
        self.value = value


@dataclass
class Element:
    age: int
    value: Value
    samples: list[int] = field(default_factory=list)


@dataclass
class Phase:
    output: bytes = b""
    errors: list[bytes] = field(default_factory=list)


def anchored_nodes(program: Program) -> set[int]:
    """The expressions whose errors must happen.  Elsewhere, a division or an extractor counts as
    free of effects, and may be dropped along with its error when its value is not needed."""
    anchored: set[int] = set()

    def anchor(node: Node) -> None:
        anchored.add(id(node))
        if node.op in ("binary", "unary") and node.name in ("+", "-", "^", "~"):
            for part in node.parts:
                anchor(part)

    for node in program.walk():
        if node.op == "print":
            for part in node.parts:
                anchor(part)
        elif node.op == "assign" and node.parts[0].op == "global":
            anchor(node)
            anchor(node.parts[1])
    return anchored


class Evaluator:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.size = program.string_size
        self.globals = {each.name: each for each in program.globals}
        self.anchored = anchored_nodes(program)
        self.phase = Phase()
        self.steps = self.depth = self.insertions = self.hit = 0
        self.tokens = b""
        # A scalar is an array whose one key is ().  Dictionaries keep their order.
        self.arrays: dict[str, dict[Key, Element]] = {name: {} for name in self.globals}
        for each in program.globals:
            if each.initial:
                self.obtain(each.name, ()).value = self.capped(self.value(each.initial, {}))

    def capped(self, value: Value) -> Value:
        return value[: self.size - 1] if isinstance(value, bytes) else value

    def passed(self, value: Value) -> Value:
        """VALUE after a stay in a local, a parameter or a result."""
        return Doubtful(value) if isinstance(value, bytes) and len(value) >= self.size else value

    def key(self, node: Node, names: Locals) -> Key:
        return tuple(self.capped(self.value(part, names)) for part in node.parts)

    def matching(self, array: str, pattern: tuple[Node, ...], names: Locals) -> list[Key]:
        wanted = [
            (position, self.capped(self.value(part, names)))
            for position, part in enumerate(pattern)
            if part.op != "wildcard"
        ]
        return [
            key
            for key in self.arrays[array]
            if all(key[position] == value for position, value in wanted)
        ]

    def obtain(self, name: str, key: Key) -> Element:
        variable, array = self.globals[name], self.arrays[name]
        if key not in array:
            if len(array) >= (variable.capacity or DEFAULT_CAPACITY):
                if variable.wraps:
                    del array[min(array, key=lambda each: array[each].age)]
                elif variable.capacity:
                    raise ScriptError(b"Array overflow, check size limit (%d)" % variable.capacity)
                else:
                    raise Unspecified("an array that may overflow only when it is merged")
            self.insertions += 1
            array[key] = Element(self.insertions, b"" if variable.kind is Kind.STRING else 0)
        return array[key]

    def samples(self, statistic: Node, names: Locals) -> list[int]:
        key = self.key(statistic, names)
        element = self.arrays[statistic.name].get(key)
        return element.samples if element else []

    def shape(self, statistic: Node) -> tuple[int, ...]:
        return self.globals[statistic.name].histogram or ()

    def load(self, target: Node, key: Key, names: Locals) -> Value:
        if target.op == "local":
            return names.get(target.name, b"" if tree.local_kind(target.name) is Kind.STRING else 0)
        element = self.arrays[target.name].get(key)
        if element:
            return element.value
        return b"" if self.globals[target.name].kind is Kind.STRING else 0

    def store(self, target: Node, key: Key, value: Value, names: Locals) -> None:
        if target.op == "global":
            self.obtain(target.name, key).value = self.capped(value)
        else:
            names[target.name] = (
                value if target.name[0] == tree.REPORT_LOCAL else self.passed(value)
            )

    def combine(self, node: Node, operator: str, left: Value, right: Value) -> Value:
        if operator == ".":
            return self.bounded(library.joined([as_text(left), as_text(right)]))
        if operator in library.COMPARISONS:
            left, right = self.capped(left), self.capped(right)
            less = left < as_text(right) if isinstance(left, bytes) else left < as_number(right)
            return int((-1 if less else int(left != right)) in library.COMPARISONS[operator])
        if operator in ("<<", ">>") and as_number(right) < 0:
            if all(each.op in ("number", "unary") for each in node.parts[1].walk()):
                raise Unspecified("a shift by a negative literal, which SystemTap does not mask")
        if operator in "/%" and right == 0:
            self.require_anchor(node)
        return wrap(library.ARITHMETIC[operator](as_number(left), as_number(right)))

    def require_anchor(self, node: Node) -> None:
        if id(node) not in self.anchored:
            raise Unspecified("an error in code that may be dropped")

    def bounded(self, text: bytes) -> bytes:
        if len(text) < self.size:
            return text
        return Doubtful(text[: self.size])

    def assign(self, node: Node, names: Locals) -> Value:
        target, source = node.parts
        key = self.key(target, names)
        value = self.value(source, names)
        if node.name == "<<<":
            self.obtain(target.name, key).samples.append(as_number(value))
            return value
        if node.name != "=":
            value = self.combine(node, node.name[:-1], self.load(target, key, names), value)
        self.store(target, key, value, names)
        return self.passed(value)

    def step(self, node: Node, names: Locals) -> int:
        target = node.parts[0]
        key = self.key(target, names)
        old = as_number(self.load(target, key, names))
        new = wrap(old + (1 if node.name == "++" else -1))
        self.store(target, key, new, names)
        return new if node.op == "prefix" else old

    def call(self, name: str, arguments: list[Value]) -> Value:
        chain = [
            each
            for each in self.program.functions
            if each.name == name and len(each.parameters) == len(arguments)
        ]
        if self.depth == DEEPEST_CALLS:
            raise Unspecified("calls that may pass MAXNESTING")
        self.depth += 1
        try:
            for function in sorted(chain, key=lambda each: each.priority):
                try:
                    self.execute(function.body, dict(zip(function.parameters, arguments)))
                    return b"" if function.kind is Kind.STRING else 0
                except Jump as jump:
                    if jump.op == "return":
                        return self.passed(jump.value)
            raise ScriptError(b"all functions exhausted")
        finally:
            self.depth -= 1

    def tapset(self, node: Node, arguments: list[Value]) -> Value:
        if node.name == "strlen":
            return len(as_text(self.capped(arguments[0])))
        texts = [certain(each) for each in arguments if isinstance(each, bytes)]
        if node.name == "tokenize":
            rest = (texts[0] or self.tokens).lstrip(texts[1])
            ends = [index for index, byte in enumerate(rest) if byte in texts[1]] + [len(rest)]
            self.tokens = rest[ends[0] + 1 :]
            return rest[: ends[0]]
        try:
            return self.passed(library.TAPSET[node.name](*arguments))
        except ScriptError:
            self.require_anchor(node)
            raise

    def search(self, node: Node, names: Locals) -> re.Match[bytes] | None:
        subject = certain(self.passed(self.value(node.parts[0], names)))
        return re.search(node.text.replace(b"$", b"\\Z"), subject, re.DOTALL)

    def formatted(self, node: Node, names: Locals) -> bytes:
        values = [self.value(part, names) for part in node.parts]
        return library.format_values(node.name, node.text, values, self.size)

    def number(self, node: Node, names: Locals) -> int:
        return as_number(self.value(node, names))

    def arguments(self, node: Node, names: Locals) -> list[Value]:
        return [self.passed(self.value(part, names)) for part in node.parts]

    def value(self, node: Node, names: Locals) -> Value:
        parts = node.parts
        match node.op:
            case "number" | "unforeseen":
                return node.number
            case "string":
                return self.bounded(node.text)
            case "nothing":
                return 1
            case "local" | "global":
                return self.load(node, self.key(node, names), names)
            case "unary":
                operand = self.number(parts[0], names)
                return {"-": wrap(-operand), "~": ~operand, "!": int(not operand)}[node.name]
            case "binary" if node.name in ("&&", "||"):
                truths = (self.number(part, names) for part in parts)
                return int(all(truths) if node.name == "&&" else any(truths))
            case "binary" if node.name in ("<<", ">>") and parts[1].op == "number":
                left = self.value(parts[0], names)
                return self.combine(node, node.name, left, max(parts[1].number, 0))
            case "binary":
                left = self.value(parts[0], names)
                return self.combine(node, node.name, left, self.value(parts[1], names))
            case "conditional":
                return self.value(parts[1 if self.number(parts[0], names) else 2], names)
            case "per hit":
                return self.value(parts[self.hit], names)
            case "assign":
                return self.assign(node, names)
            case "prefix" | "postfix":
                return self.step(node, names)
            case "call":
                return self.call(node.name, self.arguments(node, names))
            case "tapset":
                return self.tapset(node, self.arguments(node, names))
            case "format":
                text = self.formatted(node, names)
                if 0 in text:
                    return (
                        text[: text.index(0)] if text.index(0) < self.size else certain(Doubtful())
                    )
                return self.bounded(text)
            case "in":
                return int(bool(self.matching(node.name, parts, names)))
            case "extract":
                samples = self.samples(parts[0], names)
                if not samples and node.name not in ("@count", "@sum"):
                    self.require_anchor(node)
                return library.extract(node.name, samples)
            case "bucket":
                samples = self.samples(parts[0], names)
                counts = library.bucket_counts(self.shape(parts[0]), samples)
                index = self.number(parts[1], names)
                if not samples or not 0 <= index < len(counts):
                    raise Unspecified("a bucket that is not there")
                return counts[index]
            case "match":
                return int(bool(self.search(node, names)) == (node.name == "=~"))
            case "matched":
                found = self.search(node, names)
                return (found[node.number] or b"") if found else b"-"
        raise ValueError(node.op)

    def sort(self, node: Node) -> None:
        array, extractor = self.arrays[node.name], node.text[:-1].decode()

        def rank(key: Key) -> Key:
            if node.number > 0:
                return (key[node.number - 1],)
            if self.globals[node.name].kind is Kind.STATISTIC:
                return (library.extract(extractor or "@count", array[key].samples),)
            return (array[key].value,)

        order = sorted(array, key=rank, reverse=node.text.endswith(b"-"))
        self.arrays[node.name] = {key: array[key] for key in order}

    def foreach_rounds(self, node: Node, names: Locals) -> Iterator[None]:
        variables, value, pattern, limit, _ = node.parts
        most = max(self.number(limit, names), 0) if limit.op != "nothing" else None
        if node.number:
            self.sort(node)
        for key in self.matching(node.name, pattern.parts, names)[:most]:
            names.update(zip((each.name for each in variables.parts), key))
            if value.op != "nothing":
                names[value.name] = self.arrays[node.name][key].value
            yield

    def rounds(self, node: Node, names: Locals) -> Iterator[None]:
        """Does all that a loop does between runs of its body."""
        if node.op == "foreach":
            yield from self.foreach_rounds(node, names)
        elif node.op == "while":
            while self.number(node.parts[0], names):
                yield
        elif node.op == "for":
            self.value(node.parts[0], names)
            while self.number(node.parts[1], names):
                yield
                self.value(node.parts[2], names)
        else:
            if not self.samples(node.parts[1], names):
                raise Unspecified("the buckets of an empty statistic")
            for index in range(len(library.bucket_counts(self.shape(node.parts[1]), []))):
                names[node.parts[0].name] = index
                yield

    def loop(self, node: Node, names: Locals) -> None:
        for _ in self.rounds(node, names):
            try:
                self.execute(node.parts[-1], names)
            except Jump as jump:
                if jump.op == "break":
                    return
                if jump.op != "continue":
                    raise

    def delete(self, target: Node, names: Locals) -> None:
        if target.op == "local":
            names.pop(target.name, None)
            return
        for key in self.matching(target.name, target.parts, names):
            del self.arrays[target.name][key]

    def execute(self, node: Node, names: Locals) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise Unspecified("a program that runs too long")
        parts = node.parts
        match node.op:
            case "block":
                for part in parts:
                    self.execute(part, names)
            case "evaluate":
                self.value(parts[0], names)
            case "print":
                text = certain(self.formatted(node, names))  # which may print too
                self.phase.output += text
            case "histogram":
                table = library.histogram(self.shape(parts[0]), self.samples(parts[0], names))
                self.phase.output += table
            case "if":
                self.execute(parts[1 if self.number(parts[0], names) else 2], names)
            case "for" | "while" | "foreach" | "buckets":
                self.loop(node, names)
            case "try":
                try:
                    self.execute(parts[0], names)
                except ScriptError as error:
                    if parts[1].op != "nothing":
                        self.store(parts[1], (), error.message, names)
                    self.execute(parts[2], names)
            case "error":
                raise ScriptError(certain(self.arguments(node, names)[0]))
            case "delete":
                self.delete(parts[0], names)
            case "return":
                raise Jump(node.op, self.value(parts[0], names))
            case _:
                raise Jump(node.op)

    def run(self, body: Node, times: int = 1) -> Phase:
        self.phase = Phase()
        for self.hit in range(times):
            self.tokens = b""
            try:
                self.execute(body, {})
            except ScriptError as error:
                self.phase.errors.append(error.message)
            except Jump as jump:
                if jump.op != "next":
                    raise Unspecified(f"{jump.op} out of place") from jump
        return self.phase


def evaluate(program: Program) -> list[Phase]:
    """What the setup, the handler and the report each give."""
    evaluator = Evaluator(program)
    return [
        evaluator.run(tree.with_locals_shown(program.setup, program.string_size)),
        evaluator.run(tree.with_locals_shown(program.handler, program.string_size), program.hits),
        evaluator.run(tree.report(program)),
    ]
