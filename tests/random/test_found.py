"""Faults that the random tests found."""
from tests.random.batch import Batch, Pair
from tests.random.builds import Setup
from tests.random.generator import Kernel, Node, Run
from tests.random import test_random
from tests.support.endtoend import EndToEndTest

STEPPED_COUNTER = """void kernel@(int n, int ld, float *a) {
  int i = 77, j = 77, k = 77;
  for (i = 0; i < n; i++)
    for (j = 0; j < n - 1 && j <= n + 2; j++)
      for (k = 1; k < n - 1; k++)
        a[j * ld + k] = 0.3 * a[j * ld + k + 1] - 0.4 * a[j * ld + k] + 0.3 * a[(j + 3) * ld + k];
  KEEP(i);
  KEEP(k);
}"""

RENAMED_IN_A_WHOLE_LOOP = """void kernel@(int n, int m, unsigned (*a)[40], unsigned *x) {
  int j = 77;
  for (int i = 0; i < n; i++)
    for (j = 0; j < m; j++) a[i][j] += x[i];
  for (int i = 0; i < n; i++)
    for (short j = i + 1; j < m + 2; ++j) a[i][j] = 3u * a[i][j] + x[j];
}"""

LOAD_IN_A_SUBSCRIPT = """void kernel@(const int *n, double (*a)[12], double (*b)[12]) {
  for (int i = 0; i < *n; i++)
    for (int j = 0; j < *n; j++) a[i][j] -= 0.5 * b[*n - j][j];
}"""

UNUSED_BOUND = """size_t length@ = 5;
float cleared@[38];
void kernel@(double (*restrict a)[14]) {
  for (size_t i = SIZE; i-- > 1;) {
    for (size_t r = MAX(0, 5); r < SIZE; r += 2) a[i][r] = a[i - 1][r + 2] + a[i][r + 1] + cleared@[r];
    memset(&cleared@[0], 0, length@ * sizeof(float));
  }
}"""

BACKWARD_FLOW = """void kernel@(unsigned n, unsigned m, unsigned (*a)[9], unsigned (*b)[9]) {
  for (unsigned r = 0; r < n && r <= m + 1; r++) {
    for (unsigned j = m; j-- > 0;) {
      b[r][j] ^= 3u * a[r][j + 1];
      a[r + OFFSET][j] = 3u * a[r + OFFSET][j] + 1;
    }
    for (unsigned i = 1; i + 1 < m; i++) b[r + 20][i] ^= 5u * a[r][i - 1] + b[r + 21][i - 1];
  }
}"""

NESTED_SINGLE_TRIPS = """void kernel@(int n, int m, int ld, double *restrict a, double *restrict x) {
  static const int rows[8] = {1, 0, 2};
  double last = 1, least = 1;
  for (int i = n - 1; i >= -2; i--) {
    a[(i + 3) * ld + 3] = a[(rows[i + 2] + 4) * ld + 3] + a[(i + 2) * ld] * a[(i + 4) * ld + 4];
    for (int l = 0; l < m; l++) {
      for (int k = l; k < l + 3; k++)
        for (int j = n - 1; j >= 0; j--) {
          if (x[l + 2] > 0.125) last = a[(k + 3) * ld + i + 2];
          least = MIN(least, last);
          a[(i + 3) * ld + j + 2] = x[l + 2];
        }
      double t = 0.5 * x[i + 3];
      a[(i + 3) * ld + l + 2] = t + 0.25 * x[i + 3];
    }
  }
  KEEP(least);
}"""

TRIVIAL_IN_A_COPY = """void kernel@(unsigned n, unsigned m, unsigned *a, unsigned *b) {
  for (unsigned i = 0; i < 3; i++) {
    a[i] += i <= m ? b[i] : 2;
    if (i != 2) b[i] += 100 / (i - 2);
  }
  for (unsigned i = 0; i < n; i++) {
    a[i] = i != m ? b[i] : 3;
    if (i == m) b[i] = 5;
  }
}"""

ABSURD_IN_A_COPY = """void kernel@(int n, unsigned (*restrict a)[6], unsigned char *restrict b) {
  for (int r = 1; r < n; r++)
    for (int i = 0; i < 3; i++) {
      b[r + 3 * i] += a[r][i - 1] + a[r][i + 4];
      if (a[0][0] == 7) b[r] = i * 1073741824 + n;
      if (a[0][1] == 7) b[r] = i * 200;
      if (i != 1) b[r] += a[r][i - 1] / (i - 1);
    }
}"""

FAR_FROM_ZERO = """void kernel@(long n, long base, unsigned *a) {
  for (long j = 1; j < n; j++)
    for (long k = base + 1; k < base + n; k++) a[j * 12 + (k - base)] += a[(j - 1) * 12 + (k - base)];
}"""

