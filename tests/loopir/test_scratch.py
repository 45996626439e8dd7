"""Scratch storage becomes private where each iteration fills it before reading it, and only there."""
from tests.support.endtoend import PRELUDE, EndToEndTest

HELPERS = r"""
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#define TAPS 3
#define WIDE 40
enum { PLANES = 2, FIRST = 0, SECOND = 1, LONG = 48 };
const int window = 4;
static int ends = 2;
struct pair { double x, y; };
struct work { int count; double *line; };
static double line[WIDE], square[WIDE][4], *heap, *kept;
static void load(double *to, const double *from, int count) {
  for (int c = 0; c < count; c++) to[c] = from[c] * 2;
}
static void load_some(double *to, const double *from, int count) {
  for (int c = 0; c < count; c++) if (from[c] > 0.5) to[c] = from[c];
}
static void load_or_leave(double *to, const double *from) { if (*from > 0.5) return; *to = *from; }
static double total(const double *v, int count) { double s = 0; while (count-- > 0) s += *v++; return s; }
static double first_of_line(void) { return line[0]; }
static double first_of_work(struct work *w) { return w->line[0]; }
static void halves(double v, double *low, double *high) {
  if (v > 0.5) *low = 1; else *low = v; *high = v - *low;
}
static void tell(double (*t)[3]) { show(*t); }
static void keep(double *p) { kept = p; }
static double sweep(double *t, const double *v, int count) {
  t[0] = v[0];
  for (int c = 1; c < count; c++) t[c] = v[c] - t[c - 1] / 2;
  return t[count - 1];
}
static int gather(double *list, const double *v, int count) {
  int found = 0;
  for (int c = 0; c < count; c++) if (v[c] > 0.5) list[found++] = v[c];
  return found;
}
static double on_heap(const double *v, int count) {
  double *t = calloc((size_t)count + 1, sizeof *t);
  if (!t) return 0;
  load(t, v, count);
  const double sum = total(t, count + 1);
  free(t);
  return sum;
}
static void *must_have(size_t bytes) {
  void *block = malloc(bytes);
  if (block == NULL) { fputs("no memory", stderr); exit(1); }
  return block;
}
static jmp_buf way_out;
static void give_up(void) { longjmp(way_out, 1); }
static double on_stack(const double *v, int count) {
  double t[count + 1][2];
  for (int c = 0; c <= count; c++) t[c][1] = v[c];
  return t[count / 2][1];
}
"""

EACH = "for (int i = 0; i < n; i++)"
UP_TO_M = "for (int c = 0; c < m; c++)"

