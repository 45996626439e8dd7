"""Loops that come from an #include inside a function, and loops that macros open and close."""
from tests.support.endtoend import PRELUDE, EndToEndTest

STEPS = ("--model", "steps", "--apply", "", "--function", "f")
NEST = """/* A product, for any TYPE. */
for (int i = 0; i < n; i++)
  for (int j = 0; j < n; j++) {
    TYPE t = 0;
    for (int k = 0; k < n; k++) t += b[i * n + k] * b[j * n + k];
    a[i * n + j] += t;
  }
"""


def program(body, before=""):
    return f"""{PRELUDE}{before}
static double out[30 * 30], in[30 * 30];
void f(int n, double *a, const double *b)
{body}
int main(void) {{
  fill(in);
  f(30, out, in);
  show(out);
  return 0;
}}
"""


TWICE = program("""{
#define TYPE float
#include "product.inc" /* rounds */
#undef TYPE
#define TYPE double
  #include "product.inc"
#undef TYPE
}""")


class Included(EndToEndTest):
    def setUp(self):
        super().setUp()
        self.write("product.inc", NEST)

    def assert_round_trip(self, source, parallel, *options):
        run = self.optimize(source, *STEPS, *options)
        self.assertEqual(run.verdicts("f").count("parallel"), parallel, run.report)
        self.assert_same_results(source, run.text, "-Wall", "-Werror", threads=(3,))
        self.assertEqual(self.loopgp("--check", "out.c").stderr, "")
        self.assertEqual(self.loopgp("--restore", "out.c").stdout, source)
        self.assertEqual(self.loopgp("out.c", *STEPS).stdout, run.text)
        return run

    def test_one_template_under_two_macros(self):
        run = self.assert_round_trip(TWICE, 2)
        self.assertEqual(self.read("product.inc"), NEST)
        self.assert_same_results(TWICE, run.text, "-DLOOPGP_NEVER", threads=())
        self.assert_round_trip(TWICE.replace("\n", "\r\n"), 2, "--line-directives")

    def test_a_whole_body_and_the_body_of_a_loop(self):
        self.write("whole.inc", "{\n#include \"product.inc\"\n}")
        self.assert_round_trip(program('#include "whole.inc"', "#define TYPE float"), 1)
        self.write("step.inc", "a[i] += b[i] * b[i];\n")
        self.assert_round_trip(program('{\n  for (int i = 0; i < n; i++) {\n#include "step.inc"\n  }\n}'), 1)

    def test_any_edit_of_the_template_is_noticed(self):
        self.optimize(TWICE, *STEPS)
        for edited in (NEST.replace("t += b", "t -= b"), f"#ifdef LATER\nn--;\n#endif\n{NEST}"):
            self.write("product.inc", edited)
            self.assertIn("stale-block", self.loopgp("--check", "out.c", status=None).stderr)
            self.assert_same_results(TWICE, self.loopgp("out.c", *STEPS).stdout, "-DLATER", threads=())
        self.write("product.inc", NEST.replace("A product", "The product"))
        self.loopgp("--check", "out.c")

    def test_verdicts_name_the_template(self):
        loops = self.optimize(TWICE, *STEPS).function("f")["loops"]
        self.assertEqual(loops[2]["included"], {"file": "product.inc", "line": 5})
        analysis = self.loopgp("analyze", "in.c", *STEPS).stdout
        self.assertIn("L1, line 2 of product.inc: for (int i = 0; i < n; i++)", analysis)

    def test_what_another_build_could_include_otherwise_is_kept(self):
        self.write("far/outer.inc", f'#ifdef MORE\n#include "product.inc"\n#endif\n{NEST}')
        for line in ('#include "far/outer.inc"', '#define NAME "product.inc"\n#include NAME'):
            source = program(f"{{\n{line}\n}}", "#define TYPE float")
            run = self.optimize(source, *STEPS)
            self.assertEqual((run.text, run.reasons("f")), (source, ["directive"] * 3))

    def test_loops_that_macros_open_and_close(self):
        both = "for (int i = 0; i < n; i++) { for (int j = 0; j < n; j++) {"
        body = "{\n  SWEEP\n    a[i * n + j] = b[j * n + i] / 3;\n  SWEPT\n}"
        for opener, closer in ((both, "} }"),
                               ("{ int i, j; for (i = 0; i < n; i++) for (j = 0; j < n; j++) {", "} }"),
                               ("do { " + both, "} } } while (0);"),
                               (both, "} a[i * n] = 1; }")):
            macros = f"#define SWEEP {opener}\n#define SWEPT {closer}"
            self.assert_round_trip(program(body, macros), 1)
