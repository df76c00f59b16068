"""A file source with `follow`."""

import re
import signal

import pytest
from harness import file, pipeline


class Log:
    def __init__(self, swell):
        self.swell = swell
        self.path = swell.folder / "log.csv"

    def append(self, text, path=None):
        with (path or self.path).open("a") as log:
            log.write(text)

    def follow(self):
        self.run = self.swell.start(pipeline(file("log.csv", follow=True)))

    def expect(self, *numbers):
        assert [self.run.read_row()["n"] for _ in numbers] == list(numbers)

    def stop(self):
        """Gives the number of bad rows."""
        self.run.signal(signal.SIGTERM)
        assert (self.run.finish().status, self.run.rows) == (0, []), self.run.err
        return self.swell.stats["sources"]["in"]["bad"]


@pytest.fixture
def log(swell):
    log = Log(swell)
    log.append("n,text\n1,a\n")
    log.follow()
    log.expect(1)
    return log


def test_a_half_written_line_waits_for_its_end(log):
    log.append("2,b\n3")
    log.expect(2)
    assert not log.run.has_output(within_s=0.3)
    log.append("4,c\n5,")
    log.expect(34)
    assert log.stop() == 1


def test_rotation_loses_nothing_of_either_file(log):
    old = log.path.rename(log.path.with_suffix(".1"))
    log.append("2,b\n3", old)
    log.append("text,n\nd,4\n")
    log.expect(2, 4)
    log.append("0,c\n", old)
    log.expect(30)
    log.path.unlink()
    log.append("e,5\n")
    log.expect(5)
    assert log.stop() == 0


@pytest.mark.parametrize("rewritten", ["2,b\n", "2,longer than all that was there before\n"])
def test_truncation(log, rewritten):
    log.append("7,x\n8")
    log.expect(7)
    log.run.signal(signal.SIGSTOP)
    log.path.write_text(rewritten)
    log.run.signal(signal.SIGCONT)
    log.expect(2)
    assert log.stop() == 1
    assert "truncated" in log.run.err


def test_the_lines_behind_a_stray_quote_are_not_lost(log):
    log.append('2,"oops\n' + "3,c\n" * 200)
    log.run.await_log("line 3: a quote is still open")
    log.run.signal(signal.SIGTERM)
    assert log.run.finish().rows == [{"n": 3, "text": "c"}] * 200
    assert log.swell.stats["sources"]["in"]["bad"] == 1


def test_a_stop_tells_of_what_is_unread(log):
    log.run.signal(signal.SIGSTOP)
    log.append("2,b\n" * 5_000_000)
    log.run.signal(signal.SIGTERM)
    log.run.signal(signal.SIGCONT)
    unread = int(re.search(r"with (\d+) bytes of \S+ still unread", log.run.finish().err)[1])
    assert len(log.run.out.splitlines()) + unread // 4 == 5_000_000


def test_a_header_that_is_refused_ends_the_run(swell):
    query = pipeline(file(swell.write("log.csv", b"\xe4,a\n0,1\n"), follow=True))
    swell.run(query).assert_failed(2, "is not UTF-8")


def test_rotations_that_were_missed_are_told(log):
    log.run.signal(signal.SIGSTOP)
    for number in (2, 3):
        log.path.rename(log.path.with_suffix(f".{number}"))
        log.append(f"{number},x\n")
    log.run.signal(signal.SIGCONT)
    log.expect(3)
    log.stop()
    assert "replaced 2 times" in log.run.err


def test_a_large_file_that_comes_late(swell):
    log = Log(swell)
    log.follow()
    log.run.await_log("does not exist yet")
    log.append("n\n" + "".join(f"{number}\n" for number in range(100_000)))
    log.expect(*range(100_000))
    assert log.stop() == 0


def test_what_cannot_be_followed(swell):
    for path, words in [("no/log.csv", "folder"), ("/dev/null", "regular file")]:
        swell.run(pipeline(file(path, follow=True))).assert_failed(2, words)
