#include "costmodel/learned/models.h"
#include "gp/search.h"
#include "tests/support/steps.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

#define KERNEL(body) "double a[900][900], b[900][900], c[900][900], x[900];\nvoid f(void) {\n" body "}"
#define FOR(i) "for (int " #i " = 0; " #i " < 900; " #i "++) "

static const char PRODUCT[] = KERNEL(FOR(i) FOR(j) FOR(k) "c[i][j] += a[i][k] * b[k][j];");

static const Weights *shipped(Arena *arena) {
  const Weights *weights = weights_shipped(arena, &(Diagnostics){arena});
  assert_non_null(weights);
  return weights;
}

static void back_propagation_gives_the_derivatives(void **state) {
  Network network = network_new(*state, 3, 4, 2);
  double input[] = {0.3, -1.2, 2}, slopes[] = {1, -0.5};
  double *gradient = NEW_ARRAY(*state, double, network_size(&network));
  for (int k = 0; k < network_size(&network); k++) network.weights[k] = sin(k + 1);
  network_add_gradient(&network, input, slopes, gradient);
  for (int k = 0; k < network_size(&network); k++) {
    double before[2], after[2], nudge = 1e-6;
    network_run(&network, input, before);
    network.weights[k] += nudge;
    network_run(&network, input, after);
    network.weights[k] -= nudge;
    assert_float_equal((slopes[0] * (after[0] - before[0]) + slopes[1] * (after[1] - before[1])) / nudge,
                       gradient[k], 1e-4);
  }
}

/* An operator that is newer than the model has no networks of its own, and takes the common ones. */
static void the_shipped_model_has_only_transformations_and_prints_as_it_reads(void **state) {
  const Weights *weights = shipped(*state);
  assert_true(weights->operator_count > 0);
  for (int k = 0; k < weights->operator_count; k++) {
    assert_false(operator_at(weights->operators[k])->is_move);
    assert_int_equal(weights_find(weights, weights->operators[k]), k);
  }
  const char *text = weights_print(*state, weights);
  const Weights *again = weights_parse(*state, "again.json", text, strlen(text), &(Diagnostics){*state});
  assert_string_equal(weights_print(*state, again), text);
}

