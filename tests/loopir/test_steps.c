/* For each step, orders that it must reach and near misses that it must refuse. */
#include "loopir/analysis/exact.h"
#include "loopir/analysis/verdict.h"
#include "tests/support/steps.h"
#include "tests/support/unit.h"

#define KERNEL(body)                                                                                         \
  "double a[999][999], b[999][999], c[999][999], x[999], y[999], z[999];\nvoid f(int n) {" body "}"
#define FOR(i) "for (int " #i " = 1; " #i " < n; " #i "++) "

static const char PRODUCT[] =
    KERNEL(FOR(i) FOR(j) "{ c[i][j] = 0; " FOR(k) "c[i][j] += a[i][k] * b[k][j]; }");
static const char SUMMED_PRODUCT[] =
    KERNEL(FOR(i) FOR(j) "{ double s = 0; " FOR(k) "s += a[i][k] * b[k][j]; c[i][j] = s; }");
static const char DIAGONAL[] = KERNEL(FOR(i) FOR(j) "a[i][j] = a[i - 1][j + 1];");
static const char LOOK_AHEAD[] = KERNEL(FOR(i) "x[i] = z[i];" FOR(i) "y[i] = x[i + 2];");
static const char MIRRORED[] = KERNEL(FOR(i) "x[i] = z[i];" FOR(i) "y[i] = x[n - i];");
static const char TWO_SWEEPS[] =
    KERNEL(FOR(t) "{" FOR(i) "y[i] = x[i - 1] + x[i + 1];" FOR(i) "x[i] = y[i - 1] + y[i + 1]; }");

#define ASSERTING(body) "#include <assert.h>\n" KERNEL(body)
static const char CHECKED_PRODUCT[] =
    ASSERTING(FOR(i) "{ assert(i < 999);" FOR(j) FOR(k) "c[i][j] += a[i][k] * b[k][j]; }");
static const char CHECKED_ELEMENTS[] = ASSERTING(FOR(i) FOR(j) "{ assert(y[i]); a[i][j] = x[i] / y[i]; }");

static const struct {
  const char *source, *program, *outline;
} ACCEPTED[] = {
    {PRODUCT, "L3 Up Up Down", "i(j(S0 k(S1)))"},
    {PRODUCT, "L1 Distribute", "i(j(S0)) i(j(k(S1)))"},
    {KERNEL(FOR(i) "{ x[i] = y[i - 1]; y[i] = z[i]; }"), "L1 Distribute", "i(S1) i(S0)"},
    {KERNEL(FOR(i) "{ x[i] = 1; y[i] = 2; z[i] = 3; }"), "L1 Distribute(2)", "i(S0 S1) i(S2)"},
    {KERNEL(FOR(i) "{ double t = x[i]; y[i] = t; z[i] = 3; }"), "L1 Distribute", "i(S0 S1) i(S2)"},
    {KERNEL(FOR(i) "x[i] = z[i];" FOR(i) "y[i] = x[i - 1];"), "L1 Fusion", "i(S0 S1)"},
    {KERNEL("static float s[999];" FOR(i) "s[i] = x[i];" FOR(i) "y[i] = s[i] + s[i - 1];"), "L1 Fusion",
     "i(S0 S1)"},
    {KERNEL("static float s[999];" FOR(i) "for (int k = 0; k < 3; k++) s[i] += a[k][i];"), "L1 Interchange",
     "k(i(S0))"},
    {LOOK_AHEAD, "L1 Shift", "i(S0) i+2(S1)"},
    {LOOK_AHEAD, "L1 Fusion", "i(S0 S1)"},
    {PRODUCT, "L2 Interchange", "i(k(j(S0 S1)))"},
    {PRODUCT, "L1 Distribute Post Interchange(2)", "i(j(S0)) k(j(i(S1)))"},
    {PRODUCT, "L1 Tile(8,16,32)", "i/8(j/16(k/32(i(j(S0 k(S1))))))"},
    {TWO_SWEEPS, "L1 Tile(4,8)", "t/4((i+2*t)/8(t(i(S0) i(S1))))"},
    {TWO_SWEEPS, "L1 Tile(4,8) Skew", "t/4 wavefront((i+2*t)/8(t(i(S0) i(S1))))"},
    {TWO_SWEEPS, "L1 Diamond(8) Interchange", "(-i+2*t)/8((i+2*t)/8(t(i(S0) i(S1))))"},
    {TWO_SWEEPS, "L1 Diamond(8)", "(i+2*t)/8((-i+2*t)/8(t(i(S0) i(S1))))"},
    {KERNEL(FOR(t) FOR(i) FOR(j) "a[j][i] += x[j];"), "L3 Relayout", "i(j(S0)) t(i(j(S1))) i(j(S2))"},
    {DIAGONAL, "L1 Skew Interchange", "j+i(i(S0))"},
    {DIAGONAL, "L2 Reverse", "i(-j(S0))"},
    {DIAGONAL, "L2 Tile(8) Reverse", "i((-j+7)/8(j(S0)))"},
    {PRODUCT, "L1 Jam Down Jam", "i jam 4(j jam 8(S0 k(S1)))"},
    {PRODUCT, "L1 Interchange Jam(8) Down Jam(4) Pack", "j jam 8(i jam 4 pack(S0 k(S1)))"},
    {CHECKED_PRODUCT, "L2 Jam(4)", "i(S0 j jam 4(k(S1)))"},
    {ASSERTING(FOR(i) "{ double s = 0; assert(i < 999);" FOR(k) "s += y[k]; x[i] = s; }"), "L1 Expand",
     "i(S0 S1 k(S2) S3)"},
    {PRODUCT, "L3 Unroll", "i(j(S0 k unroll 4(S1)))"},
    {KERNEL("for (int i = 2; i < 9; i++) x[i] = 1;"), "L1 Unroll", "i unroll 7(S0)"},
    {KERNEL(FOR(i) "z[0] += x[i] / y[i];"), "L1 Defer(64)", "i/64(i(S0) i(S1))"},
    {KERNEL(FOR(i) FOR(j) "if (a[i][j] > 0) z[0] += 1 / a[i][j];"), "L1 Defer(1)", "i(j(S0) j(S1))"},
    {KERNEL(FOR(i) "{ z[0] += x[i] / 3; y[0] = y[0] / 2 + x[i]; }"), "L1 Defer(8)", "i/8(i(S0) i(S2) i(S1))"},
    {KERNEL(FOR(i) "{ z[0] += x[i] / 3; y[i] = z[0]; }"), "L1 Defer(8)", "i/8(i(S0) i(S1 S2))"},
    {SUMMED_PRODUCT, "L1 Expand Distribute", "i(j(S0)) i(j(k(S1)))"},
    {KERNEL(FOR(k) FOR(i) "x[i] = x[i] + x[k];"), "L2 Split", "k(i(S0) i(S1) i(S2))"},
    {KERNEL(FOR(i) "x[i] = x[1] + y[i];"), "L1 Split(1)", "i(S0) i(S1)"},
    {KERNEL(FOR(i) FOR(j) "a[i][j] = b[i][j] * (x[i] / y[i]);"), "L2 Motion", "i(S0 j(S1))"},
    {KERNEL(FOR(i) FOR(j) "{ x[i] = y[i]; a[i][j] = 1; }"), "L2 Motion", "i(S0 j(S1))"},
    {KERNEL(FOR(i) FOR(j) "a[i][j] = a[i - 1][j];"), "L1 Schedule", "j(i(S0))"},
};

