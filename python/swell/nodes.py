"""A query on several nodes. Python cannot safely be forked, so the `swell` command runs it."""

import json
import logging
import signal
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, TypeVar

from swell import _engine
from swell.errors import Error, QueryError
from swell.program import MODULES, PROGRAM

REFUSED = 2  # The command's exit status.
Value = TypeVar("Value")


def relay_log(log: IO[str]) -> str:
    """Passes on the warnings, and gives the error."""
    for line in log:
        if line.startswith("swell: error: "):
            return (line.removeprefix("swell: error: ") + log.read()).rstrip()
        logging.getLogger("swell").warning("%s", line.removeprefix("swell: warning: ").rstrip())
    return ""


class NodesRun:
    """Has the calls of the engine's own Run. A query in this process reads the command's rows."""

    def __init__(self, form: str, source: str, placement: _engine.SeveralNodes) -> None:
        """`form` says what `source` is: "sql" or "json" for a text, and "run" for a path."""
        self.has_rows = placement.has_rows
        self.awaits_columns = placement.awaits_columns
        self.explain = placement.explain
        self.figures = json.dumps({"status": "running"})
        self.failure: Error | None = None
        self.ended = threading.Event()
        self.is_stopping = False
        options = [f"--set={each}" for each in placement.overrides]
        started: Future[subprocess.Popen[str]] = Future()
        arguments = (form, source, options, started)
        threading.Thread(
            target=self.supervise, args=arguments, name="swell nodes", daemon=True
        ).start()
        self.process = started.result()
        pipe = self.process.stdout
        if pipe:
            weakref.finalize(self, pipe.close)
        rows = f"read_arrow('/dev/fd/{pipe.fileno()}')" if pipe else "(SELECT 1) LIMIT 0"
        reader = _engine.Query.sql(f"SELECT * FROM {rows}").start(MODULES)
        assert isinstance(reader, _engine.Run)
        self.reader = reader

    def supervise(
        self, form: str, source: str, options: list[str], started: "Future[subprocess.Popen[str]]"
    ) -> None:
        """The command ends with the thread that started it, so this thread outlasts the command."""
        # The command inherits this, so a stop that comes before it is ready waits for it.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            with (
                tempfile.NamedTemporaryFile("r", prefix="swell-") as stats,
                tempfile.TemporaryFile("w") as text,
            ):
                if form == "json":
                    print(source, file=text, flush=True)
                    form, source = "run", f"/dev/fd/{text.fileno()}"
                options += ["--quiet", "--ends-with-parent", f"--stats={stats.name}"]
                # In a session of its own, it hears of Ctrl-C only from this process.
                process = subprocess.Popen(
                    [PROGRAM, form, *options, "--", source],
                    pass_fds=[text.fileno()],
                    stdout=subprocess.PIPE if self.has_rows else None,
                    stderr=subprocess.PIPE,
                    errors="replace",
                    start_new_session=True,
                )
                started.set_result(process)
                assert process.stderr
                with process.stderr as log:
                    error = relay_log(log)
                status = process.wait()
                self.figures = stats.read() or json.dumps({"status": "failed"})
            if error:
                self.failure = (QueryError if status == REFUSED else Error)(error)
            elif status < 0:
                self.failure = Error(f"the nodes were ended by {signal.Signals(-status).name}")
            elif status > 0 and not self.is_stopping:
                self.failure = Error(f"the nodes ended early, with the exit status {status}")
        except (OSError, ValueError) as error:
            self.failure = Error(f"cannot run the nodes: {error}")
            if not started.done():
                started.set_exception(self.failure)
        finally:
            self.ended.set()

    @property
    def has_ended(self) -> bool:
        return self.ended.is_set()

    def read(self, step: Callable[[], Value]) -> Value:
        """The command's own failure says more than that its rows were cut short."""
        try:
            return step()
        except Error:
            self.close(False)
            raise

    def empty_batch(self) -> _engine.Batch:
        batch = self.read(self.reader.empty_batch)
        if self.has_rows and not batch.columns():
            self.wait()
        return batch

    def next(self) -> _engine.Batch | None:
        batch = self.read(self.reader.next)
        if batch is None:
            self.wait()
        return batch

    def wait(self) -> None:
        self.ended.wait()
        if self.failure:
            raise self.failure

    def close(self, has_dealt_with_last_batch: bool) -> None:
        self.stop()
        self.reader.close(has_dealt_with_last_batch)
        if self.process.stdout:
            self.process.stdout.close()
        self.wait()

    def stop(self) -> None:
        if not self.is_stopping:
            self.is_stopping = True
            self.process.send_signal(signal.SIGINT)

    def abort(self) -> None:
        self.stop()
        self.process.send_signal(signal.SIGTERM)

    def stats(self) -> str:
        return self.figures
