#include "parser/convert.h"

#include "ast/syntax.h"
#include "base/text.h"

#include <stdlib.h>

static const Op BINARY_OPS[] = {[CXBinaryOperator_Mul] = OP_MUL,
                                [CXBinaryOperator_Div] = OP_DIV,
                                [CXBinaryOperator_Rem] = OP_REM,
                                [CXBinaryOperator_Add] = OP_ADD,
                                [CXBinaryOperator_Sub] = OP_SUB,
                                [CXBinaryOperator_Shl] = OP_SHL,
                                [CXBinaryOperator_Shr] = OP_SHR,
                                [CXBinaryOperator_LT] = OP_LT,
                                [CXBinaryOperator_GT] = OP_GT,
                                [CXBinaryOperator_LE] = OP_LE,
                                [CXBinaryOperator_GE] = OP_GE,
                                [CXBinaryOperator_EQ] = OP_EQ,
                                [CXBinaryOperator_NE] = OP_NE,
                                [CXBinaryOperator_And] = OP_AND,
                                [CXBinaryOperator_Xor] = OP_XOR,
                                [CXBinaryOperator_Or] = OP_OR,
                                [CXBinaryOperator_LAnd] = OP_LOGICAL_AND,
                                [CXBinaryOperator_LOr] = OP_LOGICAL_OR,
                                [CXBinaryOperator_MulAssign] = OP_MUL,
                                [CXBinaryOperator_DivAssign] = OP_DIV,
                                [CXBinaryOperator_RemAssign] = OP_REM,
                                [CXBinaryOperator_AddAssign] = OP_ADD,
                                [CXBinaryOperator_SubAssign] = OP_SUB,
                                [CXBinaryOperator_ShlAssign] = OP_SHL,
                                [CXBinaryOperator_ShrAssign] = OP_SHR,
                                [CXBinaryOperator_AndAssign] = OP_AND,
                                [CXBinaryOperator_XorAssign] = OP_XOR,
                                [CXBinaryOperator_OrAssign] = OP_OR,
                                [CXBinaryOperator_Comma] = OP_COMMA};

static const Op UNARY_OPS[] = {[CXUnaryOperator_PostInc] = OP_POST_INCREMENT,
                               [CXUnaryOperator_PostDec] = OP_POST_DECREMENT,
                               [CXUnaryOperator_PreInc] = OP_PRE_INCREMENT,
                               [CXUnaryOperator_PreDec] = OP_PRE_DECREMENT,
                               [CXUnaryOperator_AddrOf] = OP_ADDRESS,
                               [CXUnaryOperator_Deref] = OP_DEREFERENCE,
                               [CXUnaryOperator_Plus] = OP_PLUS,
                               [CXUnaryOperator_Minus] = OP_NEGATE,
                               [CXUnaryOperator_Not] = OP_COMPLEMENT,
                               [CXUnaryOperator_LNot] = OP_NOT,
                               [CXUnaryOperator_Real] = OP_REAL,
                               [CXUnaryOperator_Imag] = OP_IMAGINARY,
                               [CXUnaryOperator_Coawait] = OP_NONE};

static const Type *type_of(Converter *converter, CXCursor cursor) {
  return convert_type(converter, clang_getCursorType(cursor));
}

static const Type *value_type_of(Converter *converter, CXCursor cursor) {
  return type_decayed(converter, type_of(converter, cursor));
}

static Node *leaf(Converter *converter, NodeKind kind, CXCursor cursor) {
  return node_new(converter->arena, kind, type_of(converter, cursor), NULL, 0);
}

static Node *integer(Converter *converter, CXCursor cursor) {
  Node *node = leaf(converter, NODE_INTEGER, cursor);
  bool is_character = cursor.kind == CXCursor_CharacterLiteral;
  const char *text = take_kind(converter, cursor.kind == CXCursor_CXXBoolLiteralExpr ? TOKEN_NAME
                                          : is_character                             ? TOKEN_CHARACTER
                                                                                     : TOKEN_NUMBER);
  if (cursor.kind != CXCursor_IntegerLiteral || node->type->kind != TYPE_INTEGER)
    node->name = arena_string(converter->arena, text);
  return cursor_integer_value(cursor, &node->value) ? node : NULL;
}

