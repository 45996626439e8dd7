"""Rewrites fit into any text, draw no warnings, survive a second run, and can be undone to the byte."""
import re

from tests.support.endtoend import EndToEndTest
from tests.support.tools import COMPILERS

APPLY = ("--model", "steps", "--apply", "")
LOOP = "for (int i = 0; i < n; i++) a[i] += b[i];"
HEAD = "(int n, double *a, const double *b)"

COMMENTED = f"""#include <stddef.h>

/* Adds b to a. */
__attribute__((noinline))
void add{HEAD} {{
    for (int i = 0; /* from the start */
         i < \\
n; i++) {{ // each element

        /* Two
           lines. */
        a[i] += b[i] * 0.\\
5;
    }} // done
}}
"""

TEXTS = {
    "comments": COMMENTED,
    "crlf and tabs": COMMENTED.replace("    ", "\t").replace("\n", "\r\n"),
    "tabs as eight spaces": (f"void f{HEAD} {{\n  int t;\n  for (t = 0; t < 9; t++)\n    {{\n"
                             "      for (int i = 0; i < n; i++)\n\ta[i] += b[i];\n"
                             "      a[0] = t;\n    }\n}\n"),
    "lone cr": COMMENTED.replace("\n", "\r"),
    "byte-order mark": f"\ufeffvoid f{HEAD} {{\n  {LOOP}  \n}}",
    "one line": f"int before;void f{HEAD}{{before++;{LOOP}before--;}}int after;",
    "unbraced branches": f"void f{HEAD} {{\n  if (n & 1)\n    {LOOP}\n  else\n    a[0] = 1;\n"
                         f"  if (n & 2) {LOOP}\n}}\n",
    "labels": f"void f{HEAD} {{\n  switch (n) {{\n  case 9:\n  again: {LOOP}\n"
              f"    if (a[0] < 0) goto again;\n  }}\n}}\n",
    "hint": f"void f{HEAD} {{\n#pragma GCC unroll 2\n  {LOOP}\n}}\n",
    "inline": f"inline void f{HEAD} {{\n  {LOOP}\n}}\n",
    "conditional functions": f"#ifndef OTHER\nvoid f{HEAD} {{\n  {LOOP}\n}}\n#endif\n"
                             f"void g{HEAD} {{\n  {LOOP}\n}}\n",
    "conditional head": f"#ifndef OTHER\n__attribute__((cold))\n#endif\nvoid f{HEAD} {{\n  {LOOP}\n}}\n",
    "empty macro": f"#define API\nAPI void f{HEAD} {{\n  {LOOP}\n}}\n",
    "taken names": ("#define begin {\n#define end }\n#define k 1\nint loopgp_apart, loopgp_range, ranges;\n"
                    f"void f{HEAD} {{\n  {LOOP}\n}}\n"),
}

C89 = """void f(int n, double **a, const double *b)
{
\tint i, j;
\tfor (i = 0; i < n; i++)
\t\tfor (j = 0; j < n; j += 2)
\t\t\ta[i][j] += b[j];
}
"""


