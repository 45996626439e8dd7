#include "gp/search.h"

#include "base/text.h"
#include "gp/compound.h"
#include "gp/population.h"
#include "gp/simplify.h"
#include "loopir/analysis/body.h"
#include "loopir/lift/lift.h"
#include "parser/parser.h"
#include "tests/support/unit.h"

#include <glob.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const SearchKind ENGINES[] = {SEARCH_GP, SEARCH_GE, SEARCH_GA, SEARCH_RANDOM};

static const char ARRAYS[] = "double a[600][600], b[600][600], c[600][600], d[600][600];\n";
static const char TWO_PRODUCTS[] = "for (int i = 0; i < 600; i++) for (int j = 0; j < 600; j++) {\n"
                                   "  c[i][j] = 0;\n"
                                   "  for (int k = 0; k < 600; k++) c[i][j] += a[i][k] * b[k][j];\n"
                                   "}\n"
                                   "for (int i = 0; i < 600; i++) for (int j = 0; j < 600; j++)\n"
                                   "  for (int k = 0; k < 600; k++) d[i][j] += c[i][k] * a[k][j];\n";
/* In steps, 100 * 2 as written, and 100 + (1 + 10) once the independent statement has a loop of its own. */
static const char HALF_SERIAL[] =
    "for (int i = 1; i < 600; i++) { a[0][i] += a[0][i - 1]; b[0][i] = c[0][i]; }\n";

/* The last region of a function with this body. */
static const Nest *nest_of(Arena *arena, const char *body) {
  const char *text = arena_format(arena, "%svoid pause(void);\nvoid f(void) {\n%s}\n", ARRAYS, body);
  const Unit *unit = parse_unit(arena, source_new(arena, "in.c", text, strlen(text)), (CompileFlags){0},
                                &(Diagnostics){arena});
  assert_non_null(unit);
  Lifted lifted = lift_function(arena, unit, unit->functions[0], NEW(arena, LiftOptions));
  assert_true(lifted.regions.count > 0);
  const Nest *nest = nest_from_region(arena, lifted.regions.items[lifted.regions.count - 1], &(Refusal){0});
  assert_non_null(nest);
  return nest;
}

static const Machine *machine_named(Arena *arena, const char *name) {
  Machine *machine = NEW(arena, Machine);
  assert_true(machine_load(arena, name, machine, &(Diagnostics){arena}));
  return machine;
}

static SearchOptions options_for(Arena *arena, SearchKind kind, int evaluations) {
  return (SearchOptions){.kind = kind,
                         .seed = 1,
                         .evaluations = evaluations,
                         .jobs = 1,
                         .machine = machine_named(arena, "avx2")};
}

static SearchResult search_cycles(Arena *arena, const Nest *nest, const SearchOptions *options) {
  return search(arena, nest, machine_fitness(arena, options->machine), options);
}

/* All that a search tells, with loop numbers lowered by `offset`. */
static const char *account_of(Arena *arena, SearchResult result, int offset) {
  Text text = text_new(arena);
  for (int i = 0; i < result.best.count; i++) {
    Program program = result.best.items[i].program;
    for (int k = 0; k < program.count; k++) {
      Step step = program.steps[k];
      text_format(
          &text, "%s ",
          step_print(arena, step_is_anchor(step) ? step_anchor(step.arguments.values[0] - offset) : step));
    }
    text_format(&text, "= %a\n", result.best.items[i].cost);
  }
  for (const Generation *row = result.history.items; row < result.history.items + result.history.count; row++)
    text_format(&text, "%d %a %a %d\n", (int)row->evaluations, row->best_cost, row->mean_cost,
                row->distinct_nests);
  text_format(&text, "%d", (int)result.evaluations);
  return text.bytes;
}

static const Nest *replayed(Arena *arena, const Nest *nest, Program program, const char *target,
                            StepOutcome *outcomes) {
  Attempt attempt = search_attempt(machine_named(arena, target), bits_below(operator_count()));
  attempt.arena = attempt.scratch = arena;
  return program_run(attempt, program, nest, outcomes);
}

