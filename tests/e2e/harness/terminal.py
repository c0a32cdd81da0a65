"""Runs tacctl on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess

from harness.programs import BIN, ENVIRONMENT


def on_terminal(*arguments, **variables):
    """All that tacctl prints to a terminal."""
    ours, theirs = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm", "NO_COLOR": ""} | variables
    command = [BIN / "tacctl", *map(str, arguments)]
    printed = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        # Linux reports the terminal's end as an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                printed += chunk
    os.close(ours)
    return printed.decode()
