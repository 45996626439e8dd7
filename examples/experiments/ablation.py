#!/usr/bin/env python3
"""Which transformations matter? Searches a file again without each one that its winners use.

Usage: ablation.py FILE [options of loopgp]

Prints each function's cost under the empty program, with all steps, and without each step. Runs $LOOPGP, or
the loopgp in your PATH.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

LOOPGP = os.environ.get("LOOPGP", "loopgp")
MOVES = {"Up", "Down", "Pre", "Post"}


@dataclass
class Result:
    before: float
    after: float
    program: str


def run(*arguments: str) -> str:
    done = subprocess.run([LOOPGP, *arguments], stdout=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def analyze(*arguments: str) -> dict[str, Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        run("analyze", "--report", str(path), *arguments)
        report = json.loads(path.read_text(encoding="utf-8"))
    return {function["name"]: Result(sum(region["cost_before"] for region in function["regions"]),
                                     sum(region["cost_after"] for region in function["regions"]),
                                     " ".join(region["program"] for region in function["regions"]))
            for function in report["functions"] if function["regions"]}


def steps_in(text: str) -> set[str]:
    return set(re.findall(r"\b[A-Z][a-z]+\b", text)) - MOVES


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] in ("-h", "--help"):
        sys.exit(__doc__)
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options, flags = arguments[:end], arguments[end:]
    full = analyze(*arguments)
    allowed = steps_in(re.sub("#.*", "", run("grammar", *options[1:])))
    used = sorted(steps_in(" ".join(result.program for result in full.values())))
    reduced = [analyze(*options, "--ops=" + ",".join(sorted(allowed - {step})), *flags) for step in used]
    print("function", "empty", "all", *(f"no {step}" for step in used), sep="\t")
    for name, result in full.items():
        costs = [result.before, result.after, *(each[name].after for each in reduced)]
        print(name, *(f"{cost:.6g}" for cost in costs), sep="\t")


if __name__ == "__main__":
    main(sys.argv[1:])
