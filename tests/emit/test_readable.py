"""The output reads as a maintainer wants it: short, in a function of its own, and free of warnings."""
import re

from tests.support.endtoend import PRELUDE, ROOT, EndToEndTest
from tests.support.tools import COMPILERS

STEPS = ("--model", "steps", "--apply")
THIRDS = "void f(int n, double *a) {\n  for (int i = 0; i < n; i++) a[i] /= 3;\n}\n"
ALWAYS = "-DLOOPGP_ALWAYS"
WARNINGS = ("-Wall", "-Wextra", "-Wshadow", "-Werror")


def program(kernel, call):
    return f"""{PRELUDE}{kernel}
static double x[40][40], y[40][40], z[40][40];
int main(void) {{
  fill(x), fill(y), fill(z);
  {call};
  show(x), show(y), show(z);
  return 0;
}}
"""


# Each may have a function of its own.
OUTLINED = {
    "variable-length rows": ("""void f(int n, int m, double a[n][m], double b[n][m + 1]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] += b[i][j];
}""", "f(30, 20, (double (*)[20])x, (double (*)[21])y)"),
    "a result": ("""long f(int n, const double *a) {
  long total = 7;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) total ^= (long)(1000 * a[i * n + j]);
  return total;
}""", 'printf("%ld", f(33, x[0]))'),
    "counters declared first": ("""int f(int n, double *a) {
  int i, j;
  double t, scale;
  scale = n / 3.0;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      t = a[i * n + j];
      a[i * n + j] = t * t * scale;
    }
  return i;
}""", 'printf("%d", f(33, x[0]))'),
    "local arrays and a struct": ("""struct range { double low, high; };
void f(int n, double *a, struct range r) {
  static double seen[40][40];
  double weights[40] = {1, 2, 3};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) seen[i][j] += a[i * n + j] * weights[j] + r.low;
  a[0] = seen[2][2];
}""", "f(33, x[0], (struct range){1, 2})"),
}

# Each names something that only its own function knows.
IN_PLACE = {
    "a local type": ("""void f(int n, double *a) {
  typedef float single;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] = (single)a[i * n + j];
}""", "f(33, x[0])"),
    "a length that has changed": ("""void f(int n, double a[n][n]) {
  int i, j;
  n -= 3;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) a[i][j] /= 3;
}""", "f(40, x)"),
    "the size of a local": ("""void f(int n, double *a) {
  char pad[5] = {0};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] += sizeof pad;
}""", "f(33, x[0])"),
    "the size of a local, in a macro": ("""#define BYTES sizeof(w)
void f(int n, double *a) {
  double w[4] = {1, 2, 3, 4};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] *= w[1] / BYTES;
}""", "f(33, x[0])"),
    "the function's name": ("""void f(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] *= sizeof(__func__);
}""", "f(33, x[0])"),
    "a constant of the result's type": ("""enum { THREE = 3 } f(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] *= THREE;
  return THREE;
}""", "f(33, x[0])"),
    "an attribute of the prototype": ("""__attribute__((section(".text.own"))) void f(int n, double *a);
void f(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] /= 3;
}""", "f(33, x[0])"),
    "a counter inside a macro": ("""#define CELL a[i * n + j]
void f(int n, double *a) {
  enum { TWO = 2 };
  int i, j;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) CELL *= TWO;
}""", "f(33, x[0])"),
}


