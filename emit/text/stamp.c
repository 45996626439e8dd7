#include "emit/text/stamp.h"

#include "emit/runtime/helpers.h"
#include "emit/text/code_tokens.h"
#include "emit/text/compose.h"
#include "emit/text/fingerprint.h"

static const Function *function_around(const Unit *unit, uint32_t offset) {
  for (int f = 0; f < unit->function_count; f++)
    if (span_holds(unit->functions[f]->span, offset)) return unit->functions[f];
  return NULL;
}

static bool has_code_in(const Node *node, Span span) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (has_code_in(node->kids[k], span)) return true;
  return span_contains(span, node->where);
}

/* A comment that the user adds anywhere but in the original would go with the block, and so is an edit. */
static uint32_t fingerprint_generated(Arena *scratch, const Source *source, const MarkedBlock *block,
                                      uint32_t seed) {
  Span head = {block->begin_marker, block->kind == BLOCK_NEST ? block->original.begin : block->code.end};
  seed = fingerprint_comments(source, head, block->words_before.begin, seed);
  if (block->kind == BLOCK_NEST) seed = fingerprint_comments(source, block->closers, 0, seed);
  return fingerprint_tokens(code_tokens(scratch, source, block->code), seed);
}

/* A nest takes in the stamp of its function, so that it goes with no other. */
static Stamp stamp_of_text(Arena *scratch, const Source *source, const MarkedBlock *block) {
  uint32_t callee = block->function ? block->function->stamp.code : 0;
  return (Stamp){STAMP_VERSION, fingerprint_generated(scratch, source, block, callee),
                 fingerprint_tokens(code_tokens(scratch, source, block->original), 0)};
}

static Tokens generated_tokens(Arena *scratch, const Source *source, const MarkedBlock *nest) {
  Tokens tokens = code_tokens(scratch, source, nest->code);
  Tokens more = nest->function ? code_tokens(scratch, source, nest->function->code) : (Tokens){0};
  for (int t = 0; t < more.count; t++) PUSH(scratch, tokens, more.items[t]);
  return tokens;
}

static bool includes_header(Arena *scratch, const Source *source, const MarkedBlock *helpers) {
  Tokens tokens = code_tokens(scratch, source, helpers->code);
  for (int t = 1; t < tokens.count; t++)
    if (tokens.items[t].kind == TOKEN_STRING && token_is(&tokens.items[t - 1], "include")) return true;
  return false;
}

/* As after its function was moved up, or into another file. */
static bool lacks_helpers(Arena *scratch, const Unit *unit, MarkedBlocks blocks, const MarkedBlock *nest) {
  const MarkedBlock *first = nest->function ? nest->function : nest;
  uint64_t missing =
      helpers_named_in(scratch, unit, first->code) | helpers_named_in(scratch, unit, nest->code);
  for (const MarkedBlock *block = blocks.items; block < first && missing; block++) {
    if (block->is_damaged) return false;
    if (block->kind != BLOCK_HELPERS) continue;
    missing &= ~helpers_named_in(scratch, unit, block->code);
    if (missing && includes_header(scratch, unit->source, block)) return false;
  }
  return missing;
}

static BlockState state_of(Arena *scratch, const Source *source, MarkedBlocks blocks,
                           const MarkedBlock *block, const Unit *unit) {
  if (block->is_damaged) return BLOCK_DAMAGED;
  if (block->stamp.version != STAMP_VERSION) return BLOCK_OF_OTHER_VERSION;
  Stamp now = stamp_of_text(scratch, source, block);
  if (now.code != block->stamp.code) return BLOCK_EDITED;
  if (block->kind != BLOCK_NEST) return BLOCK_FRESH;
  if (now.original != block->stamp.original) return BLOCK_NEW_ORIGINAL;
  if (!unit) return BLOCK_FRESH;
  const Function *function = function_around(unit, block->span.begin);
  if (!function || !has_code_in(function->body, block->original)) return BLOCK_NOT_COMPILED;
  if (lacks_helpers(scratch, unit, blocks, block)) return BLOCK_NEW_CONTEXT;
  now.context =
      fingerprint_context(unit, blocks, function, block->original, generated_tokens(scratch, source, block));
  return now.context == block->stamp.context ? BLOCK_FRESH : BLOCK_NEW_CONTEXT;
}

