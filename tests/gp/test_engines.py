"""The search engines and their options, from the command line."""
import re

from tests.support.endtoend import PRELUDE, EndToEndTest

SOURCE = PRELUDE + """
double a[200][200], b[200][200], c[200][200];
void kernel(void) {
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++)
      for (int k = 0; k < 200; k++)
        c[i][j] += a[i][k] * b[k][j];
}
int main(void) { fill(a); fill(b); kernel(); show(c); return 0; }
"""


class Engines(EndToEndTest):
    def search(self, *options):
        return self.optimize(SOURCE, "--function", "kernel", *options)

    def region(self, *options):
        return self.search(*options).function("kernel")["regions"][0]

    def test_each_engine_keeps_the_results_and_replays(self):
        for engine in ("gp", "ge", "ga", "random", "exhaustive"):
            with self.subTest(engine):
                run = self.search("--search", engine, "--evaluations", 300, "--min-work", 0)
                region = run.function("kernel")["regions"][0]
                self.assertLess(region["cost_after"], region["cost_before"])
                self.assertLessEqual(region["evaluations"], 300)
                self.assert_same_results(SOURCE, run.text, threads=(2,))
                self.assertEqual(self.search("--apply", region["program"]).text, run.text)

    def test_the_printed_grammar_is_the_default_one(self):
        self.write("all.bnf", self.loopgp("grammar").stdout)
        self.assertEqual(self.region("--grammar", "all.bnf", "--evaluations", 200),
                         self.region("--search", "ge", "--evaluations", 200))

    def test_a_grammar_restricts_the_search(self):
        self.write("g.bnf", "<p> ::= L2 Interchange L1 Jam(<n>)\n<n> ::= 5 | 7\n")
        region = self.region("--search", "ge", "--grammar", "g.bnf")
        self.assertEqual(region["evaluations"], 3)
        self.assertLessEqual(set(re.sub(r"L\d", "", region["program"]).split()),
                             {"Interchange", "Jam(5)", "Jam(7)"})
        self.assertLess(region["cost_after"], region["cost_before"])

    def test_a_grammar_means_ge_and_no_other_engine(self):
        self.write("g.bnf", "<p> ::= L2 Interchange\n")
        self.assertEqual(self.search("--grammar", "g.bnf").report["search"], "ge")
        self.write("in.c", SOURCE)
        for options in (("--search=gp", "--grammar=g.bnf"), ("--grammar=g.bnf", "--search=random")):
            self.assertIn("only --search ge", self.loopgp("in.c", *options, status=2).stderr)

    def test_a_bad_grammar_is_an_error_with_its_line(self):
        self.write("in.c", SOURCE)
        self.write("g.bnf", "<p> ::= L1 <s>\n<s> ::= Up | Tiel\n")
        done = self.loopgp("in.c", "--grammar", "g.bnf", status=2)
        self.assertRegex(done.stderr, r"g\.bnf:2:14: .*did you mean 'Tile'")
        self.assertEqual(done.stdout, "")
        self.assertIn("absent.bnf", self.loopgp("in.c", "--grammar", "absent.bnf", status=2).stderr)

    def test_without_variation_only_the_founders_are_scored(self):
        for engine in ("ge", "ga"):
            region = self.region("--search", engine, "--population", 20, "--generations", 30,
                                 "--crossover-rate", 0, "--mutation-rate", 0)
            self.assertLessEqual(region["evaluations"], 21)

    def test_a_stall_ends_the_search(self):
        options = ("--population", 20, "--generations", 100, "--selection", "roulette", "--elites", 2)
        self.assertLess(2 * self.region(*options, "--stall", 2)["evaluations"],
                        self.region(*options, "--stall", 0)["evaluations"])

    def test_exhaustive_search_sees_every_loop_order_or_says_so(self):
        options = ("--search", "exhaustive", "--ops", "Interchange")
        self.assertEqual(self.region(*options, "--max-length", 1)["evaluations"], 4)
        self.assertEqual(self.region(*options, "--max-length", 5)["evaluations"], 6)
        self.assertNotIn("[incomplete-search]", self.search(*options).messages)
        self.assertIn("[incomplete-search]", self.search(*options, "--evaluations", 3).messages)

    def test_a_checkpoint_serves_only_its_own_search(self):
        for seed in (1, 2, 1):
            options = ("--evaluations", 200, "--seed", seed)
            self.assertEqual(self.region(*options, "--checkpoint", "saved"), self.region(*options))
        self.assertEqual(len(list((self.folder / "saved").iterdir())), 2)
        self.assertIn("as a folder", self.loopgp("in.c", "--checkpoint", "in.c", status=2).stderr)