static Node *real(Converter *converter, CXCursor cursor) {
  Node *node = leaf(converter, NODE_FLOAT, cursor);
  node->name = arena_string(converter->arena, take_kind(converter, TOKEN_NUMBER));
  if (cursor.kind == CXCursor_ImaginaryLiteral) return node;
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  if (!result) return NULL;
  node->real = clang_EvalResult_getAsDouble(result);
  clang_EvalResult_dispose(result);
  return node;
}

static Node *string(Converter *converter, CXCursor cursor) {
  int first = converter->at, end = first + 1;
  if (!words_include(converter, (Range){first, end}, "__func__ __FUNCTION__ __PRETTY_FUNCTION__")) {
    take_kind(converter, TOKEN_STRING);
    while (word_at(converter, end)->kind == TOKEN_STRING) end++;
  }
  take_until(converter, end);
  Spelling spelling = spell(converter, (Range){first, end}, (Cursors){0});
  Node *node = leaf(converter, NODE_STRING, cursor);
  node->name = spelling.text;
  converter->may_change = spelling.is_fragment;
  return node;
}

static Node *reference(Converter *converter, CXCursor cursor) {
  CXCursor declaration = clang_getCursorReferenced(cursor);
  Node *node = convert_reference(converter, declaration);
  take(converter, cursor_name(converter->scratch, declaration));
  return node;
}

static Node *wrapped(Converter *converter, const Node *operand) {
  return node_new(converter->arena, NODE_PAREN, operand->type, &operand, 1);
}

static Node *parenthesized(Converter *converter, CXCursor operand) {
  take(converter, "(");
  Node *node = wrapped(converter, convert_expression(converter, operand));
  take(converter, ")");
  return node;
}

static Node *unary(Converter *converter, CXCursor cursor, CXCursor kid) {
  enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
  if (kind == CXUnaryOperator_Extension) {
    take(converter, "__extension__");
    Node *node = wrapped(converter, convert_expression(converter, kid));
    node->name = "__extension__";
    return node;
  }
  Op op = UNARY_OPS[kind];
  if (op == OP_REAL || op == OP_IMAGINARY)
    take_kind(converter, TOKEN_NAME);
  else if (!op_is_postfix(op))
    take(converter, op_spelling(op));
  const Node *operand = convert_expression(converter, kid);
  if (op_is_postfix(op)) take(converter, op_spelling(op));
  const Type *type = op == OP_DEREFERENCE ? operand->type->element
                     : op == OP_ADDRESS   ? type_pointer_to(converter, operand->type)
                                          : value_type_of(converter, cursor);
  return type ? (Node *)node_unary(converter->arena, op, type, operand) : NULL;
}

static Node *binary(Converter *converter, CXCursor cursor, Cursors kids) {
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
  bool assigns = kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign;
  Op op = BINARY_OPS[kind];
  const Node *left = convert_expression(converter, kids.items[0]);
  take(converter, assigns ? arena_format(converter->scratch, "%s=", op_spelling(op)) : op_spelling(op));
  const Node *right = convert_expression(converter, kids.items[1]);
  Node *node = (Node *)node_binary(converter->arena, op, value_type_of(converter, cursor), left, right);
  if (assigns) node->kind = NODE_ASSIGN;
  return node;
}

static Node *conditional(Converter *converter, CXCursor cursor, Cursors kids) {
  const Node *parts[3];
  for (int k = 0; k < COUNT_OF(parts); k++) {
    if (k) take(converter, k == 1 ? "?" : ":");
    parts[k] = convert_expression(converter, kids.items[k]);
  }
  return node_new(converter->arena, NODE_CONDITIONAL, value_type_of(converter, cursor), parts,
                  COUNT_OF(parts));
}

