#include "driver/result.h"

const char *severity_name(Severity severity) {
  return severity == SEVERITY_ERROR ? "error" : severity == SEVERITY_WARNING ? "warning" : "note";
}

Outcome *outcome_new(const Options *options) {
  Arena *arena = arena_new();
  Outcome outcome = {.arena = arena, .options = options, .diagnostics = {.arena = arena}};
  return COPY(arena, Outcome, &outcome);
}

static void publish_loops(Outcome *outcome, const FunctionOutcome *function) {
  for (int k = 0; k < function->loops.count; k++) {
    const LoopOutcome *loop = &function->loops.items[k];
    Position at = source_position(outcome->source, loop->node->where.begin);
    Reason reason = loop->why.reason;
    PUSH(outcome->arena, outcome->public_loops,
         (LoopgpLoop){function->function->name, loop->number, at.line, at.column, verdict_name(loop->verdict),
                      loop->why.text, reason ? reason_name(reason) : NULL, loop->advice});
  }
}

Outcome *outcome_finish(Outcome *outcome) {
  if (outcome->status == LOOPGP_OK) {
    outcome->text = emit_apply(outcome->arena, outcome->source, outcome->edits, &outcome->length);
  } else {
    outcome->functions.count = 0;
    outcome->frames.count = 0;
    outcome->edits.count = 0;
  }
  for (int k = 0; k < outcome->edits.count; k++) {
    Span span = outcome->edits.items[k].span;
    PUSH(outcome->arena, outcome->public_edits,
         (LoopgpEdit){span.begin, span.end > span.begin ? span.end : span.begin,
                      outcome->edits.items[k].text});
  }
  for (int k = 0; k < outcome->functions.count; k++) publish_loops(outcome, &outcome->functions.items[k]);
  for (int k = 0; k < outcome->diagnostics.list.count; k++) {
    const Diagnostic *entry = &outcome->diagnostics.list.items[k];
    PUSH(outcome->arena, outcome->public_messages,
         (LoopgpMessage){severity_name(entry->severity), entry->path, entry->position.line,
                         entry->position.column, entry->name, entry->text});
  }
  return outcome;
}