static const struct {
  const char *source, *program;
  Reason reason;
} REFUSED[] = {
    {PRODUCT, "L1 Up", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) "z[0] += z[0] * z[0];"), "L1 Defer", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) "x[i] = x[i - 1] + y[i] / 3;"), "L1 Defer", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) "for (int k = 0; y[k] > 0; k++) z[0] += y[k] / x[i];"), "L1 Defer", REASON_NOT_APPLICABLE},
    {PRODUCT, "L1 Jam(2) Down Unroll", REASON_NOT_APPLICABLE},
    {PRODUCT, "L2 Unroll Up Jam(2)", REASON_NOT_APPLICABLE},
    {CHECKED_ELEMENTS, "L1 Jam(2)", REASON_NOT_APPLICABLE},
    {CHECKED_ELEMENTS, "L2 Motion", REASON_NOT_APPLICABLE},
    {CHECKED_PRODUCT, "L2 Jam(4) Up Pack", REASON_NOT_APPLICABLE},
    {PRODUCT, "L3 Pre", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) "{ x[i] = y[i - 1]; y[i] = x[i]; }"), "L1 Distribute", REASON_DEPENDENCE},
    {MIRRORED, "L1 Fusion", REASON_DEPENDENCE},
    {MIRRORED, "L1 Shift", REASON_DEPENDENCE},
    {DIAGONAL, "L1 Interchange", REASON_DEPENDENCE},
    {DIAGONAL, "L1 Jam(2)", REASON_DEPENDENCE},
    {DIAGONAL, "L1 Reverse", REASON_DEPENDENCE},
    {PRODUCT, "L3 Reverse", REASON_FLOAT_REDUCTION},
    {KERNEL(FOR(i) FOR(j) "a[i][j] = a[i - 1][n - j];"), "L1 Tile(8,8)", REASON_DEPENDENCE},
    /* Tiles on one wave would update the same count. */
    {"void f(int n, double a[n][n], unsigned *restrict h) {" FOR(i)
         FOR(j) "{ a[i][j] = a[i - 1][j] + a[i][j - 1]; h[i + j]++; } }",
     "L1 Tile(8,8) Skew", REASON_NOT_APPLICABLE},
    {PRODUCT, "L1 Skew", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) FOR(j) "a[j][i] += x[j];"), "L2 Relayout", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(t) FOR(i) FOR(j) "if (x[j] > 0) y[j] += a[j][i];"), "L3 Relayout", REASON_NOT_APPLICABLE},
    {KERNEL("static float s[999], v[999];" FOR(i) FOR(k) "s[i] += 0.4 * v[k];"), "L1 Jam(2)",
     REASON_NOT_APPLICABLE},
    {KERNEL("static float s[999];" FOR(i) "s[i] = x[i];" FOR(i) "y[i] = s[i];"), "L1 Fusion",
     REASON_NOT_APPLICABLE},
    {KERNEL("static float s[999];" FOR(i) "s[i] = x[i];" FOR(i) "{ float v = s[i]; y[i] = v; }"), "L1 Fusion",
     REASON_NOT_APPLICABLE},
    {KERNEL("static float s[999][4];" FOR(i) "for (int j = 0; j < 4; j++) for (int k = 0; k < 3; k++)"
                                             "s[i][j] += a[k][i + j];"),
     "L2 Interchange", REASON_NOT_APPLICABLE},
    {PRODUCT, "L1 Diamond", REASON_NOT_APPLICABLE},
    {TWO_SWEEPS, "L1 Diamond(32) Down Down Diamond(8)", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(t) FOR(i) "x[i] = x[n - i];"), "L1 Diamond", REASON_DEPENDENCE},
    {PRODUCT, "L1 Tile(8) Down Tile(16)", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) "{ double s = 0;" FOR(k) "{ s += a[i - 1][k]; a[i][k] = s; } }"), "L1 Tile(8,8) Skew",
     REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) FOR(j) FOR(k) "c[i][j] += a[i][k] * c[k][j];"), "L2 Jam(8) Up Pack",
     REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) FOR(j) "x[j] = b[i][j] * (x[i] / y[i]);"), "L2 Motion", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) FOR(j) "a[i][j] = b[i][j] > 0 ? n / i : 0;"), "L2 Motion", REASON_NOT_APPLICABLE},
    {KERNEL(FOR(i) FOR(
         j) "{ a[j][i] = b[j][i] * x[i] - c[j][i] * y[i]; b[j][i] = b[j][i] * y[i] + c[j][i] * x[i]; }"),
     "L1 Interchange", REASON_NOT_APPLICABLE},
};

