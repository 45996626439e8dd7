#include "emit/text/restore.h"

#include "base/text.h"
#include "emit/runtime/helpers.h"
#include "emit/text/code_tokens.h"
#include "emit/text/indentation.h"

/* What the text that stays mentions, from some place to the end of the file. */
typedef struct {
  Arena *arena;
  const Source *source;
  Table names, helper_names; /* by hash_string */
} Uses;

/* A step that was written without markers may use helpers too, but only these names can be its own. */
static bool may_name_helper(const char *name, bool is_generated) {
  return starts_with(name, HELPER_PREFIX) ||
         (is_generated && (starts_with(name, "LOOPGP_") || starts_with(name, "sqrt")));
}

static void note_uses(Uses *uses, Span span, bool is_generated) {
  Tokens tokens = code_tokens(uses->arena, uses->source, span);
  for (int t = 0; t < tokens.count; t++) {
    const char *name = tokens.items[t].text;
    if (tokens.items[t].kind != TOKEN_NAME) continue;
    table_put(uses->arena, &uses->names, hash_string(name), name);
    if (may_name_helper(name, is_generated))
      table_put(uses->arena, &uses->helper_names, hash_string(name), name);
  }
}

static bool is_used(const Uses *uses, const MarkedBlock *block) {
  if (block->kind == BLOCK_FUNCTION) return table_get(&uses->names, hash_string(block->name)) != NULL;
  Tokens tokens = code_tokens(uses->arena, uses->source, block->code);
  for (int t = 0; t < tokens.count && uses->helper_names.count; t++) {
    const Token *token = &tokens.items[t];
    bool is_runtime_header = t && token->kind == TOKEN_STRING && token_is(token - 1, "include");
    if (is_runtime_header || table_get(&uses->helper_names, hash_string(token->text))) return true;
  }
  return false;
}

void restore_add_unused(const Source *source, MarkedBlocks blocks, bool *goes) {
  Uses uses = {arena_new(), source};
  for (int b = blocks.count - 1; b >= 0; b--) {
    const MarkedBlock *block = &blocks.items[b];
    note_uses(&uses, (Span){block->span.end, b + 1 < blocks.count ? block[1].span.begin : source->length},
              false);
    if (block->kind != BLOCK_NEST && !block->is_damaged) goes[b] = !is_used(&uses, block);
    note_uses(&uses, goes[b] ? block->original : block->span, !goes[b]);
  }
  arena_free(uses.arena);
}

typedef struct {
  Arena *arena;
  const Source *source;
  bool keeps_lines;
  Edits edits;
} Restoring;

static void remove_text(Restoring *r, Span span) {
  if (span.end > span.begin) PUSH(r->arena, r->edits, (Edit){span, ""});
}

/* A block that has directives of its own has not moved the lines after it. */
static void remove_lines(Restoring *r, const MarkedBlock *block, Span span) {
  const Source *source = r->source;
  const char *text = "";
  if (r->keeps_lines && !memmem(source->bytes + block->span.begin, block->span.end - block->span.begin,
                                "#line ", strlen("#line ")))
    text = arena_format(r->arena, "%s#line %d%s",
                        blank_line_start(source, span.begin) < 0 ? source->newline : "",
                        presumed_line(source, span.end), source->newline);
  PUSH(r->arena, r->edits, (Edit){span, text});
}

static const char *margin_at(const Source *source, uint32_t offset) {
  return source->bytes + source->line_starts[source_position(source, offset).line - 1];
}

/* The original's lines move out by as much as its marker stands further in than the end marker. */
static void remove_inset(Restoring *r, const MarkedBlock *block, Span original) {
  const char *bytes = r->source->bytes, *begin = bytes + original.begin, *end = bytes + original.end;
  const char *inset = margin_at(r->source, block->original_marker);
  size_t margin = strspn(margin_at(r->source, block->end_marker), " \t"), width = strspn(inset, " \t");
  if (width <= margin || !text_may_move(begin, end)) return;
  inset += margin;
  width -= margin;
  for (const char *line = begin; line < end; line += line_length(line, end)) {
    size_t after = inset_position(line, inset);
    const char *at = line + (after >= width ? after - width : 0);
    if (line_may_move(begin, line, end) && !strncmp(at, inset, width))
      remove_text(r, (Span){(uint32_t)(at - bytes), (uint32_t)(at - bytes + (ptrdiff_t)width)});
  }
}

