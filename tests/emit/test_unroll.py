"""Unrolled loops, run at counts on both sides of the factor, with overflow trapped."""
from tests.support.endtoend import PRELUDE, EndToEndTest

PROGRAM = PRELUDE + """#include <limits.h>
#ifndef TAPS
#define TAPS 5
#endif
static double x[40], y[40][40], total;
static int v[40], out[3];
void kernel(int n) {
  int i = 0, j = 0;
  BODY
  out[2] = i + j;
}
int main(void) {
  int n, i;
  for (n = 0; n < 20; n++) {
    fill(y);
    for (i = 0; i < 40; i++) x[i] = (i * 7 + n) % 11, v[i] = i % 2 ? n - INT_MAX : INT_MAX - i - 20;
    kernel(n);
    show(x); show(y); show(out); show(total);
  }
  return 0;
}
"""
FLAGS = ("-std=gnu89", "-Wall", "-Wdeclaration-after-statement", "-Wno-unknown-pragmas", "-Werror",
         "-fsanitize=undefined", "-fno-sanitize-recover")
FLOAT_SUM = "double s = 1; for (i = 0; i < n; i++) s += x[i]; total = s;"


class Unroll(EndToEndTest):
    def check(self, body, program, *options, flags=()):
        source = PROGRAM.replace("BODY", body)
        result = self.optimize(source, "--function", "kernel", "--apply", program, *options,
                               "--", "-std=gnu89")
        self.assertNotIn("did nothing", result.messages)
        self.assert_same_results(source, result.text, *FLAGS, *flags, threads=(2,))
        return result

    def test_recurrence_keeps_its_order_downward_and_in_the_remainder(self):
        result = self.check("for (i = n; i > 0; i--) x[i] = x[i + 1] / 3 + x[i];", "L1 Unroll(3)")
        self.assertIn("i -= 3", result.text)

    def test_outer_and_inner_loops_of_a_triangle(self):
        self.check("for (i = 1; i < n; i++) { double t = x[i];\n"
                   "for (j = 0; j < i; j++) y[i][j] = t += y[i - 1][j]; }", "L1 Unroll(2) Down Unroll")

    def test_literal_count_is_unrolled_in_full(self):
        result = self.check("for (i = 0; i < 6; i++) x[i + 1] += x[i];", "L1 Unroll")
        self.assertEqual(result.program("kernel"), "L1 Unroll(6)")
        self.assertIn("x[5]", result.text)

    def test_a_small_macro_count_is_unrolled_in_full_and_may_still_change(self):
        result = self.check("for (i = 0; i < TAPS; i++) x[i + 1] += x[i];", "L1 Unroll", flags=("-DTAPS=11",))
        self.assertEqual(result.program("kernel"), "L1 Unroll(5)")

    def test_integer_parts_do_not_overflow(self):
        result = self.check("int s = 0, m = INT_MIN;\n"
                            "for (i = 0; i < n; i++) { s += v[i]; if (v[i] + i > m) m = v[i] + i; }\n"
                            "out[0] = s; out[1] = m;", "L1 Unroll(2)")
        self.assertIn("s_bits += s_bits_part1;", result.text)
        self.assertIn("m = m_part1;", result.text)

    def test_floats_are_parted_only_on_request(self):
        self.assertNotIn("s_part", self.check(FLOAT_SUM, "L1 Unroll").text)
        self.assertIn("s += s_part3;", self.check(FLOAT_SUM, "L1 Unroll", "--reassociate").text)

    def test_search_does_not_unroll_what_vectorizes(self):
        source = "void f(int n, float *a, float *b) { for (int i = 0; i < n; i++) a[i] += b[i]; }"
        self.assertNotIn("Unroll", self.optimize(source, "--ops", "Unroll").program("f"))