static void every_engine_finds_the_optimum_of_a_small_nest(void **state) {
  Arena *arena = *state;
  const Nest *nest = nest_of(arena, HALF_SERIAL);
  for (SearchKind kind = SEARCH_GP; kind <= SEARCH_EXHAUSTIVE; kind++) {
    SearchOptions options = options_for(arena, kind, 0);
    options.operators = bit(operator_find("Distribute", 10)) | bit(operator_find("Fusion", 6));
    SearchResult result = search(arena, nest, steps_fitness(arena, 100, 10), &options);
    assert_true(result.cost_before == 200 && result.best.items[0].cost == 111);
    assert_string_equal(program_print(arena, result.best.items[0].program), "L1 Distribute");
    assert_int_equal(result.is_complete, kind == SEARCH_EXHAUSTIVE);
    assert_true(result.evaluations <= 4);
  }
}

static void results_depend_neither_on_jobs_nor_on_the_place_in_the_file(void **state) {
  Arena *arena = *state;
  const Nest *nest = nest_of(arena, TWO_PRODUCTS);
  const Nest *moved = nest_of(arena, arena_format(arena, "%s pause();\n\n   %s", HALF_SERIAL, TWO_PRODUCTS));
  for (int i = 0; i < COUNT_OF(ENGINES); i++) {
    SearchOptions options = options_for(arena, ENGINES[i], 500);
    options.population = 48;
    const char *expected = account_of(arena, search_cycles(arena, nest, &options), 0);
    options.jobs = 5;
    assert_string_equal(account_of(arena, search_cycles(arena, moved, &options), 1), expected);
    options.seed++;
    assert_string_not_equal(account_of(arena, search_cycles(arena, nest, &options), 0), expected);
  }
}

static int transformations_that_apply(const StepOutcome *outcomes, int count) {
  int length = 0;
  for (int i = 0; i < count; i++)
    length += outcomes[i].status == STEP_APPLIED && step_transforms(outcomes[i].solved);
  return length;
}

static double score_of(Arena *arena, const Fitness *fitness, const Nest *nest, int length) {
  return fitness->cost(fitness, arena, nest, NULL) * (1 + fitness->length_penalty * length) *
         price_of_lines(fitness_line_price(fitness, nest), fitness_lines(fitness, arena, nest));
}

static void assert_no_step_can_go(Arena *arena, const Nest *nest, const Fitness *fitness, Candidate winner) {
  int count = winner.program.count;
  StepOutcome *outcomes = NEW_ARRAY(arena, StepOutcome, count);
  replayed(arena, nest, winner.program, "avx2", outcomes);
  double score = score_of(arena, fitness, winner.nest, transformations_that_apply(outcomes, count));
  for (int dropped = 0; dropped < count; dropped++) {
    Step *steps = NEW_ARRAY(arena, Step, count);
    for (int i = 0; i < count - 1; i++) steps[i] = winner.program.steps[i + (i >= dropped)];
    const Nest *shorter = replayed(arena, nest, (Program){steps, count - 1}, "avx2", outcomes);
    assert_true(score_of(arena, fitness, shorter, transformations_that_apply(outcomes, count - 1)) > score);
  }
}

static void winners_are_minimal_and_replay_on_any_target(void **state) {
  Arena *arena = *state;
  const Nest *nest = nest_of(arena, TWO_PRODUCTS);
  for (int i = 0; i < COUNT_OF(ENGINES); i++) {
    SearchOptions options = options_for(arena, ENGINES[i], 600);
    const Fitness *fitness = machine_fitness(arena, options.machine);
    SearchResult result = search(arena, nest, fitness, &options);
    assert_true(result.best.items[0].cost < result.cost_before / 2);
    assert_in_range(result.evaluations, 500, 600);
    for (const Candidate *candidate = result.best.items; candidate < result.best.items + result.best.count;
         candidate++) {
      assert_true(step_is_anchor(candidate->program.steps[0]));
      assert_int_equal(replayed(arena, nest, candidate->program, "avx512", NULL)->hash,
                       candidate->nest->hash);
      assert_no_step_can_go(arena, nest, fitness, *candidate);
    }
  }
}

