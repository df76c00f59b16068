"""Runs a generator query in Swell, and checks what its measure sinks saw."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from peers.run import expected_totals

ROOT = Path(__file__).resolve().parents[1]
Figures = dict[str, Any]


def run_query(program: Path, query: Path, changes: list[str]) -> Figures:
    """Its stats, with some --set options."""
    with tempfile.NamedTemporaryFile() as stats:
        words = ["run", str(query), "--quiet", "--stats", stats.name]
        status = subprocess.call([program, *words, *(f"--set={change}" for change in changes)])
        if status != 0:
            sys.exit(status)
        return dict(json.load(stats))


def run_chain(program: Path, tuples: int, changes: list[str], threshold: int = 1000) -> Figures:
    """The same for examples/chain.json, whose result is checked."""
    changes = [f"sources.load.tuples={tuples}", *changes]
    figures = run_query(program, ROOT / "examples/chain.json", changes)
    expected = (*expected_totals(tuples, threshold), 0)
    for sink in figures["sinks"].values():
        if (sink["rows"], sink["sum"], sink["out_of_order"]) != expected:
            sys.exit(f"a wrong result: {sink}")
    tuple_bytes = [int(each.split("=")[1]) for each in changes if ".tuple_bytes=" in each] or [128]
    if any(link["bytes"] < expected[0] * tuple_bytes[-1] for link in figures["links"]):
        sys.exit(f"a link carried too few bytes: {figures['links']}")
    return figures
