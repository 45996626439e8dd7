"""Flags and attributes that change what C means, and what a nest leaves in errno and the exception flags."""
from tests.support.endtoend import TARGET, EndToEndTest

COUNT_SIGNS = """#include <stdio.h>
enum { N = 1000000 };
static double up[N], down[N];
static void split(int n) {
  for (int i = 0; i < n; i++) {
    int mixed = %s;
    if (mixed > 0) up[i] = 1 / (up[i] + 1); else down[i] = 1 / (down[i] + 1);
  }
}
int main(void) {
  double ups = 0;
  split(N);
  for (volatile int i = 0; i < N; i++) ups += up[i];
  printf("%%.0f\\n", ups);
}
"""

FILL = """double table[1000000];
%s double entry(int i) { return 1.0 / (i + 2); }
void fill(void) {
  for (int i = 0; i < 1000000; i++) table[i] = entry(i);
}
"""

REPLACER = """#include <stdio.h>
extern double table[1000000];
void fill(void);
double entry(int i) { static int calls; return calls++ - i; }
int main(void) {
  int wrong = 0;
  fill();
  for (int i = 0; i < 1000000; i++) wrong += table[i] != 0;
  printf("%d\\n", wrong);
}
"""

SQUARE = """void square(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) c[i] = a[i] / (a[i] * a[i] + 3);
}
"""

ROOTS = """#include <math.h>
void roots(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) c[i] = %s;
}
"""


class Overflow(EndToEndTest):
    def test_wrapping_conditions_hold_whether_or_not_loopgp_knows_the_flag(self):
        for value, flags in (("i * 1664525001 + 7", ()), ("i * 40503", ()), ("(i * 70001) / 8", ()),
                             ("i + 2147000000", ("--", "-fwrapv"))):
            with self.subTest(value):
                source = COUNT_SIGNS % value
                self.assert_same_results(source, self.optimize(source, *flags).text, "-fwrapv", threads=(2,))

    def test_a_stepped_hash_wraps(self):
        for declaration in ("int mixed = 0, step = 1640531527;", "long long mixed = 0;"):
            step = "step" if "step" in declaration else "7046029254386353131"
            source = COUNT_SIGNS.replace("int mixed = %s;", f"mixed += {step};").replace("%%", "%")
            source = source.replace("  for (int i", f"  {declaration}\n  for (int i")
            with self.subTest(declaration):
                self.assert_same_results(source, self.optimize(source).text, "-fwrapv", threads=(2,))

    def test_a_hash_in_a_condition_still_gets_threads(self):
        run = self.optimize(COUNT_SIGNS % "i * 1664525001 + 7")
        self.assertEqual(run.verdicts("split"), ["parallel"])

    def test_plain_loops_get_threads_under_either_flag(self):
        for flag in ("-fwrapv", "-ftrapv"):
            self.assertEqual(self.optimize(SQUARE, "--", flag).verdicts("square"), ["parallel"])

    def test_a_sum_that_may_trap_keeps_its_order(self):
        source = """%s total(int n, const int *a, int d) {
          %s s = 0;
          for (int i = 0; i < n; i++) s += a[i] / d;
          return s;
        }"""
        signed, unsigned = source % ("int", "int"), source % ("unsigned", "unsigned")
        self.assertIn("reduction(+", self.optimize(signed).text)
        self.assertIn("reduction(+", self.optimize(unsigned, "--", "-ftrapv").text)
        trapping = self.optimize(signed, "--", "-ftrapv").text
        self.assertNotIn("reduction(", trapping)
        self.assertNotIn("omp ordered", trapping)


