#include "ast/syntax.h"

#include "ast/node.h"

#include <math.h>
#include <string.h>

static const struct {
  const char *spelling;
  Precedence precedence;
} OPS[] = {[OP_NONE] = {"", PRECEDENCE_ASSIGN},
           [OP_ADD] = {"+", PRECEDENCE_SUM},
           [OP_SUB] = {"-", PRECEDENCE_SUM},
           [OP_MUL] = {"*", PRECEDENCE_PRODUCT},
           [OP_DIV] = {"/", PRECEDENCE_PRODUCT},
           [OP_REM] = {"%", PRECEDENCE_PRODUCT},
           [OP_SHL] = {"<<", PRECEDENCE_SHIFT},
           [OP_SHR] = {">>", PRECEDENCE_SHIFT},
           [OP_AND] = {"&", PRECEDENCE_AND},
           [OP_OR] = {"|", PRECEDENCE_OR},
           [OP_XOR] = {"^", PRECEDENCE_XOR},
           [OP_LT] = {"<", PRECEDENCE_RELATION},
           [OP_LE] = {"<=", PRECEDENCE_RELATION},
           [OP_GT] = {">", PRECEDENCE_RELATION},
           [OP_GE] = {">=", PRECEDENCE_RELATION},
           [OP_EQ] = {"==", PRECEDENCE_EQUALITY},
           [OP_NE] = {"!=", PRECEDENCE_EQUALITY},
           [OP_LOGICAL_AND] = {"&&", PRECEDENCE_LOGICAL_AND},
           [OP_LOGICAL_OR] = {"||", PRECEDENCE_LOGICAL_OR},
           [OP_COMMA] = {",", PRECEDENCE_COMMA},
           [OP_PLUS] = {"+", PRECEDENCE_UNARY},
           [OP_NEGATE] = {"-", PRECEDENCE_UNARY},
           [OP_COMPLEMENT] = {"~", PRECEDENCE_UNARY},
           [OP_NOT] = {"!", PRECEDENCE_UNARY},
           [OP_ADDRESS] = {"&", PRECEDENCE_UNARY},
           [OP_DEREFERENCE] = {"*", PRECEDENCE_UNARY},
           [OP_REAL] = {"__real__ ", PRECEDENCE_UNARY},
           [OP_IMAGINARY] = {"__imag__ ", PRECEDENCE_UNARY},
           [OP_PRE_INCREMENT] = {"++", PRECEDENCE_UNARY},
           [OP_PRE_DECREMENT] = {"--", PRECEDENCE_UNARY},
           [OP_POST_INCREMENT] = {"++", PRECEDENCE_POSTFIX},
           [OP_POST_DECREMENT] = {"--", PRECEDENCE_POSTFIX}};

const char *op_spelling(Op op) { return OPS[op].spelling; }

bool op_is_postfix(Op op) { return OPS[op].precedence == PRECEDENCE_POSTFIX; }

const Node *syntax_visible(const Node *node) {
  while (node && node->kind == NODE_CAST && node->is_implicit) node = node->kids[0];
  return node;
}

static Precedence own_precedence(const Node *node) {
  switch (node->kind) {
  case NODE_UNARY:
  case NODE_BINARY: return OPS[node->op].precedence;
  case NODE_ASSIGN: return PRECEDENCE_ASSIGN;
  case NODE_CONDITIONAL: return PRECEDENCE_CONDITIONAL;
  case NODE_CAST: return node->kids[0]->kind == NODE_INIT_LIST ? PRECEDENCE_POSTFIX : PRECEDENCE_UNARY;
  case NODE_PAREN: return node->name ? PRECEDENCE_UNARY : PRECEDENCE_POSTFIX;
  case NODE_INTEGER:
    if (node->name) return strpbrk(node->name, " (") ? PRECEDENCE_UNARY : PRECEDENCE_POSTFIX;
    return node->value < 0 ? PRECEDENCE_UNARY : PRECEDENCE_POSTFIX;
  case NODE_FLOAT:
    return signbit(node->real) || (node->name && node->name[0] == '-') ? PRECEDENCE_UNARY
                                                                       : PRECEDENCE_POSTFIX;
  case NODE_UNKNOWN: return PRECEDENCE_UNARY;
  case NODE_FORM: return (Precedence)node->value;
  default: return PRECEDENCE_POSTFIX;
  }
}

static Precedence required_precedence(const Node *parent, int kid) {
  switch (parent->kind) {
  case NODE_UNARY: return OPS[parent->op].precedence;
  case NODE_BINARY: return OPS[parent->op].precedence + (kid == 1);
  case NODE_ASSIGN: return kid ? PRECEDENCE_ASSIGN : PRECEDENCE_UNARY;
  case NODE_CONDITIONAL:
    return kid == 0 ? PRECEDENCE_LOGICAL_OR : kid == 1 ? PRECEDENCE_ASSIGN : PRECEDENCE_CONDITIONAL;
  case NODE_CAST: return parent->is_implicit ? PRECEDENCE_COMMA : PRECEDENCE_UNARY;
  case NODE_PAREN: return parent->name ? PRECEDENCE_UNARY : PRECEDENCE_COMMA;
  case NODE_INDEX: return kid == 0 || parent->is_reversed ? PRECEDENCE_POSTFIX : PRECEDENCE_COMMA;
  case NODE_MEMBER:
  case NODE_UNKNOWN: return PRECEDENCE_POSTFIX;
  case NODE_CASE: return PRECEDENCE_CONDITIONAL;
  case NODE_FORM:
    return strstr(parent->name, (char[]){'@', (char)('0' + kid), 0}) ? PRECEDENCE_POSTFIX : PRECEDENCE_ASSIGN;
  case NODE_CALL:
  case NODE_INIT_LIST:
  case NODE_DECLARE:
  case NODE_ASSERT: return PRECEDENCE_ASSIGN;
  default: return PRECEDENCE_COMMA;
  }
}

