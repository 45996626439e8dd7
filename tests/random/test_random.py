"""A short, seeded run of the random tests, and checks that they would notice a fault."""
import sys
from pathlib import Path

from tests.random.batch import BUILDS, Batch, Pair
from tests.random.generator import MACROS, Kernel, Node, Run
from tests.random.hunt import hunt, parse_options
from tests.random.shrink import shrink, without_loops
from tests.support.endtoend import LOOPGP, EndToEndTest

TOOL = Path(LOOPGP).parent / "tests" / "random_rewrite"

PREFIX_SUM = Node(
    "for (int i = 1; i < n; i++) {", (Node("b[i] = 1;"), Node("a[i] += a[i - 1];")), "}", loops=1
)
KERNEL = Kernel(
    0,
    "",
    Node("void kernel@(int n, double *a, double *b) {", (Node("b[0] = 2;"), PREFIX_SUM), "}"),
    "void entry@(const long *v, void *const *p) { kernel@(v[0], p[0], p[1]); }",
    (Run((30,), (("double", 240), ("double", 240)), ((0, 0), (1, 0))),),
)


class RandomPairs(EndToEndTest):
    def test_no_pair_is_wrong_and_most_are_transformed(self):
        tally = hunt(parse_options(["--pairs", "200", "--keep", "0", "--tool", str(TOOL)]))
        self.assertEqual(tally.failures, [])
        self.assertGreater(tally.transformed, 100, tally)

    def test_the_scalar_steps_and_frames_all_get_their_turn(self):
        arguments = ["--pairs", "100", "--scalar", "--frames", "0.25", "--keep", "0", "--tool", str(TOOL)]
        tally = hunt(parse_options(arguments))
        self.assertEqual(tally.failures, [])
        self.assertLessEqual({"Inline", "Fold", "Reuse", "Unroll", "frame"}, set(tally.events))


class Detection(EndToEndTest):
    def batch(self, build, old, new):
        """With a tool that makes this one change."""
        tool = self.write(
            "tool",
            f"#!{sys.executable}\nimport sys\n"
            f"open(sys.argv[2], 'w').write(open(sys.argv[1]).read().replace({old!r}, {new!r}))\n",
        )
        tool.chmod(0o755)
        return Batch(tool, self.folder, build, {name: values[0] for name, values in MACROS.items()})

    def outcome(self, batch):
        return batch.run([Pair(KERNEL, 0, (), "")])[0]

    def test_every_build_passes_a_rightly_threaded_loop(self):
        threaded = '_Pragma("omp parallel for") for (int i = 0; i < n / 2; i++) b[i] = 2;'
        for build in BUILDS:
            self.assertEqual(self.outcome(self.batch(build, "b[0] = 2;", threaded)).verdict, "kept", build)

    def test_a_wrongly_threaded_loop_fails(self):
        for clause in ("", "schedule(dynamic, 4)"):
            batch = self.batch("simulated", "for (", f'_Pragma("omp parallel for {clause}") for (')
            self.assertEqual(self.outcome(batch).verdict, "mismatch")
        batch = self.batch("races", "for (", '_Pragma("omp parallel for") for (')
        self.assertIn("data race", self.outcome(batch).details)

    def test_an_overflow_fails(self):
        batch = self.batch("undefined", "b[i] = 1;", "b[i] = 1; n = (n + 2147483647) % 1 + n;")
        self.assertIn("signed integer overflow", self.outcome(batch).details)

    def test_shrinking_keeps_only_what_fails(self):
        batch = self.batch("simulated", "a[i - 1]", "a[i]")
        body = list(shrink(batch, self.outcome(batch)).pair.kernel.function.lines())[1:-1]
        self.assertEqual(body, ["  for (int i = 1; i < n; i++) {", "    a[i] += a[i - 1];", "  }"])

    def test_a_program_follows_its_loops(self):
        self.assertEqual(
            without_loops("L1 Fusion L2 Tile(2) L4..L5 Down", range(2, 4)), "L1 Fusion L2..L3 Down"
        )
