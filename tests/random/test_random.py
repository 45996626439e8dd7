"""A short, seeded run of the random tests, and checks that they would notice a fault."""
import random
import sys
from dataclasses import replace
from pathlib import Path

from tests.random.batch import Batch, Pair
from tests.random.builds import BUILDS, HERE, Setup
from tests.random.generator import Kernel, Node, Run
from tests.random.generator.configuration import SWITCHES, define_flags, other_macros, usual_macros
from tests.random.generator.kernel import Caller
from tests.random.hunt import hunt, parse_options
from tests.random.mutate import is_stale
from tests.random.mutations import MUTATIONS, WITHOUT_EXACT_CHECKS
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


def threaded(loop, clauses=""):
    return f"\n#ifdef _OPENMP\n#pragma omp parallel for {clauses}\n#endif\n{loop}"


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


class Premises(EndToEndTest):
    def test_each_mutation_still_finds_its_text(self):
        self.assertEqual([m.name for m in (*WITHOUT_EXACT_CHECKS, *MUTATIONS) if is_stale(m)], [])

    def test_switches_come_out_as_the_generator_expects(self):
        lines = [f"{switch.directive}\nholds {index}\n#endif\n" for index, switch in enumerate(SWITCHES)]
        source = self.write("switches.c", '#include "prelude.h"\n' + "".join(lines))
        for seed, build in enumerate(BUILDS):
            for macros in (usual_macros(), other_macros(random.Random(seed))):
                setup, compiler = Setup(build, built=macros), BUILDS[build].original_compiler
                flags = (*compiler.flags, *define_flags(macros), f"-I{HERE}")
                text = self.command(compiler.program, *flags, "-E", source).stdout
                actual = [f"holds {index}\n" in text for index in range(len(SWITCHES))]
                self.assertEqual(actual, [switch.holds(setup.configuration) for switch in SWITCHES], flags)


class Detection(EndToEndTest):
    def batch(self, build, old, new, **setup):
        """With a tool that makes this one change."""
        tool = self.write(
            "tool",
            f"#!{sys.executable}\nimport sys\n"
            f"open(sys.argv[2], 'w').write(open(sys.argv[1]).read().replace({old!r}, {new!r}))\n",
        )
        tool.chmod(0o755)
        return Batch(tool, self.folder, Setup(build, **setup))

    def outcome(self, batch, caller=Caller()):
        kernel = replace(KERNEL, runs=(replace(KERNEL.runs[0], caller=caller),))
        return batch.run([Pair(kernel, 0, (), "")])[0]

    def test_every_build_passes_a_rightly_threaded_loop(self):
        loop = threaded("for (int i = 0; i < n / 2; i++) b[i] = 2;")
        for build in BUILDS:
            self.assertEqual(self.outcome(self.batch(build, "b[0] = 2;", loop)).verdict, "same", build)

    def test_a_wrongly_threaded_loop_fails(self):
        for clauses in ("", "schedule(dynamic, 4)"):
            batch = self.batch("simulated", "for (", threaded("for (", clauses))
            self.assertEqual(self.outcome(batch).verdict, "mismatch")
        batch = self.batch("races", "for (", threaded("for ("))
        self.assertIn("data race", self.outcome(batch).details)

    def test_an_overflow_fails(self):
        batch = self.batch("undefined", "b[i] = 1;", "b[i] = 1; n = (n + 2147483647) % 1 + n;")
        self.assertIn("signed integer overflow", self.outcome(batch).details)

    def test_a_wrong_result_is_not_put_down_to_the_compiler(self):
        self.assertEqual(self.outcome(self.batch("optimized", "a[i - 1]", "b[i]")).verdict, "mismatch")

    def test_what_only_the_caller_sees_fails(self):
        for change, caller, words in [
            ("b[0] = 2 + (sqrt(-n) > 0);", Caller(), "errno"),
            ("b[0] = 2 + (1.0 / (n - 30) < 0);", Caller(compares_flags=1), "exception flags"),
            ("b[0] = 2 + n * 1e-30;", Caller(rounding=1), "differs"),
            ("b[0] = 1 + (n * 1e-310 > 0);", Caller(flushes_to_zero=1), "differs"),
        ]:
            batch = self.batch("threads", "b[0] = 2;", change)
            self.assertIn(words, self.outcome(batch, caller).details, change)
            if caller != Caller():
                self.assertEqual(self.outcome(batch).verdict, "same", change)

    def test_a_warning_from_any_compiler_fails(self):
        for compiler in ("defined __clang__", "!defined __clang__"):
            for negation in ("", "!"):
                shadow = f"\n#if {compiler} && {negation}defined _OPENMP\n{{ int n = 2; (void)n; }}\n#endif\n"
                outcome = self.outcome(self.batch("simulated", "b[0] = 2;", "b[0] = 2;" + shadow))
                self.assertEqual(outcome.signature, "new-warning: -Wshadow", shadow)

    def test_an_output_that_is_no_longer_cxx_fails(self):
        batch = self.batch("simulated", "b[0] = 2;", "double *c = (void *)b; *c = 2;", cxx_compiler="gcc")
        self.assertEqual(self.outcome(batch).verdict, "output-does-not-compile")

    def test_a_fast_path_under_never_fails(self):
        batch = self.batch("simulated", "b[0] = 2;", "b[0] = 2; fast_path_ran = 1;", override="LOOPGP_NEVER")
        self.assertEqual(self.outcome(batch).verdict, "fast-path-under-never")

    def test_shrinking_keeps_only_what_fails(self):
        batch = self.batch("simulated", "a[i - 1]", "a[i]")
        body = list(shrink(batch, self.outcome(batch)).pair.kernel.function.lines())[1:-1]
        self.assertEqual(body, ["  for (int i = 1; i < n; i++) {", "    a[i] += a[i - 1];", "  }"])

    def test_a_program_follows_its_loops(self):
        self.assertEqual(
            without_loops("L1 Fusion L2 Tile(2) L4..L5 Down", range(2, 4)), "L1 Fusion L2..L3 Down"
        )
