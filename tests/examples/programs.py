"""Running other programs from tests."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.support.missing import give_up
from tests.support.server import PATIENCE_SECONDS

ROOT = Path(__file__).parents[2]


def require(*tools):
    """Skip the test if a tool is missing, except in CI, where a skip would go unseen."""
    if missing := [tool for tool in tools if shutil.which(tool) is None]:
        give_up(f"Install {' and '.join(missing)} to run this test.")


def output_of(*command, cwd=None, **environment):
    """What the command prints. It must succeed."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
