#include "emit/text/blocks.h"

#include "emit/text/code_tokens.h"
#include "emit/text/marker_comments.h"

#include <ctype.h>

static uint32_t start_of_line(const Source *source, uint32_t offset) {
  return source->line_starts[source_position(source, offset).line - 1];
}

static uint32_t start_of_next_line(const Source *source, uint32_t offset) {
  int line = source_position(source, offset).line;
  return line < source->line_count ? source->line_starts[line] : source->length;
}

static bool is_line_directive(const Source *source, uint32_t line_start) {
  const char *at = source->bytes + line_start;
  at += strspn(at, " \t");
  return *at == '#' && !strncmp(at + 1 + strspn(at + 1, " \t"), "line ", strlen("line "));
}

static uint32_t before_space(const Source *source, uint32_t offset) {
  while (offset && isspace((unsigned char)source->bytes[offset - 1])) offset--;
  return offset;
}

static int depth_change(const Token *token) { return token_is(token, "{") - token_is(token, "}"); }

/* The branches of a conditional directive may each open a brace. */
static bool is_balanced(const Token *tokens, int count) {
  int depth = 0;
  for (int t = 0; t < count && depth >= 0; t++) {
    if (token_opens_directive(&tokens[t]) && t + 1 < count && !strncmp(tokens[t + 1].text, "if", 2))
      return true;
    depth += depth_change(&tokens[t]);
  }
  return !depth;
}

static bool may_start_statement(const Token *token) {
  return token->kind == TOKEN_NAME ? !token_is(token, "else") : word_is_among(token->text, "{ ( * ++ --");
}

static bool has_several_statements(const Token *tokens, int count) {
  for (int t = 0, depth = 0, open_dos = 0; t + 1 < count; t++) {
    const Token *token = &tokens[t];
    depth += depth_change(token) + token_is(token, "(") - token_is(token, ")");
    open_dos += !depth && token_is(token, "do");
    if (depth || !(token_is(token, ";") || token_is(token, "}"))) continue;
    if (open_dos && token_is(token + 1, "while"))
      open_dos--;
    else if (may_start_statement(token + 1))
      return true;
  }
  return false;
}

static bool ends_in_directive(Tokens tokens, const char *name) {
  const Token *last = &tokens.items[tokens.count - 1];
  /* The end of a directive is a token too. */
  return tokens.count >= 3 && token_opens_directive(last - 2) && token_is(last - 1, name);
}

/* How many of the last tokens close what was open at the original's marker: braces, or the #else of a block
   for included text. Negative if they do not. */
static int count_closers(Tokens code, Tokens rest) {
  if (code.count && ends_in_directive(code, "else"))
    return rest.count && ends_in_directive(rest, "endif") ? 3 : -1;
  int open = 0;
  for (int t = 0; t < code.count; t++) open += depth_change(&code.items[t]);
  for (int t = rest.count - open; t < rest.count; t++)
    if (t < 0 || !token_is(&rest.items[t], "}")) return -1;
  return open;
}

static bool find_original(Arena *scratch, const Source *source, Span marker, bool is_branch,
                          MarkedBlock *block) {
  block->original_marker = block->code.end = marker.begin;
  Tokens code = code_tokens(scratch, source, block->code);
  Tokens rest = code_tokens(scratch, source, (Span){marker.end, block->end_marker});
  int open = count_closers(code, rest), count = rest.count - open;
  if (open < 0 || count <= 0 || !is_balanced(rest.items, count)) return false;
  block->closers = (Span){open ? rest.items[count].span.begin : block->end_marker, block->end_marker};

  Span text = {start_of_next_line(source, marker.end), before_space(source, block->closers.begin)};
  if (text.begin > rest.items[0].span.begin)
    text.begin = marker.end;
  else if (is_line_directive(source, text.begin))
    text.begin = start_of_next_line(source, text.begin);
  uint32_t last_line = start_of_line(source, text.end);
  if (is_line_directive(source, last_line)) text.end = before_space(source, last_line);
  block->original = text;
  block->needs_braces =
      is_branch && open && token_is(&rest.items[count], "}") && has_several_statements(rest.items, count);
  return true;
}

static const MarkedBlock *function_called(Arena *scratch, const Source *source, const MarkedBlock *first,
                                          const MarkedBlock *nest) {
  Tokens code = code_tokens(scratch, source, nest->code);
  for (const MarkedBlock *block = nest; block-- > first;)
    for (int t = 0; block->kind == BLOCK_FUNCTION && !block->is_damaged && t < code.count; t++)
      if (token_is(&code.items[t], block->name)) return block;
  return NULL;
}

/* `original` is NULL if there is no such marker. */
static MarkedBlock block_between(Arena *scratch, const Source *source, const Marker *begin,
                                 const Marker *original, const Marker *end) {
  MarkedBlock block = {begin->opens,
                       {begin->span.begin, end->span.end},
                       .code = {begin->span.end, end->comment},
                       .begin_marker = begin->comment,
                       .end_marker = end->comment,
                       .stamp = end->stamp,
                       .stamp_place = end->stamp_place,
                       .words_before = begin->shared_words,
                       .words_after = end->shared_words,
                       .name = begin->name};
  if (block.kind != BLOCK_NEST ||
      (original && find_original(scratch, source, original->span, begin->starts_branch, &block)))
    return block;
  return (MarkedBlock){block.kind, block.span, .is_damaged = true};
}

MarkedBlocks blocks_find(Arena *arena, const Source *source) {
  MarkedBlocks blocks = {0};
  Markers markers = markers_find(arena, source);
  Arena *scratch = arena_new();
  const Marker *begin = NULL, *original = NULL;
  for (int m = 0; m <= markers.count; m++) {
    const Marker *marker = m < markers.count ? &markers.items[m] : NULL;
    /* In the middle of a comment the words may be prose, unless a stamp shows otherwise. */
    bool is_open = begin && !span_exists(begin->shared_words);
    if (marker && marker->kind == MARKS_ORIGINAL) {
      if (!original) original = marker;
      continue;
    }
    if (marker && marker->kind == MARKS_BEGIN && is_open && !original && span_exists(marker->shared_words))
      continue;
    bool ends = marker && marker->kind == MARKS_END, is_stamped = ends && marker->stamp.version;
    if (ends && (is_open || (begin && is_stamped))) {
      PUSH(arena, blocks, block_between(scratch, source, begin, original, marker));
    } else if (is_open) {
      Span rest = {begin->span.begin, marker ? marker->span.begin : source->length};
      PUSH(arena, blocks, (MarkedBlock){begin->opens, rest, .is_damaged = true});
    } else if (is_stamped) {
      Span rest = {(original ? original : marker)->comment, marker->stamp_place.end};
      PUSH(arena, blocks, (MarkedBlock){BLOCK_NEST, rest, .is_damaged = true});
    }
    begin = ends ? NULL : marker;
    original = NULL;
  }
  for (int b = 0; b < blocks.count; b++)
    if (block_is_nest(&blocks.items[b]))
      blocks.items[b].function = function_called(scratch, source, blocks.items, &blocks.items[b]);
  arena_free(scratch);
  return blocks;
}

bool block_touches(const Source *source, const MarkedBlock *block, int first_line, int last_line) {
  return !first_line || (source_position(source, block->span.begin).line <= last_line &&
                         source_position(source, block->span.end - 1).line >= first_line);
}
