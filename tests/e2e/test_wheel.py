"""The wheel, as pip builds it from a git URL and installs it in a new environment."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import ROOT

SCRIPT = """
from collections.abc import Iterator
from typing import assert_type

import swell


class Frame:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def frames() -> Iterator[Frame]:
    yield Frame()


twice = swell.Function(lambda values: values, ["int64"], "int64")
with swell.sql("FROM t", tables={"t": frames(), "u": Frame()}, functions={"f": twice}) as result:
    for batch in result:
        assert_type(batch, swell.Batch)
assert_type(swell.run("query.sql", params={"n": 1}, state="state").explain(), str)
swell.sql("FROM t", tables={"t": 5})  # type: ignore[dict-item]
"""


def pinned(*names):
    lines = (ROOT / "tests/requirements.txt").read_text().split()
    return [line for line in lines if line.split("==")[0] in names]


def test_the_wheel(tmp_path, broker):
    def run(*words, **more):
        environment = {"cwd": tmp_path, "env": os.environ | more, "text": True, "timeout": 1800}
        return subprocess.check_output(words, **environment)

    # The working tree, which the build under test was made from.
    source = tmp_path / "source"
    for name in run("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in ["init", "-q"], ["add", "-A"], ["commit", "-qm", "The working tree"]:
        run(*git, *words)

    run(sys.executable, "-m", "venv", "env")
    python, pip, command = (tmp_path / "env/bin" / name for name in ("python", "pip", "swell"))
    run(pip, "install", "-q", f"git+file://{source}", CCACHE_STATSLOG=str(tmp_path / "ccache.log"))
    shutil.rmtree(source)
    compiled = re.findall(
        r"# (.*)\n(?:[^#].*\n)*?cache_miss\n", (tmp_path / "ccache.log").read_text()
    )
    assert "cache_hit" in (tmp_path / "ccache.log").read_text()
    assert [name for name in compiled if not re.search("nanobind|swell_python", name)] == []

    # None of Arrow's libraries is required.
    alone = """if True:
        import swell
        swell.sql("CREATE TABLE o WITH (path = 'o.parquet'); INSERT INTO o SELECT 1 AS x")
        print(*swell.sql("SET runtime.parallel = ['a', 'b']; FROM 'o.parquet'").rows())"""
    assert run(python, "-c", alone) == "(1,)\n"
    assert run(command, "sql", "FROM 'o.parquet'") == '{"x":1}\n'

    # It needs no more of the host's libraries than any wheel may, but for RDMA's.
    [package] = tmp_path.glob("env/lib/*/site-packages/swell")
    files = [package / "bin/swell", *package.glob("*.so"), *package.glob("lib/swell/*.so")]
    files = [each for each in files if not re.search("ucx|libfabric", each.name)]
    assert len(files) == 5
    found = {Path(path) for each in files for path in re.findall(r"=> (\S+)", run("ldd", each))}
    of_the_host = {path.name.split(".")[0] for path in found if tmp_path not in path.parents}
    of_glibc = {"libc", "libm", "libdl", "librt", "libpthread", "libresolv"}
    assert of_the_host <= of_glibc | {"libstdc++", "libgcc_s", "libz"}

    run(pip, "install", "-q", *pinned("pyarrow", "pandas", "polars"))
    for page in "README.md", "docs/reference/python.md":
        sessions = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        (tmp_path / "session.txt").write_text("\n".join(sessions))
        assert sessions and run(python, "-m", "doctest", "session.txt") == ""

    # The wheel's own Arrow works beside pyarrow's, whichever is loaded first.
    kafka = f"type = 'kafka', brokers = '{broker.address}', topic = '{broker.topic().name}'"
    for first in "pq.read_table('o.parquet')", "swell.sql(parquet).wait()":
        both = f"""if True:
            import swell
            parquet = "FROM 'o.parquet'"
            {"import pyarrow.parquet as pq;" * ("pq" in first)} {first}
            import pyarrow.parquet as pq, ssl
            assert swell.sql(parquet).to_arrow().equals(pq.read_table("o.parquet"))
            swell.sql("CREATE TABLE k WITH ({kafka}); INSERT INTO k FROM 'o.parquet'")"""
        run(python, "-c", both.replace("\n             ", "\n            "))

    (tmp_path / "script.py").write_text(SCRIPT)
    run(sys.executable, "-m", "mypy", "--strict", f"--python-executable={python}", "script.py")
