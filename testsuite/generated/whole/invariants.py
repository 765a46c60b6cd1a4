"""Scripts for many threads that print only what every serial order of their handlers agrees on.

They take no tickets, so their globals are shared as those of real scripts are.  Each is put together
from parts.  A part keeps an invariant, prints `broken` if it sees that fail, and sums up at the end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from events import KEYS, Event, Script, indent


@dataclass
class Part:
    """In its texts, `#` makes a name its own, and BROKEN and SHOW(NUMBER) print."""

    variables: str
    event: str
    end: str
    result: Callable[[list[Event]], list[int]]
    check: str = ""  # for timers, and perhaps for events
    timer: str = ""
    conditions: list[tuple[int, int]] = field(default_factory=list)


class InvariantScript(Script):
    def __init__(self, seed: int, features: frozenset[str], threads: int) -> None:
        super().__init__(seed, features, threads, 200)
        makers = [self.ledger] * 3 + [self.transfers, self.maximum, self.once, self.queue]
        makers += [self.pair, self.per_thread, self.report]
        makers += [self.recent] * 2 * ("wrapping" in self.features)
        self.parts = [self.random.choice(makers)() for _ in range(self.random.randint(1, 3))]
        self.text = self.assemble()

    def key(self) -> tuple[str, Callable[[Event], Any]]:
        keys: list[tuple[str, Callable[[Event], Any]]] = [
            ("key", lambda event: event.key),
            ("sprint(key)", lambda event: event.key),
            ("tid()", lambda event: event.thread),
        ]
        if "names" in self.features:
            keys += [("usymname(code)", lambda event: event.name)] * 2
        if "stacks" in self.features:
            keys += [("ubacktrace()", lambda event: (event.point, event.caller))] * 2
        return self.random.choice(keys)

    def order(self) -> str:
        return self.random.choice(("", "+", "-"))

    def wraps(self) -> str:
        """For an array that is never full."""
        return "%" if "wrapping" in self.features and self.chance(0.5) else ""

    def ledger(self) -> Part:
        """Each value is added to several globals, which a timer may empty into a total of its own."""
        forms = [
            ("a#", "a# += value", "a = a#"),
            ("b#", f"b#[{self.key()[0]}] += value", f"b = 0; foreach (k in b#{self.order()}) b += b#[k]"),
            ("c#", "c# <<< value", "c = @sum(c#)"),
            ("d#", f"d#[{self.key()[0]}] <<< value", f"d = 0; foreach (j in d#{self.order()}) d += @sum(d#[j])"),
        ]
        names, adds, sums = zip(*self.random.sample(forms, self.random.randint(2, 3)))
        first = names[0][0]
        summing = "\n".join(sums).replace("(k ", "(k# ").replace("[k]", "[k#]")
        summing = summing.replace("(j ", "(j# ").replace("[j]", "[j#]")
        check = summing + "".join(f"\nif ({first} != {name[0]}) BROKEN" for name in names[1:])
        leave = self.random.choice(("", "if (ticks#++ % 2) next\n", 'if (ticks#++ % 2) error("trouble")\n'))
        drain = f"{leave}drained# += {first}\n" + "\n".join(f"delete {name}" for name in names)
        return Part(
            ", ".join(name + self.wraps() * (name in "b#d#") for name in names) + ", drained#, ticks#",
            "\n".join(adds),
            f"{check}\nSHOW({first} + drained#)",
            lambda events: [sum(event.value for event in events)],
            check,
            drain if self.chance(0.6) else "",
        )

    def transfers(self) -> Part:
        check = f"sum = 0; foreach (k# in a#{self.order()}) sum += a#[k#]\nif (sum) BROKEN"
        return Part(
            "a#, moved#",
            f"a#[key] -= value; a#[(key + 1) % {KEYS}] += value",
            f"{check}\nSHOW(a#[0] + moved#)",
            lambda events: [sum(each.value * ((each.key == KEYS - 1) - (each.key == 0)) for each in events)],
            check,
            "a#[0] -= 7; a#[1] += 7; moved# += 7" if self.chance(0.5) else "",
        )

    def maximum(self) -> Part:
        key, key_of = self.key()

        def result(events: list[Event]) -> list[int]:
            most: dict[Any, int] = {}
            for event in events:
                most[key_of(event)] = max(most.get(key_of(event), 0), event.serial + event.value + 10)
            return sorted(most.values())

        return Part(
            "most#, top#",
            f"size = serial + value + 10\nif (size > most#[{key}]) most#[{key}] = size\n"
            "if (size > top#) top# = size",
            "foreach (k# in most#+) SHOW(most#[k#])",
            result,
            "best = 0; foreach (j# in most#- limit 1) best = most#[j#]\nif (best != top#) BROKEN",
        )

    def once(self) -> Part:
        (key, key_of), times = self.key(), self.random.randint(1, 20)
        event = f"if (++seen#[{key}] == {times}) firsts#++"
        if self.chance(0.5):
            event, times = f"if (!([{key}] in seen#)) {{ seen#[{key}] = 1; firsts#++ }}", 1
        return Part(
            "seen#, firsts#",
            event,
            "SHOW(firsts#)",
            lambda events: [sum(count >= times for count in Counter(map(key_of, events)).values())],
        )

    def queue(self) -> Part:
        take = (
            "head = 0; foreach (k# in queue# limit 1) head = k#\n"
            "if (head) { if (head != ++out#) BROKEN; taken# += queue#[head]; delete queue#[head] }"
        )
        return Part(
            "queue#, in#, out#, taken#",
            f"queue#[++in#] = value\nif (key != 1) {{\n{indent(take)}}}",
            "foreach (j# in queue#) taken# += queue#[j#]\nSHOW(taken#)",
            lambda events: [sum(event.value for event in events)],
            "length = 0; foreach (i# in queue#) length++\nif (length != in# - out#) BROKEN",
            take if self.chance(0.5) else "",
        )

    def pair(self) -> Part:
        """Two globals that are overwritten together."""
        forms = [
            ("a#", "a# = word", "a#"),
            ("b#", "b#[0] = word", "b#[0]"),
            ("c#", "c# = sprint(word)", "strtol(c#, 10)"),
            ("d#", 'd#["x"] = sprint(word)', 'strtol(d#["x"], 10)'),
        ]
        names, stores, values = zip(*self.random.sample(forms, 2))
        check = f"if ({values[0]} != {values[1]}) BROKEN"
        return Part(", ".join(names), "\n".join(stores), check, lambda _: [], check)

    def per_thread(self) -> Part:
        """Each event takes over what its thread's last one left."""
        event = (
            "if (tid() in last#) { if (last#[tid()] >= serial) BROKEN; gaps# <<< serial - last#[tid()] }\n"
            "last#[tid()] = serial\nif (key == 0) delete last#[tid()]"
        )

        def result(events: list[Event]) -> list[int]:
            pairs = zip(events, events[1:])
            return [sum(b.serial - a.serial for a, b in pairs if a.thread == b.thread and a.key)]

        return Part(f"last#{self.wraps()}, gaps#", event, "SHOW(@sum(gaps#))", result)

    def report(self) -> Part:
        """Every so many events, a handler goes through the table in order, and clears it."""
        period = self.random.randint(2, 30)
        body = (
            f"sum = 0; least = {period}\n"
            "foreach (count = k# in table#-) { if (count > least) BROKEN; least = count; sum += count }\n"
            f"if (sum != {period}) BROKEN\nreports#++; delete table#"
        )
        return Part(
            "table#, events#, reports#",
            f"table#[{self.key()[0]}]++\nif (++events# % {period} == 0) {{\n{indent(body)}}}",
            "SHOW(reports#)",
            lambda events: [len(events) // period],
        )

    def recent(self) -> Part:
        size, sign = self.random.randint(1, 8), self.random.choice(("=", "+=", "<<<"))
        value = "@sum(recent#[t#, s#])" if sign == "<<<" else "recent#[t#, s#]"
        check = (
            "kept = 0\nforeach ([t#, s#] in recent#) "
            f"{{ kept++; if ({value} != t# + 16 * s# + 1) BROKEN }}\nif (kept > {size}) BROKEN"
        )
        return Part(
            f"recent#%[{size}]",
            f"recent#[thread, serial] {sign} thread + 16 * serial + 1",
            f"{check}\nSHOW(kept)",
            lambda events: [min(size, len(events))],
            check,
        )

    def own(self, index: int, text: str) -> str:
        text = text.replace("#", f"{index}_{self.number}")
        text = text.replace("BROKEN", f'println("{self.number} broken {index}")')
        return text.replace("SHOW(", f'println("{self.number} part {index}: ", ') + "\n"

    def assemble(self) -> str:
        """Each point has two handlers, and each leaves for one key before its last part."""
        handlers = {(point, place): "" for point in (0, 1) for place in (0, 1)}
        skipped = dict.fromkeys(handlers, -1)
        text = timer = end = ""
        for index, part in enumerate(self.parts):
            text += self.own(index, f"global {part.variables}")
            event = part.event
            if part.check and self.chance(0.3):
                event += f"\nif (key == 2) {{\n{indent(part.check)}}}"
            for point in self.random.choice(((0,), (1,), (0, 1), (0, 1))):
                handler = point, self.random.randrange(2)
                if skipped[handler] < 0 and self.chance(0.3):
                    skipped[handler] = self.random.randrange(KEYS)
                    handlers[handler] += f"if (key == {skipped[handler]}) next\n"
                handlers[handler] += self.own(index, event)
                part.conditions.append((point, skipped[handler]))
            timer += self.own(index, f"{part.check}\n{part.timer}")
            if "timers" in self.features and timer.strip() and self.chance(0.5):
                text, timer = text + self.timer(indent(timer)), ""
            end += self.own(index, part.end)
        if "timers" in self.features and timer.strip():
            text += self.timer(indent(timer))
        text += "".join(self.probe(point, indent(body)) for (point, _), body in handlers.items() if body)
        return text + f"probe end {{\n{indent(end)}}}\n"

    def source(self) -> str:
        return self.text

    def expected(self, printed: list[str]) -> list[str]:
        lines = []
        for index, part in enumerate(self.parts):
            events = [
                event
                for events in self.trace
                for event in events
                if any(event.point == point and event.key != key for point, key in part.conditions)
            ]
            lines += [f"part {index}: {number}" for number in part.result(events)]
        return lines
