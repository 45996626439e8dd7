#include "driver/effort.h"

#include "base/text.h"
#include "driver/driver.h"
#include "driver/job.h"
#include "loopir/analysis/body.h"
#include "loopir/lift/operations.h"
#include "tests/support/lift.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

enum { PLENTY = 1 << 30 };

static const char PRODUCT[] = "double a[600][600], b[600][600], c[600][600];\n"
                              "void f(void) {\n"
                              "  for (int i = 0; i < 600; i++) for (int j = 0; j < 600; j++)\n"
                              "    for (int k = 0; k < 600; k++) c[i][j] += a[i][k] * b[j][k];\n"
                              "}\n";

static const Region *counted(Arena *arena, const Region *region) {
  LiftOptions options = {.operations = NEW(arena, _Atomic int64_t)};
  Region *copy = COPY(arena, Region, region);
  copy->options = COPY(arena, LiftOptions, &options);
  return copy;
}

static void operations_of_isl_are_counted(void **state) {
  const Region *region = counted(*state, lift_text(*state, PRODUCT));
  isl_ctx *isl = sets_context_new(100000);
  isl_ctx_reset_operations(isl);
  for (int k = 0; k < 5000; k++) free(isl_alloc_type(isl, char));
  operations_count(isl, region);
  assert_in_range(*region->options->operations, 5000, 5020);
  assert_int_equal(isl_ctx_get_max_operations(isl), 100000);
  assert_int_equal(isl_ctx_last_error(isl), isl_error_none);
  operations_count_and_free(isl, region);
  assert_in_range(*region->options->operations, 5000, 5040);
}

/* One statement shifts that many planes, each by the same step. */
static int64_t operations_for_planes(Arena *arena, int planes) {
  Text text = text_new(arena);
  text_add(&text, "double a[16][900];\nvoid f(int n) { for (int i = 1; i < n; i++) a[0][i] = a[0][i - 1]");
  for (int p = 1; p < planes; p++) text_format(&text, ", a[%d][i] = a[%d][i - 1]", p, p);
  text_add(&text, "; }\n");
  const Region *region = counted(arena, lift_text(arena, text.bytes));
  const Nest *nest = nest_from_region(arena, region, &(Refusal){0});
  assert_int_equal(nest->body->dependences.count, planes);
  return *region->options->operations;
}

static void a_pair_of_accesses_that_repeats_is_solved_once(void **state) {
  assert_int_equal(operations_for_planes(*state, 16), operations_for_planes(*state, 2));
}

static void pairs_differ_by_distance_and_by_side(void **state) {
  const Region *region =
      lift_text(*state, "double a[900], b[900];\nvoid f(int n) {\n"
                        "for (int i = 2; i < n; i++) b[i] = a[i] + a[i + 1] + a[i + 2]; }\n");
  const Statement *statement = region->statements;
  const Access *at[3] = {0};
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++)
    if (access->reads) at[access->subscripts[0].low.constant] = access;
  uint64_t next = access_pair_hash(region, at[0], at[1]);
  assert_int_equal(next, access_pair_hash(region, at[1], at[2]));
  assert_int_not_equal(next, access_pair_hash(region, at[0], at[2]));
  assert_int_not_equal(next, access_pair_hash(region, at[1], at[0]));
  assert_false(accesses_are_apart(region, at[0], at[1]));
}

static SearchResult search_text(Arena *arena, const char *text, SearchOptions options) {
  Machine *machine = NEW(arena, Machine);
  assert_true(machine_load(arena, "avx2", machine, &(Diagnostics){arena}));
  options.machine = machine;
  const Nest *nest = nest_from_region(arena, lift_text(arena, text), &(Refusal){0});
  return search(arena, nest, machine_fitness(arena, machine), &options);
}

static SearchResult search_product(Arena *arena, SearchOptions options) {
  return search_text(arena, PRODUCT, options);
}

static void loops_in_a_callee_earn_evaluations(void **state) {
  static const char HIDDEN[] = "double a[600][600], b[600][600], c[600][600];\n"
                               "static void row(int i) { for (int j = 0; j < 600; j++)\n"
                               "  for (int k = 0; k < 600; k++) c[i][j] += a[i][k] * b[j][k]; }\n"
                               "void f(void) { for (int i = 0; i < 600; i++) row(i); }\n";
  assert_true(search_text(*state, HIDDEN, (SearchOptions){0}).evaluations > 1000);
}

