"""Checkpoints that earlier releases wrote must open, whole. When this fails, mend the program.

Each archive in tests/checkpoints is the folder of a query that was stopped halfway: its inputs and
outputs so far, its `state`, and in `case.json` how to go on. For a live query, `whole` has all of
each input. An archive is never written again.
"""

import json
import shutil
import subprocess
import tarfile

import pytest
from harness import BUILD, ROOT, SANITIZED
from stateful_queries import Feeder, outputs

FIXTURES = ROOT / "tests" / "checkpoints"
ARCHIVES = sorted(FIXTURES.glob("*/*.tar.gz"))
LAKE = FIXTURES / "1/lake.tar.gz"


def test_no_archive_has_changed():
    lists = sorted(FIXTURES.glob("*.sha256"))
    subprocess.run(["sha256sum", "--check", "--quiet", *lists], cwd=FIXTURES, check=True)
    assert sum(len(each.read_text().splitlines()) for each in lists) == len(ARCHIVES) > 0


def finish(swell, archive, is_afresh, *more):
    with tarfile.open(archive) as packed:
        packed.extractall(swell.folder)
    if is_afresh:
        shutil.rmtree(swell.folder / "state")
        shutil.rmtree(swell.folder / "out")
        (swell.folder / "out").mkdir()
    case = json.loads((swell.folder / "case.json").read_text())
    feeder = Feeder(swell, {path.name: path.read_bytes() for path in swell.folder.glob("whole/*")})
    feeder.feed(1)
    words = ("run", case["query"], "--state=state", *case["words"], *more)
    process = swell.command(*words, program=[BUILD / case["program"]])
    done = feeder.stop_when_read(process) if feeder.files else process.finish()
    assert (done.status, "going on from" in done.err) == (0, not is_afresh), done.err
    return outputs(swell)


@pytest.mark.parametrize(
    "archive", sorted(set(ARCHIVES) - {LAKE}), ids=lambda path: f"{path.parent.name}-{path.name}"
)
def test_a_query_goes_on_from_an_old_checkpoint(swell, archive):
    expected = finish(swell.within("unbroken"), archive, True)
    assert all(expected.values())
    assert finish(swell.within("as it was"), archive, False) == expected
    assert finish(swell.within("rescaled"), archive, False, "--set=runtime.workers=3") == expected


@pytest.mark.skipif(SANITIZED, reason="no sanitizer can load Arrow's module")
@pytest.mark.parametrize("workers", [1, 3])
def test_shared_splits_and_a_folder_go_on_from_an_old_checkpoint(swell, workers):
    """Two workers were within Parquet's row groups and a glob's files, and no row had rolled."""
    with tarfile.open(LAKE) as packed:
        packed.extractall(swell.folder)
    words = ("run", "query.sql", "--state=state", f"--set=runtime.workers={workers}")
    done = swell.command(*words).finish()
    assert (done.status, "going on from" in done.err) == (0, True), done.err
    rows = swell.command("sql", "FROM 'out/' ORDER BY n").finish().rows
    assert rows == [{"n": n, "texts": [str(n)], "k": n % 2} for n in range(12_000)]
