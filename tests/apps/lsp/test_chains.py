"""Steps on a nest that is already a marked block, and their titles."""
import random
import re

from tests.apps.lsp.client import STEP, UNDO
from tests.apps.lsp.sample import CHAINED, POINTER_NEST, THREE_STEPS
from tests.apps.lsp.test_background import BackgroundTest

MARKER = "loopgp begin: "
# Large enough for threads to pay in every order.
LARGE = ("--evaluations", "20", "--param", "n=3000")


class Chains(BackgroundTest):
    def chain(self, steps=THREE_STEPS, source=POINTER_NEST, **more):
        """Returns the client, and the text before each step."""
        client, texts = self.start(source, **more), []
        for step in steps:
            texts.append(client.text)
            client.take(client.action(MARKER if MARKER in client.text else "for (int col", step))
        return client, texts

    def steps(self, client, words):
        return [action["title"] for action in client.actions(words, only=STEP)]

    def test_three_steps_and_back(self):
        client, texts = self.chain()
        self.assertIn(CHAINED, client.text)
        self.assertNotIn("pragma omp", client.text)
        self.assert_same_results(POINTER_NEST, client.text, threads=())
        self.loopgp("--check", "-", stdin=client.text)
        for step, text in zip(reversed(THREE_STEPS), reversed(texts)):
            (undo,) = client.actions(MARKER, only=UNDO)
            self.assertEqual(undo["title"], f"Take back {step}")
            client.take(undo)
            self.assertEqual(client.text, text)

    def test_threads_stay_through_further_steps(self):
        client, _ = self.chain(["Run this nest on threads", "Interchange", "Tile(16,16)", "Take back"],
                               options=LARGE)
        self.assertIn(MARKER + "L1 Interchange\n", client.text)
        self.assertIn("omp parallel", client.text)
        self.assert_same_results(POINTER_NEST, client.text, threads=(3,))

    def test_the_users_own_directive_keeps_its_threads(self):
        source = POINTER_NEST.replace("  for (int col", "#pragma omp parallel for\n  for (int col")
        client, _ = self.chain(THREE_STEPS[:2], source, options=(*LARGE, "--", "-fopenmp"))
        self.assertEqual(client.text.partition("void fade(")[2].count("omp parallel"), 2)
        self.assert_same_results(source.replace("  fade(100, sums + 1, sums);", ""),
                                 client.text.replace("  fade(100, sums + 1, sums);", ""), threads=(3,))

    def test_the_cursor_picks_among_the_new_loops(self):
        client, _ = self.chain(["Tile(32,32)"])
        original = client.text[client.text.rindex("for (int row"):]
        reversals = {words: [title for title in self.steps(client, words) if title.startswith("Reverse")]
                     for words in ("for (int row_tile", "for (int row = row_tile", original)}
        self.assertEqual([[re.search("run (.*) the other", title)[1] for title in titles]
                          for titles in reversals.values()],
                         [["tile loop row"], ["loop row"], ["tile loop row", "loop row"]])
        client.take(client.action("for (int col = col_tile", "Interchange"))
        self.assertLess(client.text.index("for (int row = row_tile"),
                        client.text.index("for (int col = col_tile"))

    def test_a_stale_block_takes_its_own_steps_again_but_no_new_one(self):
        client, _ = self.chain()
        client.change("0.25".join(client.text.rsplit("0.5", 1)))
        self.assertEqual(self.steps(client, MARKER), [])
        client.take(client.action(MARKER, "Apply L1 Interchange"))
        self.assertIn(CHAINED, client.text)
        self.assert_same_results(POINTER_NEST.replace("0.5", "0.25"), client.text, threads=())

    def test_an_edited_fast_path_is_never_replaced(self):
        client, _ = self.chain(THREE_STEPS[:2])
        actions = client.actions(MARKER)
        edited = client.text.replace("0.5", "0.7", 1)
        client.change(edited)
        self.assertEqual([action["title"] for action in client.actions(MARKER) if "disabled" not in action],
                         ["Restore the original loop nest"])
        fingerprint = client.action(MARKER, "Restore")["data"]["text"]
        for action in actions[:4]:
            action["data"]["text"] = fingerprint  # as a lens that has outlasted the edit would have it
            self.assertNotIn("edit", client.result("codeAction/resolve", action), action["title"])

    def test_a_chain_is_fresh_in_a_build_with_openmp(self):
        source = POINTER_NEST.replace("0.5", "HALF").replace(
            "void fade", "#ifdef _OPENMP\n#define HALF 0.5\n#else\n#define HALF 0.5f\n#endif\nvoid fade")
        client, _ = self.chain(source=source, options=("--evaluations", "20", "--", "-fopenmp"))
        self.assertNotIn("stale-block", [found["code"] for found in client.diagnostics()])

    def test_titles(self):
        source = POINTER_NEST.replace("*= 0.5;", "*= 0.5;\n      sum[row * n + col] /= 3;")
        titles = self.steps(self.start(source), "for (int col")
        texts = [re.fullmatch(r"(.*) \(predicted (no faster|[\d.]+ times as (fast|slow))\)", title)[1]
                 for title in titles]
        self.assertEqual(len({text.partition(": ")[2] for text in texts}), len(texts))
        self.assertLessEqual({"Interchange: swap loop col with loop row",
                              "Distribute: split loop col into 3 loops",
                              "Distribute(1): split loop col before `light[row * n + col] *= 0.5`",
                              "Distribute(2): split loop col before `sum[row * n + col] /= 3`",
                              "Tile(16,16): cut loops col and row into tiles of 16x16",
                              "Tile(64,64): cut loops col and row into tiles of 64x64",
                              "Jam(2): run 2 iterations of loop col together inside loop row",
                              "Jam(8): run 8 iterations of loop col together inside loop row"}, set(texts))
        self.assertRegex(" ".join(titles), r"Interchange[^(]*\(predicted [\d.]+ times as fast")

    def test_titles_of_steps_that_change_storage(self):
        client = self.start("""void f(int n, double a[restrict 500][500], double *restrict y) {
  for (int t = 0; t < n; t++)
    for (int i = 0; i < 500; i++)
      for (int j = 0; j < 500; j++) y[i] += t * a[j][i];
}
void g(const double *restrict x, double *restrict y) {
  double half[900];
  for (int p = 0; p < 900; p++) half[p] = x[p] / 2;
  for (int q = 1; q < 900; q++) y[q] = half[q - 1] + half[q];
}
""")
        self.assertIn("loop j strides through", client.action("for (int j", "Relayout")["title"])
        contract = client.action("for (int p", "Contract")
        self.assertIn("merge loop p with", contract["title"])
        client.take(contract)
        self.assertIn("double half_part[2];", client.text)

    def test_random_walks_keep_the_results(self):
        for seed in range(2):
            choose = random.Random(seed).choice
            client, _ = self.chain(["Interchange"])
            for _ in range(4):
                start = client.text.rindex(choose(["for (int col", "for (int row"]))
                client.take(choose(client.actions(client.text[start:], only=STEP)))
            self.assert_same_results(POINTER_NEST, client.text, threads=(2,))
