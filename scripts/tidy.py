"""Runs clang-tidy on everything that a build folder compiles: tidy.py FOLDER.

A file that has passed is skipped until it has been compiled again.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Unit:
    source: str
    output: Path
    flags: list[str]
    header: str | None  # The one that GCC has precompiled for it.

    @property
    def stamp(self) -> Path:
        return Path(f"{self.output}.tidy")

    def has_passed(self) -> bool:
        if not (self.stamp.exists() and self.output.exists()):
            return False
        inputs = (self.output, ROOT / ".clang-tidy")
        return all(self.stamp.stat().st_mtime > path.stat().st_mtime for path in inputs)


def read_unit(entry: dict[str, str]) -> Unit:
    words = shlex.split(entry["command"])[1:]

    def take(option: str) -> str:
        place = words.index(option)
        del words[place]
        return words.pop(place)

    source, output = take("-c"), Path(entry["directory"], take("-o"))
    header = take("-include") if "-include" in words else None
    # The compiler's own warnings are GCC's to give, but for those in cmake/compiler.cmake.
    flags = [word for word in words if not word.startswith(("-W", "--param"))]
    return Unit(
        source, output, [*flags, "-Wno-everything", "-Warray-bounds", "-Wfortify-source"], header
    )


def succeeds(*words: str) -> bool:
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, file=sys.stderr)
    return done.returncode == 0


def tidy_all(units: list[Unit], scratch: str) -> bool:
    # Clang cannot read GCC's precompiled headers, so it makes its own.
    users = {unit.header: unit for unit in units if unit.header}
    precompiled = {header: f"{scratch}/{number}.pch" for number, header in enumerate(users)}

    def precompile(header: str) -> bool:
        flags = [flag for flag in users[header].flags if flag[:2] != "-D" or flag[:6] == "-DFMT_"]
        flags += ["-fpch-instantiate-templates", "-xc++-header"]
        return succeeds("clang++-22", *flags, header, "-o", precompiled[header])

    def tidy(unit: Unit) -> bool:
        flags = unit.flags + (["-include-pch", precompiled[unit.header]] if unit.header else [])
        passed = succeeds("clang-tidy-22", "--quiet", unit.source, "--", *flags)
        if passed and unit.output.exists():
            unit.stamp.touch()
        return passed

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(precompile, users))) and all(list(pool.map(tidy, units)))


def main() -> int:
    entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    released = ROOT / "tests/release"  # Never edited.
    units = [read_unit(each) for each in entries if released not in Path(each["file"]).parents]
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if tidy_all([unit for unit in units if not unit.has_passed()], scratch) else 1


if __name__ == "__main__":
    sys.exit(main())
