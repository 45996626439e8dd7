"""Panel gives every element the operands that it had, whatever becomes of the pivots' rows and columns."""
from tests.support.endtoend import PRELUDE, EndToEndTest

FLAGS = ("-DLOOPGP_ALWAYS", "-fsanitize=address,undefined")
PIVOTS = "for (int k = 0; k < n; k++)"
ROWS = "for (int i = 0; i < n; i++)"
BELOW = "for (int i = k + 1; i < n; i++)"
COLUMNS = "for (int j = 0; j < n; j++)"
RELAX = "a[i][j] = a[i][j] < a[i][k] + a[k][j] ? a[i][j] : a[i][k] + a[k][j];"


def program(nest):
    """The matrix has negative cycles, so a pivot changes its own row and column."""
    return f"""{PRELUDE}
void f(int n, double a[24][24], double *x) {{
  {nest}
}}
int main(void) {{
  static double a[24][24], x[24];
  for (int n = 0; n <= 24; n++) {{
    fill(a), fill(x);
    for (int i = 0; i < 24; i++) for (int j = 0; j < 24; j++) a[i][j] -= 0.25;
    f(n, a, x);
    show(a), show(x);
  }}
}}
"""


class Panels(EndToEndTest):
    def apply(self, nest, steps="L1 Panel(4)"):
        source = program(nest)
        run = self.optimize(source, "--function", "f", "--apply", steps)
        self.assertEqual(run.program("f"), steps)
        self.assert_same_results(source, run.text, *FLAGS, threads=(3,))
        return run

    def test_shortest_paths_in_register_tiles(self):
        run = self.apply(PIVOTS + ROWS + COLUMNS + RELAX,
                         "L1 Panel(4) Down Post Post Jam(2) Down Interchange Jam(4)")
        self.assertIn("k in strips of 4, values of a saved", run.messages)
        self.assertIn("a_held[2][4]", run.text)

    def test_update_in_two_statements(self):
        self.apply(PIVOTS + ROWS + COLUMNS +
                   "{ double via = a[i][k] + a[k][j]; if (via < a[i][j]) a[i][j] = via; }")

    def test_elimination_needs_no_copy_of_its_matrix(self):
        run = self.apply(PIVOTS + "{" + BELOW + "a[i][k] /= a[k][k];" + BELOW +
                         "for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j]; }")
        self.assertNotIn("saved", run.messages)

    def test_scalars_pass_from_phase_to_phase(self):
        run = self.apply(PIVOTS + "{ double pivot = a[k][k] + 2;" + ROWS +
                         "{ double factor = a[i][k] / pivot;" + COLUMNS +
                         "a[i][j] -= factor * a[k][j]; x[i] -= factor * x[k]; } }")
        self.assertRegex(run.messages, "values of .*factor.* saved")

    def test_pivots_that_need_the_rest_are_refused(self):
        for nest in (PIVOTS + ROWS + COLUMNS + "a[i][j] -= a[k][j] * a[n - 1][k];",
                     PIVOTS + ROWS + COLUMNS + "a[i][j] -= a[i][k] * a[j][k];",
                     PIVOTS + ROWS + COLUMNS + "if (a[i][k] > 0) a[i][j] += a[k][j];",
                     PIVOTS + ROWS + COLUMNS + "x[0] += a[i][j] -= a[i][k] * a[k][j];"):
            run = self.optimize(program(nest), "--function", "f", "--apply", "L1 Panel(4)")
            self.assertNotIn("Panel", run.program("f"), nest)

    def test_intricate_dependences_are_not_cut_into_strips(self):
        run = self.optimize("""unsigned g[26][20];
void f(int n, int m, int pitch, unsigned *restrict d, int *restrict at, int low, int left) {
  for (int i = 0; i < n && i <= m + 1; i++) {
    g[at[i] + 2][0] += 5;
    for (int j = 0; j < m; j++)
      for (int k = 2; k < pitch - 1; k++) {
        if (i + low > 0) g[j + 1][k - 1] += 7 * g[i + 2][j - 1];
        g[i + 2][j] -= d[(i + 3) * pitch + j] + d[(i + 1) * pitch + k + 1];
        if (j + left > 0) d[(j + 1) * pitch + k + 1] += 3 * g[j + 2][k - 1];
      }
  }
}""", "--apply", "L1 Panel(3)")
        self.assertIn("Panel(3) did nothing", run.messages)
