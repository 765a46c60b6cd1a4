"""Random expressions and statements.  Each is made as text, together with what it does."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from events import KEYS, NAMES, indent
from model import Break, Key, Next, Raised, State, divide, extract, remainder, wrap

EXTRACTORS = ("@count", "@sum", "@min", "@max", "@avg", "@variance")
EMPTY: dict[str, Any] = {"number": 0, "text": "", "statistic": ()}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "^": operator.xor, "&": operator.and_}
COMPARISONS = {"<": operator.lt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}


@dataclass(frozen=True)
class Phrase:
    text: str
    run: Callable[[State], Any]


@dataclass(frozen=True)
class Global:
    name: str
    kind: str  # of EMPTY
    keys: tuple[str, ...]  # "number", "text" or "stack"
    wraps_at: int
    events_may: tuple[str, ...]  # "read", "add", "store", "delete": this decides how it is shared


@dataclass(frozen=True)
class Scope:
    has_event: bool
    variables: tuple[tuple[str, str], ...] = ()  # of the enclosing loops, with their kinds
    looped: tuple[str, ...] = ()
    is_trying: bool = False


def literal(value: int | str) -> Phrase:
    return Phrase(f'"{value}"' if isinstance(value, str) else str(value), lambda _: value)


def local(name: str) -> Phrase:
    return Phrase(name, lambda state: state.locals.get(name, 0))


def combine(template: str, action: Callable[..., Any], *parts: Phrase) -> Phrase:
    return Phrase(
        template.format(*(part.text for part in parts)),
        lambda state: action(*(part.run(state) for part in parts)),
    )


def block(*statements: Phrase) -> Phrase:
    return Phrase(
        "\n".join(each.text for each in statements),
        lambda state: [each.run(state) for each in statements],
    )


def guarded(condition: Phrase, body: Phrase) -> Phrase:
    return Phrase(
        f"if ({condition.text}) {{\n{indent(body.text)}}}",
        lambda state: condition.run(state) and body.run(state),
    )


def leaving(text: str, how: type[Exception]) -> Phrase:
    def run(_: State) -> None:
        raise how

    return Phrase(text, run)


def key_of(*parts: Phrase) -> Phrase:
    return combine("[" + ", ".join(["{}"] * len(parts)) + "]" if parts else "", lambda *all: all, *parts)


def read(variable: Global, key: Phrase) -> Phrase:
    empty = EMPTY[variable.kind]
    return Phrase(
        variable.name + key.text,
        lambda state: state.tables[variable.name].values.get(key.run(state), empty),
    )


def extraction(extractor: str, statistic: Phrase) -> Phrase:
    template = "@percentile({}, 50)" if extractor == "@percentile" else extractor + "({})"
    return combine(template, lambda samples: extract(extractor, samples), statistic)


def change(variable: Global, key: Phrase, sign: str, value: Phrase) -> Phrase:
    def run(state: State) -> None:
        table, where, new = state.tables[variable.name], key.run(state), value.run(state)
        old = table.values.get(where, EMPTY[variable.kind])
        table.store(where, new if sign == "=" else (*old, new) if sign == "<<<" else wrap(old + new))

    return Phrase(f"{variable.name}{key.text} {sign} {value.text};", run)


def printing(number: int, label: str, *values: tuple[Phrase, str]) -> Phrase:
    conversions = "".join(" %d" if kind == "number" else " %s" for _, kind in values)
    arguments = "".join(f", {value.text}" for value, _ in values)
    return Phrase(
        f'printf("{number} {label}{conversions}\\n"{arguments});',
        lambda state: state.output.append(
            " ".join([label, *(str(value.run(state)) for value, _ in values)])
        ),
    )


WILDCARD = Phrase("*", lambda _: None)


class Writer:
    def __init__(
        self, source: random.Random, number: int, features: set[str], variables: list[Global]
    ) -> None:
        self.random, self.number, self.features, self.globals = source, number, features, variables
        self.labels = 0

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def label(self, letter: str) -> str:
        self.labels += 1
        return f"{letter}{self.labels}"

    def choose(self, scope: Scope, use: str, *kinds: str) -> Global | None:
        has_stack = scope.has_event or any(kind == "stack" for _, kind in scope.variables)
        candidates = [
            each
            for each in self.globals
            if each.kind in kinds
            and (use in each.events_may or not scope.has_event)
            and (use == "read" or each.name not in scope.looped)
            and (has_stack or "stack" not in each.keys)
        ]
        return self.random.choice(candidates) if candidates else None

    def simple(self, scope: Scope, kind: str) -> Phrase:
        """One of few values, so that keys meet.  It reads no global."""
        bound = [name for name, each in scope.variables if each == kind]
        if bound and (self.chance(0.6) or (kind == "stack" and not scope.has_event)):
            return local(self.random.choice(bound))
        if kind == "stack":
            return Phrase("ubacktrace()", lambda state: (state.event.point, state.event.caller))
        if not scope.has_event or self.chance(0.2):
            words = ("", "1", "2", *NAMES)
            return literal(self.random.choice(words) if kind == "text" else self.random.randrange(KEYS))
        if kind == "text" and "names" in self.features and self.chance(0.6):
            return Phrase("usymname(code)", lambda state: state.event.name)
        if kind == "text":
            return Phrase("sprint(key)", lambda state: str(state.event.key))
        if self.chance(0.7):
            return Phrase("key", lambda state: state.event.key)
        return Phrase("(value & 3)", lambda state: state.event.value & 3)

    def key(self, scope: Scope, variable: Global, wildcards: float = 0) -> Phrase:
        return key_of(
            *(WILDCARD if self.chance(wildcards) else self.simple(scope, each) for each in variable.keys)
        )

    def text(self, scope: Scope) -> Phrase:
        variable = self.choose(scope, "read", "text")
        if variable and self.chance(0.5):
            return read(variable, self.key(scope, variable))
        return self.simple(scope, "text")

    def number_from(self, scope: Scope, variable: Global, key: Phrase) -> Phrase:
        value = read(variable, key)
        if variable.kind != "statistic":
            return value
        extractor = self.random.choice((*EXTRACTORS, *["@percentile"] * (not variable.wraps_at)))
        risky = extraction(extractor, value)
        if scope.is_trying:
            return risky
        count = extraction("@count", value)
        return Phrase(
            f"({count.text} ? {risky.text} : 0)", lambda state: count.run(state) and risky.run(state)
        )

    def value(self, scope: Scope, depth: int = 2) -> Phrase:
        if depth and self.chance(0.3):
            sign = self.random.choice(list(ARITHMETIC))
            parts = self.value(scope, depth - 1), self.value(scope, depth - 1)
            return combine(f"({{}} {sign} {{}})", lambda *both: wrap(ARITHMETIC[sign](*both)), *parts)
        variable = self.choose(scope, "read", "number", "statistic")
        if variable and self.chance(0.5):
            return self.number_from(scope, variable, self.key(scope, variable))
        if scope.has_event and self.chance(0.6):
            return Phrase("value", lambda state: state.event.value)
        return self.simple(scope, "number")

    def condition(self, scope: Scope) -> Phrase:
        variable = self.choose(scope, "read", *EMPTY)
        if variable and variable.keys and self.chance(0.4):
            key, name = self.key(scope, variable, 0.15), variable.name
            return Phrase(
                f"{key.text} in {name}", lambda state: state.tables[name].matching(key.run(state))
            )
        if self.chance(0.1):
            return combine('isinstr({}, "eta")', lambda text: "eta" in text, self.text(scope))
        sign = self.random.choice(list(COMPARISONS))
        if self.chance(0.2):
            return combine(f"{{}} {sign} {{}}", COMPARISONS[sign], self.text(scope), self.text(scope))
        left = combine("({} & 7)", lambda each: each & 7, self.value(scope))
        return combine(f"{{}} {sign} {{}}", COMPARISONS[sign], left, self.simple(scope, "number"))

    def update(self, scope: Scope) -> Phrase | None:
        adds = self.chance(0.6)
        kinds = ("number", "statistic") if adds else ("number", "text")
        variable = self.choose(scope, "add" if adds else "store", *kinds)
        if not variable:
            return None
        key = self.key(scope, variable)
        if variable.kind == "statistic":
            sample = combine("{} % 100", lambda each: remainder(each, 100), self.value(scope))
            return change(variable, key, "<<<", sample)
        if variable.kind == "text":
            return change(variable, key, "=", self.text(scope))
        return change(variable, key, "+=" if adds else "=", self.value(scope))

    def deletion(self, scope: Scope) -> Phrase | None:
        variable = self.choose(scope, "delete", *EMPTY)
        if not variable:
            return None
        key, name = key_of() if self.chance(0.3) else self.key(scope, variable, 0.2), variable.name
        return Phrase(
            f"delete {name}{key.text};", lambda state: state.tables[name].delete(key.run(state))
        )

    def show(self, scope: Scope, variable: Global, key: Phrase, label: str) -> Phrase:
        """Prints the variables of the loops, and an element.  A stack's text is not known."""
        values = [(local(name), kind) for name, kind in scope.variables if kind != "stack"]
        if variable.kind == "text":
            return printing(self.number, label, *values, (read(variable, key), "text"))
        return printing(self.number, label, *values, (self.number_from(scope, variable, key), "number"))

    def loop(self, scope: Scope, variable: Global, depth: int, is_plain: bool = False) -> Phrase:
        names = [self.label("k") for _ in variable.keys]
        inner = replace(
            scope,
            variables=(*scope.variables, *zip(names, variable.keys)),
            looped=(*scope.looped, variable.name),
        )
        parts = [self.show(inner, variable, key_of(*map(local, names)), self.label("at"))]
        if not is_plain and self.chance(0.5):
            parts.append(self.statements(inner, depth - 1, 2))
        if not is_plain and self.chance(0.15):
            parts.append(guarded(self.condition(inner), leaving("break;", Break)))
        body = block(*parts)

        columns = [index for index, kind in enumerate(variable.keys) if kind != "stack"]
        column = None if is_plain or self.chance(0.3) else self.random.choice([-1, -1, *columns])
        sign = self.random.choice("+-")
        extractor = self.random.choice(EXTRACTORS) if variable.kind == "statistic" else ""
        is_sliced = not is_plain and scope.has_event and self.chance(0.2)
        pattern = self.key(scope, variable, 0.6) if is_sliced else key_of()
        limit = self.random.randint(1, 3) if not is_plain and self.chance(0.5) else None

        def run(state: State) -> None:
            table = state.tables[variable.name]

            def rank(key: Key) -> Any:
                if column is not None and column >= 0:
                    return key[column]
                return extract(extractor, table.values[key]) if extractor else table.values[key]

            if column is not None:
                table.sort(rank, sign == "-")
            try:
                for key in table.matching(pattern.run(state))[:limit]:
                    state.locals.update(zip(names, key))
                    body.run(state)
            except Break:
                pass

        keys = ", ".join(name + sign * (index == column) for index, name in enumerate(names))
        head = f"[{keys}] in {variable.name}{pattern.text}" + f" {extractor}{sign}" * (column == -1)
        head += f" limit {limit}" if limit else ""
        return Phrase(f"foreach ({head}) {{\n{indent(body.text)}}}", run)

    def some_loop(self, scope: Scope, depth: int) -> Phrase | None:
        arrays = [
            each for each in self.globals if each.keys and ("read" in each.events_may or not scope.has_event)
        ]
        return self.loop(scope, self.random.choice(arrays), depth) if arrays else None

    def attempt(self, scope: Scope, depth: int) -> Phrase:
        inner = replace(scope, is_trying=True)
        risk = guarded(self.condition(inner), leaving('error("trouble");', Raised))
        if self.chance(0.5):
            divisor = combine("({} & 1)", lambda each: each & 1, self.value(inner))
            if not any(letter.isalpha() for letter in divisor.text):
                divisor = literal(3)
            quotient = combine("{} / {}", divide, self.value(inner), divisor)
            risk = printing(self.number, self.label("risk"), (quotient, "number"))
        body = block(self.statements(inner, depth - 1, 2), risk, self.statements(inner, depth - 1, 2))
        recovery = self.statements(scope, depth - 1, 1)

        def run(state: State) -> None:
            try:
                body.run(state)
            except Raised:
                recovery.run(state)

        return Phrase(f"try {{\n{indent(body.text)}}} catch {{\n{indent(recovery.text)}}}", run)

    def statement(self, scope: Scope, depth: int) -> Phrase:
        ending = leaving("next;", Next) if self.chance(0.8) else leaving('error("trouble");', Raised)
        makers: list[tuple[float, Callable[[], Phrase | None]]] = [
            (10 if scope.has_event else 2, lambda: self.update(scope)),
            (1.5, lambda: self.deletion(scope)),
            (1, lambda: printing(self.number, self.label("n"), (self.value(scope), "number"))),
            (0.4, lambda: printing(self.number, self.label("t"), (self.text(scope), "text"))),
            (0.5, lambda: guarded(self.condition(scope), ending)),
        ]
        if depth > 0:
            makers += [
                (2, lambda: guarded(self.condition(scope), self.statements(scope, depth - 1, 2))),
                (2 if scope.has_event else 4, lambda: self.some_loop(scope, depth)),
                (1, lambda: self.attempt(scope, depth)),
            ]
        weights, choices = zip(*makers)
        while True:
            statement: Phrase | None = self.random.choices(choices, weights)[0]()
            if statement:
                return statement

    def statements(self, scope: Scope, depth: int, most: int) -> Phrase:
        return block(*(self.statement(scope, depth) for _ in range(self.random.randint(1, most))))
