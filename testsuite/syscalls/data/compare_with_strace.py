"""compare_with_strace.py OURS STRACE: prints the calls on which two traces differ, then how many names agree.

The two spell values differently, so each argument is reduced to the numbers, names and strings in
it.  strace shows what a call wrote through a pointer, and fields that argstr has no place for.
"""
import re
import sys

TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|[A-Za-z_]\w*[=(]?|-?0x[0-9a-f]+|-?\d+(?:\.\d+)*')
SYNONYMS = {"NULL": "0", "PF_LOCAL": "AF_UNIX", "PF_INET": "AF_INET", "var": "vars"}
OUTPUT_BUFFER = "0x50000000"


def split_arguments(text: str) -> list[str]:
    arguments, depth = [""], 0
    for piece in re.findall(r'"(?:\\.|[^"\\])*"|.', text):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += piece
    return [argument.strip() for argument in arguments]


def meaning(token: str) -> list[str]:
    token = SYNONYMS.get(token, token).removeprefix("SIG")
    if token.startswith('"'):
        return [token[1:-1].encode().decode("unicode_escape")]
    if re.fullmatch(r"\d+\.\d+", token):
        return [str(int(part)) for part in token.split(".")]
    if re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", token):
        return [str(int(token, 8 if re.fullmatch(r"0\d+", token) else 0))]
    return [] if token[-1] in "=(" else [token]


def content(argument: str) -> list[str]:
    argument = re.sub(r"^0x[0-9a-f]+ (?=/\*)", "", argument)
    return sorted(word for token in TOKEN.findall(argument) for word in meaning(token))


def parse(path: str) -> list[tuple[str, list[str], list[str]]]:
    calls = []
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            if match := re.fullmatch(r"(\w+)\((.*)\) += (\S+)(?: \(?(E[A-Z]+))?.*\n", line):
                name, arguments, value, error = match.groups()
                calls.append((name, split_arguments(arguments), content(error or value)))
    marks = [index for index, call in enumerate(calls) if call[0] == "getppid"]
    return calls[marks[0] + 1:marks[1]]


def agree(name: str, ours: list[str], theirs: list[str]) -> bool:
    if name == "mknod":
        ours = ours[:2]  # strace leaves out the device of a pipe
    return len(ours) == len(theirs) and all(
        mine == OUTPUT_BUFFER or content(mine) == content(other)
        for mine, other in zip(ours, theirs))


def main() -> None:
    ours, theirs = parse(sys.argv[1]), parse(sys.argv[2])
    names = set()
    for mine, other in zip(ours, theirs, strict=True):
        if mine[0] == other[0] and mine[2] == other[2] and agree(mine[0], mine[1], other[1]):
            names.add(mine[0])
        else:
            print(mine, other, sep="\n")
    print(len(names))


main()
