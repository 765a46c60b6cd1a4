"""Five whole tools on nginx at full load.  Both tracers keep to its one process."""

import re
import signal
import socket
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import truediv
from pathlib import Path

from harness import Bench, Failure, show

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
CONNECTIONS = 16
# The tools differ by less than one round does from the next, so these rows get more rounds.
ROUNDS_FACTOR = 3
CONFIGURATION = """daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
http {{ access_log off; keepalive_requests 100000000; server {{ listen 127.0.0.1:{port}; root {folder}; }} }}"""
READ_LATENCY = """global start, times
probe syscall.pread64 { if (pid() == target()) start[tid()] = ktime_get_ns() }
probe syscall.pread64.return {
    if (pid() == target() && (since = start[tid()])) { times <<< ktime_get_ns() - since; delete start[tid()] }
}
probe end { print(@hist_log(times)) }"""


@dataclass
class Tool:
    title: str
    script: str
    peer: str  # PID stands for the server
    events: Callable[[str], int]  # from either's output
    is_by_request: bool = True


def total_of(pattern: str) -> Callable[[str], int]:
    return lambda text: sum(int("".join(found)) for found in re.findall(pattern, text, re.M))


TOOLS = [
    Tool("system calls counted", (EXAMPLES / "syscall-count.stp").read_text(),
         "tracepoint:raw_syscalls:sys_enter /pid == PID/ { @calls[args.id] = count() }",
         total_of(r"^ *(\d+)  pread64$|^@calls\[17\]: (\d+)")),
    Tool("opens printed", (EXAMPLES / "open-snoop.stp").read_text(),
         """config = { max_strlen = 512; perf_rb_pages = 1024 }
         tracepoint:syscalls:sys_enter_openat /pid == PID/ { @name[tid] = args.filename }
         tracepoint:syscalls:sys_exit_openat /pid == PID && @name[tid]/ {
             printf("%7d %-15s %-14d %s\\n", pid, comm, args.ret, str(@name[tid])); $_ = delete(@name, tid) }""",
         lambda text: text.count("/page")),
    Tool("read latency", READ_LATENCY,
         """tracepoint:syscalls:sys_enter_pread64 /pid == PID/ { @start[tid] = nsecs }
         tracepoint:syscalls:sys_exit_pread64 /pid == PID && @start[tid]/ {
             @times = hist(nsecs - @start[tid]); $_ = delete(@start, tid) }""",
         total_of(r"\|@* +(\d+)$|\) +(\d+) \|")),
    Tool("on-CPU stacks", (EXAMPLES / "on-cpu.stp").read_text().replace("timer.profile", "timer.profile.freq.hz(997)"),
         "profile:hz:997 /pid == PID/ { @samples[comm, ustack, kstack] = count() }",
         total_of(r"^nginx;.* (\d+)$|\]: (\d+)$"), is_by_request=False),
    Tool("off-CPU stacks", (EXAMPLES / "off-cpu.stp").read_text(),
         """tracepoint:sched:sched_switch {
             if (pid == PID) { @since[tid] = nsecs; @user[tid] = ustack; @kernel[tid] = kstack }
             $woken = (uint32)args.next_pid;
             if (@since[$woken]) {
                 @waited[args.next_comm, @user[$woken], @kernel[$woken]] = sum(nsecs - @since[$woken]);
                 $_ = delete(@since, $woken); $_ = delete(@user, $woken); $_ = delete(@kernel, $woken) } }""",
         total_of(r"^nginx;.* (\d+)$|\]: (\d+)$"), is_by_request=False),
]


def load(address: str) -> tuple[int, float]:
    """Returns how many requests were answered, and the microseconds of each."""
    text = subprocess.run(["taskset", "-c", "1", "wrk", "-t1", f"-c{CONNECTIONS}", "-d1s", address],
                          capture_output=True, text=True, check=True).stdout
    found = re.search(r"(\d+) requests in.*Requests/sec: *([\d.]+)", text, re.S)
    if not found or "Non-2xx" in text:
        raise Failure(text)
    return int(found[1]), 1e6 / float(found[2])


def traced_load(bench: Bench, tool: Tool, command: Sequence[str | Path], address: str) -> float:
    output = bench.folder / "output"
    with output.open("w") as stream, subprocess.Popen(command, stdout=stream, stderr=subprocess.DEVNULL) as tracer:
        while "tracing" not in output.read_text() and tracer.poll() is None:
            time.sleep(0.05)
        requests, each = load(address)
        tracer.send_signal(signal.SIGINT)
    events = tool.events(output.read_text())
    if tracer.returncode or not (0 <= events - requests <= CONNECTIONS if tool.is_by_request else events):
        raise Failure(f"{command[0]} saw {events} events of {tool.title}, for {requests} requests")
    return each


def race(bench: Bench, tool: Tool, process: int, address: str) -> None:
    started = 'probe timer.ms(100) { if (!announced++) println("tracing") } global announced'
    peer = tool.peer.replace("PID", str(process))
    peer += ' interval:ms:100 /!@announced/ { @announced = 1; printf("tracing\\n") }'
    commands: dict[str, Sequence[str | Path]] = {
        "bpftap": [bench.build / "stap", "-w", "-x", str(process), "-e", f"{tool.script}\n{started}"],
        "bpftrace": [bench.peer, "-q", "-e", peer],
    }
    figures: dict[str, list[float]] = {name: [] for name in (*commands, "untraced")}
    for _ in range(bench.rounds * ROUNDS_FACTOR):
        for name, command in commands.items():
            figures[name].append(traced_load(bench, tool, command, address))
        figures["untraced"].append(load(address)[1])
    # The machine's speed drifts, so each figure is taken against bpftap's of the same round.
    own = figures["bpftap"]
    show(f"A request to nginx, {tool.title}", "ns",
         {name: 1000 * statistics.median(own) * statistics.median(map(truediv, each, own))
          for name, each in figures.items()})


def server(bench: Bench) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (bench.folder / "page").write_text("x" * 1000)
    configuration = bench.folder / "nginx.conf"
    configuration.write_text(CONFIGURATION.format(folder=bench.folder, port=port))
    address = f"http://127.0.0.1:{port}/page"
    with subprocess.Popen(["taskset", "-c", "0", "nginx", "-e", "stderr", "-c", configuration]) as nginx:
        try:
            time.sleep(0.5)
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).close()
            for tool in TOOLS:
                race(bench, tool, nginx.pid, address)
        finally:
            nginx.terminate()