class Readable(EndToEndTest):
    def check(self, kernel, call):
        source = program(kernel, call)
        text = self.optimize(source, *STEPS, "L1 Tile(8,8)", "--function", "f").text
        self.assertIn("loopgp original", text)
        for cc in COMPILERS:
            self.command(cc, "-fsyntax-only", "-fopenmp", *WARNINGS, "out.c")
        self.assert_same_results(source, text, threads=(3,))
        self.assertEqual(self.loopgp("out.c", "--restore", "-q").stdout, source)
        return text

    def test_a_long_fast_path_has_its_own_function(self):
        for name, case in OUTLINED.items():
            with self.subTest(name):
                text = self.check(*case)
                self.assertRegex(text, r"LOOPGP_OUTLINED \w+ f_fast\(")
                self.assertNotIn("#pragma", text[text.index("// loopgp begin: L1"):])

    def test_it_stays_in_place_where_names_do_not_allow_that(self):
        for name, case in IN_PLACE.items():
            with self.subTest(name):
                self.assertNotIn("f_fast", self.check(*case))

    def test_the_textbook_product_is_short(self):
        source = (ROOT / "examples/matrix_product.c").read_text()
        for target in ("avx2", "avx512"):
            with self.subTest(target):
                text = self.optimize(source, "--target", target, "--runtime-header", "loopgp_runtime.h",
                                     "--", f"-I{ROOT}/examples").text
                before, after = (re.search(r"\nvoid multiply\(.*?\n}", file, re.S)[0]
                                 for file in (source, text))
                self.assertLessEqual(text.count("\n") - source.count("\n"), 80)
                self.assertLessEqual(after.count("\n") - before.count("\n"), 12)
                self.assertRegex(text, r"// Fast path: .*tiles of \d+x\d+")
                self.assertIn("const double *loopgp_restrict a", text)

    def test_rows_that_overlap_are_tested_beside_the_original(self):
        text = self.check("""void f(int n, int m, int pitch, double *a, double *restrict b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) a[i * pitch + j] = 0.5 * a[i * pitch + j] + b[i * 40 + j];
}""", "f(30, 30, 29, x[0], y[0])")
        self.assertIn("m <= pitch", text[text.index("// loopgp begin: L1"):])

    def test_the_limits_of_a_typed_row_are_tested_beside_the_fast_path(self):
        text = self.check("""void f(int n, int m, int pitch, double *restrict a, double (*restrict b)[40]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) a[i * pitch + j] += b[i][j] *= 3;
}""", "f(30, 30, 31, x[0], y)")
        self.assertIn("if (!f_fast(", text)

    def test_long_lines_are_broken(self):
        source = program("""void f(int number_of_steps, int cells_on_a_side, double *temperature) {
\tfor (int step_number = 0; step_number < number_of_steps; step_number++)
\t\tfor (int row_number = 1; row_number < cells_on_a_side; row_number++)
\t\t\tfor (int column = 1; column < cells_on_a_side; column++) /* "a, b" */
\t\t\t\ttemperature[row_number * cells_on_a_side + column] +=
\t\t\t\t    temperature[(row_number - 1) * cells_on_a_side + column] / sizeof "a, b";
}""", "f(5, 37, x[0])")
        steps = "L1 Skew Jam(2) Tile(4,8,8)" + " Down Up" * 20
        text = self.optimize(source, *STEPS, steps, "--function", "f").text
        self.assertLessEqual(max(len(line.expandtabs()) for line in text.splitlines()), 120)
        self.assert_same_results(source, text, threads=(3,))

    def test_the_switches_choose_the_path(self):
        source = program(THIRDS, "f(9, x[0])")
        text = self.optimize(source, "--function", "f", "--param", "n=1e7").text
        marked = re.sub(r"(LOOPGP_QUIET_BEGIN\n)(?=    const int threads)", r'\1puts("fast");', text)
        for flags, is_fast in (([], False), ([ALWAYS], True), ([ALWAYS, "-DLOOPGP_NEVER"], False)):
            with self.subTest(flags=flags):
                self.assertEqual("fast" in self.command(self.build(marked, "marked", *flags)).stdout, is_fast)

    def test_a_macro_with_a_keywords_name_keeps_the_loop(self):
        run = self.optimize("#define long int\n" + THIRDS)
        self.assertEqual(run.verdicts("f"), ["kept"])
        self.assertIn("the macro `long`", run.function("f")["loops"][0]["reason"])
