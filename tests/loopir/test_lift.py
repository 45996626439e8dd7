"""Awkward C keeps its results when its loops are written back from the lifted form."""
from tests.support.endtoend import PRELUDE, EndToEndTest

HELPERS = r"""
#include <string.h>
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))
#define BLOCK 4
struct view { int rows, cols; double *data; };
static int limit(int v, int top) { if (v < 0) return 0; if (v > top) return top; return v; }
static void put(struct view v, int y, int x, double d) { if (x < v.cols) v.data[y * v.cols + x] += d; }
static int first_above(const double *p, int n) {
  for (int k = 0; k < n; k++) if (p[k] > 0.9) return k; return n;
}
static void split(double d, double *whole, int *odd) { *odd = (int)d & 1; *whole = (int)d; }
"""

# Each is the body of `long f(int n, int m, double *a, double *b, int *k)`, and may use 2000 elements of each.
BODIES = [
    "int s = LEAST(MOST(m, 1), 4); for (int i = 0; i < n * s; i++) a[i] += b[i / s] + i;",
    "int s = MOST(m, 1); for (int j = 0; j < n; j++) for (int i = 0; i < s * 2; i++) a[j * 2 + i / s] += i;",
    "for (int i = 0; i < n; i++) { int at; if (k[i] & 1) at = 40 + m - i; else at = i + 3; a[i] += b[at]; }",
    "int one = 1, far = 2 * one + 3; for (int i = 0; i < n; i += one) a[i + far] += a[i + one]; return far;",
    "int i = 7, j = 8; for (i = 0; i < n; i++) for (j = i; j < m; j++) a[i * 20 + j] += b[j]; "
    "return i * 99 + j;",
    "int i, j = 5; for (i = n; i > 0; i -= 3) for (j = 1; j <= m; j += 2) a[i * 20 + j] += j; "
    "return i * 99 + j;",
    "double *p = a; for (int i = 0; i < n; i++) { for (int j = 0; j < m; j++) *p++ += j; p += 2; "
    "} return p - a;",
    "double *p = a; while (n-- > 0) *p++ += *b++ + n; return (p - a) * 99 + n;",
    "int i = 0; do { a[i] += b[i]; i++; a[i + 50] -= i; } while (i < n); return i;",
    "int i = 0; do a[i + 9] += i; while (++i < n); return i;",
    "size_t i = (size_t)MOST(n, 0); while (i--) a[i] += b[i + 1]; return (long)i;",
    "unsigned char c = 250; for (int i = 0; i < n; i++) a[c++] += i; return c;",
    "unsigned u = (unsigned)m - 3; for (int i = 0; i < n; i++, u += 2) a[i] += u; return u;",
    "for (unsigned i = 0; i < (unsigned)MOST(n, 0); i++) if (i - 2 < 5) a[i] += 1; else b[i] += 2;",
    "for (int i = -n; i < n; i++) a[i / 2 + 30] += b[i % 3 + 5] + i;",
    "for (int i = 0; i < n; i += MOST(m, 1)) a[i] += b[i];",
    "int s = MOST(m, 1), i; for (i = 1; i <= n; i += s) a[i] += b[i]; return i;",
    "for (int t = 0; t < n; t += BLOCK) { int e = LEAST(t + BLOCK, n); for (int i = t; i < e; i++) "
    "a[i] += t + e; }",
    "for (int i = 0; i < n; i++) for (int j = MOST(0, i - 2); j < LEAST(m, i + 3); j++) a[i] += b[j] * j;",
    "for (int i = 0; i < n; i++) for (int j = LEAST(i, 3); j < MOST(m, i); j++) a[i] += b[j] * j;",
    "for (int i = 0; i < n; i++) for (int e = i * m; e < (i + 1) * m; e++) a[e] += e;",
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) "
    "a[50 + i * m + j] = a[50 + i * m + n - 1 - j] + 1;",
    "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { if (i == j || j > 9) continue; "
    "a[i] += b[j]; }",
    "for (int i = 0; i < n; i++) { int w = i; if (i > m) w = m; if (w < 0) continue; a[i] += b[w]; }",
    "for (int i = 0; i < n; i++) { a[i] += b[limit(i - 2, n - 1)] - b[(i + n - 1) % n] * b[(i + 3) % n]; }",
    "for (int i = 0; i < n; i++) { a[limit(i + m - 4, n - 1)] += i; }",
    "int before = 19; for (int i = 0; i < n; i++) { a[i] += b[before]; before = i; } return before;",
    "int last = -1; for (int i = 0; i < n; i++) { last = 2 * i + m; a[i] += last; } return last;",
    "int seen = -1; for (int i = 0; i < n; i++) { if (i == m) seen = i; a[i] += 1; } return seen;",
    "int c = 0; for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) a[c++] += j; return c;",
    "int e = 3; for (int i = 0; i < n; i++) for (e = k[i]; e < k[i + 1]; e++) a[i] += b[k[e]]; return e;",
    "for (int i = 0; i < n; i++) for (int e = k[i + 40]; e < k[i + 41]; e++) a[i] += b[k[e]];",
    "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[k[i] * m + j] += b[j];",
    "for (int i = 0; i < n; i++) a[i] += b[first_above(b + i, m) + 5];",
    "struct view v = {n, 6, a}; for (int i = 0; i < v.rows; i++) for (int j = 0; j < m; j++) "
    "put(v, i, j, b[j]);",
    "for (int i = 0; i < n; i++) { double w; int odd; split(b[i] * 9, &w, &odd); a[i] += odd ? w : -w; }",
    "for (int i = 0; i < n; i++) { double *r = a + i; for (int i = 0; i < m; i++) { int n = i; *r += n; } }",
    "for (int i = 0; i < n; i++) { double t[2][3], *p = t[1]; p[1] = b[i]; a[i] += t[1][1]; }",
    "for (int i = 0; i < n; i++) { double t[2][3]; for (int j = 0; j < 3; j++) t[1][j] = b[j]; "
    "a[i] += t[1][2]; }",
    "for (int i = 0; i < n; i++) { memmove(a + i * 4, b + i, 3 * sizeof *a); memset(&a[i * 4 + 3], 0, 5); }",
    "for (int i = 0; i < n; i++) { int x = i + 1; a[x] += 1; x *= 2; a[x + 99] += x; x = k[x]; "
    "b[i + 500] = x; }",
    "for (int i = 0, j = n - 1; i < j; i++, j--) { double t = a[i]; a[i] = a[j]; a[j] = t; }",
    "for (int i = 0; i < n; i++) switch (k[i] & 3) { case 0: continue; case 1: a[i] += 1; "
    "default: a[i] *= 2; }",
    "k[99] = n; for (int i = 0; i < k[99]; i++) k[95 + i] -= 1;",
    "for (int t = 0; t < 3; t++) { for (int i = 0; i < n; i++) a[i] += 1; if (t == m) continue; "
    "for (int i = 0; i < n; i++) a[i] *= 2; printf(\"%d\", t); }",
    "int i = 0; for (; i + 3 < n; i += 4) a[i] += a[i + 3]; for (; i < n; i++) a[i] -= 1; return i;",
    "int i = 0; for (; i < m; i++) a[i] += 2; for (; i < n; i++) a[i] -= b[i]; return i;",
    "for (int i = 0; i < n; i++) { if (m) a[i] += 1; if (b[0] > 0.5 && m != 3) a[i] *= 3; }",
]

