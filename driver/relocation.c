#include "driver/relocation.h"

#include "emit/text/compose.h"

#include <string.h>

/* Stands for a node that only the copy has. */
static const Node *place_holder(Arena *arena, const Relocation *relocation, const Node *node) {
  Node holder = {node->kind, .where = span_before_edits(relocation->edits, node->where),
                 .loop_number = node->loop_number};
  return COPY(arena, Node, &holder);
}

static const Function *function_as_read(Arena *arena, const Relocation *relocation,
                                        const Function *function) {
  for (int f = 0; f < relocation->unit->function_count; f++)
    if (!strcmp(relocation->unit->functions[f]->name, function->name)) return relocation->unit->functions[f];
  Function *holder = COPY(arena, Function, function);
  holder->span = span_before_edits(relocation->edits, function->span);
  holder->body = place_holder(arena, relocation, function->body);
  return holder;
}

static void move_refusal(const Relocation *relocation, Refusal *why) {
  why->where = span_before_edits(relocation->edits, why->where);
  why->other = span_before_edits(relocation->edits, why->other);
}

static void take_loops(FunctionOutcome *function, const Node *node) {
  if (!node) return;
  if (node->loop_number >= 1 && node->loop_number <= function->loops.count)
    function->loops.items[node->loop_number - 1].node = node;
  for (int k = 0; k < node->kid_count; k++) take_loops(function, node->kids[k]);
}

/* A function that both units have has the same loops in both. */
static void move_function(Arena *arena, const Relocation *relocation, FunctionOutcome *function) {
  function->function = function_as_read(arena, relocation, function->function);
  for (int k = 0; k < function->loops.count; k++) {
    function->loops.items[k].node = place_holder(arena, relocation, function->loops.items[k].node);
    move_refusal(relocation, &function->loops.items[k].why);
  }
  take_loops(function, function->function->body);
  for (int r = 0; r < function->regions.count; r++) {
    RegionOutcome *region = &function->regions.items[r];
    region->span = span_before_edits(relocation->edits, region->span);
    region->rewrite.span = span_before_edits(relocation->edits, region->rewrite.span);
    move_refusal(relocation, &region->why);
  }
}

static void move_messages(Outcome *outcome, const Relocation *relocation, const Source *copy) {
  for (int d = relocation->first_message; d < outcome->diagnostics.list.count; d++) {
    Diagnostic *message = &outcome->diagnostics.list.items[d];
    Position at = message->position;
    if (!at.line || at.line > copy->line_count || !message->path || strcmp(message->path, copy->path) != 0)
      continue;
    uint32_t offset = copy->line_starts[at.line - 1] + (uint32_t)(at.column ? at.column - 1 : 0);
    message->position = source_position(outcome->source, offset_before_edits(relocation->edits, offset));
  }
}

void outcome_relocate(Outcome *outcome, const Relocation *relocation) {
  const Source *copy = outcome->source;
  outcome->options = relocation->options;
  outcome->unit = relocation->unit;
  outcome->source = relocation->unit->source;
  move_messages(outcome, relocation, copy);
  if (outcome->status != LOOPGP_OK) return;
  for (int f = 0; f < outcome->functions.count; f++)
    move_function(outcome->arena, relocation, &outcome->functions.items[f]);
  for (FrameOutcome *frame = outcome->frames.items; frame < outcome->frames.items + outcome->frames.count;
       frame++)
    frame->function = function_as_read(outcome->arena, relocation, frame->function);
}
