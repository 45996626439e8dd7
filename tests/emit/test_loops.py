"""Fixed programs that reach each part of the loop emitter, run at sizes on both sides of tiles and blocks."""
from tests.support.endtoend import PRELUDE, EndToEndTest

MAIN = """
int main(void) {
  static const int sizes[] = {0, 1, 2, 7, 8, 9, 31, 32, 33, 61};
  int s;
  for (s = 0; s < 10; s++) {
    int d;
    fill(a); fill(b); fill(c); fill(x);
    for (d = 0; d < 64; d++) a[d][d] += 99;
    kernel(sizes[s]);
    show(a); show(b); show(c); show(x);
  }
  return 0;
}
"""

PRODUCT = """for (i = 0; i < n; i++) for (j = 0; j < n; j++) {
    double sum = 0;
    for (k = 0; k < n; k++) sum += a[i][k] * b[j][k];
    c[i][j] = sum / 3;
  }"""
FACTORS = """for (i = 0; i < n; i++) {
    for (j = 0; j < i; j++) {
      for (k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (j = i; j < n; j++) for (k = 0; k < i; k++) a[i][j] -= a[i][k] * a[k][j];
  }"""
SWEEPS = """for (k = 0; k < n; k++) for (i = 1; i < n; i++) for (j = n; j > 0; j--)
    a[i][j] = (a[i - 1][j] + a[i][j + 1] + a[i + 1][j - 1]) / 3;"""


class Loops(EndToEndTest):
    def check(self, body, program, *wanted, flags=()):
        source = (PRELUDE + "static double a[64][64], b[64][64], c[64][64], x[64];\n"
                  f"void kernel(int n) {{\n  int i, j, k;\n  {body}\n}}\n" + MAIN)
        result = self.optimize(source, "--function", "kernel", "--param", "n=2000", "--apply", program,
                               "--", *flags)
        self.assertNotIn("did nothing", result.messages)
        for text in wanted:
            self.assertIn(text, result.text)
        self.assert_same_results(source, result.text, "-Wall", "-Wno-unknown-pragmas", "-Werror", *flags)
        return result.text[result.text.rindex("LOOPGP_QUIET_BEGIN"):]

    def test_register_tile_with_a_packed_operand(self):
        self.check(PRODUCT, "L1 Interchange Jam(8) Down Jam(4) Pack", "b_packed", "sum_copies[32]", "j_lane")

    def test_register_tile_in_c89(self):
        self.check(PRODUCT, "L1 Expand Jam(4) Pack Down Jam(8) Up Tile(12,20,8)", "a_packed",
                   flags=("-std=gnu89", "-Wdeclaration-after-statement"))

    def test_remainders_keep_their_lanes_innermost(self):
        nest = "for (i = 0; i < n; i++) for (k = 0; k < n; k++) for (j = 0; j < n; j++) "
        for program in ("L2 Jam(4)", "L2 Interchange L1 Interchange Jam(8) Down Jam(4)"):
            text = self.check(nest + "c[i][j] += a[i][k] * b[k][j];", program)
            self.assertRegex(text, r"(?s)} else\s+for .*#pragma omp simd.*\n *for \(int j.*\n *c\[i")

    def test_threads_wait_only_for_results_that_they_need(self):
        nest = "for (k = 1; k < n; k++) for (i = {}; i < n; i++) for (j = 0; j < n; j++) {};"
        for first, statement, waits in ((0, "c[i][j] += a[k][i] / b[k][j]", False),
                                        ("k", "c[i][j] += a[k][i] / b[k][j]", True),
                                        (0, "c[k][i] += c[k - 1][j] / 64", True)):
            with self.subTest(statement, first=first):
                text = self.check(nest.format(first, statement), "L1", "#pragma omp for")
                self.assertEqual("nowait" not in text, waits)

    def test_uneven_iterations_go_round_without_waiting(self):
        text = self.check("""for (k = 0; k < n; k++) for (i = 0; i < n; i++) for (j = 0; j < i; j++)
    c[i][j] += a[k][i] / b[k][j];""", "L1")
        self.assertRegex(text, r"#pragma omp for schedule\(static, \d+\) nowait")

    def test_one_team_surrounds_all_serial_loops(self):
        text = self.check("""for (int t = 0; t < n / 16; t++) for (k = 1; k < n; k++) for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) c[k][i] += c[k - 1][j] / 64;""", "L1")
        self.assertRegex(text, r"#pragma omp parallel num_threads.*\n *for \(int t")

    def test_the_guard_tests_each_extent_that_the_new_order_needs(self):
        text = self.optimize("""void f(int n, int m, int p, double *a, double *b, double *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) c[i * m + j] += a[i * p + k] * b[k * m + j];
}""", "--min-work", "auto", "--apply", "L2 Interchange Jam(6) L1 Tile(32)").text
        self.assertRegex(text, r"loopgp_pays\(.* && p >= 6 && m >= 4\)")
        self.assertRegex(text, r"threads\(trial, loopgp_earns_team\(.* && \(n >= 33 \|\| p < 6\)\)")

    def test_sum_expanded_into_the_heap(self):
        self.check(PRODUCT, "L2 Interchange", "loopgp_allocate", "loopgp_thread()")

    def test_triangular_blocks_in_a_wavefront(self):
        self.check(FACTORS, "L1 Jam(4) Down Jam(8) Up Tile(16,16,16) Skew", "wave", "k_last")

    def test_skewed_downward_sweep(self):
        self.check(SWEEPS, "L1 Tile(4,8) Skew L2 Down Down Skew(2) Jam(3)", "wave", "j_skewed")

    def test_short_loops_are_unrolled_for_the_size_that_the_caller_gives(self):
        source = PRELUDE + """static double a[900][900], b[900][900];
void kernel(int n, int r) {
  for (int i = r; i < n - r; i++)
    for (int j = r; j < n - r; j++) {
      double sum = 0;
      for (int u = -r; u <= r; u++)
        for (int v = -r; v <= r; v++) sum += a[i + u][j + v];
      b[i][j] += sum / r;
    }
}
int main(void) { fill(a); kernel(900, 2); kernel(900, 1); show(b); return 0; }
"""
        result = self.optimize(source, "--function", "kernel", "--apply", "L1")
        self.assertIn("r == 2", result.text)
        self.assertEqual(result.text.count("sum += a["), 25 + 1)
        self.assert_same_results(source, result.text)

    def test_a_target_with_a_narrow_int_keeps_its_loops(self):
        source = "void f(int n, long *a) { for (int i = 0; i < n; i++) a[i] += 1; }\n"
        result = self.optimize(source, "--model", "steps", "--", "--target=avr")
        self.assertEqual(result.text, source)
        self.assertIn("32-bit int", result.function("f")["loops"][0]["reason"])

    def test_isl_schedule(self):
        self.check(SWEEPS, "L1 Schedule Tile(8,8,8)", "_tile")


