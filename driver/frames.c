/* The order of each function's locals, evolved for the fewest bytes. */
#include "driver/size.h"

#include "driver/parse.h"
#include "driver/selection.h"
#include "driver/settings.h"
#include "emit/text/compose.h"
#include "emit/text/frame.h"
#include "gp/permutation.h"

#include <string.h>

typedef struct {
  Outcome *outcome;
  const Unit *unit; /* of the text with its loops rewritten */
  Edits edits;      /* to that text, so far */
  /* For the function at hand. */
  int index;
  Frame frame;
  Footprint before;
} Framing;

static double order_cost(void *context, const int *order) {
  const Framing *framing = context;
  Arena *scratch = arena_new();
  Edits edits = {0}, own = frame_edits(scratch, &framing->frame, order);
  for (int e = 0; e < framing->edits.count; e++) PUSH(scratch, edits, framing->edits.items[e]);
  for (int e = 0; e < own.count; e++) PUSH(scratch, edits, own.items[e]);
  Footprint after =
      sizer_measure(framing->outcome->sizer, framing->unit->source, edits, framing->frame.function->name);
  arena_free(scratch);
  return footprint_cost(framing->before, after);
}

static const int *declared_order(Arena *arena, Locals locals) {
  int *order = NEW_ARRAY(arena, int, locals.count);
  for (int l = 0; l < locals.count; l++) order[l] = l;
  return order;
}

static double uses_for_byte(const Local *local) {
  return (double)local->uses.count / (double)local->declaration->var->type->size;
}

/* Short offsets reach the start of the frame from the stack pointer, and its end from a frame pointer. */
static const int *densest_order(Arena *arena, Locals locals, double sign) {
  int *order = NEW_ARRAY(arena, int, locals.count);
  for (int l = 0; l < locals.count; l++) {
    int at = l;
    for (; at && sign * uses_for_byte(&locals.items[order[at - 1]]) < sign * uses_for_byte(&locals.items[l]);
         at--)
      order[at] = order[at - 1];
    order[at] = l;
  }
  return order;
}

/* Taking in the scalars too keeps them out of registers, which pays only where they are spilled anyway. */
static void choose_locals(Arena *arena, Framing *framing, Locals in_memory, Locals all) {
  framing->frame.locals = all;
  if (in_memory.count < 2 || in_memory.count == all.count) return;
  double cost_of_all = order_cost(framing, densest_order(arena, all, 1));
  framing->frame.locals = in_memory;
  if (cost_of_all < order_cost(framing, densest_order(arena, in_memory, 1))) framing->frame.locals = all;
}

static bool report_progress(void *context, int generation, double best_cost) {
  (void)best_cost;
  const Framing *framing = context;
  Outcome *outcome = framing->outcome;
  const Options *options = outcome->options;
  const Function *function = outcome->unit->functions[framing->index];
  LoopgpProgress progress = {.path = outcome->source->path,
                             .function = function->name,
                             .line = source_position(outcome->source, function->span.begin).line,
                             .generation = generation,
                             .fraction = 1};
  if (outcome->status == LOOPGP_OK && options->progress &&
      !options->progress(options->progress_context, &progress))
    outcome->status = LOOPGP_CANCELLED;
  return outcome->status == LOOPGP_OK;
}

/* Returns the better of the two searches' orders. */
static Permuted search_orders(Arena *arena, Framing *framing, FrameOutcome *result) {
  Locals locals = framing->frame.locals;
  const int *starts[] = {densest_order(arena, locals, 1), densest_order(arena, locals, -1),
                         declared_order(arena, locals)};
  Permuting problem = {locals.count, starts, COUNT_OF(starts), order_cost, framing};
  SearchOptions options = driver_search_options(framing->outcome->options, &framing->outcome->machine);
  options.seed = hash_mix(options.seed, hash_string(framing->frame.function->name));
  options.progress = report_progress;
  options.progress_context = framing;
  Permuted evolved = permutation_evolve(arena, &problem, &options);
  options.evaluations = evolved.evaluations;
  options.generations = 0;
  Permuted sampled = permutation_sample(arena, &problem, &options);
  result->evaluations = evolved.evaluations;
  result->bytes_evolved = evolved.cost;
  result->bytes_random = sampled.cost;
  return sampled.cost < evolved.cost ? sampled : evolved;
}

static int compare_spans(Span a, Span b) { return a.end <= b.begin ? -1 : b.end <= a.begin; }

