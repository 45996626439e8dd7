/* One region of a function: which parts of it are tried. */
#include "driver/job.h"
#include "driver/profile.h"
#include "loopir/lift/refine.h"

#include <stdatomic.h>

/* The parts of one region may together take the searches of this many times its loops. */
enum { PART_LOOPS_PER_LOOP = 4 };

/* What a part inherits from the regions around it. */
typedef struct {
  bool is_in_scored_region; /* which has given the loops better reasons, and which --apply would pick */
  int *loops_left;          /* that may still be searched */
  bool is_part;
} Context;

static bool visit_region(const Job *job, const Region *region, Context context);

static void free_arena(void *arena) { arena_free(arena); }

static bool keeps_details(const Job *job) {
  return job->options->output.keeps_details || job->options->output.explain || job->options->evidence.verify;
}

void job_release(const Job *job, Arena *arena) {
  if (keeps_details(job))
    arena_defer(job->outcome->arena, free_arena, arena);
  else
    arena_free(arena);
}

/* Copies what is kept of every region out of that region's arena. */
static RegionOutcome lasting_copy(const Job *job, RegionOutcome region) {
  Arena *arena = job->outcome->arena;
  region.program = arena_string(arena, region.program);
  region.description = arena_string(arena, region.description);
  region.cost_unit = arena_string(arena, region.cost_unit);
  region.history.items = COPY_ARRAY(arena, Generation, region.history.items, region.history.count);
  region.counts_serial.items =
      COPY_ARRAY(arena, Figure, region.counts_serial.items, region.counts_serial.count);
  region.counts_after.items = COPY_ARRAY(arena, Figure, region.counts_after.items, region.counts_after.count);
  region.tuned.items = COPY_ARRAY(arena, TunedProgram, region.tuned.items, region.tuned.count);
  for (int k = 0; k < region.tuned.count; k++)
    region.tuned.items[k].program = arena_string(arena, region.tuned.items[k].program);
  region.why = refusal_copy(arena, &region.why);
  if (region.is_rewritten) region.rewrite.text = arena_string(arena, region.rewrite.text);
  if (region.rewrite.outlined_text) {
    region.rewrite.outlined_name = arena_string(arena, region.rewrite.outlined_name);
    region.rewrite.outlined_text = arena_string(arena, region.rewrite.outlined_text);
  }
  if (!keeps_details(job)) region.details = NULL;
  return region;
}

void keep_unmodelled(const Job *job, const Lifted *lifted, bool overrides) {
  for (int k = 0; k < lifted->kept.count; k++)
    verdict_keep_loop(job, lifted->kept.items[k].loop, &lifted->kept.items[k].why, overrides);
}

/* Charges for the operations since the last time. What --apply names is always done. */
static bool has_analysis_left(const Job *job, const Region *region) {
  job->effort->analysis -= atomic_exchange(region->options->operations, 0);
  return job->script || job->effort->analysis > 0;
}

static bool keep_if_spent(const Job *job, const Region *region, Context context) {
  if (has_analysis_left(job, region)) return false;
  Refusal why = {REASON_LIMIT, .text = "the budget for analysis was spent on heavier or enclosing nests"};
  verdicts_keep_region(NULL, job, region, &why, !context.is_in_scored_region);
  return true;
}

static bool keep_if_cold(const Job *job, const Region *region) {
  Refusal why;
  if (job->script || !profile_finds_cold(job->outcome->arena, job->outcome, region, &why)) return false;
  verdicts_keep_region(NULL, job, region, &why, true);
  return true;
}

/* This and visit_region return whether anything was rewritten. */
static bool visit_parts(const Job *job, const Region *region, Context context) {
  if (job->outcome->status != LOOPGP_OK) return false;
  /* Its loops have their reasons, and lifting the parts takes analysis too. */
  if (!has_analysis_left(job, region)) return false;
  Arena *arena = arena_new();
  Lifted parts = lift_parts(arena, region);
  keep_unmodelled(job, &parts, !context.is_in_scored_region);
  bool changed = false;
  context.is_part = true;
  for (int k = 0; k < parts.regions.count; k++) changed |= visit_region(job, parts.regions.items[k], context);
  job_release(job, arena);
  return changed;
}

static bool is_named_by_script(const Job *job, LoopRange loops) {
  if (!job->script->program.count) return true;
  Arena *scratch = arena_new();
  bool is_named = script_select(scratch, job->script, loops).count > 0;
  arena_free(scratch);
  return is_named;
}

/* Gives the region's loops their verdicts, and fills `result` for good unless the region is unusable. */
static RegionEnd try_region(const Job *job, const Region *region, Context context, RegionOutcome *result) {
  Arena *arena = arena_new();
  bool names_range =
      job->script ? script_names_range(job->script, result->loops) : context.is_in_scored_region;
  RegionEnd end = optimize_region(arena, job, region, names_range, result);
  if (end == REGION_UNUSABLE) {
    verdicts_keep_region(arena, job, region, &result->why, !context.is_in_scored_region);
    arena_free(arena);
    return end;
  }
  verdicts_from_region(arena, job, result, !context.is_in_scored_region);
  *result = lasting_copy(job, *result);
  job_release(job, arena);
  return end;
}

static bool visit_region(const Job *job, const Region *region, Context context) {
  RegionOutcome result = {.span = region->span, .loops = region_loop_range(job, region)};
  if (job->outcome->status != LOOPGP_OK || !result.loops.first) return false;
  if (job->script) {
    if (!is_named_by_script(job, result.loops)) return false;
    if (script_names_part_of(job->script, result.loops)) return visit_parts(job, region, context);
  } else if (context.is_in_scored_region && *context.loops_left < region->loop_count) {
    return false;
  }
  if (context.is_part && (keep_if_cold(job, region) || keep_if_spent(job, region, context))) return false;

  RegionEnd end = try_region(job, region, context, &result);
  if (end == REGION_UNUSABLE) return visit_parts(job, region, context);
  if (context.is_in_scored_region && end != REGION_NEGLIGIBLE) *context.loops_left -= region->loop_count;
  if (end == REGION_KEPT && !job->script) {
    int count_before = job->function->regions.count;
    if (visit_parts(job, region, (Context){true, context.loops_left})) return true;
    job->function->regions.count = count_before; /* the whole stands for parts that gained nothing either */
  }
  PUSH(job->outcome->arena, job->function->regions, result);
  return result.is_rewritten;
}

void optimize_with_parts(const Job *job, const Region *region) {
  int loops_left = PART_LOOPS_PER_LOOP * region->loop_count;
  Context context = {false, &loops_left};
  if (keep_if_cold(job, region) || keep_if_spent(job, region, context)) return;
  Arena *arena = arena_new();
  visit_region(job, region_refine(arena, region), context);
  job->effort->analysis -= atomic_exchange(region->options->operations, 0);
  job_release(job, arena);
}
