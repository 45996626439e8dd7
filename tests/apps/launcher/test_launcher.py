"""`loopgp cc`: single commands, the cache, and whole projects."""
import os
import platform
import shlex
import subprocess
import time
import unittest

from tests.support.endtoend import LOOPGP, PRELUDE, EndToEndTest

# No search, so that the tests are quick and do not depend on the model.
OPTIONS = ("--model", "steps", "--apply", "", "--target", "avx2")

KERNEL = """#include "scale.h"
void scale(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    out[i] = FACTOR * in[i] + in[i + 1];
}
"""
HEADER = "#define FACTOR 1.1\nvoid scale(int n, double *out, const double *in);\n"
MAIN = """#include "show.h"
#include "scale.h"
static double out[5000], in[5001];
int main(void) {
  fill(in);
  scale(5000, out, in);
  show(out);
  return 0;
}
"""

MAKEFILE = """CFLAGS = -O1 -Wall -Werror -MMD -MP
program: src/main.o libscale.a
\t$(CC) -o $@ src/main.o -L. -lscale
libscale.a: src/scale.o
\t$(AR) rcs $@ $^
check: program
\t./program | cmp - expected
clean:
\trm -f program libscale.a src/*.o
-include src/scale.d src/main.d
"""
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.21)
project(scale C)
add_library(scale SHARED src/scale.c)
add_executable(program src/main.c)
target_link_libraries(program scale)
enable_testing()
add_test(NAME same COMMAND sh -c "./program | cmp - ../expected")
"""


class LauncherTest(EndToEndTest):
    def setUp(self):
        super().setUp()
        for name, text in [("scale.c", KERNEL), ("scale.h", HEADER), ("main.c", MAIN), ("show.h", PRELUDE)]:
            self.write(f"src/{name}", text)
        (self.folder / "tmp").mkdir()
        self.env = {"LOOPGP_CACHE_DIR": str(self.folder / "cache"), "TMPDIR": str(self.folder / "tmp"),
                    "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}

    def tearDown(self):
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def cc(self, *words, options=(), **more):
        return self.loopgp("cc", *OPTIONS, *options, *words, env=self.env, **more)

    def output_of(self, program):
        return self.command(program, env=self.env).stdout

    def expected(self, *flags, cc="gcc"):
        self.command(cc, "-ffp-contract=off", "-w", *flags, "src/main.c", "src/scale.c", "-o", "plain")
        return self.output_of("./plain")

    def has_threads(self, path):
        symbols = self.command("nm", path).stdout
        return "GOMP_parallel" in symbols or "__kmpc_fork_call" in symbols

    def wrapper(self, refused):
        """A gcc that fails on arguments that match a shell pattern."""
        path = self.write("picky-gcc", f'#!/bin/sh\ncase "$*" in {refused}) echo no >&2; exit 1;; esac\n'
                                       'exec gcc "$@"\n')
        path.chmod(0o755)
        return path


class Commands(LauncherTest):
    def test_a_shared_library_has_threads_unless_its_callee_is_replaced(self):
        self.write("fill.c", """double table[1000000];
            double entry(int i) { return 1.0 / (i + 2); }
            void fill(void) { for (int i = 0; i < 1000000; i++) table[i] = entry(i); }\n""")
        self.write("user.c", """#include <stdio.h>
            extern double table[];
            void fill(void);
            #ifdef REPLACES
            double entry(int i) { static int calls; return calls++ + i; }
            #endif
            int main(void) { fill(), printf("%g\\n", table[999998]); }\n""")
        self.env["LOOPGP_TRACE"] = "1"
        for compiler in ["gcc", "clang-19 -fsemantic-interposition"]:
            self.cc(*compiler.split(), "-O2", "-Wall", "-Werror", "-fPIC", "-shared", "fill.c",
                    "-o", "fill.so", options=("--min-work", "auto"))
            for flag, value, way in ("KEEPS", "1e-06", "fast path"), ("REPLACES", "2e+06", "guard failed"):
                with self.subTest(compiler=compiler, flag=flag):
                    self.command("gcc", f"-D{flag}", "user.c", "./fill.so", "-o", "user")
                    run = self.command("./user", env=self.env)
                    self.assertEqual(run.stdout.strip(), value)
                    self.assertIn(way, run.stderr)

    def test_compiles_and_links_in_one_command(self):
        for compiler in ["gcc", "clang-19"]:
            with self.subTest(compiler):
                self.write("flags", "-O1 -Wall -Werror 'src/scale.c'")
                self.cc(compiler, "src/main.c", "@flags", "-o", "program")
                self.assertTrue(self.has_threads("program"))
                self.assertEqual(self.output_of("./program"), self.expected(cc=compiler))

    def test_other_kinds_of_link(self):
        expected = self.expected()
        for flags in [["-O1", "-flto"], ["-static"], ["-fopenmp"]]:
            with self.subTest(flags):
                self.cc("gcc", *flags, "src/main.c", "src/scale.c", "-o", "program")
                self.assertTrue(self.has_threads("program"))
                self.assertEqual(self.output_of("./program"), expected)
        self.cc("gcc", "-r", "src/main.c", "src/scale.c", "-o", "both.o")
        self.assertTrue(self.has_threads("both.o"))
        self.cc("gcc", "both.o", "-o", "program")
        self.assertEqual(self.output_of("./program"), expected)

    def test_an_unknown_option_keeps_its_value(self):
        self.write("src/scale.h", "#ifndef BIG\n#define BIG 1\n#endif\n" + HEADER.replace("1.1", "BIG"))
        self.cc("gcc", "src/main.c", "src/scale.c", "-o", "program", "--define-macro", "BIG=7")
        self.assertTrue(self.has_threads("program"))
        self.assertEqual(self.output_of("./program"), self.expected("-DBIG=7"))

    def test_default_outputs_of_several_sources(self):
        self.write("other.txt", KERNEL)
        self.write("src/main.c", '#include "show.h"\nint main(void) { return 0; }\n')
        done = self.cc("gcc", "-c", "src/main.c", "src/scale.c", "-Isrc", "-x", "c", "other.txt")
        self.assertEqual([self.has_threads(f"{name}.o") for name in ["main", "scale", "other"]],
                         [False, True, True])
        self.assertIn("CMAKE_C_LINKER_LAUNCHER", done.stderr)
        self.assertNotIn("main.c", done.stderr)

    def test_threadprivate_data_of_another_file_survives(self):
        self.write("src/own.c", """#include <omp.h>
