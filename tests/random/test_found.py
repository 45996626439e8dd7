"""Faults that the random tests found."""
from tests.random.batch import Batch, Pair
from tests.random.generator import Kernel, Node, Run
from tests.random import test_random
from tests.support.endtoend import EndToEndTest

STEPPED_COUNTER = """void kernel@(int n, int ld, float *a) {
  int i = 77, j = 77, k = 77;
  for (i = 0; i < n; i++)
    for (j = 0; j < n - 1 && j <= n + 2; j++)
      for (k = 1; k < n - 1; k++)
        a[j * ld + k] = 0.3 * a[j * ld + k + 1] - 0.4 * a[j * ld + k] + 0.3 * a[(j + 3) * ld + k];
  KEEP(i);
  KEEP(k);
}"""

BACKWARD_FLOW = """void kernel@(unsigned n, unsigned m, unsigned (*a)[9], unsigned (*b)[9]) {
  for (unsigned r = 0; r < n && r <= m + 1; r++) {
    for (unsigned j = m; j-- > 0;) {
      b[r][j] ^= 3u * a[r][j + 1];
      a[r + OFFSET][j] = 3u * a[r + OFFSET][j] + 1;
    }
    for (unsigned i = 1; i + 1 < m; i++) b[r + 20][i] ^= 5u * a[r][i - 1] + b[r + 21][i - 1];
  }
}"""


class Found(EndToEndTest):
    def verdict(self, function, arguments, fill, program):
        entry = f"void entry@(const long *v, void *const *p) {{ kernel@({arguments}); }}"
        kernel = Kernel(
            0, "", Node(function), entry, (Run((), ((fill, 2000), (fill, 2000)), ((0, 0), (1, 0))),)
        )
        batch = Batch(test_random.TOOL, self.folder, "simulated", {})
        return batch.run([Pair(kernel, 0, ("model=steps",), program)])[0].verdict

    def test_a_subscript_in_a_stepped_variable_is_not_loaded_ahead(self):
        self.assertEqual(self.verdict(STEPPED_COUNTER, "12, 13, p[0]", "float", "L2 Jam(2)"), "same")

    def test_statements_run_in_the_order_that_was_checked(self):
        self.assertEqual(self.verdict(BACKWARD_FLOW, "3, 5, p[0], p[1]", "bits", "L1 Schedule"), "same")
