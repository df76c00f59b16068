"""Runs the real program in a scratch folder, and watches its processes."""

import contextlib
import copy
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SWELL", str(ROOT / "build" / "swell"))
BUILD = Path(PROGRAM).parent
SANITIZED = bool(os.environ.get("SWELL_SANITIZE"))
# Only a hang should ever reach this.
PATIENCE_S = 120


def pipeline(source, *operators, sink=None):
    """A query in which each part reads the one before it."""
    query = {"sources": {"in": source}, "operators": {}}
    last = "in"
    for number, operator in enumerate(operators):
        query["operators"][f"op{number}"] = {"input": last, **operator}
        last = f"op{number}"
    query["sinks"] = {"out": {"input": last, **(sink or {"type": "stdout"})}}
    return query


def spread(query):
    """The same query with each part on a node of its own, named after it."""
    query = copy.deepcopy(query)
    for section in ("sources", "operators", "sinks"):
        for name, part in query.get(section, {}).items():
            part["node"] = name
    return query


def file(path, **keys):
    return {"type": "file", "path": path, **keys}


def generate(**keys):
    return {"type": "generate", **keys}


def where(condition):
    return {"type": "filter", "where": condition}


def columns(*items):
    return {"type": "map", "select": list(items)}


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def sum_of_values(tuples):
    """What a measure sink must find in a generator's first tuples."""
    multiplier, period = 0x9E3779B97F4A7C15, 1 << 18
    values = []
    for seq in range(min(tuples, period)):
        mixed = seq * multiplier % 2**64
        values.append(((mixed ^ mixed >> 32) * multiplier % 2**64 >> 32) * 1000 >> 32)
    return tuples // period * sum(values) + sum(values[: tuples % period])


def assert_exact(stats):
    """The sink `out` has measured every generated tuple once, and in order."""
    tuples = stats["tuples"]
    assert tuples > 0
    assert stats["sinks"]["out"] == {
        "rows": tuples,
        "sum": sum_of_values(tuples),
        "out_of_order": 0,
    }


def call(port, before_each_attempt=lambda: None):
    def attempt():
        before_each_attempt()
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), PATIENCE_S)

    return wait_for(attempt)


def lacking(reason):
    """Skips the test, since the machine lacks something. CI must lack nothing."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and with CI set no test is skipped for that")
    pytest.skip(reason)


def preloading(name):
    """An environment with that library of the tests' own."""
    if SANITIZED:
        pytest.skip("a sanitizer must be the first library")
    return os.environ | {"LD_PRELOAD": str(BUILD / f"{name}.so")}


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            lacking(f"{program} is not installed")


def make_certificates(folder, prefix=""):
    """A new authority and a certificate from it, as a cluster file's `tls`."""
    tls = {"ca": f"{prefix}ca.pem", "certificate": f"{prefix}node.pem", "key": f"{prefix}node.key"}
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for words in (
        f"{new} -subj /CN={prefix}ca -keyout {prefix}ca.key -out {tls['ca']}",
        f"{new} -subj /CN=node -keyout {tls['key']} -out {tls['certificate']} -CA {tls['ca']} "
        f"-CAkey {prefix}ca.key -addext basicConstraints=CA:FALSE "
        "-addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run(words.split(), cwd=folder, check=True, capture_output=True)
    return tls


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until_still(pids):
    """Until none of the processes has used the CPU for a while."""

    def ticks():
        return [
            Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11:13] for pid in pids
        ]

    def still():
        before = ticks()
        time.sleep(0.5)
        return ticks() == before

    wait_for(still)


def tcp_sockets(pid):
    """The local host, port and state of each, in the kernel's hexadecimal."""
    owned = {os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()}
    tables = (path.read_text() for path in Path("/proc/net").glob("tcp*"))
    rows = [line.split() for table in tables for line in table.splitlines()[1:]]
    return {(*row[1].split(":"), row[3]) for row in rows if f"socket:[{row[9]}]" in owned}


