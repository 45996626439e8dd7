"""What the search makes of filters with unknown windows, and of narrow integers."""
import re

from tests.support.endtoend import EndToEndTest

FILTER = """void f(int h, int w, int k, const float *x, const float *c, float *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      float s = 0;
      for (int a = 0; a < k; a++)
        for (int b = 0; b < k; b++) s += x[(i + a) * (w + k) + j + b] * c[a * k + b];
      y[i * w + j] = s;
    }
}"""
ROWS = """void f(int n, int m, const TYPE *a, const TYPE *x, int *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) y[j] += x[i] * a[i * m + j];
}"""
DOTS = """void f(int n, int m, const signed char *a, const signed char *x, int *y) {
  for (int i = 0; i < n; i++) {
    int s = 0;
    for (int j = 0; j < m; j++) s += x[j] * a[i * m + j];
    y[i] = s;
  }
}"""


class AwkwardBodies(EndToEndTest):
    def test_a_filter_of_unknown_size_gets_vectors_for_three_taps_too(self):
        text = self.optimize(FILTER).text
        self.assertIn("vectors over j", re.sub(r"\n\s*//", "", text))
        demands = [int(least) for least in re.findall(r"\bk >= (\d+) ?[&)]", text)]
        self.assertEqual([least for least in demands if 3 < least < 100], [])

    def test_lanes_fill_a_vector_of_the_narrowest_element(self):
        for element, lanes in (("signed char", 64), ("short", 32), ("int", 16)):
            with self.subTest(element):
                source = ROWS.replace("TYPE", element)
                result = self.optimize(source, "--target", "avx512", "--apply", "L1 Jam(2)")
                self.assertIn(f"simdlen({lanes})", result.text)

    def test_mixed_bytes_keep_their_dot_products_where_gcc_has_an_instruction_for_them(self):
        source = """void f(int n, const unsigned char *a, const signed char *b, int *c) {
          for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
              int s = 0;
              for (int k = 0; k < n; k++) s += a[i * n + k] * b[j * n + k];
              c[i * n + j] = s;
            }
        }"""
        self.assertNotIn("j_lane", self.optimize(source, "--target", "avx512").text)

    def test_a_dot_product_of_bytes_is_left_to_the_compiler(self):
        text = self.optimize(DOTS, "--param", "n=4000", "--param", "m=4000").text
        self.assertIn("omp parallel", text)
        self.assertNotIn("Interchange", text)
        self.assertNotIn("i_lane", text)