static void evolution_beats_random_search_at_equal_evaluations(void **state) {
  Arena *arena = *state;
  const Nest *nest = nest_of(arena, TWO_PRODUCTS);
  double total[SEARCH_RANDOM + 1] = {0};
  for (uint64_t seed = 1; seed <= 6; seed++) {
    SearchOptions options = options_for(arena, seed % 2 ? SEARCH_GP : SEARCH_RANDOM, 2000);
    options.seed = seed;
    total[options.kind] += search_cycles(arena, nest, &options).best.items[0].cost;
  }
  assert_true(total[SEARCH_GP] < 0.9 * total[SEARCH_RANDOM]);
}

/* Any change to the nest costs `*data` in the place of 100, and adds one line. */
static double changed_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  (void)scratch, (void)plan;
  return nest_is_as_lifted(nest) ? 100 : *(const double *)self->data;
}

static int changed_lines(const Fitness *self, Arena *scratch, const Nest *nest) {
  (void)self, (void)scratch;
  return nest_is_as_lifted(nest) ? 10 : 11;
}

static void of_two_programs_with_alike_costs_the_plainer_wins(void **state) {
  const Nest *nest = nest_of(*state, TWO_PRODUCTS);
  SearchOptions options = options_for(*state, SEARCH_GP, 50);
  double cost = 97.5;
  Fitness fitness = {"changed", "cycles", changed_cost, .data = &cost, .lines = changed_lines};
  assert_int_equal(search(*state, nest, &fitness, &options).best.items[0].program.count, 0);
  cost = 96.5;
  assert_true(search(*state, nest, &fitness, &options).best.items[0].cost == 96.5);
  cost = 97.5;
  fitness.lines = NULL;
  assert_true(search(*state, nest, &fitness, &options).best.items[0].cost == 97.5);
}

enum { MOST_CALLS = 4096 };

typedef struct {
  atomic_int count;
  uint64_t nests[MOST_CALLS];
} Calls;

/* Only the empty program is usable. */
static double counted_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  (void)scratch, (void)plan;
  Calls *calls = self->data;
  int call = atomic_fetch_add(&calls->count, 1);
  calls->nests[call % MOST_CALLS] = nest->hash;
  return !call ? 1 : nest->hash % 2 ? INFINITY : NAN;
}

static void each_nest_is_scored_once_and_unusable_ones_never_win(void **state) {
  Arena *arena = *state;
  Calls *calls = NEW(arena, Calls);
  Fitness fitness = {"counted", "calls", counted_cost, .data = calls};
  SearchOptions options = options_for(arena, SEARCH_GP, 700);
  options.jobs = 3;
  options.keep = 1;
  options.selection = SELECTION_ROULETTE;
  SearchResult result = search(arena, nest_of(arena, TWO_PRODUCTS), &fitness, &options);
  assert_int_equal(result.best.items[0].program.count, 0);
  Table seen = {0};
  for (int i = 0; i < calls->count; i++) table_put(arena, &seen, calls->nests[i], calls);
  assert_int_equal(seen.count, calls->count);
  assert_int_equal(result.evaluations, calls->count);
}

static bool stop_after(void *context, int generation, double best_cost) {
  (void)best_cost;
  return generation < *(const int *)context;
}

static bool note_first_generation(void *context, int generation, double best_cost) {
  (void)best_cost;
  if (!*(int *)context) *(int *)context = generation;
  return true;
}

static const char *only_file_in(Arena *arena, const char *folder) {
  glob_t found;
  assert_int_equal(glob(arena_format(arena, "%s/*", folder), 0, NULL, &found), 0);
  assert_int_equal(found.gl_pathc, 1);
  const char *path = arena_string(arena, found.gl_pathv[0]);
  globfree(&found);
  return path;
}