BlockState block_state(const Source *source, MarkedBlocks blocks, int index, const Unit *unit) {
  Arena *scratch = arena_new();
  BlockState state = state_of(scratch, source, blocks, &blocks.items[index], unit);
  arena_free(scratch);
  return state;
}

const BlockState *block_states(Arena *arena, const Source *source, MarkedBlocks blocks, const Unit *unit) {
  BlockState *states = NEW_ARRAY(arena, BlockState, blocks.count);
  for (int b = 0; b < blocks.count; b++) states[b] = block_state(source, blocks, b, unit);
  return states;
}

bool block_has_edit(MarkedBlocks blocks, const BlockState *states, int index) {
  const MarkedBlock *function = blocks.items[index].function;
  return states[index] == BLOCK_EDITED || (function && states[function - blocks.items] == BLOCK_EDITED);
}

static const char *describe_edit(Arena *arena, const MarkedBlock *block) {
  if (block->kind == BLOCK_HELPERS) return "loopgp's helpers were edited";
  if (block->kind == BLOCK_NEST) return "the guard or the fast path of this nest was edited";
  return arena_format(arena, "the fast path in '%s' was edited", block->name);
}

const char *block_describe(Arena *arena, const MarkedBlock *block, BlockState state) {
  switch (state) {
  case BLOCK_FRESH: return NULL;
  case BLOCK_NOT_COMPILED:
    return "these flags leave out this nest, so what its rewrite rests on is not checked";
  case BLOCK_NEW_ORIGINAL: return "the rewrite is stale: its original has changed";
  case BLOCK_NEW_CONTEXT:
    return "the rewrite is stale: its function has changed, or a callee, declaration, macro or flag that it "
           "uses";
  case BLOCK_OF_OTHER_VERSION:
    return "the rewrite is stale: another version of loopgp wrote it, and an edit to its fast path cannot be "
           "seen";
  case BLOCK_EDITED: return describe_edit(arena, block);
  case BLOCK_DAMAGED: break;
  }
  return "this block has lost a marker or a brace, and can be neither checked nor restored";
}

const char *block_state_name(BlockState state) {
  if (state_is_stale(state)) return "stale-block";
  if (state == BLOCK_NOT_COMPILED) return "unchecked-block";
  if (state == BLOCK_EDITED) return "edited-block";
  return state == BLOCK_DAMAGED ? "damaged-block" : NULL;
}

static const char *stamp_text(Arena *arena, const MarkedBlock *block) {
  Stamp stamp = block->stamp;
  if (block->kind != BLOCK_NEST) return arena_format(arena, " v%d:%08x", stamp.version, stamp.code);
  return arena_format(arena, " v%d:%08x:%08x:%08x", stamp.version, stamp.code, stamp.original, stamp.context);
}

Edits edits_with_stamps(Arena *arena, const Unit *unit, Edits edits) {
  if (!edits.count) return edits;
  Arena *scratch = arena_new();
  const Source *result = edited_source(scratch, unit->source, edits);
  MarkedBlocks earlier = blocks_find(scratch, unit->source), blocks = blocks_find(scratch, result);
  Edits stamps = {0};
  for (int b = 0; b < blocks.count; b++) {
    MarkedBlock *block = &blocks.items[b];
    if (block->is_damaged || !edits_reach(edits, block->span)) continue;
    block->stamp = stamp_of_text(scratch, result, block);
    Span place = span_before_edits(edits, block->span);
    const Function *function = block->kind == BLOCK_NEST ? function_around(unit, place.begin) : NULL;
    if (function)
      block->stamp.context =
          fingerprint_context(unit, earlier, function, place, generated_tokens(scratch, result, block));
    PUSH(scratch, stamps, (Edit){block->stamp_place, stamp_text(scratch, block)});
  }
  edits = edits_compose(arena, unit->source, edits, result, stamps);
  arena_free(scratch);
  return edits;
}
