"""Temporaries, reductions and the scalar steps, judged by running what comes out."""
import re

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
        outlined = re.findall(r"loopgp begin function.*?loopgp end", run.text, re.S)
        run.fast = "".join(re.findall(r"loopgp begin(:.*?)loopgp original", run.text, re.S)[:1] + outlined)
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
    b[i][3] = a[i][1] * (3.0f / 16.0f);
    b[i][2] = wrapped >> 4;
  }
  return 0;
}""", "L1 Fold", flags=("-DGAIN=5",))
        for text in ("-4", "GAIN * 3", "1.0f / 3.0f", "0.1875f", "268435455", "sign"):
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


def in_loop(body, before="", top=""):
    return (f"{top}\ndouble f(int n) {{\n{before}\nfor (int i = 0; i < n; i++) {{\n{body}\n}}\n"
            "return 0;\n}")


def default(name, value):
    return f"#ifndef {name}\n#define {name} {value}\n#endif\n"


class NearMisses(Scalars):
    """The step has honest work in b[i][9], so a rewrite is written and run."""

    def run_cases(self, step, work, cases):
        for name, (body, before, top, *flags) in cases.items():
            with self.subTest(name):
                identity = "static int id(int v) { return v; }\n"
                source = program(in_loop(f"{work}\n{body}", before, identity + top))
                run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", f"L1 {step}")
                self.assertIn(f"begin: L1 {step}", run.text)
                self.assert_same_results(source, run.text, *flags, threads=())

    def test_fold_keeps_unused_arithmetic_for_its_flags(self):
        run = self.optimize("""void f(int n, double *restrict x, double *restrict y) {
  for (int i = 0; i < n; i++) {
    int twice = 2 * i;
    double third = y[i] / 3;
    x[i] = 2 * 3;
  }
}""", "--apply", "L1 Fold")
        fast = re.search(r"loopgp begin: L1 Fold.*?loopgp original", run.text, re.S)[0]
        self.assertIn("y[i] / 3", fast)
        self.assertNotIn("twice", fast)

    def test_fold_freezes_nothing_that_a_flag_can_change(self):
        use = "s[i] = w + 1;"
        self.run_cases("Fold", "b[i][9] = 2 * 3;", {
            "directive": (use, "const int w =\n#ifdef BIG\n8\n#else\n4\n#endif\n;", "", "-DBIG"),
            "empty macro": (use, "const int w = 4 MORE;", default("MORE", ""), "-DMORE=*2"),
            "assignment": (f"double w; SET; {use}", "", default("SET", "w = 5"), "-DSET=w=7"),
            "hook": (use, "int w = 5; HOOK;", default("HOOK", "(void)0"), "-DHOOK=w=7"),
            "empty hook": (use, "int w = 5; HOOK;", default("HOOK", ""), "-DHOOK=w=7")})

    def test_reuse_relies_on_no_macro_or_typedef(self):
        self.run_cases("Reuse", "b[i][9] = a[i][9] * 3 + a[i][9] * 3;", {
            "cast": ("double x = a[i][0]; b[i][0] = (real)x * x; b[i][1] = (double)x * x;", "",
                     default("REAL", "double") + "typedef REAL real;", "-DREAL=float"),
            "trap": ("int d = k[i][0] % 3; if (d) b[i][0] = 77 / d + 77 / d; b[i][1] = Q;", "",
                     default("Q", "(77 / d + 1)"), "-DQ=1"),
            "bit-field": ("v[i].u = -1 - i; unsigned long x = v[i].u << 9, y = ((v[i].u << 9) << 9);"
                          "s[i] = x + y;", "", "struct { unsigned long u : 40; } v[40];")})

    def test_inline_keeps_the_meaning_of_the_callee(self):
        bits = "struct bits { unsigned u : 3; } v[40];\n"
        point = "struct p { double x; };\nstatic double g(double x) { struct p p; p.x = x; return p.x; }"
        twice = "static int g(int x) { int y = x * 2; return y; }\n"
        self.run_cases("Inline", "b[i][9] = id(i);", {
            "bit-field argument": ("struct bits w; w.u = i & 1; s[i] = g(w.u);", "",
                                   bits + "static double g(unsigned x) { return x - 2; }"),
            "bit-field result": ("s[i] = g(&v[i]) - 2;", "",
                                 bits + "static unsigned g(struct bits *p) { return p->u; }"),
            "const member": ("s[i] = g(i).x;", "", "struct p { const double x; };\n"
                             "static struct p g(double x) { struct p p = {x}; return p; }"),
            "hidden tag": ("s[i] = g(a[i][0]);", "struct p { float x; };", point),
            "list": ("int x = i, t[2] = {x++, g(x)}; s[i] = t[0] * 100 + t[1];", "", twice),
            "macro around the call": ("if (a[i][0] > 0.1) STEP", "",
                                      twice + default("STEP", "{ s[i] = g(i); }"), "-DSTEP={s[i]=3;}"),
            "macro as the body": ("s[i] = g();", "",
                                  default("BODY", "{ return 4; }") + "static int g(void) BODY",
                                  "-DBODY={return 5;}"),
            "empty macro": ("s[i] = g(i);", "",
                            default("MORE", "") + "static int g(int x) { return x MORE; }", "-DMORE=+1")})


class AfterOtherSteps(Scalars):
    NEST = """
static double twice(double x) { return x + x; }
double f(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      b[j][i] = twice(a[j][i]) + 6 * 7;
      k[j][i] = (i * j + 1) * (i * j + 2);
    }
  return 0;
}"""

    def code(self, definitions, steps):
        text = self.check(definitions, steps).text
        self.assertIn(f"loopgp begin: {steps}\n", text)
        return text.partition(f"loopgp begin: {steps}\n")[2].partition("loopgp original")[0]

    def test_a_late_step_gives_what_it_gives_first(self):
        for late, first in (("L1 Unroll(2) Fold", "L1 Fold Unroll(2)"),
                            ("L1 Interchange Inline", "L1 Inline Interchange"),
                            ("L1 Tile(4,4) Inline Fold Down Down Unroll(2) Reuse",
                             "L1 Inline Fold Reuse Tile(4,4) Down Down Unroll(2)"),
                            ("L1 Distribute Post Reverse Fold Interchange",
                             "L1 Fold Distribute Post Reverse Interchange")):
            with self.subTest(late):
                self.assertEqual(self.code(self.NEST, late), self.code(self.NEST, first))

    def test_both_parts_of_a_fused_loop_are_rewritten(self):
        code = self.code("""
double f(int n) {
  for (int i = 0; i < n; i++) s[i] = 6 * 7;
  for (int i = 0; i < n; i++) b[i][0] = s[i] + 8 * 9;
  return 0;
}""", "L1 Fusion Fold")
        self.assertEqual((code.count("for ("), code.count("42"), code.count("72")), (1, 1, 1), code)

    def test_no_earlier_step_is_lost(self):
        run = self.check("""
double f(int n) {
  for (int i = 0; i < n; i++) {
    s[i] = 1;
    if (2 < 1) b[i][0] = 2;
  }
  return 0;
}""", "L1 Distribute Fold")
        self.assertIn("Fold did nothing: the earlier Distribute would no longer apply", run.messages)
        self.assertTrue(run.fast.startswith(": L1 Distribute\n"), run.fast)