SET_IN_A_BRANCH = """void kernel@(int n, double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) a[j] += b[i] / 3 * a[i];
}"""

EVERY_OTHER = """void kernel@(unsigned m, unsigned ld, double *a, double *b) {
  for (unsigned i = 1; i < m; i += 2) {
    double t = 0.25 * a[(i + 3) * ld + 3];
    b[i] += t;
  }
}"""

LAST_OF_A_LONG_ROW = """void kernel@(double (*restrict a)[2], double *restrict b) {
  for (size_t l = 0; l < SIZE; l++)
    for (size_t i = 0; i < MIN(SIZE, SIZE + 2); i++) b[l] += 3 * a[l][i];
}"""

BACKWARD_IN_A_ROW = """struct cell@ { unsigned x, y; };
void kernel@(long n, long width, unsigned (*restrict b)[width], long ld, struct cell@ *a) {
  for (long k = n - 1; k >= -1; k--) {
    for (long r = 0; r <= n; r++) b[k + 1][r] += a[(k + 2) * ld + r + 1].y;
    for (long i = 0; i < n; i++) a[(k + 1) * ld + i].x = 5 * b[k + 1][i + 1] + 3 * a[(k + 2) * ld + i + 2].x;
  }
}"""

ZERO_AGAINST_UNSIGNED = """void kernel@(unsigned m, unsigned p, double *a) {
  for (unsigned i = 0; i < 7; i++) {
    unsigned short j = 0;
    if (j < m + 2 && j <= p + 1) do {
      a[i * 20 + j] /= 3;
      j += 2;
    } while (j < m + 2 && j <= p + 1);
  }
}"""

FALLING_THROUGH = """void kernel@(int n, double *a, double *b) {
  for (int i = 0; i < n; i++)
    switch (i % 4) {
    case 0:
      a[i] += b[i];
      /* fall through */
    case 2:
      a[i] = b[flat_index(i, 1, 2)];
      break;
    default:
      a[i] = b[flat_index(i, 0, 2)];
    }
}"""

CONTRADICTION_IN_A_COPY = """void kernel@(int n, int m, unsigned (*a)[20], unsigned *b) {
  for (int l = 0; l <= n - 3; l++) {
    for (int i = 0; i < m; i++) {
      a[l][i] -= 3u * a[l + 2][i];
      b[(l + 1) * m + i] = 5u * b[(l + OFFSET) * m + i] + 3u * b[l * m + i];
      a[l][i] ^= 5u * b[l * m + i];
    }
    for (int i = 0; i < n; i++) b[l * m + i] = 7u * b[l * m + i + 2] + b[l * m + i + 1];
    if (l != 2) b[l * m + 1] += 100;
    if (l != 2) a[l][1] += 100;
  }
}"""

DEAD_EDGE_OF_A_BLOCK = """void kernel@(int n, int m, int ld, unsigned (*a)[ld], unsigned *b, unsigned *c) {
  for (int j = 1; j != n; j++) {
    for (int i = 1; m + 1 > i; i++)
      a[j][i] = 11u * a[j - 1][i] + 5u * a[j][i - 1] + 3u * a[j - 1][i - 1] + b[j] * c[i];
    if (j != 2) b[j] += 100 / (j - 2) + 100 / (j - 2) % 7 + 200u;
    if (j != 2) a[j - 1][3] += 100 / (j - 2) + 100 / (j - 2) % 7 + 200u;
  }
}"""

SHARED_BY_ALL_LANES = """void kernel@(size_t n, size_t m, double *restrict a, double *restrict b) {
  const double *window = a;
  for (size_t i = 0; i < n; i++, window++)
    for (size_t k = 0; k < m; k++) b[i] += window[1 + k] * a[k];
}"""


