/* One verdict and one reason for every loop of a function. */
#include "ast/node.h"
#include "driver/job.h"

const char *verdict_name(Verdict verdict) {
  return verdict == VERDICT_PARALLEL ? "parallel" : verdict == VERDICT_RESTRUCTURED ? "restructured" : "kept";
}

Refusal refusal_copy(Arena *arena, const Refusal *why) {
  Refusal copy = *why;
  if (why->text) copy.text = arena_string(arena, why->text);
  return copy;
}

static LoopOutcome *find_loop(const Job *job, int number) {
  return number >= 1 && number <= job->function->loops.count ? &job->function->loops.items[number - 1] : NULL;
}

static void collect_loops(const Job *job, const Node *node, int parent, int depth) {
  if (!node) return;
  LoopOutcome *loop = find_loop(job, node->loop_number);
  if (loop) {
    *loop = (LoopOutcome){.node = node, .number = node->loop_number, .parent = parent, .depth = depth++};
    parent = loop->number;
  }
  for (int k = 0; k < node->kid_count; k++) collect_loops(job, node->kids[k], parent, depth);
}

void verdicts_start(const Job *job) {
  const Function *function = job->function->function;
  /* A loop that the tree does not show is reported at the function's body. */
  for (int number = 1; number <= function->loop_count; number++)
    PUSH(job->outcome->arena, job->function->loops, (LoopOutcome){.node = function->body, .number = number});
  collect_loops(job, function->body, 0, 0);
}

/* NULL for a loop from an inlined callee that bears the number of a loop outside the region. */
static LoopOutcome *find_region_loop(const Job *job, const Region *region, int index) {
  LoopOutcome *loop = find_loop(job, region->loops[index]->number);
  return loop && loop->node->where.begin >= region->span.begin ? loop : NULL;
}

LoopRange region_loop_range(const Job *job, const Region *region) {
  LoopRange range = {0};
  for (int k = 0; k < region->loop_count; k++) {
    const LoopOutcome *loop = find_region_loop(job, region, k);
    if (loop && (!range.first || loop->number < range.first)) range.first = loop->number;
    if (loop && loop->number > range.last) range.last = loop->number;
  }
  return range;
}

static void set_verdict(const Job *job, LoopOutcome *loop, Verdict verdict, const Refusal *why,
                        bool overrides) {
  if (!loop || (loop->why.text && !overrides)) return;
  loop->verdict = verdict;
  loop->why = refusal_copy(job->outcome->arena, why);
  if (!span_exists(loop->why.where)) loop->why.where = loop->node->where;
}

void verdict_keep_loop(const Job *job, const Node *loop, const Refusal *why, bool overrides) {
  set_verdict(job, find_loop(job, loop->loop_number), VERDICT_KEPT, why, overrides);
}

void verdicts_keep_region(Arena *scratch, const Job *job, const Region *region, const Refusal *why,
                          bool overrides) {
  /* A dependence that is proved says more than an overlap that cannot be ruled out. */
  const Nest *nest =
      why->reason == REASON_MAY_ALIAS ? nest_from_region(scratch, region, &(Refusal){0}) : NULL;
  for (int k = 0; k < region->loop_count; k++) {
    Refusal own = {0};
    bool depends = nest && !loop_is_independent(scratch, nest, region->loops[k]->number, &own) &&
                   own.reason == REASON_DEPENDENCE;
    set_verdict(job, find_region_loop(job, region, k), VERDICT_KEPT, depends ? &own : why, overrides);
  }
}

static int parallel_ancestor(const Job *job, const LoopOutcome *loop) {
  for (loop = find_loop(job, loop->parent); loop; loop = find_loop(job, loop->parent))
    if (loop->verdict == VERDICT_PARALLEL) return loop->number;
  return 0;
}