static Node *subscript(Converter *converter, CXCursor cursor, Cursors kids) {
  const Node *left = convert_expression(converter, kids.items[0]);
  take(converter, "[");
  const Node *right = convert_expression(converter, kids.items[1]);
  take(converter, "]");
  bool is_reversed = right->type->kind == TYPE_POINTER;
  const Node *parts[] = {is_reversed ? right : left, is_reversed ? left : right};
  if (parts[0]->type->kind != TYPE_POINTER)
    return converter->has_failed
               ? NULL
               : convert_unknown(converter, cursor, "element of a vector", type_of(converter, cursor));
  Node *node = node_new(converter->arena, NODE_INDEX, parts[0]->type->element, parts, 2);
  node->is_reversed = is_reversed;
  return node;
}

/* The field of that name, or the anonymous member that holds it. */
static const Field *field_towards(const Type *record, const char *name) {
  for (int f = 0; record && f < record->field_count; f++) {
    const Field *field = &record->fields[f];
    if (field->name[0] ? !strcmp(field->name, name) : field_towards(field->type, name) != NULL) return field;
  }
  return NULL;
}

static bool is_anonymous_member(Converter *converter, CXCursor cursor) {
  if (cursor.kind != CXCursor_MemberRefExpr) return false;
  const char *name = cursor_name(converter->scratch, clang_getCursorReferenced(cursor));
  return !name[0] || strchr(name, '(');
}

static Node *member(Converter *converter, CXCursor cursor, CXCursor record) {
  while (is_anonymous_member(converter, record))
    record = cursor_children(converter->scratch, record).items[0];
  const Node *base = convert_expression(converter, record);
  bool is_arrow = base->type->kind == TYPE_POINTER;
  const char *name = cursor_name(converter->scratch, clang_getCursorReferenced(cursor));
  take(converter, is_arrow ? "->" : ".");
  take(converter, name);
  for (;; is_arrow = false) {
    const Field *field = field_towards(is_arrow ? base->type->element : base->type, name);
    if (!field) return NULL;
    Node *node = node_new(converter->arena, NODE_MEMBER,
                          field->name[0] ? type_of(converter, cursor) : field->type, &base, 1);
    node->field = field;
    node->is_arrow = is_arrow;
    if (field->name[0]) return node;
    node->where = base->where;
    node->is_respelled = base->is_respelled;
    base = node;
  }
}

/* The text of a direct callee that a macro names, or NULL. */
static const char *callee_spelling(Converter *converter, Range callee) {
  for (int at = callee.first; at < callee.end; at++)
    converter->may_change |= word_at(converter, at)->may_change;
  Spelling spelling = converter->may_change ? spell(converter, callee, (Cursors){0}) : (Spelling){0};
  return spelling.is_fragment ? NULL : spelling.text;
}

static Node *call(Converter *converter, CXCursor cursor, Cursors kids) {
  int first = converter->at;
  const Node *callee = convert_expression(converter, kids.items[0]);
  const Function *function = node_without_conversions(callee)->function;
  bool is_direct = node_without_conversions(callee)->kind == NODE_FUNCTION;
  const char *name = is_direct ? callee_spelling(converter, (Range){first, converter->at}) : INDIRECT_CALL;
  Nodes parts = {0};
  if (!is_direct) PUSH(converter->scratch, parts, callee);
  bool may_change = converter->may_change;
  converter->may_change = false;
  take(converter, "(");
  for (int k = 1; k < kids.count; k++) {
    if (k > 1) take(converter, ",");
    PUSH(converter->scratch, parts, convert_expression(converter, kids.items[k]));
  }
  take(converter, ")");
  Node *node = node_new(converter->arena, is_direct ? NODE_CALL : NODE_UNKNOWN,
                        value_type_of(converter, cursor), parts.items, parts.count);
  node->function = is_direct ? function : NULL;
  node->name = is_direct && converter->may_change ? NULL : name;
  converter->may_change |= may_change;
  return node;
}

