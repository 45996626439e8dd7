"""`loopgp experiment`: plans, tables, failures, and resuming."""
import json
import os
import pty
import re
import statistics
import subprocess
import time
from xml.etree import ElementTree

from tests.apps.research.sample import OWN_PLAN, PLAN, SPLIT, ExperimentTest
from tests.support.endtoend import LOOPGP, TIMEOUT_SECONDS

STEPS = {"format": 1, "files": ["split.c"], "options": {"model": "steps", "ops": "Distribute,Fusion"}}


class Tables(ExperimentTest):
    def test_a_row_is_what_its_command_gives(self):
        self.plan()
        done = self.experiment(status=1)
        self.assertIn("4 of 8 runs did not succeed", done.stderr)
        rows = self.rows("out/results.tsv")
        self.assertEqual([row["status"] for row in rows], ["ok"] * 4 + ["failed"] * 4)
        self.assertIn("broken.c:1:", rows[4]["messages"])
        self.loopgp(*rows[3]["arguments"].split(), "--report", "report.json")
        report = json.loads(self.read("report.json"))
        region = report["functions"][0]["regions"][0]
        self.assertEqual((report["search"], report["seed"]), ("random", 2))
        self.assertEqual((float(rows[3]["cost_after"]), rows[3]["program"]),
                         (region["cost_after"], region["program"]))
        generations = [row for row in self.rows("out/generations.tsv") if row["run"] == rows[3]["run"]]
        self.assertEqual([float(row["best_cost"]) for row in generations],
                         [generation["best_cost"] for generation in region["history"]])
        summary = self.rows("out/summary.tsv")
        self.assertEqual([row["runs"] for row in summary], ["2", "2", "0", "0"])
        median = statistics.median(float(row["cost_after"]) for row in rows[2:4])
        self.assertAlmostEqual(float(summary[1]["median"]) / median, 1)
        plot = ElementTree.fromstring(self.read("out/plots/product.svg"))
        curves = plot.findall("{*}polyline")
        self.assertEqual(len(curves), 2)
        heights = [float(point.split(",")[1]) for point in curves[0].get("points").split()]
        self.assertLess(heights[0], heights[-1])

    def test_programs_are_compared_by_rank(self):
        self.plan(STEPS, seeds=6, vary={"apply": ["", "L1 Distribute"]})
        self.assertIn("L1 Distribute", self.experiment().stdout)
        results = json.loads(self.read("out/results.json"))
        first, second = results["summary"]
        self.assertEqual([first[key] for key in ("variant", "low", "high")], ["none", 300, 300])
        self.assertEqual((second["against"], second["median"], second["chance_lower"]), ("none", 122, 1))
        self.assertAlmostEqual(second["p"], 2 / 924)
        self.assertEqual([results["variants"][0][key] for key in ("lower", "higher")], [1, 0])

    def test_too_few_seeds_draw_a_warning(self):
        """At best p is 2/70 with four seeds and 2/252 with five, and Holm multiplies it by the tests."""
        for seeds, programs, needed in [(3, 2, 4), (4, 2, None), (4, 3, 5), (5, 3, None), (1, 1, None)]:
            self.plan(STEPS, seeds=seeds, vary={"apply": ["", "L1 Distribute", "L1"][:programs]})
            warnings = re.findall(r"at least (\d+) \[few-seeds\]", self.experiment().stderr)
            self.assertEqual(warnings, [str(needed)] if needed else [])

    def test_a_function_without_a_region_draws_one_warning(self):
        self.write("split.c", SPLIT + "int more(void);\nvoid drain(void) { while (more()) {} }\n")
        self.write("flat.c", "int x;\n")
        self.plan(STEPS, seeds=2, files=["split.c", "flat.c"])
        warnings = re.findall(r"warning: (.*) \[no-region\]", self.experiment().stderr)
        self.assertEqual(len(warnings), 2)
        self.assertIn("split: 'drain' has no region", warnings[0])
        self.assertIn("flat: no selected function", warnings[1])

    def test_ticks_are_round(self):
        self.plan(files=["product.c"], options={"target": "avx2", "evaluations": 137})
        self.experiment()
        plot = ElementTree.parse(self.folder / "out/plots/product.svg")
        ticks = [label.text for label in plot.iterfind(".//{*}text") if label.text[0].isdigit()]
        self.assertEqual(ticks[:3], ["0", "50", "100"])
        self.assertGreater(len(ticks), 4)
        for tick in ticks[3:]:
            self.assertRegex(tick, r"^(0\.0*)?[1-9]$")

    def test_axes_exclusions_and_units(self):
        self.plan(STEPS, exclude=[{"model": "machine", "size": "large"}],
                  vary={"model": ["steps", "machine"],
                        "size": {"small": {"trip-count": 10}, "large": {"trip-count": 1000}}})
        self.experiment()
        rows = self.rows("out/summary.tsv")
        self.assertEqual([row["variant"] for row in rows], ["steps, small", "machine, small", "steps, large"])
        self.assertEqual((rows[0]["median"], rows[2]["median"]), ("22", "1012"))
        self.assertNotIn("ratio", rows[1], "cycles and steps cannot be compared")

    def test_functions_add_up_and_other_figures_become_columns(self):
        self.write("split.c", SPLIT + SPLIT.replace("split", "again"))
        self.plan(STEPS, options={**STEPS["options"], "verify": True}, figure="verification.cases")
        self.experiment()
        row, = self.rows("out/results.tsv")
        functions = self.rows("out/functions.tsv")
        self.assertEqual([(each["function"], each["cost_after"]) for each in functions],
                         [("split", "112"), ("again", "112")])
        self.assertEqual((row["cost_before"], row["cost_after"]), ("600", "224"))
        self.assertEqual(row["verification.status"], "passed")
        self.assertEqual(int(self.rows("out/summary.tsv")[0]["median"]),
                         sum(int(each["verification.cases"]) for each in functions))

    def test_a_simulator_gives_its_counts(self):
        options = {"target": "avx2", "apply": "L1 Distribute"}
        self.plan(STEPS, command="simulate", options=options, figure="after.cycles")
        self.experiment()
        row, = self.rows("out/functions.tsv")
        done = self.loopgp("simulate", "split.c", "--json", "--target", "avx2", "--apply", "L1 Distribute")
        region, = json.loads(done.stdout)["regions"]
        self.assertEqual(row["function"], "split")
        self.assertEqual(float(row["before.cycles"]), region["before"]["cycles"])
        self.assertEqual(float(self.rows("out/summary.tsv")[0]["median"]), region["after"]["cycles"])

    def test_cells_stay_text(self):
        names = ["=1+1", "-2", "@a", "1e5", "MAR1", "true", '"a', "../a\tb\n<c>", "plain"]
        self.plan(STEPS, files=[{"path": "split.c", "name": name} for name in names])
        self.experiment()
        self.assertEqual([row["file"] for row in self.rows("out/results.tsv")],
                         ["'" + name for name in names[:7]] + ["'../a\\tb\\n<c>", "plain"])
        plots = list((self.folder / "out/plots").iterdir())
        self.assertEqual(len([ElementTree.parse(plot) for plot in plots]), len(names))

    def test_progress_bar(self):
        self.plan(STEPS, seeds=2)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([LOOPGP, "experiment", "plan.json"], cwd=self.folder, check=True, stderr=theirs,
                       stdout=subprocess.DEVNULL, env={**os.environ, "TERM": "vt100"},
                       timeout=TIMEOUT_SECONDS)
        self.assertIn(b"] 1 of 2 runs", os.read(ours, 4096))
        self.assertTrue((self.folder / "plan-results/results.tsv").exists())