class Process:
    def __init__(self, words, folder, program=(PROGRAM,), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        if words[:1] == ("info",) or "provider=net" in " ".join(map(str, words)):
            known = f"print_suppressions=0:suppressions={ROOT}/tests/e2e/net_provider.lsan"
            options["env"] = options.get("env", os.environ) | {"LSAN_OPTIONS": known}
        self.popen = subprocess.Popen(
            [*program, *words], cwd=folder, bufsize=0, start_new_session=True, **pipes | options
        )
        self.pid = self.popen.pid
        self.unread = self.logged = b""

    def write(self, text):
        self.popen.stdin.write(text.encode())

    def read_row(self):
        while b"\n" not in self.unread:
            assert select.select([self.popen.stdout], [], [], PATIENCE_S)[0], "no row came"
            more = self.popen.stdout.read(4096)
            assert more, self.popen.stderr.read()
            self.unread += more
        line, self.unread = self.unread.split(b"\n", 1)
        return json.loads(line)

    def await_log(self, words):
        """Reads standard error up to them."""
        while words.encode() not in self.logged:
            assert select.select([self.popen.stderr], [], [], PATIENCE_S)[0], self.logged
            more = self.popen.stderr.read(4096)
            assert more, self.logged
            self.logged += more

    def has_output(self, within_s):
        return bool(self.unread or select.select([self.popen.stdout], [], [], within_s)[0])

    def children(self):
        listed = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text()
        return [int(pid) for pid in listed.split()]

    def signal(self, number):
        self.popen.send_signal(number)
        if number == signal.SIGSTOP:
            # Its threads run on until each has taken the signal.
            os.waitid(os.P_PID, self.popen.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def wait(self):
        """Waits for the exit with every pipe left as it is."""
        self.popen.wait(PATIENCE_S)
        return self.finish()

    def finish(self, stdin=b""):
        """Closes standard input, and reads the other pipes to their ends."""
        out, err = self.popen.communicate(stdin or None, timeout=PATIENCE_S)
        self.status = self.popen.returncode
        self.out = (self.unread + (out or b"")).decode()
        self.err = (self.logged + (err or b"")).decode()
        assert "Sanitizer" not in self.err and "runtime error" not in self.err, self.err
        return self

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def assert_failed(self, status, *words):
        """It gave that status and one message, which holds the words."""
        errors = [line for line in self.err.splitlines() if line.startswith("swell: error: ")]
        assert (self.status, len(errors)) == (status, 1), self.err
        for word in words:
            assert word in errors[0]


class Swell:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def within(self, name):
        """For commands that run in a subfolder, and are ended with the others."""
        inner = Swell(self.folder / name)
        inner.processes = self.processes
        return inner

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def write_rows(self, name, rows):
        return self.write(name, "".join(json.dumps(row) + "\n" for row in rows))

    def command(self, *words, **options):
        self.processes.append(Process(words, self.folder, **options))
        return self.processes[-1]

    def start(self, query, *words, **options):
        name = self.write("query.json", query)
        return self.command("run", name, "--stats", "stats.json", *words, **options)

    def run(self, query, *words, stdin=b"", **options):
        return self.start(query, *words, **options).finish(stdin)

    def start_sql(self, script, *words, **options):
        name = self.write("query.sql", script)
        return self.command("run", name, "--stats", "stats.json", *words, **options)

    def sql(self, script, *words, stdin=b"", **options):
        return self.start_sql(script, *words, **options).finish(stdin)

    def check(self, query, *words):
        return self.command("check", self.write("query.json", query), *words).finish()

    @property
    def stats(self):
        return json.loads((self.folder / "stats.json").read_text())

    def end_all(self):
        for process in self.processes:
            if process.popen.poll() is None:
                process.signal(signal.SIGKILL)
                process.popen.wait()