static void a_search_resumes_to_the_same_result(void **state) {
  Arena *arena = *state;
  const Nest *nest = nest_of(arena, TWO_PRODUCTS);
  char folder[] = "/tmp/loopgp-test-XXXXXX";
  assert_non_null(mkdtemp(folder));
  for (int i = 0; i < COUNT_OF(ENGINES); i++) {
    SearchOptions options = options_for(arena, ENGINES[i], 400);
    const char *expected = account_of(arena, search_cycles(arena, nest, &options), 0);
    int generation = 7;
    options.checkpoints = folder;
    options.progress = stop_after;
    options.progress_context = &generation;
    assert_int_equal(search_cycles(arena, nest, &options).history.count, 7);
    generation = 0;
    options.progress = note_first_generation;
    assert_string_equal(account_of(arena, search_cycles(arena, nest, &options), 0), expected);
    assert_int_equal(generation, 8);

    assert_int_equal(truncate(only_file_in(arena, folder), 1000), 0);
    SearchResult afresh = search_cycles(arena, nest, &options);
    assert_non_null(strstr(afresh.checkpoint_problem, "damaged"));
    assert_string_equal(account_of(arena, afresh, 0), expected);
    assert_int_equal(remove(only_file_in(arena, folder)), 0);
  }
  assert_int_equal(remove(folder), 0);
}

static Space *space_of(Arena *arena, const char *body) {
  SearchOptions options = options_for(arena, SEARCH_GP, 0);
  options.operators = bits_below(operator_count());
  return space_new(arena, nest_of(arena, body), machine_fitness(arena, options.machine), &options);
}

static Program parsed(Arena *arena, const char *text) {
  Program program;
  assert_true(program_parse(arena, text, &program, &(Diagnostics){arena}));
  return program;
}

/* The links of `program`, after `prefix` has changed the nest under them. */
static const char *followed(Arena *arena, const char *prefix, const char *program, Match match) {
  Worker *worker = space_of(arena, TWO_PRODUCTS)->workers;
  ChainBuilder drafts[2];
  for (int i = 0; i < 2; i++) {
    chain_begin(&drafts[i], worker);
    chain_run(&drafts[i], parsed(arena, i ? program : prefix));
  }
  chain_follow_all(&drafts[0], chain_built(&drafts[1]), 0, drafts[1].count, match);
  return program_print(arena, chain_program(arena, worker, chain_built(&drafts[0])));
}

static void steps_find_their_loops_after_an_earlier_edit(void **state) {
  assert_string_equal(followed(*state, "L4 Interchange", "L4 Jam(4)", MATCH_SOURCE),
                      "L4 Interchange L4 Jam(4)");
  assert_string_equal(followed(*state, "L4 Interchange", "L4 Jam(4)", MATCH_LEVEL), "L4 Interchange Jam(4)");
  assert_string_equal(followed(*state, "L4 Tile(8,8,8)", "L5 Jam(4)", MATCH_SOURCE),
                      "L4 Tile(8,8,8) L6 Down Down Jam(4)");
  assert_string_equal(followed(*state, "L1 Distribute", "L4 Jam(4)", MATCH_LEVEL), "L1 Distribute L4 Jam(4)");
}

static void idle_steps_and_detours_leave_no_link(void **state) {
  assert_string_equal(
      followed(*state, "", "L4 Interchange Interchange Up Down Distribute Jam(2) L9 Jam(4)", MATCH_SOURCE),
      "L5 Jam(2)");
}

static double cost_unless_goal(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  (void)scratch, (void)plan;
  return nest->hash == ((const Nest *)self->data)->hash ? 1 : 2;
}

/* Under a fitness that accepts no other nest than the program's own. */
static const char *shortened(Arena *arena, const char *text) {
  Space *space = space_of(arena, TWO_PRODUCTS);
  const Nest *goal = replayed(arena, space->original, parsed(arena, text), "avx2", NULL);
  space->fitness = &(Fitness){"goal", "misses", cost_unless_goal, .data = (void *)goal};
  return program_print(arena, simplify_thoroughly(arena, space, parsed(arena, text)));
}

static void a_winner_takes_the_short_way_to_its_nest(void **state) {
  assert_string_equal(shortened(*state, "L4 Interchange(1)"), "L4 Interchange");
  assert_string_equal(shortened(*state, "L4 Interchange L4 Interchange L5 Interchange"), "L4 Interchange(2)");
  assert_string_equal(shortened(*state, "L4 Tile(8,8,8) Down Down Down Jam(4)"), "L4 Jam(4) Tile(8,8,8)");
  assert_string_equal(shortened(*state, "L1 Jam(2) L4 Jam(4) L1 Tile(8,8)"), "L4 Jam(4) L1 Jam(2) Tile(8,8)");
}