#include <stdio.h>
static int own;
#pragma omp threadprivate(own)
__attribute__((constructor)) static void set(void) {
#pragma omp parallel num_threads(5)
  own = omp_get_thread_num();
}
__attribute__((destructor)) static void get(void) {
  int sum = 0;
#pragma omp parallel num_threads(5) reduction(+ : sum)
  sum += own;
  printf("%d", sum);
}
""")
        self.cc("gcc", "-fopenmp", "src/main.c", "src/scale.c", "src/own.c", "-o", "program")
        self.assertEqual(self.output_of("./program"), self.expected() + "10")

    def test_clang_spells_paths_as_it_would_have(self):
        self.write("where.h", "static const char *header(void) { return __FILE__; }\n")
        self.write("scale.h", HEADER)
        self.write("here.c", KERNEL + '#include "where.h"\n#include <stdio.h>\n'
                   'int main(void) { return printf("%s %s", __FILE__, header()) < 0; }\n')
        for words, expected in ((["here.c"], "here.c ./where.h"), (["./here.c"], "./here.c ./where.h"),
                                (["./here.c", "-ffile-prefix-map=/a=/b"], "here.c where.h")):
            self.cc("clang-19", *words, "-o", "here")
            self.assertTrue(self.has_threads("here"))
            self.assertEqual(self.output_of("./here"), expected)

    def test_everything_points_at_the_original(self):
        self.write("src/where.h", "static const char *header(void) { return __FILE__; }\n")
        self.write("src/scale.c", "\ufeff" + KERNEL + '#include "where.h"\n#include <stdio.h>\n'
                   "__attribute__((constructor)) static void tell(void) {\n  int unused;\n"
                   '  printf("%s %d %s %s\\n", __FILE__, __LINE__, __BASE_FILE__, header());\n}\n')
        for compiler, flags in [("gcc", []), ("gcc", ["-ffile-prefix-map=src=lib"]), ("clang-19", [])]:
            with self.subTest(compiler=compiler, flags=flags):
                words = [compiler, *flags, "-g", "-Wall", "-MD", "-c", "src/scale.c", "-o", "scale.o"]
                warnings = self.command(*words).stderr
                dependencies = self.read("scale.d")
                self.assertIn("src/scale.c:9:7: warning", warnings)
                self.assertEqual(self.cc(*words, options=["-q"]).stderr, warnings)
                self.assertEqual(self.read("scale.d"), dependencies)
                self.assertTrue(self.has_threads("scale.o"))
                self.assertNotIn("/loopgp-", self.read("scale.o").replace(str(self.folder), ""))
                table = self.command("objdump", "--dwarf=decodedline", "scale.o").stdout.splitlines()
                lines = {row.split()[1] for row in table if row.startswith("scale.c ")}
                self.assertLessEqual(lines - {"-", "0"}, {"2", "3", "4", "5", "8", "10", "11"})
                self.cc(compiler, "src/main.c", "scale.o", "-o", "program")
                self.assertEqual(self.output_of("./program"), self.expected(*flags, cc=compiler))

    def test_includes_find_the_same_files(self):
        """A header elsewhere must not start to see the source's neighbours."""
        self.write("src/scale.h", '#include "../common/up.h"\n#include "library.h"\n'
                   "void scale(int n, double *out, const double *in);\n")
        self.write("common/up.h", "#define FACTOR (2 * SETTING)\n")
        self.write("one/library.h", '#include "config.h"\n')
        self.write("two/config.h", "#define SETTING 3.5\n")
        self.write("src/config.h", "#define SETTING 100.0\n")
        self.cc("gcc", "-Ione", "-Itwo", "src/main.c", "src/scale.c", "-o", "program")
        self.assertTrue(self.has_threads("program"))
        self.assertEqual(self.output_of("./program"), self.expected("-Ione", "-Itwo"))
        self.assertEqual(self.read("src/scale.c"), KERNEL)

    def test_contraction_is_off_unless_chosen(self):
        self.write("fused.c", "double f(double a, double b, double c) { return a * b + c; }\n")
        for flags, is_fused in [([], False), (["-ffp-contract=fast"], True)]:
            self.cc("aarch64-linux-gnu-gcc", "-O2", *flags, "-S", "fused.c")
            self.assertEqual("fmadd" in self.read("fused.s"), is_fused)

    def test_a_cross_compiler_has_its_own_types(self):
        self.write("src/scale.c", KERNEL + '_Static_assert((char)-1 > 0, "char is unsigned");\n')
        self.assertIn("rewrote 1 region", self.cc("aarch64-linux-gnu-gcc", "-c", "src/scale.c").stderr)

    def assert_threads_and_same_results(self, *flags, cc="gcc"):
        self.cc(cc, *flags, "src/main.c", "src/scale.c", "-o", "program")
        self.assertTrue(self.has_threads("program"))
        self.assertEqual(self.output_of("./program"), self.expected(*flags, cc=cc))

    def test_the_file_sees_the_macros_of_the_command(self):
        self.write("src/scale.h", "#if defined _OPENMP || defined _REENTRANT != WANTED\n"
                   "#error\n#endif\n" + HEADER)
        for flags in [["-DWANTED=0"], ["-DWANTED=1", "-pthread"], ["-DWANTED=1", "-D_REENTRANT"]]:
            with self.subTest(flags):
                self.assert_threads_and_same_results(*flags)

    def test_dormant_directives_stay_off(self):
        self.write("src/scale.c", KERNEL + "#include <stdio.h>\n"
                   "__attribute__((constructor)) static void once(void) {\n"
                   "  # pragma /* two */ omp parallel \\\n    num_threads(2)\n"
                   '  printf("%d\\n", __LINE__);\n}\n')
        for compiler in ["gcc", "clang-19"]:
            with self.subTest(compiler):
                self.assert_threads_and_same_results(cc=compiler)

    def test_flags_reach_the_rewritten_file_as_they_reach_the_original(self):
        self.write("src/scale.c", KERNEL + "#include <stdio.h>\n"
                   "__attribute__((constructor)) static void tell(void) { puts(WORD __TIMESTAMP__); }\n")
        self.write("src/scale.h", '#ifndef WORD\n#define WORD "none"\n#endif\n' + HEADER)
        os.utime(self.folder / "src/scale.c", (0, 1e9))
        self.write("flags", "'-DWORD=\"a\\\\tb\"'")
        for flag in ["@flags", '-Wp,-MMD,scale.d,-DWORD="list"']:
            with self.subTest(flag):
                self.assert_threads_and_same_results(flag)

    def test_inputs_after_two_dashes(self):
        self.cc("clang-19", "-Werror", "-o", "program", "--", "src/main.c", "src/scale.c")
        self.assertTrue(self.has_threads("program"))

    def test_a_link_of_libraries_only(self):
        self.cc("gcc", "-c", "src/main.c", "src/scale.c")
        self.command("ar", "rcs", "liball.a", "main.o", "scale.o")
        for words in [["-L.", "-lall"], ["-Wl,liball.a"], ["-Xlinker", "liball.a"]]:
            self.cc("gcc", *words, "-o", "program")
            self.assertTrue(self.has_threads("program"))

    def test_a_link_gets_the_library_of_atomics(self):
        self.write("wide.c", "_Atomic long double sum;\nint main(void) { sum += 1; return 0; }\n")
        for flags in [[], ["-fopenmp"]]:
            self.cc("clang-19", *flags, "wide.c")

    def test_a_precompiled_header_as_cmake_names_it_to_clang(self):
        self.write("first.h", "#define EXTRA 2\n")
        self.write("src/scale.c", KERNEL.replace("FACTOR", "EXTRA"))
        self.command("clang-19", "-xc-header", "first.h", "-o", "first.h.pch")
        precompiled = ["-Xclang", "-include-pch", "-Xclang", "first.h.pch"]
        self.cc("clang-19", *precompiled, "-Xclang", "-include", "-Xclang", "first.h", "-c", "src/scale.c")
        self.assertTrue(self.has_threads("scale.o"))
        self.assertIn("name its text", self.cc("clang-19", *precompiled, "-c", "src/scale.c").stderr)

    def test_saved_assembly_is_that_of_the_object(self):
        self.cc("gcc", "-save-temps", "-c", "src/scale.c")
        self.assertIn("GOMP_parallel", self.read("scale.s"))
        self.assert_kept("-save-temps", "-save-temps")

    def test_objects_repeat_without_the_cache(self):
        for words in ["gcc -flto -frandom-seed=1", "clang-19 -flto=thin"]:
            objects = set()
            for cache in ["one", "two"]:
                done = self.cc(*words.split(), "-c", "src/scale.c", options=["--cache-dir", cache])
                self.assertIn("rewrote 1 region [", done.stderr)
                objects.add(self.read("scale.o"))
            self.assertEqual(len(objects), 1, words)

    def test_a_long_run_says_so(self):
        compiler = self.write("waiting-gcc", '#!/bin/sh\n[ "$1" != -dumpmachine ] || read -r _ < gate\n'
                                             'exec gcc "$@"\n')
        compiler.chmod(0o755)
        os.mkfifo(self.folder / "gate")
        with subprocess.Popen([LOOPGP, "cc", *OPTIONS, compiler, "-c", "src/scale.c"], cwd=self.folder,
                              env={**os.environ, **self.env}, stderr=subprocess.PIPE, text=True) as run:
            first = run.stderr.readline()
            self.write("gate", "go\n")
            self.assertIn("rewrote 1 region", run.stderr.read())
        self.assertRegex(first, r"^src/scale.c: note: loopgp is still .*\[progress]")

    def test_a_compiler_without_openmp(self):
        done = self.cc(self.wrapper("*-fopenmp*"), "src/main.c", "src/scale.c", "-o", "program")
        self.assertIn("cannot link with -fopenmp", done.stderr)
        self.assertEqual(self.output_of("./program"), self.expected())

    def test_a_program_without_threads_needs_no_runtime(self):
        self.write("empty.c", "int main(void) { return 0; }\n")
        self.assertEqual(self.cc("gcc", "empty.c").stderr, "")
        self.assertNotIn("gomp", self.command("objdump", "-p", "a.out").stdout)

    def test_the_original_is_compiled_with_a_note(self):
        nested = KERNEL + "int outer(void) { int inner(void) { return 1; } return inner(); }\n"
        for compiler, source in [("gcc", nested), (self.wrapper("*prefix-map*"), KERNEL),
                                 ("gcc --coverage", KERNEL)]:
            with self.subTest(compiler):
                self.write("src/scale.c", source)
                done = self.cc(*str(compiler).split(), "-c", "src/scale.c")
                self.assertRegex(done.stderr, r"^src/scale.c: note: compiled as it is: .*not-optimized]\n$")
                self.assertNotIn("error:", done.stderr)
                self.assertIn(" T scale", self.command("nm", "scale.o").stdout)
                self.assertFalse(self.has_threads("scale.o"))

    def assert_kept(self, why, *flags):
        done = self.cc("gcc", *flags, "src/main.c", "src/scale.c", "-o", "program")
        self.assertRegex(done.stderr, f"src/scale.c: note: compiled as it is: .*{why}")
        self.assertFalse(self.has_threads("program"))
        self.assertEqual(self.output_of("./program"), self.expected(*flags))

    def test_a_macro_that_the_compiler_defines_otherwise(self):
        choice = "#if {}\n#define NEXT(i) out[i ? i - 1 : 0]\n#else\n#define NEXT(i) in[i + 1]\n#endif\n"
        callee = "static inline double next(double *out, const double *in, int i) { return NEXT(i); }\n"
        for condition, flags in [("!__clang__", []), ("_OPENMP", ["-fopenmp"])]:
            for use in ["NEXT(i)", "OUTER(i)", "next(out, in, i)"]:
                with self.subTest(condition=condition, use=use):
                    self.write("src/scale.h",
                               HEADER + choice.format(condition) + "#define OUTER(i) NEXT(i)\n" + callee)
                    self.write("src/scale.c", KERNEL.replace("in[i + 1]", use))
                    self.cc("gcc", *flags, "src/main.c", "src/scale.c", "-o", "program")
                    self.assertEqual(self.output_of("./program"), self.expected(*flags))
        self.write("src/scale.h", HEADER + choice.format("!__clang__") + "#define AT( a,b )  a##n [ (b) ]\n")
        self.write("src/scale.c", KERNEL.replace("in[i + 1]", "AT(i, i + 1)"))
        self.assertIn("rewrote 1 region", self.cc("gcc", "-c", "src/scale.c").stderr)

    def test_a_nest_that_depends_on_its_place(self):
        self.write("src/scale.h", HEADER + "#define HERE (__LINE__ + 1)\n")
        for use in ["HERE", "__COUNTER__"]:
            self.write("src/scale.c", KERNEL.replace("FACTOR", use))
            self.cc("gcc", "src/main.c", "src/scale.c", "-o", "program")
            self.assertEqual(self.output_of("./program"), self.expected())

    def test_a_file_that_includes_itself(self):
        self.write("src/scale.c", '#ifndef AGAIN\n#define AGAIN\n#include "scale.c"\n#else\n'
                   f"{KERNEL}#endif\n")
        self.assert_kept("includes itself")

    def test_flags_that_rule_out_a_rewrite(self):
        for flags in [["-fsingle-precision-constant"], ["-frounding-math"], ["-g", "-gsplit-dwarf"]]:
            self.assert_kept(flags[-1], *flags)
        self.assertIn("rewrote", self.cc("gcc", "-g", "-gsplit-dwarf", "-c", "src/scale.c").stderr)

    @unittest.skipUnless(platform.machine() == "x86_64", "needs the x87")
    def test_excess_precision_rules_out_a_rewrite(self):
        self.assert_kept("excess precision", "-mfpmath=387")

    def test_a_build_with_a_profile(self):
        self.cc("gcc", "-O1", "-fprofile-generate", "-c", "src/scale.c")
        self.cc("gcc", "-fprofile-generate", "src/main.c", "scale.o", "-o", "program")
        self.output_of("./program")
        self.assertIn("profile", self.cc("gcc", "-O1", "-fprofile-use", "-c", "src/scale.c").stderr)

    def test_precompiling_a_header_is_no_link(self):
        for words in [["src/scale.h"], ["-x", "c-header", "src/scale.h", "-o", "src/scale.h.gch"]]:
            self.assertEqual(self.cc("gcc", *words).stderr, "")
        self.cc("gcc", "src/main.c", "src/scale.c", "-o", "program")
        self.assertTrue(self.has_threads("program"))
        self.assertEqual(self.output_of("./program"), self.expected())

    def test_no_threads_where_openmp_could_do_harm(self):
        self.write("library/team.h", 'static inline void team(void) { _Pragma("omp parallel") {} }\n')
        self.write("src/scale.c", "#ifdef LIBRARY\n#include <team.h>\n#endif\n" + KERNEL)
        for flags in [["-ffreestanding"], ["-fopenmp-simd", "-DLIBRARY", "-isystem", "library"]]:
            done = self.cc("gcc", *flags, "-c", "src/scale.c", options=["--verbose"])
            self.assertIn("[no-threads]", done.stderr)
            self.assertFalse(self.has_threads("scale.o"))

    def test_an_edit_during_the_run_leaves_no_stale_object(self):
        compiler = self.write("editing-gcc", '#!/bin/sh\ncase "$*" in *prefix-map*) '
                              'sed -i "s/ + in/ - in/" src/scale.c;; esac\nexec gcc "$@"\n')
        compiler.chmod(0o755)
        self.assertIn("edited meanwhile", self.cc(compiler, "-c", "src/scale.c").stderr)
        self.cc("gcc", "src/main.c", "scale.o", "-o", "program")
        self.assertEqual(self.output_of("./program"), self.expected())

    def test_other_commands_pass_through(self):
        self.write("broken.c", "int f(void) { return undeclared; }\n")
        for words in ["--version", "-E src/scale.c", "-MM src/scale.c", "-S -o - src/scale.c", "-c missing.c",
                      "-xc -S -o - -", "-c broken.c", "-c src/scale.c -o"]:
            with self.subTest(words):
                plain = self.command("gcc", *words.split(), status=None, stdin="int x;")
                done = self.cc("gcc", *words.split(), status=plain.returncode, stdin="int x;")
                self.assertEqual((done.stdout, done.stderr), (plain.stdout, plain.stderr))

    def test_bad_usage(self):
        self.assertIn("no compiler", self.loopgp("cc", status=2).stderr)
        self.assertIn("comes before", self.loopgp("cc", "-Isrc", "gcc", status=2).stderr)
        self.assertIn("cannot run", self.cc("no-such-compiler", "-c", "src/scale.c", status=127).stderr)


