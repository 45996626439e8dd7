"""--verify accepts right rewrites of many shapes of code, and catches wrong ones."""
import os
import re
import signal
import subprocess
import sys

from tests.support.endtoend import LOOPGP, EndToEndTest
from tests.support.tools import require

# Every region is rewritten, without a search. A quick compiler keeps the tests short.
EVERYWHERE = ("--verify", "--apply", "", "--min-work", "2000")
QUICK = ("--", "-O1")

SHAPES = r"""
#include "sizes.h"
extern double gain;
extern void report(double);
typedef struct { int rows, columns, pitch; float *cells; } Sheet;
static float table[WIDTH][WIDTH];
static double square(double x) { return gain * x * x; }

void fields(const Sheet *from, Sheet *to) {
  for (int r = 0; r < to->rows; r++)
    for (int c = 0; c < to->columns; c++) to->cells[r * to->pitch + c] += from->cells[r * from->pitch + c];
}
void lengths(int n, int m, double a[n][m], const double *x) {
  typedef double real;
  enum { SECOND = 1 };
  const real weights[2] = {0.25, 0.75};
  report(x[0]);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] = (real)weights[SECOND] * square(a[i][j]) + x[j];
  report(a[0][0]);
}
void fixed(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) table[i][j] = table[i][j] * 3 + 1;
}
void rows(int n, double **out, double **in) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i][j] += in[j][i];
}
void sparse(int n, const int *first, const int *column, const double *x, double *restrict y) {
  for (int i = 0; i < n; i++)
    for (int k = first[i]; k < first[i + 1]; k++) y[i] += x[column[k]];
}
struct series { int length; double values[]; };
static double memory[WIDTH];
void flexible(struct series *s) {
  for (int i = 0; i < s->length; i++) s->values[i] += memory[3];
}
void walk(float *out, const float *in, const float *end) {
  while (in < end) *out++ = 2 * *in++;
}
"""

SCALE = """
long scale(int n, double *a, const double *b, const int *c) {
  long total = 0;
  for (int i = 0; i < n; i++) {
    a[i] = 3 * b[i];
    total += c[i];
  }
  return total;
}
"""

PICKY = """
#include <assert.h>
void halve(int n, double *a, const int *tag) {
  for (int i = 0; i < n; i++) {
    assert(tag[i] == 1000 + i);
    a[i] /= 2;
  }
}
"""

PICKY_MAIN = """
int main(void) {
  static double a[500];
  static int tag[500];
  int i = 0;
  again: a[i] = i, tag[i] = 1000 + i;
  if (++i < 500) goto again;
  halve(500, a, tag);
  return 0;
}
"""

TWICE_MAIN = PICKY_MAIN.replace("return 0;", "BETWEEN; halve(499, a, tag); return 0;")

# A compiler that edits the harness's program first, as if loopgp had written it wrongly.
SABOTEUR = """
import os, re, sys
pattern, replacement, *arguments = sys.argv[1:]
for path in arguments:
    if path.endswith("/program.c"):
        text = open(path).read()
        open(path, "w").write(re.sub(pattern, replacement, text))
os.execvp("gcc", ["gcc", *arguments])
"""
FAST_PATH = r"loopgp_fast_path[(][)];"


def checks(run):
    return {function["name"]: region["verification"] for function in run.report["functions"]
            for region in function["regions"] if region["rewritten"]}


class VerifyTest(EndToEndTest):
    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.environment = {"TMPDIR": str(self.scratch)}

    def verify(self, source, *options, status, env=None):
        self.write("in.c", source)
        return self.loopgp("in.c", "-o", "out.c", "--threads", "4", *options, status=status,
                           env={**self.environment, **(env or {})})

    def sabotage(self, source, pattern, replacement, *options, status=3, env=None):
        compiler = f"{sys.executable} -S {self.write('cc.py', SABOTEUR)} '{pattern}' '{replacement}'"
        done = self.verify(source, *(options or EVERYWHERE), "--cc", compiler, *QUICK, status=status, env=env)
        self.assertEqual((self.folder / "out.c").exists(), status == 0)
        return done.stderr


