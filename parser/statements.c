#include "parser/convert.h"

static Node *statement(Converter *converter, NodeKind kind, const Node *const *kids, int kid_count) {
  return node_new(converter->arena, kind, NULL, kids, kid_count);
}

static Node *block(Converter *converter, Cursors kids) {
  Nodes parts = {0};
  take(converter, "{");
  for (int k = 0; k < kids.count && !converter->has_failed; k++) {
    /* Some pragmas leave an empty statement that has no words. */
    if (kids.items[k].kind == CXCursor_NullStmt && !word_is(converter, converter->at, ";")) continue;
    PUSH(converter->scratch, parts, convert_statement(converter, kids.items[k]));
  }
  take(converter, "}");
  return statement(converter, NODE_BLOCK, parts.items, parts.count);
}

static const Node *condition(Converter *converter, const char *keyword, CXCursor cursor) {
  take(converter, keyword);
  take(converter, "(");
  const Node *node = convert_expression(converter, cursor);
  take(converter, ")");
  return node;
}

static Node *if_statement(Converter *converter, Cursors kids) {
  const Node *parts[3] = {condition(converter, "if", kids.items[0])};
  parts[1] = convert_statement(converter, kids.items[1]);
  if (kids.count > 2) {
    take(converter, "else");
    parts[2] = convert_statement(converter, kids.items[2]);
  }
  return statement(converter, NODE_IF, parts, COUNT_OF(parts));
}

/* libclang leaves out absent clauses, so only the words tell which is which. */
static Node *for_statement(Converter *converter, Cursors kids) {
  const Node *parts[4] = {0};
  int next = 0, body = kids.count - 1;
  take(converter, "for");
  take(converter, "(");
  if (!take_if(converter, ";") && next < body) parts[0] = convert_statement(converter, kids.items[next++]);
  if (!word_is(converter, converter->at, ";") && next < body)
    parts[1] = convert_expression(converter, kids.items[next++]);
  take(converter, ";");
  if (next < body) parts[2] = convert_expression(converter, kids.items[next++]);
  take(converter, ")");
  parts[3] = convert_statement(converter, kids.items[body]);
  return next == body ? statement(converter, NODE_FOR, parts, COUNT_OF(parts)) : NULL;
}

static Node *headed(Converter *converter, NodeKind kind, const char *keyword, Cursors kids) {
  const Node *parts[2] = {condition(converter, keyword, kids.items[0])};
  parts[1] = convert_statement(converter, kids.items[1]);
  return statement(converter, kind, parts, 2);
}

static Node *do_statement(Converter *converter, Cursors kids) {
  take(converter, "do");
  const Node *parts[2] = {NULL, convert_statement(converter, kids.items[0])};
  parts[0] = condition(converter, "while", kids.items[1]);
  take(converter, ";");
  return statement(converter, NODE_DO, parts, 2);
}

static Node *loop(Converter *converter, CXCursor cursor, Cursors kids) {
  converter->loop_depth++;
  Node *node = cursor.kind == CXCursor_ForStmt  ? for_statement(converter, kids)
               : cursor.kind == CXCursor_DoStmt ? do_statement(converter, kids)
                                                : headed(converter, NODE_WHILE, "while", kids);
  converter->loop_depth--;
  return node;
}

/* Since C23 a label may end a block. */
static const Node *labelled(Converter *converter, Cursors kids) {
  take(converter, ":");
  if (word_is(converter, converter->at, "}")) return statement(converter, NODE_EMPTY, NULL, 0);
  return convert_statement(converter, kids.items[kids.count - 1]);
}

static Node *case_statement(Converter *converter, Cursors kids) {
  const Node *parts[3] = {0};
  take(converter, kids.count > 1 ? "case" : "default");
  int count = 1;
  if (kids.count > 1) parts[0] = convert_expression(converter, kids.items[0]);
  if (kids.count > 2) {
    take(converter, "...");
    parts[count++] = convert_expression(converter, kids.items[1]);
  }
  parts[count++] = labelled(converter, kids);
  Node *node = statement(converter, count == 2 ? NODE_CASE : NODE_UNKNOWN, parts, count);
  if (count > 2) node->name = "range of cases";
  return node;
}

static Node *label_statement(Converter *converter, Cursors kids) {
  const char *name = take_kind(converter, TOKEN_NAME);
  Node *node = statement(converter, NODE_LABEL, (const Node *[]){labelled(converter, kids)}, 1);
  node->name = arena_string(converter->arena, name);
  return node;
}

