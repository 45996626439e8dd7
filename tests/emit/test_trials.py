"""A nest that is called often finds its fastest way, at a small cost, and only where the bits are the same.

No test here reads a real clock for its verdict: the run-time takes another through `loopgp_cycles`.
"""
import platform
import re
from collections import namedtuple
from pathlib import Path

from tests.support.endtoend import PRELUDE, EndToEndTest
from tests.support.tools import COMPILERS

HERE = Path(__file__).resolve().parent
HEADER = HERE.parents[1] / "emit" / "runtime" / "loopgp_runtime.h"
WARNINGS = ("-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror")
MILLION = 1000000

Use = namedtuple("Use", "team alone original percent")


def phase(calls, team, alone, original, stall=0, size=1000, pause=0):
    return f"{calls}:{size}:{team}:{alone}:{original}:{stall}:{pause}"


class Choices(EndToEndTest):
    def compile(self, *flags, cc="gcc"):
        self.command(cc, *flags, f'-DHEADER="{HEADER}"', HERE / "inputs" / "trials.c", "-o", "trials")

    def uses(self, expected, *phases):
        lines = self.command("./trials", expected, *phases).stdout.splitlines()
        return [Use(*map(int, line.split())) for line in lines]

    def test_the_choices(self):
        self.compile("-O1", "-ffp-contract=off", "-fsanitize=undefined", "-fno-sanitize-recover")
        with self.subTest("the first calls are no trials"):
            self.assertEqual(self.uses(MILLION, phase(2, 9 * MILLION, MILLION, MILLION))[0][:3], (2, 0, 0))
        for calls in (3, 40, 300, 8000, 100000):
            with self.subTest("an original that is 100 times slower", calls=calls):
                use, = self.uses(100 * MILLION, phase(calls, MILLION, 2 * MILLION, 100 * MILLION))
                self.assertLessEqual(use.percent, 103)
                self.assertEqual(use.original > 0, calls >= 8000)
        with self.subTest("a fast path that is slower than the original should be"):
            use, = self.uses(MILLION, phase(2000, 16 * MILLION, 16 * MILLION, MILLION))
            self.assertLessEqual(use.team + use.alone, 6)
        for expected in (0, 10 * MILLION):
            with self.subTest("a prediction that is missing or wrong", expected=expected):
                use, = self.uses(expected, phase(20000, 2 * MILLION, 3 * MILLION, MILLION))
                self.assertLessEqual(use.percent, 104)
        with self.subTest("two ways that are nearly alike leave room for a third"):
            use, = self.uses(0, phase(200, 9 * MILLION, 10 * MILLION, 5 * MILLION))
            self.assertGreater(use.original, 80)
        with self.subTest("a single thread that loses its core now and then"):
            use, = self.uses(MILLION, phase(5000, 1400000, 1400000, MILLION, pause=40 * MILLION))
            self.assertGreater(use.original, 4500)
        with self.subTest("cores that become busy, and free again"):
            idle = phase(100000, 50000, 90000, 200000)
            busy = phase(100000, 50000, 90000, 200000, 10 * MILLION)
            before, during, after = self.uses(200000, idle, busy, idle)
            self.assertGreater(min(before.team, during.alone), 95000)
            self.assertLessEqual(max(before.percent, during.percent), 104)
            self.assertGreater(after.team, 70000)
        with self.subTest("a stall at one shape spares the next its own"):
            _, other = self.uses(200000, phase(60, 50000, 90000, 200000, 10 * MILLION),
                                 phase(500, 50000, 90000, 200000, 10 * MILLION, size=64))
            self.assertEqual(other.team, 0)
        with self.subTest("many small calls earn a team"):
            small = dict(team=MILLION // 4, alone=MILLION // 2, original=MILLION, size=5)
            few, many = self.uses(MILLION, phase(10, **small), phase(1000, **small))
            self.assertEqual(few[:3], (0, 10, 0))
            self.assertGreater(many.team, 900)
            self.assertEqual(self.uses(30000, phase(9000, 5000, 10000, 30000, size=5))[0].team, 0)
        with self.subTest("each shape has its own way"):
            thin = phase(300, 3 * MILLION, 3 * MILLION, MILLION, size=3)
            square = phase(300, MILLION, 2 * MILLION, 4 * MILLION)
            *_, thin_use, square_use = self.uses(MILLION, thin, square, thin, square)
            self.assertGreater(min(thin_use.original, square_use.team), 290)
        with self.subTest("a process that was stopped"):
            usual = phase(2000, MILLION, 2 * MILLION, 30 * MILLION)
            *_, after = self.uses(30 * MILLION, usual, phase(1, 10**11, 10**11, 10**11), usual)
            self.assertLessEqual(after.percent, 110)
        with self.subTest("more shapes than there is room for"):
            sizes = [phase(200, 3 * MILLION, 3 * MILLION, MILLION, size=2**k - 1) for k in range(1, 30)]
            self.assertTrue(all(use.original > 180 for use in self.uses(MILLION, *sizes, *sizes)))
        with self.subTest("bits that may differ"):
            self.assertEqual(self.uses(-1, phase(500, 9 * MILLION, MILLION, MILLION))[0].team, 500)

    def test_only_builds_that_keep_the_bits_make_trials(self):
        strict = "-O3 -march=native -ffp-contract=off"
        loose = ["-Ofast"] + [f"{strict} {flags}" for flags in (
            "-ffast-math", "-fassociative-math -fno-signed-zeros -fno-trapping-math", "-freciprocal-math",
            "-fno-signed-zeros", "-ffinite-math-only", "-DLOOPGP_ALWAYS", "-DLOOPGP_NO_TRIALS")]
        if re.search(r"\b(fma|asimd)\b", Path("/proc/cpuinfo").read_text()):
            loose += ["-O3 -march=native", "-O2", "-O2 -march=native -ffp-contract=fast"]
        for cc in COMPILERS:
            for flags in (strict, "-O0 -ffp-contract=off", *loose):
                with self.subTest(cc=cc, flags=flags):
                    self.compile(*flags.split(), cc=cc)
                    use, = self.uses(MILLION, phase(50, 9 * MILLION, MILLION, MILLION))
                    self.assertEqual(use.team == 50, flags in loose)


SCALE = """void scale(int n, int m, double *a, const double *b) {
  int i, j;
  for (j = 0; j < m; j++)
    for (i = 0; i < n; i++) a[i * m + j] = a[i * m + j] / 3 + b[j];
}
"""
CALLER = """static double x[4][1000 * 1000], y[1000];
void (*volatile run)(int, int, double *, const double *) = scale;
int main(void) {
  int call, k;
  fill(x), fill(y);
  for (k = 0; k < 4; k++)
    for (call = 0; call < 20; call++) run(call % 5 ? 1000 : 1, call % 5 ? 1000 : 2, x[k], y);
  show(x);
  return 0;
}
"""
# Each call seems to take longer than the one before, so every way gets its turn.
CLOCK = "static __thread long now;\n#define loopgp_cycles() (now += now / 16 + 1000000000)\n"
SLOWING = "-includeclock.h"
TRACE = {"LOOPGP_TRACE": "1", "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
TRACE_LINE = re.compile(r"^loopgp: \w+\.c:\d+: scale: (.*): (\d+) calls?, \d+\.\d{3} ms(.*)", re.M)
STEPS = ("--apply", "L1 Interchange", "--min-work", "auto")


class Rewrites(EndToEndTest):
    def rewritten(self, source, *options):
        self.write("clock.h", CLOCK)
        return self.optimize(source, "--function", "scale", *STEPS, *options).text

    def trace(self, program):
        done = self.command(program, env=TRACE)
        found = TRACE_LINE.findall(done.stderr)
        self.assertEqual(len(found), len(done.stderr.splitlines()), done.stderr)
        return done.stdout, {what: (int(calls), remark) for what, calls, remark in found}

    def test_all_ways_give_the_same_bits_and_are_traced(self):
        source = PRELUDE + SCALE + CALLER
        text = self.rewritten(source)
        expected = self.command(self.build(source, "original")).stdout
        for cc in COMPILERS:
            program = self.build(text, "timed", "-fopenmp", SLOWING, cc=cc)
            output, ways = self.trace(program)
            self.assertEqual(output, expected)
            self.assertEqual(ways.pop("original, as the guard failed"), (16, ""))
            self.assertEqual(set(ways), {f"sizes 1000 1000: {way}" for way in
                                         ("fast path on 2 threads", "fast path on 1 thread", "original")})
            self.assertEqual(sum(calls for calls, _ in ways.values()), 64)
            self.assertEqual([remark for _, remark in ways.values() if remark], [" (chosen)"])
            self.assertEqual(self.command(program).stderr, "")
        self.assertEqual(self.loopgp("out.c", "--restore", "-q").stdout, source)

    def test_callers_on_several_threads(self):
        source = PRELUDE + SCALE + CALLER.replace("int main(void) {", """#include <pthread.h>
static void *work(void *a) {
  for (int call = 0; call < 15; call++) run(300, 1000, a, y);
  return 0;
}
int main(void) {
  pthread_t threads[4];
  for (int t = 0; t < 4; t++) pthread_create(threads + t, 0, work, x[t]);
  for (int t = 0; t < 4; t++) pthread_join(threads[t], 0);""").replace("call < 20", "call < 1")
        program = self.build(self.rewritten(source), "timed", "-fsanitize=thread", SLOWING)
        expected = self.command(self.build(source, "original")).stdout
        for trace in "01":
            done = self.command("setarch", "-R", program, env={"LOOPGP_TRACE": trace})
            self.assertEqual(done.stdout, expected)

    def test_where_the_bits_may_differ_sizes_decide(self):
        for before, options in (("", ("--reassociate",)), ("#pragma STDC FP_CONTRACT ON\n", ()),
                                ('#define HOT __attribute__((optimize("Ofast")))\n', ())):
            with self.subTest(before):
                text = self.rewritten(PRELUDE + before + SCALE + CALLER, *options)
                _, ways = self.trace(self.build(text, "timed", "-fopenmp", SLOWING))
                team = ways["sizes 1000 1000: fast path on 2 threads"]
                self.assertEqual(team, (64, " (chosen by size alone)"))

    def test_the_optimize_attributes_of_the_helpers_leave_the_trials_on(self):
        for options in ((), ("--runtime-header", "runtime.h")):
            half = self.rewritten(SCALE + SCALE.replace("scale", "other"), *options)
            text = self.optimize(half, "--function", "other", *STEPS, *options).text
            costs = re.findall(r"choose\(trial, (-?\d+)", text)
            self.assertEqual(len(costs), 2)
            self.assertNotIn("-1", costs)

    def test_without_trials_a_path_that_needs_its_team_waits_for_it(self):
        source = """void f(int n, const double *x, double *y) {
          for (int i = 0; i < n; i++) y[i] = __builtin_atan(x[i]);
        }"""
        text = self.optimize(source).text
        found = re.search(r"n >= (\S+) && \(n >= (\S+) \|\| loopgp_has_trials", text)
        first, team = map(float, found.groups())
        size = int(first + team) // 2
        main = f"double x[{size}], y[{size}]; int main(void) {{ f({size}, x, y); }}"
        for flags, is_refused in (((), False), (("-DLOOPGP_NO_TRIALS",), True)):
            done = self.command(self.build(text + main, "small", "-fopenmp", *flags), env=TRACE)
            self.assertEqual("as the guard failed" in done.stderr, is_refused, done.stderr)

    def test_its_variables_leave_those_of_the_file_aligned(self):
        text = self.rewritten(PRELUDE + SCALE + CALLER)
        for cc in COMPILERS:
            self.write("out.c", text)
            self.command(cc, "-O2", "-fopenmp", "-c", "out.c")
            symbols = [line.split() for line in self.command("nm", "-S", "out.o").stdout.splitlines()]
            sizes = {words[3]: int(words[1], 16) for words in symbols
                     if words[2:3] == ["b"] and "dice_" not in words[3]
                     and re.search("loopgp|nest_|known_", words[3])}
            self.assertGreaterEqual(len(sizes), 4)
            self.assertEqual([name for name, size in sizes.items() if size % 64], [])

    def test_no_warnings_in_any_language(self):
        for standard, languages in (("c89", ("-std=c89",)), ("c99", ("-std=c99", "-xc++"))):
            text = self.rewritten(SCALE, "--", f"-std={standard}")
            self.assertIn("LOOPGP_TRIAL(trial);" if standard == "c89" else "LOOPGP_TIMED(trial)", text)
            for cc in COMPILERS:
                for language in languages:
                    for flags in (("-O2", "-fopenmp"), ("-ffreestanding",)):
                        self.command(cc, language, *flags, *WARNINGS, "-c", "out.c")

    def test_a_function_with_a_target_of_its_own(self):
        target = "arch=haswell" if platform.machine() == "x86_64" else "arch=armv8.2-a"
        scale = SCALE.replace("j < m", "j < WIDTH").replace("i * m", "i * WIDTH + m")
        macro = "#ifndef WIDTH\n#define WIDTH 24\n#endif\n"
        text = self.rewritten(f'{macro}__attribute__((target("{target}"))) {scale}')
        self.assertIn("loopgp_is_like(WIDTH", text)
        self.assertIn("loopgp_choose(trial", text)
        for cc in COMPILERS:
            self.command(cc, "-O1", "-fopenmp", *WARNINGS, "-c", "out.c")

    def test_a_loop_inside_a_statement_counts_as_work(self):
        text = self.optimize("""void f(int n, int m, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    if (b[i] > a[i * m])
      for (int j = 0; j < m; j++) a[i * m + j] /= b[i];
}""", "--min-work", "auto", "--apply", "L1").text
        self.assertRegex(text, r"choose\(trial, 0, [1-9]\d{2,4}, \(double\)n \* m, 2,")

    def test_a_threshold_of_the_user_decides_alone(self):
        self.assertIn("loopgp_choose", self.optimize(SCALE).text)
        for source, options in ((SCALE, ("--min-work", "100")), (SCALE, STEPS[:2]), ("inline " + SCALE, ())):
            text = self.optimize(source, *options).text
            self.assertIn("loopgp original", text)
            self.assertNotIn("loopgp_choose", text)