/* Also a compound literal. */
static Node *cast(Converter *converter, CXCursor cursor, Cursors kids) {
  Range words = {converter->at, word_after(converter, converter->at)};
  take(converter, "(");
  take_until(converter, words.end);
  const Node *operand = convert_expression(converter, kids.items[--kids.count]);
  if (converter->has_failed) return NULL;
  const Type *type =
      cursor.kind == CXCursor_CStyleCastExpr ? value_type_of(converter, cursor) : type_of(converter, cursor);
  bool is_type_generic_math = words_include(converter, words, "__tg_promote");
  Spelling spelling = is_type_generic_math ? (Spelling){""} : spell(converter, words, kids);
  if (type_is_variable(clang_getCursorType(cursor)) || !spelling.text)
    return convert_unknown(converter, cursor, "cast to a type that depends on a variable", type);
  Node *node = node_new(converter->arena, NODE_CAST, type, &operand, 1);
  node->is_respelled = spelling.is_respelled;
  bool has_typeof = strstr(spelling.text, "typeof");
  if ((converter->may_change || has_typeof || spelling.is_respelled) && !spelling.is_fragment &&
      spelling.text[0])
    node->name = spelling.text;
  return node;
}

static const Node *initializer_element(Converter *converter, CXCursor cursor) {
  if (!word_is(converter, converter->at, ".") && !word_is(converter, converter->at, "["))
    return convert_expression(converter, cursor);
  Frame frame = frame_open(converter);
  take_until(converter, word_find(converter, converter->at, "=") + 1);
  Cursors kids = cursor_children(converter->scratch, cursor);
  if (!kids.count) return frame_close(converter, frame, NULL);
  const Node *value = convert_expression(converter, kids.items[kids.count - 1]);
  Node *node = node_new(converter->arena, NODE_UNKNOWN, value->type, &value, 1);
  node->name = "designated initializer";
  return frame_close(converter, frame, node);
}

static Node *initializer_list(Converter *converter, CXCursor cursor, Cursors kids) {
  Nodes parts = {0};
  take(converter, "{");
  for (int k = 0; k < kids.count && !converter->has_failed; k++) {
    if (k) take(converter, ",");
    PUSH(converter->scratch, parts, initializer_element(converter, kids.items[k]));
  }
  take_if(converter, ",");
  take(converter, "}");
  return node_new(converter->arena, NODE_INIT_LIST, type_of(converter, cursor), parts.items, parts.count);
}

/* The end of the operand of sizeof, or of a builtin's arguments. */
static int after_unary(const Converter *converter, int at) {
  while (word_is_among(word_at(converter, at)->text, "* & + - ~ ! ++ -- sizeof")) at++;
  at = word_after(converter, at);
  for (;;) {
    const Word *word = word_at(converter, at);
    if (word_is_among(word->text, ". ->"))
      at += 2;
    else if (word->partner || word->kind == TOKEN_STRING || word_is_among(word->text, "++ --"))
      at = word_after(converter, at);
    else
      return at;
  }
}

/* sizeof, _Alignof and offsetof. */
static Node *measure(Converter *converter, CXCursor cursor, Cursors kids) {
  Range words = {converter->at, after_unary(converter, converter->at + 1)};
  take_kind(converter, TOKEN_NAME);
  take_until(converter, words.end);
  if (converter->has_failed) return NULL;
  Node *node = leaf(converter, NODE_INTEGER, cursor);
  Spelling spelling = spell(converter, words, kids);
  if (!spelling.text || !cursor_integer_value(cursor, &node->value))
    return convert_unknown(converter, cursor, "size that depends on a variable", node->type);
  node->name = spelling.text;
  node->is_symbolic = true;
  node->is_respelled = spelling.is_respelled;
  converter->may_change = spelling.is_fragment;
  return node;
}

static Node *statement_expression(Converter *converter, CXCursor cursor, CXCursor block) {
  take(converter, "(");
  const Node *body = convert_statement(converter, block);
  take(converter, ")");
  Node *node = node_new(converter->arena, NODE_UNKNOWN, value_type_of(converter, cursor), &body, 1);
  node->name = "statement expression";
  return node;
}

/* _Generic, va_arg and the like: a name, perhaps with arguments. */
static Node *builtin(Converter *converter, CXCursor cursor, Cursors kids) {
  if (word_is(converter, converter->at, "__builtin_offsetof")) return measure(converter, cursor, kids);
  const char *name = take_kind(converter, TOKEN_NAME);
  if (name[0] != '_' && strcmp(name, "nullptr") != 0) return NULL;
  if (word_is(converter, converter->at, "(")) take_until(converter, word_after(converter, converter->at));
  if (converter->has_failed) return NULL;
  return convert_unknown(converter, cursor, arena_string(converter->arena, name),
                         value_type_of(converter, cursor));
}

