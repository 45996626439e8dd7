"""A small experiment, for the tests that run it in different ways."""
import csv
import json
import shlex
import sys

from tests.support.endtoend import EndToEndTest

SOURCE = """
void product(double a[restrict 400][400], double b[restrict 400][400], double c[restrict 400][400]) {
  for (int i = 0; i < 400; i++)
    for (int j = 0; j < 400; j++) {
      c[i][j] = 0;
      for (int k = 0; k < 400; k++) c[i][j] += a[i][k] * b[k][j];
    }
}
"""

# Under `steps` the loop costs 100 * 3 as written, and 100 + (2 + 10) once it is distributed.
SPLIT = """
void split(double *restrict a, double *restrict b, double *restrict c) {
  for (int i = 1; i < 999; i++) {
    a[i] = a[i - 1] / 2;
    b[i] = 1;
    c[i] = 2;
  }
}
"""

PLAN = {"format": 1, "files": ["product.c", "broken.c"], "seeds": 2, "vary": {"search": ["gp", "random"]},
        "options": {"target": "avx2", "evaluations": 120, "ops": ["Distribute", "Interchange", "Tile"]}}

# It wants tiles and few loops, fails on some nests, and counts its calls. Under $STALL it takes long enough
# for a checkpoint to be due, and later hangs.
FITNESS = """
import json, os, sys, time
candidate = json.load(sys.stdin)
with open("calls", "a") as calls:
    calls.write(".")
if "STALL" in os.environ:
    time.sleep({3: 3, 8: 600}.get(os.path.getsize("calls"), 0))
tiles = [node["tile"] for node in candidate["tree"] if node["tile"]]
if 8 in tiles:
    sys.exit("no such tile")
print(len(candidate["program"]) + 1000 / (1 + sum(tiles)))
"""

OWN_PLAN = {**PLAN, "files": ["product.c"], "seeds": 1,
            "options": {"target": "avx2", "evaluations": 12, "population": 4, "ops": ["Interchange", "Tile"],
                        "model": f"command:{shlex.quote(sys.executable)} -S fitness.py"}}

TABLES = ["results.tsv", "functions.tsv", "generations.tsv", "summary.tsv", "summary.md", "results.json",
          "plots/product.svg"]


class ExperimentTest(EndToEndTest):
    def setUp(self):
        super().setUp()
        self.write("product.c", SOURCE)
        self.write("split.c", SPLIT)
        self.write("fitness.py", FITNESS)
        self.write("broken.c", "void f(void) { int 3; }\n")

    def plan(self, base=PLAN, **changes):
        self.write("plan.json", json.dumps({**base, **changes}))

    def experiment(self, *options, folder="out", **more):
        return self.loopgp("experiment", "plan.json", "-o", folder, *options, **more)

    def rows(self, name):
        return list(csv.DictReader(self.read(name).splitlines(), delimiter="\t"))

    def assert_same_tables(self, folder, other):
        for table in TABLES:
            self.assertEqual(self.read(f"{folder}/{table}"), self.read(f"{other}/{table}"), table)
