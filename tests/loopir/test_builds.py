"""Which builds of one output get its fast path, and that all of them get the results of the input."""
from tests.support.endtoend import PRELUDE, EndToEndTest

RECOMMENDED = ("-O3", "-march=native", "-fopenmp", "-ffp-contract=off")
COMPILERS = ("gcc", "clang-19")

PORTABLE = """
#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(__clang__)
#define RESTRICT __restrict
#define SMALL static inline
#elif __GNUC__ >= 5
#define RESTRICT __restrict__
#define SMALL static inline __attribute__((always_inline))
#else
#define RESTRICT
#define SMALL static
#endif
#ifndef N
#define N 400000
#endif
#ifndef AT
#define AT(v, k) v[k]
#endif
#ifdef DEBUG
#define LOG(...) printf(__VA_ARGS__)
#else
#define LOG(...)
#endif
SMALL double third(double x) { return x / 3; }
void f(double *RESTRICT y, const double *RESTRICT x) {
  for (int i = 0; i < N; i++) {
    LOG("%d\\n", i);
    y[i] = third(AT(x, i));
  }
}
"""


def program(definitions):
    return PRELUDE + f"""
double a[400000], b[400000];
{definitions}
int main(void) {{ fill(a); f(); show(b); return 0; }}
"""


class Builds(EndToEndTest):
    def threaded(self, source, *flags):
        run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", "", "--", *flags)
        self.assertIn("omp parallel", run.text, run.messages)
        return run.text

    def has_fast_path(self, cc, *flags):
        assembly = self.command(cc, *RECOMMENDED, *flags, "-S", "-o", "-", "out.c").stdout
        return "GOMP_parallel" in assembly or "__kmpc_fork_call" in assembly

    def test_headers_that_an_if_selects(self):
        source = program("""void f(void) {
              int i, j;
            #ifdef BACKWARD
              for (i = 399; i > 0; i--) {
                for (j = 999; j >= 0; j--) {
            #else
              for (i = 0; i < 400; i++) {
                for (j = 0; j < 1000 && a[j] < 2; j++) {
            #endif
                  b[i * 1000 + j] = a[j] / (i + 1);
                }
              }
            }""")
        text = self.threaded(source)
        for flags, has_fast_path in ((), True), (("-DBACKWARD",), False):
            self.assertEqual(self.has_fast_path("gcc", *flags), has_fast_path)
            self.assert_same_results(source, text, *flags, threads=(2,))
        self.loopgp("--check", "out.c")
        self.assertEqual(self.loopgp("--restore", "out.c").stdout, source)

    def test_the_recommended_line_gets_the_fast_path_of_a_portable_file(self):
        self.threaded("#include <stdio.h>\n" + PORTABLE)
        for cc in COMPILERS:
            for flags, is_fast in [((), True), (("-DN=900000",), True), (("-DDEBUG",), False),
                                   (("-DAT(v,k)=y[k/2]",), False)]:
                with self.subTest(cc=cc, flags=flags):
                    self.assertEqual(self.has_fast_path(cc, *flags), is_fast)

    def test_a_test_of_the_instruction_set_is_read_as_the_recommended_line_reads_it(self):
        self.threaded("#ifdef __SSE4_2__\n#define AT(v, k) v[k + 1]\n#endif\n#include <stdio.h>\n" + PORTABLE)
        for cc in COMPILERS:
            self.assertTrue(self.has_fast_path(cc), cc)

    def test_each_compiler_may_have_its_own_loop_hint(self):
        hints = ("#ifdef __clang__\n#pragma clang loop unroll(disable)\n#elif defined __GNUC__\n"
                 "#pragma GCC ivdep\n#endif /* hints */\n")
        source = ("void f(int n, double *a) {\n  if (n > 2)\n%s"
                  "    for (int i = 0; i < n; i++) a[i] /= 3;\n}\n")
        self.threaded(source % hints)
        for cc in COMPILERS:
            self.assertTrue(self.has_fast_path(cc, "-Wall", "-Werror"), cc)
        self.loopgp("--check", "out.c")
        self.assertEqual(self.loopgp("--restore", "out.c").stdout, source % hints)
        for more in ("#define OWN 1\n", "n++;\n"):
            run = self.optimize(source % hints.replace("#pragma", more + "#pragma", 1), "--apply", "")
            self.assertIn("[directive]", run.messages)

    def test_an_if_inside_the_nest_or_a_callee(self):
        source = program("""
static double term(int i) {
#ifdef CHAINED
  return b[i - 1];
#else
  return a[i];
#endif
}
void f(void) {
  for (int i = 1; i < 400000; i++) {
#if defined SUMMED
    b[i] = b[i - 1];
#endif
    if (i % 2) {
#ifndef EVEN
      b[i] += 1;
#endif
    }
    b[i] += term(i)
#ifdef SHIFTED
            + b[i - 1]
#endif
        ;
  }
}""")
        text = self.threaded(source)
        self.assertTrue(self.has_fast_path("gcc"))
        for flag in ("-DOTHER", "-DCHAINED", "-DSUMMED", "-DSHIFTED", "-DEVEN"):
            with self.subTest(flag):
                self.assert_same_results(source, text, "-O2", flag, threads=(3,))
        self.assertEqual(self.loopgp("--restore", "out.c", "-o", "-").stdout, source)

    def test_a_library_among_the_system_headers(self):
        self.write("library/grid.h", """#include <stddef.h>
#ifdef GRID_IN_PLACE
#define GRID_BEFORE(k) b[(k) - 1]
#else
#define GRID_BEFORE(k) a[(k) - 1]
#endif
""")
        source = program("""#include <grid.h>
void f(void) { for (int i = 1; i < 400000; i++) b[i] = GRID_BEFORE(i) / 3 + 1; }""")
        text = self.threaded(source, "-isystem", "library")
        self.assert_same_results(source, text, "-O2", "-isystem", "library", "-DGRID_IN_PLACE", threads=(3,))

    def test_a_declaration_that_only_gcc_sees(self):
        source = program("""#if __GNUC__ >= 5
double from[400000];
#else
double *from = b;
#endif
void f(void) { for (int i = 1; i < 400000; i++) b[i] = from[i - 1] / 3 + 1; }""")
        text = self.threaded(source)
        self.assertTrue(self.has_fast_path("gcc"))
        self.assert_same_results(source, text, "-O2", threads=(3,), cc="clang-19")
