"""An object-like macro that holds code keeps its loop, so that another -D can replace that code."""
from tests.loopir.test_scalars import program
from tests.support.endtoend import EndToEndTest

CALLEES = """
static inline double half(int i) { return i * 0.5; }
static inline double before(int i) { return s[i - 1]; }
"""

# The macro M, another definition of it, and the body of the loop.
CODE = [
    ("{ t = 1; b[i][0] = 2; }", "{ b[i][0] = 3; }", "int t; s[i] = 1; M"),
    ("x = 5", "x = 6", "int x; M; s[i] = a[i][0] * (x + 1);"),
    ("s[i] = 1;", "s[i] = s[i - 1] + 1;", "M"),
    ("a[i][0]", "s[i - 1]", "s[i] = M + 1;"),
    ("a[i][0] + 1", "s[i - 1] + 1", "s[i] = 2 * M;"),
    ("a", "b", "b[i][0] = M[i - 1][0] + 1;"),
    ("half", "before", "s[i] = M(i) + 1;"),
    ("half(i)", "before(i)", "s[i] = M + 1;"),
    ("x", "y", "int x = i, y = 2 * i; s[i] = M;"),
    ("((void)0)", "s[0] += i", "s[i] = 1; M;"),
    ("", "s[0] += i", "s[i] = 1; M;"),
    ("", "s[0] += i;", "M s[i] = 1;"),
    ("continue", "break", "if (i == 5) M; s[i] = 1;"),
]

VALUES = [
    ("2.5", "3", "s[i] = M * a[i][0];"),
    ("(n - 1)", "3", "s[i] = a[i][M];"),
    ("double", "float", "M x = (M)a[i][0]; s[i] = x;"),
    ("(sizeof s / sizeof s[0])", "7", "s[i] = M;"),
]


class MacroCode(EndToEndTest):
    def check(self, definition, other, body, callees=CALLEES):
        source = program(f"""
#ifndef M
#define M {definition}
#endif
{callees}
double f(int n) {{
  for (int i = 1; i < n; i++) {{ {body} }}
  return 0;
}}""")
        self.write("in.c", source)
        analysis = self.loopgp("analyze", "in.c", "--function", "f").stdout
        run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", "L1 Reverse")
        self.assert_same_results(source, run.text, f"-DM={other}", threads=())
        return analysis, run.text != source

    def test_code_keeps_its_loop(self):
        for case in CODE:
            with self.subTest(case):
                analysis, is_rewritten = self.check(*case)
                self.assertIn("which -D could replace", analysis)
                self.assertFalse(is_rewritten)

    def test_only_a_macro_that_can_be_replaced_counts(self):
        term = "#define M a[i][0]\n"
        self.write("guarded.h", f"#ifndef GUARDED_H\n#define GUARDED_H\n{term}#endif\n")
        self.write("default.h", f"#ifndef M\n{term}#endif\n")
        self.write("tuned.h", "#undef M\n#define M s[i - 1]\n")
        tuned = '#ifdef X\n#include "tuned.h"\n#endif\n'
        chosen = '#ifdef X\n#define H "tuned.h"\n#else\n#define H "guarded.h"\n#endif\n#include H'
        pasted = ("#ifdef X\n#define T1 s[i - 1]\n#else\n#define T1 a[i][0]\n#endif\n"
                  "#define JOIN(x, y) x##y\n#define M JOIN(T, 1)")
        for head, is_rewritten in [(term, True), (term + tuned, False),
                                   (chosen, False), (pasted, False), ('#include "guarded.h"', True),
                                   ('#include "default.h"', False),
                                   (f"{term}#ifdef X\n#undef M\n#define M s[i - 1]\n#endif", False),
                                   ("#ifndef A\n#define A a\n#endif\n#define M A[i][0]", False)]:
            with self.subTest(head):
                loop = "for (int i = 1; i < n; i++) s[i] = M;"
                source = program(f"{head}\ndouble f(int n) {{ {loop} return 0; }}")
                run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", "L1 Reverse")
                self.assertEqual(run.text != source, is_rewritten)
                self.assert_same_results(source, run.text, "-DX", threads=())

    def test_a_later_definition_settles_nothing(self):
        source = "double a[99], s[99];\nvoid f(void) { for (int i = 1; i < 99; i++) s[i] = M; }\n"
        source += "#undef M\n#define M 0\n"
        self.assertEqual(self.optimize(source, "--model", "steps", "--", "-DM=a[i]").text, source)

    def test_code_in_a_callee_keeps_the_loop_that_calls_it(self):
        analysis, _ = self.check("a[i][0]", "s[i - 1]", "s[i] = get(i) + 1;",
                                 "static double get(int i) { return M; }")
        self.assertIn("the macro `M` holds an access", analysis)

    def test_values_and_types_do_not(self):
        for case in VALUES:
            with self.subTest(case):
                self.assertTrue(self.check(*case)[1])
