#include "emit/text/frame.h"

#include "ast/names.h"
#include "emit/text/indentation.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Arena *arena;
  const Frame *frame;
  const Source *source;
  const char *name;                   /* of the struct */
  const char *next_line, *next_field; /* what parts two statements, and two fields */
  Edits edits;
} Writer;

static bool is_field(const Frame *frame, const Node *declaration) {
  for (int l = 0; l < frame->locals.count; l++)
    if (frame->locals.items[l].declaration == declaration) return true;
  return false;
}

static void add_struct(const Writer *w, const int *order, Text *text) {
  text_add(text, "struct {");
  for (int l = 0; l < w->frame->locals.count; l++) {
    const Node *declaration = w->frame->locals.items[order[l]].declaration;
    text_format(text, "%s%s %s;", w->next_field, declaration->specifiers, declaration->name);
  }
  text_format(text, "%s} %s;", w->next_line, w->name);
}

static void replace(Writer *w, Span span, Text *text) {
  int lines = source_position(w->source, span.end).line - source_position(w->source, span.begin).line;
  while (w->frame->keeps_lines && lines--) text_add(text, w->source->newline);
  PUSH(w->arena, w->edits, (Edit){span, text->bytes});
}

/* With its line, if nothing else stands there. */
static Span removed_span(const Writer *w, Span statement) {
  int64_t start = blank_line_start(w->source, statement.begin);
  const char *rest = w->source->bytes + statement.end;
  size_t blanks = strspn(rest, " \t");
  if (start < 0 || (rest[blanks] != '\n' && rest[blanks] != '\r')) return statement;
  size_t length = line_length(rest, w->source->bytes + w->source->length);
  return (Span){(uint32_t)start, statement.end + (uint32_t)length};
}

/* Gives each declarator a statement of its own, around its initializer, which stays in place. */
static void respell(Writer *w, const Node *statement, Text text) {
  uint32_t from = statement->span.begin;
  for (int k = 0; k < statement->kid_count; k++) {
    const Node *declaration = statement->kids[k], *value = declaration->kids[0];
    bool is_moved = is_field(w->frame, declaration);
    if (is_moved && !value) continue;
    if (text.length) text_add(&text, w->next_line);
    if (is_moved)
      text_format(&text, "%s.%s", w->name, declaration->var->name);
    else
      text_format(&text, "%s %s", declaration->specifiers, declaration->name);
    if (value) {
      text_add(&text, " = ");
      replace(w, (Span){from, value->span.begin}, &text);
      text = text_new(w->arena);
      from = value->span.end;
    }
    text_add_char(&text, ';');
  }
  replace(w, text.length ? (Span){from, statement->span.end} : removed_span(w, statement->span), &text);
}

static int compare_edits(const void *left, const void *right) {
  uint32_t a = ((const Edit *)left)->span.begin, b = ((const Edit *)right)->span.begin;
  return (a > b) - (a < b);
}

Edits frame_edits(Arena *arena, const Frame *frame, const int *order) {
  const Unit *unit = frame->unit;
  const Local *locals = frame->locals.items;
  Indentation indentation = indentation_at(arena, unit, frame->function->span, locals->statement->span.begin);
  Writer w = {arena, frame, unit->source, names_fresh(&(Names){arena, unit}, "frame"), " ", " "};
  if (!frame->keeps_lines) {
    w.next_line = arena_format(arena, "%s%s", unit->source->newline, indentation.margin);
    w.next_field = arena_format(arena, "%s%s", w.next_line, indentation.step);
  }
  for (int l = 0; l < frame->locals.count; l++) {
    Text text = text_new(arena);
    if (!l) add_struct(&w, order, &text);
    if (!l || locals[l].statement != locals[l - 1].statement) respell(&w, locals[l].statement, text);
    const char *name = locals[l].declaration->var->name;
    for (int u = 0; u < locals[l].uses.count; u++) {
      uint32_t at = locals[l].uses.items[u];
      PUSH(arena, w.edits,
           (Edit){{at, at + (uint32_t)strlen(name)}, arena_format(arena, "%s.%s", w.name, name)});
    }
  }
  if (w.edits.count) qsort(w.edits.items, (size_t)w.edits.count, sizeof(Edit), compare_edits);
  return w.edits;
}
