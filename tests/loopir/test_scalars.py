"""Temporaries, reductions and the scalar steps, judged by running what comes out."""
from tests.support.endtoend import PRELUDE, EndToEndTest

STRICT = ("-Wall", "-Wextra", "-Werror", "-Wno-unknown-pragmas", "-Wno-maybe-uninitialized",
          "-fsanitize=undefined", "-fno-sanitize-recover=all")


def program(definitions, result="double"):
    """Calls `f(n)` at sizes from none to many; it works on the arrays a, b and k."""
    return PRELUDE + f"""
double a[40][40], b[40][40], s[40];
int k[40][40];
{definitions}
int main(void) {{
  static const int sizes[] = {{0, 1, 2, 37}};
  {result} result;
  int run, e;
  for (run = 0; run < 4; run++) {{
    fill(a);
    for (e = 0; e < 1600; e++) k[e / 40][e % 40] = (int)(a[e / 40][e % 40] * 1000) - 500;
    result = f(sizes[run]);
    show(result), show(b), show(s), show(k);
  }}
  return 0;
}}
"""


class Scalars(EndToEndTest):
    def check(self, definitions, steps="", *options, result="double", flags=()):
        source = program(definitions, result)
        run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", steps, *options)
        self.assert_same_results(source, run.text, *STRICT, *flags, threads=(3,))
        run.fast = run.text.partition("loopgp begin")[2].partition("loopgp original")[0]
        return run


class Temporaries(Scalars):
    def test_last_values_survive_also_without_iterations(self):
        run = self.check("""
struct pair { double x, y; };
double f(int n) {
  double t = -1, u = -2;
  struct pair p = {3, 4};
  for (int i = 0; i < n; i++) {
    p.x = a[i][0];
    p.y = p.x * 2;
    for (int j = n - 1; j > i; j--) { t = a[i][j] + p.y; b[i][j] = t; }
    u = a[i][1];
    b[i][0] = u;
  }
  return t + 3 * u + 5 * p.x + 7 * p.y;
}""")
        self.assertEqual(run.verdicts("f")[0], "parallel")

    def test_one_name_serves_several_lifetimes(self):
        run = self.check("""
#define TWICE(v) ((v) + (v))
double f(int n) {
  double w;
  for (int i = 0; i < n; i++) {
    w = 1;
    for (int j = 0; j < n; j++) w -= a[i][j];
    s[i] = TWICE(w);
    for (int j = 0; j < n; j++) { w = a[j][i]; b[i][j] = w * w; }
  }
  return 0;
}""", "L1 Distribute")
        self.assertEqual(run.verdicts("f")[0], "parallel")

    def test_scratch_memory_keeps_its_last_contents(self):
        definitions = """
double f(int n) {
  double local[40];
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) s[j] = a[i][j] * 2;
    for (int j = 0; j < n; j++) local[j] = s[n - 1 - j];
    for (int j = 0; j < n; j++) b[i][j] = local[n - 1 - j] + s[0];
  }
  return 0;
}"""
        self.assertEqual(self.check(definitions).verdicts("f")[0], "parallel")
        self.assertNotEqual(self.check(definitions, "", "--no-privatize").verdicts("f")[0], "parallel")

    def test_types_and_lengths_may_change_afterwards(self):
        self.check("""
#ifndef REAL
#define REAL double
#define LENGTH 4
#endif
double f(int n) {
  REAL t, few[LENGTH];
  for (int i = 0; i < n; i++) {
    t = a[i][0] / 3;
    for (int j = 0; j < LENGTH; j++) few[j] = t * a[i][j];
    for (int j = 0; j < LENGTH; j++) b[i][j] = few[LENGTH - 1 - j];
  }
  return 0;
}""", flags=("-DREAL=float", "-DLENGTH=9"))


