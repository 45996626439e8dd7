/* Statements from their kids. */
#include "ast/print.h"
#include "ast/printer.h"
#include "ast/syntax.h"

#include <string.h>

static bool has_kid(const Node *node, int k) { return k < node->kid_count && node->kids[k]; }

/* An absent kid adds nothing. */
static bool add_kid(Printer *printer, Text *text, const char *before, const Node *node, int k) {
  if (!has_kid(node, k)) return true;
  const char *kid = print_kid(printer, node, k);
  if (kid) text_format(text, "%s%s", before, kid);
  return kid;
}

static void add_nested(Text *text, const char *lines) {
  text_add(text, lines[0] == '#' ? "\n" : "\n\t");
  print_indented(text, lines, "\t");
}

/* A block follows its header on the same line, and any other statement on the next. */
static bool add_body(Printer *printer, Text *text, const Node *node, int k) {
  const char *body = has_kid(node, k) ? print_kid(printer, node, k) : ";";
  if (!body) return false;
  if (body[0] == '{' || (node->kind == NODE_IF && k == 2 && node->kids[k]->kind == NODE_IF))
    text_format(text, " %s", body);
  else
    add_nested(text, body);
  return true;
}

static void add_keyword(Text *text, const char *keyword) {
  text_format(text, "%c%s", text->bytes[text->length - 1] == '}' ? ' ' : '\n', keyword);
}

static bool add_headed(Printer *printer, Text *text, const char *keyword, const Node *node) {
  if (!add_kid(printer, text, keyword, node, 0)) return false;
  text_add_char(text, ')');
  if (!add_body(printer, text, node, 1)) return false;
  if (!has_kid(node, 2)) return true;
  add_keyword(text, "else");
  return add_body(printer, text, node, 2);
}

static bool ends_in_jump(const Node *node) {
  if (node->kind == NODE_BLOCK || node->kind == NODE_CASE || node->kind == NODE_LABEL)
    return node->kid_count && node->kids[node->kid_count - 1] &&
           ends_in_jump(node->kids[node->kid_count - 1]);
  return node->kind == NODE_BREAK || node->kind == NODE_CONTINUE || node->kind == NODE_RETURN ||
         node->kind == NODE_GOTO;
}

static bool add_block(Printer *printer, Text *text, const Node *node) {
  text_add_char(text, '{');
  for (int k = 0; k < node->kid_count; k++) {
    if (!node->kids[k]) continue;
    const char *kid = print_kid(printer, node, k);
    if (!kid) return false;
    /* The user's comment is lost here, and gcc warns without one. */
    if (k && node->kids[k]->kind == NODE_CASE && node->kids[k - 1] && !ends_in_jump(node->kids[k - 1]))
      add_nested(text, "/* fall through */");
    if (k && print_trails(node->kids[k]))
      text_format(text, " %s", kid);
    else
      add_nested(text, kid);
  }
  text_add(text, "\n}");
  return true;
}

static bool is_as_declared(const Node *declare) {
  return declare->name && declare->specifiers &&
         (!declare->original || declare->original->var == declare->var);
}

static bool shares_specifiers(const Node *a, const Node *b) {
  return is_as_declared(a) && is_as_declared(b) && !strcmp(a->specifiers, b->specifiers);
}

static const char *declared(Printer *printer, const Node *declare) {
  const Var *var = declare->var;
  if (is_as_declared(declare))
    return arena_format(printer->arena, "%s%s%s", declare->specifiers, *declare->specifiers ? " " : "",
                        declare->name);
  return var_is_automatic(var) ? var_declare(printer->arena, var, var->name) : NULL;
}