class Resuming(ExperimentTest):
    def records(self, folder="out"):
        return {path.name: path.read_bytes() for path in (self.folder / folder / "runs").glob("*.json")}

    def kill_after(self, pattern, count):
        process = subprocess.Popen([LOOPGP, "experiment", "plan.json", "-o", "out", "-j1", "-q"],
                                   cwd=self.folder, stderr=subprocess.PIPE)
        while process.poll() is None and len(list(self.folder.glob(pattern))) < count:
            time.sleep(0.002)
        process.kill()
        process.communicate()

    def test_killed_and_sharded_runs_give_the_same_tables(self):
        self.plan()
        self.experiment("-j2", folder="whole", status=1)
        self.kill_after("out/work/*/*.checkpoint", 1)
        self.kill_after("out/runs/*.json", 2)
        finished = self.records()
        self.assertIn(len(finished), range(2, 8))
        self.experiment(status=1)
        self.assertLessEqual(finished.items(), self.records().items(), "a finished run was repeated")
        self.assert_same_tables("whole", "out")

        for shard in 1, 2, 3:
            self.experiment("--shard", f"{shard}/3", folder="shards")
            self.assertEqual(len(self.records("shards")), min(3 * shard, 8))
        self.assertIn("8 of 8 runs are already recorded", self.experiment(folder="shards", status=1).stderr)
        self.assert_same_tables("whole", "shards")

    def test_a_fitness_in_python_gives_the_same_tables_when_killed(self):
        self.plan(OWN_PLAN)
        self.experiment(folder="whole")
        whole_calls = len(self.read("calls"))
        self.write("calls", "")
        process = subprocess.Popen([LOOPGP, "experiment", "plan.json", "-o", "out", "-j1", "-q"],
                                   cwd=self.folder, stderr=subprocess.PIPE, env={**os.environ, "STALL": "1"})
        while process.poll() is None and len(self.read("calls")) < 8:
            time.sleep(0.01)
        process.kill()
        process.communicate()
        self.assertEqual(self.records(), {})
        self.write("calls", "")
        self.experiment()
        self.assertLess(len(self.read("calls")), whole_calls, "it did not resume")
        self.assert_same_tables("whole", "out")
        self.write("fitness.py", "print(1)")
        self.assertNotIn("already", self.experiment().stderr)

    def test_a_run_resumes_from_the_checkpoints_in_its_folder(self):
        self.plan(files=["product.c"], seeds=1, vary={})
        self.experiment(folder="whole")
        row, = self.rows("whole/results.tsv")
        for folder, damage in ("out", None), ("damaged", "x"):
            work = self.folder / folder / "work" / row["run"]
            work.mkdir(parents=True)
            self.loopgp(*row["arguments"].split(), "--checkpoint", work)
            if damage:
                next(work.iterdir()).write_text(damage)
            self.experiment(folder=folder)
            self.assertFalse(work.exists())
        self.assert_same_tables("whole", "out")
        self.assertIn("starts afresh", self.rows("damaged/results.tsv")[0]["messages"])

    def test_only_what_changed_runs_again(self):
        self.plan(STEPS)
        self.experiment()
        self.plan(STEPS, seeds=2)
        self.assertIn("1 of 2 runs are already recorded", self.experiment().stderr)
        self.write(f"out/runs/{min(self.records())}", '{"format": 1, "ru')
        self.assertIn("1 of 2 runs are already recorded", self.experiment().stderr)
        self.write("split.c", SPLIT.replace("c[i] = 2;", ""))
        self.assertNotIn("already", self.experiment().stderr)
        self.assertEqual(self.rows("out/results.tsv")[0]["cost_before"], "200")

    def test_failures_stay_until_retry(self):
        self.write("elsewhere/split.c", '#include "late.h"\n' + SPLIT)
        self.plan(STEPS)
        self.experiment("--inputs", "elsewhere", status=1)
        self.write("elsewhere/late.h", "")
        self.experiment("--inputs", "elsewhere", status=1)
        self.experiment("--inputs", "elsewhere", "--retry")

    def test_time_limit(self):
        os.mkfifo(self.folder / "silent.c")
        self.plan(STEPS, files=["silent.c"], seconds=0.1)
        self.experiment(status=1)
        self.assertEqual(self.rows("out/results.tsv")[0]["status"], "timed-out")