class Reductions(Scalars):
    def test_integer_reductions_are_threaded(self):
        run = self.check("""
long f(int n) {
  long sum = 5;
  short narrow = 1;
  int least = 9, count = 0;
  unsigned bits = 0, product = 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sum = sum + k[i][j] - j;
      narrow -= k[i][j] * 99;
      if (least > k[i][j]) least = k[i][j];
      if (a[i][j] > 0.5) count++;
      bits ^= k[i][j];
      product *= k[i][j] | 1;
    }
  return sum + 3L * narrow + 5L * least + 7L * count + bits + product;
}""", result="long")
        self.assertEqual(run.verdicts("f")[0], "parallel")

    def test_no_order_overflows_a_signed_sum(self):
        run = self.check("""
int f(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 4; j++) sum += j % 2 ? -2000000000 : 2000000000 + k[i][j];
  return sum;
}""", "L1 Interchange", result="int")
        self.assertIn("L1 Interchange", run.fast)

    def test_a_term_may_become_a_float(self):
        self.check("""
#ifndef TERM
#define TERM int
#endif
TERM terms[40][40];
static void prepare(void) {
  for (int e = 0; e < 1600; e++) terms[e / 40][e % 40] = (TERM)(k[e / 40][e % 40] * 0.013);
}
int f(int n) {
  int sum = 0;
  prepare();
  printf("-");
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += terms[j][i];
  return sum;
}""", "L1 Interchange", result="int", flags=("-DTERM=float",))


class Inline(Scalars):
    def test_loops_of_callees_join_the_nest(self):
        run = self.check("""
static double dot(const double *x, const double *y, int n);
double f(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double total = 2 * dot(a[i], a[j], n) + dot(a[j], a[j], i + 1);
      b[i][j] = total;
    }
  return 0;
}
static double dot(const double *x, const double *y, int n) {
  double total = 0;
  for (int i = 0; i < n; i++) total += x[i] * y[i];
  return total;
}""", "L2 Inline Distribute")
        self.assertIn("Inline Distribute", run.fast)
        self.assertNotIn("dot(", run.fast)

    def test_early_returns_and_arguments_evaluated_once(self):
        run = self.check("""
static int find(const int *row, int count, int limit) {
  if (count < 2) return -1;
  if (limit > 0) {
    if (limit > 400) return -2;
    limit = -limit;
  }
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if (row[i] + row[j] < 2 * limit) return i * 100 + j;
  return limit;
}
static void store(double *to, float value) {
  if (value < 0) return;
  *to = value + value;
}
double f(int n) {
  for (int i = 0; i < n; i++) {
    int step = k[i][0];
    s[i] = find(k[i], i, step++);
    store(&b[i][0], a[i][0] * step);
  }
  return 0;
}""", "L1 Inline")
        self.assertIn("L1 Inline", run.fast)
        self.assertNotRegex(run.fast, r"find\(|store\(")

    def test_addresses_of_locals_become_the_locals(self):
        run = self.check("""
typedef double real;
struct range { real low, high; };
static void measure(const real *row, struct range *range, real *width, real *ends) {
  range->low = ends[0] = row[0];
  range->high = ends[1] = row[0] + row[1];
  *width = range->high - range->low;
}
double f(int n) {
  for (int i = 0; i < n; i++) {
    struct range r;
    real w, pair[2];
    measure(a[i], &r, &w, pair);
    for (int j = 0; j < n; j++) b[i][j] = r.low + w * j + pair[1];
  }
  return 0;
}""", "L1 Inline L2 Reverse")
        self.assertIn("L2 Reverse", run.fast)
        self.assertIn("w = r.high - r.low;", run.fast)

    def test_c89_and_a_callee_in_a_header(self):
        self.write("sum.h", """
#ifndef REAL
#define REAL double
#endif
static REAL sum(const double *p, int n) {
  REAL total = 0;
  for (; n > 0; n--) total += *p++;
  return total;
}
""")
        source = program("""#include "sum.h"
double f(int n) {
  int i;
  for (i = 0; i < n; i++)
    if (a[i][0] > 0.2) {
      s[i] = 1;
      s[i] += sum(a[i], n);
    }
  return 0;
}""")
        text = self.optimize(source, "--function", "f", "--model", "steps", "--apply", "L1 Inline",
                             "--", "-std=gnu89").text
        self.assertIn("L1 Inline", text)
        for real in ("double", "float"):
            self.assert_same_results(source, text, "-std=gnu89", f"-DREAL={real}",
                                     "-Werror=declaration-after-statement", threads=(2,))

    def test_recursion_stops_at_depth_two(self):
        run = self.check("""
static double power(double x, int e) {
  if (e <= 0) return 1.25;
  return x * power(x, e - 1);
}
double f(int n) {
  for (int i = 0; i < n; i++) s[i] = power(a[i][0], k[i][0] % 5);
  return 0;
}""", "L1 Inline Inline")
        self.assertEqual(run.fast.count("1.25"), 2)

    def test_calls_that_cannot_move_stay(self):
        run = self.check("""
static double scale = 3;
static double scaled(double x) { return x * scale; }
static int quotient(int x) { return 1000 / x; }
static double bump(double *x) { return *x += 1; }
double f(int n) {
  for (int i = 0; i < n; i++) {
    double scale = a[i][1];
    b[i][0] = scaled(scale);
    b[i][1] = i ? quotient(i) : 0;
    b[i][2] = a[i][2] + bump(&s[i]);
  }
  return 0;
}""", "L1 Inline")
        self.assertNotIn("Inline", run.fast)