static uint32_t after_line_end(const Source *source, uint32_t offset) {
  return offset + (uint32_t)line_length(source->bytes + offset, source->bytes + source->length);
}

static bool ends_line(const Source *source, uint32_t offset) {
  const char *rest = source->bytes + offset;
  return strchr("\r\n", rest[strspn(rest, " \t")]) != NULL;
}

/* As an edited original may, in a comment or a directive. */
static bool would_swallow_more(const Restoring *r, Span original) {
  Tokens tokens = code_tokens(r->arena, r->source, original);
  const Token *last = &tokens.items[tokens.count - 1];
  return last->kind == TOKEN_END || last->span.end < original.end;
}

static void insert_text(Restoring *r, uint32_t offset, const char *text) {
  PUSH(r->arena, r->edits, (Edit){{offset, offset}, text});
}

static void restore_nest(Restoring *r, const MarkedBlock *block) {
  const Source *source = r->source;
  Span original = block->original;
  int64_t line_start = blank_line_start(source, block->span.begin);
  if (line_start < 0) {
    uint32_t first = original.begin + (uint32_t)strspn(source->bytes + original.begin, " \t");
    original.begin = source->bytes[first] == '#' ? original.begin - (uint32_t)strlen(source->newline) : first;
  }
  if (!ends_line(source, block->span.end) && ends_line(source, original.end) &&
      would_swallow_more(r, original))
    original.end = after_line_end(source, original.end);
  uint32_t begin = line_start < 0 ? block->span.begin : (uint32_t)line_start;
  const char *margin = margin_at(source, block->end_marker);
  margin = arena_substring(r->arena, margin, strspn(margin, " \t"));
  if (block->needs_braces)
    insert_text(r, begin, line_start < 0 ? "{ " : arena_format(r->arena, "%s{%s", margin, source->newline));
  remove_lines(r, block, (Span){begin, original.begin});
  remove_inset(r, block, original);
  if (block->needs_braces)
    insert_text(r, original.end, arena_format(r->arena, "%s%s}", source->newline, margin));
  remove_lines(r, block, (Span){original.end, block->span.end});
}

/* At the start of a line, a block at file scope was written with an empty line after it. */
static void remove_block(Restoring *r, const MarkedBlock *block) {
  Span span = block->span;
  if (blank_line_start(r->source, span.begin) == span.begin)
    for (int lines = 0; lines < 2 && strchr("\r\n", r->source->bytes[span.end]); lines++)
      span.end = after_line_end(r->source, span.end);
  remove_lines(r, block, span);
}

Edits restore_blocks(Arena *arena, const Source *source, MarkedBlocks blocks, const bool *goes,
                     bool keeps_lines) {
  Restoring restoring = {arena, source, keeps_lines};
  for (int b = 0; b < blocks.count; b++) {
    const MarkedBlock *block = &blocks.items[b];
    if (!goes[b]) continue;
    remove_text(&restoring, block->words_before);
    (block->kind == BLOCK_NEST ? restore_nest : remove_block)(&restoring, block);
    remove_text(&restoring, block->words_after);
  }
  return restoring.edits;
}

static void blank_out(Arena *scratch, const Source *source, Span span, char *bytes) {
  Tokens tokens = code_tokens(scratch, source, span);
  for (int t = 0; t < tokens.count; t++)
    for (uint32_t at = tokens.items[t].span.begin; at < tokens.items[t].span.end; at++)
      if (bytes[at] != '\r' && bytes[at] != '\n') bytes[at] = ' ';
}

const Source *restore_by_blanking(Arena *arena, const Source *source, MarkedBlocks blocks, const bool *goes) {
  Source *blanked = COPY(arena, Source, source);
  char *bytes = arena_copy(arena, source->bytes, source->length + 1);
  blanked->bytes = bytes;
  Arena *scratch = arena_new();
  for (int b = 0; b < blocks.count; b++) {
    const MarkedBlock *block = &blocks.items[b];
    if (!goes[b]) continue;
    blank_out(scratch, source, block->code, bytes);
    blank_out(scratch, source, block->closers, bytes);
    if (!block->needs_braces) continue;
    bytes[code_tokens(scratch, source, block->code).items[0].span.begin] = '{';
    bytes[block->closers.begin] = '}';
  }
  arena_free(scratch);
  return blanked;
}