MAIN = r"""
static double pool[4000];
static int indices[2000];
int main(void) {
  static const int sizes[] = {-2, 0, 1, 3, 8, 13}, gaps[] = {2000, 0, 5};
  for (size_t f = 0; f < sizeof functions / sizeof *functions; f++) {
    unsigned long sum = 0;
    fill(pool);
    for (int run = 0; run < 6 * 6 * 3; run++) {
      for (int i = 0; i < 2000; i++) indices[i] = i >= 40 && i < 60 ? (i - 40) * 2 : (i * 7 + run) % 11;
      for (int i = 0; i < 600; i++) pool[i] = pool[i] * 0.25 + pool[i + 3000] - (long)(pool[i] * 0.25);
      sum = sum * 31 + functions[f](sizes[run % 6], sizes[run / 6 % 6], pool, pool + gaps[run / 36], indices);
      for (int i = 0; i < 600; i++) sum = sum * 3 + (unsigned long)(long)(pool[i] * 4096);
    }
    printf("f%zu %lu ", f, sum + indices[97]);
    show(pool);
  }
}
"""


def program():
    functions = [f"long f{index}(int n, int m, double *a, double *b, int *k) {{\n  {body}\n  return 0;\n}}\n"
                 for index, body in enumerate(BODIES)]
    names = ", ".join(f"f{index}" for index in range(len(BODIES)))
    table = f"static long (*const functions[])(int, int, double *, double *, int *) = {{{names}}};\n"
    return PRELUDE + HELPERS + "".join(functions) + table + "// loopgp off" + MAIN + "// loopgp on\n"


class LiftedForm(EndToEndTest):
    def test_awkward_loops_keep_their_results(self):
        source = program()
        run = self.optimize(source, "--apply", "")
        rewritten = [function for function in run.report["functions"]
                     if any(region["rewritten"] for region in function["regions"])]
        self.assertGreaterEqual(len(rewritten), len(BODIES) - 6)
        self.assert_same_results(source, run.text, threads=(2,))
