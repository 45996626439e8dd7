"""Statements whose text means something else once it is moved, and directives that would claim too much."""
from tests.support.endtoend import PRELUDE, EndToEndTest

ARRAYS = """static double a[64][64], b[64][64], x[64];
static unsigned char codes[4096];
"""

MAIN = """
int main(void) {
  for (int i = 0; i < 4096; i++) codes[i] = (unsigned char)(i * i / 7);
  for (int n = 1; n < 64; n += 20) {
    fill(a); fill(b); fill(x);
    kernel(n);
    show(a); show(b); show(x);
  }
  return 0;
}
"""

ROWS = "for (int i = 0; i < n; i++)"
SQUARE = ROWS + " for (int j = 0; j < n; j++)"


class Hazards(EndToEndTest):
    def check(self, body, program, flags=()):
        source = f"{PRELUDE}{ARRAYS}void kernel(int n) {{\n  {body}\n}}\n{MAIN}"
        result = self.optimize(source, "--function", "kernel", "--param", "n=2000", "--apply", program)
        self.assertIn("loopgp begin:", result.text)
        self.assert_same_results(source, result.text, "-Werror=sequence-point", *flags, threads=(3,))
        return result.text

    def rewritten(self, source, program="L1"):
        text = self.optimize(source, "--param", "n=10000000", "--apply", program).text
        self.assertIn("loopgp begin:", text)
        return text

    def test_no_copy_is_written_where_its_length_would_be_negative(self):
        source = """#include <string.h>
        void kernel(int n, int m, float (*a)[20], float (*b)[20]) {
          for (int r = 0; r < n; r++) {
            memmove(&a[r / 2][1], &a[r][1], m * sizeof(float));
            for (int i = 0; i < m + 1; i++) {
              a[r][i + 1] = b[i + 1][r] * b[r + 2][i + 2];
              b[i + 1][r + 1] = b[r + 1][i + 2];
            }
          }
        }"""
        text = self.optimize(source, "--model", "steps", "--apply", "L1 Schedule").text
        self.assertEqual(text.partition("loopgp original")[0].count("memmove"), 1, text)

    def test_a_load_stays_after_the_step_of_its_pointer(self):
        self.check(ROWS + "{ double *p = x; for (int j = 0; j < n; j++) a[i][j] += (p++, *p); }", "L1 Jam(2)")

    def test_a_load_stays_within_the_scope_of_its_subscript(self):
        self.check(SQUARE + """do {
          int t = j + 1;
          a[i][j] += x[t];
          if (x[j] > 0.5) break;
          a[i][j] *= 2;
        } while (0);""", "L1 Jam(2)")

    def test_motion_leaves_what_reads_a_stepped_pointer(self):
        self.check(SQUARE + "{ double *p = x + i; a[i][j] = (p++, *p * 2.0); }", "L2 Motion")

    def test_expand_leaves_an_element_that_a_local_hides(self):
        self.check(ROWS + """{
          double sum = 0;
          for (int j = 0; j < n; j++) if (a[i][j] > 0.5) { double x = a[i][j]; sum += x * x; }
          x[i] = sum;
        }""", "L1 Expand")

    def test_expand_leaves_a_store_that_changes_the_scalar(self):
        self.check(ROWS + "{ double sum = 0; for (int j = 0; j < n; j++) sum += a[i][j]; x[i] = sum++; }",
                   "L1 Expand")

    def test_a_local_does_not_catch_a_bound(self):
        self.check(ROWS + "if (codes[i] + 1) { int n = 3; x[i] = n; }", "L1 Split(2)")

    def test_a_held_value_is_not_stored_through_a_pointer_to_const(self):
        self.check(SQUARE + "a[i][j] = ((const double *)a[i])[j] * x[j];", "L1 Jam(2)")

    def test_a_last_value_is_not_stored_through_a_pointer_to_const(self):
        text = self.check("double *w = x;" + ROWS + """{
          const double *view = w;
          for (int j = 0; j < n; j++) for (int k = 0; k < 1; k++) w[j] = a[i][j] * 2;
          for (int j = 0; j < n; j++) a[i][j] = view[n - 1 - j];
        }""", "L1")
        self.assertIn("scratch", text)

    def test_operands_of_two_types_are_packed_apart(self):
        self.check("typedef union { long whole; double real; } Cell; Cell (*cells)[64] = (Cell (*)[64])b;"
                   + SQUARE + """for (int k = 0; k < n; k++)
                     a[i][j] += (double)(cells[i][k].whole & 7) * cells[i][k].real;""",
                   "L1 Jam(4) Down Jam(4) Up Pack", flags=("-fno-strict-aliasing",))

    def test_a_loop_of_one_iteration_does_not_hand_its_collapse_to_a_serial_one(self):
        source = """void f(int n, double (*a)[3][10000000]) {
          for (int i = 0; i < 3; i++) for (int j = 0; j < TRIPS; j++)
            for (int k = 1; k < n; k++) a[i][j][k] = 1 / (a[i][j][k - 1] + 2);
        }"""
        self.assertIn("collapse(2)", self.rewritten(source.replace("TRIPS", "3")))
        self.assertNotIn("collapse", self.rewritten(source.replace("TRIPS", "1")))

    def test_lanes_do_not_share_a_slice_of_the_heap(self):
        text = self.rewritten("""void f(int n, int m, double *a, double *b) {
          double pair[100];
          for (int i = 0; i < n; i++) { pair[0] = a[i]; pair[m] = b[i]; a[i] = pair[0] * pair[m]; }
        }""")
        self.assertIn("loopgp_allocate", text)
        self.assertNotIn("simd", text)

    def test_a_partial_table_does_not_answer_for_a_null_pointer(self):
        source = """void f(int n, const unsigned char *x, unsigned *h) {
          for (int i = 0; i < n; i++) if (TEST) h[x[i]]++;
        }"""
        self.assertIn("h_part", self.rewritten(source.replace("TEST", "x[i]")))
        self.assertNotIn("h_part", self.rewritten(source.replace("TEST", "x[i] && h")))

    def test_a_partial_table_survives_a_longer_array(self):
        source = PRELUDE + """#ifndef BINS
#define BINS 4
#endif
static unsigned counts[BINS];
void f(int n, const int *x) { for (int i = 0; i < n; i++) counts[x[i] * x[i] / 7]++; }
int main(void) { int x[] = {0, 9, 20, 5}; f(4, x); show(counts); return 0; }
"""
        text = self.optimize(source, "--function", "f", "--param", "n=10000000", "--apply", "L1").text
        self.assertIn("counts_part", text)
        self.assert_same_results(source, text, "-DBINS=64", threads=(3,))
