/* Stepping, and a fitness as a callback, through the public interface. */
#include "loopgp.h"
#include "tests/support/unit.h"

#include <math.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const char SOURCE[] = "static double half(double x) { return x / 2; }\n"
                             "void f(int n, double a[n][n], double b[n][n]) {\n"
                             "  for (int i = 1; i < n; i++)\n"
                             "    for (int j = 0; j < n; j++) {\n"
                             "      double t = half(b[i][j]);\n"
                             "      a[i][j] = a[i - 1][j] + t;\n"
                             "    }\n"
                             "}\n";

static int options_setup(void **state) {
  *state = loopgp_options_new();
  return loopgp_options_set(*state, "target", "avx2") != NULL;
}

static int options_teardown(void **state) {
  loopgp_options_free(*state);
  return 0;
}

static LoopgpState *apply_and_free(LoopgpState *state, const char *steps) {
  LoopgpState *next = loopgp_state_apply(state, steps);
  loopgp_state_free(state);
  return next;
}

static void a_refused_step_gives_its_reason_and_stops(void **options) {
  LoopgpResult *file = loopgp_open_buffer(*options, "f.c", SOURCE, strlen(SOURCE));
  const LoopgpRegion *region = loopgp_result_region(file, 0);
  assert_null(loopgp_result_region(file, 1));
  assert_true(!strcmp(region->function, "f") && region->line == 3 && region->last_loop == 2);
  LoopgpState *state = apply_and_free(loopgp_region_start(region), "Interchange Down Reverse Tile(4)");
  const LoopgpRefusal *why = loopgp_state_refusal(state);
  assert_string_equal(why->step, "Reverse");
  assert_string_equal(why->reason_name, "dependence");
  assert_int_equal(why->line, 6);
  assert_string_equal(loopgp_state_program(state), "L1 Interchange Down");
  const LoopgpNode *outer = loopgp_state_node(state, 0), *inner = loopgp_state_node(state, 1);
  assert_true(!strcmp(outer->text, "j") && outer->source_loop == 2 && !outer->has_cursor);
  assert_true(!strcmp(inner->text, "i") && inner->depth == 1 && inner->has_cursor);
  assert_false(loopgp_state_node(state, 3)->is_loop);
  assert_null(loopgp_state_node(state, 4));
  loopgp_state_free(state);
  loopgp_result_free(file);
}

static void assert_apply_agrees(LoopgpOptions *options, LoopgpState *state) {
  assert_null(loopgp_options_set(options, "apply", loopgp_state_program(state)));
  LoopgpResult *result = loopgp_optimize_buffer(options, "f.c", SOURCE, strlen(SOURCE));
  const char *text = loopgp_state_text(state, NULL, NULL);
  assert_null(loopgp_result_message(result, 0));
  assert_string_equal(text ? text : SOURCE, loopgp_result_text(result, NULL));
  loopgp_result_free(result);
}

/* Each walk frees its states as it goes, so a cache that pointed into one would show. */
static void random_walks_end_where_their_programs_do(void **options) {
  LoopgpResult *file = loopgp_open_buffer(*options, "f.c", SOURCE, strlen(SOURCE));
  unsigned seed = 1;
  for (int walk = 0; walk < 6; walk++) {
    LoopgpState *state = loopgp_region_start(loopgp_result_region(file, 0));
    for (int length = 0; length < 3; length++) {
      size_t count = 0;
      while (loopgp_state_step(state, count)) count++;
      const LoopgpStep *step = loopgp_state_step(state, count ? (size_t)rand_r(&seed) % count : 0);
      state = apply_and_free(state, step->text);
      assert_null(loopgp_state_refusal(state));
      assert_true(loopgp_state_cost(state) > 0);
    }
    if (walk % 2) state = apply_and_free(state, "L1 Inline");
    assert_apply_agrees(*options, state);
    loopgp_state_free(state);
  }
  loopgp_result_free(file);
}

typedef struct {
  atomic_int calls;
  sem_t may_go_on, has_ended;
  bool saw_nothing;
} Script;

/* The third call hangs until the run is over. */
static double prefer_tiles(void *context, LoopgpState *candidate) {
  Script *script = context;
  int call = ++script->calls;
  if (call == 3) {
    sem_wait(&script->may_go_on);
    script->saw_nothing = !loopgp_state_node(candidate, 0) && !loopgp_state_text(candidate, NULL, NULL) &&
                          !strcmp(loopgp_state_region(candidate)->function, "f");
    sem_post(&script->has_ended);
    return 0;
  }
  return call == 4 || loopgp_state_apply(candidate, "Tile") ? NAN
         : loopgp_state_node(candidate, 0)->tile            ? 1
                                                            : 2;
}

static void a_callback_decides_and_may_fail_or_hang(void **options) {
  Script script = {0};
  sem_init(&script.may_go_on, 0, 0);
  sem_init(&script.has_ended, 0, 0);
  loopgp_options_set_fitness(*options, prefer_tiles, &script);
  assert_null(loopgp_options_set(*options, "ops", "Tile"));
  assert_null(loopgp_options_set(*options, "fitness-timeout", "2"));
  LoopgpResult *result = loopgp_optimize_buffer(*options, "f.c", SOURCE, strlen(SOURCE));
  assert_non_null(strstr(loopgp_result_text(result, NULL), "loopgp begin: L1 Tile"));
  assert_non_null(strstr(loopgp_result_message(result, 0)->text, "failed on 2 of"));
  assert_non_null(strstr(loopgp_result_report(result, "summary"), "1 points, from 2"));
  loopgp_result_free(result);
  sem_post(&script.may_go_on);
  sem_wait(&script.has_ended);
  assert_true(script.saw_nothing);
}

#define OPTIONS_TEST(function) cmocka_unit_test_setup_teardown(function, options_setup, options_teardown)

int main(void) {
  const struct CMUnitTest tests[] = {OPTIONS_TEST(a_callback_decides_and_may_fail_or_hang),
                                     OPTIONS_TEST(a_refused_step_gives_its_reason_and_stops),
                                     OPTIONS_TEST(random_walks_end_where_their_programs_do)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
