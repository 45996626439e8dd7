"""A rewrite is made anew when what it rests on changes, and only then; an edit to it is never lost."""
import json
import os
import re
import subprocess

from tests.support.endtoend import LOOPGP, TARGET, EndToEndTest

QUICK = ("--model", "steps", "--apply", "")

HEADER = """typedef double real;
#define SIZE 4000
#define SOURCE(i) input[i]
struct grid { int count; real *cells; };
extern real input[SIZE], table[60][80];
static inline real halve(real value) { return value / 2; }
static inline real smooth(real value) { return halve(value) + 1; }
"""

SOURCE = """#include "kernel.h"
#include <stdio.h>

static real weight(int i) { return table[1][i & 7]; }

int unrelated(void) { return 1; }

void first(struct grid *grid, real *out) {
  int i = 0, n = grid->count;
  printf("%s:%d: a message that is long enough to be split by a formatter\\n", __FILE__, __LINE__);
  for (i = 0; i < SIZE; i++) /* each */
    out[i] = smooth(SOURCE(i)) * weight(i);
  puts("between");
  for (int j = 0; j < n; j++) {
    out[j] /= 3;
  }
#ifdef TRACE
  puts("done");
#endif
}

void second(int n, double *a, const double *b) {
  for (int k = 0; k < n; k++) a[k] += b[k] * 5;
}
"""

PRODUCT = """void multiply(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += 7 * a[i][k] * b[k][j];
}
"""
LONG = ("--apply", "L2 Jam(8) L1 Jam(4) Tile(32,32,32)", *TARGET)


def replace_last(text, old, new):
    head, found, tail = text.rpartition(old)
    assert found, old
    return head + new + tail


def line_of(text, words):
    return text[:text.rindex(words)].count("\n") + 1


class StaleTest(EndToEndTest):
    def setUp(self):
        super().setUp()
        self.write("kernel.h", HEADER)
        self.marked = self.rewritten(SOURCE)
        self.assertEqual(self.marked.count("loopgp original"), 3)

    def rewritten(self, text, *options):
        self.write("k.c", text)
        self.loopgp("k.c", "-i", *QUICK, *options)
        return self.read("k.c")

    def problems(self, text, *options):
        """What --check names, as (line, name)."""
        self.write("k.c", text)
        done = self.loopgp("--check", "k.c", *options, status=None)
        errors = re.findall(r"k\.c:(\d+):\d+: error: .*\[(.*)\]", done.stderr)
        self.assertEqual(done.returncode, 1 if errors else 0, done.stderr)
        self.assertEqual((done.stdout, self.read("k.c")), ("", text))
        return [(int(line), name) for line, name in errors]

    def stale_nests(self, text, *options):
        starts = [n for n, line in enumerate(text.splitlines(), 1) if "loopgp begin:" in line]
        problems = self.problems(text, *options)
        self.assertLessEqual({name for _, name in problems}, {"stale-block"})
        return [starts.index(line) for line, _ in problems]


