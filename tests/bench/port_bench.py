"""Time `npuwb port` on a project, whole process, beside another porter that takes the vendor's flags."""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def timed(command: list[str], project: Path) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["-i", str(project), "-o", f"{folder}/out", "-r", f"{folder}/reports"]
        start = time.perf_counter()
        # The vendor's tool asks questions, and leaves files in the working directory.
        done = subprocess.run([*command, *arguments], cwd=folder, input="c\n" * 9, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if not any(Path(folder).glob("reports/*/api_brief_report.txt")):
            raise SystemExit(f"{command[0]} wrote no report:\n{done.stdout[-500:]}{done.stderr[-500:]}")
    return seconds, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("npuwb", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--peer", help="the other porter's command, with absolute paths")
    parser.add_argument("--workbook", type=Path, help="the API support list for npuwb; the peer reads its own")
    parser.add_argument("--repeat", type=int, default=5, help="runs of each program; the median counts")
    options = parser.parse_args()

    project = options.project.resolve()
    ours = [str(options.npuwb.resolve()), "port", "--json"]
    ours += ["-l", str(options.workbook.resolve())] if options.workbook else []
    our_runs, peer_seconds = [], []
    for _ in range(options.repeat):
        our_runs.append(timed(ours, project))
        if options.peer:
            peer_seconds.append(timed(shlex.split(options.peer), project)[0])
    result = json.loads(our_runs[0][1])
    seconds = statistics.median(run[0] for run in our_runs)
    print(f"{os.cpu_count()} cores; {project.name}: {result['files_analysed']:,} files, {result['lines']:,} lines")
    print(f"npuwb: {seconds:.3f} s, {result['lines'] / seconds:,.0f} lines a second")
    if peer_seconds:
        peer = statistics.median(peer_seconds)
        print(f"peer:  {peer:.3f} s; npuwb is {peer / seconds:.0f} times as fast")


if __name__ == "__main__":
    main()
