"""Reads a running query's endpoints."""

import re
import urllib.error
import urllib.request

from harness import PATIENCE_S, call, where

SLOW = where("md5(md5(md5(md5(payload || seq)))) <> ''")


def get(port, path, **headers):
    call(port).close()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers=headers)
    try:
        with direct.open(request, timeout=PATIENCE_S) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def metric(port, pattern):
    """The first sample that matches, or None."""
    found = re.search(rf"^swell_{pattern}.* (\S+)$", get(port, "/metrics")[1], re.M)
    return found and float(found[1])
