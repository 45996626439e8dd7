#include "ast/flow/library.h"
#include "ast/flow/summary.h"
#include "loopir/analysis/square_roots.h"
#include "tests/support/lift.h"
#include "tests/support/parse.h"
#include "tests/support/unit.h"

static EffectSummary summary_of_f(Arena *arena, const char *text) {
  return summary_of(function_named(parse_text(arena, text), "f")->body);
}

static void sums_up_effects_through_calls(void **state) {
  static const struct {
    const char *callee;
    unsigned effects;
  } CASES[] = {{"static int g(int x) { int y = x; return y++; }", 0},
               {"int g(int x) { return x; }", EFFECT_CALLS_INTERPOSABLE},
               {"int h; static int g(int x) { return h = x; }", EFFECT_WRITES_MEMORY},
               {"static int g(int x) { return __builtin_logf(x); }", EFFECT_SETS_ERRNO},
               {"#include <stdlib.h>\nstatic int g(int x) { return abs(x); }", EFFECT_CALLS_LIBRARY},
               {"int h; static int g(int x) { return x ? g(x - 1) : h++; }", EFFECT_WRITES_MEMORY},
               {"int g(int);", EFFECT_WRITES_MEMORY | EFFECT_SETS_ERRNO}};
  for (int c = 0; c < COUNT_OF(CASES); c++) {
    const char *text = arena_format(*state, "%s\nint f(int x) { return g(x); }", CASES[c].callee);
    if (summary_of_f(*state, text).effects != CASES[c].effects) fail_msg("%s", text);
  }
}

static void knows_functions_by_their_whole_names(void **state) {
  (void)state;
  static const struct {
    const char *name;
    LibraryEffect effect;
  } CASES[] = {{"erf", LIBRARY_PURE},      {"erff", LIBRARY_PURE},           {"modfl", LIBRARY_STORES},
               {"ceil", LIBRARY_PURE},     {"lgamma", LIBRARY_UNKNOWN},      {"memsetf", LIBRARY_UNKNOWN},
               {"sinff", LIBRARY_UNKNOWN}, {"__builtin_clzll", LIBRARY_PURE}};
  for (int c = 0; c < COUNT_OF(CASES); c++)
    assert_int_equal(library_function(&(Function){CASES[c].name, .is_from_system = true}).effect,
                     CASES[c].effect);
  assert_int_equal(library_function(&(Function){"erf"}).effect, LIBRARY_UNKNOWN);
}

static int64_t stack_of(Arena *arena, const char *callees, const char *body) {
  const Region *region =
      lift_text(arena, arena_format(arena, "%s void f(int n, double *a) { for (int i = 0; i < n; i++) %s }",
                                    callees, body));
  return region->statements[region->statement_count - 1].stack_bytes;
}

static void bounds_the_stack(void **state) {
  const char *chain = "static double h(int k) { double t[1000] = {0}; return t[k]; }"
                      "static double g(int k) { double t[2000] = {0}; return t[k] + h(k); }";
  assert_in_range(stack_of(*state, "", "a[i] = 1;"), 0, 1000);
  assert_in_range(stack_of(*state, chain, "a[i] = g(i);"), 24000, 30000);
  assert_in_range(stack_of(*state, "", "{ double t[5000]; t[i] = 1; a[i] = t[i]; }"), 40000, 45000);
  assert_int_equal(stack_of(*state, "static int g(int k) { return k ? g(k - 1) + 1 : 0; }", "a[i] = g(i);"),
                   UNBOUNDED_STACK);
  assert_int_equal(summary_of_f(*state, "void f(int n) { char t[n]; }").stack_bytes, UNBOUNDED_STACK);
  assert_int_equal(summary_of_f(*state, "void f(int n) { __builtin_alloca(n); }").stack_bytes,
                   UNBOUNDED_STACK);
}

/* The number of pins under which the root in the last statement is safe, or -1. */
static int pins_for_root(Arena *arena, const char *body) {
  const Region *region =
      lift_text(arena, arena_format(arena,
                                    "#include <math.h>\n#define EPS 1e-9\n#define LOW (-1.0)\n"
                                    "void f(int n, double e, double *a, double *b) {"
                                    "  for (int i = 0; i < n; i++) { %s } }",
                                    body));
  const Statement *last = &region->statements[region->statement_count - 1];
  Nodes pins = {0};
  return square_root_is_safe(arena, region, last, node_of_kind(last->body, NODE_CALL, 0), &pins) ? pins.count
                                                                                                 : -1;
}

static void proves_roots_safe(void **state) {
  static const struct {
    const char *body;
    int pins;
  } CASES[] = {{"b[i] = sqrt(a[i] * a[i] + e * e + 1);", 0},
               {"b[i] = sqrtf(fabs(a[i]) / 2);", 0},
               {"double d = a[i] - e, r = d * d; b[i] = sqrt(r * r * r);", 0},
               {"double s = 0; for (int k = 0; k < n; k++) s += a[k] * a[k]; b[i] = sqrt(s);", 0},
               {"if (a[i] > 0) { double r = e * e; r += 2; b[i] = sqrt(r); }", 0},
               {"b[i] = sqrt(a[i] * a[i] + EPS);", 1},
               {"b[i] = sqrt(a[i] * a[i] + LOW);", -1},
               {"b[i] = sqrt(a[i] * a[i] + e);", -1},
               {"b[i] = sqrt(a[i] * b[i]);", -1},
               {"b[i] = sqrt(i * i);", -1},
               {"b[i] = sqrt(1 / -0.0);", -1},
               {"a[i] = e * e; b[i] = sqrt(a[i + 1]);", -1},
               {"double r = e * e; if (a[i] > 0) r -= 1; b[i] = sqrt(r);", -1},
               {"if (a[i] > 0) { double r = e * e; r--; b[i] = sqrt(r); }", -1}};
  for (int c = 0; c < COUNT_OF(CASES); c++)
    if (pins_for_root(*state, CASES[c].body) != CASES[c].pins) fail_msg("%s", CASES[c].body);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(sums_up_effects_through_calls),
                                     cmocka_unit_test(knows_functions_by_their_whole_names),
                                     ARENA_TEST(bounds_the_stack), ARENA_TEST(proves_roots_safe)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
