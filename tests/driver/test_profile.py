"""--profile-generate and --profile. Where a test needs times, it writes them into the recorded profile."""
import json
import subprocess

from tests.support.endtoend import PRELUDE, TARGET, EndToEndTest

KERNELS = """void scale(int n, int m, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[j * n + i] = a[j * n + i] * 0.5 + 1;
}
void clear(int n, int m, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[j * n + i] = 0;
}
void unused(int n, int m, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[j * n + i] += 2;
}
"""
MAIN = PRELUDE + """#include <stdlib.h>
void scale(int, int, double *), clear(int, int, double *);
static double a[1 << 19];
int main(int count, char **words) {
  int n = count > 2 ? atoi(words[1]) : 700, m = count > 2 ? atoi(words[2]) : 600;
  clear(n, m, a);
  for (int k = 0; k < 3; k++) scale(n, m, a);
  show(a);
  return 0;
}
"""
QUICK = ("--evaluations", "20")
USE = ("--profile", "loopgp.profile", *QUICK)
STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror")


class ProfileTest(EndToEndTest):
    def instrument(self, source, *flags, name="in.c"):
        self.write(name, source)
        self.loopgp(name, "--profile-generate", "-o", "probed.c", "--", *flags)
        return self.read("probed.c")

    def record(self, *arguments):
        self.write("main.c", MAIN)
        self.command(self.build(self.instrument(KERNELS), "probed", "main.c"), *arguments)

    def lines(self):
        return [json.loads(line) for line in self.read("loopgp.profile").splitlines()]

    def lines_of(self, function):
        return [line for line in self.lines() if line["function"] == function]

    def calls(self, function):
        return sum(line["calls"] for line in self.lines_of(function) if line["kind"] != "run")

    def sizes(self, function):
        return [dict(zip(line["names"], line["sizes"])) for line in self.lines_of(function)]

    def set_times(self, **seconds):
        lines = [{**line, "nanoseconds": int(seconds.get(line["function"], 0) * 1e9)}
                 for line in self.lines()]
        self.write("loopgp.profile", "".join(json.dumps(line) + "\n" for line in lines))

    @staticmethod
    def measured(run, function):
        return run.function(function)["loops"][0].get("profile")


