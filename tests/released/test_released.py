"""What users stored with version 0.1.0 (commit 682227a) still opens.

That version wrote all of inputs/ but kernels.c and plan.json. Never write those files again with a later one.
"""
import json
import lzma
import shutil

from tests.support.endtoend import PRELUDE, ROOT, TARGET, EndToEndTest

QUICK = ("--model", "steps", "--apply", "")
MAIN = PRELUDE + """
static double x[96][96], y[96][96], z[96][96], wide[2][40000];
int main(void) {
  fill(x), fill(y), fill(wide);
  product(x, y, z);
  blend(40000, wide[0], wide[1]);
  show(z), show(wide);
}
"""


class Released(EndToEndTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "released" / "inputs", self.folder, dirs_exist_ok=True)
        self.source, self.marked = self.read("kernels.c"), self.read("marked.c")

    def product_cost(self, *options):
        run = self.optimize(self.source, "--function", "product", "--apply", "L2 Interchange", *options)
        return run.function("product")["regions"][0]["cost_after"]

    def assert_has_fields(self, new, old, where):
        """Scripts that read the old document find the same fields in the new one."""
        if isinstance(old, dict):
            for key in old:
                self.assertIn(key, new, where)
                self.assert_has_fields(new[key], old[key], f"{where}.{key}")
        elif isinstance(old, list) and old:
            self.assert_has_fields(new[0], old[0], where)

    def test_marked_files_restore_to_the_byte(self):
        for name in ("marked.c", "numbered.c"):
            self.assertEqual(self.loopgp(name, "--restore").stdout, self.source)

    def test_marked_nests_are_stale(self):
        errors = self.loopgp("--check", "marked.c", status=1).stderr.splitlines()
        lines = [n for n, line in enumerate(self.marked.splitlines(), 1) if "loopgp begin:" in line]
        self.assertEqual([error.split(":")[1] for error in errors], [str(line) for line in lines])
        self.assertTrue(all(error.endswith("[stale-block]") for error in errors), errors)

    def test_overwriting_a_marked_file_takes_force(self):
        for words in (["-i", *QUICK], ["-o", "./marked.c", *QUICK], ["-i", "--restore"]):
            self.assertIn("--force", self.loopgp("marked.c", *words, status=1).stderr)
            self.assertEqual(self.read("marked.c"), self.marked)
        self.loopgp("marked.c", "-i", "--force", *QUICK)
        self.assertEqual(self.read("marked.c"), self.loopgp("kernels.c", *QUICK).stdout)
        self.loopgp("--check", "marked.c")

    def test_a_copy_is_renewed_with_a_warning(self):
        done = self.loopgp("marked.c", "-q", *QUICK)
        self.assertEqual(done.stdout, self.loopgp("kernels.c", *QUICK).stdout)
        self.assertEqual(done.stderr.count("warning: the rewrite is stale"), 2)

    def test_one_function_can_be_renewed_alone(self):
        self.loopgp("marked.c", "-i", "--force", "--function", "blend", *QUICK)
        self.loopgp("--check", "marked.c", "--function", "blend")
        self.loopgp("--check", "marked.c", "--function", "product", status=1)
        self.assert_same_results(self.source + MAIN, self.read("marked.c") + MAIN, threads=(2,))
        self.assertEqual(self.loopgp("marked.c", "--restore").stdout, self.source)

    def test_saved_programs_replay(self):
        text = self.source
        for function in json.loads(self.read("report.json"))["functions"]:
            name, program = function["name"], function["regions"][0]["program"]
            self.assertIn(f"loopgp begin: {program}\n", self.marked)
            run = self.optimize(text, "--function", name, "--apply", program)
            self.assertEqual(run.program(name), program)
            text = run.text
        self.assert_same_results(self.source + MAIN, text + MAIN, threads=(2,))

    def test_a_report_keeps_its_fields(self):
        old = json.loads(self.read("report.json"))
        self.assert_has_fields(self.optimize(self.source, "--evaluations", "40").report, old, "report")

    def test_a_machine_description_is_read(self):
        self.loopgp("kernels.c", "--apply", "", "--target", "machine.json", "--report", "new.json")
        report = json.loads(self.read("new.json"))
        self.assertEqual((report["target"], report["threads"]), ("calibrated", 2))

    def test_weights_are_used(self):
        self.write("weights.json", lzma.decompress((self.folder / "weights.json.xz").read_bytes()))
        for model in ("learned", "corrected"):
            cost = self.product_cost("--model", model, "--weights", "weights.json")
            self.assertGreater(cost, 0)
            self.assertNotEqual(cost, self.product_cost("--model", model))

    def test_samples_train_a_model(self):
        samples = json.loads(self.read("samples.json"))
        self.loopgp("train", "--generated", "0", "--samples", "samples.json", "-o", "new.json")
        self.assertIn("3 nests", json.loads(self.read("new.json"))["origin"])
        self.assertEqual(json.loads(self.read("samples.json")), samples)

    def test_a_folder_of_checkpoints_gives_the_uninterrupted_result(self):
        (saved,) = (self.folder / "checkpoint").iterdir()
        words = ("kernels.c", "-q", *TARGET, "--function", "product", "--evaluations", "200",
                 "--population", "8", "--ops", "Interchange,Tile")
        resumed = self.loopgp(*words, "--checkpoint", "checkpoint")
        self.assertEqual((resumed.stdout, resumed.stderr), (self.loopgp(*words).stdout, ""))
        self.assertTrue(saved.exists())

    def test_a_plan_runs_again_in_its_folder(self):
        records = {path: path.read_bytes() for path in (self.folder / "results" / "runs").iterdir()}
        old = json.loads(self.read("results/results.json"))
        self.loopgp("experiment", "plan.json", "-o", "results", "-q")
        new = json.loads(self.read("results/results.json"))
        self.assert_has_fields(new, old, "results")
        self.assertEqual([row["status"] for row in new["results"]], ["ok", "ok"])
        self.assertEqual({path: path.read_bytes() for path in records}, records)
