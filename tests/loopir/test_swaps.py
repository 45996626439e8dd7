"""A time loop that swaps its buffers is one region, and leaves the pointers as the original does."""
from tests.support.endtoend import PRELUDE, EndToEndTest

HELPERS = r"""
#define SWAP(a, b) do { double *held = a; a = b; b = held; } while (0)
#define SOURCE u
static double *front, *back;
static void swap(double **a, double **b) { double *held = *a; *a = *b; *b = held; }
static void flip(void) { double *held = front; front = back; back = held; }
static double front_at(int i) { return front[i]; }
static void relax(double *to, const double *from, int n) {
  for (int i = 1; i < n - 1; i++) to[i] = (from[i - 1] + from[i + 1]) / 2;
}
"""

FLAGS = ("-DLOOPGP_ALWAYS", "-fsanitize=address,undefined")
TIME = "for (int t = 0; t < steps; t++)"
INSIDE = "for (int i = 1; i < n - 1; i++)"
SWEEP = f"{INSIDE} v[i] = (u[i - 1] + u[i] + u[i + 1]) / 3;"

# Each is a part of `double *f(int n, int steps, double *u, double *v, double *w)`, which returns u.
TILED = [
    f"{TIME} {{ {SWEEP} double *held = u; u = v; v = held; }}",
    f"{TIME} {{ SWAP(u, v); {SWEEP} }}",
    f"{TIME} {{ {SWEEP} swap(&u, &v); }}",
    f"{TIME} {{ {INSIDE} w[i] = v[i - 1] + v[i + 1] - u[i]; void *held = u; u = v; v = w; w = held; }}",
    f"int t; for (t = 1; t <= steps; t++) {{ {INSIDE} v[i] = u[i - 1] - u[i + 1] + t; SWAP(u, v); }}"
    " w[0] = t;",
    f"int t = 1; while (t < steps) {{ {SWEEP} t += 2; SWAP(u, v); }} w[0] = t;",
    f"while (steps-- > 0) {{ {SWEEP} SWAP(u, v); }} w[0] = steps;",
    f"{TIME} {{ const double *from = u; {INSIDE} v[i] = from[i - 1] - from[i + 1]; SWAP(u, v); }}",
    f"front = u; back = v; {TIME} {{ {INSIDE} back[i] = front[i - 1] - front[i + 1]; flip(); }} u = front;",
]
KEPT = [
    f"{TIME} {{ {SWEEP} if (v[1] > u[1]) SWAP(u, v); }}",
    f"{TIME} {{ {SWEEP} if (v[1] > u[1]) continue; SWAP(u, v); }}",
    f"double **at = &u; {TIME} {{ {INSIDE} v[i] = (*at)[i - 1] - u[i + 1]; SWAP(u, v); }}",
    f"{TIME} {{ {INSIDE} v[i] = SOURCE[i - 1] - SOURCE[i + 1]; SWAP(u, v); }}",
    f"front = u; back = v; {TIME} {{ {INSIDE} back[i] = front_at(i - 1) - front[i + 1]; flip(); }}"
    " u = front;",
]


def program(parts):
    functions = "".join(
        f"double *f{index}(int n, int steps, double *u, double *v, double *w) {{\n{part}\nreturn u;\n}}\n"
        for index, part in enumerate(parts))
    calls = "".join(
        f'fill(a); printf("%td\\n", f{index}(40, steps, a, a + gap, a + 100) - a); show(a);\n'
        for index in range(len(parts)))
    return (f"{PRELUDE}{HELPERS}{functions}int main(void) {{\nstatic double a[150];\n"
            "for (int steps = -1; steps < 12; steps++) for (int gap = 3; gap < 60; gap += 47) {\n"
            f"{calls}}}\n}}\n")


class Swaps(EndToEndTest):
    def tiled(self, parts, steps="L1 Diamond(8)"):
        source = text = program(parts)
        found = []
        for index, part in enumerate(parts):
            run = self.optimize(text, "--function", f"f{index}", "--apply", steps)
            text = run.text
            found += [part] * ("Diamond" in run.program(f"f{index}"))
        self.assert_same_results(source, text, *FLAGS, threads=(3,))
        return found

    def test_time_is_tiled_across_the_swap(self):
        self.assertEqual(self.tiled(TILED), TILED)

    def test_sweep_and_swap_in_helpers(self):
        parts = [f"{TIME} {{ relax(v, u, n); swap(&u, &v); }}"]
        self.assertEqual(self.tiled(parts, "L1 Inline Diamond(8)"), parts)

    def test_near_misses_are_kept(self):
        self.assertEqual(self.tiled(KEPT), [])
