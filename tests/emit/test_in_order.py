"""Sums, extremes and histograms on threads, with the bits of the original."""
import itertools

from tests.support.endtoend import PRELUDE, ROOT, VECTORIZED, EndToEndTest
from tests.support.tools import COMPILERS

PROGRAM = PRELUDE.replace("%", "%%") + r"""#include <math.h>
enum { N = 600 };
static double a[N][N], b[N][N];
static char text[N * N];
static unsigned short wide[N * N];
static unsigned room[70000];
void kernel(unsigned *counts, int bins) {
  double sum = 0, best = -1;
  int row = -1, column = -1;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      %s
    }
  printf("%%a %%a %%d %%d\n", sum, best, row, column);
}
int main(void) {
  fill(a);
  // loopgp off
  for (int k = 0; k < N * N; k++) text[k] = (char)(k * 7), wide[k] = (unsigned short)(k * 31);
  // loopgp on
  a[400][3] = NAN;
  kernel(room + 128, 1000);
  show(b);
  show(room);
  return 0;
}
"""


class InOrder(EndToEndTest):
    def check(self, body, program, words):
        source = PROGRAM % body
        run = self.optimize(source, "--function", "kernel", "--apply", program)
        self.assertIn(words, run.text)
        self.assert_same_results(source, run.text, "-O2", "-DLOOPGP_ALWAYS", threads=(2, 3))
        return run

    def test_costly_terms_under_a_condition(self):
        body = "if (a[i][j] > 0.3) { double t = exp(a[i][j]); b[i][j] = t; sum += log(t + j); }"
        for program in "L1 Defer(1)", "L1 Defer(7)", "L1 Defer":
            with self.subTest(program):
                self.check(body, program, "#pragma omp ordered")

    def test_the_search_finds_it(self):
        run = self.optimize(PROGRAM % "sum += exp(sin(a[i][j]));", "--function", "kernel")
        self.assertIn("Defer", run.program("kernel"))
        self.assertEqual(run.verdicts("kernel")[0], "parallel")

    def test_plain_terms_are_added_by_the_run_time(self):
        self.check("sum += sin(i * 0.1 + j) + 0.5;", "L1 Defer(64)", "= loopgp_add_up(sum, ")

    def test_the_first_of_equal_extremes_wins_and_no_nan_does(self):
        for value in "floor(8 * a[i][j])", "(a[i][j] - 0.5) * 0.0":
            with self.subTest(value):
                body = f"if ({value} > best) {{ best = {value}; row = i; column = j; }}"
                self.check(body, "L1", "best_part")

    def test_fmax_keeps_its_order_where_nans_may_signal(self):
        source = PROGRAM % "best = fmax(best, fabs(a[i][j]));"
        options = ("--function", "kernel", "--apply", "L1")
        self.assertIn("best_part", self.optimize(source, *options).text)
        self.assertNotIn("best_part", self.optimize(source, *options, "--", "-fsignaling-nans").text)

    def test_no_trial_picks_the_sign_of_a_nan_where_nans_may_signal(self):
        options = (PROGRAM % "b[i][j] *= a[i][j];", "--function=kernel", "--apply=L1", "--min-work=auto")
        self.assertRegex(self.optimize(*options).text, r"loopgp_choose\(trial, \d")
        self.assertIn("loopgp_choose(trial, -1", self.optimize(*options, "--", "-fsignaling-nans").text)

    def test_a_position_is_not_computed_where_that_could_trap(self):
        for position in "9 / (i == 0)", "*(i ? (int *)0 : &bins)":
            with self.subTest(position):
                source = PROGRAM % f"if (sin(j) - i > best) {{ best = sin(j) - i; row = {position}; }}"
                source = source.replace("best = -1", "best = -1000")
                run = self.optimize(source, "--function", "kernel", "--apply", "L1")
                self.assert_same_results(source, run.text, "-O0", "-DLOOPGP_ALWAYS", threads=(2,))

    def test_a_position_may_repeat_a_load_of_the_comparison(self):
        value = "sin(text[i * N + j] + j)"
        self.check(f"if ({value} > best) {{ best = {value}; row = text[i * N + j]; }}", "L1", "row_part")

    def test_lanes_leave_a_maximum_that_nothing_exceeds_as_it_was(self):
        body = "b[i][j] = a[i][j] * 0.0; if (fabs(b[i][j]) > best) best = fabs(b[i][j]);"
        for start in "-1", "-0.0", "NAN":
            with self.subTest(start):
                source = (PROGRAM % body).replace("best = -1", f"best = {start}")
                run = self.optimize(source, "--function", "kernel", "--apply", "L1 Reuse")
                self.assertIn("reduction(max : best", run.text)
                self.assert_same_results(source, run.text, *VECTORIZED, "-DLOOPGP_ALWAYS", threads=(2,))

    def test_rows_are_loaded_before_the_lanes_and_only_if_those_run(self):
        source = PRELUDE + r"""#include <math.h>
double kernel(int n, int m, double **rows) {
  double best = 0;
  for (int i = 0; i < n; i++)
    for (int j = i; j < m; j++) { double d = fabs(rows[i][j]); if (d > best) best = d; }
  return best;
}
static double a[300][300], *table[300];
int main(void) {
  fill(a);
  for (int i = 0; i < 300; i++) table[i] = a[i];
  printf("%a\n", kernel(400, 300, table));
  return 0;
}
"""
        run = self.optimize(source, "--function", "kernel", "--apply", "L1")
        self.assertIn("rows_row[j]", run.text)
        self.assert_same_results(source, run.text, "-fsanitize=address", "-DLOOPGP_ALWAYS", threads=(2,))

    def test_a_nan_that_gets_in_makes_the_search_start_anew(self):
        value = "fabs(a[i][j] * (N - i))"
        self.check(f"best = best > {value} ? best : {value};", "L1", "best_met_nan")

    def test_a_team_may_be_smaller_than_its_directive_asked(self):
        source = PRELUDE + r"""#include <math.h>
static double a[90000], best[2];
void kernel(int n) {
#pragma omp parallel for
  for (int t = 0; t < 2; t++) {
    double m = 0;
    for (int i = 0; i < n; i++) { double d = fabs(sin(a[i]) * (n - i)); m = m > d ? m : d; }
    best[t] = m;
  }
}
int main(void) { fill(a); a[89990] = NAN; kernel(90000); show(best); return 0; }
"""
        run = self.optimize(source, "--function", "kernel", "--apply", "L2 Tile(4096)", "--", "-fopenmp")
        self.assertIn("m_met_nan", run.text)
        program = self.build(run.text, "limited", "-fopenmp", "-DLOOPGP_ALWAYS")
        limited = self.command(program, env={"OMP_NUM_THREADS": "3", "OMP_THREAD_LIMIT": "2"})
        self.assertEqual(limited.stdout, self.command(self.build(source, "original")).stdout)

    def test_near_misses_of_an_extreme_get_no_partial_results(self):
        for body in ("if (a[i][j] >= best) { best = a[i][j]; row = i; }",
                     "best = best > a[i][j] ? best : a[i][j];",
                     "if (a[i][j] > best) { best = a[i][j]; row++; }",
                     "if (a[i][j] > best) best = a[i][j]; b[i][j] = best;"):
            with self.subTest(body):
                run = self.optimize(PROGRAM % body, "--function", "kernel", "--apply", "L1")
                self.assertNotIn("best_part", run.text)

    def test_histograms_behind_a_pointer(self):
        for body in ("counts[text[i * N + j]]++;", "counts[wide[i * N + j]] += 2;",
                     "int at = wide[i * N + j]; if (at >= bins) at = bins - 1; if (at >= 0) counts[at]++;"):
            with self.subTest(body):
                self.check(f"{{ {body} }} b[i][j] = exp(a[i][j]);", "L1", "counts_part")

    def test_a_histogram_behind_a_pointer_in_a_struct(self):
        source = (PROGRAM % "all->counts[wide[i * N + j] % 999]++;").replace(
            "void kernel(unsigned *counts, int bins) {",
            "struct tally { unsigned *counts; };\nvoid kernel(const struct tally *all) {",
        ).replace("kernel(room + 128, 1000)", "kernel(&(struct tally){room + 128})")
        run = self.optimize(source, "--function", "kernel", "--apply", "L1")
        self.assertIn("counts_part", run.text)
        self.assert_same_results(source, run.text, "-O2", "-DLOOPGP_ALWAYS", threads=(3,))

    def test_a_char_may_lose_its_sign_in_another_build(self):
        source = PROGRAM % "counts[text[i * N + j]]++;"
        run = self.optimize(source, "--function", "kernel", "--apply", "L1", "--", "-fsigned-char")
        self.assertIn("counts_part", run.text)
        self.assert_same_results(source, run.text, "-O1", "-funsigned-char", "-DLOOPGP_ALWAYS", threads=(2,))

    def test_the_run_time_adds_as_a_loop_does(self):
        source = (ROOT / "tests/emit/inputs/add_up.c").read_text()
        for cc, flags in itertools.product(COMPILERS, (["-O2"], VECTORIZED)):
            with self.subTest(cc=cc, flags=flags):
                program = self.build(source, "add_up", f"-I{ROOT}", *flags, cc=cc)
                self.assertEqual(self.command(program).stdout, "done\n")