# Each is the body of `double f(int n, int m, double *a, const double *b)`, where 0 <= m <= 8.
PRIVATE = [
    # Named constants
    f"double t[4]; {EACH} {{ for (int c = 0; c < window; c++) t[c] = b[i + c]; a[i] = t[0] - t[3]; }}",
    f"double t[TAPS]; {EACH} {{ for (int c = 0; c < TAPS; c++) t[c] = b[i + c]; a[i] = t[SECOND] - t[2]; }}",
    f"{EACH} {{ a[FIRST * n + i] = b[i]; a[SECOND * n + i] = -b[i]; }}",
    f"{EACH} {{ a[ends * i] = b[i]; a[ends * i + 1] = -b[i]; }}",
    f"double t[LONG]; {EACH} {{ for (int c = 0; c < LONG; c++) t[c] = b[i + c]; a[i] = t[0] - t[47]; }}",
    f"const int few = 8; {EACH} {{ double t[few]; for (int c = 0; c < few; c++) t[c] = b[c]; a[i] = t[7]; }}",
    # Filled by a callee, or within one statement
    f"double t[8]; {EACH} {{ load(t, b + i, m); a[i] = total(t, m); }}",
    f"double t[8]; {EACH} if (b[i] > 0.3) {{ load(t, b + i, m); {UP_TO_M} a[i] += t[m - 1 - c]; }}",
    f"double t[9]; {EACH} a[i] = sweep(t, b + i, m + 1);",
    f"double t[8] = {{1, 2, 3}}; {EACH} {{ load(t, b + i, m); a[i] = t[2]; }}",
    f"double low, high; {EACH} {{ halves(b[i], &low, &high); a[i] = low * high; }}",
    f"double t[8]; {EACH} {{ memset(t, 0, sizeof t); t[(int)(b[i] * 7)] += 1; a[i] = total(t, 4); }}",
    f"double t[64]; {EACH} {{ {UP_TO_M} load(t + c * m, b + i, m); {UP_TO_M} a[i] += t[c * m + c]; }}",
    f"struct pair p; {EACH} for (int c = 0; c < (int)(b[i] * 5); c++) {{ p.x = b[c]; p.y = i; "
    "a[i] += p.x * p.y; }",
    f"static double t[8]; {EACH} if (b[i] > 0.3) {{ load(t, b + i, m); a[i] = total(t, m); }}",
    # Lists
    f"double t[8]; {EACH} {{ int k = gather(t, b + i, m); a[i] = total(t, k); }}",
    f"struct pair t[16]; int k; {EACH} {{ k = 0; {UP_TO_M} for (int d = 0; d < 2; "
    "d++) if (b[i + c + d] > 0.5) "
    "{ t[k].x = c; t[k].y = d; k++; } for (int c = 0; c < k; c++) a[i] += t[c].x * t[k - 1 - c].y; }",
    f"double t[8]; {EACH} {{ int k = 0; {UP_TO_M} if (total(t, k) < b[i + c]) t[k++] = b[c]; a[i] = k; }}",
    # Last values
    f"double t[8] = {{0}}; {EACH} {{ load(t, b + i, m); a[i] = total(t, m); }} return t[1];",
    f"static double t[9]; {EACH} {{ load(t, b + i, m + 1); a[i] = t[2]; }}",
    f"{EACH} {{ load(line, b + i, m); a[i] = total(line, m); }}",
    f"{EACH} {{ {UP_TO_M} load(square[c], b + i, 4); {UP_TO_M} a[i] += square[c][3]; }}",
    f"{EACH} {{ load(heap, b + i, m); a[i] = total(heap, m); }}",
    "for (int i = n; i > 0; i -= 3) { load(heap, b + i, m); a[i] = total(heap, m); }",
    f"struct work own = {{m, heap}}, *w = &own; {EACH} {{ load(w->line, b + i, m); "
    "a[i] = total(w->line, m); }",
    f"{EACH} {{ load(a + 90, b + i, m); b += 0; line[i] = total(a + 90, m); }}",
    f"const int size = m + 1; double *t = malloc(size * sizeof *t); {EACH} {{ int at = 0; "
    "load(t, b + i, size); "
    "for (int c = 0; c < 9; c++) { t[at] += b[c]; if (++at == size) at = 0; a[i] += t[at]; } } free(t);",
    # Allocated within an iteration
    f"{EACH} a[i] = on_heap(b + i, m);",
    f"{EACH} {{ double *t = malloc(8 * sizeof *t); load(t, b + i, m); a[i] = total(t, m); free(t); }}",
    f"double *t; {EACH} {{ t = malloc(64); {UP_TO_M} t[c] = b[c]; {UP_TO_M} a[i] += t[c]; free(t); }}",
    f"{EACH} {{ double *t = must_have(64); load(t, b + i, m); a[i] = total(t, m); free(t); }}",
    f"{EACH} a[i] = on_stack(b + i, m);",
    f"{EACH} {{ double t[m + 1]; load(t, b + i, m); a[i] = total(t, m); }}",
    # Cleared after use
    f"double s = 0; {EACH} {{ {UP_TO_M} s += b[i + c]; a[i] = s; s = 0.0; }} return s;",
    f"int s; s = 1; {EACH} {UP_TO_M} {{ if (b[i + c] > 0.5) s *= 3; a[i * m + c] = s; s = 1; }}",
]

