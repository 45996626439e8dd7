"""A subscript may leave the row that its type gives it."""
from tests.emit.guarded import GuardedTest

LOOSE = ("-fno-sanitize=bounds",)
STEPS = ("--model", "steps", "--apply")


class Rows(GuardedTest):
    def test_sizes_that_are_passed_apart_are_tested_against_the_type(self):
        self.check("""
#define WIDTH 8
void kernel(int n, int from, int to, double a[][WIDTH]) {
  for (int i = 1; i < n; i++)
    for (int j = from; j < to; j++) a[i][j] = a[i][j] / 2 + i;
}
#define GRID ((double (*)[WIDTH])pool)""",
                   program="L1 Interchange", flags=LOOSE,
                   fast=["kernel(5, 0, 8, GRID)", "kernel(5, 2, 6, GRID)"],
                   original=["kernel(5, 0, 9, GRID)", "kernel(5, -1, 8, GRID)"])

    def test_every_dimension_is_tested(self):
        self.check("""
typedef double Plane[3][4];
void kernel(int n, int m, int k, Plane *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < k; l++) a[i][j][l] = a[i][j][l] / 2 + i;
}""",
                   flags=LOOSE, fast=["kernel(5, 3, 4, (Plane *)pool)"],
                   original=["kernel(5, 4, 4, (Plane *)pool)", "kernel(5, 3, 5, (Plane *)pool)"])

    def test_a_condition_inside_the_statement_keeps_a_subscript_in_its_row(self):
        self.check("""
void kernel(int n, int m, double (*a)[8]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] += (j > 0 ? a[i][j - 1] : 0) + (j + 1 < m ? a[i][j + 1] : 0);
}""",
                   flags=LOOSE, fast=["kernel(5, 8, (void *)pool)"], original=["kernel(5, 9, (void *)pool)"])

    def test_a_read_that_reaches_into_the_row_before_keeps_the_rows_in_order(self):
        source = """void f(int n, int m, double a[n][m]) {
          for (int i = 1; i < n; i++) for (int j = %d; j < m; j++) a[i][j] = a[i][j - 1];
        }"""
        for start in (0, 1):
            text = self.optimize(source % start, *STEPS, "").text
            self.assertEqual("omp parallel" in text, start == 1, text)

    def test_the_first_row_may_stand_for_the_whole_matrix(self):
        self.check("""
void kernel(int n, int count, double (*a)[4], double *sums) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < count; k++) a[0][k] += i;
    for (int j = 0; j < 4; j++) sums[i] += a[i][j];
  }
}""",
                   flags=LOOSE, fast=["kernel(4, 4, (void *)pool, pool + 16)"],
                   original=["kernel(4, 16, (void *)pool, pool + 16)"])

    def test_the_range_of_a_read_follows_an_index_out_of_its_row(self):
        self.check("""
void kernel(int n, const int *at, double (*a)[4], double *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 2; j++) to[i] += a[i][at[j]];
}""",
                   flags=LOOSE, fast=["kernel(2, (int[]){0, 3}, (void *)pool, pool + 8)"],
                   original=["kernel(2, (int[]){0, 4}, (void *)pool, pool + 8)"])
        source = """void f(int n, const double *x, double (*a)[4], double *to) {
          for (int i = 0; i < n; i++) to[i] = a[i][(int)x[i]];
        }"""
        self.assertEqual(self.optimize(source, "--model", "steps").reasons("f"), ["may-alias"])

    def test_a_store_through_an_index_is_kept_in_its_row(self):
        self.check("""
void kernel(int n, const int *restrict at, double (*restrict a)[4]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 2; j++) a[i][at[j]] = a[i][at[j]] / 2 + i;
}""",
                   flags=LOOSE, fast=["kernel(5, (int[]){3, 0}, (void *)pool)"],
                   original=["kernel(5, (int[]){4, 0}, (void *)pool)",
                             "kernel(5, (int[]){3, -1}, (void *)pool)"])
        source = """double a[999][4], x[999][9];
        void f(void) {
          for (int i = 0; i < 999; i++) for (int j = 0; j < 9; j++) a[i][(int)x[i][j]] += j;
        }"""
        self.assertNotIn("omp parallel", self.optimize(source, *STEPS, "").text)

    def test_a_scratch_array_is_tested_too(self):
        self.check("""
void kernel(int n, int m, double *to) {
  for (int i = 0; i < n; i++) {
    double t[4][4];
    for (int j = 0; j < 3; j++) for (int k = 0; k < m; k++) t[j][k] = i + j * k;
    for (int j = 0; j < 3; j++) for (int k = 0; k < m; k++) to[i] += t[j][k];
  }
}""",
                   flags=LOOSE, fast=["kernel(5, 4, pool)"], original=["kernel(5, 5, pool)"])

    def test_rows_inside_a_struct_are_tested(self):
        self.check("""
struct cell { double weight, m[20][20]; };
void kernel(int n, int k, struct cell *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 19; j++)
      for (int l = 0; l < k; l++) c[i].m[j][l] = c[i].m[j][l] / 2 + j;
}""",
                   program="L1 Down Interchange", flags=LOOSE,
                   fast=["kernel(3, 20, (void *)pool)"], original=["kernel(3, 21, (void *)pool)"])

    def test_a_row_in_a_struct_may_be_used_beside_other_members(self):
        self.check("""
struct cell { double weight, m[20][20], bias; };
void kernel(int n, int k, struct cell *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < k; j++)
      for (int l = 0; l < k; l++) c[i].m[j][l] = c[i].m[j][l] * c[i].weight + c[i].bias;
}""",
                   program="L1", flags=LOOSE,
                   fast=["kernel(3, 20, (void *)pool)"], original=["kernel(3, 21, (void *)pool)"])

    def test_a_length_that_is_spelled_as_the_bound_needs_no_test(self):
        source = """#define N 99
        #define M 99
        enum { E = 99 };
        double a[N][N], e[E][E];
        void f(int n, double v[n][n]) {
          for (int i = 0; i < n; i++) for (int j = 0; j < %s; j++) %s[i][j] += i;
        }"""
        for bound, array, is_tested in (("N", "a", False), ("E", "e", False), ("n", "v", False),
                                        ("M", "a", True), ("N", "v", True)):
            text = self.optimize(source % (bound, array), *STEPS, "").text
            self.assertIn("omp parallel", text)
            self.assertEqual(">= 8.0 *" in text or ">= (N)" in text, is_tested, text)

    def test_a_length_that_an_array_size_changes_is_tested(self):
        source = """void f(int n, double v[][n]%s) {
          %s
          for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) v[i][j] += i;
        }"""
        for parameter, statement, is_tested in ((", int w[n + 1]", "int u[n];", False),
                                                (", int w[n++]", "", True), ("", "int u[(n) += 2];", True),
                                                ("", "typedef int U[n = n + 1];", True)):
            text = self.optimize(source % (parameter, statement), *STEPS, "").text
            self.assertEqual("omp parallel" in text and ">= 8.0 *" not in text, not is_tested, text)