class IgnoredDirectives(EndToEndTest):
    def test_a_loop_keeps_its_body_where_only_simd_directives_count(self):
        source = PRELUDE + """static double a[64], b[64];
void kernel(int n) {
  for (int t = 0; t < 3; t++)
    for (int i = 0; i < n; i++) a[i] = 0.5 * a[i] + b[i];
}
int main(void) { fill(a); fill(b); kernel(64); show(a); return 0; }
"""
        run = self.optimize(source, "--function", "kernel", "--model", "steps", "--apply", "")
        self.assertIn("parallel", run.verdicts("kernel"))
        expected = self.command(self.build(source, "original")).stdout
        self.assertEqual(self.command(self.build(run.text, "simd", "-fopenmp-simd")).stdout, expected)


class Copies(EndToEndTest):
    def test_a_copy_serves_sizes_above_the_estimate(self):
        source = PRELUDE + """static double a[64][64], b[64][64], c[64][64], x[64];
void kernel(int n) {
  int i, j, k;
  """ + PRODUCT + "\n}\n" + MAIN
        run = self.optimize(source, "--function", "kernel", "--param", "n=8", "--apply", "L1 L2 Relayout")
        self.assertIn("b_copy", run.text)
        self.assertNotRegex(run.text, r"n <= 8\b")
        self.assert_same_results(source, run.text, "-fsanitize=address", threads=(2,))


class Prefetches(EndToEndTest):
    def test_only_rows_that_are_read_once_are_prefetched(self):
        for term, is_prefetched in (("a[i][k] * b[0][k]", True), ("b[0][k]", False)):
            source = PRELUDE + f"""static double a[64][64], b[64][64], c[64][64], x[64];
void kernel(int n) {{
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) x[i] += {term};
}}
""" + MAIN
            run = self.optimize(source, "--function", "kernel", "--model", "steps", "--apply", "L1 Jam(4)")
            self.assertEqual("loopgp_fetch_rows(a[" in run.text, is_prefetched, run.text)
            self.assert_same_results(source, run.text, "-fsanitize=address,undefined", threads=(2,))