class Recording(ProfileTest):
    def test_the_program_cannot_tell(self):
        source = """#include <errno.h>
#include <fenv.h>
#include <stdio.h>
struct grid { int rows; long *cells; };
static long cells[64];
static void bump(int n, int step, const struct grid *g) {
  int i, j;
  if (n >= 0)
    for (i = 0; i < n; i++)
      for (j = 0; j < g->rows / step; j++) cells[j] += i;
  else
    cells[0] = __LINE__;
}
static int find(const long *at, long wanted) {
  int k = 0;
  while (at[k] >= 0) { if (at[k] == wanted) return k; k++; }
  return -1;
}
static void twice(int n) {
  int i;
  for (i = 0; i < n; i++) { cells[i] += 1; }for (i = 0; i < n; i++) { cells[i] *= __LINE__; }
}
static void duff(int n) {
  switch (n % 2) { case 0: do { cells[1]++; /* FALLTHROUGH */ case 1: cells[2]++; } while ((n -= 2) > 0); }
}
int main(void) {
  struct grid g = {40, cells};
  errno = 77;
  bump(0, 0, NULL), bump(-1, 1, NULL), bump(5, 2, &g), twice(9), duff(5);
  cells[63] = -1;
  printf("%d %d %d ", errno, fetestexcept(FE_ALL_EXCEPT), __LINE__);
  printf("%d %ld %ld %ld\\n", find(cells, 10), cells[0], cells[2], cells[19]);
  return 3;
}
"""
        expected = self.command(self.build(source, "original"), status=3).stdout
        probed = self.instrument(source, "-std=c89")
        for cc, *flags in ("gcc", "-std=c89"), ("clang-19", "-std=c89"), ("gcc", "-xc++", "-fno-exceptions"):
            done = self.command(self.build(probed, "probed", *flags, *STRICT, cc=cc), status=3)
            self.assertEqual((done.stdout, done.stderr), (expected, ""))
        self.assertEqual([self.calls(name) for name in ("bump", "find", "twice")], [6, 3, 6])
        self.assertIn(5, [sizes.get("n") for sizes in self.sizes("bump")])

    def test_threads_children_and_other_processes_count_once(self):
        self.write("main.c", """#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
void scale(int, int, double *);
static void *work(void *nothing) {
  double a[64] = {0};
  for (int k = 0; k < 1000; k++) scale(1 + k % 8, 8, a);
  return nothing;
}
int main(void) {
  pthread_t threads[3];
  work(0);
  if (chdir("/")) return 1;
  if (!fork()) work(0), exit(0);
  if (!fork()) work(0), _exit(0);
  for (int t = 0; t < 3; t++) pthread_create(threads + t, 0, work, 0);
  for (int t = 0; t < 3; t++) pthread_join(threads[t], 0);
  wait(0), wait(0);
}
""")
        program = self.build(self.instrument(KERNELS), "probed", "main.c", "-pthread")
        runs = [subprocess.Popen([program], cwd=self.folder) for _ in range(4)]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        self.assertEqual(self.calls("scale"), 4 * 6000)

    def test_the_environment_names_the_file(self):
        self.record()
        self.command("./probed", env={"LOOPGP_PROFILE": "other"})
        self.assertEqual(self.calls("scale"), 3)
        run = self.optimize(KERNELS, *USE, "--profile", "other", "--function", "scale")
        self.assertEqual(self.measured(run, "scale")["calls"], 6)
        lost = self.command("./probed", env={"LOOPGP_PROFILE": "no/such"})
        self.assertIn("cannot write the profile", lost.stderr)

    def test_options_that_make_no_sense_are_refused(self):
        self.write("in.c", KERNELS)
        for words in ("-i", "in.c"), ("--tune", "in.c"), ("--restore", "in.c"):
            self.assertIn("--profile-generate", self.loopgp("--profile-generate", *words, status=2).stderr)
        self.assertEqual(self.read("in.c"), KERNELS)


