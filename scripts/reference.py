"""Renews the generated parts of docs/reference, from the program's registry and its own results.

In a page, each of these comments is followed by what it stands for, up to <!-- end -->:

  <!-- keys: operators filter -->   the keys of that kind, but for those that the section shares
  <!-- keys: sources -->            each kind of the section, and then the keys that they share
  <!-- rows -->                     the input and the output of the operator in the block before it
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
INPUTS = ROOT / "examples/reference"
GENERATED = re.compile(r"(<!-- (keys: [\w ]+|rows) -->\n).*?(<!-- end -->)", re.DOTALL)
WIDEST_LINE = 100
Schema = dict[str, Any]


def value_of(key: Schema) -> str:
    if "enum" in key:
        return ", ".join(f"`{each}`" for each in key["enum"])
    if "anyOf" in key:
        return ", or ".join(dict.fromkeys(map(value_of, key["anyOf"])))
    if "pattern" in key:
        forms = {"ms": "a duration", "iB": "a size", ":": "`HOST:PORT`"}
        return next(form for mark, form in forms.items() if mark in key["pattern"])
    names = {
        "string": "text",
        "array": "a list",
        "object": "an object",
        "boolean": "`true`, `false`",
    }
    kinds = key.get("type", [])
    return ", or ".join(
        names.get(kind, "a number") for kind in ([kinds] if isinstance(kinds, str) else kinds)
    )


def key_table(keys: Schema, required: list[str]) -> str:
    lines = ["| Key | Value | Meaning |", "|---|---|---|"]
    for name, key in keys.items():
        mark = " (required)" if name in required else ""
        lines.append(f"| `{name}`{mark} | {value_of(key)} | {key['description']} |")
    return "\n".join(lines) + "\n"


class Section:
    """The sources, the operators or the sinks."""

    def __init__(self, schema: Schema) -> None:
        cases = schema["additionalProperties"]["allOf"]
        self.kinds = {case["if"]["properties"]["type"]["const"]: case["then"] for case in cases}
        uses = Counter(
            (name, str(key))
            for kind in self.kinds.values()
            for name, key in kind["properties"].items()
        )
        is_operators = "filter" in self.kinds
        least = len(self.kinds) if is_operators else 4
        self.shared = {use for use, count in uses.items() if count >= least}

    def own_keys(self, name: str) -> str:
        kind = self.kinds[name]
        keys = {
            name: key
            for name, key in kind["properties"].items()
            if name != "type" and (name, str(key)) not in self.shared
        }
        return key_table(keys, kind.get("required", [])) if keys else ""

    def whole(self) -> str:
        parts = []
        shared: Schema = {}
        takers: dict[str, list[str]] = {}
        for name, kind in self.kinds.items():
            parts.append(f"**`{name}`**: {kind['properties']['type']['description']}.\n")
            parts.append(self.own_keys(name))
            for key_name, key in kind["properties"].items():
                if (key_name, str(key)) in self.shared:
                    shared.setdefault(key_name, key)
                    takers.setdefault(key_name, []).append(name)
        for names in dict.fromkeys(map(tuple, takers.values())):
            who = (
                "All of them"
                if len(names) == len(self.kinds)
                else ", ".join(f"`{each}`" for each in names)
            )
            keys = {name: key for name, key in shared.items() if tuple(takers[name]) == names}
            parts += [f"{who} also take:\n", key_table(keys, ["input"])]
        return "\n".join(filter(None, parts))


def grid(title: str, text: str) -> list[str]:
    """Of CSV, with no date in its times."""
    rows = list(csv.reader(re.sub(r"2025-07-01T([\d:]+)Z", r"\1", text).splitlines()))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ([cell or "NULL" for cell in row] for row in rows)
    return [title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)]


def side_by_side(grids: list[list[str]]) -> list[str]:
    widths = [max(map(len, each)) + 5 for each in grids]
    if sum(widths) > WIDEST_LINE and len(grids) > 1:
        return [*side_by_side(grids[:-1]), "", *grids[-1]]
    return [
        "".join(map(str.ljust, line, widths)).rstrip() for line in zip_longest(*grids, fillvalue="")
    ]


def rows_of(operator: Schema, program: Path) -> str:
    def printed(query: Schema, stream: str) -> str:
        sinks = {"out": {"type": "stdout", "format": "csv", "input": stream}}
        with tempfile.NamedTemporaryFile("r+") as file:
            print(json.dumps(query | {"sinks": sinks}), file=file, flush=True)
            words = [str(program), "run", "--log-level=error", f"/dev/fd/{file.fileno()}"]
            return subprocess.check_output(words, cwd=INPUTS, pass_fds=[file.fileno()], text=True)

    names = [operator[key] for key in ("input", "left", "right") if key in operator]
    sources = {}
    for name in [*names, *operator.get("inputs", [])]:
        [path] = INPUTS.glob(f"{name}.*")
        sources[name] = {
            "type": "file",
            "path": path.name,
            "time": {"column": "taken", "delay": "1m"},
        }
    grids = [grid(name, printed({"sources": sources}, name)) for name in sources]
    if "table" in operator:
        grids.append(
            grid(operator["table"]["path"], (INPUTS / operator["table"]["path"]).read_text())
        )
    routes = [f"op.{route['name']}" for route in operator.get("routes", [])]
    streams = [*routes, "op.else"] if routes else ["op"] + ["op.errors"] * ("on_error" in operator)
    for stream in streams:
        text = printed({"sources": sources, "operators": {"op": operator}}, stream)
        if operator["type"] in ("union", "join"):  # Their order depends on timing.
            header, *rows = text.splitlines()
            text = "\n".join([header, *sorted(rows)])
        grids.append(grid("gives" + stream.replace("op.", ", on NAME.").removeprefix("op"), text))
    return "\n".join(["```", *side_by_side(grids), "```\n"])


def renewed(page: str, program: Path, sections: dict[str, Section]) -> str:
    def generate(part: re.Match[str]) -> str:
        words = part[2].split()
        if words == ["rows"]:
            operator = re.findall(r"```json\n(.*?)```", page[: part.start()], re.DOTALL)[-1]
            text = rows_of(json.loads(operator), program)
        else:
            section = sections[words[1]]
            text = section.own_keys(words[2]) if words[2:] else section.whole()
        return f"{part[1]}\n{text}\n{part[3]}"

    return GENERATED.sub(generate, page)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--check", action="store_true", help="change nothing, and fail if any is old"
    )
    parser.add_argument("--swell", type=Path, default=ROOT / "build/swell", help="the program")
    args = parser.parse_args()
    program = args.swell.resolve()

    schema = subprocess.check_output([program, "schema", "query"], text=True)
    properties = json.loads(schema)["properties"]
    sections = {name: Section(properties[name]) for name in ("sources", "operators", "sinks")}
    texts = {
        page: renewed(page.read_text(), program, sections)
        for page in (ROOT / "docs/reference").glob("*.md")
    }
    texts[ROOT / "docs/reference/functions.md"] = subprocess.check_output(
        [program, "functions"], text=True
    )
    texts[ROOT / "schemas/query.schema.json"] = schema
    for path, text in texts.items():
        if path.read_text() != text and args.check:
            sys.exit(f"{path} is out of date; run scripts/reference.py")
        if path.read_text() != text:
            path.write_text(text)
    described = texts[ROOT / "docs/reference/operators.md"]
    if missing := [
        name for name in sections["operators"].kinds if f"keys: operators {name} " not in described
    ]:
        sys.exit(f"docs/reference/operators.md lacks {', '.join(missing)}")


if __name__ == "__main__":
    main()