static Node *simple(Converter *converter, NodeKind kind, const char *keyword, Cursors kids) {
  if (keyword) take(converter, keyword);
  bool has_value = kind == NODE_RETURN || kind == NODE_EXPRESSION;
  const Node *value = has_value && kids.count ? convert_expression(converter, kids.items[0]) : NULL;
  Node *node = statement(converter, kind, &value, has_value);
  if (kind == NODE_GOTO) node->name = arena_string(converter->arena, take_kind(converter, TOKEN_NAME));
  take(converter, ";");
  return node;
}

static void take_attributes(Converter *converter) {
  while (!converter->has_failed) {
    if (!word_is(converter, converter->at, "[") && !take_if(converter, "__attribute__") &&
        !take_if(converter, "__attribute"))
      return;
    take_until(converter, word_after(converter, converter->at));
  }
}

static Node *known_statement(Converter *converter, CXCursor cursor) {
  if (clang_isExpression(cursor.kind)) return simple(converter, NODE_EXPRESSION, NULL, (Cursors){&cursor, 1});
  if (cursor.kind == CXCursor_DeclStmt) return convert_declarations(converter, cursor);
  Cursors kids = cursor_children(converter->scratch, cursor);
  switch (cursor.kind) {
  case CXCursor_CompoundStmt: return block(converter, kids);
  case CXCursor_IfStmt: return if_statement(converter, kids);
  case CXCursor_ForStmt:
  case CXCursor_WhileStmt:
  case CXCursor_DoStmt: return loop(converter, cursor, kids);
  case CXCursor_SwitchStmt: return headed(converter, NODE_SWITCH, "switch", kids);
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt: return case_statement(converter, kids);
  case CXCursor_LabelStmt: return label_statement(converter, kids);
  case CXCursor_GotoStmt: return simple(converter, NODE_GOTO, "goto", kids);
  case CXCursor_BreakStmt: return simple(converter, NODE_BREAK, "break", kids);
  case CXCursor_ContinueStmt: return simple(converter, NODE_CONTINUE, "continue", kids);
  case CXCursor_ReturnStmt: return simple(converter, NODE_RETURN, "return", kids);
  case CXCursor_NullStmt: return simple(converter, NODE_EMPTY, NULL, kids);
  case CXCursor_UnexposedStmt: /* a statement with attributes or loop hints */
    take_attributes(converter);
    return kids.count == 1 ? known_statement(converter, kids.items[0]) : NULL;
  default: return NULL;
  }
}

/* What to call a statement that is not understood, if its end can be found; else NULL. */
static const char *description_of(CXCursor cursor) {
  switch (cursor.kind) {
  case CXCursor_CompoundStmt: return "block that is too deep or too unusual to follow";
  case CXCursor_DeclStmt: return "declaration";
  case CXCursor_GCCAsmStmt: return "inline assembly";
  case CXCursor_IndirectGotoStmt: return "computed goto";
  case CXCursor_ReturnStmt: return "return";
  default:
    return clang_isExpression(cursor.kind) ? "expression that is too long or too unusual to follow" : NULL;
  }
}

void warn_of_unknown(Converter *converter, int at) {
  const Source *source = converter->notes->unit->source;
  const Word *word = word_at(converter, at);
  diagnose(converter->diagnostics, SEVERITY_WARNING, source->path,
           source_position(source, word->file == MAIN_FILE ? word->offset : 0), "limit",
           "this code is nested too deeply or is too unusual to follow, so its loops are kept");
}

static Node *unknown_statement(Converter *converter, CXCursor cursor, int first) {
  const char *description = description_of(cursor);
  bool is_block = cursor.kind == CXCursor_CompoundStmt;
  int last = is_block ? word_after(converter, first) - 1 : word_find(converter, first, ";");
  if (!description || !word_is(converter, last, is_block ? "}" : ";") || (is_block && last == first))
    return NULL;
  converter->has_failed = false;
  converter->at = first;
  take_until(converter, last + 1);
  if (is_block && word_at(converter, first)->file == MAIN_FILE) warn_of_unknown(converter, first);
  return convert_unknown(converter, cursor, description, NULL);
}

const Node *convert_statement(Converter *converter, CXCursor cursor) {
  Frame frame = frame_open(converter);
  if (converter->has_failed) return frame_close(converter, frame, NULL);
  Node *node = known_statement(converter, cursor);
  if (!node || converter->has_failed) node = unknown_statement(converter, cursor, frame.first);
  return frame_close(converter, frame, node);
}