static void scheduling_is_paid_for_once(void **state) {
  Arena *arena = *state;
  Space *space = space_of(arena, TWO_PRODUCTS);
  ChainBuilder builder;
  chain_begin(&builder, space->workers);
  builder.budget = BUDGET_ONE;
  chain_run(&builder, parsed(arena, "L1 Schedule"));
  assert_int_equal(builder.count, 1);
  space_add_analysis(space, builder.analysis);
  assert_int_equal(space->analysis_effort, analysis_effort(space->original->body));

  chain_begin(&builder, space->workers);
  builder.budget = BUDGET_NONE;
  chain_run(&builder, parsed(arena, "L4 Interchange Schedule L1 Interchange Schedule"));
  assert_string_equal(program_print(arena, chain_program(arena, space->workers, chain_built(&builder))),
                      "L4 Interchange L1 Interchange Schedule");
}

static void note_schedule(void *has_scheduled, Program program, double cost) {
  (void)cost;
  for (int i = 0; i < program.count; i++)
    *(bool *)has_scheduled |= program.steps[i].op == operator_find("Schedule", strlen("Schedule"));
}

static void schedule_is_tried_only_where_it_is_named(void **state) {
  for (int is_named = 0; is_named < 2; is_named++) {
    bool has_scheduled = false;
    SearchOptions options = options_for(*state, SEARCH_GP, 100);
    options.operators = bit(operator_find("Schedule", strlen("Schedule")));
    options.names_operators = is_named;
    options.observe = note_schedule;
    options.progress_context = &has_scheduled;
    search_cycles(*state, nest_of(*state, TWO_PRODUCTS), &options);
    assert_int_equal(has_scheduled, is_named);
  }
}

static uint64_t order_after(Arena *arena, Space *space, const char *program) {
  ChainBuilder builder;
  chain_begin(&builder, space->workers);
  chain_run(&builder, parsed(arena, program));
  return site_loop_order(space->original, builder.state.nest, ~(Bits)0);
}

static void the_tilings_of_one_kernel_leave_room_for_others(void **state) {
  static const char *const PROGRAMS[] = {"L4 Jam(4)", "L4 Jam(8) Tile(64)", "L4 Jam(8) Tile(64,64)",
                                         "L5 Jam(4)", "L4 Jam(4) L5 Interchange"};
  Space *space = space_of(*state, TWO_PRODUCTS);
  Individual candidates[COUNT_OF(PROGRAMS)];
  for (int i = 0; i < COUNT_OF(PROGRAMS); i++)
    candidates[i] = (Individual){.nest = i, .order = order_after(*state, space, PROGRAMS[i]), .cost = 1 + i};
  Population population = population_of(*state, candidates, COUNT_OF(candidates),
                                        &(Survival){.capacity = 5, .per_order = 1, .per_kernels = 2});
  assert_int_equal(population.count, 4);
  for (int i = 0; i < 4; i++) assert_int_equal(population.members[i].nest, i + (i > 1));
}

/* The programs that a mutation makes of one, under several seeds, a line each. */
static const char *mutants_of(Arena *arena, Space *space, const char *program,
                              bool (*mutation)(ChainBuilder *, Chain)) {
  ChainBuilder parent, child;
  chain_begin(&parent, space->workers);
  chain_run(&parent, parsed(arena, program));
  Text text = text_new(arena);
  for (uint64_t seed = 0; seed < 40; seed++) {
    random_seed(space->workers->random, hash_mix(0, seed));
    chain_begin(&child, space->workers);
    if (!mutation(&child, chain_built(&parent))) continue;
    for (int i = 0; i < child.count; i++) text_format(&text, " %s", step_print(arena, child.links[i].step));
    text_add(&text, "\n");
  }
  return text.bytes;
}

static void one_mutation_gives_a_packed_register_tile(void **state) {
  Space *space = space_of(*state, "for (int i = 0; i < 600; i++) for (int k = 0; k < 600; k++)\n"
                                  "  for (int j = 0; j < 600; j++) c[i][j] += a[i][k] * b[k][j];\n");
  const char *mutants = mutants_of(*state, space, "L1 Jam(5) Tile(7)", mutate_register_tile);
  assert_non_null(strstr(mutants, " Interchange Jam(8) Jam(6) Pack Tile"));
  assert_null(strstr(mutants, "Jam(5)"));
  assert_null(strstr(mutants, "Tile(7)"));
}