CARRIED = [
    f"double t[4] = {{0}}; {EACH} {{ for (int c = 0; c < TAPS; c++) t[c] = b[i + c]; a[i] = t[3]; "
    "t[3] = b[i]; }",
    f"double t[8] = {{0}}; {EACH} {{ load_some(t, b + i, m); a[i] = total(t, m); }}",
    f"double t[9] = {{0}}; {EACH} {{ load(t, b + i, m); a[i] = total(t, m + 1); t[m] = b[i]; }}",
    f"double t = 0; {EACH} {{ load_or_leave(&t, b + i); a[i] = t; }}",
    f"double t[8] = {{0}}; {EACH} {{ if (b[i] > 0.5) load(t, b + i, m); a[i] = total(t, m); }}",
    f"double t[8] = {{0}}; {EACH} {{ {UP_TO_M} {{ if (b[i + c] > 0.8) break; t[c] = b[c]; }} "
    "a[i] = total(t, m); }",
    f"double t[9] = {{0}}; {EACH} if (b[i] > 0.1) {{ t[0] = 1; {UP_TO_M} t[c] = t[c + 1] + b[i]; "
    "a[i] = t[0]; }",
    f"double t[8] = {{0}}; {EACH} switch (i % 3) {{ case 0: t[0] = b[i]; break; "
    "default: a[i] = total(t, 1); }",
    f"double t[8] = {{0}}; {EACH} {{ load(t, b, (int)(b[i] * 7)); a[i] = total(t, (int)(b[i + 1] * 7)); }}",
    f"struct pair p = {{0, 0}}; {EACH} if (b[i] > 0.1) {{ p.x = b[i]; a[i] = p.y; p.y = p.x; }}",
    f"double t[9] = {{0}}; {EACH} {{ int k = gather(t, b + i, m); a[i] = total(t, k + 1); }}",
    f"double t[8] = {{0}}; {EACH} {{ int k = 0; {UP_TO_M} {{ if (b[i + c] > 0.5) t[k] = c; "
    "if (b[c] > 0.5) k++; } "
    "a[i] = total(t, k); }",
    f"double t[17] = {{0}}; {EACH} {{ int k = 0; {UP_TO_M} if (b[i + c] > 0.5) {{ t[k++] = c; "
    "if (c & 1) k++; } "
    "a[i] = total(t, k); }",
    f"double t[9] = {{0}}; {EACH} {{ int k = b[i] > 0.5; {UP_TO_M} if (b[i + c] > 0.5) t[k++] = c; "
    "a[i] = total(t, k); }",
    f"double t[170]; int k = 0; {EACH} {{ {UP_TO_M} if (b[i + c] > 0.5) t[k++] = c; a[i] = total(t, k); }}",
    f"double t[8] = {{0}}; {EACH} {{ int k = 0; {UP_TO_M} if (b[i + c] > 0.5) {{ a[i] += t[k]; "
    "t[k++] = c; } }",
    # The last iteration does not write all that the others do.
    f"{EACH} if (b[i] > 0.5) {{ load(line, b + i, m); a[i] = total(line, m); }}",
    f"{EACH} {{ load(line, b + i, n - i); a[i] = total(line, n - i); }}",
    f"double t[8] = {{0}}, *p = t; {EACH} if (b[i] > 0.5) {{ load(t, b + i, 2); a[i] = t[0]; }} return p[1];",
    f"double t[8] = {{0}}; keep(t); {EACH} if (b[i] > 0.5) {{ load(t, b + i, 2); a[i] = t[0]; }} "
    "return *kept;",
    f"static double t[8]; a[99] = t[0]; {EACH} if (b[i] > 0.3) {{ load(t, b + i, m); a[i] = total(t, m); }}",
    # A copy could not take its place.
    f"{EACH} {{ load(line, b + i, 2); a[i] = first_of_line(); }}",
    f"struct work own = {{m, heap}}, *w = &own; {EACH} {{ load(w->line, b + i, 2); "
    "a[i] = first_of_work(w); }",
    f"{EACH} {{ load(heap, b + i, 2); a[i] = heap[1] + (heap == b); }}",
    f"{EACH} {{ double *t = malloc(8 + (size_t)b[i]); *t = b[i]; a[i] = *t; free(t); }}",
    f"double *rows[WIDE]; {EACH} {{ double *t = malloc(8); *t = b[i]; rows[i] = t; }} {EACH} free(rows[i]);",
    f"double *t = 0; {EACH} {{ if (t) a[i] = *t; free(t); t = malloc(8); *t = b[i]; }} free(t);",
    f"{EACH} {{ double *t = malloc(8); if (!t) give_up(); *t = b[i]; a[i] = *t; free(t); }}",
    f"double s = 1; {EACH} {{ s += b[i]; a[i] = s; s = 0; }}",
    f"double s = -0.0; {EACH} {{ a[i] = s; s = b[i]; a[i + 50] = s; s = 0; }}",
    f"double s = 0; {EACH} {{ s += b[i]; if (b[i] > 0.5) continue; a[i] = s; s = 0; }}",
    f"double s = 0; if (m > 3) s = 2; {EACH} {{ s += b[i]; a[i] = s; s = 0; }}",
]

