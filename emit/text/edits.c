/* Rewrites and blocks of helpers as edits to the file. */
#include "emit/text/emit.h"

#include "emit/runtime/helpers.h"
#include "emit/text/indentation.h"
#include "emit/text/placement.h"

typedef struct {
  uint32_t offset;
  uint64_t helpers;
} Block;

typedef LIST(Block) Blocks;

static void add_definitions(Text *text, const Unit *unit, const Function *function, uint64_t helpers,
                            int pinned_line) {
  Code code = {.arena = text->arena, .unit = unit, .text = text_new(text->arena)};
  helpers_define(&code, helpers);
  Indentation indentation = indentation_at(text->arena, unit, function->span, function->span.begin);
  indentation.margin = "";
  indent_lines(text, &indentation, code.text.bytes, pinned_line);
}

/* At the start of a line the block ends with an empty line; elsewhere the rest of the line follows it. */
static Edit new_block(Arena *arena, const Unit *unit, const Function *function, Block block,
                      const EmitOptions *options) {
  const Source *source = unit->source;
  bool starts_line = blank_line_start(source, block.offset) == block.offset;
  Text text = text_new(arena);
  text_format(&text, "%s%s", comment_line(arena, unit, MARKER_HELPERS, false), source->newline);
  /* Unpinned, the helpers would take the numbers of unrelated lines in a debugger. */
  add_definitions(&text, unit, function, block.helpers,
                  options->line_directives ? presumed_line(source, function->span.begin) : 0);
  int line = options->line_directives ? presumed_line(source, block.offset) : 0;
  /* No line can be number 0, so near the top of the file the rest follows at once, too. */
  if (line && line <= 2) starts_line = false;
  if (line) text_format(&text, "#line %d%s", starts_line ? line - 2 : line, source->newline);
  text_add(&text, comment_line(arena, unit, MARKER_END, !starts_line));
  if (starts_line) text_format(&text, "%s%s", source->newline, source->newline);
  return (Edit){{block.offset, block.offset}, text.bytes};
}

static Edit block_edit(Arena *arena, const Unit *unit, const Function *function, Block block,
                       const EmitOptions *options) {
  Span earlier = placement_earlier_block(unit, block.offset);
  if (!span_exists(earlier) || options->line_directives)
    return new_block(arena, unit, function, block, options);
  const Source *source = unit->source;
  uint32_t last_line = source->line_starts[source_position(source, earlier.end - 1).line - 1];
  Text text = text_new(arena);
  add_definitions(&text, unit, function, block.helpers, 0);
  return (Edit){{last_line, last_line}, text.bytes};
}

static Blocks earlier_blocks(Arena *arena, const Unit *unit) {
  Blocks blocks = {0};
  for (int t = 0; t < unit->trivia_count; t++) {
    uint64_t helpers = helpers_defined_by(arena, unit, &unit->trivia[t]);
    if (helpers) PUSH(arena, blocks, (Block){unit->trivia[t].span.end, helpers});
  }
  return blocks;
}

Edits emit_edits(Arena *arena, const Unit *unit, const Rewrite *rewrites, int count,
                 const EmitOptions *options) {
  Edits edits = {0};
  Blocks blocks = earlier_blocks(arena, unit);
  for (int first = 0, next = 0; first < count; first = next) {
    const Function *function = rewrites[first].function;
    uint64_t needed = 0;
    for (; next < count && rewrites[next].function == function; next++) needed |= rewrites[next].helpers;
    needed = helpers_closure(needed);
    for (int b = 0; b < blocks.count && needed; b++)
      if (needed & blocks.items[b].helpers && blocks.items[b].offset <= function->span.begin &&
          placement_covers(unit, blocks.items[b].offset, function->span))
        needed &= ~blocks.items[b].helpers;
    if (needed) {
      Block block = {placement_before(unit, function), needed};
      PUSH(arena, blocks, block);
      /* A conditional that ends inside the function may have started before earlier edits. */
      Edit edit = block_edit(arena, unit, function, block, options);
      PUSH(arena, edits, edit);
      for (int e = edits.count - 1; e > 0 && edits.items[e - 1].span.begin > edit.span.begin; e--) {
        edits.items[e] = edits.items[e - 1];
        edits.items[e - 1] = edit;
      }
    }
    for (int r = first; r < next; r++) PUSH(arena, edits, (Edit){rewrites[r].span, rewrites[r].text});
  }
  return edits;
}

const char *emit_apply(Arena *arena, const Source *source, Edits edits, size_t *length) {
  Text text = text_new(arena);
  uint32_t done = 0;
  for (int e = 0; e < edits.count; e++) {
    Span span = edits.items[e].span;
    text_add_bytes(&text, source->bytes + done, span.begin - done);
    text_add(&text, edits.items[e].text);
    done = span.end > span.begin ? span.end : span.begin;
  }
  text_add_bytes(&text, source->bytes + done, source->length - done);
  if (length) *length = text.length;
  return text.bytes;
}