static bool add_declarations(Printer *printer, Text *text, const Node *const *declares, int count) {
  for (int d = 0; d < count; d++) {
    bool continues = d && shares_specifiers(declares[d - 1], declares[d]);
    const char *head = continues ? declares[d]->name : declared(printer, declares[d]);
    if (!head) return false;
    text_format(text, "%s%s", continues ? ", " : d ? ";\n" : "", head);
    if (!add_kid(printer, text, " = ", declares[d], 0)) return false;
  }
  text_add_char(text, ';');
  return true;
}

static bool add_for(Printer *printer, Text *text, const Node *node) {
  const Node *initial = node->kids[0];
  for (int d = 1; initial && initial->kind == NODE_DECLARATIONS && d < initial->kid_count; d++)
    if ((initial->original || !span_exists(initial->span)) &&
        !shares_specifiers(initial->kids[0], initial->kids[d]))
      return false;
  text_add(text, initial ? "for (" : "for (;");
  if (!add_kid(printer, text, "", node, 0) || !add_kid(printer, text, " ", node, 1)) return false;
  text_add_char(text, ';');
  if (!add_kid(printer, text, " ", node, 2)) return false;
  text_add_char(text, ')');
  return add_body(printer, text, node, 3);
}

static bool add_do(Printer *printer, Text *text, const Node *node) {
  text_add(text, "do");
  if (!add_body(printer, text, node, 1)) return false;
  add_keyword(text, "while (");
  if (!add_kid(printer, text, "", node, 0)) return false;
  text_add(text, ");");
  return true;
}

static bool add_labelled(Printer *printer, Text *text, const Node *node) {
  text_add(text, node->kind == NODE_LABEL ? node->name : node->kids[0] ? "case" : "default");
  if (node->kind == NODE_CASE && !add_kid(printer, text, " ", node, 0)) return false;
  text_add_char(text, ':');
  return add_body(printer, text, node, node->kid_count - 1);
}

static bool add_simple(Printer *printer, Text *text, const char *start, const Node *node) {
  text_add(text, start);
  if (!add_kid(printer, text, start[0] ? " " : "", node, 0)) return false;
  text_add_char(text, ';');
  return true;
}

static bool add_pragma(Printer *printer, Text *text, const Node *node) {
  text_format(text, "#pragma %s", node->name);
  for (int k = 0; k < node->kid_count; k++)
    if (!add_kid(printer, text, k + 1 < node->kid_count ? " " : "\n", node, k)) return false;
  return true;
}

static bool add_statement(Printer *printer, Text *text, const Node *node) {
  switch (node->kind) {
  case NODE_PRAGMA: return add_pragma(printer, text, node);
  case NODE_COMMENT:
  case NODE_TEXT: text_add(text, node->name); return true;
  case NODE_EXPRESSION:
  case NODE_EMPTY: return add_simple(printer, text, "", node);
  case NODE_DECLARE: return add_declarations(printer, text, &node, 1);
  case NODE_DECLARATIONS: return add_declarations(printer, text, node->kids, node->kid_count);
  case NODE_BLOCK: return add_block(printer, text, node);
  case NODE_IF: return add_headed(printer, text, "if (", node);
  case NODE_WHILE: return add_headed(printer, text, "while (", node);
  case NODE_SWITCH: return add_headed(printer, text, "switch (", node);
  case NODE_FOR: return add_for(printer, text, node);
  case NODE_DO: return add_do(printer, text, node);
  case NODE_CASE:
  case NODE_LABEL: return add_labelled(printer, text, node);
  case NODE_GOTO: return add_simple(printer, text, arena_format(printer->arena, "goto %s", node->name), node);
  case NODE_BREAK: return add_simple(printer, text, "break", node);
  case NODE_CONTINUE: return add_simple(printer, text, "continue", node);
  case NODE_RETURN: return add_simple(printer, text, "return", node);
  default: return false;
  }
}

const char *print_statement(Printer *printer, const Node *node) {
  if (node->kind == NODE_FORM) return print_form(printer, node);
  Text text = text_new(printer->arena);
  return add_statement(printer, &text, node) ? text.bytes : NULL;
}
