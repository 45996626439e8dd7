"""Which everyday loops are reached, and what a user is told about the others."""
from tests.support.endtoend import EndToEndTest

STEPS = ("--model", "steps", "--evaluations", "20")


class Reasons(EndToEndTest):
    def first_loop(self, source, *options):
        return self.optimize(source, *options).function("f")["loops"][0]

    def assert_kept(self, source, name, text, options=STEPS):
        loop = self.first_loop(source, *options)
        self.assertEqual((loop["verdict"], loop["reason_name"]), ("kept", name), loop)
        self.assertRegex(loop["reason"], text)

    def assert_parallel(self, source):
        loop = self.first_loop(source, "--model", "steps", "--apply", "")
        self.assertEqual(loop["verdict"], "parallel", loop)

    def test_a_quotient_stays_within_its_row(self):
        self.assert_parallel("""
void f(int rows, int width, int zoom, float *small, const float *large) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < width * zoom; x++) small[y * width + x / zoom] += large[y * width * zoom + x];
}""")

    def test_a_choice_of_two_subscripts_has_the_range_of_both(self):
        self.assert_parallel("""
void f(int n, int left, int right, const char *mirrors, float *to, const float *from) {
  for (int i = 0; i < n; i++) to[i] = from[mirrors[i] ? right - i : left + i];
}""")

    def test_a_local_constant_gives_a_distance(self):
        source = """
void f(int n, float *a) {
  int half = 1, gap = 2 * half - 2;
  %s
  for (int i = 0; i < n; i++) a[i] += a[i + gap];
}"""
        self.assert_parallel(source % "")
        self.assert_kept(source % "if (n > 9) gap = -1;", "possible-dependence",
                         "may .*; that depends on `gap`")

    def test_a_pointer_may_be_declared_with_an_empty_macro(self):
        source = """#define NEAR
void f(int n, char NEAR *to, const char NEAR *from) { while (n-- > 0) *to++ = *from++; }"""
        self.assert_parallel(source)
        self.assertRegex(self.read("out.c"), r"const char NEAR \*from\w+ =")

    def test_an_access_in_a_callee_is_named_with_its_function(self):
        self.assert_kept("""
static void blend(float *p, int at) { p[at] += p[at - 2] * p[at - 1]; }
void f(int n, float *a) { for (int i = 2; i < n; i++) blend(a, i); }""",
                         "dependence", r"^`p\[at - .\]` in `blend` reads what `p\[at\]` in `blend` wrote")
        self.assert_kept("""
static float pick(const float *table, float x) { return table[(long)x]; }
void f(int n, float *a, const float *t) { for (int i = 0; i < n; i++) a[i] = pick(t, a[i]); }""",
                         "may-alias", r"^`table\[\(long\)x\]` in `pick` has a subscript .* overlap `a\[i\]`$")

    def test_a_counter_that_others_can_reach_is_named(self):
        loop = "for (i = 0; i < n; i++) a[i] = 0;"
        self.assert_kept(f"int i; void f(int n, int *a) {{ {loop} }}",
                         "unknown-trip-count", "`i` .* not .* local")
        self.assert_kept(f"void g(int *); void f(int n, int *a) {{ int i; g(&i); {loop} }}",
                         "unknown-trip-count", "`i` .* address is taken")

    def test_a_jump_is_an_exit_only_if_it_leaves(self):
        source = "void f(int n, int *a) { for (int i = 0; i < n; i++) { if (a[i]) goto on; a[i] = 1; %s }"
        self.assert_kept(source % "} on: ;", "early-exit", "`goto on` leaves")
        self.assert_kept(source % "on: ; }", "unsupported", "`goto on` is not followed")

    def test_calls_are_traced_to_the_one_that_is_unknown(self):
        loop = "void f(int n, int *a, int (*g)(int)) { for (int i = 0; i < n; i++) a[i] = %s(i); }"
        self.assert_kept(loop % "g", "unknown-call", "^the loop calls a function through a pointer, and no")
        self.assert_kept("int far(int); static int near(int i) { return far(i); }\n" + loop % "near",
                         "unknown-call", "^`near` calls `far`, which is not defined in [a-z ]*$")

    def test_the_work_of_neighbours_is_said_to_be_joint(self):
        self.assert_kept("""
float a[9], b[9];
void f(void) {
  for (int i = 0; i < 9; i++) a[i] = 1;
  for (int i = 0; i < 9; i++) b[i] = a[i];
}""", "no-gain", "^the run of loops L1 to L2 takes only", options=())

    def test_the_summary_of_a_larger_file_only_counts_routine_reasons(self):
        source = "int next(void);\n" + "".join(
            f"void f{k}(int n, int *a) {{ while (n--) a[n] = next(); }}\n" for k in range(3))
        source += "void g(int n, float *a, float *t) { while (n--) a[n] = t[(long)a[n]]; }\n"
        lines = self.optimize(source).messages.splitlines()
        self.assertEqual([line.split()[-1] for line in lines], ["[may-alias]", "[summary]"])
        self.assertIn("3 unknown-call", lines[1])
        self.assertIn("`next`", self.optimize(source, "--function", "f1").messages)
