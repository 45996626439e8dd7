"""Each example is rewritten, and gives the same results."""
from tests.support.endtoend import ROOT, EndToEndTest

EXAMPLES = ROOT / "examples"


class Examples(EndToEndTest):
    def test_examples(self):
        for example in sorted(EXAMPLES.glob("*.c")):
            with self.subTest(example.name):
                run = self.optimize(example.read_text(), "--", "-I", EXAMPLES)
                self.assertIn("omp parallel", run.text)
                self.assert_same_results(example.read_text(), run.text, "-I", EXAMPLES, "-DSIZE=333", "-Wall",
                                         "-Wextra", "-Wno-unknown-pragmas", "-Werror", threads=(1, 3))
