"""Runs inside gdb: records the hits of the breakpoints that the file `request.json` asks for."""

import json
import re
from collections import defaultdict

import gdb  # type: ignore

with open("request.json", encoding="utf-8") as stream:
    request = json.load(stream)
hits: list[list[object]] = []
# What to record at each address: a line, minus the line of a function, or a place and its values.
keys: dict[int, list[int | tuple[int, str, int]]] = defaultdict(list)


def variables(function: str, line: int) -> dict[str, int]:
    """The integers that the innermost copy of a function here has declared before that line."""
    frame = gdb.newest_frame()
    block = gdb.block_for_pc(frame.pc())
    found: dict[str, int] = {}
    hidden = set()
    # Before the prologue, gdb reads a frame that is not there yet.
    while block and not block.is_static and frame.pc() != outermost(frame.pc()).start:
        for symbol in block:
            if (symbol.is_variable or symbol.is_argument) and symbol.name not in hidden:
                hidden.add(symbol.name)
                try:
                    if symbol.line < line and symbol.type.strip_typedefs().code == gdb.TYPE_CODE_INT:
                        found[symbol.name] = int(symbol.value(frame))
                except gdb.error:
                    pass
        if block.function:
            if function in re.split(r"[^\w~]+", block.function.name):
                return found
            found, hidden = {}, set()
        block = block.superblock
    return {}


def outermost(address: int) -> gdb.Block:
    block = gdb.block_for_pc(address)
    while block.superblock and not block.superblock.is_static:
        block = block.superblock
    return block


class Recorder(gdb.Breakpoint):  # type: ignore
    def stop(self) -> bool:
        address = gdb.newest_frame().pc()
        for key in keys[address]:
            values = {} if isinstance(key, int) else variables(*key[1:])
            hits.append([key, address, outermost(address).start, values])
        return False


gdb.execute("handle SIGURG nostop noprint pass", to_string=True)
gdb.execute("set environment GODEBUG asyncpreemptoff=1")
gdb.execute("set breakpoint pending off")
gdb.execute("starti", to_string=True)
auxiliary = gdb.execute("info auxv", to_string=True)
entry = int(re.findall(r"AT_ENTRY.*(0x\w+)", auxiliary)[0], 16)
lines, starts = [], set()
for line in range(1, request["lines"] + 1):
    try:
        point = gdb.Breakpoint(f"{request['source']}:{line}")
    except gdb.error:
        continue
    for location in point.locations:
        if location.source and location.source[1] == line:
            keys[location.address].append(line)
            lines.append(line)
            starts.add(outermost(location.address).start)
    point.delete()
# A breakpoint on a function's heading is moved past the prologue, which may be into a loop.
for start in starts:
    heading = gdb.find_pc_line(start)
    if heading.symtab and heading.symtab.filename.endswith(request["source"]):
        lines.append(-heading.line)
        keys[start].append(-heading.line)
for offset, function, line in request["addresses"]:
    keys[entry + offset].append((offset, function, line))
for address in keys:
    Recorder(f"*{address}", internal=True)
gdb.execute("continue")
with open("answer.json", "w", encoding="utf-8") as stream:
    json.dump({"lines": lines, "hits": hits}, stream)
