"""Starts the wheel's programs. It is outside the package, whose import would slow each start."""

import os
import signal
import sys


def main() -> None:
    """Becomes the program that this script is named after."""
    name = os.path.basename(sys.argv[0])
    file = "tac-opt" if name == "tac-translate" else name
    program = os.path.join(os.path.dirname(__file__), "tac_partitioner", "bin", file)
    os.environ.setdefault("TAC_PYTHON", sys.executable)
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [name, *sys.argv[1:]])
