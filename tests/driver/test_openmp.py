"""Loops under the user's own OpenMP directives."""
from tests.support.endtoend import PRELUDE, EndToEndTest

STEPS = ("--model", "steps", "--apply", "")
NEST = """  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      t = 0;
      for (k = 0; k < n; k++) t += b[i * n + k] * b[j * n + k];
      a[i * n + j] = t;
      %s
    }
"""


def program(directive, more="", after="", before=""):
    return f"""{PRELUDE}{before}
static double out[40 * 40], in[40 * 40];
double f(int n, double *a, const double *b) {{
  int i = 3, j = 4, k = 5;
  unsigned count = 6;
  double t = 7, sum = 0.1;
{directive}
{NEST % more}{after}
  return sum + count;
}}
int main(void) {{
  fill(in);
  printf("%a\\n", f(40, out, in));
  show(out);
  return 0;
}}
"""


class UserOpenMP(EndToEndTest):
    def rewritten(self, source, *options):
        """The output prints what the original does, in a build with OpenMP and in one without."""
        run = self.optimize(source, "--function", "f", *(options or STEPS))
        for flags in ([], ["-fopenmp"]):
            expected = self.output_on(3, self.build(source, "original", *flags))
            self.assertEqual(self.output_on(3, self.build(run.text, "new", *flags)), expected, run.text)
        return run

    def first_region(self, source):
        """The first loop of what is rewritten: 1 where the directive's own loop is."""
        run = self.rewritten(source)
        text = run.text[run.text.index("double f("):]
        if "loopgp begin" not in text:
            return None
        return 1 + text[:text.index("loopgp begin")].count("for (")

    def test_the_directive_goes_with_the_original(self):
        source = program("#pragma omp parallel for private(j, k, t) schedule(dynamic, 4)")
        run = self.rewritten(source, "--min-work", "0", "--param", "n=1000", "--evaluations", "300")
        self.assertIn("parallel", run.verdicts("f"))
        self.assertRegex(run.text, r"loopgp original\n\s*#pragma omp parallel for private")
        self.loopgp("--check", "out.c")
        self.assertEqual(self.loopgp("--restore", "out.c").stdout, source)

    def test_understood_spellings_and_clauses(self):
        plain = "omp parallel for private(j, k, t)"
        for source in (program(f"#ifdef _OPENMP\n#pragma {plain}\n#endif"),
                       program("SHARE", before=f'#define SHARE _Pragma("{plain}")'),
                       program(f"#pragma {plain} collapse(2) default(none) shared(a, b) firstprivate(n)"),
                       program(f"#pragma {plain} if (n > 8) num_threads(omp_get_max_threads())",
                               before="#include <omp.h>"),
                       program(f"#pragma {plain} reduction(+ : count)", "count += t > 9;"),
                       program("#pragma omp parallel for private(j, k) lastprivate(t)", after="sum = t;")):
            self.assertEqual(self.first_region(source), 1, source)

    def test_loops_inside_are_rewritten_where_the_clauses_matter(self):
        plain = "#pragma omp parallel for private(j, k, t)"
        for source, loop in ((program(plain, after="sum = t;"), 2),
                             (program(plain, after="sum = i;"), 2),
                             (program(f"{plain} collapse(2)", after="sum = t;"), 3),
                             (program(f"{plain} num_threads(1) reduction(+ : sum)", "sum += t;"), 2),
                             (program(f"{plain} num_threads(1) reduction(+ : count)", "count ^= j;"), 2),
                             (program(f"{plain} num_threads(1) firstprivate(sum)", "sum += t;"), 2),
                             (program("#pragma omp parallel private(j, k, t)\n#pragma omp for nowait"), 2)):
            self.assertEqual(self.first_region(source), loop, source)
            self.assertEqual(self.read("out.c").partition("double f(")[2].count("omp parallel"), 1)

    def test_what_is_not_understood_stays(self):
        for directive in ("#pragma omp simd private(j, k, t)",
                          "#define TWO 2\n#pragma omp parallel for private(j, k, t) collapse(TWO)",
                          "#define CLAUSES private(j, k, t) collapse(2)\n#pragma omp parallel for CLAUSES",
                          "#pragma acc parallel loop"):
            run = self.optimize(program(directive), "--function", "f", *STEPS)
            self.assertEqual(run.reasons("f"), ["user-openmp"] * 3, directive)

    def test_no_code_is_put_between_threads_that_share_a_counter(self):
        run = self.optimize(program("#pragma omp parallel for private(t)", after="sum = t;"), *STEPS)
        self.assertEqual(run.reasons("f"), ["user-openmp"] * 3)
        self.assertIn("share `j`", run.function("f")["loops"][1]["reason"])

    def test_a_value_outlives_a_construct_that_has_its_own_copy(self):
        first = "  for (i = 0; i < n; i++) a[i] = b[i];\n#pragma omp parallel for private(j, k, t)"
        self.assertEqual(self.first_region(program(first, after="sum = i;")), 1)

    def test_another_thread_may_read_the_last_values_of_scratch(self):
        for scratch in "double t[96] = {0}", "double *t = calloc(96, sizeof *t)":
            with self.subTest(scratch):
                source = PRELUDE + """#include <stdlib.h>
static double a[96][96], b[96][96], c[96][96];
double f(int n) {
  %s, seen = 0;
  int is_done = 0;
#pragma omp parallel sections num_threads(2)
  {
#pragma omp section
    {
      for (int may_go = 0; !may_go;) {
#pragma omp atomic read seq_cst
        may_go = is_done;
      }
      seen = t[3];
    }
#pragma omp section
    {
      for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) t[j] = a[i][j];
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c[i][j] += t[k] * b[k][j];
      }
#pragma omp atomic write seq_cst
      is_done = 1;
    }
  }
  return seen;
}
int main(void) { fill(a), fill(b); printf("%%a\\n", f(96)); show(c); return 0; }
""" % scratch
                run = self.optimize(source, "--function", "f", "--apply", "L2 Distribute", "--", "-fopenmp")
                self.assertIn("loopgp original", run.text)
                outputs = [self.output_on(2, self.build(text, "both", "-fopenmp", "-DLOOPGP_ALWAYS"))
                           for text in (source, run.text)]
                self.assertEqual(*outputs)

    def test_a_task_that_started_earlier_may_read_the_last_values_of_scratch(self):
        wait = "{ omp_set_lock(&busy); seen = t[3]; omp_unset_lock(&busy); }"
        for scratch, start in (("double t[8] = {0}", f"#pragma omp task shared(t)\n  {wait}"),
                               ("double *t = calloc(8, sizeof *t)", "  watch(t);")):
            with self.subTest(scratch):
                source = PRELUDE + f"""#include <omp.h>
#include <stdlib.h>
static double out[96], seen;
static omp_lock_t busy;
static void load(double *to, int i) {{ for (int k = 0; k < 8; k++) to[k] = i + k; }}
void watch(const double *t) {{
#pragma omp task
  {wait}
}}
void f(int n) {{
  {scratch};
  omp_set_lock(&busy);
{start}
  for (int i = 0; i < n; i++) {{ load(t, i); out[i] = t[1] * t[7]; }}
  omp_unset_lock(&busy);
#pragma omp taskwait
}}
int main(void) {{
  omp_init_lock(&busy);
#pragma omp parallel num_threads(2)
#pragma omp single
  f(96);
  return printf("%g", seen) < 0;
}}
"""
                run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", "")
                self.assertEqual(run.verdicts("f"), ["parallel"])
                self.assertEqual(self.output_on(2, self.build(run.text, "task", "-fopenmp")), "98")

    def test_a_rewrite_must_beat_the_threads_that_it_replaces(self):
        loop = "  for (int i = 0; i < n; i++) a[i] = a[i] / 3 + 1 / a[i];\n}\n"
        head = "void f(int n, double *a) {\n"
        self.assertEqual(self.optimize(head + loop).verdicts("f"), ["parallel"])
        self.assertEqual(self.optimize(f"{head}#pragma omp parallel for\n{loop}").reasons("f"), ["no-gain"])

    def test_a_changed_directive_makes_the_loops_inside_stale(self):
        source = program("#pragma omp parallel private(j, k, t)\n#pragma omp for")
        self.write("out.c", self.optimize(source, *STEPS).text.replace("private(j, k, t)", "private(j, t)"))
        self.assertIn("stale-block", self.loopgp("--check", "out.c", status=None).stderr)
