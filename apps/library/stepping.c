/* The part of include/loopgp.h that opens regions and walks through their states. */
#include "driver/driver.h"
#include "driver/state.h"
#include "gp/sample.h"

#include <math.h>
#include <string.h>

static void free_arena(void *arena) { arena_free(arena); }

static void add_subject(Outcome *outcome, const RegionOutcome *region) {
  const RegionDetails *details = region->details;
  Subject subject = subject_for(outcome->arena, outcome, details->original, region->loops,
                                strstr(region->program, "..") != NULL);
  subject.fitness = details->fitness;
  subject.emit = details->emit;
  subject.emit.runtime_header = outcome->options->output.runtime_header;
  subject.shown.line = source_position(outcome->source, region->span.begin).line;
  subject.shown.unit = region->cost_unit;
  subject.shown.cost_as_written = details->fitness->serial_cost ? region->serial_cost : region->cost_before;
  PUSH(outcome->arena, outcome->subjects, COPY(outcome->arena, Subject, &subject));
}

/* Without `bytes`, the file is read. */
static LoopgpResult *open_regions(const Options *given, const char *path, const char *bytes, size_t length) {
  Arena *arena = arena_new();
  Options *options = COPY(arena, Options, given);
  if (!options->search.apply) options->search.apply = "";
  options->output.keeps_details = options->output.only_predicts = true;
  Outcome *outcome =
      bytes ? optimize_buffer(options, path, bytes, length) : optimize_named_file(options, path, path);
  arena_defer(outcome->arena, free_arena, arena);
  for (int f = 0; f < outcome->functions.count; f++) {
    const FunctionOutcome *function = &outcome->functions.items[f];
    for (int r = 0; r < function->regions.count; r++)
      if (function->regions.items[r].details) add_subject(outcome, &function->regions.items[r]);
  }
  return outcome;
}

LoopgpResult *loopgp_open_file(const LoopgpOptions *options, const char *path) {
  return open_regions(options, path, NULL, 0);
}

LoopgpResult *loopgp_open_buffer(const LoopgpOptions *options, const char *path, const char *bytes,
                                 size_t length) {
  return open_regions(options, path, bytes ? bytes : "", length);
}

const LoopgpRegion *loopgp_result_region(const LoopgpResult *result, size_t index) {
  return index < (size_t)result->subjects.count ? &result->subjects.items[index]->shown : NULL;
}

LoopgpState *loopgp_region_start(const LoopgpRegion *region) {
  const Subject *subject = (const Subject *)region;
  LoopgpState *state = state_new(subject, (Route){subject->original});
  Cursor loops[MAX_NEST_LOOPS];
  nest_loops(subject->original, loops);
  state->place.cursor = loops[0];
  Bits sources = nest_at(subject->original, loops[0])->sources;
  Step anchor = step_anchor(nest_region(subject->original)->loops[bits_first(sources)]->number);
  state->route.program = (Program){COPY(state->arena, Step, &anchor), 1};
  return state;
}

void loopgp_state_free(LoopgpState *state) { state_release(state); }

static Attempt attempt_for(const LoopgpState *state, Arena *arena, Arena *scratch) {
  const Outcome *outcome = state->subject.outcome;
  Attempt attempt = search_attempt(&outcome->machine, outcome->options->search.operators);
  attempt.arena = arena;
  attempt.scratch = scratch;
  return attempt;
}

static Trail trail_copy(Arena *arena, Trail trail) {
  return (Trail){COPY_ARRAY(arena, Leg, trail.items, trail.count), trail.count, trail.count};
}

static void run_steps(LoopgpState *state, Program more) {
  Arena *arena = state->arena, *scratch = arena_new();
  Route *route = &state->route;
  Step *steps = NEW_ARRAY(arena, Step, route->program.count + more.count);
  Leg *legs = NEW_ARRAY(arena, Leg, route->count + more.count);
  for (int k = 0; k < route->program.count; k++) steps[k] = route->program.steps[k];
  for (int k = 0; k < route->count; k++) legs[k] = route->legs[k];
  route->program.steps = steps;
  route->legs = legs;
  for (int k = 0; k < more.count; k++) {
    Refusal why = {0};
    Attempt attempt = attempt_for(state, arena, scratch);
    attempt.why = &why;
    State before = state->place;
    if (!trail_apply(&state->trail, &attempt, more.steps[k], &state->place)) {
      state->refusal = state_refusal(state, step_print(arena, more.steps[k]), &why);
      break;
    }
    Step solved = {more.steps[k].op, attempt.arguments};
    if (step_transforms(solved)) legs[route->count++] = (Leg){before, solved, state->place.nest};
    /* Moves before an anchor lead nowhere. */
    while (step_is_anchor(solved) && route->program.count &&
           !step_transforms(steps[route->program.count - 1]))
      route->program.count--;
    steps[route->program.count++] = solved;
  }
  state->key = state->place.nest->hash;
  arena_free(scratch);
}

