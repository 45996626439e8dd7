"""The run-time header compiles anywhere, and a program cannot notice its threads."""
import re
import shutil
from pathlib import Path

from tests.support.endtoend import EndToEndTest
from tests.support.tools import require

HERE = Path(__file__).resolve().parent
HEADER = HERE.parents[1] / "emit" / "runtime" / "loopgp_runtime.h"
PROCESS = HERE / "inputs" / "process.c"
COMPILERS = ("gcc", "clang-19")
STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Wundef", "-pedantic", "-Werror")
APPLY = ("--model", "steps", "--apply", "")
ERRORS = "3:kept:none 3:EDOM:invalid 3:kept:none 3:ERANGE:zero 3:kept:none"

KERNEL = f"""#include "{HEADER}"
double log(double);
int NAME(double *out, const double *in, double stack_bytes) {{
  const int threads = loopgp_threads(1, stack_bytes);
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int i = 0; i < 60; i++) out[i] = log(in[i]) / 3;
  loopgp_join(threads);
  return threads;
}}
"""

EVERY_HELPER = f"""#define bytes !
#define size !
extern int threads, error, k;
#include "{HEADER}"
#include "{HEADER}"
#define N 12
#if LOOPGP_FAST
LOOPGP_OUTLINED int fill(double *loopgp_restrict a, const double *b) {{
  const int team = loopgp_threads(loopgp_pays(*b > 0), 0);
  void *const first = loopgp_allocate(8.0 * loopgp_most_threads());
  void *const second = loopgp_allocate_more(first, 8);
  loopgp_area areas[2];
  int i;
  LOOPGP_QUIET_BEGIN
#pragma omp parallel for num_threads(team)
  for (i = 0; i < N; i++) a[i] = loopgp_quotient(b[i], 2) + loopgp_thread();
  LOOPGP_QUIET_END
  loopgp_join(team);
  loopgp_release(second);
  loopgp_note_area(areas, a, 0, 8);
  return loopgp_is_apart(areas, 1, b, 0, 8) && loopgp_are_apart(areas, areas + 1, 1) &&
         loopgp_disjoint(a, 0, 8, b, 0, 8) && loopgp_is_like(N, 1) && loopgp_same_text((N), (12));
}}
int use(double *a, const double *b) {{ return fill(a, b); }}
#endif
int other;
"""

