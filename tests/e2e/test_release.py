"""What worked with a release works today.

tests/release/0.1.0 has that version's examples, and what its program gave for them. A failure here
is mended in the program, and never in those files.
"""

import hashlib
import json
import subprocess
from pathlib import Path

import pytest
import released
from harness import BUILD, PATIENCE_S, ROOT, SANITIZED

RELEASE = ROOT / "tests/release/0.1.0"
PROMISES = json.loads((RELEASE / "promises.json").read_text())


@pytest.fixture
def desk(swell):
    released.furnish(swell, RELEASE)
    return swell


def assert_kept(promise, today):
    assert today["same"] == promise["same"]
    lost = set(promise.get("names", ())) - set(today.get("names", ()))
    assert not lost


def test_the_released_files_are_as_they_were():
    listed = Path(f"{RELEASE}.sha256").read_text()
    assert released.checksums(RELEASE) == listed
    assert hashlib.sha256(listed.encode()).hexdigest()[:16] == "716f2ed56ddb543f"


@pytest.mark.parametrize("name", PROMISES["runs"])
def test_a_query_gives_the_same_rows_and_every_stats_key(desk, name):
    promise = PROMISES["runs"][name]
    assert_kept(promise, released.observe_run(desk, promise["command"], promise["ordered"]))


@pytest.mark.parametrize("command", PROMISES["statuses"])
def test_a_command_gives_the_same_status(desk, command):
    assert_kept(PROMISES["statuses"][command], released.observe_status(desk, command))


@pytest.mark.parametrize("command", PROMISES["help"], ids=lambda command: command or "swell")
def test_a_command_has_every_flag(swell, command):
    assert_kept(PROMISES["help"][command], released.observe_help(swell, command))


@pytest.mark.parametrize("name", PROMISES["metrics"])
def test_every_metric_and_label_is_served(desk, free_port, name):
    promise = PROMISES["metrics"][name]
    assert_kept(promise, released.observe_metrics(desk, promise["command"], free_port))


def test_the_cluster_file_runs(desk, free_port):
    assert_kept(PROMISES["cluster"], released.observe_cluster(desk, free_port))


def test_the_experiment_gives_every_column(desk):
    promise = PROMISES["experiment"]
    assert_kept(promise, released.observe_experiment(desk, promise["command"]))


def test_the_channel_example_runs(swell):
    assert_kept(PROMISES["channel"], released.observe_channel(swell, BUILD / "released_channel"))


@pytest.mark.skipif(SANITIZED, reason="the installed library would need the sanitizer's flags")
def test_the_library_project_builds_against_an_installation_that_was_moved(desk):
    def cmake(*words):
        subprocess.run(["cmake", *words], cwd=desk.folder, check=True, timeout=5 * PATIENCE_S)

    cmake("--install", BUILD, "--prefix", desk.folder / "first")
    moved = (desk.folder / "first").rename(desk.folder / "moved")
    cmake("-S", "examples/library", "-B", "built", "-GNinja", f"-DCMAKE_PREFIX_PATH={moved}")
    cmake("--build", "built")
    assert_kept(PROMISES["library"], released.observe_library(desk, desk.folder / "built"))
