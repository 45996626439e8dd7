#!/usr/bin/env python3
"""A beam search over loopgp's steps, beside loopgp's own search.

Usage: beam_search.py [FILE FUNCTION] [-o OUTPUT]    without a file, on a matrix product
"""
import argparse
import statistics
import time
from pathlib import Path

import loopgp

PRODUCT = """void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
"""
STEPS = ["Distribute", "Fusion", "Interchange", "Tile", "Skew", "Jam", "Pack"]
WIDTH, DEPTH = 4, 5


def beam_search(start: loopgp.State, seconds: list[float]) -> loopgp.State:
    """Keeps the WIDTH cheapest nests of each length. Notes how long each step took to apply and score."""
    best, beam, seen = start, [start], {start.key}
    for _ in range(DEPTH):
        children = []
        for state in (cursor for parent in beam for cursor in parent.cursors()):
            for step in (step for step in state.steps if not step.is_move):
                began = time.perf_counter()
                child = state.apply(step)
                if child.key not in seen:
                    seen.add(child.key)
                    children.append((child.cost, child))
                    seconds.append(time.perf_counter() - began)
        beam = [child for _, child in sorted(children, key=lambda scored: scored[0])[:WIDTH]]
        best = min([best, *beam], key=lambda state: state.cost)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?")
    parser.add_argument("function", nargs="?")
    parser.add_argument("-o", "--output", type=Path, help="write the C file with the best nest here")
    arguments = parser.parse_args()
    path, text = arguments.file or "multiply.c", None if arguments.file else PRODUCT

    opened = loopgp.open(path, text=text, function=arguments.function, ops=STEPS, min_work="auto")
    if not opened.regions:
        raise SystemExit(opened.report("analysis"))
    region = max(opened.regions, key=lambda region: region.cost_as_written)
    seconds: list[float] = []
    best = beam_search(region.start(), seconds)
    print(f"{best.tree}\n")
    print(f"beam search: {best.program}; predicted {region.cost_as_written / best.cost:.1f} times as fast")
    if seconds:
        median = statistics.median(seconds)
        print(f"{len(seconds)} steps, applied and scored in {1000 * median:.3f} ms in the median")
    if arguments.output:
        arguments.output.write_bytes(best.text.encode("utf-8", "surrogateescape"))

    evolved = loopgp.optimize(path, text=text, function=region.function, ops=STEPS, start_from=best.program)
    print("evolution, going on from there:", evolved.report("summary"), sep="\n", end="")


if __name__ == "__main__":
    main()
