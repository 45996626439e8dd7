/* Finds the functions to convert, and adds what only a whole body can tell. */
#include "parser/convert.h"
#include "parser/tables.h"

#include "ast/openmp.h"
#include "parser/targets.h"

static void note_linkage(Converter *converter, CXCursor declaration, const char *name) {
  CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
  clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
  Arena *arena = converter->scratch;
  Tokens tokens = lexer_split(arena, string_take(arena, clang_getCursorPrettyPrinted(declaration, policy)));
  clang_PrintingPolicy_dispose(policy);
  Table *linked = &converter->notes->linked;
  for (int t = 0; t < tokens.count; t++) {
    if (!word_is_among(tokens.items[t].text, "weak weakref alias ifunc asm")) continue;
    table_put(arena, linked, hash_string(name), name);
    if (t + 2 >= tokens.count || tokens.items[t + 2].kind != TOKEN_STRING) continue;
    const char *target = tokens.items[t + 2].text;
    table_put(arena, linked, hash_bytes(0, target + 1, strlen(target) - 2), target);
  }
}

/* An empty macro that may wrap a directive counts too. */
static void note_simd(Converter *converter, CXCursor function, const char *name) {
  int named = preprocessed_find(converter->preprocessed, clang_getCursorLocation(function), name);
  if (named == NOWHERE) return;
  int at = named;
  while (at > 0 && !word_is_among(word_at(converter, at - 1)->text, "; }")) at--;
  for (int end = word_find(converter, named, ";{"); at < end; at++) {
    const Word *word = word_at(converter, at);
    bool is_attribute = word_is_among(word->text, "simd __simd__") &&
                        word_is_among(word_at(converter, at - 1)->text, "( , : ::");
    if (word->follows_simd || word->follows_omp || is_attribute)
      table_put(converter->scratch, &converter->notes->simd, hash_string(name), name);
  }
}

static void note_declaration(Converter *converter, CXCursor cursor) {
  const char *name = cursor_name(converter->scratch, cursor);
  note_name(converter->notes, name);
  if (cursor.kind == CXCursor_FunctionDecl) note_simd(converter, cursor, name);
  if (cursor.kind == CXCursor_EnumDecl || cursor.kind == CXCursor_StructDecl ||
      cursor.kind == CXCursor_UnionDecl) {
    Cursors members = cursor_children(converter->scratch, cursor);
    for (int m = 0; m < members.count; m++)
      if (members.items[m].kind != CXCursor_FieldDecl && clang_isDeclaration(members.items[m].kind))
        note_declaration(converter, members.items[m]);
  }
  if (clang_Cursor_hasAttrs(cursor) && !cursor_is_from_system(cursor)) note_linkage(converter, cursor, name);
}

/* Marks the variable that `object` is a part of. */
static void take_address(const Node *object) {
  for (;;) {
    object = node_without_parens(object);
    if (object->kind == NODE_INDEX) {
      const Node *pointer = node_without_parens(object->kids[0]);
      if (pointer->kind != NODE_CAST || pointer->kids[0]->type->kind != TYPE_ARRAY) return;
      object = pointer->kids[0];
    } else if ((object->kind == NODE_MEMBER && !object->is_arrow) || object->op == OP_REAL ||
               object->op == OP_IMAGINARY) {
      object = object->kids[0];
    } else {
      break;
    }
  }
  if (object->kind == NODE_VAR) ((Var *)object->var)->is_address_taken = true;
}

static bool is_counted_loop(const Node *node) {
  if (node->kind != NODE_DO) return node_is_loop(node);
  const Node *condition = node_without_conversions(node->kids[0]);
  return condition->kind != NODE_INTEGER || condition->value;
}

static bool is_innermost_loop(const Node *node) {
  return node->kind == NODE_FOR && node->kids[3] && !node_contains(node->kids[3], NODE_FOR) &&
         !node_contains(node->kids[3], NODE_WHILE);
}

typedef struct {
  int *loop_count; /* NULL outside the main file */
  bool is_in_macro, is_subscripted;
  Span where;
} Context;

/* The nodes are still the converter's own, and none is shared. */
static void complete(const Node *finished, Context context) {
  Node *node = (Node *)finished;
  if (!node) return;
  if (context.loop_count && is_counted_loop(node)) node->loop_number = ++*context.loop_count;
  if (!span_exists(node->where)) node->where = context.where;
  context.where = node->where;
  node->is_macro_fragment &= !context.is_in_macro;
  context.is_in_macro |= node->macro != NULL;
  if (node->has_user_omp && node->directive->is_hint && is_innermost_loop(node)) node->has_user_omp = false;
  bool decays = node->kind == NODE_CAST && node->is_implicit && node->kids[0]->type->kind == TYPE_ARRAY;
  if (node->op == OP_ADDRESS || (decays && !context.is_subscripted)) take_address(node->kids[0]);
  context.is_subscripted = node->kind == NODE_INDEX || (node->kind == NODE_PAREN && context.is_subscripted);
  for (int k = 0; k < node->kid_count; k++) complete(node->kids[k], context);
}

static bool is_in_main_file(const Converter *converter, CXCursor cursor) {
  CXFile file;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
  const Preprocessed *preprocessed = converter->preprocessed;
  return preprocessed->inclusions.count &&
         clang_File_isEqual(file, preprocessed->inclusions.items[MAIN_FILE].file);
}

static int find_name(const Converter *converter, CXCursor declaration, const char *name) {
  return preprocessed_find(converter->preprocessed, clang_getCursorLocation(declaration), name);
}

