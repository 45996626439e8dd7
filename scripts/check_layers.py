#!/usr/bin/env python3
"""Checks that each folder includes only folders above it, and that only the right ones see libclang."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Folders on one level do not include each other.
LEVELS = [["base"], ["loopir"], ["parser"], ["grammar"], ["costmodel"], ["gp"], ["emit"], ["target"],
          ["driver"], ["research", "lsp"], ["cli"]]
LEVEL_OF = {folder: level for level, folders in enumerate(LEVELS) for folder in folders}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def may_include(folder: str, header: str) -> bool:
    top = "driver" if header == "loopgp.h" else header.split("/")[0]
    if top == "clang-c":
        return folder == "parser"
    if top in ("..", "tests"):
        return False
    return top == folder or top not in LEVEL_OF or LEVEL_OF[top] < LEVEL_OF[folder]


def violations(root: Path) -> Iterator[str]:
    for folder in LEVEL_OF:
        for path in sorted((root / folder).rglob("*.[ch]")):
            for number, line in enumerate(path.read_text(errors="replace").splitlines(), 1):
                found = INCLUDE.match(line)
                if found and not may_include(folder, found[1]):
                    yield f"{path.relative_to(root)}:{number}: error: {folder}/ may not include {found[1]}"


def main() -> int:
    found = list(violations(Path(__file__).resolve().parents[1]))
    for violation in found:
        print(violation, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
