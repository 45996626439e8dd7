"""The guard sends each call to the right branch: the fast path wherever that is safe, and nowhere else."""
import re

from tests.emit.guarded import GuardedTest


class Guard(GuardedTest):
    def test_the_given_sizes_get_threads_under_a_jammed_loop(self):
        run = self.optimize("""void f(int n, int m, int p, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) c[i * m + j] += a[i * p + k] * b[j * p + k];
}
""", "--param", "n=260,m=260,p=260", "--min-work", "auto", "--target", "zen5",
                            "--apply", "L1 Jam(6) Pack Interchange Jam(32)")
        self.assertIn("threads over i", run.messages)
        self.assertLessEqual(int(re.search(r"n \* p >= (\d+)", run.text)[1]), 260 * 260)

    def test_a_size_that_only_the_guard_tests_is_not_named_in_a_directive(self):
        run = self.optimize("""void f(int n, int edge, int *a) {
  for (int i = 0; i < n; i++)
    if (i + edge >= edge) a[i] += 7;
}
""", "--model", "steps", "--apply", "", "--", "-fwrapv")
        self.assertIn("firstprivate(n)", run.text)

    def test_one_large_tile_is_not_what_threads_share(self):
        run = self.optimize("""void f(int n, double (*a)[1000]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 1000; j++) a[i][j] = 1 / (a[i][j] + 2) / (j + 3);
}
""", "--param", "n=4000", "--apply", "L1 Tile(4096)")
        self.assertRegex(run.text, r"omp parallel for.*\n *for \(int i = ")

    def test_ranges_are_exact_to_the_byte(self):
        self.check("""
void kernel(int n, double *to, const unsigned char *from) {
  for (int i = 1; i <= n; i++) to[i] = from[i - 1] + from[i + 1];
}
#define BYTES(k) ((unsigned char *)pool + (k))""",
                   fast=["kernel(10, pool + 9, BYTES(160))", "kernel(10, pool + 9, BYTES(68))"],
                   original=["kernel(10, pool + 9, BYTES(159))", "kernel(10, pool + 9, BYTES(69))"],
                   either=["kernel(0, 0, 0)", "kernel(INT_MIN, 0, 0)"])

    def test_a_nest_may_work_in_place(self):
        head = "void kernel(int n, double *to, const double *from, double *more) {\n"
        each = "for (int i = 0; i < n; i++)"
        same, apart = "kernel(9, pool, pool, pool + 50)", "kernel(9, pool, pool + 20, pool + 50)"
        self.check(f"{head}{each} to[i] = from[i] * from[i] + more[i];\n}}", program="L1 Reverse",
                   fast=[same, apart, "kernel(9, pool, pool, pool)"],
                   original=["kernel(9, pool + 1, pool, pool + 50)", "kernel(9, pool, pool, pool + 8)"])
        for body in (f"{each} to[i + 1] = from[i] + more[i];",
                     f"{each} {{ to[i] = from[i] + 1; more[i] = from[i]; }}",
                     f"{each} {{ to[i] = 2; to[i] += from[i] + more[i]; }}",
                     f"{each} for (int j = 0; j < n; j++) to[i] = from[i] + more[j];"):
            with self.subTest(body):
                self.check(f"{head}{body}\n}}", fast=[apart], original=[same])

    def test_rows_may_be_changed_in_place(self):
        self.check("""
double *rows[] = {pool, pool + 200}, *turned[] = {pool + 200, pool};
void kernel(int n, double **to, double *const *from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 200; j++) to[i][j] = from[i][j] / 3;
}""", fast=["kernel(2, rows, rows)"], original=["kernel(2, rows, turned)"])

    def test_a_stepped_loop_ends_with_its_last_whole_step(self):
        self.check("""
void kernel(int n, double *to, const double *from) {
  for (int i = 0; i < n; i += 4)
    for (int k = 0; k < 4; k++) to[i + k] += from[i + 3 - k];
}""",
                   fast=["kernel(8, pool, pool + 8)", "kernel(8, pool + 8, pool)",
                         "kernel(5, pool, pool + 8)"],
                   original=["kernel(8, pool, pool + 7)", "kernel(5, pool + 7, pool)",
                             "kernel(9, pool, pool + 11)"])

    def test_reads_may_overlap_each_other_but_writes_may_not(self):
        self.check("""
void kernel(int n, double *p, double *q, const double *a, const double *b) {
  for (int i = 0; i < n; i++) { p[i] = a[i] + b[i]; q[i] = a[i] - b[i]; }
}""",
                   fast=["kernel(8, pool, pool + 8, pool + 16, pool + 16)"],
                   original=["kernel(8, pool, pool + 7, pool + 16, pool + 24)",
                             "kernel(8, pool, pool + 8, pool + 24, pool + 15)",
                             "kernel(8, pool + 8, pool + 40, pool + 1, pool + 24)"])

    def test_flat_rows_must_fit_their_stride(self):
        self.check("""
void kernel(int rows, int columns, int pitch, double *image) {
  for (int x = 0; x < columns; x++)
    for (int y = 0; y < rows; y++) image[y * pitch + x] = image[y * pitch + x] * 0.5 + y;
}""",
                   program="L1 Interchange",
                   fast=["kernel(5, 7, 7, pool)", "kernel(5, 7, 9, pool)"],
                   original=["kernel(5, 7, 6, pool)", "kernel(5, 7, 0, pool)", "kernel(5, 7, -3, pool + 99)"],
                   either=["kernel(1, 7, INT_MAX, pool)", "kernel(1, 7, INT_MIN, pool)"])

    def test_a_padded_volume_fits_in_every_dimension(self):
        self.check("""
void kernel(int nz, int ny, int nx, int py, int px, double *v) {
  for (int z = 0; z < nz; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++) v[(z * py + y) * px + x] += z - y;
}""",
                   fast=["kernel(3, 4, 5, 4, 5, pool)", "kernel(3, 4, 5, 6, 9, pool)"],
                   original=["kernel(3, 4, 5, 3, 5, pool)", "kernel(3, 4, 5, 4, 4, pool)"])

    def test_a_flat_stencil_may_touch_its_neighbours(self):
        self.check("""
void kernel(int n, double *next, const double *last) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n; j++)
      next[(i - 1) * n + j] = last[(i + 1) * n + j] + last[i * n + j + 1] + last[(i - 1) * n + j];
}""",
                   fast=["kernel(6, pool + 36, pool)", "kernel(6, pool, pool + 24)"],
                   original=["kernel(6, pool + 35, pool)", "kernel(6, pool, pool + 23)"])

    def test_a_stride_of_either_sign_is_safe(self):
        self.check("""
void kernel(int n, long step, double *to, const double *from) {
  for (int i = 0; i < n; i++) to[i] = from[i * step] + 1;
}""",
                   fast=["kernel(9, 3, pool + 25, pool)", "kernel(9, 0, pool + 1, pool)"],
                   original=["kernel(9, 3, pool + 24, pool)", "kernel(9, -1, pool, pool + 12)"],
                   either=["kernel(1, LONG_MAX, pool, pool + 1)", "kernel(1, LONG_MIN, pool, pool + 1)"])

    def test_a_range_that_would_wrap_round_memory_stays_large(self):
        self.check("""
void kernel(long n, long step, const char *wanted, double *to, const double *from) {
  for (long i = 0; i < n; i++)
    if (wanted[i]) to[i] = from[i * step] + 1;
}""",
                   original=['kernel(3, (1L << 60) + 1, "\\1\\0\\0", pool + 8, pool)'],
                   either=["kernel(LONG_MIN, LONG_MIN, 0, 0, 0)"])

    def test_wide_and_unsigned_bounds(self):
        self.check("""
void kernel(size_t first, size_t end, double *to, const double *from) {
  for (size_t i = first; i < end; i++) to[i - first] = from[i - first] * 2;
}""",
                   fast=["kernel(5000000000, 5000000009, pool, pool + 9)"],
                   original=["kernel(5000000000, 5000000009, pool + 8, pool)",
                             "kernel(SIZE_MAX - 9, SIZE_MAX, pool + 8, pool)"],
                   either=["kernel(SIZE_MAX, 0, 0, 0)"])

    def test_a_stepped_loop_rounds_its_last_element_down(self):
        self.check("""
void kernel(int n, double *to, const double *from) {
  for (int i = 0, k = 0; i < n; i += 3, k++) to[k] = from[i];
}""",
                   fast=["kernel(9, pool, pool + 3)", "kernel(10, pool, pool + 4)"],
                   original=["kernel(10, pool, pool + 3)"])

    def test_nothing_is_loaded_that_the_original_would_skip(self):
        self.check("""
struct view { int width; double *data; };
void kernel(int height, const struct view *v, double *sums) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < v->width; x++) sums[y] += v->data[x];
}""",
                   setup="struct view v = {6, pool};",
                   fast=["kernel(4, &v, pool + 6)"], original=["kernel(4, &v, pool + 5)"],
                   either=["kernel(0, 0, 0)", "kernel(-1, 0, 0)"])

    def test_a_branch_or_a_remainder_that_does_not_run_keeps_the_fast_path(self):
        self.check("""
void kernel(int n, int extra, int scales, double *to, const double *from) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < extra; j++) to[i] += 1;
    if (scales > 0) for (int j = 0; j < n; j++) to[i] *= from[j];
    else for (int j = 0; j < n; j++) to[i] += from[j];
  }
}""",
                   fast=["kernel(5, 0, 0, pool, pool + 5)", "kernel(5, 2, 1, pool, pool + 5)"],
                   original=["kernel(5, 0, 0, pool, pool + 4)", "kernel(5, 0, 1, pool, pool + 4)"])

    def test_named_variables_are_tested_only_against_pointers(self):
        text = self.check("""
double gain = 2, weights[8];
void kernel(double *to) {
  for (int i = 0; i < 4; i++) to[i] = gain * weights[i] + 1;
}""",
                          fast=["kernel(pool)"], original=["kernel(weights + 1)"])
        self.assertIn("&gain, 0, sizeof gain", text)
        source = "double a[99], b[99];\nvoid f(void) {\n  for (int i = 0; i < 99; i++) a[i] = b[i];\n}\n"
        self.assertNotIn("disjoint", self.optimize(source, "--model", "steps", "--apply", "").text)

    def test_restrict_and_the_users_word_spare_the_test(self):
        source = "void f(int n, double *%s a, double *b) {\n  for (int i = 0; i < n; i++) a[i] = b[i];\n}\n"
        for qualifier, options, is_tested in [("", (), True), ("restrict", (), False),
                                              ("", ("--alias", "none"), False)]:
            text = self.optimize(source % qualifier, "--model", "steps", "--apply", "", *options).text
            self.assertIn("loopgp begin", text)
            self.assertEqual("disjoint" in text, is_tested, text)

    def test_written_rows_are_apart_from_all_else(self):
        self.check("""
void kernel(int n, double **to, double **from, const double *bias) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[i][j] = from[j][i] + bias[j];
}
#define ROWS(a, b, c) ((double *[]){pool + (a), pool + (b), pool + (c)})""",
                   fast=["kernel(3, ROWS(12, 0, 6), ROWS(3, 15, 9), pool + 18)",
                         "kernel(3, ROWS(0, 3, 6), ROWS(9, 9, 10), pool + 9)"],
                   original=["kernel(3, ROWS(12, 0, 2), ROWS(20, 23, 26), pool + 30)",
                             "kernel(3, ROWS(0, 3, 6), ROWS(20, 8, 26), pool + 30)",
                             "kernel(3, ROWS(0, 3, 6), ROWS(20, 23, 26), pool + 8)"],
                   either=["kernel(0, 0, 0, 0)"])

    def test_the_sort_finds_one_shared_row_among_many(self):
        self.check("""
void kernel(int n, double **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 2; j++) rows[i][j] += i;
}""",
                   setup="double *rows[1001];"
                         "for (int i = 0; i < 1001; i++) rows[i] = pool + 2 * (i * 387 % 1000);",
                   fast=["kernel(1000, rows)", "kernel(2, rows)", "kernel(1, rows)"],
                   original=["kernel(1001, rows)"])

    def test_rows_that_are_only_read_need_no_memory(self):
        text = self.check("""
void kernel(int n, double *sums, double **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sums[i] += rows[i][j];
}""",
                          fast=["kernel(2, pool + 2, (double *[]){pool, pool + 4})"],
                          original=["kernel(2, pool + 2, (double *[]){pool, pool + 3})"])
        self.assertNotIn("allocate", text)

    def test_without_memory_the_original_runs(self):
        self.check("""
void kernel(int n, double **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) rows[i][j] += i;
}""",
                   flags=["-D__builtin_malloc(bytes)=((void)(bytes), (void *)0)"],
                   original=["kernel(2, (double *[]){pool, pool + 2})"])

    def test_an_index_array_is_inspected(self):
        self.check("""
void kernel(int n, const int *index, double *to, const double *from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[i] += from[index[j]] * i;
}""",
                   fast=["kernel(3, (int[]){2, -1, 0}, pool + 13, pool + 10)",
                         "kernel(3, (int[]){2, -1, 0}, pool + 6, pool + 10)"],
                   original=["kernel(3, (int[]){0, 1, 3}, pool + 13, pool + 10)",
                             "kernel(3, (int[]){-2, 1, 0}, pool + 6, pool + 10)"],
                   either=["kernel(0, 0, 0, 0)"])

    def test_a_scan_does_not_trust_a_bound_that_the_nest_overwrites(self):
        self.check("""
void kernel(const int *count, const int *index, int *to, const double *from) {
  for (int i = 0; i < *count; i++) to[i] = (int)from[index[i]];
}""",
                   setup="int *words = (int *)(pool + 100), three = 3;\npool[0] = 0;",
                   fast=["kernel(&three, (int[]){2, 1, 0}, words, pool)"],
                   original=["words[0] = 50, kernel(words, (int[]){0}, words, pool)"])

    def test_rows_are_not_scanned_up_to_a_bound_that_the_nest_overwrites(self):
        self.check("""
void kernel(int *to, double **rows, const int *count) {
  for (int i = 0; i < *count; i++) to[i] = (int)rows[i][0];
}""",
                   setup="int *words = (int *)(pool + 100), two = 2;\npool[0] = 0;",
                   fast=["kernel(words, (double *[]){pool, pool + 1}, &two)"],
                   original=["words[0] = 50, kernel(words, (double *[]){pool}, words)"])

    def test_rows_are_not_scanned_past_one_that_holds_their_count(self):
        self.check("""
void kernel(int **rows, const int *count) {
  for (int i = 0; i < *count; i++)
    for (int j = 0; j < 3; j++) rows[i][j] = i + j;
}""",
                   setup="int *words = (int *)(pool + 100), two = 2;",
                   fast=["kernel((int *[]){words + 3, words}, &two)"],
                   original=["words[4] = 50, kernel((int *[]){words, words + 3}, words + 4)"])

    def test_no_scan_is_written_that_the_scanned_stores_could_cut_short(self):
        kernel = """void f(int n, const int *count, const int *at, TYPE *to, TYPE **a, TYPE **b) {
          for (int i = 0; i < BOUND; i++)
            for (int j = 0; j < 64; j++) TARGET= *count;
        }"""
        for target, is_scanned_in_step in (("to[at[i] * 64 + j] +", False), ("a[i][j] = b[i][j] ", True),
                                           ("to[at[i] * 64 + j] ", True),
                                           ("a[i][j] = b[i + 1][j] ", False)):
            for element, bound in (("int", "*count"), ("double", "*count"), ("int", "n")):
                is_safe = is_scanned_in_step or bound == "n"
                source = kernel.replace("TYPE", element).replace("BOUND", bound).replace("TARGET", target)
                text = self.optimize(source, "--apply", "L2 Reverse").text
                # Where the outer loop must stay, only the inner one is rewritten.
                self.assertEqual(text.index("loopgp begin:") < text.index("for (int i"), is_safe, text)

    def test_floating_stores_to_two_tables_may_lower_their_bound(self):
        self.check("""
void kernel(double **a, double **b, const int *count) {
  for (int i = 0; i < *count; i++)
    for (int j = 0; j < 3; j++) { b[i][j] = 0; a[i][j] = j; }
}
#define ROWS(...) ((double *[]){__VA_ARGS__})""",
                   setup="int *word = (int *)(pool + 100), two = 2;", flags=("-fno-strict-aliasing",),
                   fast=["kernel(ROWS(pool, pool + 3), ROWS(pool + 6, pool + 9), &two)"],
                   original=["*word = 50, kernel(ROWS(pool), ROWS(pool + 99), word)",
                             "*word = 50, kernel(ROWS(pool, pool + 100), ROWS(pool + 6, pool + 9), word)"])

    def test_nothing_is_read_ahead_of_an_assert(self):
        kernel = """#include <assert.h>
        struct view { int height, width; double *data; };
        void f(int n, int size, const struct view *v, const int *at, double **rows, double *to) {
          for (int i = 0; i < %s; i++) {
            assert(%s);
            for (int j = 0; j < %s; j++) to[i] += %s;
          }
        }"""
        for parts, is_safe in ((("n", "v != 0", "v->width", "j"), False),
                               (("n", "size != 0", "n / size", "j"), False),
                               (("n", "i < size", "n", "rows[i][j]"), False),
                               (("n", "n < size", "n", "v->data[at[j]]"), False),
                               (("n", "v->width > 0", "v->width", "j"), True),
                               (("v->height", "i < size", "v->width", "v->data[j]"), True)):
            text = self.optimize(kernel % parts, "--model", "steps", "--apply", "").text
            self.assertEqual(0 <= text.find("loopgp begin:") < text.index("for (int i"), is_safe, text)

    def test_always_drops_the_tests_for_profit_and_keeps_those_for_safety(self):
        self.check("""
void kernel(int n, double *to, double **rows) {
  for (int i = 0; i < n; i++) to[i] += rows[i][0];
}""",
                   options=("--min-work", "20000"), flags=("-DLOOPGP_ALWAYS",),
                   fast=["kernel(2, pool, (double *[]){pool + 2, pool + 3})"],
                   original=["kernel(2, pool, (double *[]){pool + 2, pool})", "kernel(0, 0, 0)",
                             "kernel(-5, 0, 0)"])

    def test_no_fast_path_is_written_for_more_work_than_a_type_allows(self):
        source = """typedef %s Count;
        void f(Count count, double *a) {
          for (int i = 0; i < count; i++) for (int j = 0; j < 4; j++) a[4 * i + j] /= 3;
        }"""
        for name, can_hold in (("unsigned char", False), ("unsigned short", True)):
            run = self.optimize(source % name, "--model", "steps", "--apply", "", "--min-work", "2000")
            self.assertEqual("loopgp begin" in run.text, can_hold, run.text)

    def test_many_arrays_share_a_table_and_the_name_of_their_size(self):
        text = self.check("""
void kernel(int n, int m, int pitch, double *p, double *q, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) p[i * pitch + j] = q[i * pitch + j] = a[i * pitch + j] + b[i * pitch + j];
}""",
                          fast=["kernel(2, 3, 4, pool, pool + 7, pool + 14, pool + 14)"],
                          original=["kernel(2, 3, 4, pool, pool + 6, pool + 14, pool + 14)",
                                    "kernel(2, 3, 4, pool, pool + 7, pool + 14, pool + 13)"])
        self.assertEqual(text.count("(n - 1.0) * pitch"), 1, text)

    def test_every_kind_of_guard_is_clean_c89_and_cxx(self):
        source = """typedef struct { int rows; unsigned char columns; double **x, **y; } Matrix;
enum slot { FIRST, SECOND };
void sorted(Matrix *m) {
  int i, j;
  for (i = 0; i < m->rows; i++) for (j = 0; j < m->columns; j++) m->y[i][j] = m->x[i][j];
}
void scanned(unsigned n, const enum slot *at, double *to, const double *from) {
  unsigned row;
  for (row = 0; row < n; row++) to[row] = from[at[row]];
}
void typed(unsigned long n, short m, double (*a)[9], const double *b) {
  unsigned long i;
  int j;
  for (i = 0; i < n; i++) for (j = 0; j < m; j++) a[i][j] = b[j];
}
"""
        text = self.optimize(source, "--model", "steps", "--apply", "", "--min-work", "99", "-std=c89").text
        self.assertEqual(text.count("loopgp original"), 3, text)
        path = self.write("guards.c", text)
        for compiler in ("gcc", "clang-19"):
            for language in (("-std=c89", "-pedantic"), ("-x", "c++", "-std=c++11")):
                self.command(compiler, *language, "-fsyntax-only", "-fopenmp", "-Wall", "-Wextra", "-Wshadow",
                             "-Werror", path)

    def test_a_macro_that_turns_unsigned_takes_the_original(self):
        kernel = """
#ifndef SIZE
#define SIZE 40
#endif
void kernel(double *a) {
  for (int i = -2; i < SIZE; i++) a[i + 2] += i;
}"""
        self.check(kernel, fast=["kernel(pool)"], flags=("-DSIZE=50",))
        self.check(kernel, original=["kernel(pool)"], flags=("-DSIZE=50u", "-Wno-sign-compare"))

    def test_an_assert_that_was_disabled_is_not_lost(self):
        kernel = """#include <assert.h>
void kernel(int n, double *a) {
  for (int i = 0; i < n; i++) { assert(a[i] >= 0); a[i] += i; }
}"""
        self.check(kernel, fast=["kernel(9, pool)"], options=("-DNDEBUG",), flags=("-DNDEBUG",))
        self.check(kernel, original=["kernel(9, pool)"], options=("-DNDEBUG",))

    def test_a_quotient_of_an_unsigned_count_draws_no_warning(self):
        text = self.check("""
void kernel(unsigned left, double *to, const double *from) {
  do { *to++ = *from++; *to++ = *from++; *to++ = *from++; left -= 3; } while (left > 2);
}""", fast=["kernel(11, pool, pool + 20)"], original=["kernel(11, pool + 1, pool)"])
        self.assertIn("floor_divide", text)

    def test_small_work_goes_to_the_original(self):
        self.check("""
void kernel(int m, int n, double (*a)[16]) {
  for (int i = 0; i < m; i++)
    for (int j = 1; j < n; j++) a[i][j] += i;
}""",
                   options=("--min-work", "60"),
                   fast=["kernel(6, 11, (void *)pool)"], original=["kernel(59, 2, (void *)pool)"])

    def test_an_address_that_nothing_bounds_is_refused_by_name(self):
        run = self.optimize("""
void f(int n, double *out, const double *table, const double *x) {
  for (int i = 0; i < n; i++) out[i] = table[(long)x[i]];
}
""", "--model", "steps")
        self.assertEqual(run.reasons("f"), ["may-alias"])
        self.assertTrue(re.search(r"table\[.*out\[i\]", run.function("f")["loops"][0]["reason"]), run.report)