static Refusal reason_in_rewrite(Arena *scratch, const Job *job, const RegionOutcome *region,
                                 const LoopOutcome *loop, Verdict verdict) {
  Refusal why = {0};
  bool is_independent = loop_is_independent(scratch, region->details->original, loop->number, &why);
  if (verdict == VERDICT_PARALLEL)
    return (Refusal){.text = is_independent ? "its iterations are independent, and run on threads"
                                            : "it runs on threads in the new nest"};
  if (verdict == VERDICT_RESTRUCTURED) {
    /* Inside a threaded loop, a sum in another order would buy little. */
    if (!is_independent && why.reason == REASON_FLOAT_REDUCTION && !parallel_ancestor(job, loop)) return why;
    if (region->details->winner->hash == region->details->original->hash)
      return (Refusal){.text = "it keeps its order, and is marked for vector instructions"};
    return (Refusal){.text = arena_format(scratch, "the nest's program is %s", region->program)};
  }
  if (!is_independent) return why;
  int ancestor = parallel_ancestor(job, loop);
  if (ancestor)
    refuse(scratch, &why, REASON_INSIDE_PARALLEL, loop->node->where,
           "its iterations are independent, but L%d around it already runs on threads", ancestor);
  else
    refuse(scratch, &why, REASON_NO_GAIN, loop->node->where,
           "its iterations are independent, but threads are not predicted to pay here");
  return why;
}

static Refusal reason_in_kept_region(Arena *scratch, const RegionOutcome *region, const LoopOutcome *loop) {
  Refusal why = region->why;
  if (why.reason != REASON_NO_GAIN) return why;
  /* Where there is too little work, removing a dependence would not help. */
  bool was_searched = region->evaluations > 0;
  if (was_searched && !loop_is_independent(scratch, region->details->original, loop->number, &why))
    return why;
  why = region->why;
  why.where = loop->node->where;
  return why;
}

static const char *budget_note(const RegionOutcome *region) {
  if (region->details->search.extent == EXTENT_SHORTENED) return "the budget allowed only a short search";
  return region->is_rewritten ? "the budget allowed no search, so the nest keeps its order"
                              : "the budget allowed no search, so only the nest's own order was tried";
}

/* The loops that a step has brought out from behind a test. */
static void verdicts_of_freed_loops(Arena *scratch, const Job *job, const RegionOutcome *region) {
  const RegionDetails *details = region->details;
  const Region *after = nest_region(details->winner);
  for (int k = 0; k < after->loop_count; k++) {
    LoopOutcome *loop = find_region_loop(job, after, k);
    if (!loop || nest_find_loop(details->original, loop->number, &(Cursor){0})) continue;
    bool has_threads =
        loop_verdict(details->winner, details->winner, &details->plan, loop->number) == VERDICT_PARALLEL;
    Refusal why = {.text = has_threads ? "it runs on threads in the new nest"
                                       : arena_format(scratch, "the nest's program is %s", region->program)};
    set_verdict(job, loop, has_threads ? VERDICT_PARALLEL : VERDICT_RESTRUCTURED, &why, true);
  }
}

void verdicts_from_region(Arena *scratch, const Job *job, const RegionOutcome *region, bool overrides) {
  const RegionDetails *details = region->details;
  for (int k = 0; k < details->region->loop_count; k++) {
    LoopOutcome *loop = find_region_loop(job, details->region, k);
    if (!loop) continue;
    Verdict verdict = region->is_rewritten
                          ? loop_verdict(details->original, details->winner, &details->plan, loop->number)
                          : VERDICT_KEPT;
    Refusal why = region->is_rewritten ? reason_in_rewrite(scratch, job, region, loop, verdict)
                                       : reason_in_kept_region(scratch, region, loop);
    if (details->search.extent != EXTENT_FULL)
      why.text = arena_format(scratch, "%s; %s", why.text, budget_note(region));
    set_verdict(job, loop, verdict, &why, overrides || region->is_rewritten);
  }
  if (region->is_rewritten && nest_region(details->winner)->roots != details->region->roots)
    verdicts_of_freed_loops(scratch, job, region);
}

void verdicts_finish(const Job *job) {
  for (int k = 0; k < job->function->loops.count; k++) {
    LoopOutcome *loop = &job->function->loops.items[k];
    Refusal why = {REASON_UNSUPPORTED, .text = "it is part of a statement that is not analysed"};
    if (job->script)
      why = (Refusal){REASON_NOT_SELECTED, .text = "the program does not name its region"};
    else if (job->options->input.first_line)
      why = (Refusal){REASON_NOT_SELECTED, .text = "it is outside the selected lines"};
    set_verdict(job, loop, VERDICT_KEPT, &why, false);
  }
}