static int find_body(const Converter *converter, const FunctionEntry *entry, int name) {
  if (name == NOWHERE) return NOWHERE;
  int at = name;
  while (word_at(converter, at)->kind != TOKEN_END && !word_is(converter, at, "{"))
    at = word_after(converter, at);
  Cursors kids = cursor_children(converter->scratch, entry->definition);
  return kids.count && kids.items[kids.count - 1].kind == CXCursor_CompoundStmt ? at : NOWHERE;
}

/* With its attributes, and with macros before it that expand to nothing. */
static Span definition_span(const Converter *converter, CXCursor definition, int end) {
  int first = preprocessed_find(converter->preprocessed,
                                clang_getRangeStart(clang_getCursorExtent(definition)), NULL);
  if (first == NOWHERE) return (Span){0};
  while (first > 0 && !word_is_among(word_at(converter, first - 1)->text, "; }")) first--;
  Place place = stream_place(converter->stream, (Range){first, end});
  if (span_exists(place.span)) return (Span){place.lead, place.span.end};
  return origin_with_includes(converter, (Range){first, end});
}

static void convert_body(Converter *converter, FunctionEntry *entry) {
  Function *function = &entry->function;
  bool is_main = is_in_main_file(converter, entry->definition);
  int name = find_name(converter, entry->definition, function->name),
      first = find_body(converter, entry, name);
  converter->current = entry;
  entry->is_main = is_main;
  converter->at = first;
  converter->has_failed = first == NOWHERE;
  if (first != NOWHERE) {
    Cursors kids = cursor_children(converter->scratch, entry->definition);
    function->body = convert_statement(converter, kids.items[kids.count - 1]);
  }
  if (converter->has_failed) {
    if (is_main) warn_of_unknown(converter, name == NOWHERE ? 0 : name);
    function->body =
        convert_unknown(converter, entry->definition, "function that is too unusual to follow", NULL);
  } else {
    entry->valid = stream_validity(converter->stream, (Range){name, converter->at}, entry->valid);
    if (is_main) function->span = definition_span(converter, entry->definition, converter->at);
    for (int at = first; is_main && at < converter->at; at++)
      if (main_header_of(converter, at)) main_header_of(converter, at)->is_in_function = true;
  }
  for (int p = 0; p < function->parameter_count; p++) {
    CXCursor parameter = clang_Cursor_getArgument(entry->definition, (unsigned)p);
    /* Its lengths are evaluated on entry, and may change an earlier parameter. */
    if (type_is_variable(clang_getCursorType(parameter))) convert_unknown(converter, parameter, NULL, NULL);
  }
  complete(function->body, (Context){is_main ? &function->loop_count : NULL});
}

static void convert_initializer(Converter *converter, VarEntry *entry) {
  Var *var = &entry->var;
  CXCursor value = clang_Cursor_getVarDeclInitializer(entry->cursor);
  note_element_range(var, value);
  if (clang_Cursor_isNull(value) || var->type->kind == TYPE_ARRAY || var->type->kind == TYPE_RECORD) return;
  int name = find_name(converter, entry->cursor, var->name);
  if (name == NOWHERE) return;
  converter->current = NULL;
  converter->has_failed = false;
  converter->at = word_find(converter, name, "=;");
  take(converter, "=");
  const Node *initializer = convert_expression(converter, value);
  if (converter->has_failed || !word_is_among(word_at(converter, converter->at)->text, ", ;")) return;
  complete(initializer, (Context){0});
  var->initializer = initializer;
}

/* Code that is not converted can still take the address of a global. */
static void survey_rest(Converter *converter, Cursors top_level) {
  converter->current = NULL;
  for (int c = 0; c < top_level.count; c++) {
    CXCursor cursor = top_level.items[c];
    bool is_function = cursor.kind == CXCursor_FunctionDecl;
    if ((!is_function && cursor.kind != CXCursor_VarDecl) || cursor_is_from_system(cursor)) continue;
    const FunctionEntry *entry =
        is_function ? table_get(&converter->functions, cursor_identity(cursor)) : NULL;
    if (!entry || !entry->function.body) convert_unknown(converter, cursor, "", NULL);
  }
}

void convert_unit(Converter *converter, Cursors top_level) {
  for (int c = 0; c < top_level.count; c++)
    if (clang_isDeclaration(top_level.items[c].kind)) note_declaration(converter, top_level.items[c]);
  LIST(const Function *) functions = {0};
  for (int c = 0; c < top_level.count; c++) {
    CXCursor cursor = top_level.items[c];
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor) ||
        !is_in_main_file(converter, cursor))
      continue;
    const Function *function = &convert_function(converter, cursor)->function;
    if (!function->is_from_system) PUSH(converter->arena, functions, function);
  }
  /* Both lists grow meanwhile. */
  for (int f = 0; f < converter->defined.count; f++) convert_body(converter, converter->defined.items[f]);
  for (int g = 0; g < converter->globals.count; g++)
    convert_initializer(converter, converter->globals.items[g]);
  for (int f = 0; f < converter->defined.count; f++) {
    FunctionEntry *entry = converter->defined.items[f];
    entry->function.is_replaceable |=
        entry->called.first < entry->valid.first || entry->called.end > entry->valid.end;
  }
  survey_rest(converter, top_level);
  find_header_loops(converter, top_level);
  converter->notes->unit->functions = functions.items;
  converter->notes->unit->function_count = functions.count;
  for (int f = 0; f < converter->defined.count; f++)
    targets_guess(converter->arena, converter->notes->unit, converter->defined.items[f]->function.body);
}