class Changes(StaleTest):
    def test_a_change_to_the_file_renews_the_nests_that_rest_on_it(self):
        for old, new, nests in [("b[k] * 5", "b[k] * 6", [2]),
                                ('puts("between")', 'printf("%d", i)', [0, 1]),
                                ('puts("done")', 'printf("%d", i)', [0, 1]),
                                ("int i = 0,", "volatile int i = 0,", [0, 1]),
                                ("table[1][i & 7]", "input[i / 2]", [0, 1]),
                                ("void second(int n", "void second(unsigned n", [2])]:
            with self.subTest(new):
                changed = replace_last(self.marked, old, new)
                self.assertEqual(self.stale_nests(changed), nests)
                renewed = self.rewritten(changed)
                self.assertEqual(self.problems(renewed), [])
                self.assertEqual(self.loopgp("k.c", "--restore").stdout, SOURCE.replace(old, new))

    def test_a_change_to_a_header_is_seen(self):
        for old, new in [("value / 2", "value / 2 + input[0]++"), ("typedef double", "typedef float"),
                         ("input[i]\n", "input[i + 1]\n"), ("SIZE 4000", "SIZE 4000u"),
                         ("int count;", "long count;"), ("extern real", "extern _Thread_local real"),
                         ("#define SOURCE(i) input[i]\n",
                          "#ifdef OTHER\n#define SOURCE(i) out[0]\n"
                          "#else\n#define SOURCE(i) input[i]\n#endif\n")]:
            with self.subTest(new):
                self.write("kernel.h", replace_last(HEADER, old, new))
                self.assertIn(0, self.stale_nests(self.marked))
                self.assertNotIn(2, self.stale_nests(self.marked))

    def test_a_fingerprint_is_the_same_everywhere(self):
        """That of the original is the XXH32 of its tokens, each on a line."""
        self.assertRegex(self.marked, r"b\[k\] \* 5;\s+(\}\s+)*// loopgp end v2:\w{8}:0b1988bb:\w{8}\n")

    def test_flags_that_change_the_language_count(self):
        self.assertEqual(self.stale_nests(self.marked, "--", "-fwrapv"), [0, 1, 2])

    def test_a_macro_counts_where_the_guard_pins_its_value(self):
        source = ("#define STEP 2\n"
                  "void f(int n, double *a) {\n  for (int i = 0; i < n; i += STEP) a[i] /= 3;\n}\n")
        marked = self.rewritten(source)
        self.assertRegex(marked, r"STEP\)? == 2")
        self.assertEqual(self.stale_nests(marked.replace("STEP 2", "STEP 4")), [0])

    def test_a_size_may_come_from_the_command_line(self):
        default = "#define SIZE 4000\n"
        self.write("kernel.h", HEADER.replace(default, f"#ifndef SIZE\n{default}#endif\n"))
        self.assertEqual(self.problems(self.rewritten(SOURCE), "-DSIZE=77"), [])

    def test_other_changes_leave_every_byte(self):
        self.write("kernel.h", HEADER.replace("4000", "9000") + "int another(void);\n")
        for name, text in {"function": self.marked.replace("return 1; }\n\n", "return (int)*input; }\n\n"),
                           "comment": self.marked.replace("/* each */", "/* every one */"),
                           "lines": "\n\n" + self.marked,
                           "crlf": self.marked.replace("\n", "\r\n"),
                           "tabs": self.marked.replace("  ", "\t")}.items():
            with self.subTest(name):
                self.assertEqual(self.problems(text), [])
                self.assertEqual(self.rewritten(text), text)

    def test_a_formatter_changes_nothing_that_counts(self):
        comment = "// Some words that run over the end of the line.\n  // loopgp begin: L2"
        self.write("marked.c", self.marked.replace("// loopgp begin: L2", comment).replace(
            "\n  puts(\"between", "\n  // A remark.\n  puts(\"between"))
        for style in ("GNU", "{BasedOnStyle: LLVM, ColumnLimit: 44, IndentPPDirectives: AfterHash}"):
            with self.subTest(style):
                text = self.command("clang-format-19", f"--style={style}", "marked.c").stdout
                self.assertEqual(self.problems(text), [])
                self.assertEqual(self.rewritten(text), text)
                restored = self.loopgp("k.c", "--restore").stdout
                self.assertNotIn("loopgp", restored)
                self.assertIn("A remark.", restored)
                self.assertEqual(*(re.sub(r'//.*|[\s"]', "", one) for one in (restored, SOURCE)))

    def test_rewriting_a_neighbour_later_leaves_a_block_fresh(self):
        line = line_of(SOURCE, "out[j] /= 3")
        half = self.rewritten(SOURCE, "--lines", f"{line}:{line}")
        block = re.search(r"(?s)// loopgp begin: .*?// loopgp end.*?\n", half)[0]
        whole = self.rewritten(half)
        self.assertEqual((whole.count("loopgp original"), whole.count(block)), (3, 1))
        self.assertEqual(self.problems(whole), [])

    def test_blocks_that_are_commented_out_are_none(self):
        self.write("k.c", PRODUCT)
        head, marker, tail = self.loopgp("k.c", *LONG).stdout.partition("// loopgp begin function")
        for rest in (re.sub(r"(?m)^", "// ", marker + tail), f"/*\n{marker}{tail}*/\n"):
            with self.subTest(rest[:2]):
                self.assertEqual((self.problems(head + rest), self.rewritten(head + rest)), ([], head + rest))

    def test_a_nest_that_is_not_compiled_stays(self):
        text = self.marked.replace("void second(", "#ifdef SECOND\nvoid second(") + "#endif\n"
        self.assertEqual((self.problems(text), self.rewritten(text)), ([], text))