class Callees(EndToEndTest):
    def test_a_shared_library_calls_only_what_cannot_be_replaced(self):
        self.assertEqual(self.optimize(FILL % "", "--", "-fPIC").reasons("fill"), ["unknown-call"])
        hidden = '__attribute__((visibility("hidden")))'
        for words, flags in (("static", ()), (hidden, ()), ("extern inline", ()),
                             ("", ("-fno-semantic-interposition",)), ("", ("-fvisibility=hidden",))):
            with self.subTest(words=words, flags=flags):
                run = self.optimize(FILL % words, "--", "-fPIC", *flags)
                self.assertEqual(run.verdicts("fill"), ["parallel"])
                self.assertNotIn("|| defined __PIE__", run.text)

    def test_output_that_is_later_built_into_a_shared_library_calls_the_replacement(self):
        self.write("main.c", REPLACER)
        for options in ((), ("--apply", "L1 Inline")):
            with self.subTest(options):
                self.assertEqual(self.optimize(FILL % "", *options).verdicts("fill"), ["parallel"])
                self.command("gcc", "-O1", "-fopenmp", "-fPIC", "-shared", "out.c", "-o", "libfill.so")
                self.command("gcc", "main.c", "./libfill.so", "-o", "main")
                self.assertEqual(self.command("./main", env={"OMP_NUM_THREADS": "3"}).stdout, "0\n")

    def test_library_names_mean_nothing_without_the_library(self):
        source = ROOTS % "exp(a[i])"
        for flag in ("-ffreestanding", "-fno-builtin"):
            self.assertEqual(self.optimize(source, "--", flag).reasons("roots"), ["unknown-call"])
        builtin = self.optimize(ROOTS % "__builtin_exp(a[i])", "--", "-ffreestanding")
        self.assertEqual(builtin.verdicts("roots"), ["parallel"])
        self.assertEqual(self.optimize(source).verdicts("roots"), ["parallel"])
        hosted, alone = (self.command("gcc", "-fopenmp", "-E", "-P", flag, "out.c").stdout
                         for flag in ("-fhosted", "-ffreestanding"))
        self.assertIn("omp parallel for", hosted)
        self.assertNotIn("omp parallel for", alone)

    def test_declare_simd_covers_the_functions_that_it_calls(self):
        caller = "#pragma omp declare simd\nint lane(int n, double *c) { square(n, c + n, c); return n; }\n"
        run = self.optimize("static " + SQUARE + caller + SQUARE.replace("square", "other"), "--", "-fopenmp")
        self.assertEqual(run.reasons("square"), ["user-openmp"])
        own = self.optimize("#pragma omp declare simd\n" + SQUARE, "--", "-fopenmp")
        self.assertEqual(own.reasons("square"), ["user-openmp"])
        self.assertNotEqual(run.reasons("other"), ["user-openmp"])

    def test_thread_sanitizer_gets_no_threads(self):
        self.assertNotIn("omp parallel", self.optimize(SQUARE, "--", "-fsanitize=thread").text)

    def test_a_file_whose_threads_or_handlers_would_notice_gets_no_threads(self):
        headers = "#include <setjmp.h>\n#include <signal.h>\nsigjmp_buf back;\n"
        jump = headers + "void leave(int number) { siglongjmp(back, number); }\n"
        for start, is_threaded in ((headers + "int is_stop(int number) { return number == SIGINT; }\n", True),
                                   (jump, True),
                                   (jump + "void prepare(void) { signal(SIGINT, leave); }\n", False),
                                   ("int own;\n#pragma omp threadprivate(own)\n", False)):
            self.assertEqual("omp parallel" in self.optimize(start + SQUARE).text, is_threaded, start)

    def test_a_callees_loop_is_priced_at_its_trip_count(self):
        source = """static unsigned stir(unsigned v, int rounds) {
          for (int r = 0; r < rounds; r++) v = v * v %% 1009 + 1;
          return v;
        }
        static void stir_all(unsigned *v, int rounds) {
          for (int i = 0; i < 40; i++) v[i] = stir(v[i], rounds);
        }
        void run(unsigned *v) { stir_all(v, %d); }"""
        self.assertEqual(self.optimize(source % 1000000).verdicts("stir_all"), ["parallel"])
        self.assertEqual(self.optimize(source % 3).verdicts("stir_all"), ["kept"])


class SeenFromAnotherFile(EndToEndTest):
    def outcome(self, library, caller, cc="gcc", flags=("-O2",)):
        """What the caller prints with the library as it is written and as it is optimized."""
        self.write("main.c", "#include <errno.h>\n#include <fenv.h>\n#include <stdio.h>\n" + caller)
        printed = []
        for name in (library, "out.c"):
            self.command(cc, *flags, "-ffp-contract=off", "-fopenmp", name, "main.c", "-o", "main", "-lm")
            printed.append(self.command("./main", env={"OMP_NUM_THREADS": "3"}).stdout)
        return printed

    def test_errno_is_set_by_a_failing_call(self):
        caller = """void roots(int, const double *, double *);
        static double a[1000000], c[1000000];
        int main(void) { a[777777] = -1; errno = 0; roots(1000000, a, c); printf("%d", errno == EDOM); }"""
        unused = ROOTS.replace("c[i] = %s;", "{ c[i] = 1 / (a[i] + 3); (void)log(a[i] + 0.5); }")
        mixed = ROOTS % "sqrt(a[i] * a[i] + 1)" + "double last(double x) { return sqrt(x); }\n"
        late_caller = "double last(double);\n" + caller.replace("printf", "last(-1); printf")
        for source, main in ((ROOTS % "sqrt(a[i])", caller), (unused, caller), (mixed, late_caller)):
            self.assertEqual(self.optimize(source).verdicts("roots"), ["parallel"])
            for cc in ("gcc", "clang-19"):
                with self.subTest(source=source, cc=cc):
                    self.assertEqual(self.outcome("in.c", main, cc), ["1", "1"])

    def test_roots_that_cannot_fail_are_vectorized(self):
        self.optimize(ROOTS % "sqrt(a[i] * a[i] + 1)")
        for cc in ("gcc", "clang-19"):
            assembly = self.command(cc, "-O2", "-fopenmp", "-S", "-o", "-", "out.c").stdout
            self.assertRegex(assembly, r"sqrtpd|fsqrt\s+v")

    def test_fold_leaves_what_depends_on_the_rounding_mode(self):
        self.write("in.c", """void third(int n, double *c) {
          for (int i = 0; i < n; i++) { double one = 1; c[i] = one / 3 + (2 + 3) * c[i]; }
        }""")
        self.loopgp("in.c", "-o", "out.c", *TARGET, "--apply", "L1 Fold")
        caller = """void third(int, double *);
        static double c[1000000];
        int main(void) { fesetround(FE_UPWARD); third(1000000, c); printf("%a", c[999999]); }"""
        self.assertEqual(self.outcome("in.c", caller, flags=("-O1", "-frounding-math")),
                         ["0x1.5555555555556p-2"] * 2)

    def test_the_guard_raises_no_flag_that_the_nest_would_not(self):
        self.optimize("""void pick(int n, int m, double p, double q, double *c) {
          for (int i = 0; i < n; i++) {
            c[i] = 1 / (c[i] + 1);
            if (i < m) { if (p / q > 1) c[i] = 0; }
          }
        }""")
        caller = """void pick(int, int, double, double, double *);
        static double c[4000000];
        int main(void) { pick(4000000, 0, 1, 0, c); printf("%d", !!fetestexcept(FE_DIVBYZERO)); }"""
        self.assertEqual(self.outcome("in.c", caller), ["0", "0"])
