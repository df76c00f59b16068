"""No include points upward in the list of folders of docs/architecture.md."""

import re

from harness import ROOT


def listed_folders():
    text = (ROOT / "docs/architecture.md").read_text().split("```")[1]
    folders = []
    for line in text.strip().splitlines():
        names = re.match(r" *((?:\w+/ *)+)", line)[1].split()
        if not line.startswith(" "):
            top, names = names[0], [""]
        folders += [top + name for name in names]
    return folders


def folder_of(path, folders):
    return max((folder for folder in folders if path.startswith(folder)), key=len)


def test_includes_point_down():
    folders = listed_folders()
    apart = {"loadgen", "sink", "operators"}
    upward = set()
    for top in {folder.split("/")[0] for folder in folders}:
        for path in (ROOT / top).rglob("*.[ch]pp"):
            name = str(path.relative_to(ROOT))
            own = folder_of(name, folders)
            assert name.removeprefix(own).count("/") <= (name.count("module/") + (top == "library"))
            for header in re.findall(r'#include "(?!swell/)(.*)"', path.read_text()):
                other, other_top = folder_of(header, folders), header.split("/")[0]
                is_above = folders.index(other) < folders.index(own)
                if is_above or (top != other_top and {top, other_top} <= apart):
                    upward.add(f"{name}: {header}")
    assert not upward, upward
