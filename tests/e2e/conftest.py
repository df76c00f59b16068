import contextlib
import os
import shutil
import socket
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import SANITIZED, Swell  # noqa: E402
from servers import S3, Broker, Prefix, Registry, end_servers  # noqa: E402

# Files that cannot teach a sanitizer anything. Any other file, a new one too, runs under both.
NO_ROWS = {"test_architecture", "test_install", "test_schemas"}
# These vary what one thread parses or computes, in shapes of query that other files also run.
ONE_THREAD = {
    "test_calendar_windows",
    "test_functions",
    "test_dialects",
    "test_duckdb",
    "test_local_times",
    "test_files",
    "test_logs",
    "test_manual",
    "test_messages",
    "test_nexmark",
    "test_refusals",
    "test_render",
    "test_sql",
    "test_sql_plans",
    "test_sql_refusals",
}
# No sanitizer can load Arrow's module.
ARROW = {"test_parquet"}
# ThreadSanitizer does not know the C11 threads of librdkafka.
KAFKA = {"test_kafka_source", "test_kafka_sink", "test_avro"}
# Python cannot load an extension that has a sanitizer.
PYTHON = {"test_python", "test_python_types", "test_wheel"}
IN_NEITHER = NO_ROWS | ARROW | PYTHON
LEFT_OUT = {"address,undefined": IN_NEITHER, "thread": IN_NEITHER | KAFKA | ONE_THREAD}
CASES_OF_A_GRID = 4
# These are about size, and smaller tests run the same threads.
TOO_LARGE_FOR_THREADS = {
    "test_a_row_longer_than_all_the_credits",
    "test_a_stop_says_what_it_leaves_of_an_open_client",
    "test_nexmark",
}


def pytest_configure(config):
    """The workers share one folder of servers, and the process that made it ends those."""
    if hasattr(config, "workerinput"):
        return
    folder = Path(tempfile.mkdtemp(prefix="swell-servers-"))
    os.environ["SWELL_TEST_SERVERS"] = str(folder)
    os.environ["AWS_ENDPOINT_URL_S3"] = "http://127.0.0.1:1"  # So that no test can call AWS.
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    config.add_cleanup(lambda: end_servers(folder))


def pytest_ignore_collect(collection_path):
    return collection_path.stem in LEFT_OUT.get(os.environ.get("SWELL_SANITIZE"), ()) or None


def pytest_collection_modifyitems(config, items):
    """A sanitizer takes the same few of each grid's cases, but every input of a parser."""
    if not SANITIZED:
        return
    grids = defaultdict(list)
    for item in sorted(items, key=lambda item: zlib.crc32(item.nodeid.encode())):
        if item.path.stem not in ONE_THREAD:
            grids[item.path, item.originalname].append(item)
    left_out = {item for cases in grids.values() for item in cases[CASES_OF_A_GRID:]}
    if os.environ["SWELL_SANITIZE"] == "thread":
        left_out |= {item for item in items if item.originalname in TOO_LARGE_FOR_THREADS}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture
def swell(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SWELL_POWERCAP", str(tmp_path / "powercap"))
    monkeypatch.setenv("SWELL_SYSFS", str(tmp_path / "sys"))
    runner = Swell(tmp_path)
    yield runner
    runner.end_all()


@pytest.fixture
def free_port():
    """Each stays bound here, so that nobody else is given it, yet a node may listen there."""
    with contextlib.ExitStack() as stack:

        def take():
            holder = stack.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
            return holder.getsockname()[1]

        yield take


@pytest.fixture
def ports(free_port):
    return {name: free_port() for name in ("in", "op0", "out")}


@pytest.fixture(scope="session")
def broker():
    return Broker(Path(os.environ["SWELL_TEST_SERVERS"], "broker"))


@pytest.fixture(scope="session")
def registry():
    return Registry(Path(os.environ["SWELL_TEST_SERVERS"], "registry"))


@pytest.fixture(scope="session")
def s3_server():
    return S3(Path(os.environ["SWELL_TEST_SERVERS"], "s3"))


@pytest.fixture
def s3(s3_server, monkeypatch):
    """With static keys, and none of the user's own settings."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    files = {"AWS_CONFIG_FILE": "/dev/null", "AWS_SHARED_CREDENTIALS_FILE": "/dev/null"}
    for name, value in (s3_server.environment | files).items():
        monkeypatch.setenv(name, value)
    return Prefix(s3_server)