static void steps_reach_their_orders(void **state) {
  for (int i = 0; i < COUNT_OF(ACCEPTED); i++)
    assert_string_equal(nest_outline(*state, nest_after(*state, ACCEPTED[i].source, ACCEPTED[i].program)),
                        ACCEPTED[i].outline);
}

static void steps_refuse_near_misses(void **state) {
  for (int i = 0; i < COUNT_OF(REFUSED); i++) {
    Refusal why = refusal_of(*state, REFUSED[i].source, REFUSED[i].program);
    if (why.reason != REFUSED[i].reason)
      fail_msg("`%s`: %s [%s]", REFUSED[i].program, why.text, reason_name(why.reason));
  }
}

static void a_sum_stays_out_of_an_element_that_is_read_meanwhile(void **state) {
  const char *source = KERNEL(FOR(i) "{ double s = 0; " FOR(k) "s += x[k]; x[i] = s; }");
  assert_string_equal(nest_outline(*state, nest_after(*state, source, "L1 Expand")), "i(S0 k(S1) S2)");
}

static void an_obstacle_names_both_accesses_and_their_distance(void **state) {
  Refusal why;
  const Nest *nest = nest_after(*state, KERNEL(FOR(i) FOR(j) "a[i][j] = a[i - 3][j];"), "");
  assert_true(loop_is_independent(*state, nest, 2, &why));
  assert_false(loop_is_independent(*state, nest, 1, &why));
  assert_string_equal(why.text, "`a[i - 3][j]` reads what `a[i][j]` wrote 3 iterations of L1 earlier");
}

static void the_exact_check_rejects_threads_and_lanes_on_a_carried_dependence(void **state) {
  const Nest *nest = nest_after(*state, KERNEL(FOR(i) FOR(j) "a[i][j] = a[i][j - 1];"), "");
  assert_true(nest_check_exactly(*state, nest, &(Plan){.loops = {{THREADS_BLOCKS}}}, NULL));
  assert_false(nest_check_exactly(*state, nest, &(Plan){.loops = {{0}, {THREADS_BLOCKS}}}, NULL));
  assert_false(
      nest_check_exactly(*state, nest, &(Plan){.loops = {{THREADS_BLOCKS, .collapses = true}}}, NULL));
  assert_false(nest_check_exactly(*state, nest, &(Plan){.lanes = {{1, 1}}}, NULL));
}

static void the_exact_check_rejects_an_order_that_runs_backward(void **state) {
  const Nest *legal = nest_after(*state, KERNEL(FOR(i) "x[i] = y[i - 1];"), "L1 Reverse");
  Nest grafted = *nest_after(*state, KERNEL(FOR(i) "x[i] = x[i - 1];"), "");
  grafted.root = legal->root;
  assert_false(nest_check_exactly(*state, &grafted, &(Plan){0}, NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(steps_reach_their_orders),
      ARENA_TEST(steps_refuse_near_misses),
      ARENA_TEST(a_sum_stays_out_of_an_element_that_is_read_meanwhile),
      ARENA_TEST(an_obstacle_names_both_accesses_and_their_distance),
      ARENA_TEST(the_exact_check_rejects_threads_and_lanes_on_a_carried_dependence),
      ARENA_TEST(the_exact_check_rejects_an_order_that_runs_backward)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
