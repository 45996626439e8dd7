#include "driver/renewal.h"

#include "driver/parse.h"
#include "driver/relocation.h"
#include "emit/text/compose.h"
#include "emit/text/restore.h"

/* The same lines in the copy, and the whole of each block that they touch. */
static const Options *options_for_copy(Outcome *outcome, const Renewal *renewal, const Source *copy) {
  const Source *source = outcome->source;
  Options *options = COPY(outcome->arena, Options, outcome->options);
  InputOptions *input = &options->input;
  if (!input->first_line) return options;
  int last_line = input->last_line < source->line_count ? input->last_line : source->line_count;
  Span selected = {source_line(source, input->first_line).begin, source_line(source, last_line).end};
  for (int b = 0; b < renewal->choice.blocks.count; b++) {
    const MarkedBlock *block = &renewal->choice.blocks.items[b];
    if (!renewal->choice.goes[b] || block->kind != BLOCK_NEST) continue;
    if (block->span.begin < selected.begin) selected.begin = block->span.begin;
    if (block->span.end > selected.end) selected.end = block->span.end;
  }
  input->first_line = source_position(copy, offset_after_edits(renewal->restoring, selected.begin)).line;
  input->last_line = source_position(copy, offset_after_edits(renewal->restoring, selected.end)).line;
  return options;
}

Renewal renewal_begin(Outcome *outcome) {
  Renewal renewal = {outcome->unit, outcome->options, choose_stale_blocks(outcome)};
  if (outcome->status != LOOPGP_OK) return renewal;
  renewal.restoring = restore_blocks(outcome->arena, outcome->source, renewal.choice.blocks,
                                     renewal.choice.goes, outcome->options->output.line_directives);
  if (!renewal.restoring.count) return renewal;
  const Source *copy = edited_source(outcome->arena, outcome->source, renewal.restoring);
  renewal.first_message = outcome->diagnostics.list.count;
  outcome->options = options_for_copy(outcome, &renewal, copy);
  outcome->source = copy;
  outcome->unit = driver_parse(outcome, copy);
  /* The first parse has given the same warnings. */
  if (outcome->unit) outcome->diagnostics.list.count = renewal.first_message;
  return renewal;
}

static bool is_rewritten(const Outcome *outcome, Span span) {
  for (int f = 0; f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++) {
      const RegionOutcome *region = &outcome->functions.items[f].regions.items[r];
      if (region->is_rewritten && region->span.begin < span.end && span.begin < region->span.end) return true;
    }
  return false;
}

static void tell_of_renewals(Outcome *outcome, const BlockChoice *choice) {
  for (int b = 0; b < choice->blocks.count; b++) {
    const MarkedBlock *block = &choice->blocks.items[b];
    BlockState state = choice->states[b];
    if (!choice->goes[b]) continue;
    bool may_drop_edit = state == BLOCK_OF_OTHER_VERSION && !outcome->options->output.force;
    if (state == BLOCK_EDITED)
      tell_of_block(outcome, choice, b, SEVERITY_NOTE, "--force has dropped the edit");
    else if (block->kind == BLOCK_NEST && state_is_stale(state))
      tell_of_block(outcome, choice, b, may_drop_edit ? SEVERITY_WARNING : SEVERITY_NOTE,
                    is_rewritten(outcome, block->span) ? "it is made anew from its original"
                                                       : "only its original is left");
  }
}

void renewal_end(Outcome *outcome, const Renewal *renewal) {
  if (!renewal->restoring.count) return;
  const Source *copy = outcome->source;
  outcome_relocate(
      outcome, &(Relocation){renewal->unit, renewal->options, renewal->restoring, renewal->first_message});
  if (outcome->status != LOOPGP_OK) return;
  outcome->edits = edits_compose(outcome->arena, outcome->source, renewal->restoring, copy, outcome->edits);
  tell_of_renewals(outcome, &renewal->choice);
}