class Cache(LauncherTest):
    def is_hit(self, *flags, options=()):
        done = self.cc("gcc", *flags, "-c", "src/scale.c", options=options)
        self.assertTrue(self.has_threads("scale.o"))
        return "(cached)" in done.stderr

    def entries(self):
        return list((self.folder / "cache").glob("*/*"))

    def test_the_key(self):
        self.assertFalse(self.is_hit("-g"))
        first = self.read("scale.o")
        self.assertTrue(self.is_hit("-g", "-MD", "-o", "scale.o", options=["--jobs", "2"]))
        self.assertEqual(self.read("scale.o"), first)
        self.assertFalse(self.is_hit("-g", "-O1"))
        self.assertFalse(self.is_hit("-g", options=["--alias", "none"]))
        self.assertFalse(self.is_hit("-g", options=["--target", "arm"]))
        self.write("src/scale.h", HEADER.replace("1.1", "1.2"))
        self.assertFalse(self.is_hit("-g"))
        self.write("src/scale.c", KERNEL + "/* loopgp reads comments too */")
        self.assertFalse(self.is_hit("-g"))

    def test_another_build_of_loopgp_misses(self):
        self.assertFalse(self.is_hit())
        self.command("cp", LOOPGP, "other")
        done = self.command("./other", "cc", *OPTIONS, "gcc", "-c", "src/scale.c", env=self.env)
        self.assertIn("rewrote 1 region [", done.stderr)

    def test_damaged_and_old_entries(self):
        self.is_hit()
        [entry] = self.entries()
        whole = entry.read_bytes()
        self.assertTrue(whole.startswith(b"loopgp-cache 2\n"))
        old, foreign = entry.with_name("0.loopgp"), entry.with_name("notes.txt")
        for path in [old, foreign]:
            path.touch()
            os.utime(path, (0, time.time() - 40 * 24 * 3600))
        for damaged in [whole[:-9], whole.replace(b"FACTOR", b"FACTOX"), whole.replace(b" 2\n", b" 1\n", 1)]:
            entry.write_bytes(damaged)
            self.assertFalse(self.is_hit())
            self.assertEqual(entry.read_bytes(), whole)
        self.assertEqual((old.exists(), foreign.exists()), (False, True))

    def logging_compiler(self):
        path = self.write("logging-gcc", '#!/bin/sh\necho "$*" >> log\nexec gcc "$@"\n')
        path.chmod(0o755)
        return path

    def compilations(self):
        """Since the last call."""
        lines = self.read("log").splitlines()
        self.write("log", "")
        return sum("scale.c" in line and "-E" not in line.split() for line in lines)

    def test_a_hit_compiles_nothing_and_gives_the_same(self):
        self.write("src/scale.c", KERNEL + "static int unused;\n")
        compiler = self.logging_compiler()
        for words, outputs in [("-MD -MP -c -o src/out.o", ["src/out.o", "src/out.d"]),
                               ("-Wp,-MMD,deps -S", ["scale.s", "deps"]),
                               ("src/main.c -o program", ["program"])]:
            with self.subTest(words):
                runs = []
                for count in [2, 0]:
                    done = self.cc(compiler, "-Wall", *words.split(), "src/scale.c", options=["-q"])
                    self.assertEqual(self.compilations(), count)
                    runs.append([done.stderr, *map(self.read, outputs)])
                    self.command("rm", *outputs)
                self.assertEqual(runs[0], runs[1])
                self.assertEqual(runs[0][0], self.command("gcc", "-Wall", "-c", "src/scale.c").stderr)
        self.cc(compiler, "-MD", "-MP", "-Wall", "-c", "src/scale.c", "-o", "other.o")
        self.assertTrue(self.read("other.d").startswith("other.o:"))

    def test_without_warnings_a_rewritten_file_is_compiled_once(self):
        words = ["-w", "-MD", "-c", "src/scale.c", "-o", "out.o"]
        self.cc(self.logging_compiler(), *words)
        originals = [line for line in self.read("log").splitlines() if "-MD" in line]
        self.assertEqual(["-fsyntax-only" in line for line in originals], [True])
        for compiler in ["gcc", "clang-19", self.wrapper("*prefix-map*")]:
            with self.subTest(compiler):
                self.command(compiler, *words)
                dependencies = self.read("out.d")
                self.command("rm", "out.o", "out.d")
                self.cc(compiler, *words)
                self.assertEqual(self.read("out.d"), dependencies)
                self.assertEqual(self.has_threads("out.o"), compiler in ("gcc", "clang-19"))
        self.cc("clang-19", "-w", "src/main.c", "src/scale.c", "-o", "program")
        self.assertEqual(self.output_of("./program"), self.expected(cc="clang-19"))
        for late in ['void g(void) { __asm__("no such instruction"); }', "int broken = ;"]:
            self.write("src/scale.c", KERNEL + late)
            self.assertIn("rror", self.cc("gcc", *words, status=1).stderr)

    def test_without_warnings_the_optimizer_still_makes_its_remarks(self):
        for compiler, flag in [("gcc", "-fopt-info-vec-all"), ("clang-19", "-Rpass=.*")]:
            with self.subTest(compiler):
                words = [compiler, "-O2", "-ffp-contract=off", flag, "-w", "-c", "src/scale.c", "-o", "out.o"]
                remarks = self.command(*words).stderr
                self.assertIn("scale.c:", remarks)
                self.assertIn(remarks, self.cc(*words).stderr)
                self.assertTrue(self.has_threads("out.o"))

    def test_another_compiler_compiles_again(self):
        compiler = self.logging_compiler()
        for date in [1e9, 2e9]:
            os.utime(compiler, (0, date))
            self.cc(compiler, "-c", "src/scale.c")
            self.assertEqual(self.compilations(), 2)

    def test_what_the_preprocessor_does_not_show_is_not_cached(self):
        self.write("src/scale.c", KERNEL + '__asm__(".data\\n.incbin \\"word\\"\\n.text");\n')
        for word in ["first word", "second word"]:
            self.write("word", word)
            self.cc("gcc", "-c", "src/scale.c")
            self.assertIn(word, self.read("scale.o"))

    def test_a_file_without_loops_is_not_searched(self):
        self.write("src/scale.c",
                   '#include "scale.h"\n#include <stdlib.h>\nconst char *word = "for"; /* while */\n')
        self.cc(self.logging_compiler(), "-c", "src/scale.c")
        self.assertNotIn("-dumpmachine", self.read("log"))
        self.assertEqual(self.compilations(), 1)

    def test_ccache_sees_only_the_original(self):
        self.env["CCACHE_DIR"] = str(self.folder / "ccache")
        for cache in ["one", "two"]:
            self.cc("ccache", "gcc", "-c", "src/scale.c", options=["--cache-dir", cache])
            self.assertTrue(self.has_threads("scale.o"))
        rows = self.command("ccache", "--print-stats", env=self.env).stdout.splitlines()
        counts = {name: int(count) for name, count in map(str.split, rows)}
        self.assertEqual(counts["direct_cache_hit"] + counts["preprocessed_cache_hit"], 1)
        self.assertEqual((counts["cache_miss"], counts["internal_error"]), (1, 0))

    def test_the_size_limit_drops_what_was_used_longest_ago(self):
        def build(number):
            self.write("big.c", f"char big[300000] = {{{number}}};\n")
            before = set(self.entries())
            self.cc("gcc", "-c", "big.c", options=["--cache-size", "1"])
            self.assertLessEqual(sum(entry.stat().st_size for entry in self.entries()), 1 << 20)
            return set(self.entries()) - before

        first, _, _, again, last = map(build, [1, 2, 3, 1, 4])
        self.assertEqual(again, set())
        self.assertEqual(set(self.entries()), first | last)

    def test_an_unusable_folder(self):
        done = self.cc("gcc", "-c", "src/scale.c", options=["--cache-dir", "src/main.c"])
        self.assertIn("[no-cache]", done.stderr)
        self.assertTrue(self.has_threads("scale.o"))

    def test_simultaneous_runs(self):
        line = shlex.join([LOOPGP, "cc", *OPTIONS, "gcc", "-c", "src/scale.c", "-o"])
        self.command("sh", "-c", f"for n in 1 2 3 4; do {line} $n.o & done; wait", env=self.env)
        self.assertEqual(len({self.read(f"{n}.o") for n in "1234"}), 1)
        self.assertEqual(len(self.entries()), 1)
        self.assertTrue(self.is_hit())


