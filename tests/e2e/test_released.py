"""What earlier releases stored still opens, and their flags still exist."""

import subprocess
import sys

from harness.programs import BIN, ENVIRONMENT
from harness.shared import SHARED, needs_shared


@needs_shared
def test_the_released_files_and_flags():
    command = [sys.executable, SHARED / "tools/check_released.py", BIN]
    result = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)
    assert result.returncode == 0, result.stdout + result.stderr
