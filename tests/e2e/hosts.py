"""Four hosts with sshd, and a desk to deploy from, made of network namespaces on one bridge.

Each host has a home of its own, and cannot see the desk's folder.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from harness import PROGRAM, lacking, need, wait_for

NODES = ("generator", "a", "b", "sink")
PORT = 7400


def run(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


class Hosts:
    def __init__(self, folder):
        self.folder = folder
        self.desk = folder / "desk"
        self.made = []
        self.addresses = {name: f"10.77.0.{number}" for number, name in enumerate(NODES, 2)}

    def namespace(self, name):
        return f"swell-{os.getpid()}-{name}"

    def inside(self, name):
        return "ip", "netns", "exec", self.namespace(name)

    def ip(self, name, words):
        run("ip", "-n", self.namespace(name), *words.split())

    def build(self):
        need("ip", "nft", "ssh", "/usr/sbin/sshd")
        for name in ("desk", *NODES):
            try:
                run("ip", "netns", "add", self.namespace(name))
            except subprocess.CalledProcessError as error:
                lacking(f"cannot make a network namespace: {error.stderr}")
            self.made.append(name)
            self.ip(name, "link set lo up")
        self.ip("desk", "link add bridge0 up type bridge")
        self.ip("desk", "address add 10.77.0.1/24 dev bridge0")
        self.furnish_desk()
        (self.folder / "sshd_config").write_text(
            f"HostKey {self.folder}/host_key\nAuthorizedKeysFile {self.folder}/user_key.pub\n"
            "StrictModes no\nPidFile none\n"
            f"SetEnv ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}\n"
        )
        self.servers = [self.start_host(name) for name in NODES]
        for name in NODES:
            wait_for(lambda name=name: ":22 " in run(*self.inside(name), "ss", "-ltn"))

    def furnish_desk(self):
        (self.desk / "bin").mkdir(parents=True)
        for path in (Path(PROGRAM), *Path(PROGRAM).parent.glob("swell-*.so")):
            shutil.copy(path, self.desk / "bin")
        for key in ("host_key", "user_key"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key)
        (self.desk / "known_hosts").write_text("* " + (self.folder / "host_key.pub").read_text())
        aliases = "".join(
            f"Host host-{name}\n  HostName {address}\n" for name, address in self.addresses.items()
        )
        (self.desk / "config").write_text(
            f"{aliases}Host *\n  BatchMode yes\n  KexAlgorithms curve25519-sha256\n"
            f"  IdentityFile {self.folder}/user_key\n  UserKnownHostsFile {self.desk}/known_hosts\n"
        )
        (self.desk / "bin/ssh").write_text(
            f'#!/bin/sh\nexec {shutil.which("ssh")} -F {self.desk}/config "$@"\n'
        )
        (self.desk / "bin/ssh").chmod(0o755)

    def start_host(self, name):
        self.ip(
            "desk",
            f"link add to-{name} up master bridge0 "
            f"type veth peer name eth0 netns {self.namespace(name)}",
        )
        self.ip(name, f"address add {self.addresses[name]}/24 dev eth0")
        self.ip(name, "link set eth0 up")
        self.home(name).mkdir()
        (self.home(name) / ".bashrc").write_text("echo Welcome\n")
        # `ip netns exec` gives it mounts of its own.
        script = (
            f"mount -t tmpfs none {self.desk} && mount --bind {self.home(name)} ~root && "
            f"mount -t tmpfs -o mode=755 none /run && mkdir /run/sshd && "
            f"exec /usr/sbin/sshd -D -f {self.folder}/sshd_config"
        )
        return subprocess.Popen([*self.inside(name), "sh", "-c", script])

    def home(self, name):
        return self.folder / name

    def pids(self, name):
        return [int(pid) for pid in run("ip", "netns", "pids", self.namespace(name)).split()]

    def swells(self, name):
        """The agent, and then its node."""
        found = []
        for pid in self.pids(name):
            try:
                fields = Path(f"/proc/{pid}/stat").read_text().split()
            except OSError:
                continue
            if fields[1] == "(swell)":
                found.append((int(fields[19]), pid))
        return [pid for _threads, pid in sorted(found)]

    def filter(self, name, incoming=(), outgoing=()):
        """Replaces the host's nftables rules."""
        chains = "".join(
            f"chain {hook} {{ type filter hook {hook} priority 0; " + "\n".join(rules) + "\n}\n"
            for hook, rules in (("input", incoming), ("output", outgoing))
        )
        run(
            *self.inside(name),
            "nft",
            "-f",
            "-",
            input=f"flush ruleset\ntable inet faults {{\n{chains}}}\n",
        )

    def packets_counted(self, name):
        entries = json.loads(run(*self.inside(name), "nft", "-j", "list", "ruleset"))["nftables"]
        steps = [step for entry in entries for step in entry.get("rule", {}).get("expr", [])]
        return sum(step["counter"]["packets"] for step in steps if "counter" in step)

    def end_processes(self, name, keep=()):
        for pid in set(self.pids(name)) - set(keep):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def tidy(self):
        for name in NODES:
            self.filter(name)
            self.end_processes(name, keep=[server.pid for server in self.servers])

    def destroy(self):
        for name in self.made:
            self.end_processes(name)
            run("ip", "netns", "delete", self.namespace(name))
