#include "gp/search.h"

#include "gp/run.h"
#include "gp/scored.h"
#include "gp/simplify.h"

Attempt search_attempt(const Machine *machine, Bits operators) {
  Attempt attempt = {.allowed = operators,
                     .vector_bytes = machine->vector_bytes,
                     .vector_registers = machine->vector_registers,
                     .cache_bytes = machine->caches[0].bytes};
  for (const Cache *cache = machine->caches; cache < machine->caches + CACHE_LEVELS; cache++)
    if (!cache->is_shared && cache->bytes > attempt.cache_bytes) attempt.cache_bytes = cache->bytes;
  return attempt;
}

static void breed_nothing(const void *context, int index, ChainBuilder *builder, Individual *child) {
  (void)context, (void)index, (void)builder, (void)child;
}

/* The empty program is the one to beat. Returns its cost. */
static double enter_original(Run *run) {
  Individual empty;
  breed_children(run->space, &empty, 1, breed_nothing, NULL);
  run_admit(run, run->living, &empty, 1);
  for (int i = 0; i < run->deme_count; i++) run->demes[i].best = run->hall.members[0];
  return empty.cost;
}

/* The nest comes from running the printed program as --apply would, with every operator allowed. */
static Candidate candidate_of(Arena *arena, Space *space, Program program) {
  Attempt attempt = space->attempt;
  attempt.arena = arena;
  attempt.scratch = space->workers->young;
  attempt.allowed = bits_below(operator_count());
  const Nest *nest = program_run(attempt, program, space->original, NULL);
  ChainBuilder builder;
  chain_begin(&builder, space->workers);
  chain_run(&builder, program);
  return (Candidate){program, nest, chain_cost(&builder), chain_lines(&builder)};
}

static double score_of(const Space *space, const Candidate *candidate) {
  int length = 0;
  for (int i = 0; i < candidate->program.count; i++) length += step_transforms(candidate->program.steps[i]);
  return space_score(space, candidate->cost, candidate->lines, length);
}

static void add_candidate(Arena *arena, const Space *space, SearchResult *result, Candidate candidate) {
  for (int i = 0; i < result->best.count; i++)
    if (result->best.items[i].nest->hash == candidate.nest->hash) return;
  PUSH(arena, result->best, candidate);
  Candidate *items = result->best.items;
  for (int i = result->best.count - 1; i && score_of(space, &candidate) < score_of(space, &items[i - 1]);
       i--) {
    items[i] = items[i - 1];
    items[i - 1] = candidate;
  }
}

/* Of the programs whose cost is alike to the leader's, the one with the fewest lines. */
static Candidate plainest(Arena *arena, Space *space, const SearchResult *ranked) {
  Candidate best = ranked->best.items[0];
  double most_cost = ALIKE_COSTS * best.cost;
  for (int i = 0; i < ranked->best.count && space->fitness->lines; i++) {
    const Candidate *rival = &ranked->best.items[i];
    if (rival->cost > most_cost) continue;
    Candidate plain = candidate_of(arena, space, simplify_within(arena, space, rival->program, most_cost));
    if (plain.lines < best.lines) best = plain;
    space_end_generation(space);
  }
  return best;
}

static void put_first(Arena *arena, const SearchResult *ranked, Candidate first, SearchResult *result) {
  PUSH(arena, result->best, first);
  for (int i = 0; i < ranked->best.count && result->best.count < ranked->best.count; i++)
    if (ranked->best.items[i].nest->hash != first.nest->hash)
      PUSH(arena, result->best, ranked->best.items[i]);
}

static void add_winners(Arena *arena, const Run *run, SearchResult *result) {
  Space *space = run->space;
  SearchResult simplified = {0};
  for (int i = 0; i < run->hall.count; i++) {
    Program program = simplify(arena, space, run->hall.members[i].chain);
    add_candidate(arena, space, &simplified, candidate_of(arena, space, program));
    space_end_generation(space);
  }
  Program winner = simplify_thoroughly(arena, space, plainest(arena, space, &simplified).program);
  put_first(arena, &simplified, candidate_of(arena, space, winner), result);
}

SearchResult search(Arena *arena, const Nest *original, const Fitness *fitness,
                    const SearchOptions *options) {
  Arena *own = arena_new();
  Run run = {.living = arena_new(), .spare = arena_new()};
  run_plan(&run, own, original, fitness, options);
  run.space = space_new(own, original, fitness, &run.options);
  run.space->is_frugal = run.extent != EXTENT_FULL;
  Objectives objectives = options->objectives;
  if (options->kind == SEARCH_NSGA && !objectives.count)
    objectives = (Objectives){{{"cost", fitness->unit}}, 1};
  if (options->keeps_scored || objectives.count) run.space->log = scored_log_new(own, objectives);
  SearchResult result = {.cost_before = enter_original(&run)};
  if (options->start_count && options->kind != SEARCH_EXHAUSTIVE) result.starts_taken = run_start(&run);
  if (run.space->log) run.space->log->history = &run.history.count;
  if (options->kind == SEARCH_EXHAUSTIVE)
    result.is_complete = run_exhaust(&run);
  else if (run_evolve(&run) && options->kind == SEARCH_GP)
    run_polish(&run);
  result.evaluations = run.space->scored.count;
  result.extent = run.extent;
  result.ties_arguments = run.ties_arguments;
  result.operations = run_operations(&run);
  add_winners(arena, &run, &result);
  if (objectives.count && !fitness->is_slow) scored_shorten_front(run.space);
  for (int i = 0; i < run.history.count; i++) PUSH(arena, result.history, run.history.items[i]);
  if (run.space->log) result.scored = scored_copy(arena, run.space->log);
  if (run.checkpoint_problem) result.checkpoint_problem = arena_string(arena, run.checkpoint_problem);
  arena_free(run.living);
  arena_free(run.spare);
  arena_free(own);
  return result;
}

const char *search_kind_name(int index) {
  static const char *const NAMES[] = {[SEARCH_GP] = "gp",
                                      [SEARCH_GE] = "ge",
                                      [SEARCH_GA] = "ga",
                                      [SEARCH_RANDOM] = "random",
                                      [SEARCH_EXHAUSTIVE] = "exhaustive",
                                      [SEARCH_NSGA] = "nsga2"};
  return index < COUNT_OF(NAMES) ? NAMES[index] : NULL;
}
