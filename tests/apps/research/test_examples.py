"""examples/experiments/ works, and gives the manual's table."""
import json
import re
import sys

from tests.support.endtoend import LOOPGP, ROOT, EndToEndTest

EXAMPLES = ROOT / "examples/experiments"


class Examples(EndToEndTest):
    def test_the_manual_has_the_table_of_steps(self):
        self.loopgp("experiment", EXAMPLES / "steps.json", "-o", "out")
        found = {row["function"]: row for row in json.loads(self.read("out/results.json"))["functions"]}
        shown = re.findall(r"\| `(\w+)` \| (\d+) \| (\d+) \| (\S+)% \| `(.*)` \|",
                           (ROOT / "docs/research/experiments.md").read_text())
        self.assertEqual([row[0] for row in shown], list(found))
        for name, before, after, reduction, program in shown:
            self.assertEqual(int(before), found[name]["cost_before"])
            self.assertEqual(int(after), found[name]["cost_after"])
            self.assertAlmostEqual(float(reduction), found[name]["reduction_percent"], delta=0.06)
            replay = self.optimize((EXAMPLES / "loops.c").read_text(), "--model", "steps", "--function", name,
                                   "--apply", program)
            self.assertEqual(replay.function(name)["regions"][0]["cost_after"], int(after))

    def test_the_plan_of_engines_runs(self):
        self.loopgp("experiment", EXAMPLES / "engines.json", "-o", "out", "--shard=1/9999")
        record, = (self.folder / "out/runs").iterdir()
        self.assertEqual(json.loads(record.read_text())["status"], "ok")

    def test_the_table_of_engines(self):
        plan = json.loads((EXAMPLES / "engines.json").read_text())
        plan |= {"files": [{"path": "loops.c", "options": {"function": "crossed_sweeps"}}], "seeds": 1,
                 "options": {"model": "steps", "trip-count": 2000, "ops": "Reverse"}}
        plan["vary"]["steps"] = {"all steps": {}, "no Schedule": {"ops": "Distribute,Fusion,Interchange"}}
        plan["exclude"] = [{"search": engine, "steps": "no Schedule"} for engine in ("ge", "ga")]
        self.write("plan.json", json.dumps(plan))
        self.loopgp("experiment", "plan.json", "--inputs", EXAMPLES, "-o", "out")
        lines = self.command(sys.executable, EXAMPLES / "engines.py", "out").stdout.splitlines()
        self.assertEqual(lines[0], "| Kernel | `gp` | `ge` | `ga` | `random` | `gp`, no Schedule "
                                   "| `random`, no Schedule |")
        self.assertEqual(lines[2], "| loops | 8.0 | 1.00 | 1.00 | 1.00 | 0.0 | 1.00 |")

    def test_ablation(self):
        done = self.command(sys.executable, EXAMPLES / "ablation.py", EXAMPLES / "loops.c", "--model=steps",
                            "--ops", "Distribute,Fusion", env={"LOOPGP": LOOPGP})
        self.assertEqual(done.stdout.splitlines()[:3], ["function\tempty\tall\tno Distribute\tno Fusion",
                                                        "decay\t300\t112\t300\t112", "blend\t33\t13\t13\t33"])
