"""Loops with a check that ends the program, or with a call through a pointer."""
from tests.support.endtoend import PRELUDE, EndToEndTest

CHECKED = PRELUDE + r"""#include <math.h>
#include <stdlib.h>
typedef struct { int length; double *cells; } Grid;
static void die(const char *why) { puts(why); exit(4); }
static void smooth(const Grid *grid, int row, int rows) {
  if (!grid) die("no grid");
  if (row >= rows) die("past the end");
  for (int i = 1; i < grid->length; i++) grid->cells[row * grid->length + i] += sqrt(i + row);
}
void kernel(const Grid *grid, int count, int rows) {
  for (int row = 0; row < count; row++) smooth(grid, row, rows);
}
static double cells[400][500];
static void report(void) { show(cells); }
int main(int argc, char **argv) {
  Grid grid = {500, cells[0]};
  atexit(report);
  kernel(argv[1][0] == 'n' ? NULL : &grid, argv[1][0] == 'p' ? 450 : 400, 400);
  return argc - 2;
}
"""

MAPPED = PRELUDE + r"""#include <math.h>
double smooth(double x) { return x / (1 + exp(-x)); }
double sharp(double x) { return x > 0 ? x : exp(x) - 1; }
void kernel(int n, double (*map)(double), double *x) {
  for (int i = 0; i < n; i++) x[i] = (*map)(x[i]);
}
static double last;
double smear(double x) { return last = last / 2 + x; }
static double x[90000];
int main(void) {
  fill(x);
  kernel(90000, smooth, x);
  kernel(90000, smear, x);
  kernel(90000, sharp, x);
  show(x);
  return 0;
}
"""


class Checks(EndToEndTest):
    def test_a_check_that_fails_does_so_as_before(self):
        run = self.optimize(CHECKED, "--function", "kernel", "--apply", "L1")
        self.assertEqual(run.verdicts("kernel"), ["parallel"])
        programs = self.build(CHECKED, "before"), self.build(run.text, "after", "-fopenmp", "-DLOOPGP_ALWAYS")
        for case, status in ("fine", 0), ("null", 4), ("past", 4):
            with self.subTest(case):
                before, after = (self.command(program, case, status=status).stdout for program in programs)
                self.assertEqual(after, before)

    def test_a_message_may_name_its_line(self):
        source = CHECKED.replace('die("past the end");', '{ printf("line %d", __LINE__); abort(); }')
        run = self.optimize(source, "--function", "kernel", "--apply", "L1")
        self.assertEqual(run.verdicts("kernel"), ["parallel"])
        # Without a string the callee could be inlined, and so move to another line.
        source = CHECKED.replace('die("no grid")', "exit(4)").replace('die("past the end")', "exit(__LINE__)")
        self.assertEqual(self.optimize(source, "--function", "kernel").reasons("kernel"), ["configuration"])

    def test_a_check_of_data_keeps_the_loop(self):
        source = CHECKED.replace("row >= rows", "grid->cells[row] > rows")
        self.assertEqual(self.optimize(source, "--function", "kernel").reasons("kernel"), ["unknown-call"])

    def test_a_pointer_is_compared_with_the_functions_above(self):
        run = self.optimize(MAPPED, "--function", "kernel", "--apply", "L1")
        self.assertEqual(run.verdicts("kernel"), ["parallel"])
        self.assertIn("map == smooth || map == sharp", run.text)
        self.assert_same_results(MAPPED, run.text, "-O1", "-DLOOPGP_ALWAYS", threads=(3,))

    def test_an_edit_to_a_function_behind_the_pointer_makes_the_rewrite_stale(self):
        run = self.optimize(MAPPED, "--function", "kernel", "--apply", "L1")
        self.loopgp("--check", "out.c")
        self.write("out.c", run.text.replace("{ return x / (1", "{ static int calls; return calls++ / (1"))
        self.assertIn("stale", self.loopgp("--check", "out.c", status=None).stderr)
