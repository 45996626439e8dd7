"""A small experiment, for the tests that run it in different ways."""
import csv
import json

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

TABLES = ["results.tsv", "functions.tsv", "generations.tsv", "summary.tsv", "summary.md", "results.json",
          "plots/product.svg"]


class ExperimentTest(EndToEndTest):
    def setUp(self):
        super().setUp()
        self.write("product.c", SOURCE)
        self.write("split.c", SPLIT)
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
