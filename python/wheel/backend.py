"""Builds the wheel with scikit-build-core, and then has auditwheel add the libraries that it needs.

auditwheel gives each library a name of its own, so none is taken for another package's copy.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

BUILD = Path("build-wheel").resolve()
# These load the drivers of the host's own network cards.
OF_THE_HOST = ["libfabric.so.*", "libuc[mpst].so.*"]


def require_packages() -> None:
    script = 'source scripts/packages.sh; missing_packages "${wheel_packages[@]}"'
    if missing := subprocess.check_output(["bash", "-c", script], text=True).split():
        sys.exit(f"Swell is built from its source. First run: apt-get install {' '.join(missing)}")


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    require_packages()
    # CMake's own choice, and not Python's, so that ccache has what scripts/build has compiled.
    os.environ.setdefault("CXX", "c++")
    site = next(folder for folder in sys.path if Path(folder, "pyarrow").is_dir())
    subprocess.check_call(["scripts/fetch-arrow", BUILD, site])
    with tempfile.TemporaryDirectory() as scratch:
        plain = os.path.join(scratch, build.build_wheel(scratch, config_settings))
        repair = [
            sys.executable,
            "-m",
            "auditwheel",
            "repair",
            f"--wheel-dir={scratch}/whole",
            plain,
        ]
        excluded = [f"--exclude={name}" for name in OF_THE_HOST]
        paths = os.pathsep.join([str(BUILD), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])])
        subprocess.check_call([*repair, *excluded], env=os.environ | {"LD_LIBRARY_PATH": paths})
        [whole] = Path(scratch, "whole").iterdir()
        return Path(shutil.move(whole, Path(wheel_directory, whole.name))).name