static void a_search_keeps_to_its_operations_on_any_number_of_threads(void **state) {
  SearchResult one = search_product(*state, (SearchOptions){.most_operations = 40000, .jobs = 1});
  SearchResult three = search_product(*state, (SearchOptions){.most_operations = 40000, .jobs = 3});
  assert_int_equal(one.extent, EXTENT_SHORTENED);
  assert_in_range(one.operations, 10000, 40000);
  assert_true(one.best.items[0].cost < one.cost_before);
  assert_int_equal(one.operations, three.operations);
  assert_true(one.best.items[0].cost == three.best.items[0].cost);
}

static void a_size_that_is_given_is_not_rationed(void **state) {
  SearchResult found = search_product(*state, (SearchOptions){.most_operations = 1, .evaluations = 200});
  assert_int_equal(found.extent, EXTENT_FULL);
  assert_in_range(found.evaluations, 180, 200);
  found = search_product(*state, (SearchOptions){.most_operations = 1, .generations = 3, .population = 20});
  assert_int_equal(found.history.count, 3);
}

static void free_options(void *options) { loopgp_options_free(options); }
static void free_result(void *result) { loopgp_result_free(result); }

/* A run that rewrites nothing supplies the unit and the machine. */
static FunctionOutcome product_within(Arena *arena, Effort *effort) {
  Options *options = loopgp_options_new();
  arena_defer(arena, free_options, options);
  options->fitness.target = "avx2";
  options->fitness.threads = 4;
  options->search.evaluations = 1;
  Outcome *outcome = optimize_buffer(options, "in.c", PRODUCT, strlen(PRODUCT));
  arena_defer(arena, free_result, outcome);
  options->search.evaluations = 0;
  FunctionOutcome function = {outcome->functions.items[0].function};
  Job job = {.options = options, .outcome = outcome, .function = &function, .weight = 1e9, .effort = effort};
  verdicts_start(&job);
  LiftOptions lifting = {.defers_refining = true, .operations = NEW(arena, _Atomic int64_t)};
  optimize_with_parts(&job,
                      lift_function(arena, outcome->unit, function.function, &lifting).regions.items[0]);
  return function;
}

static void without_a_search_the_nest_is_threaded_as_written(void **state) {
  Effort effort = {.analysis = PLENTY};
  FunctionOutcome function = product_within(*state, &effort);
  assert_string_equal(function.regions.items[0].program, "L1");
  assert_int_equal(function.loops.items[0].verdict, VERDICT_PARALLEL);
  assert_non_null(strstr(function.loops.items[0].why.text, "the budget allowed no search"));
  assert_in_range(PLENTY - effort.analysis, 1000, 1000000);
  assert_int_equal(effort.search, 0);
}

static void without_analysis_the_nest_is_kept(void **state) {
  FunctionOutcome function = product_within(*state, &(Effort){.search = PLENTY});
  assert_int_equal(function.regions.count, 0);
  for (int k = 0; k < 3; k++) assert_int_equal(function.loops.items[k].why.reason, REASON_LIMIT);
}

static void nests_that_run_often_weigh_more_and_get_more(void **state) {
  const Region *step = lift_text(*state, "double a[900];\nvoid step(void);\n"
                                         "void run(int n) { while (n--) step(); }\n"
                                         "void step(void) { for (int i = 0; i < 900; i++) a[i] *= 2; }\n");
  Table counts = call_counts_guess(*state, step->unit);
  double often = region_weight(&counts, step), once = region_weight(&(Table){0}, step);
  assert_true(often > 10 * once);
  Effort file = effort_for_file();
  double claims = effort_claim(often) + effort_claim(once);
  int64_t heavy = effort_for_region(file, effort_claim(often), claims).search;
  int64_t light = effort_for_region(file, effort_claim(once), claims).search;
  assert_true(light > 0 && heavy > light && heavy + light <= file.search);
}

static void a_brief_nest_gets_a_shorter_search(void **state) {
  const Nest *nest = nest_from_region(*state, lift_text(*state, PRODUCT), &(Refusal){0});
  Effort all = effort_for_region(effort_for_file(), 1, 1);
  assert_int_equal(effort_for_search(all, 1e9, nest), all.search);
  assert_in_range(effort_for_search(all, 1e6, nest), all.search / 8, all.search / 2);
}

