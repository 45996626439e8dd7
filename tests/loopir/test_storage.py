"""Privatize and a sheared Relayout work elsewhere, and leave the caller's arrays as the original does."""
from tests.support.endtoend import PRELUDE, EndToEndTest

FLAGS = ("-DLOOPGP_ALWAYS", "-fsanitize=address,undefined")
STEPS = "for (int t = 0; t < steps; t++)"
ROWS = "for (int i = 1; i < n - 1; i++)"
COLUMNS = "for (int j = 1; j < n - 1; j++)"


def program(nest):
    return f"""{PRELUDE}
void f(int steps, int n, double a[20][20], double p[20][20]) {{
  {nest}
}}
int main(void) {{
  static double a[20][20], p[20][20];
  for (int steps = 0; steps < 4; steps++) for (int n = 0; n <= 20; n++) {{
    fill(a), fill(p);
    f(steps, n, a, p);
    show(a), show(p);
  }}
}}
"""


def solve(element, first="p[i][0] = 1;"):
    return (f"{ROWS} {{ {first} {COLUMNS} p[i][j] = {element} / (p[i][j - 1] + 2);"
            f"for (int j = n - 2; j > 0; j--) {element} += p[i][j]; }}")


class Storage(EndToEndTest):
    def apply(self, nest, steps):
        source = program(nest)
        run = self.optimize(source, "--function", "f", "--apply", steps)
        self.assertEqual(run.program("f"), steps)
        self.assert_same_results(source, run.text, *FLAGS, threads=(3,))
        return run.text.split("// loopgp original")[0]

    def test_only_the_last_sweep_stores_its_rows(self):
        text = self.apply(STEPS + "{" + solve("a[j][i]") + solve("a[i][j]") + "}", "L1 Privatize Down Jam(4)")
        self.assertNotRegex(text, r"p\[i\]\[j\] = p_part\[")
        self.assertRegex(text, r"p\[i\]\[j\] = p_part2\[")

    def test_rows_that_a_shorter_sweep_leaves_are_stored(self):
        self.apply(STEPS + "{" + solve("a[j][i]") + solve("a[i][j]").replace("int i = 1", "int i = 3") + "}",
                   "L1 Privatize")

    def test_rows_with_older_values_stay_shared(self):
        for nest in (STEPS + solve("a[j][i]", first=""),
                     STEPS + "{" + solve("a[j][i]") + "a[0][0] += p[2][2]; }"):
            run = self.optimize(program(nest), "--function", "f", "--apply", "L1 Privatize")
            self.assertNotIn("Privatize", run.program("f"), nest)

    def test_diagonals_become_rows(self):
        sweep = "a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i + 1][j - 1]) / 4 + p[i][j];"
        text = self.apply(STEPS + ROWS + COLUMNS + sweep, "L2 Skew(2) Interchange Down Relayout")
        self.assertRegex(text, r"a_copy\[\(long\)\(?j_skewed[^;\]]*a_copy_row \+ i[^;\]]*\] =")
        self.assertIn("p_copy", text)
        found = self.optimize(program(STEPS + ROWS + COLUMNS + sweep), "--function", "f",
                              "--apply", "L2 Relayout")
        self.assertEqual(found.text.count("j_skewed"), text.count("j_skewed"))
