"""Flags from compile_commands.json, from response files, and beside precompiled headers."""
import json

from tests.support.endtoend import EndToEndTest

LOOP = "void f(int n, double *a) {\n  for (int i = 0; i < n; i++) a[i] /= 3;\n}\n"
QUICK = ("--target", "avx2", "--model", "steps", "--apply", "")


class Flags(EndToEndTest):
    def parse(self, condition, *words, status=0):
        self.write("in.c", f"_Static_assert({condition}, \"\");\n{LOOP}")
        return self.loopgp("in.c", *QUICK, *words, status=status).stderr

    def database(self, *commands):
        entries = [{"directory": "..", "file": name, "command": command} for name, command in commands]
        self.write("build/compile_commands.json", json.dumps(entries, ensure_ascii=False).encode("latin-1"))

    def test_the_name_of_the_compiler_gives_the_target(self):
        for compiler, condition in [("ccache /usr/bin/aarch64-linux-gnu-gcc-12", "(char)-1 > 0"),
                                    ("avr-gcc", "sizeof(int) == 2")]:
            self.database(("in.c", f"{compiler} -c in.c"))
            self.parse(condition, "-p", "build")

    def test_other_entries_and_files_do_not_matter(self):
        self.database(("other.c", "cc -DWHO=Ren\xe9 -c other.c"), ("in.c", "cc -DN=2 -c in.c"))
        self.write("build/compile_flags.txt", "-DN=3\n")
        self.parse("N == 2", "-p", "build")

    def test_each_fault_is_one_line(self):
        self.database(("in2.c", "cc -c in2.c"))
        self.assertRegex(self.parse("1", "-p", "build", status=1), r"^[^\n]*\[not-in-database]\n$")
        self.write("build/compile_commands.json", "{}")
        self.assertRegex(self.parse("1", "-p", "build", status=1), r"^[^\n]*\[bad-database]\n$")

    def test_a_backslash_escapes_between_quotes_in_a_response_file(self):
        self.write("flags", "'-DTAB=\"\\\\t\"'")
        self.parse("sizeof TAB == 2", "--", "@flags")

    def test_flags_that_are_handed_on_come_last(self):
        self.parse("A + B + C == 6", "--", "-Wp,-MD,in.d,-DA=1", "-UA", "-Xpreprocessor", "-D",
                   "-Xpreprocessor", "B=2", "--define-macro", "C=3")

    def test_a_header_is_read_as_text(self):
        self.write("first.h", "#define N 1\n")
        self.command("clang-19", "-xc-header", "first.h", "-o", "first.h.pch")
        self.write("first.h", "#define N 22\n")
        self.parse("N == 22", "--", "-include", "first.h")
