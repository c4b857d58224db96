"""Time from starting the window to its being on screen, beside an empty Qt Widgets window.

Needs a display, such as xvfb-run's, xdotool, and a C++ compiler with pkg-config for the empty window.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 15
EMPTY_WINDOW = """
#include <QApplication>
#include <QMainWindow>
int main(int argc, char** argv) {
    QApplication application(argc, argv);
    QMainWindow window;
    window.resize(1440, 900);
    window.show();
    return application.exec();
}
"""


def build_empty_window(folder):
    program = folder / "empty-window"
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "Qt6Widgets"], text=True).split()
    command = ["c++", "-std=c++17", "-O2", "-fPIC", "-x", "c++", "-", "-o", program, *flags]
    subprocess.run(command, input=EMPTY_WINDOW, text=True, check=True)
    return program


def seconds_to_show(program, home):
    """By the clock, and of the processor, which other work on the machine changes less."""
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"), str(home))
    start = time.perf_counter()
    with subprocess.Popen([program], env={**os.environ, **folders}) as window:
        search = ["xdotool", "search", "--onlyvisible", "--pid", str(window.pid)]
        while subprocess.run(search, capture_output=True, check=False).returncode != 0:
            if window.poll() is not None:
                sys.exit(f"{program} ended without a window")
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        window.terminate()
        usage = os.wait4(window.pid, 0)[2]
    return seconds, usage.ru_utime + usage.ru_stime


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = [*sys.argv[1:], build_empty_window(folder)]
        # In turns, so that all meet the same load.
        rounds = [[seconds_to_show(program, folder) for program in programs] for _ in range(ROUNDS)]
    print(f"| Program | On screen, s (median of {ROUNDS}) | Processor time, s |\n|---|---|---|")
    for title, times in zip([*sys.argv[1:], "An empty Qt Widgets window"], zip(*rounds, strict=True), strict=True):
        clock, processor = map(statistics.median, zip(*times, strict=True))
        print(f"| {title} | {clock:.3f} | {processor:.3f} |")


if __name__ == "__main__":
    main()
