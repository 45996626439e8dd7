"""Bulk takes a tile's outside terms first, but only where the order of the terms does not matter."""
from tests.support.endtoend import PRELUDE, EndToEndTest

ENTRIES = "for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < n; j++)"


def program(nest, element="int"):
    return f"""{PRELUDE}#define MAX(a, b) ((a) >= (b) ? (a) : (b))
void f(int n, {element} t[40][40]) {{
  {nest}
}}
int main(void) {{
  static {element} t[40][40];
  for (int n = 0; n <= 39; n++) {{
    for (int i = 0; i < 40; i++) for (int j = 0; j < 40; j++) t[i][j] = (i * 7919 + j * j * 31) % 101 - 70;
    f(n, t);
    show(t);
  }}
}}
"""


def folding(term):
    return (ENTRIES + "{ t[i][j] = MAX(t[i][j], t[i + 1][j - 1] + 1);"
            f"for (int k = i + 1; k < j; k++) t[i][j] = MAX(t[i][j], {term}); }}")


class Bulk(EndToEndTest):
    def test_tiles_run_as_a_wavefront(self):
        source = program(folding("t[i][k] + t[k + 1][j]"))
        run = self.optimize(source, "--function", "f", "--apply", "L1 Bulk(2,4) Tile(2,2) Skew")
        self.assertRegex(run.messages, "i in strips of 2, j in strips of 4.*2x4 results.*along the diagonals")
        self.assert_same_results(source, run.text, "-DLOOPGP_ALWAYS", threads=(3,))

    def test_terms_that_must_keep_their_place_are_refused(self):
        for source in (program(folding("t[i][k + 1] + t[k + 1][j]")),
                       program(ENTRIES + "for (int k = i + 1; k < j; k++) t[i][j] += t[i][k] * t[k][j];",
                               "double"),
                       program(folding("t[i][k] + t[k + 1][j]").replace("{ t[i][j] =", "{ t[i][j] = 2 *"))):
            run = self.optimize(source, "--function", "f", "--apply", "L1 Bulk(2,4)")
            self.assertNotIn("Bulk", run.program("f"), source)
