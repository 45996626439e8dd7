#!/usr/bin/env python3
"""Checks that each folder and subfolder includes only those before it, and only parser/ sees libclang."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

ORDER = """
    base
    ast ast/flow ast/rewrite
    parser
    loopir loopir/lift loopir/analysis loopir/ops
    grammar
    costmodel costmodel/learned
    gp
    emit/runtime/parts emit/runtime emit/guard emit/loops emit/text
    target/harness/runtime target/harness target/simulate
    include driver
    report report/html
    apps/library apps/launcher apps/lsp apps/research apps/research/experiment apps/research/learn apps/cli
""".split()
TOPS = {folder.split("/")[0] for folder in ORDER}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def may_include(folder: str, header: str) -> bool:
    path = PurePosixPath("include/loopgp.h" if header == "loopgp.h" else header)
    if path.parts[0] == "clang-c":
        return folder == "parser"
    if path.parts[0] not in TOPS:
        return path.parts[0] not in ("..", "tests")
    return str(path.parent) in ORDER[:ORDER.index(folder) + 1]


def violations(root: Path) -> Iterator[str]:
    for path in sorted(path.relative_to(root) for top in TOPS for path in (root / top).rglob("*.[ch]")):
        folder = str(path.parent)
        if folder not in ORDER:
            yield f"{path}: error: {folder}/ has no place in the order of folders"
            continue
        for number, line in enumerate((root / path).read_text(errors="replace").splitlines(), 1):
            found = INCLUDE.match(line)
            if found and not may_include(folder, found[1]):
                yield f"{path}:{number}: error: {folder}/ may not include {found[1]}"


def main() -> int:
    found = list(violations(Path(__file__).resolve().parents[1]))
    for violation in found:
        print(violation, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
