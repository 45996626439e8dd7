"""The model's estimate of a fast path's lines follows what is emitted."""
import math
import re
from statistics import correlation

from tests.support.endtoend import EndToEndTest

PRODUCT = """double a[900][900], b[900][900], c[900][900];
void f(void) {
  for (int i = 0; i < 897; i++)
    for (int j = 0; j < 897; j++) {
      c[i][j] = 0;
      for (int k = 0; k < 897; k++) c[i][j] += a[i][k] * b[k][j];
    }
}
"""

STENCIL = """double a[900][900], b[900][900];
void f(int n) {
  for (int t = 0; t < 50; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++) b[i][j] = a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1];
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++) a[i][j] = b[i][j] / 4;
  }
}
"""

FAST_PATH = r"loopgp begin(?: function)?:.*?// loopgp (?:original|end)"

CASES = [(PRODUCT, "L1"),
         (PRODUCT, "L1 Distribute Post Tile(64,64,64)"),
         (PRODUCT, "L3 Unroll(8)"),
         (PRODUCT, "L1 Distribute Post Jam(2) Interchange Jam(8)"),
         (PRODUCT, "L1 Distribute Post Jam(8) Interchange Jam(8)"),
         (PRODUCT, "L1 Distribute Post Jam(4) Interchange Jam(8) Pack Tile(512,256,192)"),
         (PRODUCT, "L1 Distribute Jam(4) Post Jam(16) Interchange Jam(8) Pack"),
         (STENCIL, "L1"),
         (STENCIL, "L2 Jam(4)"),
         (STENCIL, "L2 Jam(8) L4 Jam(8)"),
         (STENCIL, "L1 Tile(8,32,256)")]


class Lines(EndToEndTest):
    def test_estimates_follow_the_emitted_lines(self):
        estimated, emitted = [], []
        for source, program in CASES:
            self.write("in.c", source)
            done = self.loopgp("in.c", "--target=avx2", "--apply", program, "--explain")
            self.assertNotIn("did nothing", done.stderr)
            estimated.append(int(re.findall(r"about (\d+) lines", done.stderr)[-1]))
            blocks = re.findall(FAST_PATH, done.stdout, re.S)
            emitted.append(sum(block.count("\n") for block in blocks))
        pairs = list(zip(estimated, emitted))
        self.assertGreater(correlation(*([math.log(n) for n in side] for side in (estimated, emitted))), 0.85,
                           pairs)
        # The estimate leaves out the guard and the markers.
        for guess, lines in pairs:
            self.assertTrue(lines / 2 - 10 <= guess <= 2 * lines, pairs)
