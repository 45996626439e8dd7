#include "driver/simulate.h"

#include "driver/replay.h"
#include "driver/settings.h"
#include "loopir/analysis/exact.h"

Scenario driver_scenario(Arena *arena, Outcome *outcome, const Region *region) {
  const Options *options = outcome->options;
  Scenario scenario = {region, &outcome->machine, .seed = (uint64_t)options->search.seed,
                       options->simulation.data_directory};
  /* The file was parsed with these, so finding them again cannot fail. */
  driver_flags(arena, options, outcome->source->path, &scenario.flags, &(Diagnostics){arena});
  return scenario;
}

/* The work on one region. */
typedef struct {
  Outcome *outcome;
  Simulator *simulator;
  SimulatedRegion *result;
  Execution before;
  const Executable *rewritten;
} Comparison;

static Position place_of(const Comparison *c, Span where) {
  const RegionOutcome *region = c->result->region;
  const Region *lifted = region->details->region;
  if (lifted->unit != c->outcome->unit) return source_position(c->outcome->source, region->span.begin);
  return source_position(c->outcome->source,
                         (span_exists(where) ? where : lifted->loops[0]->node->where).begin);
}

static bool give_up(const Comparison *c, const char *subject, Span where, const char *text) {
  Outcome *outcome = c->outcome;
  c->result->refusal = arena_format(outcome->arena, "%s cannot be simulated: %s", subject, text);
  diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path, place_of(c, where),
           reason_name(REASON_NOT_SIMULATED), "%s", c->result->refusal);
  return false;
}

static bool run_original(Comparison *c) {
  Simulator *simulator = c->simulator;
  const Executable *original = simulator_load_original(simulator, &c->before.why);
  if (original) c->before = simulator_run(simulator->arena, simulator, original, 1);
  c->result->before = c->before.counts;
  return !c->before.why.text || give_up(c, "the nest", c->before.why.where, c->before.why.text);
}

/* A region that stays is shown beside the best program that was found for it. */
static bool load_rewrite(Comparison *c) {
  const RegionOutcome *region = c->result->region;
  const RegionDetails *details = region->details;
  Arena *arena = c->simulator->arena;
  Rewrite rewrite = region->rewrite;
  Refusal why = {0};
  c->result->program = region->is_rewritten
                           ? region->program
                           : script_print(c->outcome->arena, details->program, region->loops, false);
  if (region->is_rewritten ||
      (nest_check_exactly(arena, details->winner, &details->plan, &why) &&
       emit_rewrite(arena, details->winner, &details->plan, "", &(EmitOptions){0}, &rewrite, &why)))
    c->rewritten = simulator_load_rewrite(c->simulator, &rewrite, &why);
  return c->rewritten || give_up(c, "the rewrite", (Span){0}, why.text);
}

static void note_objects(const Comparison *c, Memory *after) {
  Memory *before = c->before.memory;
  for (int k = 0; k < before->usage.count; k++) {
    const Object *object = before->world->objects.items[k];
    Usage usage = before->usage.items[k];
    if (!object->type || usage.touched.first == usage.touched.end || object->name[0] == '(') continue;
    SimulatedObject entry = {arena_string(c->outcome->arena, object->name),
                             !object->is_variable,
                             usage,
                             !object->is_dead && usage.written.first != usage.written.end,
                             memory_digest(before, object, usage.written),
                             memory_digest(after, object, usage.written)};
    PUSH(c->outcome->arena, c->result->objects, entry);
  }
}

static void compare(const Comparison *c, const Execution *after) {
  Arena *arena = c->outcome->arena;
  SimulatedRegion *result = c->result;
  uint64_t address = result->difference ? 0 : memory_first_difference(c->before.memory, after->memory);
  if (address) result->difference = arena_string(arena, world_describe(arena, c->simulator->world, address));
  if (after->race && !result->race) result->race = arena_string(arena, after->race);
}

/* `point` is NULL for the main run. */
static bool run_rewrite(const Comparison *c, SweepPoint *point) {
  Arena *scratch = arena_new();
  Execution after =
      simulator_run(scratch, c->simulator, c->rewritten, point ? point->cores : c->outcome->machine.cores);
  bool has_ended = !after.why.text || give_up(c, "the rewrite", (Span){0}, after.why.text);
  if (has_ended) compare(c, &after);
  *(point ? &point->counts : &c->result->after) = after.counts;
  if (has_ended && !point) {
    c->result->falls_back = after.falls_back;
    note_objects(c, after.memory);
  }
  arena_free(scratch);
  return has_ended;
}

static void sweep(const Comparison *c) {
  int most = (int)c->outcome->options->simulation.sweep;
  for (int cores = 1; most && cores < 2 * most; cores *= 2) {
    SweepPoint point = {cores < most ? cores : most};
    if (!run_rewrite(c, &point)) return;
    PUSH(c->outcome->arena, c->result->sweep, point);
  }
}

/* Under --reassociate, other last bits are what the user allowed. */
static void complain(const Comparison *c) {
  Outcome *outcome = c->outcome;
  const SimulatedRegion *result = c->result;
  bool must_agree = !outcome->options->freedom.reassociate;
  if (result->race)
    diagnose(&outcome->diagnostics, SEVERITY_ERROR, outcome->source->path, place_of(c, (Span){0}), "race",
             "the rewrite has a race: %s", result->race);
  if (result->difference)
    diagnose(&outcome->diagnostics, must_agree ? SEVERITY_ERROR : SEVERITY_NOTE, outcome->source->path,
             place_of(c, (Span){0}), "mismatch", "the rewrite's results differ, first in %s",
             result->difference);
  if (result->race || (result->difference && must_agree)) outcome->status = LOOPGP_VERIFICATION_FAILED;
}

static void simulate_region(Outcome *outcome, SimulatedRegion *result) {
  Arena *arena = arena_new();
  const RegionDetails *details = result->region->details;
  Scenario scenario = driver_scenario(arena, outcome, details->region);
  Comparison c = {outcome, simulator_new(arena, &scenario, nest_region(details->winner)), result};
  result->sizes = arena_string(outcome->arena, c.simulator->sizes);
  if (run_original(&c) && load_rewrite(&c) && run_rewrite(&c, NULL)) sweep(&c);
  complain(&c);
  const Diagnostics *of_data = &c.simulator->world->diagnostics;
  for (const Diagnostic *d = of_data->list.items; d && d < of_data->list.items + of_data->list.count; d++) {
    diagnose(&outcome->diagnostics, d->severity, d->path ? arena_string(outcome->arena, d->path) : NULL,
             d->position, d->name, "%s", d->text);
    outcome->status = LOOPGP_BAD_INPUT;
  }
  arena_free(arena);
}

Simulation simulate_outcome(Outcome *outcome) {
  Simulation simulation = {outcome};
  int simulated = 0;
  for (int f = 0; f < outcome->functions.count; f++) {
    const FunctionOutcome *function = &outcome->functions.items[f];
    for (int r = 0; r < function->regions.count; r++) {
      SimulatedRegion result = {function->function, &function->regions.items[r]};
      simulate_region(outcome, &result);
      simulated += !result.refusal;
      PUSH(outcome->arena, simulation.regions, result);
    }
  }
  if (simulated || outcome->status != LOOPGP_OK) return simulation;
  diagnose(&outcome->diagnostics, SEVERITY_ERROR, outcome->source->path, (Position){0},
           reason_name(REASON_NOT_SIMULATED), "no nest could be simulated%s",
           simulation.regions.count ? "" : "; `loopgp analyze` with the same options tells why");
  outcome->status = LOOPGP_BAD_INPUT;
  return simulation;
}