static Node *explicit_expression(Converter *converter, CXCursor cursor, Cursors kids) {
  switch (cursor.kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_CharacterLiteral:
  case CXCursor_CXXBoolLiteralExpr: return integer(converter, cursor);
  case CXCursor_FloatingLiteral:
  case CXCursor_ImaginaryLiteral: return real(converter, cursor);
  case CXCursor_StringLiteral: return string(converter, cursor);
  case CXCursor_DeclRefExpr: return reference(converter, cursor);
  case CXCursor_ParenExpr: return parenthesized(converter, kids.items[0]);
  case CXCursor_UnaryOperator: return unary(converter, cursor, kids.items[0]);
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator: return binary(converter, cursor, kids);
  case CXCursor_ConditionalOperator: return conditional(converter, cursor, kids);
  case CXCursor_ArraySubscriptExpr: return subscript(converter, cursor, kids);
  case CXCursor_MemberRefExpr: return member(converter, cursor, kids.items[kids.count - 1]);
  case CXCursor_CallExpr: return call(converter, cursor, kids);
  case CXCursor_CStyleCastExpr:
  case CXCursor_CompoundLiteralExpr: return cast(converter, cursor, kids);
  case CXCursor_InitListExpr: return initializer_list(converter, cursor, kids);
  case CXCursor_UnaryExpr: return measure(converter, cursor, kids);
  case CXCursor_StmtExpr: return statement_expression(converter, cursor, kids.items[0]);
  default: return builtin(converter, cursor, kids);
  }
}

static bool find_condition(const Node *node, void *context) {
  const Node **condition = context;
  bool tests = node->kind == NODE_IF || (node->kind == NODE_CONDITIONAL) || node->op == OP_LOGICAL_OR;
  if (tests && !*condition) *condition = node->kids[0];
  return !*condition;
}

/* Each C library expands assert in its own way, but the first thing that any of them tests is the condition.
 */
static Node *assertion(Converter *converter, Node *expansion) {
  const Node *condition = NULL;
  node_visit(expansion, find_condition, &condition);
  if (!condition && node_has_effects(expansion)) return expansion;
  if (condition && condition->kind == NODE_PAREN && !span_exists(condition->span) && !condition->macro)
    condition = condition->kids[0];
  return node_new(converter->arena, NODE_ASSERT, expansion->type, &condition, 1);
}

/* libclang does not expose implicit casts, but nothing else is exactly as long as its only kid. */
static bool is_implicit_cast(CXCursor cursor, Cursors kids) {
  return cursor.kind == CXCursor_UnexposedExpr && kids.count == 1 &&
         clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(kids.items[0]));
}

static const Node *implicit_cast(Converter *converter, CXCursor cursor, CXCursor kid) {
  const Node *operand = convert_expression(converter, kid);
  const Type *type = value_type_of(converter, cursor);
  if (converter->has_failed || type_equal(type, operand->type)) return operand;
  Node *node = node_new(converter->arena, NODE_CAST, type, &operand, 1);
  node->is_implicit = true;
  node->span = operand->span;
  node->where = operand->where;
  node->argument_uses = operand->argument_uses;
  node->is_respelled = operand->is_respelled;
  return node;
}

const Node *convert_expression(Converter *converter, CXCursor cursor) {
  Frame frame = frame_open(converter);
  if (converter->has_failed) return frame_close(converter, frame, NULL);
  Cursors kids = cursor_children(converter->scratch, cursor);
  if (is_implicit_cast(cursor, kids)) {
    const Node *node = implicit_cast(converter, cursor, kids.items[0]);
    frame_abandon(converter, frame);
    return node;
  }
  Node *node = explicit_expression(converter, cursor, kids);
  if (node && !converter->has_failed &&
      stream_is_system_use(converter->stream, (Range){frame.first, converter->at}, "assert"))
    node = assertion(converter, node);
  return frame_close(converter, frame, node);
}
