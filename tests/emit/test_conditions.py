"""Tests of data in vector and jammed bodies: the same bits and flags, and no new access."""
from tests.support.endtoend import PRELUDE, EndToEndTest

STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Werror", "-Wno-unused-parameter", "-Wno-misleading-indentation")
FLAGS = """#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#define show_flags() (printf("%x\\n", fetestexcept(FE_ALL_EXCEPT)), feclearexcept(FE_ALL_EXCEPT))
"""

PRODUCT = """void kernel(int n, const double *a, const double *b, double *c) {
  int i, j, k;
  for (k = 0; k < n; k++)
    for (i = 0; i < n; i++) {
      BODY
    }
}
"""
PRODUCT_MAIN = """static double p[40 * 40], q[40 * 40], out[40 * 40];
int main(int argc, char **argv) {
  int n = 38 + argc, j;
  double *some_q = malloc(sizeof(double) * n * (n - 1)), *some_out = malloc(sizeof(double) * n * (n - 1));
  (void)argv;
  fill(p), fill(q), fill(out);
  kernel(n, p, q, out), show(out), show_flags();
  /* Adding the skipped terms would give NaN, or turn -0 into +0. */
  for (j = 0; j < n; j++) p[j * n + n - 1] = p[(n - 1) * n + j] = p[3 * n + j] = p[j * n] = 0;
  for (j = 0; j < n; j++) out[3 * n + j] = -0.0, q[j] = HUGE_VAL;
  kernel(n, p, q, out), show(out), show_flags();
  /* The last rows of b and c are skipped, so they need not exist. */
  memcpy(some_q, q, sizeof(double) * n * (n - 1));
  memcpy(some_out, out, sizeof(double) * n * (n - 1));
  kernel(n, p, some_q, some_out);
  memcpy(out, some_out, sizeof(double) * n * (n - 1));
  show(out), show_flags();
  free(some_q), free(some_out);
  return 0;
}
"""
INNER = "for (j = 0; j < n; j++) c[i * n + j] += f * b[k * n + j];"
NAMED = "double f = a[i * n + k]; if (f != 0) " + INNER
TO_A_TILE = "L1 Predicate Distribute Post Interchange(2) Jam(8)"

ROWS = """#define FACTOR a[i]
void kernel(int n, const double *a, int (*c)[2]) {
  int i, j;
  for (i = 0; i < n; i++) { BODY }
}
"""
ROWS_MAIN = """int main(void) {
  double a[] = {0, 1};
  int c[2][2] = {{0}};
  kernel(2, a, c), show_flags(), show(c);
}
"""


class Predicate(EndToEndTest):
    def apply(self, body, program):
        return self.optimize(PRODUCT.replace("BODY", body), "--apply", program, "--", "-std=gnu89")

    def check(self, body, program):
        result = self.apply(body, program)
        self.assertNotIn("did nothing", result.messages)
        start = PRELUDE + FLAGS
        self.assert_same_results(start + PRODUCT.replace("BODY", body) + PRODUCT_MAIN,
                                 start + result.text + PRODUCT_MAIN, "-std=gnu89", *STRICT,
                                 "-Wdeclaration-after-statement", "-fsanitize=address", threads=(2,))
        return result.text

    def test_a_tile_holds_only_results_that_some_step_changes(self):
        self.assertRegex(self.check(NAMED, TO_A_TILE), r"double c_0\[8\];")

    def test_a_plain_loop_keeps_its_test_outside(self):
        text = self.check("if (a[i * n + k] <= 0) continue; " + INNER.replace("f *", "a[i * n + k] *"),
                          "L1 Predicate Tile(8,8)")
        self.assertRegex(text, r"&& passes\)[^#]{,40}#pragma omp simd")

    def test_row_pointers_and_loads_behind_the_test(self):
        self.check("double f = a[i * n + k]; if (f) { const double *row = b + k * n; double g = f * row[0];"
                   "for (j = 0; j < n; j++) c[i * n + j] += g * row[j]; }", "L1 Predicate Interchange")

    def check_rows(self, body, program):
        source = ROWS.replace("BODY", body)
        result = self.optimize(source, "--apply", program)
        self.assertEqual(result.program("kernel"), program)
        before, after = (PRELUDE + FLAGS + text + ROWS_MAIN for text in (source, result.text))
        self.assert_same_results(before, after, "-O0", "-DLOOPGP_ALWAYS", threads=())

    def test_an_integer_that_is_never_used_still_raises_its_flags(self):
        self.check_rows("double f = a[i]; if (f != 0) { int third = f / 3;"
                        "for (j = 0; j < n; j++) if (c[i][j] == 7) c[i][j] += third; }", "L1 Predicate")

    def test_a_test_may_name_the_inner_counter_in_terms_that_cancel(self):
        self.check_rows("for (int k = 0; k < n; k++) c[i][k] += 1;"
                        "for (j = 0; j < n; j++) if (a[i + j - j] > 0) c[i][j] += j;", "L1")

    def test_a_test_whose_macro_names_a_counter_stays_in_its_loop(self):
        self.check_rows("for (j = 0; j < n; j++) if (FACTOR > 0) c[i][j] += j;", "L1")

    def test_a_loop_that_may_not_run_where_the_test_fails_stays_behind_it(self):
        for body in (NAMED.replace("j < n", "j < (int)b[k]"), NAMED.replace("j < n", "j < n / (k + 1)"),
                     "double f = a[i * n + k]; j = 0; if (f != 0) { " + INNER + " } c[0] += j;"):
            with self.subTest(body):
                self.assertIn("Predicate did nothing", self.apply(body, "L1 Predicate").messages)

    def test_the_search_prefers_it_to_a_test_that_must_always_hold(self):
        result = self.optimize(PRODUCT.replace("BODY", NAMED))
        self.assertIn("Predicate", result.program("kernel"))
        self.assertNotEqual(result.verdicts("kernel")[2], "kept")


