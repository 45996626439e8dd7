"""--model size: never larger, never guarded, and the same results, on this host and on AVR."""
import re
import sys

from tests.support.endtoend import LOOPGP, PRELUDE, ROOT, EndToEndTest
from tests.support.tools import require

FIRMWARE = ROOT / "examples" / "embedded"
FILTER = (FIRMWARE / "fir_block.c").read_text()
FLAGS = ("--", "-I", FIRMWARE)


class Firmware(EndToEndTest):
    def check(self, target):
        """The bench fails unless both versions print the same."""
        table = self.command(sys.executable, ROOT / "bench" / "size", "--loopgp", LOOPGP, "--only", target,
                             "--evaluations", "3", "--ops", "Fusion").stdout
        rows = [(int(before), int(after))
                for before, after in re.findall(r"^\| \w+_\w+ \| (\d+) .* (\d+) \|$", table, re.M)]
        self.assertEqual(len(rows), 10, table)
        self.assertTrue(all(after <= before for before, after in rows), table)
        self.assertGreater(sum(after < before for before, after in rows), 2, table)

    def test_host(self):
        self.check("host")

    def test_avr(self):
        require("avr-gcc", "simavr")
        self.check("avr")


class Size(EndToEndTest):
    def shrink(self, source, *options):
        return self.optimize(source, "--model", "size", "--evaluations", "5", *options)

    def test_loops_and_frames_add_up_and_repeat(self):
        source = FILTER + FILTER.replace("void fir_block", "void other_block").replace("1024", "512")
        run = self.shrink(source, "--ops", "Fusion", "--evaluations", "12", "-j", "1", *FLAGS)
        self.assertNotRegex(run.text, "pragma|loopgp|if ")
        for function, frame in zip(run.report["functions"], run.report["frames"], strict=True):
            region = next(region for region in function["regions"] if region["rewritten"])
            self.assertLess(region["cost_after"], region["cost_serial"])
            self.assertEqual(frame["bytes_before"], region["cost_after"])
            self.assertEqual(frame["bytes_after"],
                             min(frame["bytes_before"], frame["bytes_evolved"], frame["bytes_random"]))
        self.command("gcc", "-c", "-Wall", "-Werror", "-I", FIRMWARE, "out.c")
        again = self.shrink(source, "--ops", "Fusion", "--evaluations", "12", "-j", "3", *FLAGS)
        self.assertEqual(again.text, run.text)

    def test_a_macro_may_be_a_bound(self):
        """Under the source's own headers where that needs no guard, and else under one that is a constant."""
        for first, is_marked in [("a[i] = b[i] + 1", False), ("a[N - 1 - i] = b[i] + 1", True)]:
            source = (PRELUDE + "#ifndef N\n#define N 64\n#endif\ndouble a[N], b[N], c[N], d[N];\n"
                      f"void f(void) {{\n  for (int i = 0; i < N; i++) {first};\n"
                      "  for (int i = 0; i < N; i++) c[i] = b[i] * 3;\n"
                      "  for (int i = 0; i < N; i++) d[i] = b[i] - c[i];\n}\n"
                      "int main(void) { fill(b); f(); show(a); show(c); show(d); return 0; }\n")
            run = self.shrink(source, "--ops", "Fusion", "--function", "f")
            region, = run.function("f")["regions"]
            self.assertTrue(region["rewritten"], run.messages)
            self.assertLess(region["cost_after"], region["cost_serial"])
            self.assertEqual("loopgp begin" in run.text, is_marked)
            for size in "-DN=64", "-DN=5", "-DN=7u":
                self.assert_same_results(source, run.text, "-Os", size, threads=())

    def test_what_needs_a_guard_stays_even_when_applied(self):
        source = ("void f(int *a, int *b) {\n  for (int i = 0; i < 99; i++) a[i] = 1;\n"
                  "  for (int i = 0; i < 99; i++) b[i] = 2;\n}\n")
        for options in ((), ("--apply", "L1 Fusion")):
            run = self.shrink(source, *options)
            self.assertEqual(run.text, source)
            self.assertEqual(run.reasons("f"), ["no-saving"] * 2)

    def test_verify_does_not_vouch_for_a_frame(self):
        run = self.shrink(FILTER, "--ops", "Fusion", "--verify", *FLAGS)
        self.assertTrue(run.report["frames"][0]["order"])
        self.assertEqual(run.report["frames"][0]["verification"]["status"], "unverified")
        self.assertIn("unverified: --verify runs only loops", run.messages)

    def test_only_this_model_orders_locals(self):
        self.assertNotIn("} frame;", self.optimize(FILTER, "--model", "steps", *FLAGS).text)

    def test_the_file_is_read_as_the_cross_compiler_reads_it(self):
        require("avr-gcc")
        source = ("#include <avr/io.h>\n_Static_assert(sizeof(int) == 2, \"\");\n"
                  "void f(void) { char a[90]; char b[2]; extern void use(char *, char *); use(a, b);\n"
                  "  PORTB = b[0]; PORTC = b[1]; use(a, b); PORTB = b[1]; PORTC = b[0]; }\n")
        run = self.shrink(source, "--cc", "avr-gcc -mmcu=atmega328p")
        self.assertEqual(run.report["frames"][0]["order"], ["b", "a"])

    def test_a_failing_compiler_is_an_error(self):
        self.write("in.c", FILTER)
        for more in (("--cc", "./missing", *FLAGS), ("--cc", "true", *FLAGS), (*FLAGS, "-fno-such-flag")):
            done = self.loopgp("in.c", "--model", "size", *more, status=1)
            self.assertEqual((done.stdout, done.stderr.count("[compiler-failed]")), ("", 1), done.stderr)

    def test_tuning_is_refused(self):
        self.write("in.c", FILTER)
        self.assertIn("--tune", self.loopgp("in.c", "--model", "size", "--tune", *FLAGS, status=2).stderr)