class Projects(LauncherTest):
    """With the real search and the default model."""

    launcher = [LOOPGP, "cc", "--target", "avx2", "--threads", "4", "--evaluations", "50"]

    def setUp(self):
        super().setUp()
        self.write("src/scale.c", KERNEL.replace("out[i] =", "for (int j = 0; j < n; j++) out[i] += in[j] /"))
        self.write("expected", self.expected())

    def run_build(self, *words):
        done = self.command(*words, env=self.env)
        return done.stdout + done.stderr

    def test_make(self):
        self.write("Makefile", MAKEFILE)
        make = ["make", "-j2", f"CC={shlex.join(self.launcher)} gcc"]
        self.assertIn("rewrote 1 region [", self.run_build(*make, "check"))
        self.assertTrue(self.has_threads("program"))
        self.command(*make, "-q", "program")
        self.command(*make, "-q", "-W", "src/scale.h", "src/scale.o", status=1)
        self.run_build(*make, "clean")
        self.assertIn("rewrote 1 region (cached)", self.run_build(*make, "check"))

    def test_cmake(self):
        self.write("CMakeLists.txt", CMAKE_LISTS)
        launcher = ";".join(self.launcher)
        self.run_build("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}",
                       f"-DCMAKE_C_LINKER_LAUNCHER={launcher}")
        for words, note in [([], "rewrote 1 region ["), (["--clean-first"], "rewrote 1 region (cached)")]:
            self.assertIn(note, self.run_build("cmake", "--build", "build", *words))
            self.assertTrue(self.has_threads("build/libscale.so"))
            self.assertIn("100% tests passed", self.run_build("ctest", "--test-dir", "build"))
        self.assertIn("no work to do", self.run_build("cmake", "--build", "build"))
