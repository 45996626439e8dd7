"""--start-from."""
from pathlib import Path

from tests.support.endtoend import EndToEndTest

SOURCE = """void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
"""
# Other names and types, and its nest starts at L2.
OTHER = """int more(void);
void gram(int m, const float *x, const float *y, float *z) {
  while (more()) {}
  for (int r = 0; r < m; r++)
    for (int s = 0; s < m; s++)
      for (int t = 0; t < m; t++) z[r * m + s] += x[r * m + t] * y[t * m + s];
}
"""
GOOD = "L2 Jam(8) L1 Jam(4) Tile(96,96,256)"
BRIEF = ("--evaluations", "4")

# What version 0.1.0 saved on SOURCE, with --target avx2 --threads 4 --population 12 --evaluations 300.
RELEASED = Path(__file__).parent / "inputs" / "released.checkpoint"


class Starts(EndToEndTest):
    def search(self, source, *options):
        """The region, and the programs that were scored before the first generation."""
        report = self.optimize(source, "--evaluations", "8", "--keep-scored", *options).report
        scored = report["searches"][0]["scored"]
        return report["functions"][0]["regions"][0], [row for row in scored if row["generation"] == 0]

    def test_every_kind_of_file_carries_over_to_this_nest_and_another(self):
        first, _ = self.search(SOURCE, "--evaluations", "600", "--checkpoint", "saved", "--export", "all.tsv",
                               "--report", "first.json")
        for start in "first.json", "all.tsv", "saved":
            with self.subTest(start):
                _, starts = self.search(SOURCE, "--start-from", start)
                self.assertLess(min(row["cost"] for row in starts), 1.2 * first["cost_after"])
                region, starts = self.search(OTHER, "--start-from", start, "--evaluations", "20")
                self.assertLess(min(row["cost"] for row in starts), region["cost_before"] / 2)

    def test_programs_find_their_loops(self):
        self.write("list.txt", "\ufeff# the best\r\n\r\nL1 Jam(5) Tile(7)  # by trial\r\nL1..L3 Tile(9)\r\n")
        for source, first in (SOURCE, "L1"), (OTHER, "L2"):
            _, starts = self.search(source, "--start-from", "list.txt", "--start-from", "L1 Down Jam(3)")
            self.assertEqual([row["program"].replace(first, "L", 1) for row in starts[:3]],
                             ["L", "L Jam(5) Tile(7)", "L Tile(9)"])
            self.assertIn("Jam(3)", starts[3]["program"])

    def test_a_checkpoint_of_the_release_is_read(self):
        for source in SOURCE, OTHER:
            _, starts = self.search(source, "--start-from", RELEASED)
            self.assertRegex(starts[1]["program"], r"Tile\(96,48,64\).*Jam\(24\)")

    def test_every_engine_starts_warm(self):
        for engine in "gp", "ge", "ga", "random", "nsga2":
            region, starts = self.search(SOURCE, f"--search={engine}", "--evaluations=40",
                                         "--start-from", GOOD)
            self.assertEqual(starts[1]["program"], GOOD)
            self.assertLess(region["cost_after"], 1.2 * starts[1]["cost"])

    def test_children_descend_from_it(self):
        run = self.optimize(SOURCE, "--evaluations=100", "--keep-scored", "--start-from=L2 Jam(16) L1 Jam(5)")
        scored = run.report["searches"][0]["scored"]
        self.assertEqual((scored[1]["program"], scored[1]["generation"]), ("L2 Jam(16) L1 Jam(5)", 0))
        self.assertTrue(any("Jam(5)" in row["program"] for row in scored[2:] if row["generation"] < 6))

    def test_what_does_not_apply_is_left_out(self):
        run = self.optimize(SOURCE, *BRIEF, "--start-from", "L3 Fusion")
        self.assertIn("[cold-start]", run.messages)
        self.assertEqual(run.text, self.optimize(SOURCE, *BRIEF).text)
        _, starts = self.search(SOURCE, "--start-from", GOOD, "--ops", "Tile")
        self.assertEqual(starts[1]["program"], "L1 Tile(96,96,256)")

    def test_mistakes(self):
        self.write("in.c", SOURCE)
        self.write("short.checkpoint", RELEASED.read_bytes()[:200])
        self.write("list.txt", "L1 Tile\nL1 Tlie\n")
        self.write("plan.json", '{"format": 1}')
        (self.folder / "empty").mkdir()
        for start, message in [("short.checkpoint", "damaged"), ("list.txt", "line 2"),
                               ("plan.json", "not a report"), ("absent.json", "No such file"),
                               ("L1 Tlie", "did you mean"), ("empty", "no checkpoint")]:
            self.assertIn(message, self.loopgp("in.c", "--start-from", start, status=2).stderr)
        self.loopgp("in.c", "--start-from", GOOD, "--search", "exhaustive", status=2)
