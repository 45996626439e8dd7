"""Where the model counts on vectors, the compiler makes them."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.tools import require

PRODUCT = """void f(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
"""
TAPS = """void f(int n, float *out, const float *in, const float *w) {
  for (int y = 0; y < n - 2; y++)
    for (int x = 0; x < n - 2; x++)
      for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++) out[y * n + x] += w[3 * v + u] * in[(y + v) * n + x + u];
}
"""
COUNTS = """void f(int n, int *c, const int *a, const int *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] ^ b[k * n + j];
}
"""
FLAGS = ["-O3", "-march=skylake-avx512", "-ffp-contract=off"]


@unittest.skipUnless(os.uname().machine == "x86_64", "it reads x86 assembly")
class RealVectors(unittest.TestCase):
    def team_code(self, cc, source, program):
        """The assembly of the function that the threads run."""
        require(cc)
        with tempfile.TemporaryDirectory() as folder:
            original, rewritten = Path(folder, "in.c"), Path(folder, "out.c")
            original.write_text(source)
            subprocess.run([os.environ["LOOPGP"], original, "-q", "--target", "avx512", "--cc", cc,
                            "--threads", "2", "--param", "n=3000", "--apply", program,
                            "-o", rewritten, "--", *FLAGS], check=True)
            self.assertIn("vectors over", " ".join(rewritten.read_text().replace("//", "").split()))
            code = subprocess.run([cc, *FLAGS, "-fopenmp", "-DLOOPGP_ALWAYS", "-S", rewritten, "-o", "-"],
                                  check=True,
                                  capture_output=True, text=True).stdout
        teams = re.findall(r"(?ms)^f\w*\.(?:_omp_fn|omp_outlined)[\w.]*:.*?\.cfi_endproc", code)
        self.assertTrue(teams)
        return "".join(teams)

    def test_a_register_tile_multiplies_whole_vectors(self):
        for cc in ("gcc", "clang-19"):
            with self.subTest(cc):
                code = self.team_code(cc, PRODUCT, "L1 Jam(8) Down Jam(16)")
                self.assertGreaterEqual(len(re.findall(r"vmulpd.*[yz]mm", code)), 16)

    def test_unrolled_taps_have_vectors(self):
        for cc in ("gcc", "clang-19"):
            with self.subTest(cc):
                self.assertGreaterEqual(len(re.findall(r"vmulps.*[yz]mm", self.team_code(cc, TAPS, "L1"))), 9)

    def test_integers_side_by_side_are_not_gathered(self):
        code = self.team_code("clang-19", COUNTS, "L1 Jam(4)")
        self.assertRegex(code, "vpaddd.*[yz]mm")
        self.assertNotRegex(code, "gather|scatter")
