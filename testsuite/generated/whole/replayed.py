"""Scripts of random handlers and timers, whose output must be that of running them one at a time.

A timer prints how many handlers have run, which places it among them.  With several threads, each
handler also prints a ticket, which gives their order."""

from __future__ import annotations

from events import Event, Script, indent
from model import Next, Raised, State, Table
from phrases import Global, Phrase, Scope, Writer, block, change, key_of, literal

ROLES = (
    ("add",),
    ("store",),
    ("read",),
    ("read", "add"),
    ("read", "add", "store"),
    *[("read", "add", "store", "delete")] * 3,
)


class ReplayedScript(Script):
    def __init__(self, seed: int, features: frozenset[str], threads: int) -> None:
        super().__init__(seed, features, threads, 40 if threads == 1 else 20)
        draw = self.random.randint
        self.globals = [self.new_global(index) for index in range(draw(2, 5))]
        self.writer = Writer(self.random, self.number, self.features, self.globals)
        self.begin = block(*map(self.declaration, self.globals))
        if self.chance(0.5):
            self.begin = block(self.begin, self.writer.statements(Scope(False), 1, 5))
        self.handlers = [
            (point, self.writer.statements(Scope(True), 2, 4))
            for point in (0, 1, *(draw(0, 1) for _ in range(draw(0, 2))))
        ]
        self.timers = [
            self.writer.statements(Scope(False), 2, 4)
            for _ in range(draw(1, 2) if "timers" in self.features else 0)
        ]
        self.end = block(*map(self.report, self.globals))

    def new_global(self, index: int) -> Global:
        kind = self.random.choice(("number", "number", "text", "statistic"))
        kinds = ["number", "number", "text", *["stack"] * ("stacks" in self.features)]
        keys = tuple(self.random.choices(kinds, k=self.random.choice((0, 1, 1, 1, 2))))
        wraps = bool(keys) and "wrapping" in self.features and self.chance(0.6)
        wraps_at = self.random.randint(1, 4) * wraps
        return Global(f"g{index}_{self.number}", kind, keys, wraps_at, self.random.choice(ROLES))

    def declaration(self, variable: Global) -> Phrase:
        """Gives it its types, and leaves it empty."""
        key = key_of(*(literal(0 if each == "number" else "") for each in variable.keys))
        sign = "<<<" if variable.kind == "statistic" else "="
        store = change(variable, key, sign, literal("" if variable.kind == "text" else 0))
        return Phrase(f"{store.text} delete {variable.name};", lambda _: None)

    def report(self, variable: Global) -> Phrase:
        if variable.keys:
            return self.writer.loop(Scope(False), variable, 0, is_plain=True)
        return self.writer.show(Scope(False), variable, key_of(), variable.name)

    def source(self) -> str:
        ran = f"ran_{self.number}"
        names = [each.name + f"%[{each.wraps_at}]" * bool(each.wraps_at) for each in self.globals]
        text = f"global {', '.join(names)}, {ran}\nprobe begin {{\n{indent(self.begin.text)}}}\n"
        for index, (point, body) in enumerate(self.handlers):
            start = f"{ran}++;" if self.timers else ""
            if len(self.trace) > 1:
                start = f'printf("{self.number} handler %d {index} %d %d\\n", {ran}++, thread, serial);'
            text += self.probe(point, indent(f"{start}\n{body.text}"))
        for index, body in enumerate(self.timers):
            start = f'printf("{self.number} timer %d {index}\\n", {ran});'
            text += self.timer(indent(f"{start}\n{body.text}"))
        return text + f"probe end {{\n{indent(self.end.text)}}}\n"

    def handler_runs(self, printed: list[str]) -> list[tuple[int, Event]]:
        """The tickets say whose turn it is.  What that thread runs next follows from its trace."""
        queues = [
            iter(
                [
                    (index, event)
                    for event in events
                    for index, (point, _) in enumerate(self.handlers)
                    if point == event.point
                ]
            )
            for events in self.trace
        ]
        lines = (line.split() for line in printed if line.startswith("handler "))
        turns = sorted((int(words[1]), int(words[3])) for words in lines)
        runs = [run for _, thread in turns if (run := next(queues[thread], None))]
        return runs + [run for queue in queues for run in queue]

    def expected(self, printed: list[str]) -> list[str]:
        state = State({each.name: Table(each.wraps_at) for each in self.globals})

        def run(body: Phrase) -> None:
            state.locals = {}
            try:
                body.run(state)
            except (Next, Raised):
                pass

        ticks: dict[int, list[int]] = {}
        for words in (line.split() for line in printed if line.startswith("timer ")):
            ticks.setdefault(int(words[1]), []).append(int(words[2]))

        def run_timers(ran: int) -> None:
            for index in ticks.get(ran, ()):
                state.output.append(f"timer {ran} {index}")
                run(self.timers[index])

        run(self.begin)
        runs = self.handler_runs(printed)
        for ran, (index, state.event) in enumerate(runs):
            run_timers(ran)
            if len(self.trace) > 1:
                state.output.append(f"handler {ran} {index} {state.event.thread} {state.event.serial}")
            run(self.handlers[index][1])
        run_timers(len(runs))
        run(self.end)
        return state.output
