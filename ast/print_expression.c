/* Expressions from their kids. */
#include "ast/print.h"
#include "ast/printer.h"
#include "ast/syntax.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *integer(Printer *printer, const Node *node) {
  const Type *type = node->type;
  bool is_promoted = type->size < (int64_t)sizeof(int32_t) && !strstr(type->canonical, "int");
  const char *length = strstr(type->canonical, "long long") ? "LL"
                       : strstr(type->canonical, "long")    ? "L"
                                                            : "";
  if (type->kind == TYPE_INTEGER && !type->is_signed && !is_promoted) {
    uint64_t value = type->size == sizeof(uint32_t) ? (uint32_t)node->value : (uint64_t)node->value;
    return arena_format(printer->arena, "%" PRIu64 "U%s", value, length);
  }
  /* The least value has no literal: its magnitude belongs to a wider type. */
  if (node->value == (type->size == sizeof(int32_t) ? INT32_MIN : INT64_MIN))
    return arena_format(printer->arena, "(%" PRId64 "%s - 1)", node->value + 1, length);
  return arena_format(printer->arena, "%" PRId64 "%s", node->value, length);
}

static const char *real(Printer *printer, const Node *node) {
  bool is_float = !strcmp(node->type->canonical, "float");
  if (!isfinite(node->real) || (!is_float && strcmp(node->type->canonical, "double") != 0)) return NULL;
  const char *text = NULL;
  for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    text = arena_format(printer->arena, "%.*g", digits, node->real);
    if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == node->real) break;
  }
  if (strchr(text, ',')) return NULL; /* a library's host has set a locale */
  return arena_format(printer->arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", is_float ? "f" : "");
}

/* In `pattern`, a digit stands for that kid and `%` for `word`. */
static const char *filled(Printer *printer, const Node *node, const char *pattern, const char *word) {
  Text text = text_new(printer->arena);
  for (; *pattern; pattern++) {
    const char *part = *pattern == '%'                      ? word
                       : *pattern >= '0' && *pattern <= '9' ? print_kid(printer, node, *pattern - '0')
                                                            : arena_substring(printer->arena, pattern, 1);
    if (!part) return NULL;
    if (text.length && syntax_would_join(text.bytes[text.length - 1], part[0])) text_add_char(&text, ' ');
    text_add(&text, part);
  }
  return text.bytes;
}

static const char *listed(Printer *printer, const Node *node, const char *before, const char *brackets) {
  Text text = text_new(printer->arena);
  text_format(&text, "%s%c", before, brackets[0]);
  for (int k = 0; k < node->kid_count; k++) {
    const char *kid = print_kid(printer, node, k);
    if (!kid) return NULL;
    text_format(&text, "%s%s", k ? ", " : "", kid);
  }
  text_add_char(&text, brackets[1]);
  return text.bytes;
}

/* Parentheses keep a macro of the same name from being expanded a second time. */
static const char *callee(Printer *printer, const Node *node) {
  if (node->name) return node->name;
  const char *name = node->function->name;
  return table_get(&printer->unit->macros, hash_string(name)) ? arena_format(printer->arena, "(%s)", name)
                                                              : name;
}

static const char *cast(Printer *printer, const Node *node) {
  if (node->name) return filled(printer, node, "%0", node->name);
  return filled(printer, node, "(%)0", type_declare(printer->arena, node->type, ""));
}

/* Anonymous members are not written. */
static const char *member(Printer *printer, const Node *node) {
  const Node *access = node;
  while (access->kids[0]->kind == NODE_MEMBER && !access->kids[0]->field->name[0]) access = access->kids[0];
  return filled(printer, access, access->is_arrow ? "0->%" : "0.%",
                node->field->name[0] ? node->field->name : NULL);
}

const char *print_form(Printer *printer, const Node *node) {
  Text text = text_new(printer->arena);
  for (const char *at = node->name; *at; at++) {
    if (*at != '`' && *at != '@') {
      text_add_char(&text, *at);
      continue;
    }
    bool is_all = *++at == '*';
    int first = is_all ? 0 : *at - '0', end = is_all ? node->kid_count : first + 1;
    for (int k = first; k < end; k++) {
      const char *kid = print_kid(printer, node, k);
      if (!kid) return NULL;
      text_add(&text, k > first ? ", " : "");
      print_indented(&text, kid, text.length && text.bytes[text.length - 1] == '\t' ? "\t" : "");
    }
  }
  return text.bytes;
}

const char *print_expression(Printer *printer, const Node *node) {
  const char *op = op_spelling(node->op);
  switch (node->kind) {
  case NODE_INTEGER: return node->name ? node->name : integer(printer, node);
  case NODE_FLOAT: return node->name ? node->name : real(printer, node);
  case NODE_STRING:
  case NODE_TEXT: return node->name;
  case NODE_FORM: return print_form(printer, node);
  case NODE_VAR: return node->var->name;
  case NODE_FUNCTION: return node->function->name;
  case NODE_PAREN: return filled(printer, node, node->name ? "% 0" : "(0)", node->name);
  case NODE_UNARY: return filled(printer, node, op_is_postfix(node->op) ? "0%" : "%0", op);
  case NODE_BINARY: return filled(printer, node, node->op == OP_COMMA ? "0, 1" : "0 % 1", op);
  case NODE_ASSIGN: return filled(printer, node, "0 %= 1", op);
  case NODE_CONDITIONAL: return filled(printer, node, "0 ? 1 : 2", NULL);
  case NODE_CAST: return cast(printer, node);
  case NODE_INDEX: return filled(printer, node, "0[1]", NULL);
  case NODE_MEMBER: return member(printer, node);
  case NODE_CALL: return listed(printer, node, callee(printer, node), "()");
  case NODE_INIT_LIST: return listed(printer, node, "", "{}");
  case NODE_ASSERT: return node->kids[0] ? listed(printer, node, "assert", "()") : "((void)0)";
  default: return NULL;
  }
}
