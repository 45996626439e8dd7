#include "ast/print.h"

#include "ast/node.h"
#include "ast/printer.h"
#include "ast/syntax.h"

#include <string.h>

enum { LONGEST_DESCRIPTION = 60 };

static const char *print_node(Printer *printer, const Node *node);

static const char *print_afresh(Printer *printer, const Node *node) {
  if (node->kind == NODE_CAST && node->is_implicit) return print_node(printer, node->kids[0]);
  if (node->macro && (node->original || node->is_respelled)) return NULL;
  const char *text = span_exists(node->span) ? print_spliced(printer, node) : NULL;
  if (text) return text;
  if (node->macro) return node->macro;
  bool keeps_macro_in_name = (node->kind == NODE_CAST || node->kind == NODE_CALL) && node->name;
  if (node->is_macro_fragment && !keeps_macro_in_name) return NULL;
  return node_is_statement(node) ? print_statement(printer, node) : print_expression(printer, node);
}

/* Remembers, since a failed splice is followed by printing the same kids again. */
static const char *print_node(Printer *printer, const Node *node) {
  const char **known = table_get(&printer->printed, (uintptr_t)node);
  if (known) return *known;
  const char *text = print_afresh(printer, node);
  if (node->kid_count)
    table_put(printer->arena, &printer->printed, (uintptr_t)node, COPY(printer->arena, const char *, &text));
  return text;
}

/* An initializer list is a value only as a compound literal. */
static const char *print_value(Printer *printer, const Node *node) {
  const char *text = print_node(printer, node);
  const Node *visible = syntax_visible(node);
  if (!text || visible->kind != NODE_INIT_LIST) return text;
  const char *type = type_declare(printer->arena, visible->type, "");
  return type ? arena_format(printer->arena, "(%s)%s", type, text) : NULL;
}

const char *print_bare_kid(Printer *printer, const Node *parent, int kid) {
  bool takes_list = parent->kind == NODE_DECLARE || parent->kind == NODE_INIT_LIST ||
                    parent->kind == NODE_CAST || parent->kind == NODE_UNKNOWN;
  return (takes_list ? print_node : print_value)(printer, parent->kids[kid]);
}

bool print_trails(const Node *node) {
  return node->kind == NODE_COMMENT && node->value && !strchr(node->name, '\n');
}

void print_indented(Text *text, const char *lines, const char *indentation) {
  for (const char *end = strchr(lines, '\n'); end; end = strchr(lines, '\n')) {
    text_add_bytes(text, lines, (size_t)(end + 1 - lines));
    lines = end + 1;
    if (*lines != '\n' && *lines != '#') text_add(text, indentation);
  }
  text_add(text, lines);
}

const char *print_enclosed(Printer *printer, const Node *node, const char *text) {
  if (!text) return NULL;
  if (!node_is_statement(node)) return arena_format(printer->arena, "(%s)", text);
  Text block = text_new(printer->arena);
  text_add(&block, "{\n\t");
  print_indented(&block, text, "\t");
  text_add(&block, "\n}");
  return block.bytes;
}

const char *print_kid(Printer *printer, const Node *parent, int kid) {
  const char *text = print_bare_kid(printer, parent, kid);
  return syntax_must_enclose(parent, kid) ? print_enclosed(printer, parent->kids[kid], text) : text;
}

static const char *print_alone(Arena *arena, const Unit *unit, const Node *node, bool is_operand) {
  Printer printer = {arena_new(), unit};
  const char *text = (is_operand ? print_value : print_node)(&printer, node);
  if (is_operand && syntax_precedence(node) < PRECEDENCE_POSTFIX) text = print_enclosed(&printer, node, text);
  if (text) text = arena_string(arena, text);
  arena_free(printer.arena);
  return text;
}

const char *node_print(Arena *arena, const Unit *unit, const Node *node) {
  return print_alone(arena, unit, node, false);
}

const char *node_print_operand(Arena *arena, const Unit *unit, const Node *node) {
  return print_alone(arena, unit, node, true);
}

const char *node_print_contents(Arena *arena, const Unit *unit, const Node *block) {
  Text text = text_new(arena);
  for (int k = 0; k < block->kid_count; k++) {
    const char *kid = node_print(arena, unit, block->kids[k]);
    if (!kid) return NULL;
    if (k && print_trails(block->kids[k])) text.bytes[text.length - 1] = ' ';
    text_format(&text, "%s\n", kid);
  }
  return text.bytes;
}

bool node_print_copies(const Unit *unit, const Node *node, Span span) {
  Printer printer = {arena_new(), unit, .watched = span};
  print_node(&printer, node);
  arena_free(printer.arena);
  return printer.has_copied_watched;
}

const char *node_describe(Arena *arena, const Unit *unit, const Node *node) {
  const char *full = node ? node_print(arena, unit, node) : "nothing";
  if (!full && span_exists(node->where)) full = source_text(arena, unit->source, node->where);
  if (!full) full = node->name ? node->name : "code from a macro";
  Text line = text_new(arena);
  for (; *full && line.length < LONGEST_DESCRIPTION; full++) {
    if (!strchr(" \t\r\n", *full))
      text_add_char(&line, *full);
    else if (line.length && line.bytes[line.length - 1] != ' ')
      text_add_char(&line, ' ');
  }
  /* A UTF-8 character is never cut in two. */
  for (; is_continuation_byte(*full); full++) text_add_char(&line, *full);
  if (*full) text_add(&line, "...");
  return line.bytes;
}
