"""Tests around inner loops that the fast path leaves out, on data that does and does not pass them."""
from tests.support.endtoend import PRELUDE, EndToEndTest

PROGRAM = PRELUDE + """#include <math.h>
#include <stdlib.h>
#include <string.h>
static double p[40 * 40], q[40 * 40], out[40 * 40], mask[40];
void kernel(int n, const double *a, const double *b, double *c) {
  int i, j, k;
  for (k = 0; k < n; k++)
    for (i = 0; i < n; i++) {
      BODY
    }
}
int main(int argc, char **argv) {
  int n = 38 + argc, j;
  double *rows = malloc(sizeof(double) * n * (n - 1));
  (void)argv;
  fill(p), fill(q), fill(out), fill(mask);
  kernel(n, p, q, out), show(out);
  /* Adding the skipped terms would give NaN, or turn -0 into +0. */
  for (j = 0; j < n; j++) p[j * n + n - 1] = p[3 * n + j] = 0, out[3 * n + j] = -0.0;
  q[(n - 1) * n + 5] = HUGE_VAL;
  kernel(n, p, q, out), show(out);
  /* The last row of b is skipped, so it need not exist. */
  memcpy(rows, q, sizeof(double) * n * (n - 1));
  kernel(n, p, rows, out), show(out);
  /* The zeros appear only as the loops run. */
  for (j = 0; j < n * n; j++) out[j] = 1, q[j] = j < n ? -1 : HUGE_VAL;
  kernel(n, out, q, out), show(out);
  free(rows);
  return 0;
}
"""
INNER = "for (j = 0; j < n; j++) c[i * n + j] += f * b[k * n + j];"
NAMED = "double f = a[i * n + k]; if (f != 0) " + INNER
FLAGS = ("-std=gnu89", "-Wall", "-Wextra", "-Wshadow", "-Wdeclaration-after-statement", "-Werror",
         "-Wno-misleading-indentation", "-fsanitize=address")


class Assume(EndToEndTest):
    def apply(self, body, program):
        source = PROGRAM.replace("BODY", body)
        return source, self.optimize(source, "--function", "kernel", "--apply", program, "--", "-std=gnu89")

    def check(self, body, program):
        source, result = self.apply(body, program)
        self.assertNotIn("did nothing", result.messages)
        self.assert_same_results(source, result.text, *FLAGS, threads=(2,))

    def test_a_named_factor(self):
        self.check(NAMED, "L1 Assume Jam(4)")

    def test_a_load_before_continue(self):
        self.check("if (a[i * n + k] == 0) continue; " + INNER.replace("f *", "a[i * n + k] *"),
                   "L1 Assume Tile(8,8,8)")

    def test_a_test_that_cannot_be_made_beforehand_stays(self):
        for body in (NAMED.replace("a[", "c["),
                     NAMED.replace("; if", "; f -= c[k]; if"),
                     NAMED.replace("f != 0", "mask[k] != 0"),
                     NAMED.replace("f != 0", "f != c[0]"),
                     NAMED + " if (c[0] > 9) break;"):
            with self.subTest(body):
                self.assertIn("Assume did nothing", self.apply(body, "L1 Assume")[1].messages)

    def test_the_search_finds_it_and_keeps_threads_for_data_with_zeros(self):
        source = """void f(int n, const float *a, const float *b, float *c) {
          for (int i = 0; i < n; i++)
            for (int k = 0; k < n; k++)
              if (a[i * n + k] != 0)
                for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
        }"""
        main = """static float a[200 * 200], b[200 * 200], c[200 * 200];
        int main(void) {
          for (int i = 0; i < 200 * 200; i++) a[i] = 1 + i % 7, b[i] = i % 5;
          f(200, a, b, c), show(c);
          a[777] = 0;
          f(200, a, b, c), show(c);
        }"""
        result = self.optimize(source, "--ops", "Assume,Tile,Interchange,Jam")
        self.assertIn("Assume", result.program("f"))
        second = result.text.partition("} else")[2]
        self.assertRegex(second, r"omp parallel for.*\s+for.*\s+for.*\s+if \(a\[i \* n \+ k\] != 0")
        self.assert_same_results(PRELUDE + source + main, PRELUDE + result.text + main, "-O1",
                                 "-Wall", "-Wextra", "-Wshadow", "-Werror", "-DLOOPGP_ALWAYS", threads=(2,))
