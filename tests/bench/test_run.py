"""bench/run builds, compares and tabulates. The times here are the ones that the programs claim."""
import sys
from xml.etree import ElementTree

from tests.support.endtoend import LOOPGP, ROOT, EndToEndTest

CLAIMS = r"""/* Prints what it is told to.
   cflags: -DUNIT=1.0 */
#include <stdio.h>
#ifndef TIME
#define TIME 8
#endif
#ifndef SUM
#define SUM 1
#endif
int main(void) {
  printf("sum %d\n", SUM);
  fprintf(stderr, "seconds %f\n", TIME * UNIT);
  return 0;
}
"""

SUITE = r"""
[first]
folder = "code"
build = "$CC $CFLAGS -DUNIT=1.0 $SUITE/code/claims.c -o claims"
run = "./claims; pwd"
result = '^sum .*'
seconds = 'seconds ([0-9.]+)'
by_hand = "$CC -DUNIT=1.0 -DTIME=1 -DSUM=3 claims.c -o claims"

[second]
folder = "code"
build = "$CC $CFLAGS -DUNIT=0.5 claims.c -o claims"
run = "./claims"
seconds = 'seconds ([0-9.]+)'
"""


class Run(EndToEndTest):
    def setUp(self):
        super().setUp()
        (self.folder / "code").mkdir()
        self.write("code/claims.c", CLAIMS)
        self.write("suite.toml", SUITE)

    def bench(self, *words, status=0):
        return self.command(sys.executable, ROOT / "bench/run", "--loopgp", LOOPGP, "--no-polly", "--runs=1",
                            "--output=out", *words, status=status)

    def table(self, name="table.md"):
        rows = [line.split("|")[1:-1] for line in self.read(f"out/{name}").splitlines()]
        return {row[0].strip(): [cell.strip() for cell in row[1:-1]] for row in rows}

    def test_the_examples_are_the_default_suite(self):
        self.bench("--only=matrix_product,statistics", "--cflags=-O1 -ffp-contract=off -DSIZE=90", "--",
                   "--evaluations=40")
        self.assertEqual(list(self.table())[2:], ["matrix_product", "statistics", "**geometric mean**"])
        self.assertNotIn("!", self.read("out/table.md"))

    def test_a_suite_with_peers_and_a_version_by_hand(self):
        done = self.bench("suite.toml", "--peer=quick=gcc -DTIME=2", "--peer=wrong=gcc -DTIME=1 -DSUM=2",
                          "--peer=broken=false")
        table = self.table()
        self.assertEqual(table["program"],
                         ["gcc (s)", "quick", "wrong", "broken", "by hand", "loopgp", "loopgp over the best"])
        self.assertEqual(table["first"], ["8.0000", "4.00", "!", "!", "8.00", "1.00", "0.25"])
        self.assertEqual(table["second"], ["4.0000", "4.00", "!", "!", "", "1.00", "0.25"])
        self.assertEqual(table["**geometric mean**"][1:5], ["**4.00**", "**1.00**", "**1.00**", "**8.00**"])
        self.assertIn("first: wrong: its result differs", done.stderr)
        self.assertEqual(len(ElementTree.parse(self.folder / "out/plot.svg").findall("{*}circle")), 5)
        self.assertEqual([path.name for path in (self.folder / "code").iterdir()], ["claims.c"])

    def test_a_folder_takes_flags_from_each_first_comment(self):
        self.bench("code", "--want=1", "--worst=1")
        self.assertEqual(self.table()["claims"], ["8.0000", "1.00", "1.00"])

    def test_a_missed_speedup_or_a_changed_result_fails(self):
        self.assertIn("over 'baseline' is not 2", self.bench("code", "--want=2", status=1).stderr)
        self.assertIn("over 'by hand'", self.bench("code", "--want-by-hand=0.1", status=1).stderr)
        self.write("miscompiles", '#!/bin/sh\nshift\nexec "$@" -DSUM=2\n')
        (self.folder / "miscompiles").chmod(0o755)
        self.assertIn("claims failed", self.bench("code", "--loopgp=miscompiles", status=1).stderr)

    def test_build_times_come_from_a_plain_a_cold_and_a_warm_build(self):
        self.write("code/claims.c", CLAIMS + "void f(int n, float *a) { while (n--) a[n] /= 3; }\n")
        logged = "test ! -e claims && $CC -DUNIT=1 claims.c -o claims 2>> $SUITE/log"
        self.write("suite.toml", f'[first]\nfolder = "code"\nbuild = "{logged}"\nrun = "false"\n')
        self.bench("suite.toml", "--build-times", "--most-cold=1e9", "--", "--verbose")
        summaries = [line for line in self.read("log").splitlines() if "loopgp rewrote" in line]
        self.assertEqual(["(cached)" in line for line in summaries], [False, True])
        table = self.table("builds.md")
        self.assertEqual(table["program"], ["gcc (s)", "cold (s)", "warm (s)", "cold"])
        self.assertEqual(list(table)[2:], ["first", "**geometric mean**"])
        done = self.bench("suite.toml", "--build-times", "--most-cold=0", "--most-warm=0", status=1)
        self.assertIn("first is over --most-cold; first is over --most-warm", done.stderr)
        self.assertIn("need --build-times", self.bench("code", "--most-warm=2", status=2).stderr)

    def test_a_bad_suite_is_explained(self):
        self.assertIn("no program third", self.bench("suite.toml", "--only=third", status=1).stderr)
        for old, new, message in (("run =", "rum =", "[first] takes"), ('"code"', '"gone"', "no folder gone"),
                                  ("[first]", "[first", "bad.toml"), ("./claims", "false", "no result")):
            self.write("bad.toml", SUITE.replace(old, new))
            self.assertIn(message, self.bench("bad.toml", status=1).stderr)
