"""Aligned vector loops run every iteration, from any address and at any length."""
from tests.support.endtoend import PRELUDE, EndToEndTest

FLAGS = ("-DLOOPGP_ALWAYS", "-fsanitize=address,undefined")
INTO_ANOTHER = "b[j] = a[j - 1] + a[j] * a[j + 1] + t;"
IN_PLACE = "b[j] += a[j - 1] * a[j + 1];"


def program(sweep):
    """The arrays end where the sweep does."""
    return f"""{PRELUDE}#include <stdlib.h>
void f(int steps, int n, const double *a, double *b) {{
  for (int t = 0; t < steps; t++)
    for (int j = 1; j < n - 1; j++) {sweep}
}}
int main(void) {{
  for (size_t n = 0; n < 40; n++) for (size_t shift = 1; shift < 9; shift++) {{
    double *a = malloc((n + 1) * sizeof *a), *b = malloc((n + shift) * sizeof *b);
    fill_doubles(a, n), fill_doubles(b, n + shift);
    f(3, (int)n, a, b + shift);
    show_bytes((unsigned char *)b, (n + shift) * sizeof *b);
    free(a), free(b);
  }}
}}
"""


class Alignment(EndToEndTest):
    def helpers_used(self, sweep, length, target="avx512"):
        source = program(sweep)
        run = self.optimize(source, "--function", "f", "--target", target, "--threads", "1",
                            "--param", f"n={length}", "--param", "steps=1000", "--apply", "L1")
        used = [name for name in ("loopgp_line_offset", "loopgp_until_line") if f"{name}(b[" in run.text]
        if used:
            self.assert_same_results(source, run.text, *FLAGS, threads=())
        return used

    def test_short_rows_overlap_their_vectors(self):
        self.assertEqual(self.helpers_used(INTO_ANOTHER, 150), ["loopgp_line_offset"])

    def test_updates_in_place_never_run_twice(self):
        self.assertEqual(self.helpers_used(IN_PLACE, 150), ["loopgp_until_line"])

    def test_an_array_that_may_be_its_own_source_is_not_stored_twice(self):
        source = PRELUDE + """static double x[9 * 150], y[9][151], latest[151];
void f(double *out, const double *in, double (*a)[151], double *last) {
  for (int i = 0; i < 9; i++)
    for (int j = 0; j < 150; j++) {
      last[j] = a[i][j] + a[i][j + 1];
      out[i * 150 + j] = 2 * in[i * 150 + j];
    }
}
int main(void) { fill(x), fill(y); f(x, x, y, latest + 1); show(x); }
"""
        run = self.optimize(source, "--function=f", "--target=avx512", "--threads=1", "--apply=L1")
        self.assertIn("out == in", run.text)
        self.assertIn("loopgp_until_line(last[", run.text)
        self.assert_same_results(source, run.text, *FLAGS, threads=())

    def test_a_store_inside_a_macro_keeps_its_plain_vector_loop(self):
        source = "#define OUT b[j]\n" + program(INTO_ANOTHER.replace("b[j]", "OUT"))
        run = self.optimize(source, "--function=f", "--target=avx512", "--threads=1", "--apply=L1",
                            "--param=n=150,steps=1000")
        self.assertIn("omp simd", run.text)
        self.assert_same_results(source, run.text, *FLAGS, threads=())

    def test_long_rows_are_peeled(self):
        self.assertEqual(self.helpers_used(INTO_ANOTHER, 2000), ["loopgp_until_line"])

    def test_few_or_narrow_vectors_stay_as_they_are(self):
        self.assertEqual(self.helpers_used(INTO_ANOTHER, 40), [])
        self.assertEqual(self.helpers_used(INTO_ANOTHER, 2000, "avx2"), [])