static const Node *parsed_form(const Node *node) { return node && node->original ? node->original : node; }

/* Whether the user wrote this kid in this place. Then it needs nothing that it did not have. */
static bool is_in_place(const Node *parent, int kid) {
  const Node *parsed = parsed_form(parent);
  return span_exists(parsed->where) && parsed->kind == parent->kind && parsed->op == parent->op &&
         kid < parsed->kid_count &&
         parsed_form(syntax_visible(parent->kids[kid])) == parsed_form(syntax_visible(parsed->kids[kid]));
}

/* Whether a macro stands outside all parentheses, so that another -D could bring in any operator. */
static bool has_bare_macro(const Node *node) {
  node = syntax_visible(node);
  if (node->macro || (node->is_macro_fragment && node->kind != NODE_CALL && node->kind != NODE_CAST))
    return true;
  for (int k = 0; k < node->kid_count; k++)
    if (node->kids[k] && required_precedence(node, k) > PRECEDENCE_ASSIGN && is_in_place(node, k) &&
        has_bare_macro(node->kids[k]))
      return true;
  return false;
}

Precedence syntax_precedence(const Node *node) {
  Precedence own = own_precedence(syntax_visible(node));
  return own > PRECEDENCE_ASSIGN && has_bare_macro(node) ? PRECEDENCE_ASSIGN : own;
}

/* The mixtures that -Wparentheses warns of. */
static bool is_unclear(const Node *parent, const Node *kid) {
  if (parent->kind != NODE_BINARY)
    return kid->kind == NODE_ASSIGN && node_is_statement(parent) &&
           (parent->kind == NODE_IF || parent->kind == NODE_WHILE);
  Precedence outer = OPS[parent->op].precedence, inner = own_precedence(kid);
  bool compares = outer == PRECEDENCE_EQUALITY || outer == PRECEDENCE_RELATION;
  if (kid->kind == NODE_UNARY) return kid->op == OP_NOT && (compares || outer == PRECEDENCE_AND);
  if (kid->kind != NODE_BINARY) return false;
  if (compares) return inner == PRECEDENCE_EQUALITY || inner == PRECEDENCE_RELATION;
  if (outer == PRECEDENCE_LOGICAL_OR) return inner == PRECEDENCE_LOGICAL_AND;
  if (outer == PRECEDENCE_SHIFT) return inner == PRECEDENCE_SUM;
  return outer >= PRECEDENCE_OR && outer <= PRECEDENCE_AND && inner != outer;
}

/* Whether an `else` after the statement would attach to an `if` inside it. */
static bool ends_in_open_if(const Node *node) {
  while (node && (node->kind == NODE_IF || node->kind == NODE_FOR || node->kind == NODE_WHILE ||
                  node->kind == NODE_SWITCH || node->kind == NODE_CASE || node->kind == NODE_LABEL ||
                  node->kind == NODE_PRAGMA)) {
    if (node->kind == NODE_IF && (node->kid_count < 3 || !node->kids[2])) return true;
    node = node->kids[node->kid_count - 1];
  }
  return false;
}

static bool needs_braces(const Node *parent, int k) {
  const Node *kid = parent->kids[k];
  if (parent->kind == NODE_BLOCK || parent->kind == NODE_FORM || parent->kind == NODE_DECLARATIONS ||
      (parent->kind == NODE_FOR && k == 0))
    return false;
  if ((kid->kind == NODE_DECLARATIONS || kid->kind == NODE_DECLARE) && !is_in_place(parent, k)) return true;
  if (parent->kind != NODE_IF || k != 1) return false;
  bool has_else = parent->kid_count > 2 && parent->kids[2];
  return has_else ? ends_in_open_if(kid) : kid->kind == NODE_IF && !is_in_place(parent, k);
}

bool syntax_must_enclose(const Node *parent, int k) {
  const Node *kid = parent->kids[k];
  if (node_is_statement(kid)) return needs_braces(parent, k);
  if (is_in_place(parent, k) && own_precedence(syntax_visible(kid)) >= required_precedence(parent, k))
    return false;
  return syntax_precedence(kid) < required_precedence(parent, k) || is_unclear(parent, syntax_visible(kid));
}

static bool is_word_part(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         (unsigned char)c > '~';
}

bool syntax_would_join(char left, char right) {
  if (!left || !right) return false;
  if (is_word_part(left)) return is_word_part(right) || right == '"' || right == '\'';
  return (left == right && strchr("+-&", left)) || (left == '/' && right == '*');
}