class Renewing(StaleTest):
    def test_the_result_is_that_of_a_first_run(self):
        changed = replace_last(self.marked, "/= 3", "/= 4")
        changed = replace_last(changed, "* 5", "* 6")
        plain = SOURCE.replace("/= 3", "/= 4").replace("* 5", "* 6")
        self.assertEqual(self.rewritten(changed), self.rewritten(plain))

    def test_a_fast_path_that_no_longer_compiles_does_not_matter(self):
        changed = replace_last(replace_last(self.marked, "double *b) {", "double *c) {"), "b[k]", "c[k]")
        self.assertNotIn("b[k]", self.rewritten(changed).partition("void second")[2])

    def test_a_nest_without_a_rewrite_is_restored(self):
        call = "a[k] += puts(\"\")"
        text = self.rewritten(replace_last(self.marked, "a[k] += b[k] * 5", call))
        plain = SOURCE.replace("a[k] += b[k] * 5", call)
        self.assertEqual(text.partition("void second")[2], plain.partition("void second")[2])

    def test_a_nest_whose_callee_has_a_block(self):
        source = ("static void row(double *y) {\n  for (int j = 0; j < 900; j++) y[j] /= 3;\n}\n"
                  "double a[900][900];\nvoid all(void) {\n  for (int i = 0; i < 800; i++) row(a[i]);\n}\n")
        renewed = self.rewritten(replace_last(self.rewritten(source), "i < 800", "i < 700"))
        self.assertEqual(renewed.count("loopgp original"), 2)
        self.assertEqual(renewed, self.rewritten(source.replace("i < 800", "i < 700")))

    def test_a_function_that_has_left_its_helpers(self):
        rest, name, tail = self.marked.partition("void second")
        for place, text in {"alone": name + tail, "above": name + tail + rest}.items():
            with self.subTest(place):
                self.assertEqual(self.stale_nests(text), [0])
                renewed = self.rewritten(text)
                self.assertEqual((self.problems(renewed), renewed.count("loopgp begin helpers")), ([], 1))
                self.command("gcc", "-fsyntax-only", "-fopenmp", "-Wundef", "-Werror", "k.c")

    def test_a_long_fast_path_goes_with_a_deleted_function(self):
        self.write("k.c", "int other;\n" + PRODUCT)
        marked = self.loopgp("k.c", *LONG).stdout
        self.assertIn("loopgp begin function", marked)
        self.assertEqual(self.rewritten(marked[:marked.rindex("void multiply(")]), "int other;\n")

    def test_a_statement_added_to_a_branch_stays_in_it(self):
        source = ("#include <stdio.h>\ndouble a[9];\nvoid f(int n) {\n  if (n > 5)\n"
                  "    for (int i = 0; i < n; i++) a[i] += 5;\n}\n"
                  'int main(void) { f(9); f(2); printf("%g", a[0]); }\n')
        changed = replace_last(self.rewritten(source), "a[i] += 5;", "a[i] += 5;\n      a[0] += 1;")
        self.assertEqual(self.command(self.build(self.rewritten(changed), "renewed")).stdout, "6")

    def test_places_are_those_of_the_file_as_it_was_read(self):
        changed = replace_last(replace_last(self.marked, "/= 3", "/= 4"), "* 5", "* 6")
        run = self.optimize(changed, *QUICK, name="k.c")
        self.assertEqual([function["name"] for function in run.report["functions"]], ["first", "second"])
        (loop,), line = run.function("second")["loops"], line_of(changed, "for (int k")
        self.assertEqual((loop["id"], loop["line"]), ("L1", line))
        self.assertEqual(loop["column"], changed.splitlines()[line - 1].index("for") + 1)
        self.assertEqual(run.function("second")["regions"][0]["lines"], [line, line])
        self.assertRegex(run.messages, rf"k\.c:{line_of(changed, 'loopgp begin:')}:3: note: .*made anew")
        self.command("patch", "-p0", stdin=self.loopgp("k.c", "--diff", *QUICK).stdout)
        self.assertEqual(self.read("k.c"), run.text)

    def test_only_the_selected_nests_are_renewed(self):
        changed = replace_last(replace_last(self.marked, "/= 3", "/= 4"), "* 5", "* 6")
        line = line_of(changed, "loopgp begin:")
        for selection in (["--function", "second"], ["--lines", f"{line}:{line}"]):
            text = self.rewritten(changed, *selection)
            self.assertEqual((text.count("loopgp original"), self.stale_nests(text)), (3, [0, 1]))

    def test_the_launcher_compiles_no_stale_code(self):
        main = ("#include <stdio.h>\ndouble a[9];\n%s"
                'int main(void) { f(9); printf("%%g %%d", a[8], __LINE__); }\n')
        marked = self.rewritten(main % "void f(int n) {\n  for (int i = 0; i < n; i++) a[i] = 5;\n}\n")
        for statement in ("a[i] = 6", 'a[i] = 6 + printf("%s", "")'):
            self.write("k.c", replace_last(marked, "a[i] = 5", statement))
            self.loopgp("cc", *QUICK, "--cache-dir", "cache", "gcc", "-O2", "-fopenmp", "k.c", "-o", "k")
            self.assertEqual(self.command("./k").stdout, f"6 {line_of(marked, 'int main')}")


