"""The includes keep to the order of the folders in docs/design/architecture.md."""

import re
from collections import Counter
from pathlib import PurePath

import pytest
from harness import ROOT

# Each file or folder directly in these is one kind, apart from the folders that kinds share.
KINDS = {
    "source": {"core"},
    "sink": {"core"},
    "operators": {"analytic", "match", "window", "state"},
}


def listed_ranks():
    """Each folder's line in the list. Those on one line are side by side."""
    text = (ROOT / "docs/design/architecture.md").read_text().split("## Folders")[1].split("```")[1]
    ranks, parents = {}, []
    for rank, line in enumerate(text.strip().splitlines()):
        indent, names = re.match(r"( *)((?:\w+/ *)+)", line).groups()
        parents = parents[: len(indent) // 2]
        names = names.replace("/", "").split()
        ranks |= {"/".join([*parents, name]): rank for name in names}
        parents.append(names[0])
    return ranks


RANKS = listed_ranks()
TOPS = [folder for folder in RANKS if "/" not in folder]
SIDE_BY_SIDE = {"source", "sink", "loadgen", "operators"}


def folder_of(path):
    folder = PurePath(path).parent
    return str(folder).removesuffix("/module").replace("include/swell", "include")


def kind_of(path):
    top, name = PurePath(path).parts[:2]
    return None if name in KINDS.get(top, {name}) else PurePath(name).stem


def breach(path, header):
    own, other = folder_of(path), folder_of(header)
    tops = {own.split("/")[0], other.split("/")[0]}
    if len(tops) == 2 and tops <= SIDE_BY_SIDE:
        return "they are side by side"
    if len(tops) == 1 and kind_of(header) and kind_of(header) != kind_of(path):
        return "it is another kind"
    return "it is not below" if own != other and RANKS[other] <= RANKS[own] else None


def test_includes_point_down():
    files = [
        path
        for top in TOPS
        for path in (ROOT / top).rglob("*")
        if path.suffix in (".cpp", ".hpp", ".py")
    ]
    names = [str(path.relative_to(ROOT)) for path in files]
    parents = {str(PurePath(folder).parent) for folder in RANKS if "/" in folder}
    assert {folder_of(name) for name in names} | parents | set(TOPS) == set(RANKS)
    breaches = [
        f"{name} includes {header}, but {why}"
        for name, path in zip(names, files, strict=True)
        for header in re.findall(r'#include "(?!swell/)(.*)"', path.read_text())
        if (why := breach(name, header))
    ]
    assert not breaches, breaches


def test_every_folder_of_code_is_listed():
    with_code = {path.parts[len(ROOT.parts)] for path in ROOT.glob("[!.]*/**/*.hpp")}
    unlisted = {top for top in with_code - set(TOPS) if not top.startswith("build")}
    assert unlisted == {"bench", "tests"}


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("engine/node/node.cpp", "plan/logical/kind.hpp"),
        ("expr/parse/parser.cpp", "expr/bind/scope.hpp"),
        ("format/csv/csv_parser.cpp", "format/json/json_parser.hpp"),
        ("source/stdin_source.cpp", "sink/core/byte_sink.hpp"),
        ("operators/join.cpp", "operators/lookup.hpp"),
    ],
)
def test_a_wrong_include_would_be_found(path, header):
    assert breach(path, header)


def test_no_two_headers_define_one_type():
    """The linker would take the destructor of either, and say nothing."""
    types = Counter()
    for top in {folder.split("/")[0] for folder in listed_ranks()}:
        for header in (ROOT / top).rglob("*.hpp"):
            namespace = ""
            for line in header.read_text().splitlines():
                if opened := re.match(r"(?:inline )?namespace (\S+) \{", line):
                    namespace = opened[1]
                elif defined := re.match(r"(?:enum )?(?:class|struct) (\w+) [ :\w,<>]*\{", line):
                    types[namespace, defined[1]] += 1
    assert types["swell", "Batch"] == 1
    # Arrow's specification has each user of its interface repeat these, under a guard.
    repeated = {name for (_, name), count in types.items() if count > 1}
    assert repeated == {"ArrowSchema", "ArrowArray"}
