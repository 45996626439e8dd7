#include "ast/variable_arrays.h"
#include "parser/convert.h"
#include "parser/tables.h"

static const char TAKE_PARENTHESES[] = "__attribute__ __attribute __declspec typeof __typeof __typeof__ "
                                       "typeof_unqual __typeof_unqual__ _Alignas alignas _Atomic _BitInt";

/* Where the first declarator starts, in a declaration whose first declarator ends at `end`. */
static int after_specifiers(const Converter *converter, int at, int end, const char *name) {
  for (; at < end; at = word_after(converter, at)) {
    const char *previous = word_at(converter, at - 1)->text;
    if (word_is(converter, at, "*") ||
        (word_is(converter, at, "(") && !word_is_among(previous, TAKE_PARENTHESES)) ||
        (word_is(converter, at, name) && !word_is_among(previous, "struct union enum")))
      break;
  }
  return at;
}

static const char *printable(Spelling spelling) { return spelling.is_fragment ? NULL : spelling.text; }

/* Appends the lengths in a declarator such as `a[n][4]`, up to the last that varies. */
static bool convert_lengths(Converter *converter, const Var *var, Range words, Cursors hidden,
                            Nodes *lengths) {
  if (var->storage != STORAGE_LOCAL || !word_is(converter, words.first, var->name)) return false;
  const Type *type = var->type;
  int resume = converter->at, at = words.first + 1;
  /* libclang gives the innermost length first. */
  for (; at < words.end && type_is_variable_array(type) && hidden.count; type = type->element) {
    CXCursor length = hidden.items[--hidden.count];
    if (!word_is(converter, at, "[") || !clang_isExpression(length.kind)) break;
    converter->at = at + 1;
    const Node *node = convert_expression(converter, length);
    if (converter->has_failed || converter->at != word_after(converter, at) - 1) break;
    PUSH(converter->scratch, *lengths, node);
    at = word_after(converter, at);
  }
  converter->at = resume;
  converter->has_failed = false;
  return type != var->type && type->size && type->kind != TYPE_POINTER;
}

/* Sets `*obstacle` if the declaration does more than its node shows. */
static Node *declarator(Converter *converter, CXCursor cursor, int first, Range *specifiers,
                        const char **obstacle, Nodes *lengths) {
  VarEntry *entry = convert_var(converter, cursor);
  Var *var = &entry->var;
  entry->is_in_loop = converter->loop_depth > 0;
  Range words = {converter->at, word_find(converter, converter->at, "=,;")};
  if (words.first == first) {
    *specifiers = (Range){first, after_specifiers(converter, first, words.end, var->name)};
    words.first = specifiers->end;
  }
  converter->has_failed |= !words_include(converter, words, var->name);
  take_until(converter, words.end);
  var->type_may_change = declaration_may_change(converter, cursor, *specifiers, words);
  note_written_type(converter, var, *specifiers, words);

  CXCursor value = clang_Cursor_getVarDeclInitializer(cursor);
  Cursors hidden = cursor_children(converter->scratch, cursor);
  const Node *initializer = NULL;
  if (!clang_Cursor_isNull(value)) {
    hidden.count--;
    take(converter, "=");
    initializer = convert_expression(converter, value);
  }
  if (converter->has_failed) return NULL;
  note_element_range(var, value);
  if (var->storage != STORAGE_LOCAL && var->type->kind != TYPE_ARRAY && var->type->kind != TYPE_RECORD)
    var->initializer = initializer;

  Spelling before = spell(converter, *specifiers, hidden), own = spell(converter, words, hidden);
  bool varies = type_is_variable(clang_getCursorType(cursor));
  if (varies && before.text && !initializer && convert_lengths(converter, var, words, hidden, lengths))
    *obstacle = *obstacle ? *obstacle : VARIABLE_ARRAYS;
  else if (varies || !before.text || !own.text)
    *obstacle = "declaration of a type that depends on a variable";
  if (clang_Cursor_hasAttrs(cursor) &&
      words_include(converter, (Range){first, words.end}, "cleanup __cleanup__")) {
    *obstacle = "variable with a cleanup function";
    var->is_address_taken = true;
  }
  Node *node = node_new(converter->arena, NODE_DECLARE, NULL, &initializer, 1);
  node->var = var;
  node->specifiers = printable(before);
  node->name = printable(own);
  node->where = var->where;
  node->is_respelled = own.is_respelled || (initializer && initializer->is_respelled);
  return node;
}

/* A sole declarator is the whole statement, so it has the statement's text. */
static void share_text(const Converter *converter, Range words, Node *declare) {
  Place place = stream_place(converter->stream, words);
  declare->span = place.span;
  declare->argument_uses = place.argument_uses;
  if (span_exists(place.span)) declare->where = place.span;
}

Node *convert_declarations(Converter *converter, CXCursor cursor) {
  Cursors kids = cursor_children(converter->scratch, cursor);
  int first = converter->at;
  Range specifiers = {0};
  const char *obstacle = NULL;
  Nodes declared = {0}, lengths = {0};
  for (int k = 0; k < kids.count; k++) {
    enum CXCursorKind kind = kids.items[k].kind;
    if (kind == CXCursor_StructDecl || kind == CXCursor_UnionDecl || kind == CXCursor_EnumDecl) {
      obstacle = "declaration of a type";
      continue;
    }
    if (kind != CXCursor_VarDecl) return NULL;
    if (declared.count) take(converter, ",");
    Node *declare = declarator(converter, kids.items[k], first, &specifiers, &obstacle, &lengths);
    if (!declare) return NULL;
    PUSH(converter->scratch, declared, declare);
  }
  take(converter, ";");
  if (converter->has_failed || !declared.count) return NULL;
  if (declared.count == 1) share_text(converter, (Range){first, converter->at}, (Node *)declared.items[0]);
  converter->may_change = false;
  Node *node = node_new(converter->arena, NODE_DECLARATIONS, NULL, declared.items, declared.count);
  if (!obstacle) return node;

  node->where = declared.items[0]->where;
  Node *unknown = convert_unknown(converter, cursor, obstacle, NULL);
  Nodes all = {0};
  PUSH(converter->arena, all, node);
  for (int k = 0; k < unknown->kid_count; k++) PUSH(converter->arena, all, unknown->kids[k]);
  for (int k = 0; k < lengths.count; k++) PUSH(converter->arena, all, lengths.items[k]);
  unknown->kids = all.items;
  unknown->kid_count = all.count;
  unknown->value = lengths.count;
  return unknown;
}
