"""Whatever another -D puts into a macro, the output compiles and gives the results of the input."""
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
    ("x", "y", "int x = i, y = 2 * i; s[i] = M + y;"),
    ("((void)0)", "s[0] += i", "s[i] = 1; M;"),
    ("", "s[0] += i", "s[i] = 1; M;"),
    ("", "s[0] += i;", "M s[i] = 1;"),
    ("continue", "break", "if (i == 5) M; s[i] = 1;"),
    ("2.5", "s[i - 1]", "s[i] = M * a[i][0];"),
    ("1", "1 - 2", "s[i] = a[1][3 * M + 5];"),
]

VALUES = [
    ("2.5", "3", "s[i] = M * a[i][0];"),
    ("(n - 1)", "3", "s[i] = a[i][M];"),
    ("double", "float", "M x = (M)a[i][0]; s[i] = x;"),
    ("(sizeof s / sizeof s[0])", "7", "s[i] = M;"),
]


class MacroCode(EndToEndTest):
    def check(self, head, flag, body, *flags, start="for (int i = 1;"):
        source = program(f"""{CALLEES}
{head}
double f(int n) {{
  {start} i < n; i++) {{ {body} }}
  return 0;
}}""")
        run = self.optimize(source, "--function", "f", "--model", "steps", "--apply", "L1 Reverse",
                            "--", *flags)
        self.assertNotEqual(run.text, source)
        self.assert_same_results(source, run.text, "-O2", flag, *flags, threads=())

    def test_object_like_macros(self):
        for definition, other, body in CODE + VALUES:
            with self.subTest(definition=definition, other=other):
                self.check(f"#ifndef M\n#define M {definition}\n#endif", f"-DM={other}", body)

    def test_function_like_macros(self):
        for definition, other, body in [("M(r) a[r][0]", "M(r)=s[r - 1]", "s[i] = M(i) + 1;"),
                                        ("M(i) a[i][0]", "M(r)=a[i][0] + s[r - 1]", "s[i] = M(i);"),
                                        ("M(...)", "M(x, y)=s[0] = s[0] * x + y", "M(2, i); s[i] = 1;")]:
            with self.subTest(definition=definition, other=other):
                self.check(f"#ifndef M\n#define {definition}\n#endif", f"-D{other}", body)

    def test_in_c89(self):
        self.check("#ifndef M\n#define M 2.5\n#endif", "-DM=s[i - 1]", "s[i] = M + 1;", "-std=gnu89",
                   start="int i; for (i = 1;")

    def test_in_a_callee(self):
        self.check("#ifndef M\n#define M a[i][0]\n#endif\nstatic double get(int i) { return M; }",
                   "-DM=s[i - 1]", "s[i] = get(i) + 1;")

    def test_in_headers(self):
        term = "#define M a[i][0]\n"
        self.write("guarded.h", f"#ifndef GUARDED_H\n#define GUARDED_H\n{term}#endif\n")
        self.write("tuned.h", "#undef M\n#define M s[i - 1]\n")
        self.write("level.h", "#ifndef X\n#define X 0\n#endif\n")
        for head in [term + '#ifdef X\n#include "tuned.h"\n#endif',
                     '#ifdef X\n#define H "tuned.h"\n#else\n#define H "guarded.h"\n#endif\n#include H',
                     '#include "guarded.h"\n#include "level.h"\n#if X\n#include "tuned.h"\n#endif']:
            with self.subTest(head):
                self.check(head, "-DX", "s[i] = M + 1;")
