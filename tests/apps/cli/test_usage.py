"""Bad usage and bad input: each names its cause, has its exit status, and writes nothing."""
import os

from tests.support.endtoend import EndToEndTest
from tests.support.programs import QUICK, SCALE

BAD_USAGE = [
    ([], "no input file"),
    (["in.c", "--reassoicate"], "did you mean '--reassociate'?"),
    (["in.c", "-Wall"], "put compiler flags after --"),
    (["in.c", "-O3"], "unknown option '-O3'"),
    (["in.c", "--seed"], "--seed needs a value"),
    (["in.c", "--report", "--diff"], "--report needs a value"),
    (["in.c", "--seed", "-1"], "'-1' is not a whole number"),
    (["in.c", "--seed", "99999999999999999999"], "is not a whole number"),
    (["in.c", "--jobs", "0"], "from 1 to"),
    (["in.c", "--population", "2.5"], "is not a whole number"),
    (["in.c", "--overhead", "nan"], "is not a number"),
    (["in.c", "--model", "stesp"], "did you mean 'steps'?"),
    (["in.c", "--alias", "perhaps"], "choose from checked, none"),
    (["in.c", "--ops", "Tile,Fusoin"], "did you mean 'Fusion'?"),
    (["in.c", "--lines", "9:3"], "not a range of lines"),
    (["in.c", "--lines", "1:2:3"], "not a range of lines"),
    (["in.c", "--lines", "70:80"], "past the end of the file"),
    (["in.c", "--param", "n"], "as in n=512"),
    (["in.c", "--min-work", "-4"], "neither a count nor auto"),
    (["in.c", "--report", "report.txt"], ".json"),
    (["in.c", "--target", "avx3"], "avx2"),
    (["in.c", "--function", "scael"], "did you mean 'scale'?"),
    (["in.c", "--function", "zzz"], "those with loops are scale"),
    (["in.c", "--apply", "L1 Tiel"], "Tile"),
    (["in.c", "--apply", "Tile"], "as in 'L1 Tile'"),
    (["in.c", "--apply", "L2 Tile"], "has no loop L2"),
    (["in.c", "--apply", "L2..L1"], "the range L2..L1 is empty"),
    (["two.c", "--apply", "L1 Tile"], "needs --function, since several functions have loops: scale, again"),
    (["in.c", "two.c"], "several input files need -i or --diff"),
    (["in.c", "-i", "--diff"], "choose one of"),
    (["-", "-i"], "cannot rewrite standard input"),
    (["analyse", "in.c"], "did you mean `loopgp analyze`?"),
    (["analyze", "in.c", "-i"], "changes nothing"),
    (["completions", "csh"], "bash, zsh and fish"),
]


class Usage(EndToEndTest):
    def test_bad_usage(self):
        self.write("in.c", SCALE)
        self.write("two.c", SCALE + SCALE.replace("scale", "again"))
        for arguments, message in BAD_USAGE:
            with self.subTest(arguments):
                done = self.loopgp(*arguments, status=2)
                self.assertIn(message, done.stderr)
                self.assertRegex(done.stderr, r"^[^ ]+: error: .* \[[a-z-]+\]\n")
                self.assertEqual(done.stdout, "")
                self.assertEqual(sorted(os.listdir(self.folder)), ["in.c", "two.c"])

    def test_bad_input_leaves_the_output_alone(self):
        self.write("syntax.c", SCALE.replace("3.0)", "3.0"))
        self.write("header.c", '#include "absent.h"\n' + SCALE)
        self.write("binary.c", bytes(range(256)) * 9)
        self.write("folder.c/file", "")
        with open(self.folder / "huge.c", "wb") as huge:
            huge.truncate(100 << 20)
        self.write("out.c", "before")
        for name, message in [("absent.c", r"absent.c: error: .*No such file"),
                              ("folder.c", r"folder.c: error: .*Is a directory"),
                              ("syntax.c", r"syntax.c:3:\d+: error: expected"),
                              ("header.c", r"(?s)header.c:1:\d+: error: .*absent.h.*-I"),
                              ("binary.c", r"binary.c.*: error: "),
                              ("huge.c", r"huge.c: error: .*limit.*\[file-too-large\]")]:
            with self.subTest(name):
                done = self.loopgp(name, "-o", "out.c", "--report", "report.json", status=1)
                self.assertRegex(done.stderr, message)
                self.assertEqual(self.read("out.c"), "before")
                self.assertFalse((self.folder / "report.json").exists())

    def test_spellings_of_options(self):
        self.write("include/size.h", "#define HAS_HEADER\n")
        checks = "#if N != 5 || defined GONE || __STDC_VERSION__ != 199901\n#error flags\n#endif\n"
        self.write("in.c", '#include "size.h"\n' + checks + SCALE)
        outputs = set()
        for flags in (["-q", "-Iinclude", "-DN=5", "-DGONE", "-UGONE", "-std=c99"],
                      ["-qI", "include", "-D", "N=5", "--std", "c99"],
                      ["--quiet", "--include-directory=include", "--define=N=5", "--std=c99"],
                      ["-q", "--", "-I", "include", "-DN=5", "-std=c99", "-O3", "-fno-tree-pre"]):
            done = self.loopgp("in.c", *QUICK, *flags)
            self.assertEqual(done.stderr, "")
            outputs.add(done.stdout)
        self.assertEqual(len(outputs), 1)

    def test_a_size_that_is_not_in_the_file_gets_a_warning(self):
        self.write("in.c", SCALE)
        self.assertIn("warning: --param names 'm'", self.loopgp("in.c", "--param", "n=9,m=1e3").stderr)
        self.assertNotIn("warning", self.loopgp("in.c", "--param", "n=9").stderr)

    def test_help_and_version(self):
        text = self.loopgp("--help").stdout
        for part in ("Usage: loopgp", "loopgp in.c -o out.c", "--min-work", "analyze", "Interchange[(k)]"):
            self.assertIn(part, text)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertIn("Usage: loopgp analyze", self.loopgp("analyze", "-h").stdout)
        self.assertRegex(self.loopgp("--version").stdout, r"^loopgp \d+\.\d+\.\d+\n$")
