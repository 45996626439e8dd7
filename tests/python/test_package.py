"""The Python package, as the checkout has it, over the library that was just built."""
import dataclasses
import gc
import math
import os
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.endtoend import LOOPGP, ROOT, TARGET, EndToEndTest
from tests.support.programs import PRODUCT

os.environ["LOOPGP_LIBRARY"] = str(Path(LOOPGP).with_name("libloopgp.so"))
sys.path.insert(0, str(ROOT / "python"))

import loopgp  # noqa: E402
from loopgp import _records  # noqa: E402

MACHINE = {"target": "avx2", "threads": 4}
SWEEP = """void sweep(double a[restrict 300][300]) {
  for (int i = 1; i < 300; i++)
    for (int j = 0; j < 299; j++)
      a[i][j] = a[i - 1][j + 1] / 2;
}
"""


def start(text, **options):
    return loopgp.open("in.c", text=text, **MACHINE, **options).regions[0].start()


class Stepping(EndToEndTest):
    def test_records_have_the_fields_of_the_header(self):
        header = re.sub(r"/\*.*?\*/", "", (ROOT / "include/loopgp.h").read_text(), flags=re.S)
        kinds = {"int": int, "double": float, "bool": bool, "const char": str}
        for name, record in vars(_records).items():
            if dataclasses.is_dataclass(record):
                body = re.search(r"\{([^{}]*)\} Loopgp%s;" % name.removesuffix("Facts"), header)[1]
                fields = [(field, kinds[kind])
                          for kind, names in re.findall(r"(const char|\w+) ([^;]*);", body)
                          for field in re.findall(r"\w+", names)]
                self.assertEqual([(field.name, str if field.type == str | None else field.type)
                                  for field in dataclasses.fields(record)], fields)

    def test_a_state_is_what_apply_gives(self):
        first = start(PRODUCT, function="product")
        state = first.apply("Tile(8,16)").apply("L2").apply("Down Down Jam(2)")
        self.assertEqual(first.program, "L1")
        run = self.optimize(PRODUCT, "--function", "product", "--apply", state.program)
        self.assertEqual(state.text, run.text)
        checked = self.optimize(PRODUCT, "--function", "product", "--min-work=auto", "--apply", state.program)
        self.assertEqual(start(PRODUCT, function="product", min_work="auto").apply(state.program).text,
                         checked.text)
        self.assertAlmostEqual(state.cost / run.function("product")["regions"][0]["cost_after"], 1)
        self.assertAlmostEqual(state.features["cycles"] / state.cost, 1)
        self.assertEqual([node.tile for node in state.nodes if node.tile], [8, 16])
        self.assertEqual(list(state.features), list(first.features))

    def test_the_text_keeps_its_includes(self):
        head, *nest, _ = SWEEP.splitlines(keepends=True)
        self.write("nest.inc", "".join(nest))
        text = head.replace("sweep", "included") + '#include "nest.inc"\n}\n' + SWEEP
        for function in "included", "sweep":
            options = {"function": function, **MACHINE}
            state = loopgp.open(self.write("in.c", text), **options).regions[0].start().apply("Down Tile(8)")
            self.assertIn('#include "nest.inc"', state.text)
            self.assertEqual(state.text,
                             loopgp.optimize(self.folder / "in.c", apply=state.program, **options).text)

    def test_listed_steps_apply_and_others_say_why(self):
        state = start(SWEEP, ops=["Interchange", "Reverse", "Skew"])
        self.assertEqual(state.tree.splitlines()[0], "for i [cursor]")
        self.assertEqual([step.text for step in state.steps if step.is_move], ["Down"])
        self.assertNotIn("Reverse", [step.name for step in state.steps])
        self.assertIn("Reverse", [step.name for step in state.apply("Down").steps])
        keys = [state.apply(step).key for step in state.steps if not step.is_move]
        self.assertEqual(len({state.key, *keys}), len(keys) + 1)
        for steps, name in [("Down Up Reverse", "dependence"), ("Up", "not-applicable"),
                            ("L9", "not-applicable")]:
            with self.assertRaises(loopgp.Refused) as raised:
                state.apply(steps)
            self.assertEqual((raised.exception.refusal.step, raised.exception.refusal.reason_name),
                             (steps.split()[-1], name))
        self.assertRaisesRegex(loopgp.Refused, "did you mean", state.apply, "Tlie")

    def test_cursors_visit_each_loop(self):
        state = start(SWEEP + SWEEP.replace("sweep", "other")).apply("Down Tile(8)")
        visited = [[node.text for node in at.nodes if node.has_cursor] for at in state.cursors()]
        self.assertEqual(visited, [["i"], ["j/8"], ["j"]])

    def test_a_state_outlives_its_result_and_its_parents(self):
        state = start(SWEEP)
        for _ in range(3000):
            state = state.apply("Down Reverse Up")
        gc.collect()
        self.assertEqual(state.key, start(SWEEP).key)
        self.assertIn("unroll 2", state.apply("Down Unroll(2)").tree)

    def test_threads_share_states_and_open_files(self):
        shared = start(PRODUCT, function="product")

        def walk(size):
            return [(after.cost, after.text, after.steps) for state in (shared, start(SWEEP))
                    for after in [state.apply(f"Tile({size})")]]

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(walk, [4, 8, 4, 8])), [walk(4), walk(8)] * 2)

    def test_mistakes(self):
        self.assertRaisesRegex(loopgp.UsageError, "did you mean '--seed'", loopgp.open, "in.c", sead=1)
        self.assertRaisesRegex(loopgp.UsageError, "soon", start, SWEEP, fitness=len, fitness_timeout="soon")
        self.assertRaisesRegex(loopgp.UsageError, "absent", start, SWEEP, function="absent")
        self.assertRaisesRegex(loopgp.Error, r"in.c:1:\d+: error", start, "void f(void) { int 3; }")
        self.assertRaisesRegex(loopgp.Error, "absent.c", loopgp.optimize, self.folder / "absent.c")
        opened = loopgp.open("in.c", text="int more(void);\nvoid f(void) { while (more()) {} }\n")
        self.assertEqual((opened.regions, opened.loops[0].verdict), ((), "kept"))

    def test_optimize_is_the_command(self):
        text = "/* \udce9 */\n" + SWEEP.replace("299", "LAST")
        result = loopgp.optimize(self.write("in.c", text), flags=["-DLAST=299"], model="steps", **MACHINE)
        self.assertEqual(result.text, self.loopgp("in.c", *TARGET, "--model=steps", "-DLAST=299").stdout)
        self.assertEqual(result.json()["model"], "steps")


