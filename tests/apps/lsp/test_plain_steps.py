"""Single steps on ordinary code: which come out without a guard, and that those keep the results."""
import random

from tests.apps.lsp.client import STEP, Client
from tests.support.endtoend import LOOPGP, PRELUDE, TARGET, EndToEndTest

PROGRAM = PRELUDE + """
#include <limits.h>
#include <stddef.h>
#ifndef N
#define N 9
#endif
#ifndef REAL
#define REAL double
#endif
REAL a[16][16], b[16][16];
double flat[256], other[256];

void kernel(SIZE n, SIZE m, double *restrict p, double *restrict q, double s) {
  NEST
}

int main(void) {
  static const int sizes[][2] = {{7, 5}, {3, 12}, {1, 1}, {0, 4}, {4, 0}, {0, INT_MIN}};
  for (int k = 0; k < 256; k++) a[k / 16][k % 16] = k % 7, b[k / 16][k % 16] = k % 5, flat[k] = k;
  for (int k = 0; k < 6; k++) kernel(sizes[k][0], sizes[k][1], flat, other, 0.3);
  show(a), show(b), show(flat), show(other);
  return 0;
}
"""
BODY = "{ a[i][j] = b[i][j] * (s + 1); b[i][j] += i; }"
# Nothing shows that j stays within a row of `a` unless its bound is a number, so the others use flat arrays.
FLAT_BODY = "{ q[i * m + j] = p[i * m + j] * (s + 1); p[i * m + j] += i; }"
NESTS = [
    ("int", f"int i, j; for (i = 1; i < N - 1; i++) for (j = 0; j < 9; ++j) {BODY}"),
    ("int", f"for (int i = 0; i < n; i++) for (int j = 1; j < m - 1; j++) {FLAT_BODY}"),
    ("int", f"for (int i = n - 1; i >= 0; i--) for (int j = 0; j < m; j += 1) {FLAT_BODY}"),
    ("size_t", "for (size_t i = 0; i < n; i++) for (size_t j = 0; j < m; j++) "
               "{ REAL t = p[i * m + j]; p[i * m + j] = t * t; q[i * m + j] += s; }"),
]
REORDERINGS = ("Interchange", "Distribute", "Fusion", "Reverse", "Motion")


class PlainSteps(EndToEndTest):
    def start(self, size, nest):
        client = Client([LOOPGP, "lsp", *TARGET])
        self.addCleanup(client.close)
        text = PROGRAM.replace("SIZE", size).replace("NEST", f"/* from */\n  {nest}\n  /* to */")
        client.open((self.folder / "unsaved.c").as_uri(), text)
        return client

    def nest(self, client):
        return client.text.partition("/* from */")[2].partition("/* to */")[0]

    def take(self, client, step, loop=0):
        """On the nest's loop of that number, from 0."""
        rest = client.text[client.text.index("/* from */"):].split("for (", loop + 1)[-1]
        client.take(client.action("for (" + rest, step))
        return " ".join(self.nest(client).split())

    def assert_same(self, before, after, *flags):
        checks = ["-O0", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", *flags]
        self.assertEqual(self.command(self.build(before, "before", *checks)).stdout,
                         self.command(self.build(after, "after", *checks)).stdout)

    def test_steps_follow_each_other_under_the_same_headers(self):
        for size, nest in NESTS:
            with self.subTest(nest):
                client = self.start(size, nest)
                before = client.text
                for step in ["Interchange", "Distribute", "Fusion", "Interchange"]:
                    self.assertNotRegex(self.take(client, step), r"loopgp|\(void\)|\(int\)|\(long\)")
                self.assert_same(before, client.text)

    def test_the_result_holds_under_other_macros(self):
        client = self.start(*NESTS[0])
        before = client.text
        self.assertIn("for (j = 0; j < 9; ++j) for (i = 1; i < N - 1; i++) {",
                      self.take(client, "Interchange"))
        for flags in [["-DN=12u", "-DREAL=float"], ["-DN=7.5"], ["-DN=-3"]]:
            self.assert_same(before, client.text, *flags)

    def test_a_header_that_could_overflow_runs_only_where_it_did(self):
        for step, loop, start in [("Interchange", 0, "if (n > 0) for (int j = 1; j < m - 1; j++)"),
                                  ("Reverse", 1, "if (m > 2) for (int j = m - 2; j >= 1; j--)"),
                                  ("Motion", 1, "if (m > 2) invariant =")]:
            client = self.start(*NESTS[1])
            before = client.text
            self.assertIn(start, self.take(client, step, loop))
            self.assert_same(before, client.text)

    def test_a_test_around_the_nest_is_not_repeated(self):
        client = self.start(*NESTS[1])
        for _ in range(5):
            nest = self.take(client, "Interchange")
        self.assertEqual(nest.count("if ("), 1)

    def test_fusion_gives_both_bodies_one_counter(self):
        first = "for (int i = 0; i < n; i++) p[i] += 1;\n"
        client = self.start("int", first + "for (int k = 0; k < n; k++) a[k][0] = p[k];")
        self.assertEqual(self.take(client, "Fusion"),
                         "for (int i = 0; i < n; i++) { p[i] += 1; a[i][0] = p[i]; }")
        client = self.start("int", "int i = m % 9;\n(void)getchar();\n" + first +
                            "for (int k = 0; k < n; k++) a[k][0] = p[k] + i;")
        before = client.text
        self.take(client, "Fusion")
        self.assert_same(before, client.text)

    def test_what_the_proof_needs_is_still_tested(self):
        rows = "for (int i = 0; i < 4; i++) for (int j = 0; j < {}; j++) {};".format
        for size, nest, step, test in [
            ("int", rows("N", "p[i * N + j] += 1"), "Interchange", "loopgp_is_like(N"),
            ("int", rows("N", "a[i][j] += 1").replace("i < 4", "i < N"), "Reverse", "loopgp_is_like(N"),
            ("int", rows("n", "p[i * m + j] += j"), "Interchange", "n <= m"),
            ("int", rows("4", "((char *)a[i])[8 * j + 8] += a[i][j] > 0"), "Interchange", "(REAL)"),
            ("unsigned", rows("m - 1", "a[i][j] += 1").replace("int", "unsigned"), "Interchange", "m >= 2"),
        ]:
            with self.subTest(nest):
                guard, marker, _ = self.take(self.start(size, nest), step).partition("loopgp original")
                self.assertTrue(marker)
                self.assertIn(test, guard)

    def walk(self, size, nest, choose, length):
        client = self.start(size, nest)
        before = client.text
        for _ in range(length):
            text = client.text
            starts = [at for at in range(text.index("/* from */"), text.index("/* to */"))
                      if text.startswith("for (", at)]
            actions = client.actions(text[choose(starts):], only=STEP)
            if actions := [action for action in actions if action["title"].startswith(REORDERINGS)]:
                client.take(choose(actions))
            if "loopgp" in client.text:
                client.change(text)
        self.assert_same(before, client.text)
        return self.nest(client)

    def test_random_walks(self):
        for size, nest in NESTS:
            with self.subTest(nest):
                self.walk(size, nest, random.Random(1).choice, 5)