class Mistakes(ExperimentTest):
    def test_bad_plans_run_nothing(self):
        for changes, message in [
                ({"format": 2}, '"format": 1'), ({"seedz": 3}, 'did you mean "seeds"'),
                ({"model": "steps"}, 'go under "options"'), ({"files": []}, "at least one file"),
                ({"files": [3]}, "must be a path"), ({"files": ["a/x.c", "b/x.c"]}, 'called "x"'),
                ({"seeds": [1, 1]}, "twice"), ({"seeds": 0}, "a count"), ({"seeds": 99999}, "at most"),
                ({"options": {"modle": "steps"}}, "did you mean '--model'"),
                ({"options": {"output": "x.c"}}, "cannot set"), ({"options": {"seed": 1}}, '"seeds"'),
                ({"options": {"search": ["gp", "ga"]}}, 'under "vary"'), ({"options": []}, "an object"),
                ({"vary": {"search": ["gq"]}}, "unknown name 'gq'"), ({"vary": {"search": []}}, "a list"),
                ({"vary": {"apply": ["L1 Tiel"]}}, "Tiel"), ({"exclude": [{"search": "ga"}]}, "matches no"),
                ({"command": "lsp"}, '"command"'), ({"flags": "-O2"}, "list of strings"),
                ({"seconds": -1}, "above 0")]:
            with self.subTest(changes):
                self.plan(PLAN, **changes)
                self.assertIn(message, self.experiment(status=1).stderr)
                self.assertFalse((self.folder / "out").exists())
        self.write("plan.json", '{\n"format": 1,,}')
        self.assertRegex(self.experiment(status=1).stderr, r"^plan.json:2:\d+: error: .*\[bad-plan\]")

    def test_bad_usage(self):
        self.plan()
        for options in ["--model", "steps"], ["--shard", "0/2"], ["--shard", "1/2", "--slurm"], ["--", "-DX"]:
            self.experiment(*options, status=2)
        self.assertIn("cannot use this path", self.experiment(folder="split.c", status=1).stderr)

    def test_without_slurm(self):
        self.plan()
        done = self.experiment("--slurm", env={"PATH": str(self.folder)}, status=1)
        self.assertIn("cannot run 'sbatch'", done.stderr)