class Manual(EndToEndTest):
    def test_its_scripts_run(self):
        page = (ROOT / "docs/research/scripting.md").read_text()
        blocks = re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)
        self.assertEqual(len(blocks), 3)
        for block, expected in zip(blocks, ["[rewritten]", "another order", "points"]):
            done = self.command(sys.executable, "-B", "-Werror", "-c", block, cwd=ROOT,
                                env={"PYTHONPATH": str(ROOT / "python")})
            self.assertIn(expected, done.stdout)


class Fitness(EndToEndTest):
    def search(self, fitness, **options):
        result = loopgp.optimize("in.c", text=SWEEP, fitness=fitness, ops="Tile", evaluations=20,
                                 keep_scored=True, **MACHINE, **options)
        return result.json()["functions"][0]["regions"][0], result.json()["searches"][0]["scored"]

    @staticmethod
    def tile_sum(candidate):
        return 10000 / (1 + sum(node.tile for node in candidate.nodes))

    def test_it_decides_and_sees_each_nest_once(self):
        seen = []

        def fitness(candidate):
            seen.append((candidate.key, candidate.program, candidate))
            assert ("loopgp begin" in candidate.text) == bool(candidate.program) and candidate.cost > 0
            return self.tile_sum(candidate)

        region, scored = self.search(fitness, jobs=2)
        self.assertEqual(region["cost_after"], min(row["cost"] for row in scored))
        self.assertEqual((region["cost_serial"], region["rewritten"]), (10000, True))
        self.assertEqual(seen[0][1], "")
        self.assertEqual(len({key for key, *_ in seen}), len(seen))
        self.assertRaisesRegex(loopgp.Error, "only while", lambda: seen[0][2].features)
        self.assertEqual(self.search(self.tile_sum, jobs=1), (region, scored))

    def test_calls_overlap(self):
        pair, met = threading.Barrier(2), []

        def fitness(candidate):
            if "Tile" in candidate.program and not met:
                met.append(pair.wait(60))
            return 1

        self.search(fitness, jobs=2, fitness_timeout=0)
        self.assertEqual(sorted(met), [0, 1])

    def test_a_state_waits_for_no_other(self):
        state = start(SWEEP, fitness=lambda candidate: 2 * candidate.cost, fitness_timeout=20)
        self.assertEqual(state.apply("Down Reverse").cost, 2 * start(SWEEP).apply("Down Reverse").cost)

    def test_a_failure_while_stepping_is_told(self):
        def fitness(candidate):
            if "Tile" in candidate.program:
                raise KeyboardInterrupt
            return {"": 1, "L1": 1}[candidate.program]

        state = start(SWEEP, fitness=fitness, fitness_timeout=0)
        with self.assertWarnsRegex(loopgp.FitnessWarning, r"(?s)Reverse.*KeyError"):
            self.assertEqual(state.apply("Down Reverse").cost, math.inf)
        self.assertRaises(KeyboardInterrupt, lambda: state.apply("Down Tile(8)").cost)

    def test_failures_and_hangs_cost_their_candidates(self):
        faults, ended = {}, threading.Event()

        def spin():
            try:
                while True:
                    pass
            finally:
                ended.set()

        waiting = [lambda: 1 / 0, spin, lambda: time.sleep(600), lambda: "word", lambda: -1, lambda: math.nan]

        def fitness(candidate):
            if "Tile" in candidate.program and waiting:
                return faults.setdefault(candidate.program, waiting.pop(0))()
            return self.tile_sum(candidate)

        with self.assertWarnsRegex(loopgp.FitnessWarning, r"(?s)failed on 6 of.*ZeroDivisionError"):
            region, scored = self.search(fitness, jobs=1, fitness_timeout=2)
        self.assertEqual({row["program"] for row in scored if row["cost"] is None}, set(faults))
        self.assertTrue(region["rewritten"] and ended.wait(60))

    def test_ctrl_c_ends_a_fitness_that_spins(self):
        script = ("import os, signal, sys, loopgp\n"
                  "def fitness(candidate):\n"
                  "    os.kill(os.getpid(), signal.SIGINT)\n"
                  "    while True: pass\n"
                  "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
                  "try: loopgp.optimize('in.c', fitness=fitness, fitness_timeout=0)\n"
                  "except KeyboardInterrupt: sys.exit(7)\n")
        self.write("in.c", SWEEP)
        self.command(sys.executable, "-B", "-c", script, env={"PYTHONPATH": str(ROOT / "python")}, status=7)

    def test_progress_may_end_the_run(self):
        def progress(report):
            raise KeyError(report.function)

        self.assertRaisesRegex(KeyError, "sweep", loopgp.optimize, "in.c", text=SWEEP, progress=progress)
