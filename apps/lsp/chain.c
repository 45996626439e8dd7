#include "apps/lsp/chain.h"

#include "ast/flow/words.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static bool may_be_in_program(const char *word) {
  if (isdigit((unsigned char)word[word[0] == 'L'])) return true;
  return operator_find(word, strcspn(word, "(")) >= 0;
}

/* A formatter may have broken the marker over several comments, and run the next one into it. */
static const char *marked_program(Arena *arena, const Source *source, const MarkedBlock *block) {
  static const char SEPARATORS[] = " \t\r\n/*";
  char *rest = source_text(arena, source, (Span){block->begin_marker, block->code.end});
  rest = strstr(rest, "begin:");
  if (!rest) return NULL;
  rest += strlen("begin:");
  Text program = text_new(arena);
  for (const char *word; (word = strsep(&rest, SEPARATORS)) && (!*word || may_be_in_program(word));)
    if (*word) text_format(&program, "%s%s", program.length ? " " : "", word);
  return program.length ? program.bytes : NULL;
}

Chain chain_of(Arena *arena, const Source *source, const MarkedBlock *block) {
  Chain chain = {block, lines_of(source, block->span), marked_program(arena, source, block)};
  if (chain.program && script_parse(arena, chain.program, &chain.script)) chain.program = NULL;
  chain.uses_threads = words_in_span(source->bytes, block->code, "omp") ||
                       (block->function && words_in_span(source->bytes, block->function->code, "omp"));
  return chain;
}

Chain chain_at(Arena *arena, const Source *source, const Unit *unit, Lines lines) {
  MarkedBlocks blocks = blocks_find(arena, source);
  for (int b = 0; b < blocks.count; b++) {
    const MarkedBlock *block = &blocks.items[b], *function = block->function;
    if (!block_is_nest(block) || !(block_touches(source, block, lines.first, lines.last) ||
                                   (function && block_touches(source, function, lines.first, lines.last))))
      continue;
    Chain chain = chain_of(arena, source, block);
    BlockState state = block_state(source, blocks, b, unit);
    chain.is_stale = state_is_stale(state);
    chain.may_hide_edit = state == BLOCK_OF_OTHER_VERSION;
    chain.is_edited =
        state == BLOCK_EDITED ||
        (function && block_state(source, blocks, (int)(function - blocks.items), NULL) == BLOCK_EDITED);
    return chain;
  }
  return (Chain){0};
}

/* How many of the first `count` steps there are up to the last one that transforms. */
static int through_last_step(Chain chain, int count) {
  while (count && !step_transforms(chain.script.program.steps[count - 1])) count--;
  return count;
}

const char *chain_undo_title(Arena *arena, Chain chain) {
  int count = chain.program ? through_last_step(chain, chain.script.program.count) : 0;
  if (!count) return NULL;
  return arena_format(arena, "Take back %s", step_print(arena, chain.script.program.steps[count - 1]));
}

const char *chain_without_last_step(Arena *arena, Chain chain) {
  int count = chain.program ? through_last_step(chain, chain.script.program.count) : 0;
  if (!count) return NULL;
  Program program = {chain.script.program.steps, through_last_step(chain, count - 1)};
  if (!program.count && !chain.uses_threads) return "";
  bool has_range = chain.script.ranges.count > 0;
  LoopRange loops =
      has_range ? chain.script.ranges.items[0] : (LoopRange){program.steps[0].arguments.values[0]};
  return script_print(arena, program, loops, has_range);
}
