"""What loopgp writes for examples/ has no race and no undefined behaviour."""
from tests.random.builds import environment
from tests.support.endtoend import ROOT, TARGET, EndToEndTest
from tests.support.tools import CLANG

EXAMPLES = ROOT / "examples"


class SanitizedExamples(EndToEndTest):
    def test_outputs_are_clean(self):
        small = (f"-I{EXAMPLES}", "-DSIZE=43")
        for example in sorted(EXAMPLES.glob("*.c")):
            with self.subTest(example.name):
                output = self.loopgp(example, *TARGET, "--min-work", "0").stdout
                self.assertIn("#pragma omp", output)
                expected = self.command(self.build(example.read_text(), "original", *small)).stdout
                for sanitizer in ("thread", "address,undefined"):
                    program = self.build(
                        output,
                        "output",
                        *small,
                        "-O0",
                        "-fopenmp",
                        f"-fsanitize={sanitizer}",
                        "-fno-sanitize-recover=all",
                        cc=CLANG,
                    )
                    done = self.command(program, env={**environment(), "OMP_NUM_THREADS": "3"})
                    self.assertEqual(done.stdout, expected)