static void one_mutation_turns_a_loop_and_fuses_it(void **state) {
  Space *space =
      space_of(*state, "for (int i = 0; i < 600; i++) for (int j = 0; j < 600; j++) a[i][j] = b[i][j];\n"
                       "for (int j = 0; j < 600; j++) for (int i = 0; i < 600; i++) c[i][j] = a[i][j];\n");
  assert_non_null(
      strstr(mutants_of(*state, space, "L1 Tile(7)", mutate_fusion), " Interchange Fusion Fusion Tile(7)\n"));
}

static void engines_spend_the_budget_that_they_are_given(void **state) {
  Arena *arena = *state;
  const Nest *nest = nest_of(
      arena, "for (int i = 0; i < 600; i++) for (int j = 0; j < 600; j++) a[0][i] += b[i][j] * c[0][j];\n");
  for (SearchKind kind = SEARCH_GE; kind <= SEARCH_RANDOM; kind++) {
    SearchOptions options = options_for(arena, kind, 300);
    for (; options.seed <= 4; options.seed++)
      assert_int_equal(search_cycles(arena, nest, &options).evaluations, 300);
  }
}

static void survivors_are_distinct_and_no_loop_order_takes_over(void **state) {
  Individual candidates[] = {{.nest = 1, .order = 7, .cost = 50},
                             {.nest = 2, .order = 7, .cost = 10},
                             {.nest = 2, .order = 7, .cost = 10},
                             {.nest = 3, .order = 7, .cost = 20},
                             {.nest = 4, .order = 8, .cost = 110}};
  Population population =
      population_of(*state, candidates, COUNT_OF(candidates), &(Survival){.capacity = 4, .per_order = 2});
  assert_int_equal(population.count, 3);
  for (int i = 0; i < 3; i++) assert_int_equal(population.members[i].nest, 2 + i);

  /* The shares of the wheel are 100, 90 and 0; a tournament of two picks the best with a chance of 5/9. */
  gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
  int wins[2][3] = {0};
  for (int i = 0; i < 20000; i++) {
    SearchOptions options = {.selection = i % 2 ? SELECTION_ROULETTE : SELECTION_TOURNAMENT, .tournament = 2};
    wins[options.selection][population_select(&population, &options, random) - population.members]++;
  }
  gsl_rng_free(random);
  assert_in_range(wins[SELECTION_ROULETTE][0], 5060, 5460);
  assert_int_equal(wins[SELECTION_ROULETTE][2], 0);
  assert_in_range(wins[SELECTION_TOURNAMENT][0], 5350, 5750);
}

int main(void) {
  const struct CMUnitTest tests[] = {ARENA_TEST(every_engine_finds_the_optimum_of_a_small_nest),
                                     ARENA_TEST(results_depend_neither_on_jobs_nor_on_the_place_in_the_file),
                                     ARENA_TEST(winners_are_minimal_and_replay_on_any_target),
                                     ARENA_TEST(evolution_beats_random_search_at_equal_evaluations),
                                     ARENA_TEST(of_two_programs_with_alike_costs_the_plainer_wins),
                                     ARENA_TEST(each_nest_is_scored_once_and_unusable_ones_never_win),
                                     ARENA_TEST(a_search_resumes_to_the_same_result),
                                     ARENA_TEST(steps_find_their_loops_after_an_earlier_edit),
                                     ARENA_TEST(idle_steps_and_detours_leave_no_link),
                                     ARENA_TEST(a_winner_takes_the_short_way_to_its_nest),
                                     ARENA_TEST(scheduling_is_paid_for_once),
                                     ARENA_TEST(one_mutation_gives_a_packed_register_tile),
                                     ARENA_TEST(one_mutation_turns_a_loop_and_fuses_it),
                                     ARENA_TEST(schedule_is_tried_only_where_it_is_named),
                                     ARENA_TEST(the_tilings_of_one_kernel_leave_room_for_others),
                                     ARENA_TEST(engines_spend_the_budget_that_they_are_given),
                                     ARENA_TEST(survivors_are_distinct_and_no_loop_order_takes_over)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