static void refuse_all(LoopgpState *state, const char *steps, const char *name, const char *reason) {
  LoopgpRefusal refusal = {arena_string(state->arena, steps), reason, name};
  state->refusal = COPY(state->arena, LoopgpRefusal, &refusal);
}

LoopgpState *loopgp_state_apply(LoopgpState *state, const char *steps) {
  if (state->is_candidate) return NULL;
  LoopgpState *next = state_new(&state->subject, state->route);
  next->parent = state_hold(state);
  next->place = state->place;
  next->trail = trail_copy(next->arena, state->trail);
  Program more;
  Diagnostics faults = {next->arena};
  if (program_parse(next->arena, steps, &more, &faults))
    run_steps(next, more);
  else
    refuse_all(next, steps, faults.list.items[0].name, faults.list.items[0].text);
  return next;
}

const LoopgpRefusal *loopgp_state_refusal(const LoopgpState *state) { return state->refusal; }

const LoopgpRegion *loopgp_state_region(const LoopgpState *state) { return &state->subject.shown; }

typedef struct {
  LoopgpState *state;
  Arena *scratch;
  Table nests; /* that the steps so far lead to */
  ShownSteps steps;
} Listing;

static void list_if_legal(Listing *listing, Step step) {
  LoopgpState *state = listing->state;
  Attempt attempt = attempt_for(state, listing->scratch, listing->scratch);
  Trail trail = trail_copy(listing->scratch, state->trail);
  State after = state->place;
  const Operator *op = operator_at(step.op);
  if (!trail_apply(&trail, &attempt, step, &after)) return;
  if (!op->is_move && table_get(&listing->nests, after.nest->hash)) return;
  table_put(listing->scratch, &listing->nests, after.nest->hash, listing);
  step.arguments = attempt.arguments;
  PUSH(state->arena, listing->steps, (LoopgpStep){step_print(state->arena, step), op->name, op->is_move});
}

static void find_steps(LoopgpState *state) {
  if (state->steps || state->is_candidate) return;
  Listing listing = {state, arena_new()};
  table_put(listing.scratch, &listing.nests, state->place.nest->hash, &listing);
  FOR_EACH_BIT (index, state->subject.outcome->options->search.operators) {
    const Operator *op = operator_at(index);
    /* One that lifts again goes before the earlier steps, so this nest's shape says nothing. */
    if (op->may_apply && !op->lifts_again && !op->may_apply(&state->place)) continue;
    list_if_legal(&listing, (Step){index});
    Choices choices = choices_at(state->place, index);
    for (int count = 1; count <= choices.most; count++)
      for (int k = 0; k < choices.value_count; k++) {
        Step step = {index, {count}};
        for (int a = 0; a < count; a++) step.arguments.values[a] = choices.values[k];
        list_if_legal(&listing, step);
      }
  }
  arena_free(listing.scratch);
  state->steps = COPY(state->arena, ShownSteps, &listing.steps);
}

static void find_cost(LoopgpState *state) {
  if (state->cost) return;
  const Fitness *fitness = state->subject.fitness;
  Arena *scratch = arena_new();
  double cost = state->is_as_written ? fitness->serial_cost(fitness, scratch, state->place.nest)
                                     : fitness_cost(fitness, scratch, state->route, NULL);
  arena_free(scratch);
  state->cost = COPY(state->arena, double, &cost);
}

/* What has been found never changes, so the caller may read it without the lock. */
static void find(LoopgpState *state, void (*finder)(LoopgpState *)) {
  pthread_mutex_lock(&state->lock);
  if (!state->has_expired) finder(state);
  pthread_mutex_unlock(&state->lock);
}

const char *loopgp_state_program(LoopgpState *state) {
  find(state, state_find_program);
  return state->program;
}

uint64_t loopgp_state_key(const LoopgpState *state) { return state->key; }

const LoopgpStep *loopgp_state_step(LoopgpState *state, size_t index) {
  find(state, find_steps);
  return state->steps && index < (size_t)state->steps->count ? &state->steps->items[index] : NULL;
}

const LoopgpNode *loopgp_state_node(LoopgpState *state, size_t index) {
  find(state, state_find_nodes);
  return index < (size_t)state->nodes.count ? &state->nodes.items[index] : NULL;
}

const LoopgpFeature *loopgp_state_feature(LoopgpState *state, size_t index) {
  find(state, state_find_features);
  return index < (size_t)state->features.count ? &state->features.items[index] : NULL;
}

double loopgp_state_cost(LoopgpState *state) {
  find(state, find_cost);
  return state->cost ? *state->cost : INFINITY;
}

const char *loopgp_state_text(LoopgpState *state, size_t *length, const LoopgpRefusal **why) {
  find(state, state_find_text);
  if (length) *length = state->length;
  if (why) *why = state->unwritable;
  return state->text;
}
