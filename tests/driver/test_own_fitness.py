"""--model command:PROGRAM."""
import csv
import json
import shlex
import sys

from tests.support.endtoend import EndToEndTest
from tests.support.programs import PRODUCT, SCALE

SEARCH = ("--function", "product", "--ops", "Tile,Interchange", "--evaluations", "12", "--population", "6")
HEAD = """import json, os, signal, sys, time
candidate = json.load(sys.stdin)
tiles = sum(node["tile"] for node in candidate["tree"])
with open("calls", "a") as calls:
    calls.write(json.dumps({**candidate, "text": open(sys.argv[-1]).read()}) + "\\n")
"""


class Command(EndToEndTest):
    def search(self, body, *options):
        self.write("my fitness.py", HEAD + body)
        self.write("calls", "")
        model = f"command:{shlex.quote(sys.executable)} -S 'my fitness.py'"
        run = self.optimize(PRODUCT, *SEARCH, "--model", model, "--export", "all.tsv", *options)
        self.scored = list(csv.DictReader(self.read("all.tsv").splitlines(), delimiter="\t"))
        self.calls = [json.loads(line) for line in self.read("calls").splitlines()]
        return run

    def test_it_decides_and_sees_each_nest_once(self):
        body = "print('some chatter')\nprint(10000 / (1 + tiles), 'points')\n"
        run = self.search(body, "-j2", "--", "-DUNUSED")
        region, = run.function("product")["regions"]
        self.assertEqual(region["cost_serial"], 10000)
        self.assertEqual(region["cost_after"], min(float(row["cost"]) for row in self.scored))
        self.assertIn("Tile", region["program"])
        self.assert_same_results(PRODUCT, run.text)
        first, *others = self.calls
        self.assertEqual([first[key] for key in ("format", "function", "program", "flags", "text")],
                         [1, "product", "", ["-DUNUSED"], PRODUCT])
        self.assertEqual(sorted(call["program"] for call in others),
                         sorted(row["program"] for row in self.scored))
        again = self.optimize(PRODUCT, *SEARCH[:2], "--apply", others[3]["program"])
        self.assertEqual(others[3]["text"], again.text)
        self.assertEqual(self.search(body, "-j1", "--", "-DUNUSED").text, run.text)

    def test_failures_and_hangs_cost_their_candidates(self):
        run = self.search("""count = len(open("calls").readlines())
if count == 3: sys.exit("bad tile")
if count == 4: time.sleep(600)
if count == 5: os.kill(os.getpid(), signal.SIGSEGV)
print({6: "", 7: "fast", 8: -1, 9: "inf"}.get(count, 10000 / (1 + tiles)))
""", "-j1", "--fitness-timeout", "3")
        self.assertEqual(sum(not row["cost"] for row in self.scored), 7)
        self.assertIn("the fitness failed on 6 of", run.messages)
        self.assertTrue(run.program("product"))

    def test_no_earlier_line_is_taken_for_the_cost(self):
        run = self.search(r"print('1\n\0\n2 of 3\r', 7)", "--evaluations", "1")
        self.assertEqual(run.function("product")["regions"][0]["cost_serial"], 7)
        run = self.search(r"print(('1' + ' ' * 1023 + '\n') * 17000, 7)", "--evaluations", "1")
        self.assertIn("it printed 16 MiB or more", run.messages)

    def test_runs_overlap(self):
        run = self.search("""
while candidate["program"] not in ("", "L1") and len(open("calls").readlines()) < 4:
    time.sleep(0.02)
print(1)
""", "-j2")
        self.assertNotIn("failed", run.messages)
        self.assertIn("the fitness gives the best program found 1, against 1 as written", run.messages)
        self.assertEqual(run.text, PRODUCT)

    def test_a_fitness_that_always_fails_changes_nothing(self):
        run = self.search("raise KeyError('typo')\n", "-q", "--evaluations", "2")
        self.assertRegex(run.messages, r"warning: .*status 1: KeyError: 'typo' \[fitness-failed\]")
        self.assertEqual(run.text, PRODUCT)

    def test_a_checkpoint_is_of_one_script(self):
        for body, cost in ("print(7)", 7), ("print(9)", 9):
            run = self.search(body, "--checkpoint", "saved", "--evaluations", "3")
            self.assertEqual(run.function("product")["regions"][0]["cost_after"], cost)

    def test_mistakes(self):
        self.write("in.c", SCALE)
        for model in "command", "command:", "command:'open":
            self.loopgp("in.c", "--model", model, status=2)
        done = self.loopgp("in.c", "--model=command:./absent", status=1)
        self.assertIn("cannot run './absent'", done.stderr)
