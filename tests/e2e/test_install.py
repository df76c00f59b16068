"""What is installed, and what is packaged."""

import subprocess

import pytest
from harness import BUILD, PROGRAM, ROOT, SANITIZED, assert_exact, need, settings


def output_of(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.skipif(SANITIZED, reason="only the optimised build is packaged")
def test_the_debian_package(swell):
    need("dpkg-shlibdeps")
    output_of("cpack", "-B", swell.folder, cwd=BUILD)
    [package] = swell.folder.glob("swell_*.deb")
    [library] = swell.folder.glob("swell-*.deb")
    required = output_of("dpkg-deb", "--field", package, "Depends")
    recommended = output_of("dpkg-deb", "--field", package, "Recommends")
    assert "libre2" in required
    for name in ("libfabric", "libucx"):
        assert name in recommended and name not in required
    assert "libfabric1 (>= 1.11" not in recommended
    assert "usr/include/swell/program.hpp" in output_of("dpkg-deb", "--contents", library)

    output_of("dpkg-deb", "--extract", package, swell.folder / "root")
    for transport in ("shm", "tcp", "libfabric", "ucx"):
        words = ["run", "root/usr/share/swell/examples/chain.json", "--stats", "stats.json"]
        words += settings("sources.load.tuples=10000", f"runtime.transport={transport}")
        done = swell.command(*words, program=["root/usr/bin/swell"]).finish()
        assert done.status == 0, done.err
        assert_exact(swell.stats)
        assert {link["transport"] for link in swell.stats["links"]} == {transport}


@pytest.mark.parametrize(
    ("typed", "offers"),
    [
        ("", "run sql check node deploy top state bench info predict schema functions"),
        ("de", "deploy"),
        ("--v", "--version"),
        ("run --s", "--set --state --stats"),
        ("top --once --c", "--cluster"),
        ("deploy q.json --via s", "ssh slurm"),
        ("deploy --render ", "systemd kubernetes"),
        ("run ", ""),
        ("run --stats -", ""),
        ("run $(false) --q", "--quiet"),
    ],
)
def test_completion_in_bash(typed, offers):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _swell "$1"; echo "${COMPREPLY[*]}" """
    words = [ROOT / "completion/swell.bash", PROGRAM, *typed.split(" ")]
    assert output_of("bash", "-c", script, *words).strip() == offers
