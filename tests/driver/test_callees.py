"""A loop around calls is inlined only where that beats what the callees' own rewrites can reach."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SWEEP = """static void step(int n, const double *from, double *to) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i * n + j] = 0.25 * (from[(i - 1) * n + j] + from[i * n + j - 1] + from[i * n + j + 1] +
                              from[(i + 1) * n + j]);
}
"""
SQUARE = """static void step(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) to[i * n + j] += from[i * n + k] * from[k * n + j];
}
"""
TIME_LOOP = """void run(int n, double *a, double *b) {
  for (int t = 0; t < 100; t++) {
    step(n, a, b);
    step(n, b, a);
  }
}
"""


def programs(callee, size):
    with tempfile.TemporaryDirectory() as folder:
        source, report = Path(folder, "in.c"), Path(folder, "report.json")
        source.write_text(callee + TIME_LOOP)
        subprocess.run([os.environ["LOOPGP"], source, "-q", "--target", "avx512", "--threads", "2",
                        "--function", "run", "--param", f"n={size}", "--report", report,
                        "-o", os.devnull], check=True)
        return [region["program"] for function in json.loads(report.read_text())["functions"]
                for region in function["regions"] if region["rewritten"]]


class Callees(unittest.TestCase):
    def test_sweeps_that_wait_for_memory_are_tiled_through_their_calls(self):
        (program,) = programs(SWEEP, 3000)
        self.assertRegex(program, "Inline.*(Tile|Diamond)")

    def test_sweeps_in_the_cache_are_left_to_the_callee(self):
        self.assertEqual(programs(SWEEP, 350), [])

    def test_products_are_left_to_the_callee(self):
        self.assertEqual(programs(SQUARE, 3000), [])


if __name__ == "__main__":
    unittest.main()
