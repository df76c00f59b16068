"""The Python package of the build under test."""

import os
import subprocess
import sys
import textwrap

from harness import BUILD, PATIENCE_S

sys.path.insert(0, str(BUILD / "python"))

import swell  # noqa: E402

__all__ = ["python", "start_python", "swell"]
ENVIRONMENT = {"PYTHONPATH": str(BUILD / "python")}


def start_python(script, **options):
    """In an interpreter of its own, which has imported swell."""
    words = [sys.executable, "-u", "-c", "import swell\n" + textwrap.dedent(script)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(words, env=os.environ | ENVIRONMENT, **pipes, **options)


def python(script, **options):
    """What it prints. It must succeed, and have nothing to complain of."""
    with start_python(script, **options) as process:
        try:
            out, err = process.communicate(timeout=PATIENCE_S)
        finally:
            process.kill()
    assert (process.returncode, err) == (0, "")
    return out