/* The verdict on the loop of `fill`, which makes `passes`, after `steps` nests that `main` repeats. */
static Reason reason_of_set_up(Arena *arena, int passes, int steps) {
  Text text = text_new(arena);
  text_format(&text,
              "double a[600][600], b[600][600], c[600][600];\n"
              "void fill(void) { for (int i = 0; i < 600; i++) for (int j = 0; j < 600; j++)\n"
              "  for (int k = 0; k < %d; k++) a[j][i] += 1.0 / (i + j + k + 1); }\n",
              passes);
  for (int s = 0; s < steps; s++)
    text_format(&text,
                "void step%d(void) { for (int i = 0; i < 600; i++) for (int j = 0; j < 600; j++)\n"
                "  for (int k = 0; k < 600; k++) c[i][j] += a[i][k] * b[j][k]; }\n",
                s);
  text_add(&text, "int more(void);\nint main(void) {\n  fill();\n  while (more()) {\n");
  for (int s = 0; s < steps; s++) text_format(&text, "    step%d();\n", s);
  text_add(&text, "  }\n  return 0;\n}\n");
  Options *options = loopgp_options_new();
  arena_defer(arena, free_options, options);
  options->fitness.target = "avx2";
  options->output.only_predicts = true;
  options->search.jobs = 1;
  Outcome *outcome = optimize_buffer(options, "in.c", text.bytes, text.length);
  arena_defer(arena, free_result, outcome);
  return outcome->functions.items[0].loops.items[0].why.reason;
}

static void only_a_large_program_leaves_its_set_up_alone(void **state) {
  assert_int_equal(reason_of_set_up(*state, 2, 8), REASON_COLD);
  assert_int_not_equal(reason_of_set_up(*state, 2, 1), REASON_COLD);
  const Region *library = lift_text(*state, PRODUCT);
  Table counts = call_counts_guess(*state, library->unit);
  assert_int_equal(region_recurrence(&counts, library), RUNS_UNSEEN);
}

static void the_heaviest_nest_is_no_set_up(void **state) {
  assert_int_not_equal(reason_of_set_up(*state, 600000, 8), REASON_COLD);
}

static Recurrence recurrence_under(Arena *arena, const char *callers) {
  const char *text = arena_format(arena,
                                  "double a[9];\nint more(void);\nvoid later(void (*)(void)), f(void);\n%s\n"
                                  "void f(void) { for (int i = 0; i < 9; i++) a[i] = i; }\n",
                                  callers);
  const Region *region = lift_text(arena, text);
  Table counts = call_counts_guess(arena, region->unit);
  return region_recurrence(&counts, region);
}

static void a_nest_runs_once_only_if_nothing_may_repeat_it(void **state) {
  const char *const repeaters[] = {
      "int main(void) { later(f); }",
      "void g(void) { f(); }\nint main(void) { later(g); }",
      "void exported(void) { f(); }\nint main(void) { f(); }",
      "void g(void) { f(); if (more()) g(); }\nint main(void) { g(); }",
      "void g(void);\nvoid h(void) { if (more()) g(); }\nvoid g(void) { f(), h(); }\nint main(void) { g(); }",
      "int main(void) { again: f(); if (more()) goto again; }"};
  for (int r = 0; r < COUNT_OF(repeaters); r++)
    assert_int_equal(recurrence_under(*state, repeaters[r]), RUNS_UNSEEN);
  const char *once = "void g(void) { f(); }\nint main(void) { if (more()) goto end; g(); end: f(); }";
  assert_int_equal(recurrence_under(*state, once), RUNS_ONCE);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(operations_of_isl_are_counted),
                                     ARENA_TEST(a_pair_of_accesses_that_repeats_is_solved_once),
                                     ARENA_TEST(pairs_differ_by_distance_and_by_side),
                                     ARENA_TEST(a_search_keeps_to_its_operations_on_any_number_of_threads),
                                     ARENA_TEST(a_size_that_is_given_is_not_rationed),
                                     ARENA_TEST(without_a_search_the_nest_is_threaded_as_written),
                                     ARENA_TEST(without_analysis_the_nest_is_kept),
                                     ARENA_TEST(nests_that_run_often_weigh_more_and_get_more),
                                     ARENA_TEST(loops_in_a_callee_earn_evaluations),
                                     ARENA_TEST(a_brief_nest_gets_a_shorter_search),
                                     ARENA_TEST(only_a_large_program_leaves_its_set_up_alone),
                                     ARENA_TEST(the_heaviest_nest_is_no_set_up),
                                     ARENA_TEST(a_nest_runs_once_only_if_nothing_may_repeat_it)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
