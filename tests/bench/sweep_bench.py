"""Times what a local sweep of a 5,000-file tree spends outside its script, beside `cp -a` and `rm -r` for each step.

Usage: sweep_bench.py NPUWB...
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

FILES = 5000
STEPS = 5
ROUNDS = 5


def seconds_of(*commands):
    start = time.perf_counter()
    for command in commands:
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
    return time.perf_counter() - start


def main():
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        tree, copy = Path(scratch, "project"), Path(scratch, "copy")
        for number in range(FILES):
            path = tree / f"part{number // 100}" / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{number}\n" * 200)
        (tree / "main.py").write_text("open('y.json', 'w').write('[1.5]')\n")
        for round_number in range(ROUNDS):
            for index, program in enumerate(sys.argv[1:]):
                run = Path(scratch, f"run{round_number}-{index}")
                host = ["--python", sys.executable, "--cann-script", "none"]
                whole = seconds_of(
                    [program, "sweep", "--script", tree / "main.py", "--result", "y.json", "-o", run, *host]
                )
                inside = [json.loads(path.read_text())["seconds"] for path in run.glob("*/out/timing.json")]
                assert len(inside) == STEPS
                times[program].append(whole - sum(inside))
            times["cp -a and rm -r"].append(seconds_of(*[["cp", "-a", tree, copy], ["rm", "-r", copy]] * STEPS))
    for name, values in times.items():
        print(f"{statistics.median(values):6.2f} s ({min(values):.2f} to {max(values):.2f})  {name}")


if __name__ == "__main__":
    main()
