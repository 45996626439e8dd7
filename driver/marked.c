#include "driver/marked.h"

#include "ast/flow/words.h"
#include "driver/selection.h"
#include "emit/text/restore.h"

static BlockChoice survey(Outcome *outcome, const Unit *unit) {
  MarkedBlocks blocks = blocks_find(outcome->arena, outcome->source);
  BlockState *states = NEW_ARRAY(outcome->arena, BlockState, blocks.count);
  for (int b = 0; b < blocks.count; b++) {
    /* A hover cannot wait for the contexts of a whole file. */
    bool matters = !outcome->options->output.only_predicts || block_is_selected(outcome, &blocks.items[b]);
    states[b] = block_state(outcome->source, blocks, b, matters ? unit : NULL);
  }
  return (BlockChoice){blocks, states, NEW_ARRAY(outcome->arena, bool, blocks.count)};
}

void tell_of_block(Outcome *outcome, const BlockChoice *choice, int index, Severity severity,
                   const char *more) {
  const MarkedBlock *block = &choice->blocks.items[index];
  BlockState state = choice->states[index];
  diagnose(&outcome->diagnostics, severity, outcome->source->path,
           source_position(outcome->source, block->span.begin), block_state_name(state), "%s%s%s",
           block_describe(outcome->arena, block, state), *more ? "; " : "", more);
  if (severity == SEVERITY_ERROR) outcome->status = LOOPGP_BAD_INPUT;
}

static void tell_of_edit(Outcome *outcome, const BlockChoice *choice, int index, Severity severity) {
  bool is_helpers = choice->blocks.items[index].kind == BLOCK_HELPERS;
  tell_of_block(outcome, choice, index, severity,
                is_helpers ? "--force drops the edit"
                           : "make the change under `loopgp original`, and then --force drops the edit");
}

static void tell_of_damage(Outcome *outcome, const BlockChoice *choice, int index, Severity severity) {
  tell_of_block(outcome, choice, index, severity, "delete all of it but your own loops");
}

/* Takes out what the chosen nests alone use, and refuses whatever may lose an edit. */
static void complete(Outcome *outcome, const BlockChoice *choice) {
  const OutputOptions *output = &outcome->options->output;
  restore_add_unused(outcome->source, choice->blocks, choice->goes);
  for (int b = 0; b < choice->blocks.count && !output->force; b++) {
    if (!choice->goes[b]) continue;
    if (choice->states[b] == BLOCK_EDITED && output->leaves_edits)
      choice->goes[b] = false;
    else if (choice->states[b] == BLOCK_EDITED)
      tell_of_edit(outcome, choice, b, SEVERITY_ERROR);
    else if (choice->states[b] == BLOCK_OF_OTHER_VERSION && choice->blocks.items[b].kind == BLOCK_NEST &&
             output->overwrites_input)
      tell_of_block(outcome, choice, b, SEVERITY_ERROR, "if it has none, pass --force");
  }
}

static bool selection_is_valid(Outcome *outcome) {
  if (!named_functions_exist(outcome)) outcome->status = LOOPGP_BAD_USAGE;
  return outcome->status == LOOPGP_OK;
}

void restore_selected_blocks(Outcome *outcome) {
  if (!selection_is_valid(outcome)) return;
  BlockChoice choice = survey(outcome, NULL);
  for (int b = 0; b < choice.blocks.count; b++) {
    const MarkedBlock *block = &choice.blocks.items[b];
    if (!block_is_selected(outcome, block)) continue;
    if (block->is_damaged) tell_of_damage(outcome, &choice, b, SEVERITY_WARNING);
    choice.goes[b] = block_is_nest(block);
  }
  complete(outcome, &choice);
  outcome->edits = restore_blocks(outcome->arena, outcome->source, choice.blocks, choice.goes, false);
}

