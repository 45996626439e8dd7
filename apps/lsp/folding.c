/* Folds for generated code. */
#include "apps/lsp/decorations.h"
#include "emit/text/blocks.h"
#include "emit/text/code_tokens.h"

typedef LIST(int) OpenBraces;

/* Lines count from 1 here. The first stays in view. */
static void add_range(json_t *ranges, int first, int last, const char *kind) {
  if (last > first)
    json_array_append_new(
        ranges, json_pack("{si si ss*}", "startLine", first - 1, "endLine", last - 1, "kind", kind));
}

/* An editor that gets ranges from a server drops those that it would have found in the user's code. */
static void add_braces(const Work *work, json_t *ranges, Span span, OpenBraces *open) {
  const Source *source = work->document->source;
  Tokens tokens = code_tokens(work->arena, source, span);
  for (const Token *token = tokens.items; token < tokens.items + tokens.count; token++) {
    if (token_is(token, "{")) PUSH(work->arena, *open, source_position(source, token->span.begin).line);
    if (token_is(token, "}") && open->count)
      add_range(ranges, open->items[--open->count], source_position(source, token->span.begin).line - 1,
                NULL);
  }
}

json_t *answer_folding_range(const Work *work) {
  const Source *source = work->document->source;
  MarkedBlocks blocks = blocks_find(work->arena, source);
  if (!blocks.count) return message_result(work->id, NULL);
  json_t *ranges = json_array();
  OpenBraces open = {0};
  uint32_t done = 0;
  for (const MarkedBlock *block = blocks.items; block < blocks.items + blocks.count; block++) {
    if (block->is_damaged) continue;
    add_braces(work, ranges, (Span){done, block->span.begin}, &open);
    Lines lines = lines_of(source, block->span);
    if (block->kind == BLOCK_NEST) {
      lines.last = source_position(source, block->original_marker).line - 1;
      add_braces(work, ranges, block->original, &open);
    }
    add_range(ranges, lines.first, lines.last, "region");
    done = block->span.end;
  }
  add_braces(work, ranges, (Span){done, source->length}, &open);
  return message_result(work->id, ranges);
}