class Edits(StaleTest):
    def assert_edit_is_safe(self, edited, line, source, *options):
        self.assertEqual(self.problems(edited), [(line, "edited-block")])
        for words in (["-i", *options], list(options), ["-i", "--restore"]):
            done = self.loopgp("k.c", *words, status=1)
            self.assertRegex(done.stderr, rf"k\.c:{line}:\d+: error: .*--force.*\[edited-block\]")
            self.assertEqual((done.stdout, self.read("k.c")), ("", edited))
        self.assertEqual(self.loopgp("k.c", "--restore", "--force").stdout, source)
        self.loopgp("k.c", "-i", "--force", *options)
        self.assertEqual(self.problems(self.read("k.c")), [])

    def test_an_edit_to_a_fast_path(self):
        edited = self.marked.replace("b[k] * 5", "b[k] * 6", 1)
        self.assert_edit_is_safe(edited, line_of(edited, "loopgp begin:"), SOURCE, *QUICK)
        self.assertEqual(self.read("k.c"), self.marked)

    def test_a_comment_outside_the_original(self):
        for old in ("a[k] += b[k] * 5;", "// loopgp original", "#if LOOPGP_FAST"):
            with self.subTest(old):
                head, name, tail = self.marked.partition("void second")
                edited = head + name + tail.replace(old, f"{old} // Keep this.", 1)
                self.assert_edit_is_safe(edited, line_of(edited, "loopgp begin:"), SOURCE, *QUICK)

    def test_an_edit_to_a_long_fast_path(self):
        self.write("k.c", PRODUCT)
        marked = self.loopgp("k.c", *LONG).stdout
        edited = marked.replace("7 * ", "8 * ", 1)
        line = line_of(edited[:edited.index("8 * ", edited.index("multiply"))], "loopgp begin")
        self.assert_edit_is_safe(edited, line, PRODUCT, *LONG)
        self.assertEqual(self.read("k.c"), marked)
        self.assertEqual(len(self.optimize(marked, *QUICK).report["functions"]), 1)

    def test_an_edit_to_the_helpers(self):
        edited = self.marked.replace("loopgp begin helpers\n", "loopgp begin helpers\nint mine;\n", 1)
        line = line_of(edited[:edited.index("int mine")], "loopgp begin")
        self.assert_edit_is_safe(edited, line, SOURCE, *QUICK)
        self.assertEqual(self.read("k.c"), self.marked)

    def test_an_edited_block_does_not_hold_up_another_function(self):
        edited = replace_last(self.marked.replace("b[k] * 5", "b[k] * 6", 1), "/= 3", "/= 4")
        text = self.rewritten(edited, "--function", "first")
        self.assertEqual([name for _, name in self.problems(text)], ["edited-block"])
        self.loopgp("analyze", "k.c", *QUICK)

    def test_a_lost_marker_fails_the_check(self):
        for marker in ("// loopgp original", "// loopgp begin:", "// loopgp end"):
            with self.subTest(marker):
                damaged = replace_last(self.marked, marker, "//")
                self.assertEqual([name for _, name in self.problems(damaged)], ["damaged-block"])
                self.assertEqual(self.rewritten(damaged), damaged)

    def test_a_save_during_the_run_survives(self):
        """The second input is a pipe, which holds the run after the first file has been read."""
        self.write("k.c", SOURCE)
        os.mkfifo(self.folder / "pipe.c")
        with subprocess.Popen([LOOPGP, "-i", *QUICK, "k.c", "pipe.c"], cwd=self.folder,
                              stderr=subprocess.PIPE, text=True) as run:
            with open(self.folder / "pipe.c", "w", encoding="utf-8"):
                self.write("k.c", SOURCE + "int saved;\n")
            self.assertIn("[changed-meanwhile]", run.communicate()[1])
        self.assertEqual((run.returncode, self.read("k.c")), (1, SOURCE + "int saved;\n"))


