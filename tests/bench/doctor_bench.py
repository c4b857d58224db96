"""Time `npuwb doctor` on made-up logs, whole process, beside `grep -E -f` with the same patterns."""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

FACTS = Path(__file__).resolve().parents[2] / "resources/facts/log_signatures.json"
MOST_SECONDS_A_GB = 5
MOST_MIB = 100
ERRORS = [
    "EL0004: Failed to allocate memory for graph 11",
    "The InferenceContext of node dense_1/MatMul is null",
    "EZ9999[PID: 77] there is an aicore error on core 3",
    "Add fallback cpu, as its shape is unknown",
]
# One line in so many matches; and what ends a line.
KINDS = {
    "few matches": (10_000, "\n"),
    "1 line in 50 matches": (50, "\n"),
    "every line matches": (1, "\n"),
    "one endless line": (10_000, " "),
}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    mib: float
    output: bytes


def write_log(path: Path, size: int, every: int, line_end: str) -> int:
    """Return the count of lines with the first of ERRORS."""
    rng = random.Random(1)
    lines = []
    for index in range(10_000):
        usual = f"Executing task {rng.randrange(10**6)} on stream {rng.randrange(64)}, loss {rng.random():.6f}, 训练"
        text = ERRORS[index // every % len(ERRORS)] if index % every == 0 else usual
        stamp = f"2025-03-14-09:{index // 600:02}:{index // 10 % 60:02}.{rng.randrange(1000):03}.000"
        level = "INFO" if text == usual else "ERROR" if text.startswith("E") else "WARNING"
        # The doctor skips a line with a routine record, and an endless line would have many.
        level = level if line_end == "\n" or text != usual else "TRACE"
        lines.append(f"[{level}] RUNTIME({rng.randrange(10**5)},python3):{stamp} [stream.cc:{index % 900}] {text}")
    block = (line_end.join(lines) + line_end).encode() + b"\xff\xfe"
    blocks = max(1, round(size / len(block)))
    with path.open("wb") as file:
        for _ in range(blocks):
            file.write(block)
    return blocks * sum(ERRORS[0] in line for line in lines) if line_end == "\n" else 1


def grep_patterns() -> str:
    """The patterns of the known signatures, without the parts that POSIX cannot express."""
    patterns = [
        pattern for entry in json.loads(FACTS.read_text("utf-8"))["signatures"] for pattern in entry["patterns"]
    ]
    text = re.sub(r"\{[a-z]+\}|\(\?i\)", "", "\n".join([*patterns, r"\b[EW][0-9A-Z][0-9]{4}[:)[]"]))
    return re.sub(r"\(\?i?:", "(", text).replace(r"[\d.]", "[0-9.]").replace(r"\d", "[0-9]") + "\n"


def timed(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "LC_ALL": "C"}) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"{command[0]} failed")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def summary(runs: list[Run]) -> str:
    seconds = statistics.median(run.seconds for run in runs)
    cpu_seconds = statistics.median(run.cpu_seconds for run in runs)
    return f"{seconds:6.2f} s ({cpu_seconds:5.2f} s CPU, {max(run.mib for run in runs):4.0f} MiB)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("npuwb", type=Path)
    parser.add_argument("--gb", type=float, default=1, help="the size of each log")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each program; the median counts")
    parser.add_argument("--no-peer", action="store_true", help="leave grep out")
    options = parser.parse_args()

    print(f"{os.cpu_count()} cores; {options.gb:g} GB a log; memory is peak resident size, of which the heap is a part")
    missed = []
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        log, patterns = Path(folder, "bench.log"), Path(folder, "patterns")
        patterns.write_text(grep_patterns())
        for kind, (every, line_end) in KINDS.items():
            planted = write_log(log, int(options.gb * 1e9), every, line_end)
            ours, peer = [], []
            for _ in range(options.repeat):
                ours.append(timed([str(options.npuwb.resolve()), "doctor", "--json", str(log)]))
                # grep would hold all of an endless line in memory.
                if not options.no_peer and line_end == "\n":
                    peer.append(timed(["grep", "-a", "-c", "-E", "-f", str(patterns), str(log)]))
            counts = {finding["id"]: finding["count"] for finding in json.loads(ours[0].output)["findings"]}
            if counts.get("device-out-of-memory") != planted:
                raise SystemExit(f"{kind}: {planted} lines were planted, but npuwb found {counts}")
            print(f"{kind:22} npuwb {summary(ours)}" + (f"   grep {summary(peer)}" if peer else ""), flush=True)
            too_slow = statistics.median(run.seconds for run in ours) > MOST_SECONDS_A_GB * options.gb
            if too_slow or max(run.mib for run in ours) > MOST_MIB:
                missed.append(kind)
    if missed:
        raise SystemExit(f"Over {MOST_SECONDS_A_GB} s a GB or {MOST_MIB} MiB: {', '.join(missed)}")


if __name__ == "__main__":
    main()
