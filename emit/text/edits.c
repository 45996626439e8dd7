/* Rewrites, their outlined functions and the file's one block of helpers, as edits to the file. */
#include "emit/text/emit.h"

#include "emit/runtime/helpers.h"
#include "emit/text/indentation.h"
#include "emit/text/placement.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  Arena *arena;
  const Unit *unit;
  const EmitOptions *options;
  Edits edits;
} Editor;

/* Keeps the edits by position, and those at one position in the order in which they came. */
static void add_edit(Editor *editor, Span span, const char *text) {
  Edit edit = {span, text};
  PUSH(editor->arena, editor->edits, edit);
  Edit *edits = editor->edits.items;
  for (int e = editor->edits.count - 1; e > 0 && edits[e - 1].span.begin > span.begin; e--) {
    edits[e] = edits[e - 1];
    edits[e - 1] = edit;
  }
}

static bool starts_line(const Source *source, uint32_t offset) {
  return blank_line_start(source, offset) == offset;
}

/* At the start of a line a block ends with an empty line; elsewhere the rest of the line follows it. */
static void add_end_marker(const Editor *editor, Text *text, uint32_t offset) {
  const Source *source = editor->unit->source;
  bool ends_line = starts_line(source, offset);
  int line = editor->options->line_directives ? presumed_line(source, offset) : 0;
  /* No line can be number 0, so near the top of the file the rest follows at once, too. */
  if (line && line <= 2) ends_line = false;
  if (line) text_format(text, "#line %d%s", ends_line ? line - 2 : line, source->newline);
  text_add(text, comment_line(editor->arena, editor->unit, MARKER_END, !ends_line));
  if (ends_line) text_format(text, "%s%s", source->newline, source->newline);
}

static const char *helper_block(const Editor *editor, const Function *function, uint32_t offset,
                                uint64_t helpers) {
  Arena *arena = editor->arena;
  const Unit *unit = editor->unit;
  const Source *source = unit->source;
  bool keeps_lines = editor->options->line_directives;
  Text text = text_new(arena);
  text_format(&text, "%s%s", comment_line(arena, unit, MARKER_HELPERS, false), source->newline);
  Indentation indentation = indentation_at(arena, unit, function->span, function->span.begin);
  indentation.margin = "";
  /* Unpinned, the helpers would take the numbers of unrelated lines in a debugger. */
  indent_lines(&text, &indentation, helpers_text(arena, unit, helpers, editor->options->runtime_header),
               keeps_lines ? presumed_line(source, function->span.begin) : 0);
  add_end_marker(editor, &text, offset);
  return text.bytes;
}

static Span between_markers(const Source *source, Span block) {
  return (Span){source->line_starts[source_position(source, block.begin).line],
                source->line_starts[source_position(source, block.end - 1).line - 1]};
}

/* Without white space and `#line`, which a formatter or an option may have changed. */
static const char *without_layout(Arena *arena, const char *lines) {
  Text text = text_new(arena);
  for (const char *at = lines; *at; at++) {
    if (starts_with(at, "#line "))
      at += strcspn(at, "\r\n") - 1;
    else if (!isspace((unsigned char)*at) && *at != '\\')
      text_add_char(&text, *at);
  }
  return text.bytes;
}

/* The name in the block's `#include "NAME"`, or NULL. */
static const char *included_header(Arena *arena, const char *lines) {
  static const char INCLUDE[] = "#include \"";
  const char *name = strstr(lines, INCLUDE);
  if (name) name += strlen(INCLUDE);
  return name ? arena_substring(arena, name, strcspn(name, "\"")) : NULL;
}

/* A block of helpers from an earlier run. */
typedef struct {
  Span span;
  uint64_t helpers;
  const char *header; /* that it includes, or NULL */
} EarlierBlock;

/* Finds one that is as this version writes it. Any other stays as it is, beside the new one. */
static EarlierBlock earlier_block(const Editor *editor) {
  Arena *arena = editor->arena;
  const Unit *unit = editor->unit;
  for (const Trivia *trivia = unit->trivia; trivia < unit->trivia + unit->trivia_count; trivia++) {
    Span span = trivia->span;
    if (!is_helper_block(unit, trivia) ||
        source_position(unit->source, span.begin).line == source_position(unit->source, span.end - 1).line)
      continue;
    Span inside = between_markers(unit->source, span);
    const char *lines = source_text(arena, unit->source, inside);
    EarlierBlock block = {span, helpers_named_in(arena, unit, inside), included_header(arena, lines)};
    const char *expected = helpers_text(arena, unit, block.helpers, block.header);
    if (!strcmp(without_layout(arena, lines), without_layout(arena, expected))) return block;
  }
  return (EarlierBlock){0};
}

static Span with_empty_line(const Source *source, Span block) {
  const char *end = source->bytes + source->length;
  for (int lines = 0; lines < 2 && starts_line(source, block.begin); lines++) {
    const char *at = source->bytes + block.end;
    if (*at == '\r' || *at == '\n') block.end += (uint32_t)line_length(at, end);
  }
  return block;
}

/* `users` reaches from the first function that needs helpers to the last. */
static void add_helpers(Editor *editor, const Function *first, Span users, uint64_t helpers) {
  const Unit *unit = editor->unit;
  EarlierBlock earlier = earlier_block(editor);
  Span replaced = {0};
  uint32_t offset = users.begin;
  if (span_exists(earlier.span)) {
    replaced = with_empty_line(unit->source, earlier.span);
    bool serves = replaced.end <= users.begin && placement_covers(unit, replaced.end, users);
    bool has_all = earlier.header || (!editor->options->runtime_header && !(helpers & ~earlier.helpers));
    if (serves && has_all) return;
    /* A block that moves must still come before its earlier users, under their conditions. */
    if (replaced.begin < offset) offset = replaced.begin;
    if (replaced.end > users.end) users.end = replaced.end;
    helpers |= earlier.helpers;
  }
  offset = placement_covering(unit, offset, users);
  EmitOptions options = *editor->options;
  if (!options.runtime_header) options.runtime_header = earlier.header;
  const char *text = helper_block(&(Editor){editor->arena, unit, &options}, first, offset, helpers);
  add_edit(editor, (Span){offset, offset}, text);
  if (span_exists(replaced)) add_edit(editor, replaced, "");
}

static void add_outlined(Editor *editor, const Rewrite *rewrite) {
  uint32_t offset = placement_before(editor->unit, rewrite->function);
  Text block = text_new(editor->arena);
  text_add(&block, rewrite->outlined_text);
  add_end_marker(editor, &block, offset);
  add_edit(editor, (Span){offset, offset}, block.bytes);
}

Edits emit_edits(Arena *arena, const Unit *unit, const Rewrite *rewrites, int count,
                 const EmitOptions *options) {
  Editor editor = {arena, unit, options};
  const Function *first = NULL, *last = NULL;
  uint64_t helpers = 0;
  for (const Rewrite *rewrite = rewrites; rewrite < rewrites + count; rewrite++) {
    if (!rewrite->helpers) continue;
    helpers |= rewrite->helpers;
    last = rewrite->function;
    if (!first) first = last;
  }
  if (first) add_helpers(&editor, first, (Span){placement_before(unit, first), last->span.end}, helpers);
  for (const Rewrite *rewrite = rewrites; rewrite < rewrites + count; rewrite++) {
    if (rewrite->outlined_text) add_outlined(&editor, rewrite);
    add_edit(&editor, rewrite->span, rewrite->text);
  }
  return editor.edits;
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