PAIRS = """#include <math.h>
void kernel(int n, int m, const double *x, const double *z, const double *w, double *y) {
  for (int i = 0; i < n; i++) {
    START
    for (int j = 0; j < m; j++) {
      double d = x[i] - z[j];
      BODY
    }
  }
}
"""
PAIRS_MAIN = """static double x[35], z[35], y[35 * 35];
int main(int argc, char **argv) {
  const int n = 34 + argc, modes[] = {FE_TONEAREST, FE_DOWNWARD};
  double *w = malloc(sizeof(double) * 4);
  (void)argv;
  for (int run = 0; run < 4; run++) {
    /* Where a test holds, d is 1, 2 or 4 and all is exact. Elsewhere d is zero, odd, huge or tiny. */
    for (int i = 0; i < n; i++) x[i] = i % 5 ? 4 : -3, z[i] = i > 3 ? 7 : i == 1 ? 4 : i;
    for (int i = 0; i < 4; i++) w[i] = i == 1 ? HUGE_VAL : 8;
    for (int i = 0; i < n * n; i++) y[i] = i % 2 ? -0.0 : 2;
    if (run > 1) z[9] = HUGE_VAL, x[5] = -0x1p40, y[5 * n + 9] = __builtin_nans("");
    fesetround(modes[run % 2]);
    feclearexcept(FE_ALL_EXCEPT);
    kernel(n, n, x, z, w, y), show(y), show_flags();
  }
  free(w);
}
"""
SUM = ("y[i] = -0.0;", "L1 Distribute Post Jam(8)")
MAP = ("", "L1")


class Selects(EndToEndTest):
    def check(self, body, start, program):
        source = PAIRS.replace("BODY", body).replace("START", start)
        result = self.optimize(source, "--apply", program)
        self.assertIn("loopgp_select(holds", result.text)
        before, after = (PRELUDE + FLAGS + text + PAIRS_MAIN for text in (source, result.text))
        self.assert_same_results(before, after, *STRICT, "-frounding-math", "-fsanitize=address", threads=())
        self.assert_same_results(before, after, "-O3", "-march=native", "-frounding-math", threads=(2,))
        code = self.command("gcc", "-O3", "-march=haswell", "-fopenmp", "-S", "-o-", "out.c").stdout
        self.assertIn("vdivpd", code)

    def test_a_sum_under_a_test_stays_in_registers(self):
        self.check("if (d > 0) y[i] += 1 / sqrt(d * d);", *SUM)

    def test_a_skip_and_a_nested_test(self):
        self.check("if (d <= 0) continue; double t = 3 / d; if (t > 1 && d != 2) t *= d; y[i] -= t;", *SUM)

    def test_a_load_and_a_store_stay_under_their_test(self):
        self.check("if (d > 0) y[i * m + j] += w[j] / d;", *MAP)

    def test_two_branches_that_store_to_one_place(self):
        self.check("if (d > 0) y[i * m + j] = 1 / d; else y[i * m + j] = d + 1;", *MAP)

    def test_a_scalar_sum_in_a_register_keeps_its_negative_zero(self):
        source = PAIRS.replace("BODY", "if (d > 0) y[i] += z[j] / d;").replace("START", SUM[0])
        text = self.optimize(source, "--model", "steps", "--apply", "L1 Jam(5) Distribute").text
        self.assertRegex(text, r"double y_0 = [^#]*loopgp_keep_loop\(\)")
        before, after = (PRELUDE + FLAGS + code + PAIRS_MAIN for code in (source, text))
        self.assert_same_results(before, after, "-O3", "-march=native", "-frounding-math", threads=(2,))

    def test_none_where_the_compiler_has_masks_or_the_load_has_no_vector_form(self):
        for body, options in (("if (d > 0) y[i * m + j] += w[j] / d;", ("--target", "avx512")),
                              ("if (d > 0) y[i * m + j] += w[j] / d;", ("--cc", "clang-19")),
                              ("if (d > 0) y[i * m + j] += w[i] / d;", ())):
            with self.subTest(body, options=options):
                source = PAIRS.replace("BODY", body).replace("START", "")
                text = self.optimize(source, "--apply", "L1", *options).text
                self.assertNotIn("loopgp_select", text)
                self.assertEqual("omp simd" in text, bool(options))