class Text(EndToEndTest):
    def assert_compiles(self, *flags):
        for cc in COMPILERS:
            for more in (["-fopenmp"], ["-DOTHER", "-Wno-unknown-pragmas"]):
                self.command(cc, "-S", "-o", "out.s", "-Wall", "-Wextra", "-Werror", *more, *flags, "out.c")

    def restored(self, text, *options):
        self.write("marked.c", text)
        return self.loopgp("marked.c", "--restore", "-q", *options).stdout

    def test_any_text(self):
        for name, source in TEXTS.items():
            with self.subTest(name):
                text = self.optimize(source, *APPLY).text
                self.assertIn("loopgp original", text)
                self.assert_compiles()
                self.assertEqual(self.restored(text), source)
                self.assertEqual(self.optimize(text, *APPLY).text, text)
                numbered = self.optimize(source, *APPLY, "--line-directives").text
                self.assertEqual(self.restored(numbered), source)

    def test_a_function_of_its_own_keeps_the_line_numbers(self):
        source = """void f(int n, double *a) {
          for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) a[i * n + j] *= 2;
        }
        typedef char line[__LINE__ == 5 ? 1 : -1];
        """
        for before in ("", "\n" * 9):
            shifted = before + source.replace("== 5", f"== {5 + len(before)}")
            text = self.optimize(shifted, "--apply", "L1 Jam(2)", "--line-directives").text
            self.assertIn("LOOPGP_OUTLINED int f_fast", text)
            self.assert_compiles()
            self.assertEqual(self.restored(text), shifted)

    def test_c89_stays_c89(self):
        text = self.optimize(C89, *APPLY, "--", "-std=c89").text
        self.assertIn("/* loopgp begin", text)
        self.assert_compiles("-std=c89", "-pedantic")
        self.assertEqual(self.restored(text), C89)

    def test_indentation_and_line_ends_follow_the_file(self):
        text = self.optimize(TEXTS["crlf and tabs"], *APPLY).text
        self.assertNotRegex(text, r"(?<!\r)\n")
        self.assertNotRegex(text, r"\n +(for|if|\})")
        self.assertRegex(self.optimize(COMMENTED, *APPLY).text,
                         r"\n {4}if .*\n#endif\n {4}// loopgp original\n {4}for")

    def test_helpers_stand_before_comments_and_attributes(self):
        text = self.optimize(COMMENTED, *APPLY).text
        self.assertTrue(text.startswith("#include <stddef.h>\n\n// loopgp begin helpers\n"), text)
        self.assertRegex(text, r"// loopgp end \S+\n\n/\* Adds b to a. \*/\n__attribute__.*\nvoid add")

    def test_helpers_are_shared_and_go_with_their_last_user(self):
        source = f"void f{HEAD} {{\n  {LOOP}\n}}\n\nvoid g{HEAD} {{\n  {LOOP}\n}}\n"
        text = self.optimize(source, *APPLY).text
        self.assertEqual(text.count("loopgp begin helpers"), 1)
        line = text[:text.index("loopgp original")].count("\n") + 1
        half = self.restored(text, "--lines", f"{line}:{line}")
        self.assertEqual((half.count("loopgp original"), half.count("loopgp begin helpers")), (1, 1))
        self.assertEqual(self.restored(half), source)

    def test_a_later_run_joins_the_block_of_helpers(self):
        rows = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c[i][j] += b[j];"
        source = f"void f{HEAD[:-1]}, double **c) {{\n  {LOOP}\n  __asm__(\"\");\n  {rows}\n}}\n"
        text = self.optimize(self.optimize(source, *APPLY, "--lines", "2:2").text, *APPLY).text
        self.assertEqual((text.count("loopgp original"), text.count("loopgp begin helpers")), (2, 1))
        self.assertEqual(text.count("typedef struct"), 1)
        self.assert_compiles()
        self.assertEqual(self.restored(text), source)

    def test_a_damaged_block_is_left_alone(self):
        text = self.optimize(TEXTS["inline"], *APPLY).text.replace("// loopgp original", "")
        self.write("marked.c", text)
        self.assertEqual(self.loopgp("marked.c", "--restore").stdout, text)

    def test_line_directives_keep_every_number(self):
        source = f"""int first = __LINE__;
#line 100

void f{HEAD} {{
  for (int i = 0; i < n; i++)
    a[i] += b[i] * 3; a[0] = after(__LINE__);
}}
int last = __LINE__;
"""
        self.optimize(source, *APPLY, "--line-directives", "--", "-Dafter(x)=x")
        output = self.folder / "out.c"
        output.write_text(output.read_text().replace("b[i] * 3", "b[i] * inside(__LINE__)"))
        expanded = self.command("gcc", "-E", "-P", "out.c").stdout
        self.assertEqual(re.findall(r"(?:first = |last = |after\()(\d+)", expanded), ["1", "103", "105"])
        fast, original = re.findall(r"b\[i\] \* inside\((\d+)", expanded)
        self.assertIn(fast, ["102", "103"])
        self.assertEqual(original, "103")
