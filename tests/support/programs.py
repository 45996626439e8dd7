"""Small programs that the tests of the pipeline and of the command line share."""
from tests.support.endtoend import PRELUDE

# One function with one loop, which is worth threading. It needs no headers, and so parses quickly.
SCALE = """void scale(int n, double *x, const double *y) {
  for (int i = 0; i < n; i++)
    x[i] = y[i] / (x[i] + 3.0) / (y[i] + 2.0);
}
"""

# Rewritten under any model, and at once.
QUICK = ("--model", "steps", "--evaluations", "20")

PRODUCT = PRELUDE + """
void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static double a[300 * 300], b[300 * 300], c[300 * 300];

int main(void) {
  fill(a);
  fill(b);
  product(300, a, b, c);
  show(c);
  return 0;
}
"""