class RightRewrites(VerifyTest):
    def test_regions_of_many_shapes_pass_without_a_main(self):
        self.write("sizes.h", "#define WIDTH 20\n")
        run = self.optimize(SHAPES, *EVERYWHERE, *QUICK)
        found = checks(run)
        self.assertEqual(sorted(found), "fields fixed flexible lengths rows sparse walk".split())
        for name, check in found.items():
            self.assertEqual((check["status"], check["in_place"]), ("passed", False), name)
            # The array of `fixed` is too small for the threshold, and larger cases must be dropped.
            self.assertEqual(check["fast_cases_as_written"] > 0, name != "fixed", name)
            self.assertEqual(check["overlap_cases"] > 0, name in ("fields", "lengths", "rows", "walk"), name)
        self.assertEqual(run.messages.count("[verified]"), len(found))
        self.assertIn("only with the work threshold removed", run.messages)

    def test_a_reordered_sum_passes_within_the_tolerance(self):
        source = "double sum(int n, double *a) {\n double s = 0;\n for (int i = 0; i < n; i++) s += a[i];\n"
        source += " return s;\n}\n"
        check = checks(self.optimize(source, *EVERYWHERE, "--reassociate", *QUICK))["sum"]
        self.assertEqual((check["status"], check["tolerant"]), ("passed", True))
        (self.folder / "out.c").unlink()
        messages = self.sabotage(source, FAST_PATH, r"\g<0> s += 1e-5;", *EVERYWHERE, "--reassociate")
        self.assertIn("'s' holds", messages)

    def test_data_that_cannot_be_invented_comes_from_main(self):
        check = checks(self.optimize(PICKY + PICKY_MAIN, *EVERYWHERE, *QUICK))["halve"]
        self.assertEqual((check["status"], check["in_place"], check["fast_cases"]), ("passed", True, 1))

    def test_without_a_main_it_stays_unverified(self):
        run = self.optimize(PICKY, *EVERYWHERE, *QUICK)
        self.assertEqual(checks(run)["halve"]["status"], "unverified")
        self.assertIn("[unverified]", run.messages)
        self.assertNotIn("[verified]", run.messages)

    def test_another_target_through_a_runner(self):
        require("aarch64-linux-gnu-gcc", "qemu-aarch64")
        run = self.optimize(SCALE, *EVERYWHERE, "--cc", "aarch64-linux-gnu-gcc", "--runner",
                            "qemu-aarch64 -L /usr/aarch64-linux-gnu", *QUICK)
        self.assertEqual(checks(run)["scale"]["status"], "passed")


class WrongRewrites(VerifyTest):
    def test_a_fault_just_past_a_tile_leaves_a_reproducer(self):
        messages = self.sabotage(SCALE, FAST_PATH, r"\g<0> if (n == 49) a[n] = 0;", "--verify", "--apply",
                                 "L1 Tile(48)")
        self.assertRegex(messages, r"in.c:4:3: error: .*with n = 49: 'a' holds 0 instead of .* at byte 392")
        script = re.search(r"run: sh (\S+)", messages).group(1)
        self.assertEqual([str(path / "run.sh") for path in self.scratch.iterdir()], [script])
        self.assertIn("differs", self.command("sh", script).stdout)

    def test_a_scalar_that_lives_on(self):
        self.assertIn("'total' holds", self.sabotage(SCALE, FAST_PATH, r"\g<0> total++;"))

    def test_a_fault_that_needs_threads(self):
        fault = r"\g<0> int omp_get_thread_num(void);\n#pragma omp parallel\n"
        fault += "if (omp_get_thread_num() == 2) total++;"
        self.assertIn("(3 threads", self.sabotage(SCALE, FAST_PATH, fault, env={"OMP_THREAD_LIMIT": "1"}))

    def test_a_fault_in_a_statement_that_needs_certain_sizes(self):
        for condition in ("mode == 42", "mode < -700"):
            source = SCALE.replace("int n,", "int n, int mode,")
            source = source.replace("total +=", f"if ({condition}) total +=")
            self.assertIn("'total' holds", self.sabotage(source, FAST_PATH, rf"\g<0> total += {condition};"))

    def test_a_fault_that_needs_overlap(self):
        messages = self.sabotage(SCALE, r"(?m)^ .*loopgp begin", r"total += a == b + 1;\n\g<0>")
        self.assertIn("bytes after", messages)

    def test_text_without_a_guard_is_checked_as_it_is_written(self):
        source = "static int a[40];\nvoid f(void) {\n  int i;\n  for (i = 0; i < 40; i++) a[i] += i;\n}\n"
        messages = self.sabotage(source, r"for [(]i = 39;", r"a[3]++; \g<0>", "--verify", "--model", "size",
                                 "--apply", "L1 Reverse")
        self.assertIn("'a' holds", messages)

    def test_a_member_of_a_union_where_another_has_padding(self):
        source = "union cell { struct { char tag; double real; } boxed; int words[4]; };\n"
        source += "void f(int n, union cell *c) {\n  for (int i = 0; i < n; i++) c[i].words[0] += i;\n}\n"
        self.assertIn("at byte 4", self.sabotage(source, FAST_PATH, r"\g<0> c->words[1]++;"))

    def test_a_stray_read(self):
        fault = r"\g<0> (void)*(volatile double *)(b + 500000);"
        self.assertIn("out of bounds", self.sabotage(SCALE, FAST_PATH, fault))

    def test_a_fault_in_place(self):
        messages = self.sabotage(PICKY + PICKY_MAIN, r"while \(loopgp_again", r"while (a[7]++, loopgp_again")
        self.assertIn("on main's data: 'a' holds 4.5 instead of 3.5 at byte 56", messages)

    def test_a_crash_in_place_after_a_call_that_agreed(self):
        source = PICKY + TWICE_MAIN.replace("BETWEEN", "")
        messages = self.sabotage(source, FAST_PATH, r"\g<0> if (n == 499) __builtin_trap();")
        self.assertIn("on main's data: the program crashes", messages)

    def test_a_call_that_fails_in_the_original_too_is_no_verdict(self):
        run = self.optimize(PICKY + TWICE_MAIN.replace("BETWEEN", "tag[5] = 0"), *EVERYWHERE, *QUICK)
        self.assertEqual(checks(run)["halve"]["status"], "unverified")

    def test_a_fault_in_place_after_main_has_silenced_its_errors(self):
        quiet = TWICE_MAIN.replace("BETWEEN", 'freopen("log", "w", stderr)')
        messages = self.sabotage("#include <stdio.h>" + PICKY + quiet, r"while \(loopgp_again",
                                 r"while (a[7] += n == 499, loopgp_again")
        self.assertIn("on main's data: 'a' holds", messages)

    def test_cases_that_could_not_be_compared_are_counted(self):
        messages = self.sabotage(SCALE, r"(?s)loopgp_probe_0_0.*?(?=for [(])",
                                 r"\g<0> if (n == 16) __builtin_trap();", status=0)
        self.assertRegex(messages, r"verified: .*; 1 more could not be finished")

    def test_a_compiler_that_spoils_the_original_is_named(self):
        messages = self.sabotage(SCALE, r"(?s)(loopgp_probe_0_0.*?)3 \* b", r"\g<1>4 * b")
        self.assertIn("the compiler is at fault", messages)


