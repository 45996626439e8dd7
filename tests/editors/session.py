"""What the sessions in Neovim and in VS Code must both leave behind."""
from tests.apps.lsp.sample import CHAINED, POINTER_NEST
from tests.support.endtoend import TARGET


class Session:
    """For a session that clicks the lens and restores, chains three steps, edits the original and takes the
    fix. It saves the text after each of these as optimized.c, restored.c, chained.c and renewed.c."""

    OPTIONS = (*TARGET, "--evaluations", "100")

    def check_session(self):
        self.assertEqual(self.read("optimized.c"),
                         self.optimize(POINTER_NEST, "--function", "fade", *self.OPTIONS).text)
        self.assertEqual(self.read("restored.c"), POINTER_NEST)
        self.assertIn(CHAINED, self.read("chained.c"))
        self.assert_same_results(POINTER_NEST, self.read("chained.c"), threads=(2,))
        self.assertIn("loopgp original", self.read("renewed.c"))
        self.assert_same_results(POINTER_NEST.replace("0.5", "0.25"), self.read("renewed.c"), threads=(2,))
        self.loopgp("--check", "renewed.c", *TARGET)
