"""Which regions are rewritten, what is said of each loop, and that a reported program replays."""
import re

from tests.support.endtoend import PRELUDE, ROOT, TARGET, EndToEndTest
from tests.support.programs import PRODUCT, QUICK, SCALE

# Two regions, since the call parts them.
TWO_REGIONS = PRELUDE + """
static double a[40][40], b[40][40];

void two(void) {
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 40; j++) a[j][i] += i;
  puts("between");
  for (int i = 1; i < 40; i++)
    for (int j = 0; j < 39; j++) b[i][j] = b[i - 1][j + 1] + a[i][j];
}

int main(void) {
  fill(a);
  fill(b);
  two();
  show(b);
  return 0;
}
"""

# The first loop takes nearly all of the time and cannot change, so the region as a whole gains too little.
DOMINATED = """double x[40000000], y[400000];
void dominated(void) {
  for (int i = 1; i < 40000000; i++) x[i] = 1 / (x[i - 1] + 2);
  for (int i = 0; i < 400000; i++) y[i] = 1 / (y[i] + 2) / (y[i] + 3);
}
"""


class Pipeline(EndToEndTest):
    def assert_replays(self, source, function, *options):
        found = self.optimize(source, "--function", function, *options)
        self.assertTrue(found.program(function), found.messages)
        threshold = [] if "steps" in options else ["--min-work", "auto"]
        replayed = self.optimize(source, "--function", function, "--apply", found.program(function),
                                 *options, *threshold)
        self.assertEqual(replayed.text, found.text)
        self.assertNotIn("warning", replayed.messages)
        return found

    def test_little_work_takes_the_fast_path_without_starting_threads(self):
        source = """#include <stdio.h>
#include <stdlib.h>
void product(int n, double *restrict c, const double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
int main(int count, char **words) {
  static double c[160000], a[160000], b[160000];
  char line[256];
  product(atoi(words[count - 1]), c, a, b);
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);) fputs(line, stdout);
}
"""
        run = self.optimize(source, "--function", "product", "--ops", "Interchange")
        marked = run.text.replace("const int threads =", 'puts("fast");\nconst int threads =')
        program = self.build(marked, "product", "-fopenmp")
        for size, threads in ((90, 1), (400, 2)):
            printed = self.command(program, size, env={"OMP_NUM_THREADS": "2"}).stdout
            self.assertRegex(printed, rf"(?s)^fast.*Threads:\s+{threads}\n")

    def test_a_team_that_shares_out_nothing_compiles_and_is_left_alone_later(self):
        source = PRELUDE + """double a[21][900];
void f(int n) {
  for (int i = 1; i < 20; i++)
    for (int j = 1; j < n; j++) a[i][j] = a[i - 1][j] / 3 + a[i][j - 1];
}
int main(void) { fill(a); f(900); show(a); }
"""
        run = self.optimize(source, "--function", "f", "--apply", "L1 Tile(32,32) Skew", "--min-work", "auto",
                            "--param", "n=90000")
        self.assert_same_results(source, run.text)
        self.assertEqual(set(self.optimize(run.text).reasons("f")), {"already-optimized"})

    def test_product_is_threaded_and_replays(self):
        run = self.assert_replays(PRODUCT, "product")
        self.assertIn("parallel", run.verdicts("product"))
        self.assertIn("-fopenmp -ffp-contract=off", run.messages)
        self.assert_same_results(PRODUCT, run.text)
        region, = run.function("product")["regions"]
        first = PRODUCT[:PRODUCT.index("for (int i")].count("\n") + 1
        self.assertEqual(region["lines"], [first, first + 3])
        self.assertLess(region["cost_after"], region["cost_before"])
        self.assertLess(region["cost_before"], region["cost_serial"])
        self.assertEqual(self.optimize(run.text, "--function", "product").text, run.text)

    def test_jobs_do_not_change_the_result(self):
        self.assertEqual(self.optimize(PRODUCT, "--jobs", "1"), self.optimize(PRODUCT, "--jobs", "4"))

    def test_empty_program_is_reported_as_its_first_loop(self):
        self.assertEqual(self.assert_replays(SCALE, "scale", "--model", "steps").program("scale"), "L1")

    def test_programs_of_several_regions_concatenate(self):
        run = self.assert_replays(TWO_REGIONS, "two", "--model", "steps")
        self.assertEqual(len(run.function("two")["regions"]), 2)
        self.assert_same_results(TWO_REGIONS, run.text)

    def test_part_of_a_region_replays(self):
        run = self.assert_replays(DOMINATED, "dominated", "--ops", "Interchange")
        self.assertRegex(run.program("dominated"), r"^L2\.\.L2\b")
        self.assertEqual(run.verdicts("dominated"), ["kept", "parallel"])
        self.assertEqual(run.reasons("dominated"), ["dependence", None])
        whole = self.optimize(DOMINATED, "--apply", "L2")
        self.assertEqual([region["lines"] for region in whole.function("dominated")["regions"]], [[3, 4]])

    def test_apply_touches_only_the_regions_that_it_names(self):
        run = self.optimize(TWO_REGIONS, "--function", "two", "--apply", "Interchange(L1)")
        self.assertEqual(run.program("two"), "L1 Interchange")
        self.assertEqual(run.reasons("two")[2:], ["not-selected"] * 2)
        self.assertEqual(self.optimize(TWO_REGIONS, "--apply", "").program("two"), "L1 L3")

    def test_apply_says_why_a_step_did_nothing(self):
        run = self.optimize(TWO_REGIONS, "--function", "two", "--apply", "L3 Interchange Fusion")
        self.assertRegex(run.messages,
                         r"warning: Interchange did nothing: .*b\[i - 1\]\[j \+ 1\].*\[dependence\]")
        self.assertRegex(run.messages, r"warning: Fusion did nothing: .*\[not-applicable\]")
        self.assertEqual(run.program("two"), "L3")

    def test_apply_says_why_a_loop_is_out_of_reach(self):
        source = "void g(int);\nvoid f(int n) {\n  for (int i = 0; i < n; i++) g(i);\n}\n"
        run = self.optimize(source, "--apply", "L1 Tile(4)")
        self.assertRegex(run.messages, r"in.c:3:31: warning: the steps at L1 did nothing: .*\[unknown-call\]")
        self.assertEqual(run.text, source)

    def test_lines_select_a_nest(self):
        line = TWO_REGIONS[:TWO_REGIONS.index("b[i][j] =")].count("\n") + 1
        run = self.optimize(TWO_REGIONS, "--lines", f"{line}:{line}", *QUICK)
        self.assertEqual([function["name"] for function in run.report["functions"]], ["two"])
        self.assertEqual(run.reasons("two")[:2], ["not-selected"] * 2)
        self.assertEqual([region["lines"] for region in run.function("two")["regions"]], [[line - 1, line]])

    def test_small_work_is_kept_without_a_search(self):
        run = self.optimize(SCALE, "--param", "n=20")
        self.assertEqual(run.text, SCALE)
        self.assertEqual(run.reasons("scale"), ["no-gain"])
        self.assertEqual(run.function("scale")["regions"][0]["evaluations"], 0)

    def test_one_thread_starts_none(self):
        self.assertNotIn("omp parallel", self.optimize(PRODUCT, "--threads", "1").text)

    def test_reassociating_is_advised_where_it_helps(self):
        source = (ROOT / "examples/statistics.c").read_text()
        flags = ("--param", "n=10000000", "--", "-I", ROOT / "examples")
        run = self.optimize(source, *flags)
        reasons = [run.reasons(name) for name in ("running_total", "total", "first_above")]
        self.assertEqual(reasons, [["dependence"], ["float-reduction"], ["early-exit"]])
        self.assertIn("--reassociate", run.messages)
        self.assertEqual(self.optimize(source, "--reassociate", *flags).verdicts("total"), ["parallel"])

    def test_every_form_of_loop_gets_a_verdict(self):
        source = """int g(int);
        void f(int n, int *x) {
          do { for (int i = 0; i < n; i++) x[i] = 0; } while (({ while (g(n)) n--; n; }));
          do { n++; } while (0);
          for (int i = 0; i < n; i++) { while (x[i] > 9) x[i] /= 3; }
          switch (n) { case 1: for (;;) g(1); }
        }"""
        loops = self.optimize(source).function("f")["loops"]
        self.assertEqual([(loop["id"], loop["parent"], loop["line"]) for loop in loops],
                         [("L1", None, 3), ("L2", "L1", 3), ("L3", "L1", 3), ("L4", None, 5), ("L5", "L4", 5),
                          ("L6", None, 6)])
        self.assertTrue(all(loop["reason"] for loop in loops))

    def test_report_survives_bytes_that_are_not_utf8(self):
        run = self.optimize(SCALE, *QUICK, name="caf\udce9 \"é\".c")
        self.assertEqual(run.function("scale")["file"], "caf\ufffd \"é\".c")

    def test_analysis_points_at_the_obstacle(self):
        self.write("in.c", "void f(int n, double *x) {\n\tfor (int i = 2; i < n; i++)\n"
                           "\t\t/* é */ x[i] = x[i - 2] / 3;\n}\n")
        lines = self.loopgp("analyze", "in.c", *TARGET).stdout.splitlines()
        self.assertEqual(lines[:2], ["in.c:1:1: function 'f'", "  L1, line 2: for (int i = 2; i < n; i++)"])
        self.assertRegex(lines[2], r"^      kept: .*\[dependence\]$")
        self.assertEqual(lines[3:], ["          3 | /* é */ x[i] = x[i - 2] / 3;",
                                     "            |         ^~~~   ^~~~~~~~"])

    def test_explanation_shows_each_step(self):
        run = self.optimize(TWO_REGIONS, "--function", "two", "--apply", "L1 Interchange", "--explain")
        self.assertRegex(run.messages, re.compile(r"as written:.*L1 Interchange -> \d.*result:", re.S))

    def test_how_a_file_was_saved_does_not_matter(self):
        expected = self.optimize(PRODUCT).text
        for name, end, start in [("dos.c", "\r\n", ""), ("mac.c", "\r", ""), ("mark.c", "\n", "\ufeff"),
                                 ("UPPER.C", "\n", ""), ("my files/матрица 1.c", "\n", "")]:
            with self.subTest(name):
                run = self.optimize(start + PRODUCT.rstrip().replace("\n", end), name=name)
                self.assertEqual(run.text, start + expected.rstrip().replace("\n", end))
