"""Writes, for the `at` comments of a C file, a SystemTap script and a gdb script.

Run against the same program, both print a line for each value: PLACE EXPRESSION VALUE.
usage: compare_with_gdb.py SOURCE NAME, which writes NAME.stp and NAME.gdb
"""

import re
import sys
from pathlib import Path

GDB_START = """python
def show(place, expressions):
    for expression in expressions.split():
        try:
            value = int(gdb.parse_and_eval(expression))
        except gdb.error:
            value = "?"
        print("=", place, expression, value)
end
"""


def places(source: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := re.search(r"/\* at (\w+): (.*) \*/", line):
            place = str(number) if match[1] == "here" else match[1]
            found.setdefault(place, []).extend(match[2].split())
    return found


def main() -> None:
    source, name = Path(sys.argv[1]), sys.argv[2]
    script, commands = "", GDB_START
    for place, expressions in places(source).items():
        is_line = place.isdigit()
        point = f'statement("*@{source.name}:{place}")' if is_line else f'function("{place}")'
        script += f"probe process.{point} {{\n"
        for expression in expressions:
            value = f'@defined(${expression}) ? sprint(${expression}) : "?"'
            script += f'\tprintln("= {place} {expression} ", {value})\n'
        script += "}\n"
        commands += f"break {source.name + ':' if is_line else ''}{place}\ncommands\nsilent\n"
        commands += f'python show("{place}", "{" ".join(expressions)}")\ncontinue\nend\n'
    Path(f"{name}.stp").write_text(script)
    Path(f"{name}.gdb").write_text(commands + "run\n")


main()
