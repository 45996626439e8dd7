"""The program that the tests of the server and of the editors work on."""
import re

from tests.support.endtoend import PRELUDE, EndToEndTest

SOURCE = PRELUDE + r"""
/* Größe, 行列, 𝓍: two, three and four bytes to a character */
#define SIDE 200
static double grid[200][200], other[200][200], mixed[200][200];

void blend(int n, double (*out)[SIDE], double (*left)[SIDE], double (*right)[SIDE]) {
  for (int p = 0; p < n; p++)
    for (int q = 0; q < n; q++)
      left[q][p] += 0.5 * right[q][p];
  /* 🙂 é */ for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        out[i][j] += left[i][k] * right[k][j]; /* Σ 𝓍 */
  for (int r = 1; r < n; r++)
    out[0][r] += out[0][r - 1];
}

void by_hand(void) {
  for (int col = 0; col < 200; col++)
    for (int row = 1; row < 200; row++) {
      grid[row][col] += grid[row - 1][col];
      other[row][col] *= 0.25;
    }
}

int main(void) {
  fill(grid), fill(other), fill(mixed);
  blend(SIDE, mixed, grid, other);
  by_hand();
  for (int shown = 0; shown < 2; shown++) printf("%d\n", shown);
  show(grid), show(other), show(mixed);
  return 0;
}
"""
NEST_START, NEST_MIDDLE, NEST_END = "for (int i = 0", "for (int j = 0", "right[k][j];"


def with_crlf(text):
    return text.replace("\n", "\r\n")


class SampleTest(EndToEndTest):
    def assert_only_the_nest_changed(self, before, after):
        """The matrix product is rewritten, every other byte stays, and the results are the same."""
        rest = after
        for kind in ("helpers", "function"):
            block = rf"// loopgp begin {kind}.*?// loopgp end \S+\r?\n\r?\n"
            rest = re.sub(block, "", rest, count=1, flags=re.S)
        head = before[:before.index(NEST_START)]
        tail = before[before.index(NEST_END) + len(NEST_END):]
        self.assertEqual(rest[:len(head)], head)
        self.assertEqual(rest[-len(tail):], tail)
        self.assertRegex(rest[len(head):-len(tail)], r"(?s)^(//|/\*) loopgp begin.*loopgp end \S+( \*/)?$")
        self.assertRegex(after, r"(?s)loopgp begin(:| function).*omp parallel.*loopgp original")
        self.assertEqual(after.count("\r\n"), after.count("\n") if "\r" in before else 0)
        self.assertEqual(after.count("\r"), after.count("\r\n"))
        self.assert_same_results(before, after, threads=(3,))


# Nothing shows that its arrays are disjoint, so every step on it needs a guard.
POINTER_NEST = PRELUDE + r"""
void fade(int n, double *sum, double *light) {
  for (int col = 0; col < n; col++)
    for (int row = 0; row < n; row++) {
      sum[row * n + col] += light[row * n + col];
      light[row * n + col] *= 0.5;
    }
}

double total(int count, const double *values) {
  double all = 0;
  for (int at = 0; at < count; at++) all += values[at];
  return all;
}

double sums[300 * 300], lights[300 * 300];

int main(void) {
  fill(sums), fill(lights);
  fade(300, sums, lights);
  fade(100, sums + 1, sums);
  show(sums), show(lights);
  return total(300 * 300, sums) < 0;
}
"""
THREE_STEPS = ("Interchange", "Tile(32,32)", "Distribute")
CHAINED = "// loopgp begin: L1 Interchange L2 Tile(32,32) L2 Distribute\n"
