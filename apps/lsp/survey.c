#include "apps/lsp/survey.h"

#include "apps/lsp/chain.h"
#include "apps/lsp/preview.h"
#include "apps/lsp/titles.h"
#include "ast/flow/summary.h"
#include "driver/other_files.h"
#include "report/hotspots.h"

#include <sys/resource.h>

enum { DIAGNOSTIC_ERROR = 1, DIAGNOSTIC_WARNING = 2, DIAGNOSTIC_HINT = 4 };
enum { NICENESS = 10 };
/* From about a third of a millisecond, a loop that is kept is worth a hint. */
#define HEAVY_CYCLES 1e6

static void add(json_t *lists, const char *name, Span span, json_t *item) {
  if (!json_object_get(lists, name)) json_object_set_new(lists, name, json_array());
  json_array_append_new(json_object_get(lists, name), finding_at(span, item));
}

static void add_lens(json_t *lists, Span span, const char *kind, const char *title) {
  add(lists, "lenses", span, json_pack("{so ss*}", "title", json_from_text(title), "kind", kind));
}

static void add_diagnostic(json_t *lists, Span span, int severity, const char *code, const char *text) {
  add(lists, "diagnostics", span,
      json_pack("{si ss so}", "severity", severity, "code", code, "message", json_from_text(text)));
}

static Span first_line_of(const Source *source, Span span) {
  uint32_t end = source_line(source, source_position(source, span.begin).line).end;
  return (Span){span.begin, end > span.begin && end < span.end ? end : span.end};
}

static json_t *survey_blocks(const Work *work, const Unit *unit) {
  const Source *source = work->document->source;
  json_t *lists = json_object();
  MarkedBlocks blocks = blocks_find(work->arena, source);
  const BlockState *states = block_states(work->arena, source, blocks, unit);
  for (int b = 0; b < blocks.count; b++) {
    const MarkedBlock *block = &blocks.items[b];
    bool is_stale = block->kind == BLOCK_NEST && state_is_stale(states[b]);
    if (is_stale || states[b] == BLOCK_EDITED || states[b] == BLOCK_DAMAGED)
      add_diagnostic(lists, first_line_of(source, block->span),
                     is_stale ? DIAGNOSTIC_ERROR : DIAGNOSTIC_WARNING, block_state_name(states[b]),
                     block_describe(work->arena, block, states[b]));
    if (!block_is_nest(block) || block_has_edit(blocks, states, b)) continue;
    const char *undo = is_stale ? NULL : chain_undo_title(work->arena, chain_of(work->arena, source, block));
    if (is_stale)
      add_lens(lists, block->span, KIND_OPTIMIZE,
               states[b] == BLOCK_OF_OTHER_VERSION ? FORCED_RENEW_TITLE : RENEW_TITLE);
    if (undo) add_lens(lists, block->span, KIND_UNDO, undo);
    add_lens(lists, block->span, KIND_RESTORE, RESTORE_TITLE);
  }
  return lists;
}

static const char *describe_rewrite(Arena *arena, const FunctionOutcome *function, int number) {
  for (const RegionOutcome *region = function->regions.items;
       region < function->regions.items + function->regions.count; region++)
    if (region->is_rewritten && region->loops.first <= number && number <= region->loops.last)
      return arena_format(arena, "The search found `%s`: %s%s.", region->program, region->description,
                          title_gain(arena, report_gain(region).factor));
  return NULL;
}

static json_t *text_or_null(const char *text) { return text ? json_from_text(text) : NULL; }

static void add_loop(const Work *work, json_t *lists, const FunctionOutcome *function,
                     const LoopOutcome *loop) {
  if (!loop->node->loop_number) return;
  add(lists, "loops", loop_header(work->document->source, loop->node),
      json_pack("{si ss so ss* so* so*}", "number", loop->number, "verdict", verdict_name(loop->verdict),
                "text", json_from_text(loop->why.text), "reason",
                loop->why.reason ? reason_name(loop->why.reason) : NULL, "advice", text_or_null(loop->advice),
                "rewrite", text_or_null(describe_rewrite(work->arena, function, loop->number))));
}

static void note_import(const Node *node, void *found) {
  *(bool *)found |= node->kind == NODE_CALL && node->function->summary_symbol;
}