/* Adds edits to the rewritten function as edits to the input, in which its loops may be other text. */
static void merge_edits(const Framing *framing, Edits own) {
  Outcome *outcome = framing->outcome;
  Span span = outcome->unit->functions[framing->index]->span, now = framing->frame.function->span;
  Edits old = outcome->edits, merged = {0};
  int first = 0, end = 0;
  while (first < old.count && compare_spans(old.items[first].span, span) < 0) first++;
  for (end = first; end < old.count && !compare_spans(old.items[end].span, span);) end++;
  for (int e = 0; e < first; e++) PUSH(outcome->arena, merged, old.items[e]);
  if (end > first) {
    size_t length = 0;
    const Source *source = framing->unit->source;
    const char *text = emit_apply(outcome->arena, source, own, &length);
    length -= now.begin + (source->length - now.end);
    PUSH(outcome->arena, merged, (Edit){span, arena_substring(outcome->arena, text + now.begin, length)});
  }
  for (int e = 0; e < own.count && end == first; e++) {
    Span at = {own.items[e].span.begin - now.begin + span.begin,
               own.items[e].span.end - now.begin + span.begin};
    PUSH(outcome->arena, merged, (Edit){at, own.items[e].text});
  }
  for (int e = end; e < old.count; e++) PUSH(outcome->arena, merged, old.items[e]);
  outcome->edits = merged;
}

static void adopt(Framing *framing, Permuted best, FrameOutcome *result) {
  Outcome *outcome = framing->outcome;
  Edits own = frame_edits(outcome->arena, &framing->frame, best.order);
  merge_edits(framing, own);
  for (int e = 0; e < own.count; e++) PUSH(outcome->arena, framing->edits, own.items[e]);
  result->bytes_after = best.cost;
  for (int l = 0; l < framing->frame.locals.count; l++)
    PUSH(outcome->arena, result->order, framing->frame.locals.items[best.order[l]].declaration->var->name);
  if (!outcome->options->evidence.verify) return;
  result->verification = (Verification){.status = VERIFY_UNVERIFIED,
                                        .text = "--verify runs only loops, not the new order of the locals"};
  diagnose(&outcome->diagnostics, SEVERITY_WARNING, outcome->source->path,
           source_position(outcome->source, result->function->span.begin), "unverified",
           "in '%s': unverified: %s", result->function->name, result->verification.text);
}

static void lay_out_frame(Arena *arena, Framing *framing) {
  Outcome *outcome = framing->outcome;
  const Function *function = framing->unit->functions[framing->index];
  Locals all = locals_for_frame(arena, framing->unit, function, true);
  if (all.count < 2 ||
      !size_baseline(outcome, framing->unit->source, framing->edits, function, &framing->before))
    return;
  framing->frame = (Frame){framing->unit, function, .keeps_lines = outcome->options->output.line_directives};
  choose_locals(arena, framing, locals_for_frame(arena, framing->unit, function, false), all);
  FrameOutcome result = {outcome->unit->functions[framing->index], framing->frame.locals.count};
  result.bytes_before = result.bytes_after = footprint_cost(framing->before, framing->before);
  Permuted best = search_orders(arena, framing, &result);
  if (best.cost < result.bytes_before) adopt(framing, best, &result);
  PUSH(outcome->arena, outcome->frames, result);
}

/* Returns NULL after an error. */
static const Unit *rewritten_unit(Outcome *outcome) {
  if (!outcome->edits.count) return outcome->unit;
  return driver_parse(outcome, edited_source(outcome->arena, outcome->source, outcome->edits));
}

/* Packed fields would be misaligned, on all but the smallest targets. */
static bool packs_structs(Outcome *outcome) {
  CompileFlags flags;
  if (!driver_flags(outcome->arena, outcome->options, outcome->source->path, &flags, &outcome->diagnostics) ||
      !size_parser_flags(outcome, &flags))
    return true;
  for (int f = 0; f < flags.flag_count; f++)
    if (!strncmp(flags.flags[f], "-fpack-struct", strlen("-fpack-struct")))
      return outcome->unit->pointer_bytes > 2;
  return false;
}

static bool is_within_lines(const Outcome *outcome, const Function *function) {
  const Options *options = outcome->options;
  return !options->input.first_line ||
         (source_position(outcome->source, function->span.begin).line >= options->input.first_line &&
          source_position(outcome->source, function->span.end).line <= options->input.last_line);
}

void lay_out_frames(Outcome *outcome) {
  if (packs_structs(outcome)) return;
  Framing framing = {outcome, rewritten_unit(outcome)};
  for (; outcome->status == LOOPGP_OK && framing.index < outcome->unit->function_count; framing.index++) {
    const Function *function = outcome->unit->functions[framing.index];
    if (!function_is_selected(outcome, function) || !is_within_lines(outcome, function)) continue;
    Arena *arena = arena_new();
    lay_out_frame(arena, &framing);
    arena_free(arena);
  }
}