class RuntimeHeader(EndToEndTest):
    OPTIONS = ("--runtime-header", "include/fast.h", *LONG)

    def setUp(self):
        super().setUp()
        self.write("src/k.c", PRODUCT)
        (self.folder / "include").mkdir()

    def test_the_output_finds_it_from_its_own_folder(self):
        self.loopgp("src/k.c", "-o", "out.c", *self.OPTIONS)
        self.assertIn('#include "include/fast.h"', self.read("out.c"))
        written = (self.folder / "include/fast.h").stat()
        self.loopgp("src/k.c", "-i", *self.OPTIONS)
        self.assertIn('#include "../include/fast.h"', self.read("src/k.c"))
        self.assertEqual((self.folder / "include/fast.h").stat().st_ino, written.st_ino)
        self.command("gcc", "-fsyntax-only", "-fopenmp", "src/k.c", "out.c")
        self.loopgp("--check", "src/k.c", *self.OPTIONS[:2])
        self.assertEqual(self.loopgp("src/k.c", "--restore").stdout, PRODUCT)

    def test_check_reports_an_old_one_and_a_diff_renews_it(self):
        self.command("patch", "-p0", stdin=self.loopgp("src/k.c", "--diff", *self.OPTIONS).stdout)
        current = self.read("include/fast.h")
        self.write("include/fast.h", current + "int old;\n")
        self.assertIn("[stale-header]", self.loopgp("--check", "src/k.c", *self.OPTIONS[:2], status=1).stderr)
        self.command("patch", "-p0", stdin=self.loopgp("src/k.c", "--diff", *self.OPTIONS).stdout)
        self.assertEqual(self.read("include/fast.h"), current)

    def test_another_file_is_not_overwritten(self):
        self.write("include/fast.h", "int mine;\n")
        self.loopgp("src/k.c", "-i", "--force", *self.OPTIONS, status=1)
        self.assertEqual((self.read("include/fast.h"), self.read("src/k.c")), ("int mine;\n", PRODUCT))


class Usage(EndToEndTest):
    def test_check_takes_many_files_and_no_destination(self):
        self.write("a.c", '#include "missing.h"\n')
        self.write("b.c", PRODUCT)
        self.assertEqual(self.loopgp("--check", "a.c", "b.c").stdout, "")
        for words in (["-i"], ["-o", "c.c"], ["--restore"]):
            self.loopgp("--check", "b.c", *words, status=2)

    def test_a_report_describes_the_rewrite(self):
        self.write("k.c", PRODUCT)
        done = self.loopgp("k.c", *LONG, "--report", "r.json")
        description = json.loads(self.read("r.json"))["functions"][0]["regions"][0]["description"]
        self.assertIn("tiles of", description)
        self.assertIn(description, done.stderr)
