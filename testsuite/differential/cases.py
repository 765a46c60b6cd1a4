"""The files of small scripts whose results were recorded from SystemTap; README.md has the form."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

DECLARATION = re.compile(r"(global|private|function|@define|%\( .*@define)\b")
DIRECTIVE = re.compile(r"# (options|arguments|workload|probe|alone|not in the kernel|differs)(?:: (.*))?$")
RECORDED = re.compile(r"#=?[>!?]( |$)")
MARK = "\x01case "


@dataclass
class Case:
    path: Path
    title: str
    directives: dict[str, str]
    lines: list[str] = field(default_factory=list)
    recorded: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.path.stem}: {self.title}"

    @property
    def expected(self) -> list[str]:
        """What was recorded; or for a case that `differs`, its lines that start with `#=`."""
        if "differs" not in self.directives:
            return self.recorded
        return ["#" + line[2:] for line in self.recorded if line.startswith("#=")]

    @property
    def code(self) -> list[str]:
        return [line for line in self.lines if line and not DIRECTIVE.match(line)]

    @property
    def is_whole(self) -> bool:
        """Whether it is a script, and not the statements of one handler."""
        return any(re.match(r"(%\(.*)?probe\b", line) for line in self.code)

    @property
    def can_join(self) -> bool:
        return not (self.is_whole or self.directives.keys() & {"options", "arguments", "alone"})

    def words(self, directive: str) -> list[str]:
        return shlex.split(self.directives.get(directive, ""))

    def handler(self, point: str, first: str = "") -> str:
        declarations = [line for line in self.code if DECLARATION.match(line)]
        statements = [line for line in self.code if not DECLARATION.match(line)]
        return "\n".join([*declarations, f"probe {point} {{ {first}", *statements, "}\n"])

    def script(self) -> str:
        if self.is_whole:
            return "\n".join(self.code) + "\n"
        return self.handler(self.directives.get("probe", "oneshot"))


def read_cases(path: Path) -> tuple[list[str], list[Case]]:
    """Returns the lines above the first case too.  Their directives hold for every case."""
    heading: list[str] = []
    shared: dict[str, str] = {}
    cases: list[Case] = []
    for line in path.read_text().splitlines():
        if directive := DIRECTIVE.match(line):
            (cases[-1].directives if cases else shared)[directive[1]] = directive[2] or ""
        if line.startswith("== "):
            cases.append(Case(path, line[3:], dict(shared)))
        elif not cases:
            heading.append(line)
        elif line:
            (cases[-1].recorded if RECORDED.match(line) else cases[-1].lines).append(line)
    return heading, cases


def write_cases(path: Path, heading: list[str], cases: list[Case]) -> None:
    blocks = ["\n".join([f"== {case.title}", *case.lines, *case.recorded]) for case in cases]
    path.write_text("\n".join(heading) + "\n" + "\n\n".join(blocks) + "\n")


def with_own_names(case: Case, number: int, point: str) -> str:
    """The case's handler, announced in the output, with names that no other case has."""
    text = case.handler(point, f'print("\\001case {number}\\n");')
    names = set(re.findall(r"^(?:private )?(?:function|@define) (\w+)", text, re.M))
    for listed in re.findall(r"^(?:global|private global|private(?! function)) (.*)", text, re.M):
        names |= set(re.findall(r"(?:^|, )(\w+)", listed))
    return re.sub(
        r'"(?:\\.|[^"\\])*"|\w+',
        lambda word: f"{word[0]}_{number}" if word[0] in names else word[0],
        text,
    )


def joined(cases: list[Case], point: str | None) -> str:
    """One script for CASES, at POINT or else in begin probes."""
    handlers = [
        with_own_names(case, number, point or f"begin({number})")
        for number, case in enumerate(cases)
    ]
    return "".join(handlers) + ("" if point else f"probe begin({len(cases)}) {{ exit() }}\n")


def parted(output: bytes) -> dict[int, bytes]:
    """What each case of a joined script printed."""
    parts = [part.partition(b"\n") for part in output.split(MARK.encode())[1:]]
    return {int(number): text for number, _, text in parts}


def describe(output: bytes, messages: str = "", status: int = 0) -> list[str]:
    """A result as it is recorded.  Places, and the wording of a refusal, are left out."""
    text = output.decode("latin-1").replace("\\", "\\\\")
    text = re.sub(r"[^\n -~]| (?=\n)", lambda byte: f"\\x{ord(byte[0]):02x}", text)
    if text and not text.endswith("\n"):
        text += "\\c\n"
    lines = [f"#> {line}".rstrip() for line in text.splitlines()]
    if refusal := re.search(r"^(parse|semantic) error", messages, re.M):
        lines.append(f"#! {refusal[0]}")
    elif "Pass 2: analysis failed" in messages:
        lines.append("#! semantic error")
    else:
        for message in re.findall(r"^(?:ERROR|WARNING): .*", messages, re.M):
            if message.startswith("ERROR") or not re.search(r" at \S+:\d+:\d+| cut", message):
                lines.append("#! " + re.split(r" near | in probe ", message)[0].rstrip())
    return lines + [f"#? {status}"] * (status != 0 or not lines)


def batches(cases: list[Case], most: int) -> list[list[Case]]:
    """Cases that can share a script, at most MOST at a time; and each other one by itself."""
    groups: dict[object, list[Case]] = {}
    for case in cases:
        place = (case.directives.get("probe"), case.directives.get("workload"))
        groups.setdefault(place if case.can_join else id(case), []).append(case)
    return [
        group[start : start + most]
        for group in groups.values()
        for start in range(0, len(group), most)
    ]