MAIN = r"""
static double pool[600];
int main(void) {
  for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
    for (int run = 0; run < 4 * 4 * 3; run++) {
      static const int counts[] = {0, 1, 7, 20}, lengths[] = {0, 2, 3, 8}, places[] = {500, 3, 304};
      fill(pool);
      for (int i = 0; i < 600; i++) pool[i] /= 1.1;
      heap = pool + places[run / 16];
      printf("f%zu %a ", f, functions[f](counts[run % 4], lengths[run / 4 % 4], pool, pool + 300));
      show(pool), show(line), show(square);
    }
}
"""


def program(bodies):
    functions = [f"double f{index}(int n, int m, double *a, const double *b) {{\n  {body}\n  return 0;\n}}\n"
                 for index, body in enumerate(bodies)]
    names = ", ".join(f"f{index}" for index in range(len(bodies)))
    table = f"static double (*const functions[])(int, int, double *, const double *) = {{{names}}};\n"
    return PRELUDE + "// loopgp off" + HELPERS + "// loopgp on\n" + "".join(functions) + table + \
        "// loopgp off" + MAIN + "// loopgp on\n"


class Scratch(EndToEndTest):
    def threaded(self, bodies):
        """Those whose first loop gets threads. All must keep their results."""
        source = program(bodies)
        run = self.optimize(source, "--model", "steps", "--apply", "")
        flags = ("-DLOOPGP_ALWAYS", "-fsanitize=address,undefined")
        self.assert_same_results(source, run.text, *flags, threads=(3,))
        return [body for index, body in enumerate(bodies) if run.verdicts(f"f{index}")[0] == "parallel"]

    def test_scratch_is_private(self):
        self.assertEqual(self.threaded(PRIVATE), PRIVATE)

    def test_a_small_local_does_not_keep_a_serial_nest_from_plain_tiles(self):
        for count, is_tiled in (3, True), (2, False):
            source = program([f"""double t[3] = {{0}};
                for (int i = 1; i < WIDE; i++)
                  for (int j = 1; j < 4; j++) {{
                    for (int c = 0; c < {count}; c++) t[c] = square[i - 1][j] + c;
                    t[2] += square[i][j - 1] + 1;
                    square[i][j] = t[0] / t[2];
                  }}
                a[0] = square[WIDE - 1][3];"""])
            run = self.optimize(source, "--function", "f0", "--apply", "L1 Tile(2,2)")
            self.assertEqual("Tile(2,2); tiles of" in run.messages, is_tiled, run.messages)
            self.assert_same_results(source, run.text, "-DLOOPGP_ALWAYS", threads=(3,))

    def test_near_misses_stay_shared(self):
        self.assertEqual(self.threaded(CARRIED), [])

    def test_a_second_pointer_into_scratch_sees_its_values(self):
        body = f"double t[9], *p = $ + 1; (void)t; {EACH} {{ load($, b + i, 3); a[i] = *p; }}"
        self.threaded([body.replace("$", base) for base in ("t", "line", "heap", "(a + 90)")])

    def test_a_cleanup_function_sees_the_last_values(self):
        body = ("double t[3] __attribute__((cleanup(tell))) = {0};"
                f"{EACH} {{ load(t, b + i, 3); a[i] = t[1]; }}")
        self.assertEqual(self.threaded([body]), [body])

    def test_an_outlined_guard_still_measures_the_scratch(self):
        body = (f"struct pair p; double t[16];\n{EACH} {{\nhalves(b[i], &p.x, &p.y);\n"
                "memset(t, 0, sizeof t);\nt[i % 16] = p.x;\nt[15] += p.y;\n"
                "a[i] = total(t, 16);\na[i] *= 2;\n}")
        self.assertEqual(self.threaded([body]), [body])

    def test_verify_ignores_a_block_that_is_only_freed_afterwards(self):
        body = f"double *t = malloc(64); {EACH} {{ load(t, b + i, 8); a[i] = total(t, 8); }} free(t);"
        run = self.optimize(program([body]), "--model", "steps", "--apply", "", "--verify")
        self.assertEqual(run.verdicts("f0"), ["parallel"])
        self.assertIn("verified", run.messages)