/* Only the launcher can link such a rewrite, so no edit stands for it. */
static bool calls_other_file(const FunctionOutcome *function, const RegionOutcome *region) {
  bool found = false;
  for (int number = region->loops.first; number <= region->loops.last; number++)
    summary_visit(function->loops.items[number - 1].node, note_import, &found);
  return found;
}

static void add_region(const Work *work, json_t *lists, MarkedBlocks blocks, const FunctionOutcome *function,
                       const RegionOutcome *region) {
  if (!region->is_rewritten && !region->evaluations) return;
  double before = region->serial_cost > 0 ? region->serial_cost : region->cost_before;
  double gain = region->is_rewritten && region->cost_after > 0 ? before / region->cost_after : 0;
  if (gain > 0 && region->optimism > 0) gain = report_gain(region).factor;
  if (region->is_rewritten && calls_other_file(function, region)) {
    add_lens(lists, region->span, NULL,
             arena_format(work->arena, "Rewritten under loopgp cc -p%s", title_gain(work->arena, gain)));
    return;
  }
  add(lists, "regions", region->span,
      json_pack("{so* so*}", "gain", json_real(gain), "cost", json_real(before)));
  for (int b = 0; b < blocks.count; b++)
    if (span_holds(blocks.items[b].span, region->span.end - 1)) return; /* a stale one, which has its lens */
  if (region->is_rewritten)
    add_lens(lists, region->span, KIND_OPTIMIZE,
             arena_format(work->arena, "Optimize%s", title_gain(work->arena, gain)));
  else
    add_lens(lists, region->span, NULL, "No rewrite is predicted to pay");
}

/* Others are the user's own choice, or nothing that an edit could mend. */
static bool is_obstacle(Reason reason) {
  return reason && reason != REASON_NO_GAIN && reason != REASON_COLD && reason != REASON_SWITCHED_OFF &&
         reason != REASON_USER_OPENMP && reason != REASON_INSIDE_PARALLEL &&
         reason != REASON_ALREADY_OPTIMIZED;
}

static void add_obstacle(const Work *work, json_t *lists, const HeldLoop *loop) {
  if (!is_obstacle(loop->why.reason) || !span_exists(loop->why.where)) return;
  Text text = text_new(work->arena);
  text_format(&text, "L%d is kept: %s", loop->number, loop->why.text);
  if (loop->advice) text_format(&text, "; to change that, %s", loop->advice);
  add_diagnostic(lists, first_line_of(work->document->source, loop->why.where), DIAGNOSTIC_HINT,
                 reason_name(loop->why.reason), text.bytes);
}

static json_t *survey_nests(const Work *work, const Parsed *parsed) {
  Options *options = options_to_predict(work, parsed);
  options->input.project = parsed->build_directory;
  if (options->input.project) other_files_import(work->arena, parsed->unit, options->input.project);
  const Outcome *outcome = optimize_unit(options, parsed->unit);
  if (outcome->status != LOOPGP_OK) return NULL;
  json_t *lists = json_object();
  MarkedBlocks blocks = blocks_find(work->arena, work->document->source);
  for (int f = 0; f < outcome->functions.count; f++) {
    const FunctionOutcome *function = &outcome->functions.items[f];
    for (int k = 0; k < function->loops.count; k++)
      add_loop(work, lists, function, &function->loops.items[k]);
    for (int r = 0; r < function->regions.count; r++)
      add_region(work, lists, blocks, function, &function->regions.items[r]);
  }
  Hotspots hotspots = hotspots_of(work->arena, &outcome, 1);
  for (const Hotspot *nest = hotspots.nests.items; nest < hotspots.nests.items + hotspots.nests.count;
       nest++) {
    if (nest->description || nest->cycles < HEAVY_CYCLES) continue;
    add_obstacle(work, lists, &nest->loop);
    add_obstacle(work, lists, &nest->inner);
  }
  return lists;
}

json_t *survey_document(const Work *work) {
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
  Parsed parsed = project_parse(work->arena, work->options, work->document->source);
  message_send(work->channel, json_pack("{so}", "blocks", survey_blocks(work, parsed.unit)));
  return json_pack("{so*}", "nests", parsed.unit ? survey_nests(work, &parsed) : NULL);
}
