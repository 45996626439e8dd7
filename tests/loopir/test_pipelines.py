"""Contract and Overlap keep only a part of the arrays between stages, and only of those."""
from tests.support.endtoend import PRELUDE, EndToEndTest

HELPERS = r"""
#include <stdlib.h>
#define AT(image, y, x) image[(y) * w + (x)]
#define EACH(border) for (int y = border; y < h - border; y++) for (int x = border; x < n - border; x++)
static void across(double *to, const double *from, int h, int w, int n) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < n; x++) AT(to, y, x) = AT(from, y, x) - AT(from, y, x + 1);
}
static void down(double *to, const double *from, int h, int w, int n) {
  for (int y = 1; y < h; y++)
    for (int x = 0; x < n; x++) to[y * w + x] = from[y * w + x] - from[(y - 1) * w + x];
}
"""

FLAGS = ("-DLOOPGP_ALWAYS", "-fsanitize=address,undefined")
FIRST = "EACH(0) AT(t, y, x) = AT(in, y, x) + AT(in, y, x + 1);"
LAST = "EACH(1) AT(out, y, x) = AT(t, y - 1, x) + AT(t, y, x - 1) * AT(t, y + 1, x + 1);"
WINDOW = ("for (int y = r; y < h - r; y++) for (int x = 0; x < n; x++) {"
          " double sum = 0; for (int k = -r; k <= r; k++) sum += AT(t, y + k, x); AT(out, y, x) = sum; }")


def program(stages):
    """Rows of n elements lie w apart, and so may run into each other."""
    return f"""{PRELUDE}{HELPERS}
void f(int h, int w, int n, int r, double *in, double *out) {{
  double *t = calloc(1000, sizeof *t), local[40][12] = {{{{0}}}};
  {stages}
  free(t);
}}
int main(void) {{
  static double a[2000];
  for (int h = 0; h < 40; h += 3) for (int w = 9; w < 12; w++) for (int r = 0; r < 3; r++) {{
    fill(a);
    f(h, w, 10, r, a, a + (r == 1 && h % 2 ? 20 : 1000));
    show(a);
  }}
}}
"""


class Pipelines(EndToEndTest):
    def apply(self, stages, steps):
        source = program(stages)
        run = self.optimize(source, "--function", "f", "--apply", steps)
        self.assertIn("only a part of", run.messages)
        self.assert_same_results(source, run.text, *FLAGS, threads=(3,))
        return run

    def assert_refused(self, stages, steps):
        run = self.optimize(program(stages), "--function", "f", "--apply", steps)
        self.assertNotRegex(run.program("f"), "Contract|Overlap", stages)

    def test_three_live_rows_take_turns_in_four(self):
        self.assertRegex(self.apply(FIRST + LAST, "L1 Contract").text, r"t_part\[.*& 3")

    def test_array_that_is_read_at_once_becomes_one_element(self):
        stages = "EACH(0) local[y][x] = AT(in, y, x) * 2; EACH(0) AT(out, y, x) = local[y][x] + 1;"
        self.assertIn("local_part[1];", self.apply(stages, "L1 Contract L2 Fusion").text)

    def test_strips_are_threaded(self):
        stages = (FIRST + "EACH(1) local[y][x] = AT(t, y - 1, x) - AT(t, y + 1, x);"
                  "EACH(2) AT(out, y, x) = local[y - 1][x] * local[y + 1][x] + AT(t, y + 2, x);")
        source = program(stages)
        run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", "L5 Overlap(4)")
        self.assertRegex(run.messages, "only a part of t and local kept.*threads over strip")
        self.assert_same_results(source, run.text, "-DLOOPGP_ALWAYS", threads=(3,))

    def test_rows_slide_within_a_strip(self):
        self.assertRegex(self.apply(FIRST + LAST, "L3 Overlap(8) Down Fusion").text, r"t_part\[.*& 3")

    def test_radius_known_at_run_time(self):
        self.apply(FIRST + WINDOW, "L3 Overlap(4)")

    def test_stages_in_functions(self):
        stages = "for (int frame = 0; frame < r; frame++) { across(t, in, h, w, n); down(out, t, h, w, n); }"
        self.apply(stages, "L1 Inline Down Post Overlap(4)")

    def test_verification_leaves_the_block_alone(self):
        run = self.optimize(program(FIRST + LAST), "--function", "f", "--apply", "L3 Overlap(4)", "--verify")
        self.assertRegex(run.messages, r"the fast path ran in [1-9]")

    def test_arrays_that_others_see_stay_whole(self):
        for stages in (FIRST + LAST + "out[0] = t[rand()];",
                       FIRST.replace("(0)", "(1)") + LAST,
                       FIRST.replace("EACH(0)", "EACH(0) if (AT(in, y, x) > 0.5)") + LAST,
                       "free(t); t = in + 500;" + FIRST + LAST):
            self.assert_refused(stages, "L1 Contract")
            self.assert_refused(stages, "L3 Overlap")

    def test_stages_that_cannot_run_twice(self):
        for stages in (FIRST + LAST.replace("out", "in"),
                       "EACH(0) AT(t, y, x) = AT(in, y, x)++;" + LAST):
            self.assert_refused(stages, "L3 Overlap")


class Search(EndToEndTest):
    def test_finds_strips_for_large_images(self):
        run = self.optimize(program(FIRST + LAST), "--function", "f",
                            "--param", "h=4000", "--param", "w=4000", "--param", "n=4000")
        self.assertIn("Overlap", run.program("f"))
