"""bench/sweep builds, compares and judges. Its wanted speedups here are ones that no time can decide."""
import sys

from tests.support.endtoend import LOOPGP, ROOT, EndToEndTest


class Sweep(EndToEndTest):
    def sweep(self, *options, status=0):
        return self.command(sys.executable, ROOT / "bench/sweep", "--loopgp", LOOPGP, "--cc", "gcc", "--only",
                            "column_means", "--cflags", "-O1 -ffp-contract=off", "--milliseconds", "0",
                            "--folder", "built", *options, status=status)

    def test_verdicts(self):
        self.assertRegex(self.sweep("--worst", "0", "--verbose").stdout, r"\n  1000x1000 .* us")
        missed = self.sweep("--step", "time", "--busy", "--most-work", "1e5", "--worst", "1e9", status=1)
        self.assertRegex(missed.stdout, r"\n(\d+) shapes, .* \1 at first, \1 in the end")

        wrong = (ROOT / "bench/shapes/library.c").read_text().replace("sum / rows", "sum / 64")
        self.write("wrong.c", wrong)
        self.command("gcc", f"-I{ROOT}/bench/shapes", "-fPIC", "-shared", "wrong.c", "-lm",
                     "-o", "built/optimized-gcc.so")
        self.assertIn("the results differ at 1, 1, 1", self.sweep("--step", "time", status=1).stderr)
