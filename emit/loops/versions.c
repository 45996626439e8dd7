/* The choice among a fast path's versions. Each is written by itself, so all have the same names. */
#include "emit/loops/loops.h"
#include "emit/loops/tidy.h"

static void add_needs(Arena *arena, LoopNeeds *needs, const LoopNeeds *more) {
  for (int p = 0; p < MAX_PARAMETERS; p++)
    if (more->parameter_limits[p] &&
        (!needs->parameter_limits[p] || more->parameter_limits[p] < needs->parameter_limits[p]))
      needs->parameter_limits[p] = more->parameter_limits[p];
  for (int m = 0; m < more->pins.count; m++) {
    bool is_new = true;
    for (int p = 0; p < needs->pins.count; p++)
      is_new &= !node_equal(needs->pins.items[p], more->pins.items[m]);
    if (is_new) PUSH(arena, needs->pins, more->pins.items[m]);
  }
  needs->uses_openmp |= more->uses_openmp;
}

/* Returns NULL if it cannot be written, or needs what the general loops do not have. */
static const Node *version_block(const Code *code, const Names *before, const LoopVersion *version,
                                 LoopStyle style, Loops *general) {
  Names names = names_copy(before);
  for (int b = 0; b < general->buffers.count; b++)
    names_take(&names, general->buffers.items[b].name->var->name);
  if (general->threads) names_take(&names, general->threads->var->name);
  uint64_t helpers = 0;
  Code own = {code->arena, code->unit, &names, &helpers};
  Loops loops;
  style.threads = general->threads;
  if (!emit_loops(&own, version->nest, version->plan, style, &loops, &(Refusal){0}) || loops.buffers.count ||
      loops.threads != general->threads)
    return NULL;
  *code->helpers |= helpers;
  add_needs(code->arena, &general->needs, &loops.needs);
  if (loops.stack_bytes > general->stack_bytes) general->stack_bytes = loops.stack_bytes;
  general->hides_names |= loops.hides_names;
  return name_repeats(code->arena, &names, loops.block);
}

VersionBlocks emit_versions(const Code *code, const Names *before, const Versions *versions, LoopStyle style,
                            Loops *general) {
  VersionBlocks written = {0};
  for (const LoopVersion *version = versions->items; version < versions->items + versions->count; version++) {
    const Node *block = version_block(code, before, version, style, general);
    if (!block) continue;
    written.blocks[written.versions.count] = block;
    written.versions.items[written.versions.count++] = *version;
  }
  return written;
}

const Node *choose_version(Arena *arena, const VersionBlocks *written, const Node *general) {
  if (!written->versions.count) return general;
  for (int v = written->versions.count - 1; v >= 0; v--)
    general =
        build_if(arena, version_condition(arena, &written->versions.items[v]), written->blocks[v], general);
  return build_block(arena, NODES(general));
}