class BrokenTools(VerifyTest):
    def assert_nothing_left(self):
        self.assertFalse((self.folder / "out.c").exists())
        self.assertEqual(list(self.scratch.iterdir()), [])

    def assert_error(self, words, *options, env=None):
        self.assertIn(words, self.verify(SCALE, *EVERYWHERE, *options, *QUICK, status=1, env=env).stderr)
        self.assert_nothing_left()

    def test_a_missing_compiler(self):
        self.assert_error("cannot run 'no-such-cc'", "--cc", "no-such-cc")

    def test_a_compiler_that_rejects_everything(self):
        self.assert_error("even the original does not compile", "--cc", "false")

    def test_a_missing_runner(self):
        self.assert_error("cannot run 'no-such-runner'", "--runner", "no-such-runner")

    def test_a_hanging_compiler(self):
        self.assert_error("did not finish within 0.2 s", "--cc", "sh -c 'sleep 600'",
                          env={"LOOPGP_COMPILE_SECONDS": "0.2"})

    def test_an_interrupt_leaves_nothing(self):
        self.write("in.c", SCALE)
        os.mkfifo(self.folder / "alive")
        words = [LOOPGP, "in.c", "-o", "out.c", *EVERYWHERE, "--cc", "sh -c 'sleep 600 >alive'"]
        with subprocess.Popen(words, cwd=self.folder, env={**os.environ, **self.environment},
                              stderr=subprocess.PIPE,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            with open(self.folder / "alive") as alive:
                process.send_signal(signal.SIGINT)
                self.assertEqual(alive.read(), "")  # ends when the compiler has
            process.stderr.read()
        self.assert_nothing_left()


class FaultsFound(VerifyTest):
    def test_a_wavefront_does_not_split_the_life_of_an_expanded_temporary(self):
        source = """
void relax(int n, double (*a)[4096]) {
  for (int i = 1; i < n; i++) {
    double sum = a[i][0];
    for (int j = 1; j < n; j++) {
      sum += a[i - 1][j];
      a[i][j] = sum / 2;
    }
  }
}
"""
        run = self.optimize(source, "--verify", "--apply", "L1 Expand Tile(16,16)",
                            "--param", "n=4000", *QUICK)
        self.assertEqual(checks(run)["relax"]["status"], "passed")