static void assert_refused(Arena *arena, const char *old, const char *new, const char *message) {
  const char *text = weights_print(arena, shipped(arena)), *at = strstr(text, old);
  assert_non_null(at);
  text = arena_format(arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
  Diagnostics diagnostics = {arena};
  assert_null(weights_parse(arena, "bad.json", text, strlen(text), &diagnostics));
  assert_non_null(strstr(diagnostics.list.items[0].text, message));
}

static void damaged_models_are_refused_with_the_reason(void **state) {
  assert_refused(*state, "\"format\": 1", "\"format\": 99", "newer format");
  assert_refused(*state, "loopgp model", "loopgp samples", "no model");
  assert_refused(*state, "\"Tile\"", "\"Mosaic\"", "a step that this loopgp lacks");
  assert_refused(*state, "\"weights\": [", "\"weights\": [1,", "Distribute are damaged");
  assert_refused(*state, "\"hidden\": ", "\"hidden\": 99", "Distribute are damaged");
}

static double cost_of(Arena *arena, const Fitness *fitness, const Machine *machine, const Nest *original,
                      const char *text) {
  Program program;
  assert_true(program_parse(arena, text, &program, &(Diagnostics){arena}));
  Attempt attempt = search_attempt(machine, bits_below(operator_count()));
  attempt.arena = attempt.scratch = arena;
  StepOutcome *outcomes = NEW_ARRAY(arena, StepOutcome, program.count);
  program_run(attempt, program, original, outcomes);
  return fitness_cost(fitness, arena, route_of(arena, original, outcomes, program.count), NULL);
}

static void both_models_see_what_speeds_up_a_product(void **state) {
  Machine machine;
  assert_true(machine_load(*state, "avx2", &machine, &(Diagnostics){*state}));
  machine.compiler.family = COMPILER_CLANG; /* gcc would interchange the original itself */
  const Nest *original = nest_after(*state, PRODUCT, "");
  const Fitness *models[] = {learned_fitness(*state, shipped(*state), &machine, original, NULL),
                             corrected_fitness(*state, shipped(*state), &machine, original, NULL)};
  for (int m = 0; m < COUNT_OF(models); m++) {
    double threaded = cost_of(*state, models[m], &machine, original, "");
    double interchanged = cost_of(*state, models[m], &machine, original, "L2 Interchange");
    assert_true(models[m]->serial_cost(models[m], *state, original) > threaded);
    assert_true(threaded > 1.5 * interchanged);
    assert_true(interchanged >
                cost_of(*state, models[m], &machine, original, "L2 Interchange L1 Jam(4) Down Jam(2)"));
  }
}

static void the_machine_model_has_a_veto(void **state) {
  static const char *const PROGRAMS[] = {"",
                                         "L1 Interchange",
                                         "L1 Interchange(2)",
                                         "L1 Jam(64) Down Jam(64)",
                                         "L1 Tile(4,4,4)",
                                         "L2 Interchange L1 Jam(4)"};
  Machine machine;
  assert_true(machine_load(*state, "avx2", &machine, &(Diagnostics){*state}));
  machine.cores = 1;
  const Nest *original = nest_after(*state, PRODUCT, "");
  const Fitness *judge = machine_fitness(*state, &machine),
                *learned = learned_fitness(*state, shipped(*state), &machine, original, NULL);
  double serial = judge->serial_cost(judge, *state, original);
  int vetoes = 0;
  for (int p = 0; p < COUNT_OF(PROGRAMS); p++) {
    double predicted = cost_of(*state, judge, &machine, original, PROGRAMS[p]);
    bool gains = predicted * judge->required_gain <= serial;
    vetoes += !gains;
    assert_true(cost_of(*state, learned, &machine, original, PROGRAMS[p]) >=
                (gains ? predicted / 2 : predicted));
  }
  assert_true(vetoes > 0);
}

static void a_model_that_lacks_an_operator_still_scores_it(void **state) {
  Machine machine;
  assert_true(machine_load(*state, "avx2", &machine, &(Diagnostics){*state}));
  Weights older = *shipped(*state);
  older.operators[weights_find(&older, operator_find("Interchange", strlen("Interchange")))] =
      older.operators[0];
  const Nest *original = nest_after(*state, PRODUCT, "");
  const Fitness *model = learned_fitness(*state, &older, &machine, original, NULL);
  assert_true(cost_of(*state, model, &machine, original, "L2 Interchange") <
              cost_of(*state, model, &machine, original, ""));
}

static void room_is_weighted_by_estimated_or_counted_executions(void **state) {
  const Nest *nest =
      nest_after(*state, KERNEL(FOR(i) "\nx[i] = 1;\n" FOR(i) FOR(j) "\nif (x[i] < j) a[i][j] = 2;\n"), "");
  int interchange = operator_find("Interchange", strlen("Interchange"));
  Scales estimated = scales_new(nest, NULL);
  assert_float_equal(scales_share(&estimated, nest, 1), 900.0 / 901, 1e-6);
  double room[ROOM_TRAITS];
  count_room(&estimated, nest, interchange, room);
  assert_float_equal(room[0], log1p(1) / 6, 1e-6);
  assert_float_equal(room[1], log1p(900.0 / 901) / 4, 1e-6);
  const char *text =
      "   -:  0:Source:src/f.c\r\n 30:  4:x[i] = 1;\r\nbranch 0 taken 9%\r\n 10*:  6:if\r\n#####:  7:}\r\n";
  const LineCounts *counts = line_counts_parse(*state, "f.c.gcov", text, &(Diagnostics){*state});
  assert_true(line_counts_are_of(counts, "../f.c") && !line_counts_are_of(counts, "ff.c"));
  assert_true(line_count(counts, 7) == 0 && line_count(counts, 5) < 0);
  Scales counted = scales_new(nest, counts);
  count_room(&counted, nest, interchange, room);
  assert_float_equal(room[1], log1p(0.25) / 4, 1e-6);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(back_propagation_gives_the_derivatives),
      ARENA_TEST(the_shipped_model_has_only_transformations_and_prints_as_it_reads),
      ARENA_TEST(damaged_models_are_refused_with_the_reason),
      ARENA_TEST(both_models_see_what_speeds_up_a_product),
      ARENA_TEST(the_machine_model_has_a_veto),
      ARENA_TEST(a_model_that_lacks_an_operator_still_scores_it),
      ARENA_TEST(room_is_weighted_by_estimated_or_counted_executions)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