class Found(EndToEndTest):
    def verdict(self, function, arguments, fill, program, build="simulated", model="steps"):
        entry = f"void entry@(const long *v, void *const *p) {{ (void)v; kernel@({arguments}); }}"
        kernel = Kernel(
            0, "", Node(function), entry, (Run((), ((fill, 2000), (fill, 2000)), ((0, 0), (1, 0))),)
        )
        batch = Batch(test_random.TOOL, self.folder, Setup(build))
        return batch.run([Pair(kernel, 0, (f"model={model}", "min-work=0"), program)])[0].verdict

    def test_a_subscript_in_a_stepped_variable_is_not_loaded_ahead(self):
        self.assertEqual(self.verdict(STEPPED_COUNTER, "12, 13, p[0]", "float", "L2 Jam(2)"), "same")

    def test_a_renamed_counter_is_declared_by_its_new_name(self):
        verdict = self.verdict(RENAMED_IN_A_WHOLE_LOOP, "9, 12, p[0], p[1]", "bits", "L1 Reverse")
        self.assertEqual(verdict, "same")

    def test_a_load_inside_a_held_element_gets_no_local(self):
        verdict = self.verdict(LOAD_IN_A_SUBSCRIPT, "&(int){9}, p[0], p[1]", "double", "L1 Jam(4)")
        self.assertEqual(verdict, "same")

    def test_statements_run_in_the_order_that_was_checked(self):
        self.assertEqual(self.verdict(BACKWARD_FLOW, "3, 5, p[0], p[1]", "bits", "L1 Schedule"), "same")

    def test_loops_without_a_counter_of_their_own_do_not_hide_each_other(self):
        program = "L1 L3 Unroll(3) Up Down Fusion Up Up Schedule L2 Reverse"
        self.assertEqual(self.verdict(NESTED_SINGLE_TRIPS, "2, 1, 8, p[0], p[1]", "double", program), "same")

    def test_a_counter_with_a_known_value_draws_no_warning(self):
        self.assertEqual(self.verdict(TRIVIAL_IN_A_COPY, "9, 4, p[0], p[1]", "bits", "L1 Unroll(3)"), "same")

    def test_a_constant_that_overflows_or_leaves_its_row_draws_no_warning(self):
        self.assertEqual(self.verdict(ABSURD_IN_A_COPY, "9, p[0], p[1]", "bits", "L2 Unroll(3)"), "same")

    def test_a_guard_on_a_huge_bound_raises_no_exception_flag(self):
        verdict = self.verdict(FAR_FROM_ZERO, "9, 0x7fffffffffffff01, p[0]", "bits", "L1 Tile(4,4)")
        self.assertEqual(verdict, "same")

    def test_the_sign_of_an_unsigned_trip_count_is_not_tested(self):
        self.assertEqual(self.verdict(EVERY_OTHER, "9, 3, p[0], p[1]", "double", "L1 Distribute"), "same")

    def test_a_value_hoisted_under_a_test_does_not_seem_unset(self):
        verdict = self.verdict(SET_IN_A_BRANCH, "9, p[0], p[1]", "double", "L2 Motion", "optimized")
        self.assertEqual(verdict, "same")

    def test_a_constant_bound_that_leaves_a_row_draws_no_warning(self):
        self.assertEqual(self.verdict(LAST_OF_A_LONG_ROW, "p[0], p[1]", "double", "L2 Split(2)"), "same")

    def test_gcc_does_not_jam_a_loop_that_distribution_has_laid_bare(self):
        arguments = "*(volatile int[]){3}, *(volatile int[]){4}, p[0], *(volatile int[]){5}, p[1]"
        verdict = self.verdict(BACKWARD_IN_A_ROW, arguments, "bits", "L1 Distribute", "optimized", "machine")
        self.assertEqual(verdict, "same")

    def test_a_start_of_zero_is_not_compared_with_an_unsigned_bound(self):
        self.assertEqual(self.verdict(ZERO_AGAINST_UNSIGNED, "9, 12, p[0]", "double", "L1 Tile(5)"), "same")

    def test_a_bound_that_goes_unused_is_not_declared(self):
        program = "L1 Schedule Unroll(4) L2 Distribute"
        self.assertEqual(self.verdict(UNUSED_BOUND, "p[0]", "double", program), "same")

    def test_a_rebuilt_switch_draws_no_warning(self):
        self.assertEqual(self.verdict(FALLING_THROUGH, "9, p[0], p[1]", "double", "L1 Inline"), "same")

    def test_a_condition_that_cannot_hold_draws_no_warning(self):
        program = "L1 Distribute Post Skew(3) L1 Schedule L3 Pre Up Schedule Jam(5) Fusion Skew(5)"
        verdict = self.verdict(CONTRADICTION_IN_A_COPY, "9, 12, p[0], p[1]", "bits", program, "races")
        self.assertEqual(verdict, "same")

    def test_a_path_that_never_runs_draws_no_warning(self):
        arguments = "9, 7, 12, p[0], p[1], (unsigned *)p[1] + 99"
        verdict = self.verdict(DEAD_EDGE_OF_A_BLOCK, arguments, "bits", "L1 Jam(2) Interchange", "optimized")
        self.assertEqual(verdict, "same")

    def test_a_load_that_all_lanes_share_names_no_lane(self):
        program = "L1 Skew(1) Jam(16)"
        verdict = self.verdict(SHARED_BY_ALL_LANES, "40, 50, p[0], p[1]", "double", program, model="machine")
        self.assertEqual(verdict, "same")