class FoldAndReuse(Scalars):
    def test_fold_is_exact_and_leaves_macros(self):
        run = self.check("""
#ifndef GAIN
#define GAIN 2
#endif
double f(int n) {
  const int width = 3;
  for (int i = 0; i < n; i++) {
    int area = width * 7 - 30, sign = 1;
    unsigned wrapped = 5u - 6u;
    if (area > 0) b[i][5] = 1;
    if (a[i][0] > 0.5) sign = -1;
    b[i][0] = area / 2 + GAIN * 3;
    b[i][1] = a[i][1] * (1.0f / 3.0f) + sign;
    b[i][2] = wrapped >> 4;
  }
  return 0;
}""", "L1 Fold", flags=("-DGAIN=5",))
        for text in ("-4", "GAIN * 3", "0.333333343f", "268435455", "sign"):
            self.assertIn(text, run.fast)
        self.assertNotRegex(run.fast, r"area|b\[i\]\[5\]")

    def test_reuse_crosses_branches_and_respects_stores(self):
        run = self.check("""
double f(int n) {
  for (int i = 0; i < n; i++) {
    double x = a[i][0], y = a[i][1];
    if (x > 0.3) b[i][0] = x / y;
    if (y > 0.6) x = 2;
    b[i][1] = x / y;
    b[i][2] = s[i] * y;
    s[i] = y;
    b[i][3] = s[i] * y;
  }
  return 0;
}""", "L1 Reuse")
        self.assertEqual(run.fast.count("s[i] * y"), 2)
        self.assertEqual(run.fast.count("shared = x / y"), 0)

    def test_reuse_recomputes_only_in_the_branch_that_needs_it(self):
        run = self.check("""
double f(int n) {
  for (int i = 0; i < n; i++) {
    double x = a[i][0], y = a[i][1];
    b[i][0] = x / y;
    if (y > 0.6) x = 2;
    b[i][1] = x / y;
  }
  return 0;
}""", "L1 Reuse")
        self.assertIn("b[i][1] = shared;", run.fast)

    def test_reuse_adds_no_division_to_a_path(self):
        run = self.check("""
double f(int n) {
  for (int i = 0; i < n; i++) {
    int d = k[i][0] % 3;
    if (d > 0) b[i][0] = 77 / d;
    if (d == 0) continue;
    b[i][1] = 77 / d;
  }
  return 0;
}""", "L1 Reuse")
        self.assertNotIn("shared", run.fast)