class Using(ProfileTest):
    def test_cold_nests_stay_and_the_hot_one_is_rewritten(self):
        self.record()
        self.set_times(scale=2, clear=0.002)
        run = self.optimize(KERNELS, *USE)
        self.assertEqual(self.measured(run, "scale"),
                         {"calls": 3, "seconds": 2, "sizes": {"n": 700, "m": 600}})
        self.assertTrue(run.program("scale"))
        self.assertEqual(run.reasons("clear") + run.reasons("unused"), ["cold"] * 4)
        self.assertIn("it took 2 ms, only 0.1% of", run.messages)
        self.assertIn("it never ran", run.messages)
        self.assert_same_results(KERNELS, run.text, "main.c", "-O1", threads=(2,))

    def test_the_sizes_count_as_if_given_and_param_overrules_them(self):
        def cost(*options):
            run = self.optimize(KERNELS, "--function", "scale", "--apply", "L1", *options)
            return run.function("scale")["regions"][0]["cost_serial"]

        self.record("30", "20")
        self.assertEqual(cost(*USE), cost("--param", "n=30,m=20"))
        self.assertEqual(cost(*USE, "--param", "n=900"), cost("--param", "n=900,m=20"))
        self.assertNotEqual(cost(*USE), cost())

    def test_a_rewrite_for_recorded_sizes_is_right_at_others(self):
        self.record("100000", "3")
        self.set_times(scale=1, clear=1)
        self.assert_same_results(KERNELS, self.optimize(KERNELS, *USE).text, "main.c", "-O1", threads=(2,))

    def test_runs_merge_and_the_shape_with_most_time_wins(self):
        self.record("5000", "2")
        self.command("./probed", "2", "5000")
        self.command("./probed", "2", "5000")
        self.set_times(scale=1)
        run = self.optimize(KERNELS, *USE, "--function", "scale")
        self.assertEqual(self.measured(run, "scale"),
                         {"calls": 9, "seconds": 3, "sizes": {"n": 2, "m": 5000}})

    def test_tune_times_at_the_recorded_sizes(self):
        self.record("321", "123")
        self.set_times(scale=1)
        spy = '#!/bin/sh\nfor w; do case $w in *.c) cat "$w" >>"${0%/*}/seen";; esac; done\nexec gcc "$@"\n'
        self.write("spy", spy).chmod(0o755)
        self.write("runner", '#!/bin/sh\necho "$@" >>"${0%/*}/seen"\nexec "$@"\n').chmod(0o755)
        self.optimize(KERNELS, *USE, "--tune", "--candidates", "1", "--cc", self.folder / "spy",
                      "--runner", self.folder / "runner")
        self.assertRegex(self.read("seen"), r"(?s)\b321\b.*\b123\b")

    def test_analyze_ranks_by_time(self):
        self.record()
        self.set_times(scale=1, clear=3)
        rows = self.loopgp("analyze", "in.c", *TARGET, *USE).stdout.splitlines()
        self.assertRegex(rows[1], r"3 s +75.0% +'clear' L1, line 7: 1 call, n=700 m=600; ")
        self.assertRegex(rows[2], r"1 s +25.0% +'scale' L1, line 2: 3 calls")
        self.assertRegex(rows[3], r"'unused' L1, line 12: 0 calls; kept \[cold\]")

    def test_only_an_edit_to_a_nest_makes_its_record_stale(self):
        self.record()
        self.set_times(scale=1)
        moved = "// new\n" + KERNELS.replace("    for", "\tfor").replace("{\n", "{\n  while (!*a) a++;\n")
        run = self.optimize(moved, *USE, "--function", "unused")
        self.assertNotIn("stale", run.messages)
        self.assertEqual(run.reasons("unused")[1:], ["cold"] * 2)
        run = self.optimize(KERNELS.replace("+= 2", "+= 3"), *USE, "--function", "unused")
        self.assertRegex(run.messages, r"in.c:11:1: warning: .*'unused' have changed.*\[stale-profile\]")
        self.assertTrue(run.program("unused"))
        run = self.optimize(KERNELS, *USE, "--function", "unused", name="other.c")
        self.assertIn("[no-profile]", run.messages)

    def test_a_damaged_profile_is_refused_with_its_line(self):
        self.record()
        good = self.read("loopgp.profile")
        for text, message in [(good[:-9], "profile:3:1: the profile is damaged"),
                              ("junk\n" + good, "profile:1:1: the profile is damaged"),
                              (good.replace(":3,", ":-3,"), "profile:1:1: the profile is damaged"),
                              (good.replace("[700,600]", "[700]"), "profile:1:1: the profile is damaged"),
                              (good.replace('"loopgp_profile":1', '"loopgp_profile":9'), "is of version 9"),
                              ("", "record one with --profile-generate")]:
            self.write("loopgp.profile", text)
            self.assertIn(message, self.loopgp("in.c", *USE, status=2).stderr)


class Launcher(ProfileTest):
    def cc(self, *options):
        return self.loopgp("cc", "--cache-dir", "cache", *TARGET, *options,
                           "gcc", "-O1", "in.c", "main.c", "-o", "program").stderr

    def test_record_and_use_and_the_cache_sees_a_new_profile(self):
        self.write("in.c", KERNELS)
        self.write("main.c", MAIN)
        self.assertEqual(self.cc("--profile-generate"), "")
        expected = self.command("./program").stdout
        self.assertEqual((self.calls("scale"), self.calls("main")), (3, 1))
        self.set_times(scale=1)
        self.assertIn("rewrote 1 region [", self.cc(*USE))
        self.assertIn("rewrote 1 region (cached)", self.cc(*USE))
        self.set_times(scale=1, clear=1)
        self.assertIn("rewrote 2 regions [", self.cc(*USE))
        self.assertEqual(self.output_on(2, "./program"), expected)
        self.assertEqual(self.calls("scale"), 3)