/* Any nest may need the helpers, and a function goes with its nest. */
static bool concerns_selection(const Outcome *outcome, MarkedBlocks blocks, const MarkedBlock *block) {
  for (int b = 0; b < blocks.count; b++)
    if (blocks.items[b].function == block && block_is_selected(outcome, &blocks.items[b])) return true;
  return block->kind == BLOCK_HELPERS || block_is_selected(outcome, block);
}

/* A function or helpers are stale only through the nests that use them. */
static bool is_stale_nest(const BlockChoice *choice, int index) {
  return choice->blocks.items[index].kind == BLOCK_NEST && state_is_stale(choice->states[index]);
}

void check_selected_blocks(Outcome *outcome) {
  if (!selection_is_valid(outcome)) return;
  BlockChoice choice = survey(outcome, outcome->unit);
  for (int b = 0; b < choice.blocks.count; b++) {
    BlockState state = choice.states[b];
    if (!concerns_selection(outcome, choice.blocks, &choice.blocks.items[b])) continue;
    if (state == BLOCK_NOT_COMPILED) tell_of_block(outcome, &choice, b, SEVERITY_NOTE, "");
    if (state == BLOCK_EDITED) tell_of_edit(outcome, &choice, b, SEVERITY_ERROR);
    if (state == BLOCK_DAMAGED) tell_of_damage(outcome, &choice, b, SEVERITY_ERROR);
    if (is_stale_nest(&choice, b))
      tell_of_block(outcome, &choice, b, SEVERITY_ERROR,
                    state == BLOCK_OF_OTHER_VERSION ? "if it has none, run loopgp -i --force"
                                                    : "run loopgp -i");
  }
}

/* Returns whether --force is to drop an edit to the helpers. */
static bool settle_edits(Outcome *outcome, const BlockChoice *choice) {
  const OutputOptions *output = &outcome->options->output;
  bool drops_helpers = false;
  for (int b = 0; b < choice->blocks.count; b++) {
    const MarkedBlock *block = &choice->blocks.items[b];
    if (block->is_damaged) tell_of_damage(outcome, choice, b, SEVERITY_WARNING);
    if (choice->states[b] != BLOCK_EDITED) continue;
    if (!concerns_selection(outcome, choice->blocks, block))
      tell_of_edit(outcome, choice, b, SEVERITY_WARNING);
    else if (output->force)
      drops_helpers |= block->kind == BLOCK_HELPERS;
    else
      tell_of_edit(outcome, choice, b, output->leaves_edits ? SEVERITY_WARNING : SEVERITY_ERROR);
  }
  return drops_helpers;
}

/* The user has deleted its nest, and perhaps a type or a variable that it names. */
static bool is_abandoned_function(const Source *source, const BlockChoice *choice, int index) {
  const MarkedBlock *block = &choice->blocks.items[index];
  return block->kind == BLOCK_FUNCTION && choice->states[index] == BLOCK_FRESH &&
         !words_in_span(source->bytes, (Span){block->span.end, source->length}, block->name);
}

BlockChoice choose_stale_blocks(Outcome *outcome) {
  BlockChoice choice = survey(outcome, outcome->unit);
  bool drops_helpers = settle_edits(outcome, &choice), any_goes = false;
  for (int b = 0; b < choice.blocks.count && outcome->status == LOOPGP_OK; b++) {
    const MarkedBlock *block = &choice.blocks.items[b];
    any_goes |= is_abandoned_function(outcome->source, &choice, b) && block_is_selected(outcome, block);
    if (!block_is_nest(block)) continue;
    if (block_has_edit(choice.blocks, choice.states, b))
      choice.goes[b] = outcome->options->output.force && block_is_selected(outcome, block);
    else if (block_is_selected(outcome, block))
      choice.goes[b] =
          drops_helpers || is_stale_nest(&choice, b) || outcome->options->output.renews_fresh_blocks;
    else if (is_stale_nest(&choice, b))
      tell_of_block(outcome, &choice, b, SEVERITY_WARNING, "it is not selected, and so stays");
    any_goes |= choice.goes[b];
  }
  if (any_goes) complete(outcome, &choice);
  return choice;
}
