"""The `swell` command, which the package carries."""

import os
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "bin/swell"
MODULES = Path(__file__).parent / "lib/swell"


def main() -> None:
    os.execv(PROGRAM, ["swell", *sys.argv[1:]])
