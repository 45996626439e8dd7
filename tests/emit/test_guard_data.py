"""Data as real codes hold it: which calls take the fast path, and that the guard reads nothing it may not."""
from tests.emit.guarded import GuardedTest

CUBES = """
#include <stdlib.h>
const char *__asan_default_options(void) { return "detect_leaks=0"; }
/* Tables of just n entries, over rows that lie `pitch` apart. */
static double ***cube(double *cells, int n, int pitch) {
  double ***planes = malloc(n * sizeof *planes);
  for (int p = 0; p < n; p++) {
    planes[p] = malloc(n * sizeof **planes);
    for (int r = 0; r < n; r++) planes[p][r] = cells + (p * n + r) * pitch;
  }
  return planes;
}
static double ***a, ***b;
"""


class Data(GuardedTest):
    def check(self, kernel, flags=(), **calls):
        return super().check(kernel, flags=["-Wno-dangling-else", *flags], **calls)

    def threaded(self, kernel, **calls):
        """The loop over i gets threads."""
        text = self.check(kernel, **calls)
        self.assertIn("threads over i", text)

    def test_a_stencil_on_cubes_reads_no_corner_of_a_table(self):
        self.threaded(CUBES + """
void kernel(int n, double ***to, double ***u) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 0; k < n; k++) to[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] - u[i][j + 1][k];
}""",
                      setup="a = cube(pool, 5, 5), b = cube(pool + 200, 5, 5); b[0] = realloc(b[0], 4 * 8);",
                      fast=["kernel(5, a, b)"],
                      original=["kernel(5, a, a)", "kernel(5, cube(pool, 5, 4), b)",
                                "a[3] = a[1], kernel(5, a, b)"])

    def test_planes_that_a_flag_or_a_step_leaves_out_may_be_missing(self):
        self.threaded(CUBES + """
void kernel(int n, int wraps, double ***to, double ***u) {
  for (int i = 1; i <= n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (wraps && i == 1) to[i][j][k] = u[n][j][k];
        else to[i][j][k] = u[i - 1][j][k];
}""",
                      setup="a = cube(pool, 5, 5), b = cube(pool + 200, 5, 5);",
                      fast=["kernel(4, 0, a, b)", "free(b[0]), b[0] = 0, kernel(4, 1, a, b)"])
        self.threaded(CUBES + """
void kernel(int n, double ***to, double ***u) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) to[i][j][k] = u[2 * i][2 * j][2 * k];
}""",
                      setup="a = cube(pool, 3, 3), b = cube(pool + 200, 5, 5); free(b[1]), b[1] = 0;",
                      fast=["kernel(3, a, b)"])

    def test_the_guard_follows_no_pointer_that_the_nest_is_yet_to_set(self):
        kernel = CUBES + """
void kernel(int n, double ****set, double ***from, double ***to) {
  for (int i = 0; i < n; i++) {
    set[%s][i] = from[i];
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) to[i][j][k] += i;
  }
}"""
        tables = "static double **unset[4]; a = cube(pool, 4, 4), b = cube(pool, 4, 4);"
        sets_its_planes = "kernel(4, (double ***[]){unset, unset, unset, unset}, a, unset)"
        self.check(kernel % "0", setup=tables, fast=["kernel(4, &b, a, a)"], original=[sets_its_planes])
        self.check(kernel % "i", setup=tables, either=[sets_its_planes])
        self.check("""
void kernel(int n, int **set, int *all, int **near, double *y) {
  for (int i = 0; i < n; i++) {
    set[i] = all + i * n;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) y[near[i][k] * n + j] += j;
  }
}""",
                   setup="static int all[4] = {3, 1, 2}, *unset[2], *other[2], *near[] = {all, all + 2};",
                   program="L2 Interchange", fast=["kernel(2, other, all, near, pool)"],
                   original=["kernel(2, unset, all, unset, pool)"])

    def test_a_row_that_every_branch_uses_is_certain(self):
        self.threaded("""
void kernel(int n, double **to, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (x[j] > 0.5) to[i][j] = 1;
      else if (x[j] > 0.2) to[i][j] += 2;
      else to[i][j] = i;
}""",
                      fast=["kernel(2, (double *[]){pool + 2, pool}, pool + 9)"],
                      original=["kernel(2, (double *[]){pool + 1, pool}, pool + 9)"])

    def test_a_table_is_read_only_as_far_as_the_data_lead(self):
        self.threaded("""
void kernel(int n, int m, const int *on, double **to) {
  for (int i = 0; i < n; i++)
    if (on[i]) for (int j = 0; j < m; j++) to[i][j] += i;
}""",
                      fast=["kernel(4, 3, (int[]){1, 2, 0, 0}, (double *[]){pool + 3, pool})"],
                      either=["kernel(2, 3, (int[]){0, 0}, 0)"],
                      original=["kernel(4, 4, (int[]){1, 2, 0, 0}, (double *[]){pool + 3, pool})"])
        self.threaded("""
void kernel(int n, double **x, double **to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (x[i][j] < 0) to[i][j] = x[i][j];
}""",
                      setup="double *x[] = {pool, pool + 3, pool + 6}; pool[2] = pool[4] = -1;",
                      fast=["kernel(3, x, (double *[]){pool + 20, pool + 23})"],
                      original=["kernel(3, x, (double *[]){pool + 20, pool + 22})"])

    def test_rows_in_structs_and_at_offsets(self):
        self.threaded("""
struct box { double weight, *scores; };
void kernel(int n, int m, struct box *boxes) {
  for (int i = 0; i < n; i++) {
    boxes[i].weight = i;
    for (int k = 0; k < m; k++) boxes[i].scores[k] += k;
  }
}""",
                      fast=["kernel(2, 4, (struct box[]){{0, pool + 4}, {0, pool}})"],
                      original=["kernel(2, 5, (struct box[]){{0, pool + 4}, {0, pool}})"])
        self.threaded("""
void kernel(int n, const int *start, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 40; j++) a[start[i] + j] = a[start[i] + j] / 2 + i;
}""",
                      fast=["kernel(3, (int[]){80, 0, 40}, pool)"],
                      original=["kernel(3, (int[]){79, 0, 40}, pool)", "kernel(2, (int[]){7, 7}, pool)"])

    def test_a_promise_that_arrays_are_apart_says_nothing_of_offsets(self):
        source = """void f(int n, const int *start, double *a) {
          for (int i = 0; i < n; i++) for (int j = 0; j < 40; j++) a[start[i] + j] = i;
        }"""
        text = self.optimize(source, "--model", "steps", "--apply", "", "--alias", "none").text
        self.assertNotIn("threads over i", text)

    def test_the_rows_of_a_packed_triangle_must_not_pass_the_diagonal(self):
        self.threaded("""
void kernel(int n, int extra, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i + extra; j++) a[i * (i + 1) / 2 + j] = a[i * (i + 1) / 2 + j] / 2 + i;
}""",
                      fast=["kernel(9, 0, pool)"], original=["kernel(9, 1, pool)"])
        self.threaded("""
void kernel(int n, double *a, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) *a++ = x[i] - x[j];
}""",
                      fast=["kernel(9, pool, pool + 36)"], original=["kernel(9, pool, pool + 35)"])

    def test_a_scan_follows_neighbours_and_skips_marks(self):
        self.threaded("""
struct cell { int start, count, near[2]; };
void kernel(int n, const struct cell *cell, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < cell[i].count; k++) y[i] += x[cell[cell[i].near[k]].start];
}
static const struct cell cells[] = {{4, 1, {2, 1 << 28}}, {9, 0, {1 << 28}}, {6, 2, {0, 2}}};""",
                      fast=["kernel(3, cells, pool, pool + 7)", "kernel(3, cells, pool, pool + 1)"],
                      original=["kernel(3, cells, pool, pool + 6)", "kernel(3, cells, pool, pool + 2)"])
        self.threaded("""
void kernel(int n, int width, const int *column, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < width; k++) {
      const int j = column[i * width + k];
      if (j >= 0) y[i] += x[j];
    }
}""",
                      fast=["kernel(2, 2, (int[]){1, -1, 0, 3}, pool + 2, pool)"],
                      original=["kernel(2, 2, (int[]){1, -1, 0, 3}, pool + 1, pool)"])

    def test_a_quotient_reaches_no_further_than_its_last_block(self):
        self.threaded("""
void kernel(int n, int m, int block, const double *scale, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++) y[i] += scale[(i * m + k) / block];
}""",
                      fast=["kernel(4, 8, 4, pool, pool + 8)"], original=["kernel(4, 8, 4, pool, pool + 7)"],
                      either=["kernel(0, 8, 0, pool, pool)"])

    def test_a_length_behind_a_pointer_is_read_only_where_it_is_known_to_be_there(self):
        kernel = """
void kernel(int n, const int *mode, const int *length, double *a) {
  %s
  for (int i = 0; i < n; i++)
    if (*mode == 1) for (int k = 0; k < *length; k++) a[32 * i + k] = i;
    else if (*mode != 0) for (int k = 0; k < *length; k++) a[32 * i + k] *= 3;
}"""
        calls = [f"kernel(4, &(int){{{mode}}}, &(int){{8}}, pool)" for mode in (1, 2)]
        self.threaded(kernel % "if (n == 0 || *length == 0) return;", fast=calls)
        self.check(kernel % "if (*mode && *length == 0) return;",
                   either=[*calls, "kernel(4, &(int){0}, 0, pool)"])

    def test_the_distance_within_a_delay_line_is_confirmed(self):
        self.check("""
void kernel(int n, int taps, int skips, double *line, const double *x, double *y) {
  double *oldest = line, *newest = line + (taps - 1);
  if (skips) taps--;
  for (int i = 0; i < n; i++) {
    *newest++ = x[i];
    for (int k = 0; k < taps; k++) y[i] += oldest[k];
    oldest++;
  }
}""",
                   program="L1 Distribute", fast=["kernel(9, 4, 0, pool, pool + 20, pool + 40)"],
                   original=["kernel(9, 4, 1, pool, pool + 20, pool + 40)"])

    def test_a_sweep_over_one_colour(self):
        kernel = """
void kernel(int n, int colour, double *u) {
  for (int i = 1; i < n - 1; i++)
    %s u[i * n + j] = u[(i - 1) * n + j] + u[(i + 1) * n + j] - u[i * n + j - %d];
}"""
        fast = ["kernel(8, 0, pool + 9)", "kernel(9, 1, pool + 9)"]
        self.threaded(kernel % ("for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)", 1),
                      fast=fast, original=["kernel(8, -4, pool + 9)"])
        self.threaded(kernel % ("for (int j = 1; j < n - 1; j++) if ((i + j) % 2 == colour)", 1),
                      fast=fast, original=["kernel(8, 2, pool + 9)"])
        diagonal = kernel.replace("(i - 1) * n + j", "(i - 1) * n + j + 1")
        text = self.check(diagonal % ("for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)", 1), fast=fast)
        self.assertNotIn("threads over i", text)

    def test_the_range_of_a_table_of_directions_is_confirmed(self):
        kernel = """
#ifndef FAR
#define FAR 1
#endif
static const int way[3] = {-1, 0, FAR};
void kernel(int n, double *to, const double *from) {
  for (int i = 0; i < n; i++)
    for (int q = 0; q < 3; q++) to[(i + way[q] + n) % n * 3 + q] = from[i * 3 + q];
}"""
        self.threaded(kernel, fast=["kernel(5, pool + 15, pool)", "kernel(1, pool + 3, pool)"],
                      original=["kernel(5, pool + 14, pool)"])
        self.check(kernel, flags=["-DFAR=-9"], original=["kernel(5, pool + 50, pool + 35)"])
