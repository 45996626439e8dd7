#!/usr/bin/env python3
"""Prints the manual's comparison of the engines, from the results of engines.json or a plan like it.

Usage: engines.py RESULTS-FOLDER
"""
import json
import sys
from pathlib import Path
from typing import Any

SIGNIFICANCE_LEVEL = 0.05

Row = dict[str, Any]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def title_of(variant: str) -> str:
    engine, _, steps = variant.partition(", ")
    return f"`{engine}`" if steps in ("", "all steps") else f"`{engine}`, {steps}"


def cell_of(row: Row) -> str:
    if "against" not in row:
        return f"{row['median'] / 1e6:.1f}"
    ratio = f"{row['ratio']:.2f}"
    return f"**{ratio}**" if row["p_adjusted"] < SIGNIFICANCE_LEVEL else ratio


def split_files(runs: list[Row]) -> list[str]:
    """Those where some runs fell back on parts of a region, so that the costs are not of the same loops."""
    files = [file for file, _ in {(run["file"], run["cost_before"]) for run in runs}]
    return sorted({file for file in files if files.count(file) > 1})


def print_table(results: Row) -> None:
    cells = {(row["file"], row["variant"]): row for row in results["summary"]}
    files, variants = (list(dict.fromkeys(names)) for names in zip(*cells))
    overall = {row["variant"]: row for row in results["variants"]}
    print_row("Kernel", *map(title_of, variants))
    print("|---" + "|--:" * len(variants) + "|")
    for file in files:
        print_row(file, *(cell_of(cells[file, variant]) for variant in variants))
    for title, form in (("Geometric mean", "{ratio_of_medians:.2f}"),
                        ("The same, of mean costs", "{ratio_of_means:.2f}"),
                        ("Significantly worse, better", "{higher}, {lower}")):
        print_row(title, *(form.format(**overall[name]) if name in overall else "" for name in variants))
    spent = ([run["evaluations"] / run["regions"] for run in results["results"] if run["variant"] == variant]
             for variant in variants)
    print_row("Mean evaluations of a region", *(f"{sum(each) / len(each):.0f}" for each in spent))


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or arguments[0] in ("-h", "--help"):
        sys.exit(__doc__)
    try:
        results = json.loads(Path(arguments[0], "results.json").read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        sys.exit(f"engines.py: {error}")
    if any(run["status"] != "ok" for run in results["results"]):
        sys.exit("engines.py: not every run succeeded; results.tsv says why")
    for file in split_files(results["results"]):
        print(f"engines.py: warning: the runs of {file} report different regions", file=sys.stderr)
    print_table(results)


if __name__ == "__main__":
    main(sys.argv[1:])
