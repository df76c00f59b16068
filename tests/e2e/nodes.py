"""Starts the nodes of a cluster on loopback, one by one, and stands between them."""

import contextlib
import os
import socket
import struct
import threading

from harness import PROGRAM, call, pipeline, spread, where

LIVE = spread(pipeline({"type": "stdin"}, where("true")))


def start_node(
    swell, query, name, ports, *words, secret="s3cret", log=None, program=(PROGRAM,), **keys
):
    """With `log`, its standard error goes to that file."""
    nodes = {node: {"address": f"127.0.0.1:{port}"} for node, port in ports.items()}
    cluster = {"nodes": nodes, "secret_file": swell.write(f"{name}.secret", secret), **keys}
    files = swell.write(f"{name}.json", query), swell.write(f"{name}.cluster", cluster)
    words = "node", files[0], "--cluster", files[1], "--name", name, *words
    if not log:
        return swell.command(*words, program=program)
    with (swell.folder / log).open("wb") as stderr:
        return swell.command(*words, program=program, stderr=stderr)


def start_live(swell, ports, *words, **keys):
    nodes = [start_node(swell, LIVE, name, ports, *words, **keys) for name in ports]
    nodes[0].write('{"a":1}\n')
    assert nodes[2].read_row() == {"a": 1}
    return nodes


class Relay:
    """Passes connections on to a port, keeps what crossed, and can reset them."""

    def __init__(self, port, lets_pass=lambda: True):
        """A chunk that `lets_pass` does not is lost, and every connection is reset."""
        self.lets_pass = lets_pass
        self.server = socket.create_server(("127.0.0.1", 0))
        self.port = self.server.getsockname()[1]
        self.seen = bytearray()
        self.open = []
        self.test = os.environ["PYTEST_CURRENT_TEST"]
        threading.Thread(target=self.serve, args=(port,), daemon=True).start()

    def serve(self, port):
        with contextlib.suppress(OSError):
            while True:
                ends = self.server.accept()[0], call(port, self.refuse_once_the_test_is_over)
                for end in ends:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.open += ends
                for direction in (ends, ends[::-1]):
                    threading.Thread(target=self.copy, args=direction, daemon=True).start()

    def refuse_once_the_test_is_over(self):
        """The port may then be another test's."""
        if os.environ.get("PYTEST_CURRENT_TEST") != self.test:
            raise ConnectionAbortedError

    def copy(self, source, target):
        with contextlib.suppress(OSError):
            while chunk := source.recv(65536):
                if not self.lets_pass():
                    self.reset()
                    break
                self.seen += chunk[: max(0, (1 << 20) - len(self.seen))]
                target.sendall(chunk)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def reset(self):
        ends, self.open = self.open, []
        for end in ends:
            with contextlib.suppress(OSError):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                end.shutdown(socket.SHUT_RDWR)
