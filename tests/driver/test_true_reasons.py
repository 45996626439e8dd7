"""A dependence is named only where it is proved, and advice is given only where following it helps."""
import re

from tests.support.endtoend import TARGET, EndToEndTest

SHORT = ("--evaluations", "40")


class LoopTest(EndToEndTest):
    def first_loop(self, source, *options):
        return self.optimize(source, *SHORT, *options).function("f")["loops"][0]


class Dependences(LoopTest):
    def assert_reason(self, body, name, text):
        loop = self.first_loop("void f(int n, int m, int *restrict a, const int *restrict at) {\n"
                               f"  for (int i = 2; i < n; i++) {body}\n}}\n", "--model", "steps")
        self.assertEqual((loop["verdict"], loop["reason_name"]), ("kept", name), loop)
        self.assertRegex(loop["reason"], text)

    def test_one_that_is_proved(self):
        self.assert_reason("a[i] = a[i - 2] * 3;", "dependence",
                           r"^`a\[i - 2\]` reads what `a\[i\]` wrote 2 iterations of L1 earlier$")

    def test_an_element_that_is_not_known(self):
        self.assert_reason("a[at[i]] = i;", "possible-dependence",
                           r"may overwrite .*; it is not known which element `a\[at\[i\]\]` is$")

    def test_a_condition_that_may_never_hold(self):
        self.assert_reason("if (at[i]) a[i] = a[i - 1] * 3;", "possible-dependence",
                           "may read .*; it is not known which iterations reach")

    def test_an_offset_that_may_be_zero(self):
        self.assert_reason("a[i] = a[i] * a[i + m];", "possible-dependence", "; that depends on `m`$")

    def test_storage_that_is_reused_passes_no_value(self):
        loop = self.first_loop("""float last;
void f(int n, float *restrict a) { for (int i = 0; i < n; i++) { last = a[i] / 3; a[i] = last * last; } }""",
                               "--model", "steps", "--no-privatize")
        self.assertEqual(loop["reason_name"], "dependence")
        self.assertRegex(loop["reason"], "^`last` (overwrites|uses the storage)")

    def test_one_that_is_proved_is_preferred(self):
        self.assert_reason("{ if (at[i]) a[i] = a[i - 1] * 3; m = m * m + a[i]; a[i] += m; }",
                           "dependence", "^`m`")


class Advice(LoopTest):
    def assert_helps(self, source, reason, advice, mended=None):
        """Follows the advice: with the options that it names, or with `mended` in place of the source."""
        loop = self.first_loop(source)
        self.assertEqual(loop["reason_name"], reason, loop)
        self.assertRegex(loop["advice"] or "", advice)
        options = re.findall(r"--reassociate|--alias none|--param \S+", loop["advice"])
        self.assertTrue(options or mended)
        after = self.first_loop(mended or source, *" ".join(options).split())
        self.assertIsNone(after["reason_name"], after)

    def assert_none(self, source, reason):
        loop = self.first_loop(source)
        self.assertEqual((loop["reason_name"], loop["advice"]), (reason, None), loop)

    def test_reassociating(self):
        source = "float f(int n, float *a) { float s = 0; for (int i = 1; i < n; i++) %s return s; }"
        self.assert_helps(source % "s += a[i];", "float-reduction", "--reassociate")
        self.assertIn("--reassociate", self.loopgp("in.c", *TARGET, *SHORT).stderr)

    def test_reassociating_where_the_loop_still_could_not_leave_its_thread(self):
        source = """extern _Thread_local float scale;
float f(int n, const int *at, float *restrict a) {
  for (int i = 0; i < n; i++) a[at[i]] += scale;
  return 0;
}"""
        self.assert_none(source, "float-reduction")
        self.assertNotIn("--reassociate", self.loopgp("in.c", *TARGET, *SHORT).stderr)

    def test_restrict(self):
        source = """void f(int n, float *%s a, const float *t) {
  for (int i = 1; i < n; i++) a[i] = t[(long)%s] / 3;
}"""
        self.assert_helps(source % ("", "a[i]"), "may-alias", "^declare `a` and `t` restrict",
                          mended=(source % ("restrict", "a[i]")).replace("*t", "*restrict t"))
        self.assertIsNone(self.first_loop(source % ("", "a[i - 1]"))["advice"])

    def test_no_alias_where_restrict_has_no_place(self):
        self.assert_helps("""struct image { float *to; const float *table; };
void f(int n, struct image s) { for (int i = 0; i < n; i++) s.to[i] = s.table[(long)s.to[i]] / 3; }""",
                          "may-alias", "--alias none")

    def test_a_call(self):
        source = "#include <stdio.h>\nvoid f(int n, float *a) { for (int i = 1; i < n; i++) { %s %s } }"
        call = 'printf("%d", i);'
        self.assert_helps(source % ("a[i] /= 3;", call), "unknown-call", "^move the call of `printf`",
                          mended=source % ("a[i] /= 3;", ""))
        self.assert_none(source % ("a[i] /= a[i - 1];", call), "unknown-call")
        self.assert_none(source % ("", call), "unknown-call")

    def test_a_function_from_another_file(self):
        source = """float g(float x)%s
void f(int n, float *a) { for (int i = 1; i < n; i++) a[i] = g(%s) / 3; }"""
        self.assert_helps(source % (";", "a[i]"), "unknown-call", "^define `g`",
                          mended=source % ("{ return x * x; }", "a[i]"))
        self.assert_none(source % (";", "a[i - 1]"), "unknown-call")

    def test_an_early_exit(self):
        source = "void f(int n, float *a, char *stop) { for (int i = 1; i < n; i++) { %s a[i] /= %s; } }"
        self.assert_helps(source % ("if (stop[i]) break;", "3"), "early-exit", "stopping point",
                          mended=source % ("", "3"))
        self.assert_none(source % ("if (stop[i]) break;", "a[i - 1]"), "early-exit")

    def test_a_counter_that_others_can_reach(self):
        source = """void g(int *);
void f(int n, int *a) { int i; g(&i); for (%si = 1; i < n; i++) a[i] /= %s; }"""
        self.assert_helps(source % ("", "3"), "unknown-trip-count", "new `i`", mended=source % ("int ", "3"))
        self.assert_none(source % ("", "a[i - 1]"), "unknown-trip-count")

    def test_sizes(self):
        source = """static void f(int n, float *a) { for (int i = 1; i < %s; i++) a[i] /= %s; }
void g(float *a) { f(10, a); }"""
        self.assert_helps(source % ("n", "3"), "no-gain", "--param n=")
        self.assert_none(source % ("n", "a[i - 1]"), "no-gain")
        self.assert_none(source % ("10", "3"), "no-gain")
