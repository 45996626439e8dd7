"""Runs calls of a rewritten kernel, and sees which branch each takes."""
from tests.support.endtoend import PRELUDE, EndToEndTest

SANITIZE = ("-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all")
STRICT = ("-Wall", "-Wextra", "-Werror", "-Wno-unknown-pragmas",
          "-Wno-unused-function", "-Wno-unused-variable", "-Wno-misleading-indentation")


class GuardedTest(EndToEndTest):
    def check(self, kernel, fast=(), original=(), either=(), options=(), setup="", program="", flags=()):
        """Runs the calls in one sanitized program. Each must take its branch and change `pool` as before."""
        calls = [*fast, *original, *either]
        steps = "".join(f'  fell_back = 0; {call}; show(pool); fprintf(stderr, "%d\\n", fell_back > 0);\n'
                        for call in calls)
        source = (f"{PRELUDE}#include <limits.h>\n#include <stdint.h>\nint fell_back;\ndouble pool[4096];\n"
                  f"{kernel}\nint main(void) {{\n  fill(pool);\n{setup}\n{steps}  return 0;\n}}\n")
        options = ("--function", "kernel", "--model", "steps", "--apply", program, *options)
        text = self.optimize(source, *options).text
        self.assertIn("// loopgp original", text)
        probed = text.replace("// loopgp original", "if (++fell_back)")
        expected = self.command(self.build(source, "original", "-O0", *flags)).stdout
        done = self.command(self.build(probed, "probed", "-O0", *SANITIZE, *STRICT, *flags))
        self.assertEqual(done.stdout, expected, text)
        branches = dict(zip(calls, done.stderr.split()))
        self.assertEqual({call: branches[call] for call in [*fast, *original]},
                         {**dict.fromkeys(fast, "0"), **dict.fromkeys(original, "1")}, text)
        return text
