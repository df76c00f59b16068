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