# Stands for the files of /proc and /sys.
FAKE_FOPEN = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
FILE *fopen(const char *path, const char *mode) {
  FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
  return real(path + !!strstr(path, "cgroup"), mode);
}
"""


class Threads(EndToEndTest):
    def link(self, cc, *more):
        self.write("kernel.c", KERNEL)
        for name in ("logs", "other_logs"):
            self.command(cc, "-O2", "-fopenmp", f"-DNAME={name}", "-c", "kernel.c", "-o", f"{name}.o",
                         *[flag for flag in more if flag.startswith("-f")])
        self.command(cc, "-fopenmp", "-frounding-math", "-w", PROCESS, "logs.o", "other_logs.o", *more, "-lm",
                     "-o", "process")

    def sees(self, trial, before="", runner="", **env):
        env = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", **env}
        script = f"ulimit -S -s 8192\n{before}\nexec {runner} ./process {trial}"
        return self.command("bash", "-c", script, env=env).stdout.strip()

    def assert_unnoticed(self, runner=""):
        self.assertEqual(self.sees("signals", runner=runner), "3 0 1")
        self.assertEqual(self.sees("modes", runner=runner), "3 3 3 0")

    def test_the_process_cannot_tell(self):
        for cc in COMPILERS:
            with self.subTest(cc):
                self.link(cc)
                self.assert_unnoticed()
                self.assertEqual(self.sees("errors"), ERRORS)
                self.assertEqual(self.sees("errors", OMP_NUM_THREADS="1"), ERRORS.replace("3:", "1:"))
                self.assertEqual(self.sees("forks", KMP_AFFINITY="disabled"), "3 3 1 1")
                self.assertEqual(self.sees("forks"), "3 3 1 1")
                self.assertEqual(self.sees("forks_after_own_team"), "1")
                self.assertEqual(self.sees("daemons"), "3 1 1")
                self.assertEqual(self.sees("first_calls"), "1 1 1 1 1 1")
                self.assertEqual(self.sees("timeouts"), "1 3")
                self.assertEqual(self.sees("interrupts"), "3 3 3")
                self.assertEqual(self.sees("least_stack"), "3")
                self.assertEqual(self.sees("late_limits"), "3 3 1 3")
                self.assertEqual(self.sees("traps"), "1 3")
                self.assertEqual(self.sees("exits"), "3 3 3 1")
                self.assertEqual(self.sees("callers"), "0 1")
                self.assertEqual(self.sees("stacks"), "3 3")
                self.assertEqual(self.sees("stacks", OMP_STACKSIZE="256K"), "3 1")
                self.assertEqual(self.sees("no_processes"), "1")
                self.assertEqual(self.sees("once", "ulimit -v 300000", OMP_NUM_THREADS="64"), "1")
                self.assertEqual(self.sees("once", OMP_THREAD_LIMIT="2", KMP_WARNINGS="0"), "2")
                self.assertEqual(self.sees("once", OMP_DYNAMIC="true"), "1")

    def test_a_handler_that_may_jump_leaves_no_worker_behind(self):
        for flags in ("-pie",), ("-no-pie",):
            self.link("gcc", "-DJUMPS", *flags)
            self.assertEqual(self.sees("interrupts"), "3 1 3")

    def test_aarch64(self):
        require("aarch64-linux-gnu-gcc", "qemu-aarch64")
        self.link("aarch64-linux-gnu-gcc")
        runner = "qemu-aarch64 -L /usr/aarch64-linux-gnu"
        self.assert_unnoticed(runner)
        # The flags arrive; for errno, see LOOPGP_WORKERS_KEEP_ERRNO.
        self.assertRegex(self.sees("errors", runner=runner), re.sub("EDOM|ERANGE", "[A-Za-z]+", ERRORS))

    def test_a_plugin_is_unloaded(self):
        self.write("kernel.c", KERNEL)
        self.command("gcc", "-O1", "-w", "-DHOST", PROCESS, "-lm", "-o", "process")
        for cc in COMPILERS:
            self.command(cc, "-fopenmp", "-DNAME=plugin_logs", "-fPIC", "-shared", "kernel.c", "-lm",
                         "-o", "plugin.so")
            self.assertEqual(self.sees("plugin", OMP_WAIT_POLICY="active", OMP_NUM_THREADS="2"), "2 2 2 0")
            self.assertEqual(self.sees("plugin_then_exit", runner="timeout -s KILL 20"), "3 3 3 0")

    def test_stubs_of_the_program(self):
        for name, value in (("thread_num", 0), ("num_threads", 1), ("max_threads", 1)):
            self.write("stub.c", f"int omp_get_{name}(void) {{ return {value}; }}\n")
            self.link("gcc", "stub.c")
            self.assertEqual(self.sees("once"), "1", name)

    def test_thread_sanitizer(self):
        self.link("gcc", "-fsanitize=thread")
        self.assertEqual(self.sees("once", "unset OMP_TOOL_LIBRARIES", "setarch -R"), "1")

    def test_cpu_quotas(self):
        self.write("fake.c", FAKE_FOPEN)
        self.write("eight.c", "int omp_get_max_threads(void) { return 8; }\n")
        self.link("gcc", "fake.c", "eight.c")
        version_1 = "3:cpuset:/x\n2:cpu,cpuacct:/not/mounted\n0::/\n"
        for groups, files, expected in (
                ("0::/a/b\n", {"a/b/cpu.max": "max 100000"}, "8"),
                ("0::/a/b\n", {"a/b/cpu.max": "500000 100000", "a/cpu.max": "125000 50000"}, "2"),
                ("0::/\n", {"cpu.max": "50000 100000"}, "1"),
                (version_1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, "8"),
                (version_1, {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, "4")):
            shutil.rmtree(self.folder / "sys", ignore_errors=True)
            self.write("proc/self/cgroup", groups)
            for name, text in files.items():
                self.write(f"sys/fs/cgroup/{name}", text + "\n")
            self.assertEqual(self.sees("once", "unset OMP_NUM_THREADS"), expected, files)
            self.assertEqual(self.sees("once", OMP_NUM_THREADS="8"), "8")


class Compiles(EndToEndTest):
    def test_every_language_and_mode(self):
        self.write("all.c", EVERY_HELPER)
        for cc in COMPILERS:
            for flags in ("-std=c89", "-std=c89 -O2 -fopenmp", "-xc++ -std=c++98", "-xc++ -fopenmp",
                          "-fopenmp -DLOOPGP_NEVER", "-fopenmp -U_OPENMP -DLOOPGP_OPENMP -DLOOPGP_ALWAYS"):
                self.command(cc, *STRICT, *flags.split(), "-c", "all.c")
                symbols = self.command("nm", "all.o").stdout
                has_threads = "openmp" in flags and "NEVER" not in flags
                self.assertEqual("pthread_sigmask" in symbols, has_threads, flags)

    def test_beside_a_block_of_version_0_1(self):
        self.write("all.c", EVERY_HELPER.replace("#define N 12", "#undef N\n#define N 12") +
                   "#undef N\n#undef bytes\n#undef size\n")
        marked = HERE.parent / "released" / "inputs" / "marked.c"
        for first, second in ((marked, "all.c"), ("all.c", marked)):
            self.write("both.c", f'#include "{first}"\n#include "{second}"\n')
            self.command("gcc", "-Wall", "-Wextra", "-Werror", "-fopenmp", "-c", "both.c")

    def test_freestanding_needs_no_library(self):
        self.write("all.c", EVERY_HELPER)
        for cc in COMPILERS:
            for level in ("-O0", "-O2"):
                self.command(cc, *STRICT, level, "-ffreestanding", "-c", "all.c")
                self.assertNotRegex(self.command("nm", "-u", "all.o").stdout, r"alloc|errno|free|str")

    def test_the_files_own_unknown_pragmas_still_warn(self):
        self.write("all.c", EVERY_HELPER + "#pragma mine\n")
        messages = self.command("gcc", "-Wall", "-c", "all.c").stderr
        self.assertEqual(re.findall(r"ignoring .#pragma (\w+)", messages), ["mine"])


def function(name, rows=False):
    body = "for (int j = 0; j < n; j++) c[i][j] += b[j];" if rows else "a[i] += b[i];"
    return (f"void {name}(int n, double *a, const double *b, double **c) {{\n  (void)a, (void)c;\n"
            f"  __asm__(\"\");\n  for (int i = 0; i < n; i++) {body}\n}}\n")


class Blocks(EndToEndTest):
    def assert_one_block(self, text, source, *settings):
        self.assertEqual(text.count("loopgp begin helpers"), 1, text)
        for flags in settings:
            self.command("gcc", *STRICT, "-fopenmp", "-c", *flags, "out.c")
        self.assertEqual(self.loopgp("out.c", "--restore", "-q").stdout, source)

    def test_only_what_is_used(self):
        text = self.optimize(function("f"), *APPLY).text
        self.assertNotIn("malloc", text)
        self.assertIn("malloc", self.optimize(function("f", rows=True), *APPLY).text)

    def test_functions_under_different_conditions(self):
        source = f"#ifndef A\n{function('f')}#endif\n#ifndef B\n{function('g', rows=True)}#endif\n"
        self.assert_one_block(self.optimize(source, *APPLY).text, source, ["-DA"], ["-DB"])

    def test_a_later_run_moves_and_extends_the_block(self):
        source = f"int n_;\n#ifndef A\n{function('f', rows=True)}#endif\n#ifndef B\n{function('g')}#endif\n"
        for first in "fg":
            for more in ((), ("--line-directives",)):
                half = self.optimize(source, *APPLY, *more, "--function", first).text
                self.assert_one_block(self.optimize(half, *APPLY, *more).text, source, ["-DA"], ["-DB"])

    def test_a_later_run_may_change_to_the_header(self):
        source = function("f") + function("g")
        half = self.optimize(source, *APPLY, "--function", "f").text
        text = self.optimize(half, *APPLY, "--runtime-header", "runtime.h").text
        self.assertEqual(re.findall(r"#define (\w+)", text), ["LOOPGP_RUNTIME_WANTED"])
        header = self.read("runtime.h")
        self.assertNotIn("#include", header)
        written, tested = (self.command("gcc", "-E", "-P", "-dD", "-fopenmp", path).stdout.split()
                           for path in ("runtime.h", HEADER))
        self.assertEqual(written, tested)
        self.assert_one_block(text, source, [])
        self.write("runtime.h", re.sub(r"(VERSION \d+)", r"\g<1>0", header))
        self.assertIn("another version", self.command("gcc", "-c", "out.c", status=1).stderr)

    def test_names_that_the_file_has_taken(self):
        source = ("#define bytes_ !\nint loopgp_allocate, loopgp_offset, base_, loopgp_threads;\n" +
                  function("f", rows=True) + function("g"))
        half = self.optimize(source, *APPLY, "--function", "g").text
        self.assert_one_block(self.optimize(half, *APPLY).text, source, [])

    def test_two_outputs_in_one_translation_unit(self):
        self.write("f.h", self.optimize(function("f", rows=True), *APPLY).text)
        self.write("g.h", self.optimize("inline " + function("g", rows=True), *APPLY).text)
        self.write("both.c", '#include "g.h"\n#include "f.h"\n')
        self.command("gcc", *STRICT, "-fopenmp", "-c", "both.c")
