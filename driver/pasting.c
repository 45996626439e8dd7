#include "driver/pasting.h"

#include "ast/node.h"
#include "ast/preprocessing.h"
#include "driver/models.h"
#include "driver/parse.h"
#include "emit/text/compose.h"
#include "emit/text/included.h"

#include <string.h>

/* Only a block with a fast path has a way back to its #include. */
static bool may_paste(const Options *options) {
  return !options->output.plain_if_unguarded && !model_at(options->fitness.model)->is_for_size &&
         (options->input.rewrites_headers || !options->output.records_profile);
}

static int line_in_copy(const Source *source, const Source *copy, Edits edits, int line) {
  if (line > source->line_count) return copy->line_count + 1;
  uint32_t start = source->line_starts[line - 1];
  return start ? source_position(copy, offset_after_edits(edits, start - 1) + 1).line : 1;
}

static const Options *options_for_copy(Outcome *outcome, const Paste *paste, const Source *copy) {
  Options *options = COPY(outcome->arena, Options, outcome->options);
  InputOptions *input = &options->input;
  input->unused_functions = &outcome->unit->preprocessing->unused_functions;
  if (!input->first_line) return options;
  int after = input->last_line < outcome->source->line_count ? input->last_line + 1 : INT32_MAX;
  input->first_line = line_in_copy(outcome->source, copy, paste->edits, input->first_line);
  input->last_line = line_in_copy(outcome->source, copy, paste->edits, after) - 1;
  return options;
}

Pasting pasting_begin(Outcome *outcome) {
  const Options *options = outcome->options;
  if (!may_paste(options)) return (Pasting){0};
  PasteOptions wishes = {options->input.rewrites_headers, options->output.line_directives,
                         options->input.headers.items, options->input.headers.count};
  Paste paste = paste_headers(outcome->arena, outcome->unit, &wishes);
  if (!paste.edits.count) return (Pasting){0};
  const Source *copy = edited_source(outcome->arena, outcome->source, paste.edits);
  /* If the copy does not parse, the file's own loops are still there to optimize. */
  Outcome trial = *outcome;
  trial.diagnostics = (Diagnostics){.arena = outcome->arena};
  const Unit *unit = driver_parse(&trial, copy);
  if (!unit) return (Pasting){0};
  Pasting pasting = {{outcome->unit, options, paste.edits, outcome->diagnostics.list.count}, paste};
  outcome->pasting = COPY(outcome->arena, Pasting, &pasting);
  outcome->options = options_for_copy(outcome, &paste, copy);
  outcome->source = copy;
  outcome->unit = unit;
  return pasting;
}

static Span span_in_header(const PastedText *text, Span span) {
  if (!span_exists(span) || !span_holds(text->span, span.begin)) return (Span){0};
  uint32_t end = span.end < text->span.end ? span.end : text->span.end;
  return (Span){span.begin - text->span.begin + text->offset, end - text->span.begin + text->offset};
}

static void note_header(Arena *arena, const Paste *paste, LoopOutcome *loop) {
  const PastedText *text = paste_text_at(paste, loop->node->where.begin);
  if (!text) return;
  LoopOutcome *there = COPY(arena, LoopOutcome, loop);
  const Node *body = loop->node->kid_count ? loop->node->kids[loop->node->kid_count - 1] : NULL;
  Node *body_there = node_new(arena, NODE_EMPTY, NULL, NULL, 0);
  Node *loop_there = node_new(arena, loop->node->kind, NULL, (const Node *[]){body_there}, 1);
  if (body) body_there->where = span_in_header(text, body->where);
  loop_there->where = span_in_header(text, loop->node->where);
  there->node = loop_there;
  there->why.where = span_in_header(text, loop->why.where);
  there->why.other = span_in_header(text, loop->why.other);
  if (!span_exists(there->why.where)) there->why.where = loop_there->where;
  loop->header = text->header;
  loop->in_header = there;
}

static bool is_among_edits(Edits edits, const Edit *sought) {
  for (const Edit *edit = edits.items; edit < edits.items + edits.count; edit++)
    if (edit->span.begin == sought->span.begin && edit->span.end == sought->span.end &&
        !strcmp(edit->text, sought->text))
      return true;
  return false;
}

static bool holds_paste(const Paste *paste, const Edit *edit) {
  for (int e = 0; e < paste->edits.count; e++)
    if (span_contains(edit->span, paste->edits.items[e].span)) return true;
  return false;
}

/* Whole headers are pasted all or none, since one may stand in for a later #include of another. */
static Edits needed_edits(Arena *arena, const Pasting *pasting, Edits all) {
  const Paste *paste = &pasting->paste;
  const Unit *unit = pasting->relocation.unit;
  const Options *options = pasting->relocation.options;
  Edits needed = {0};
  for (const Edit *edit = all.items; edit < all.items + all.count; edit++) {
    if (is_among_edits(paste->edits, edit)) continue;
    bool is_pasted = holds_paste(paste, edit);
    if (is_pasted && options->input.rewrites_headers) return all;
    PUSH(arena, needed,
         is_pasted ? included_block(arena, unit, *edit, options->output.line_directives) : *edit);
  }
  return needed;
}

bool pasting_touches(const Pasting *pasting, const Function *function) {
  for (int t = 0; pasting && t < pasting->paste.texts.count; t++) {
    Span text = pasting->paste.texts.items[t].span;
    if (text.begin < function->span.end && function->span.begin < text.end) return true;
  }
  return false;
}

Edits pasting_edits(Arena *arena, const Pasting *pasting, const Source *copy, Edits edits) {
  const Source *file = pasting->relocation.unit->source;
  return needed_edits(arena, pasting, edits_compose(arena, file, pasting->paste.edits, copy, edits));
}

void pasting_end(Outcome *outcome, const Pasting *pasting) {
  const Paste *paste = &pasting->paste;
  if (!paste->edits.count) return;
  const Source *copy = outcome->source;
  for (int f = 0; outcome->status == LOOPGP_OK && f < outcome->functions.count; f++)
    for (int k = 0; k < outcome->functions.items[f].loops.count; k++)
      note_header(outcome->arena, paste, &outcome->functions.items[f].loops.items[k]);
  outcome_relocate(outcome, &pasting->relocation);
  if (outcome->status != LOOPGP_OK) return;
  Edits all = edits_compose(outcome->arena, outcome->source, paste->edits, copy, outcome->edits);
  outcome->edits = needed_edits(outcome->arena, pasting, all);
  if (outcome->edits.items != all.items || !all.count) return;
  outcome->pasted = copy;
  outcome->unpasted = outcome->source;
}
