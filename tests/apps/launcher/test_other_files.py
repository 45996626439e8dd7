"""Callees in other files of a project, under `loopgp cc -p`."""
import json

from tests.support.endtoend import TARGET, EndToEndTest
from tests.support.tools import CLANG

HEADER = """typedef struct { double x, y; int turns; } Point;
double wave(double x);
void spin(Point *point, double *out);
"""
CALLEES = """#include <math.h>
#include "shapes.h"
#define ROUNDS 20
static double gain = 0.5;
static double bend(double x) { return sqrt(x * x + gain); }
double wave(double x) {
  for (int k = 0; k < ROUNDS; k++) x = bend(x);
  return x;
}
void spin(Point *point, double *out) {
  point->x = wave(point->y) + point->turns;
  out[0] = point->x;
  out[1] = point->y;
}
"""
CALLER = r"""#include <stdio.h>
#include "shapes.h"
enum { N = 100000 };
static Point points[N];
static double pairs[2 * N + 1];
void kernel(int n, Point *p, double *out) {
  for (int i = 0; i < n; i++) spin(&p[i], out + 2 * i);
}
int main(void) {
  char line[200];
  double sum = 0;
  // loopgp off
  for (int i = 0; i < N; i++) points[i] = (Point){0, i % 91, i % 5};
  kernel(N, points, pairs);
  for (int i = 0; i < 2 * N + 1; i++) sum = sum * 0.99999 + pairs[i];
  printf("%a\n", sum);
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status))
    if (line[0] == 'T' && line[1] == 'h') fputs(line, stderr);
  // loopgp on
  return 0;
}
"""


class OtherFiles(EndToEndTest):
    def setUp(self):
        super().setUp()
        for name, text in ("shapes.h", HEADER), ("shapes.c", CALLEES), ("main.c", CALLER):
            self.write(name, text)
        entries = [{"directory": str(self.folder), "file": name, "command": f"gcc -O2 -c {name}"}
                   for name in ("main.c", "shapes.c")]
        self.write("build/compile_commands.json", json.dumps(entries))

    def launch(self, *words, cc="gcc"):
        return self.loopgp("cc", "-p", "build", "--cache-dir", "cache", "--evaluations", "20", *TARGET,
                           cc, "-O2", *words)

    def link_and_run(self, *flags, cc="gcc"):
        """Returns whether threads ran, after comparing the result with that of a plain build."""
        self.command(cc, "-O2", "-ffp-contract=off", *flags, "main.c", "shapes.c", "-o", "plain", "-lm")
        self.command(cc, "-fopenmp", "main.o", "shapes.o", "-o", "both", "-lm")
        done = self.command("./both", env={"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"})
        self.assertEqual(done.stdout, self.command("./plain").stdout)
        return int(done.stderr.split()[-1]) > 1

    def build_both(self, cc="gcc"):
        for name in "main.c", "shapes.c":
            self.launch("-DLOOPGP_ALWAYS", "-c", name, "-o", name[:-1] + "o", cc=cc)

    def test_the_loop_is_threaded(self):
        for cc in "gcc", CLANG:
            with self.subTest(cc):
                self.build_both(cc)
                self.assertTrue(self.link_and_run(cc=cc))

    def test_a_callee_that_changes_later_gets_the_original_loop(self):
        self.build_both()
        self.write("shapes.c", CALLEES.replace("out[1] = point->y;", "out[2] = out[0] + out[1] + out[2];"))
        self.launch("-c", "shapes.c", "-o", "shapes.o")
        self.assertFalse(self.link_and_run())

    def test_a_callee_that_is_compiled_without_loopgp_gets_the_original_loop(self):
        self.build_both()
        self.command("gcc", "-O2", "-ffp-contract=off", "-c", "shapes.c")
        self.assertFalse(self.link_and_run())

    def test_a_callee_that_the_compiler_reads_otherwise_gets_the_original_loop(self):
        only_for_gcc = "#ifndef __clang__\n  gain += 1e-9;\n#endif\n"
        self.write("shapes.c", CALLEES.replace("  out[1] =", only_for_gcc + "  out[1] ="))
        self.build_both()
        self.assertFalse(self.link_and_run())

    def test_the_cache_does_not_keep_an_old_summary(self):
        self.build_both()
        self.write("shapes.c", CALLEES.replace("ROUNDS 20", "ROUNDS 21"))
        self.build_both()
        self.assertTrue(self.link_and_run())

    def verdict(self):
        self.loopgp("analyze", "-p", "build", "main.c", "--function", "kernel", "--report", "r.json", *TARGET)
        return json.loads(self.read("r.json"))["functions"][0]["loops"][0]["verdict"]

    def test_state_and_hidden_layouts_keep_the_loop(self):
        self.assertEqual(self.verdict(), "parallel")
        for old, new in (("return x;", "return gain += x;"), ("static double gain", "double gain"),
                         ("static double gain", "static __thread double gain"),
                         ('#include "shapes.h"', "typedef struct { double y, x; int turns; } Point;")):
            with self.subTest(new):
                self.write("shapes.c", CALLEES.replace(old, new))
                self.assertEqual(self.verdict(), "kept")
