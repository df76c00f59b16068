import pytest

pytest.register_assert_rewrite("harness")

from harness import Swell  # noqa: E402


@pytest.fixture
def swell(tmp_path):
    runner = Swell(tmp_path)
    yield runner
    runner.end_all()
