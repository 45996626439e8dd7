"""Versions of a fast path for small sizes that only the run tells."""
import re

from tests.support.endtoend import PRELUDE, EndToEndTest

FLAGS = ("-O1", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-DLOOPGP_ALWAYS")
FILTER = """typedef struct { int taps; } Kind;
void f(int n, int m, const Kind *kind, const double *x, const double *w, double *y) {
  const int taps = kind->taps;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      WINDOW
      y[i * m + j] = sum;
    }
}
"""
PRODUCT = """void f(int n, int m, int depth, const double *x, const double *w, double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < depth; k++) sum += x[i * depth + k] * w[k * m + j];
      y[i * m + j] = sum;
    }
}
"""
MAIN = """static double x[4000], w[4000], y[4000];
int main(void) {
  fill(x), fill(w);
  for (int size = 0; size < 8; size++) CALL, show(y);
}
"""


class Versions(EndToEndTest):
    def conditions(self, source, call, *options):
        text = self.optimize(source, *options).text
        main = MAIN.replace("CALL", call)
        self.assert_same_results(PRELUDE + source + main, PRELUDE + text + main, *FLAGS, threads=(3,))
        return re.findall(r"where (.*?),", re.sub(r"\n\s*//", "", text[text.index("// Fast path"):]))

    def filter(self, window, *options):
        return self.conditions(FILTER.replace("WINDOW", window), "f(9, 37, &(Kind){size}, x, w, y)", *options)

    def test_a_filter_gets_the_usual_numbers_of_taps(self):
        window = "for (int k = 0; k < taps; k++) sum += w[k] * x[i * (m + taps) + j + k];"
        self.assertEqual(self.filter(window), ["taps == 3", "taps == 5"])
        known = self.optimize(FILTER.replace("WINDOW", window), "--param", "taps=40")
        self.assertNotIn("taps ==", known.text)

    def test_so_does_one_with_a_radius(self):
        window = "for (int k = -taps; k <= taps; k++) sum += w[k + taps] * x[i * 60 + j + k + 10]; "
        found = self.filter(window, "--apply", "L2 Expand Jam(16)", "--min-work", "auto")
        self.assertEqual(found, ["taps == 1", "taps == 2"])

    def test_a_product_gets_one_for_fewer_rows_than_its_tile_has(self):
        options = ("--apply", "L1 Expand Jam(4) Interchange Jam(8)", "--min-work", "auto")
        self.assertEqual(self.conditions(PRODUCT, "f(size, 37, 20, x, w, y)", *options), ["n < 4"])
        self.assertRegex(self.read("out.c"), r"\|\|\s+\(n < 4 && [^|]* >= 2000 && m >= 4\)")

    def test_none_where_the_original_suits_the_thin_shape(self):
        source = """void f(int n, int m, const double *x, const double *w, double *y) {
          for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++) y[i] += x[i * m + j] * w[j];
        }"""
        self.assertNotIn("; where", self.optimize(source, "--apply", "L1 Jam(4)", "--min-work", "auto").text)
