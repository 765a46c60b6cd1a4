"""Random statements, functions, globals and whole programs, each decided by its seed."""

from __future__ import annotations

from dataclasses import replace

import tree
from evaluate import evaluate
from expressions import EXTRACTORS, WORDS, Callee, Expressions, Maker, Scope
from library import Unspecified
from tree import Function, Global, Kind, Node, Program, binary, block, local, number, statement

# Each feature, and how likely a program is to use it.
FEATURES = {
    "strings": 0.7,
    "loops": 0.6,
    "functions": 0.5,
    "arrays": 0.6,
    "statistics": 0.4,
    "errors": 0.4,
    "nested changes": 0.4,
    "wildcards": 0.3,
    "foreach": 0.2,
    "many locals": 0.15,
    "mutual recursion": 0.25,
    "deep expressions": 0.2,
    "sites": 0.4,
}
SHORT_SHARE = 0.25
STRING_FEATURES = {"long strings": 0.4, "sprintf": 0.6, "tapset": 0.4, "regex": 0.2}


class Generator(Expressions):
    def __init__(self, seed: int, string_size: int) -> None:
        super().__init__(seed, string_size)
        self.seed = seed
        self.is_short = self.chance(SHORT_SHARE)
        scale = 0.6 if self.is_short else 1
        self.features = {name for name, share in FEATURES.items() if self.chance(share * scale)}
        if "strings" in self.features:
            self.features |= {name for name, share in STRING_FEATURES.items() if self.chance(share)}

    def print_statement(self) -> Node:
        name, text, arguments = self.printing("", 3)
        return Node("print", Kind.STATEMENT, arguments, name, text=text)

    def evaluation(self, expression: Node | None) -> Node | None:
        return expression and statement("evaluate", expression)

    def extend_report(self) -> Node:
        value = self.expression(Kind.STRING, 2)
        if self.chance(0.7):
            value = Node("format", Kind.STRING, (value,), "sprintf", text=b"%.20s;")
        return tree.assign(local(tree.REPORT_LOCAL), ".=", value)

    def risk(self) -> Node | None:
        """A statement that may well raise an error."""
        small = self.small(2, 1)
        value = self.pick(
            [
                (
                    3,
                    "",
                    lambda: binary(self.expression(Kind.LONG, 2), self.random.choice("/%"), small),
                ),
                (
                    1,
                    "tapset",
                    lambda: Node("tapset", Kind.LONG, (self.leaf(Kind.STRING), small), "stringat"),
                ),
                (2, "statistics", self.unguarded_extraction),
            ]
        )
        value = binary(self.expression(Kind.LONG, 1), "+", value)
        target = self.global_value(Kind.LONG, 1, "overwrite") if self.chance(0.4) else None
        return tree.assign(target, "=", value) if target else tree.printf(b"risked %d\n", value)

    def unguarded_extraction(self) -> Node | None:
        statistic = self.global_value(Kind.STATISTIC, 1)
        return statistic and tree.extract(self.random.choice(EXTRACTORS), statistic)

    def error(self) -> Node:
        message = tree.string(b"trouble")
        if "sprintf" in self.features:
            message = Node(
                "format", Kind.STRING, (self.leaf(Kind.LONG),), "sprintf", text=b"bad %d"
            )
        return statement("if", self.condition(2), statement("error", message), block())

    def jump(self) -> Node | None:
        jumps = [statement("break"), statement("continue")] * 2 * bool(self.scope.loop_depth)
        if self.scope.function:
            jumps.append(statement("return", self.expression(self.scope.function.kind, 2)))
        if self.scope.may_leave and self.chance(0.3):
            jumps.append(statement("next"))
        return (
            statement("if", self.condition(2), self.random.choice(jumps), block())
            if jumps
            else None
        )

    def deletion(self) -> Node | None:
        variable = self.choose_global(lambda _: True, "change")
        if not variable or self.chance(0.1):
            target = self.local_value(self.any_kind(), self.scope.variables)
            return target and statement("delete", tree.place(target))
        keys = self.keys(variable, 2, "wildcards" in self.features) if self.chance(0.8) else ()
        return statement("delete", Node("global", Kind.FIXED, keys, variable.name))

    def loop_body(self, depth: int, counters: list[str], array: str = "") -> Node:
        outer = self.scope
        self.scope = replace(
            outer,
            counters=outer.counters + counters,
            looped=outer.looped + [array] * bool(array),
            loop_depth=outer.loop_depth + 1,
        )
        body = self.statements(depth - 1, 3)
        self.scope = outer
        return body

    def counted_loop(self, depth: int) -> Node:
        counter = local(f"i{self.scope.loop_depth}")
        start = tree.assignment(counter, "=", number(0))
        advance = Node("postfix", Kind.LONG, (tree.place(counter),), "++")
        bound = self.small(2, 7 if not self.scope.loop_depth else 3)
        body = self.loop_body(depth, [counter.name])
        if self.chance(0.7):
            return statement("for", start, binary(counter, "<", bound), advance, body)
        return block(
            statement("evaluate", start), statement("while", binary(advance, "<", bound), body)
        )

    def token_loop(self) -> Node:
        def token_from(text: Node) -> Node:
            return tree.assignment(
                token, "=", Node("tapset", Kind.STRING, (text, delimiters), "tokenize")
            )

        token, delimiters = local("t"), tree.string(self.random.choice((b",", b" ,", b"b2")))
        text = binary(
            self.expression(Kind.STRING, 1), ".", tree.string(self.random.choice(WORDS[1:]))
        )
        more = binary(token, "!=", tree.string(b""))
        body = tree.printf(b"token %s\n", token)
        return statement("for", token_from(text), more, token_from(tree.string(b"")), body)

    def sort_order(self, loop: Node, variable: Global) -> Node:
        """A sort changes the array, so none happens inside a loop over it."""
        if self.chance(0.4) or variable.name in self.scope.looped:
            return loop
        self.scope.changes.add(variable.name)
        position, order = self.random.randint(-1, len(variable.keys)) or -1, self.random.choice(
            "+-"
        )
        if position < 0 and variable.kind is Kind.STATISTIC:
            order = self.random.choice(("", *EXTRACTORS[:5])) + order
        return replace(loop, number=position, text=order.encode())

    def foreach(self, depth: int) -> Node | None:
        def named(kind: Kind, letters: str, position: int) -> Node:
            return tree.place(
                local(f"{letters[kind is Kind.STRING]}{self.scope.loop_depth}{position}")
            )

        variable = self.choose_global(lambda each: bool(each.keys), "read")
        if not variable:
            return None
        keys = [named(kind, "kw", position) for position, kind in enumerate(variable.keys)]
        binds = variable.kind is not Kind.STATISTIC and self.chance(0.3)
        value = named(variable.kind, "vt", 9) if binds else tree.NOTHING
        pattern = self.keys(variable, 0, True) if self.chance(0.3) else ()
        if any(node.op not in ("wildcard", "number", "string") for node in pattern):
            pattern = tuple(
                each if each.op in ("number", "string") else tree.WILDCARD for each in pattern
            )
        limit = self.leaf(Kind.LONG) if self.chance(0.3) else tree.NOTHING
        names = [each.name for each in (*keys, value) if each.name]
        body = self.loop_body(depth, names, variable.name)
        if self.chance(0.6):
            body = block(tree.show("at", list(map(local, names)), self.string_size), body)
        parts = (tree.group(*keys), value, tree.group(*pattern), limit, body)
        return self.sort_order(statement("foreach", *parts, name=variable.name), variable)

    def histogram(self) -> Node | None:
        variable = self.choose_global(lambda each: each.histogram is not None, "read")
        if not variable:
            return None
        keys = tuple(tree.empty_value(kind) for kind in variable.keys)
        statistic = Node("global", Kind.FIXED, keys, variable.name)
        if self.chance(0.6):
            return statement("histogram", statistic, name=self.random.choice(("print", "println")))
        index = local("i9")
        count = Node("bucket", Kind.LONG, (statistic, index))
        row = statement("if", count, tree.printf(b"bucket %d: %d\n", index, count), block())
        loop = statement("buckets", tree.place(index), statistic, row)
        return statement("if", tree.extract("@count", statistic), loop, block())

    def attempt(self, depth: int) -> Node:
        body = block(
            self.statements(depth - 1, 2), self.risk() or block(), self.statements(depth - 1, 2)
        )
        if "strings" not in self.features or self.chance(0.3):
            return statement("try", body, tree.NOTHING, self.statements(depth - 1, 2))
        recovery = block(tree.printf(b"caught %s\n", local("e")), self.statements(depth - 1, 1))
        return statement("try", body, tree.place(local("e")), recovery)

    def branch(self, depth: int) -> Node:
        condition, taken = self.condition(2), self.statements(depth - 1, 3)
        return statement(
            "if", condition, taken, self.statements(depth - 1, 2) if self.chance(0.5) else block()
        )

    def statement(self, depth: int) -> Node:
        choices: list[tuple[float, str, Maker]] = [
            (10, "", lambda: self.evaluation(self.change(self.any_kind(), 3, is_statement=True))),
            (3, "", self.print_statement),
            (4, "statistics", lambda: self.evaluation(self.sample(2))),
            (1, "", self.deletion),
            (1.5, "", self.jump),
            (0.3, "errors", self.risk),
            (0.5, "errors", self.error),
            (0 if self.scope.function else 1, "long strings", self.extend_report),
            (0.4, "tapset", self.token_loop),
            (1, "foreach", self.histogram),
        ]
        if depth > 0:
            choices += [
                (3, "", lambda: self.branch(depth)),
                (3, "loops", lambda: self.counted_loop(depth)),
                (3, "foreach", lambda: self.foreach(depth)),
                (2, "errors", lambda: self.attempt(depth)),
            ]
        return self.pick(choices)

    def statements(self, depth: int, most: int, least: int = 1) -> Node:
        return block(*(self.statement(depth) for _ in range(self.random.randint(least, most))))

    def new_locals(self, most: int) -> list[str]:
        return [
            f"{'s' if self.any_kind() is Kind.STRING else 'n'}{index}"
            for index in range(self.random.randint(1, most))
        ]

    def new_global(self, index: int) -> Global:
        kind = (
            Kind.STATISTIC
            if "statistics" in self.features and self.chance(0.5)
            else self.any_kind()
        )
        variable = Global(f"g{index}", kind)
        if kind is Kind.STATISTIC:
            low, step = self.random.randint(-20, 20), self.random.choice((1, 7, 100))
            linear = (low, low + step * self.random.randint(1, 9) + self.random.randint(0, 3), step)
            variable = replace(
                variable,
                extractors=tuple(each for each in EXTRACTORS[1:] if self.chance(0.5)),
                histogram=self.random.choice((None, None, (), linear)),
            )
        if "arrays" in self.features and self.chance(0.6):
            count = self.random.choice((1, 1, 1, 2, 2, 3, 9))
            variable = replace(variable, keys=tuple(self.any_kind() for _ in range(count)))
            if self.chance(0.4):
                wraps = "errors" not in self.features or self.chance(0.5)
                variable = replace(variable, capacity=self.random.randint(1, 4), wraps=wraps)
        elif kind is not Kind.STATISTIC and self.chance(0.5):
            variable = replace(variable, initial=self.literal(kind))
        return variable

    def new_function(self, callee: Callee, is_last: bool) -> Function:
        variables = [name for name in callee.parameters if name != "d"]
        self.scope = Scope(
            variables + [name + "0" for name in self.new_locals(2)],
            callee,
            may_leave=not is_last,
            has_hits=True,
            counters=["d"] * ("d" in callee.parameters),
            changes=callee.changes,
        )
        body = [self.statements(2, 3, least=0)]
        if not is_last:
            body.append(statement("if", self.condition(1), statement("next"), block()))
        if self.chance(0.9):
            body.append(statement("return", self.expression(callee.kind, 3)))
        return Function(
            callee.name,
            callee.kind,
            callee.parameters,
            block(*body),
            priority=2 if is_last and self.chance(0.5) else 0,
            assigns_locals=self.chance(0.5),
        )

    def new_callees(self) -> list[Callee]:
        callees: list[Callee] = []
        for index in range(self.random.randint(1, 3) if "functions" in self.features else 0):
            parameters = ("d",) * self.chance(0.4) + tuple(self.new_locals(4)[1:])
            overloads = index == 1 and len(callees[0].parameters) != len(parameters)
            callees.append(Callee(f"f{index - overloads}", self.any_kind(), parameters))
        if "mutual recursion" in self.features:
            for callee in callees:
                callee.parameters = ("d", *(name for name in callee.parameters if name != "d"))
                callee.name, callee.changes = f"m{len(self.partners)}", callees[0].changes
                self.partners.append(callee)
        return callees

    def new_functions(self) -> list[Function]:
        functions: list[Function] = []
        for callee in self.new_callees():
            chain = [self.new_function(callee, False)] if self.chance(0.25) else []
            chain.append(self.new_function(callee, True))
            # With a priority of its own, the last may come first in the source.
            functions += reversed(chain) if chain[-1].priority else chain
            self.callees.append(callee)
        return functions

    def new_setup(self) -> Node:
        self.scope = Scope([])
        changes = (
            self.sample(1) if self.chance(0.3) else self.change(self.any_kind(), 1)
            for _ in range(self.random.choice((0, 4, 12)))
        )
        return block(*(statement("evaluate", each) for each in changes if each))

    def new_handler(self) -> Node:
        self.scope = Scope(
            self.new_locals(16 if "many locals" in self.features else 4), has_hits=True
        )
        start = [
            tree.assign(local(name), "=", self.expression(tree.local_kind(name), 1))
            for name in self.scope.variables
            if self.chance(0.7)
        ]
        # An array that the handler reads is in the kernel, so it overflows at once.
        for variable in self.globals:
            if variable.capacity and not variable.wraps:
                keys = tuple(map(tree.empty_value, variable.keys))
                start.append(tree.printf(b"has %d\n", Node("in", Kind.LONG, keys, variable.name)))
        return block(
            *start, self.statements(2, 3) if self.is_short else self.statements(3, 8, least=3)
        )

    def program(self) -> Program:
        self.globals = [self.new_global(index) for index in range(self.random.randint(0, 4))]
        setup = self.new_setup()
        for variable in self.globals:
            if (variable.wraps or not variable.capacity) and self.chance(0.3):
                adds = variable.kind is Kind.STATISTIC or (
                    variable.kind is Kind.LONG and self.chance(0.7)
                )
                self.only[variable.name] = "add" if adds else "overwrite"
        functions = tuple(self.new_functions())
        program = Program(
            self.seed,
            self.string_size,
            setup,
            self.new_handler(),
            1,
            tuple(self.globals),
            functions,
        )
        hits = 1 if self.chance(0.6) else 2
        return replace(program, hits=hits, is_short=self.is_short)


def string_size_for(seed: int) -> int:
    """MAXSTRINGLEN.  It changes every 20 seeds, so that a batch can share it."""
    return (64, 64, 64, 128, 64, 64, 43, 64, 512, 64, 64, 4096)[seed // 20 % 12]


def generate(seed: int) -> Program:
    """The first program drawn from SEED that the language gives a definite meaning."""
    attempt = 0
    while True:
        program = replace(
            Generator(seed << 16 | attempt, string_size_for(seed)).program(), seed=seed
        )
        try:
            evaluate(program)
            return program
        except Unspecified:
            attempt += 1
