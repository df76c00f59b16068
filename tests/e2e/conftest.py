import contextlib
import socket

import pytest

pytest.register_assert_rewrite("harness")

from harness import Swell  # noqa: E402


@pytest.fixture
def swell(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SWELL_POWERCAP", str(tmp_path / "powercap"))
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
