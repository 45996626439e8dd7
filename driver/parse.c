#include "driver/parse.h"

#include "driver/other_files.h"
#include "driver/settings.h"
#include "driver/size.h"
#include "emit/text/restore.h"
#include "emit/text/stamp.h"

#include <string.h>

static const bool *blocks_to_hide(Arena *arena, const Source *source, MarkedBlocks blocks,
                                  bool ignores_edits) {
  const BlockState *states = block_states(arena, source, blocks, NULL);
  bool *hides = NEW_ARRAY(arena, bool, blocks.count);
  for (int b = 0; b < blocks.count; b++)
    hides[b] = block_is_nest(&blocks.items[b]) && (ignores_edits || !block_has_edit(blocks, states, b));
  restore_add_unused(source, blocks, hides);
  return hides;
}

/* The parser knows a marker only as loopgp writes it, and not once a formatter has broken it up. */
static void mark_generated(Arena *arena, Unit *unit, MarkedBlocks blocks) {
  LIST(Trivia) all = {0};
  for (int t = 0, b = 0; t < unit->trivia_count || b < blocks.count;) {
    if (b < blocks.count &&
        (t == unit->trivia_count || blocks.items[b].span.begin <= unit->trivia[t].span.begin))
      PUSH(arena, all, (Trivia){TRIVIA_GENERATED, blocks.items[b++].span});
    else if (unit->trivia[t++].kind != TRIVIA_GENERATED)
      PUSH(arena, all, unit->trivia[t - 1]);
  }
  unit->trivia = all.items;
  unit->trivia_count = all.count;
}

/* A new function must not take the name of one that the parser did not see. */
static void reserve_function_names(Arena *arena, Unit *unit, MarkedBlocks blocks) {
  unit->names.slots = COPY_ARRAY(arena, TableSlot, unit->names.slots, unit->names.capacity);
  for (int b = 0; b < blocks.count; b++) {
    const MarkedBlock *block = &blocks.items[b];
    if (block->kind == BLOCK_FUNCTION && !block->is_damaged)
      table_put(arena, &unit->names, hash_string(block->name), block->name);
  }
}

const Unit *parse_originals(Arena *arena, const Source *source, CompileFlags flags, bool ignores_edits,
                            Diagnostics *diagnostics) {
  MarkedBlocks blocks = blocks_find(arena, source);
  if (!blocks.count) return parse_unit(arena, source, flags, diagnostics);
  const bool *hides = blocks_to_hide(arena, source, blocks, ignores_edits);
  const Unit *parsed =
      parse_unit(arena, restore_by_blanking(arena, source, blocks, hides), flags, diagnostics);
  if (!parsed) return NULL;
  Unit *unit = COPY(arena, Unit, parsed);
  unit->source = source;
  mark_generated(arena, unit, blocks);
  reserve_function_names(arena, unit, blocks);
  return unit;
}

static void add_flag(Arena *arena, CompileFlags *flags, const char *flag) {
  Strings all = {0};
  for (int k = 0; k < flags->flag_count; k++) PUSH(arena, all, flags->flags[k]);
  PUSH(arena, all, flag);
  flags->flags = all.items;
  flags->flag_count = all.count;
}

void add_recommended_machine(Arena *arena, const Options *options, CompileFlags *flags) {
#ifdef __x86_64__
  static const char *const MARCHES[][2] = {
      {"host", "-march=native"}, {"avx2", "-march=x86-64-v3"}, {"avx512", "-march=x86-64-v4"}};
  bool is_whole_command = flags->directory || options->input.parser_flag_count;
  for (int k = 0; k < flags->flag_count; k++)
    is_whole_command |= starts_with(flags->flags[k], "-m") || starts_with(flags->flags[k], "-O") ||
                        strstr(flags->flags[k], "-target") || flags->flags[k][0] == '@';
  for (int m = 0; m < COUNT_OF(MARCHES) && !is_whole_command; m++)
    if (!strcmp(options->fitness.target, MARCHES[m][0])) add_flag(arena, flags, MARCHES[m][1]);
#else
  (void)arena, (void)options, (void)flags;
#endif
}

const Unit *driver_parse(Outcome *outcome, const Source *source) {
  const OutputOptions *output = &outcome->options->output;
  bool is_for_size = model_at(outcome->options->fitness.model)->is_for_size && !output->restore;
  CompileFlags flags;
  const Unit *unit = NULL;
  if (driver_flags(outcome->arena, outcome->options, source->path, &flags, &outcome->diagnostics) &&
      (!is_for_size || size_parser_flags(outcome, &flags))) {
    if (!is_for_size) add_recommended_machine(outcome->arena, outcome->options, &flags);
    if (output->omits_openmp && !outcome->options->input.known_flags)
      add_flag(outcome->arena, &flags, "-U_OPENMP");
    flags.ignores_openmp = outcome->options->input.ignores_openmp;
    unit = parse_originals(outcome->arena, source, flags, output->force || output->only_checks,
                           &outcome->diagnostics);
  }
  if (!unit) outcome->status = LOOPGP_BAD_INPUT;
  /* What runs a nest by itself could not link the callee. */
  const Options *options = outcome->options;
  if (unit && options->input.project && !options->evidence.verify && !options->evidence.tune)
    other_files_import(outcome->arena, unit, options->input.project);
  return unit;
}
