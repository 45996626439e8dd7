"""`loopgp headroom`."""
import json

from tests.apps.research.sample import ExperimentTest

STEPS = ("split.c", "--model", "steps", "--ops", "Distribute,Fusion", "--evaluations", "30")


class Headroom(ExperimentTest):
    def headroom(self, *options):
        done = self.loopgp("headroom", *options, "--report", "report.json")
        region, = json.loads(self.read("report.json"))["regions"]
        return done.stdout, region

    def test_the_optimum_is_found_and_replays(self):
        text, region = self.headroom(*STEPS, "--max-length", "2", "--seeds", "3")
        self.assertEqual(region["cost_before"], 300)
        self.assertEqual([(row["search"], row["best"]) for row in region["searches"]],
                         [("gp", 112), ("random", 112), ("exhaustive", 112)])
        self.assertEqual(len(region["searches"][0]["costs"]), 3)
        self.assertTrue(region["searches"][2]["complete"])
        self.assertIn("gp does not differ significantly from random search", text)
        self.assertIn("1 times the optimum", text)
        again = self.optimize(self.read("split.c"), *STEPS[1:3], "--apply", region["searches"][2]["program"])
        self.assertEqual(again.function("split")["regions"][0]["cost_after"], 112)

    def test_two_steps_on_a_product_are_exhausted(self):
        options = "product.c", "--target", "avx2", "--seeds", "1", "--evaluations", "20", "--max-length"
        text, region = self.headroom(*options, "2")
        two = region["searches"][2]
        self.assertEqual((two["complete"], two["tied_arguments"]), (True, True))
        self.assertIn("square tiles", text)
        one = self.headroom(*options, "1")[1]["searches"][2]
        self.assertEqual((one["complete"], one["tied_arguments"]), (True, False))
        self.assertLess(two["best"], one["best"])

    def test_a_significant_difference(self):
        self.write("idle.bnf", "<program> ::= L1 Fusion\n")
        text, region = self.headroom(*STEPS, "--grammar", "idle.bnf", "--seeds", "5")
        self.assertEqual(region["searches"][0]["costs"], [300] * 5)
        self.assertTrue(region["significant"])
        self.assertIn("ge is significantly worse than random search", text)

    def test_equal_budgets_and_any_jobs(self):
        options = "product.c", "--target", "avx2", "--evaluations", "60", "--seeds", "2", "--ops", "Tile,Jam"
        text, region = self.headroom(*options, "-j1")
        for row in region["searches"]:
            self.assertIn(row["evaluations"], range(50, 61))
        self.assertEqual(self.headroom(*options, "-j2"), (text, region))

    def test_mistakes(self):
        for options in [], ["split.c", "--search", "random"], ["split.c", "-i"]:
            self.loopgp("headroom", *options, status=2)
        self.loopgp("headroom", "broken.c", status=1)
        self.write("empty.c", "int x;\n")
        self.assertIn("no nest", self.loopgp("headroom", "empty.c").stdout)
