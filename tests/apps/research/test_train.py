"""`loopgp train` and the models that it makes. A runner stands in for the clock."""
import json
import sys

from tests.support.endtoend import PRELUDE, ROOT, TARGET, EndToEndTest

PRODUCT = PRELUDE + """double a[200][200], b[200][200], c[200][200];
void product(void) {
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++)
      for (int k = 0; k < 200; k++)
        c[i][j] += a[i][k] * b[k][j];
}
int main(void) {
  fill(a), fill(b);
  product();
  show(c);
}
"""

CLOCK = """
import sys
with open(sys.argv[1], "a") as file:
    print(f"0 0 done 1 {1 / (1 + file.tell())} -")
    file.write(".")
"""
QUICK = ("--versions", "3", "--evaluations", "30", *TARGET)


class Training(EndToEndTest):
    def train(self, *options, **more):
        runner = f"{sys.executable} -S {self.write('clock.py', CLOCK)} {self.folder / 'runs'}"
        return self.loopgp("train", *QUICK, "--runner", runner, *options, "--", "-O0", **more)

    def some_shipped_samples(self, count):
        samples = json.loads((ROOT / "costmodel/learned/data/samples.json").read_text())
        samples["subjects"] = [one for one in samples["subjects"] if "generated" in one["path"]][:count]
        self.write("samples.json", json.dumps(samples))

    def test_samples_are_kept_and_give_the_same_model_again(self):
        self.write("in.c", PRODUCT)
        arguments = ("in.c", "--function", "product", "--generated", "1", "--samples", "samples.json")
        self.train(*arguments, "-o", "first.json")
        subjects = json.loads(self.read("samples.json"))["subjects"]
        self.assertEqual([(one["function"], len(one["versions"])) for one in subjects],
                         [("product", 3), ("work", 3)])
        runs = self.read("runs")
        self.train(*arguments, "-o", "second.json", "--jobs", "1")
        self.assertEqual(self.read("runs"), runs)
        self.assertEqual(self.read("second.json"), self.read("first.json"))
        done = self.train("--generated", "2", "--samples", "samples.json", "-o", "third.json",
                          "--threads", "3", status=1)
        self.assertIn("another machine", done.stderr)

        options = ["--model", "learned", "--function", "product", "--apply", "L2 Interchange"]
        own = self.optimize(PRODUCT, *options, "--weights", "first.json")
        shipped = self.optimize(PRODUCT, *options)
        self.assertNotEqual(*(run.function("product")["regions"][0]["cost_after"] for run in (own, shipped)))

    def test_the_networks_rank_nests_that_they_have_not_seen(self):
        self.some_shipped_samples(10)
        table = self.loopgp("train", "--samples", "samples.json", "--generated", "0", "--cross-validate",
                            "-q").stdout
        cells = [cell.strip() for cell in table.splitlines()[-1].split("|")]
        self.assertEqual(cells[1], "median of 10")
        self.assertGreater(min(map(float, cells[-4:-1])), 0.5)

    def test_faults_are_explained(self):
        self.assertIn("-o FILE", self.loopgp("train", status=2).stderr)
        self.assertIn("would replace", self.loopgp("train", "--samples", "s", "-o", "./s", status=2).stderr)
        self.assertIn("at least 2", self.train("--generated", "0", "-o", "m.json", status=1).stderr)
        self.assertIn("cannot run", self.train("-o", "m.json", "--cc", "no-such-cc", status=1).stderr)
        self.write("notes.json", '{"format": 1}')
        done = self.train("--samples", "notes.json", "-o", "m.json", status=1)
        self.assertIn("no file of samples", done.stderr)
        self.assertEqual(self.read("notes.json"), '{"format": 1}')
        self.assertFalse((self.folder / "m.json").exists())


class TrainedModels(EndToEndTest):
    def test_both_find_a_rewrite_that_repeats_and_replays(self):
        for model in ("learned", "corrected"):
            options = ("--function", "product", "--model", model, "--evaluations", "300")
            run = self.optimize(PRODUCT, *options, "--jobs", "1")
            self.assertIn("parallel", run.verdicts("product"))
            self.assert_same_results(PRODUCT, run.text)
            self.assertEqual(self.optimize(PRODUCT, *options, "--jobs", "4").text, run.text)
            replayed = self.optimize(PRODUCT, *options, "--apply", run.program("product"),
                                     "--min-work", "auto")
            self.assertEqual(replayed.text, run.text)

    def test_a_profile_of_a_real_run_weighs_the_statements(self):
        source = """double a[400][400], b[400][400];
void f(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] += 1;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++)
      b[j][i] += 1;
}
int main(int count, char **words) { f(4 * count, 400 * count); return !words; }
"""
        self.write("in.c", source)
        self.command("gcc", "--coverage", "in.c", "-o", "in")
        self.command("./in")
        self.command("gcov", "in.c")

        def gain(program, *options):
            run = self.optimize(source, "--model", "learned", "--cc", "clang-19", "--apply", program,
                                *options)
            region = run.function("f")["regions"][0]
            return region["cost_before"] / region["cost_after"]

        profile = ("--profile", "in.c.gcov")
        self.assertGreater(gain("L3 Interchange", *profile), gain("L3 Interchange"))
        self.assertGreater(gain("L3 Interchange", *profile), 1.5 * gain("L1 Interchange", *profile))
        other = self.optimize(source, "--model", "learned", "--apply", "L1", *profile, name="other.c")
        self.assertIn("no --profile is of this file", other.messages)

    def test_options_that_would_be_ignored_or_unreadable_are_refused(self):
        self.write("in.c", PRODUCT)
        self.assertIn("take --model learned",
                      self.loopgp("in.c", "--weights", ROOT / "costmodel/learned/data/learned.json",
                                  status=2).stderr)
        self.assertIn("must be JSON", self.loopgp("in.c", "--weights", "in.c", status=2).stderr)
        self.assertIn("--coverage", self.loopgp("in.c", "--profile", "in.c", status=2).stderr)
