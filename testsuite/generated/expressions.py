"""Random expressions.  Each program draws its own few features, so that some are as plain as real
handlers, and rare combinations come up often."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field

import library
import tree
from tree import Global, Kind, Node, binary, number, string

POWERS = [sign << power for sign in (1, -1) for power in (6, 7, 8, 16, 31, 32, 62, 63)]
EDGES = [library.wrap(power + nudge) for power in POWERS for nudge in (-1, 0, 1)]
WORDS = b'|a|b|ab|abc|a b|12|-7|0x1f|017|a,b,,c|1234567|12345678|%s%d|\xc3\xa9\xff|\t"\\'.split(
    b"|"
)
# For these, the first match by Perl's rules is also POSIX's longest.
PATTERNS = [
    (b"^a", 0),
    (b"b$", 0),
    (b"(a+)(b*)", 2),
    (b"([0-9]+)", 1),
    (b"^(.*),(.*)$", 2),
    (b"(x)|[^a-c]", 1),
    (b"^-?[0-9]{2,3}", 0),
    (b"(ab|c)+", 1),
]
EXTRACTORS = ("@count", "@sum", "@min", "@max", "@avg", "@variance")
TAPSET_SIGNATURES = {
    Kind.LONG: ["strlen s", "strlen s", "isinstr s s", "strpos s s", "strtol s base", "isdigit s"],
    Kind.STRING: [
        "substr s n n",
        "str_replace s s s",
        "text_str s",
        "text_strn s n n",
        "string_quoted s",
    ],
}

Maker = Callable[[], Node | None]


@dataclass
class Callee:
    name: str
    kind: Kind
    parameters: tuple[str, ...]
    changes: set[str] = field(default_factory=set)  # the globals that a call may change


@dataclass
class Scope:
    """What is known about the body being generated."""

    variables: list[str]  # locals that anything may assign
    function: Callee | None = None
    may_leave: bool = True  # with `next`
    has_hits: bool = False  # it runs for the handler's sake, unlike the setup
    counters: list[str] = field(default_factory=list)  # locals to read only
    looped: list[str] = field(default_factory=list)  # arrays in the middle of a foreach
    loop_depth: int = 0
    changes: set[str] = field(default_factory=set)


class Expressions:
    def __init__(self, seed: int, string_size: int) -> None:
        self.random = random.Random(seed)
        self.string_size = string_size
        self.features: set[str] = set()
        self.globals: list[Global] = []
        # Kernel handlers treat a global that they only add to, or only overwrite, specially.
        self.only: dict[str, str] = {}
        self.callees: list[Callee] = []  # those already written
        self.partners: list[Callee] = []  # those that may all call each other
        self.scope = Scope([])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, choices: list[tuple[float, str, Maker]]) -> Node:
        """Tries makers by weight, among those whose feature is on, until one gives a node."""
        usable = [each for each in choices if not each[1] or each[1] in self.features]
        weights = [each[0] for each in usable]
        while True:
            node = self.random.choices(usable, weights)[0][2]()
            if node:
                return node

    def any_kind(self) -> Kind:
        return Kind.STRING if "strings" in self.features and self.chance(0.4) else Kind.LONG

    def integer(self) -> int:
        if self.chance(0.75):
            return self.random.randint(-3, 12)
        if self.chance(0.6):
            return self.random.choice(EDGES)
        return library.wrap(self.random.getrandbits(self.random.choice((12, 33, 64))))

    def literal(self, kind: Kind) -> Node:
        if kind is Kind.LONG:
            return number(self.integer())
        if "long strings" in self.features and self.chance(0.3):
            length = min(self.string_size, 600) // self.random.choice((1, 1, 2))
            length += self.random.randint(-4, 2)
            return string((b"abcdefgh" * length)[:length] + self.random.choice(WORDS)[:1])
        return string(self.random.choice(WORDS))

    def small(self, depth: int, mask: int = 3) -> Node:
        if self.chance(0.5):
            return number(self.random.randint(0, mask))
        return binary(self.expression(Kind.LONG, depth - 1), "&", number(mask))

    def keys(self, variable: Global, depth: int, wildcards: bool = False) -> tuple[Node, ...]:
        def key(kind: Kind) -> Node:
            if wildcards and self.chance(0.5):
                return tree.WILDCARD
            if self.chance(0.3):
                return self.expression(kind, depth - 1)
            if kind is Kind.STRING:
                return string(self.random.choice(WORDS[:4]))
            return self.small(depth - 1, 3 if len(variable.keys) < 3 else 1)

        return tuple(map(key, variable.keys))

    def choose_global(self, wanted: Callable[[Global], bool], use: str) -> Global | None:
        """USE is "read", "add", "overwrite" or "change"."""
        candidates = [
            each
            for each in self.globals
            if wanted(each)
            and self.only.get(each.name, use) == use
            and (use == "read" or each.name not in self.scope.looped)
        ]
        if not candidates:
            return None
        variable = self.random.choice(candidates)
        if use != "read":
            self.scope.changes.add(variable.name)
        return variable

    def global_value(self, kind: Kind, depth: int, use: str = "read") -> Node | None:
        variable = self.choose_global(
            lambda each: each.kind is kind and (depth > 0 or not each.keys), use
        )
        return Node("global", kind, self.keys(variable, depth), variable.name) if variable else None

    def local_value(self, kind: Kind, names: list[str]) -> Node | None:
        names = [name for name in names if tree.local_kind(name) is kind]
        return tree.local(self.random.choice(names)) if names else None

    def target(self, kind: Kind, depth: int, use: str) -> Node | None:
        if self.chance(0.5):
            return self.global_value(kind, depth, use)
        return self.local_value(kind, self.scope.variables)

    def per_hit(self, kind: Kind) -> Node:
        """A value that depends on the probe point, as those of a wildcard's handlers do."""
        return Node("per hit", kind, (self.literal(kind), self.literal(kind)))

    def leaf(self, kind: Kind) -> Node:
        return self.pick(
            [
                (3, "", lambda: self.literal(kind)),
                (5, "", lambda: self.local_value(kind, self.scope.variables + self.scope.counters)),
                (2, "", lambda: self.global_value(kind, 0)),
                (3 * self.scope.has_hits, "sites", lambda: self.per_hit(kind)),
                (kind is Kind.LONG, "", lambda: Node("unforeseen", kind, number=self.integer())),
            ]
        )

    def divisor(self, depth: int) -> Node:
        if self.chance(0.4):
            return number(self.integer() or -1)
        return binary(self.expression(Kind.LONG, depth - 1), "|", number(1))

    def arithmetic(self, depth: int) -> Node:
        operator = self.random.choice([*library.ARITHMETIC, "+", "-", "&&", "||"])
        left = self.expression(Kind.LONG, depth - 1)
        if operator in "/%":
            return binary(left, operator, self.divisor(depth))
        return binary(left, operator, self.expression(Kind.LONG, depth - 1))

    def comparison(self, depth: int) -> Node:
        kind, operator = self.any_kind(), self.random.choice(list(library.COMPARISONS))
        return binary(self.expression(kind, depth - 1), operator, self.expression(kind, depth - 1))

    def condition(self, depth: int) -> Node:
        return self.comparison(depth) if self.chance(0.6) else self.expression(Kind.LONG, depth)

    def change(self, kind: Kind, depth: int, is_statement: bool = False) -> Node | None:
        """An assignment or increment.  Its value reads the target, unless it is a statement."""
        operators = ["=", "=", ".="]
        if kind is Kind.LONG:
            operators = ["="] * 6 + "+= += -= ++ ++ -- *= /= %= <<= >>= &= |= ^=".split()
        operator = self.random.choice(operators)
        use = "overwrite" if operator == "=" else "add" if operator[0] in "+-" else "change"
        target = self.target(kind, depth, use if is_statement else "change")
        if not target:
            return None
        if operator in ("++", "--"):
            return Node(
                self.random.choice(("prefix", "postfix")), kind, (tree.place(target),), operator
            )
        value = self.divisor(depth) if operator[0] in "/%" else self.expression(kind, depth - 1)
        return tree.assignment(target, operator, value)

    def sample(self, depth: int) -> Node | None:
        target = self.global_value(Kind.STATISTIC, depth, "add")
        if not target:
            return None
        value = self.expression(Kind.LONG, depth - 1)
        return tree.assignment(
            target, "<<<", value if self.chance(0.2) else binary(value, "%", number(1000))
        )

    def budget(self, depth: int) -> Node:
        return number(0) if self.partners and self.scope.function else self.small(depth)

    def call(self, kind: Kind, depth: int) -> Node | None:
        callees = [
            each
            for each in self.callees
            if each.kind is kind and not each.changes.intersection(self.scope.looped)
            # What partners change is not all known until the last has been written.
            and not (self.partners and self.scope.function and self.scope.looped)
        ]
        if not callees:
            return None
        callee = self.random.choice(callees)
        self.scope.changes |= callee.changes
        arguments = tuple(
            self.budget(depth) if name == "d" else self.expression(tree.local_kind(name), depth - 1)
            for name in callee.parameters
        )
        return Node("call", kind, arguments, callee.name)

    def recursion(self, kind: Kind, depth: int) -> Node | None:
        """A function whose first parameter is `d` may call itself or a partner while that is positive."""
        caller, budget = self.scope.function, tree.local("d")
        if not caller or "d" not in caller.parameters or self.scope.looped:
            return None
        callee = self.random.choice([caller, *self.partners])
        if callee.kind is not kind:
            return None
        others = (
            self.expression(tree.local_kind(name), depth - 1) for name in callee.parameters[1:]
        )
        call = Node("call", kind, (binary(budget, "-", number(1)), *others), callee.name)
        return Node("conditional", kind, (binary(budget, ">", number(0)), call, self.leaf(kind)))

    def tapset(self, kind: Kind, depth: int) -> Node:
        def argument(role: str) -> Node:
            if role == "base":
                return number(self.random.choice((0, 2, 8, 10, 16, 36)))
            if role == "n":
                return self.small(depth, 15) if self.chance(0.8) else self.leaf(Kind.LONG)
            return self.expression(Kind.STRING, depth - 1)

        name, *roles = self.random.choice(TAPSET_SIGNATURES[kind]).split()
        return Node("tapset", kind, tuple(map(argument, roles)), name)

    def conversion(self, depth: int) -> tuple[str, list[Node]]:
        def amount(least: int) -> str:
            if self.chance(0.2):
                arguments.append(self.small(depth, 15))
                return "*"
            return str(self.random.choice((least, 2, 5, 9, 24, 40)))

        arguments: list[Node] = []
        kind = self.any_kind()
        letter = "s" if kind is Kind.STRING else self.random.choice("ddddiuoxXpc")
        text = "%"
        if self.chance(0.5):
            text += self.random.choice(["", "-"] + list({"s": "", "c": "#"}.get(letter, "0+ #")))
            text += amount(1) if self.chance(0.7) else ""
            text += "." + amount(0) if letter != "c" and self.chance(0.3) else ""
        value = self.expression(kind, depth - 1)
        if letter == "c" and self.chance(0.9):
            value = binary(value, "|", number(0x40))
        return text + letter, [*arguments, value]

    def printing(self, prefix: str, depth: int) -> tuple[str, bytes, tuple[Node, ...]]:
        """The name, format or delimiter, and arguments for a call in the print or sprint family."""
        count = self.random.randint(1, 3)
        if self.chance(0.7):
            conversions = [self.conversion(depth) for _ in range(count)]
            glue = self.random.choice(("", " ", "|", "%%"))
            template = glue.join(text for text, _ in conversions) + ("" if prefix else "\n")
            arguments = tuple(each for _, some in conversions for each in some)
            return prefix + "printf", template.encode(), arguments
        name = self.random.choice(("print", "println", "printd", "printdln"))
        delimited = "d" in name
        arguments = tuple(
            self.expression(self.any_kind(), depth - 1) for _ in range(count + delimited)
        )
        return prefix + name, self.random.choice((b", ", b"%")) if delimited else b"", arguments

    def formatting(self, depth: int) -> Node:
        name, text, arguments = self.printing("s", depth)
        return Node("format", Kind.STRING, arguments, name, text=text)

    def matching(self, kind: Kind, depth: int) -> Node:
        pattern, groups = self.random.choice(PATTERNS)
        subject = (self.expression(Kind.STRING, depth - 1),)
        if kind is Kind.LONG:
            return Node("match", kind, subject, self.random.choice(("=~", "!~")), text=pattern)
        return Node("matched", kind, subject, number=self.random.randint(0, groups), text=pattern)

    def membership(self, depth: int) -> Node | None:
        variable = self.choose_global(lambda each: bool(each.keys), "read")
        wildcards = "wildcards" in self.features and self.chance(0.5)
        if not variable:
            return None
        return Node("in", Kind.LONG, self.keys(variable, depth, wildcards), variable.name)

    def extraction(self, depth: int) -> Node | None:
        statistic = self.global_value(Kind.STATISTIC, min(depth, 1))
        if not statistic:
            return None
        value = tree.extract(self.random.choice(EXTRACTORS), statistic)
        shape = next(each.histogram for each in self.globals if each.name == statistic.name)
        if shape is not None and self.chance(0.3):
            index = binary(self.small(depth), "+", number(0 if shape else 63))
            value = Node("bucket", Kind.LONG, (tree.place(statistic), index))
        if value.name in ("@count", "@sum"):
            return value
        return Node("conditional", Kind.LONG, (tree.extract("@count", statistic), value, number(0)))

    def crowd(self, kind: Kind) -> Node:
        """Leans right, so that more values are waiting than there are registers."""
        value = self.expression(kind, 2)
        for _ in range(self.random.randint(3, 14)):
            operator = "." if kind is Kind.STRING else self.random.choice("+-^")
            value = binary(self.expression(kind, 1), operator, value)
        return value

    def expression(self, kind: Kind, depth: int) -> Node:
        if depth == 3 and "deep expressions" in self.features and self.chance(0.3):
            return self.crowd(kind)
        if depth <= 0 or self.chance(0.2):
            return self.leaf(kind)

        def operand() -> Node:
            return self.expression(kind, depth - 1)

        choices: list[tuple[float, str, Maker]] = [
            (
                1,
                "",
                lambda: Node(
                    "conditional", kind, (self.condition(depth - 1), operand(), operand())
                ),
            ),
            (2, "", lambda: self.global_value(kind, depth)),
            (1.5, "nested changes", lambda: self.change(kind, depth)),
            (3, "", lambda: self.call(kind, depth)),
            (3, "", lambda: self.recursion(kind, depth)),
            (2, "tapset", lambda: self.tapset(kind, depth)),
            (1, "regex", lambda: self.matching(kind, depth)),
        ]
        if kind is Kind.STRING:
            return self.pick(
                [
                    *choices,
                    (4, "", lambda: binary(operand(), ".", operand())),
                    (3, "sprintf", lambda: self.formatting(depth)),
                ]
            )
        return self.pick(
            [
                *choices,
                (8, "", lambda: self.arithmetic(depth)),
                (2, "", lambda: self.comparison(depth)),
                (1, "", lambda: Node("unary", kind, (operand(),), self.random.choice("-~!"))),
                (1, "", lambda: self.membership(depth)),
                (2, "statistics", lambda: self.extraction(depth)),
            ]
        )
