/* Variables and functions, and the nodes that name them. */
#include "parser/convert.h"

#include <limits.h>

static bool is_noted(const Table *names, const char *name) { return table_get(names, hash_string(name)); }

static bool has_file_scope(CXCursor declaration) {
  CXCursor parent = clang_getCursorSemanticParent(declaration);
  if (parent.kind == CXCursor_EnumDecl) parent = clang_getCursorSemanticParent(parent);
  return parent.kind == CXCursor_TranslationUnit || clang_Cursor_hasVarDeclExternalStorage(declaration) == 1;
}

static Storage storage_of(const Converter *converter, CXCursor declaration, const char *name) {
  if (declaration.kind == CXCursor_ParmDecl) return STORAGE_PARAMETER;
  if (clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1) return STORAGE_LOCAL;
  if (clang_getCursorTLSKind(declaration) != CXTLS_None || is_noted(&converter->notes->thread_private, name))
    return STORAGE_THREAD;
  return has_file_scope(declaration) ? STORAGE_GLOBAL : STORAGE_STATIC;
}

static int first_declared_at(Converter *converter, CXCursor declaration) {
  if (!has_file_scope(declaration)) return 0;
  CXSourceLocation location = clang_getCursorLocation(clang_getCanonicalCursor(declaration));
  return preprocessed_find(converter->preprocessed, location, NULL);
}

/* The pointer that `double a[restrict 4]` declares. */
static const Type *adjusted(Converter *converter, const Type *array) {
  const char *bracket = strchr(array->spelling, '[');
  const Type *pointer = type_decayed(converter, array);
  if (!bracket) return pointer;
  Tokens length = lexer_split(converter->scratch, bracket);
  Type *qualified = COPY(converter->arena, Type, pointer);
  for (int t = 1; t < length.count && length.items[t].kind == TOKEN_NAME; t++) {
    qualified->is_restrict |= word_is_among(length.items[t].text, "restrict __restrict");
    qualified->is_volatile |= token_is(&length.items[t], "volatile");
    qualified->is_const |= token_is(&length.items[t], "const");
  }
  return qualified;
}

VarEntry *convert_var(Converter *converter, CXCursor declaration) {
  uint64_t key = cursor_identity(declaration);
  VarEntry *entry = table_get(&converter->vars, key);
  if (entry) return entry;
  CXCursor definition = clang_getCursorDefinition(declaration);
  if (!clang_Cursor_isNull(definition)) declaration = definition;
  entry = NEW(converter->arena, VarEntry);
  table_put(converter->scratch, &converter->vars, key, entry);
  entry->cursor = declaration;
  entry->declared_at = first_declared_at(converter, declaration);
  Var *var = &entry->var;
  var->name = cursor_name(converter->arena, declaration);
  var->type = convert_type(converter, clang_getCursorType(declaration));
  var->storage = storage_of(converter, declaration, var->name);
  var->is_internal = clang_getCursorLinkage(declaration) == CXLinkage_Internal;
  if (var->storage == STORAGE_PARAMETER && var->type->kind == TYPE_ARRAY) var->declared_type = var->type;
  if (var->storage == STORAGE_PARAMETER)
    var->type = var->declared_type ? adjusted(converter, var->type) : type_decayed(converter, var->type);
  int at = preprocessed_find(converter->preprocessed, clang_getCursorLocation(declaration), var->name);
  if (at != NOWHERE) var->where = stream_origin(converter->stream, (Range){at, at + 1});
  var->is_register = clang_Cursor_getStorageClass(declaration) == CX_SC_Register;
  var->type_may_change = type_may_change(converter, declaration);
  if (var->storage == STORAGE_PARAMETER) note_written_parameter(converter, entry);
  if (has_file_scope(declaration)) {
    var->may_be_alias = is_noted(&converter->notes->linked, var->name);
    PUSH(converter->scratch, converter->globals, entry);
  }
  return entry;
}

/* Where the user declares a library function, clang first declares its builtin at the same place. */
static bool is_library_function(CXCursor declaration, const char *name) {
  CXCursor first = clang_getCanonicalCursor(declaration);
  return !strncmp(name, "__builtin_", strlen("__builtin_")) || cursor_is_from_system(first) ||
         cursor_is_from_system(declaration) ||
         (!clang_equalCursors(first, declaration) &&
          clang_equalLocations(clang_getCursorLocation(first), clang_getCursorLocation(declaration)));
}

/* clang's tgmath.h calls overloads such as __tg_sqrt(float), each of which stands for a function of libm. */
static const char *library_name(Converter *converter, const char *name, CXType signature) {
  static const char PREFIX[] = "__tg_";
  if (strncmp(name, PREFIX, strlen(PREFIX)) != 0 || clang_getNumArgTypes(signature) < 1) return name;
  name += strlen(PREFIX);
  const Type *type = convert_type(converter, clang_getArgType(signature, 0));
  bool is_complex = type->kind == TYPE_COMPLEX;
  const char *real = (is_complex ? type->element : type)->canonical;
  const char *suffix = !strcmp(real, "float") ? "f" : !strcmp(real, "long double") ? "l" : "";
  if (is_complex && !strcmp(name, "fabs")) name = "abs";
  bool gains_prefix = is_complex && !word_is_among(name, "carg cimag conj cproj creal");
  return arena_format(converter->arena, "%s%s%s", gains_prefix ? "c" : "", name, suffix);
}

/* The attribute is part of the type, and the keyword shows only in the declaration. */
static bool is_declared_noreturn(Converter *converter, CXCursor declaration, const char *signature) {
  if (strstr(signature, ") __attribute__((noreturn))")) return true;
  if (!clang_Cursor_hasAttrs(declaration) || cursor_is_from_system(declaration)) return false;
  return strstr(string_take(converter->scratch, clang_getCursorPrettyPrinted(declaration, NULL)),
                "_Noreturn");
}

FunctionEntry *convert_function(Converter *converter, CXCursor declaration) {
  uint64_t key = cursor_identity(declaration);
  FunctionEntry *entry = table_get(&converter->functions, key);
  if (entry) return entry;
  entry = NEW(converter->arena, FunctionEntry);
  table_put(converter->scratch, &converter->functions, key, entry);
  CXCursor definition = clang_getCursorDefinition(declaration);
  bool is_defined = !clang_Cursor_isNull(definition) &&
                    (!cursor_is_from_system(definition) ||
                     clang_Location_isFromMainFile(clang_getCursorLocation(definition)));
  if (is_defined) declaration = definition;
  *entry = (FunctionEntry){.definition = definition, .valid = {0, INT_MAX}, .called = {INT_MAX, 0}};
  CXType signature = clang_getCursorType(declaration);
  Function *function = &entry->function;
  function->name = cursor_name(converter->arena, declaration);
  function->result = convert_type(converter, clang_getResultType(signature));
  function->signature =
      string_take(converter->arena, clang_getTypeSpelling(clang_getCanonicalType(signature)));
  function->never_returns = !is_defined && is_declared_noreturn(converter, declaration, function->signature);
  function->is_static = clang_getCursorLinkage(declaration) == CXLinkage_Internal;
  function->is_inline = clang_Cursor_isFunctionInlined(declaration);
  function->is_variadic = signature.kind != CXType_FunctionNoProto && clang_Cursor_isVariadic(declaration);
  function->is_replaceable = is_noted(&converter->notes->linked, function->name);
  function->is_interposable =
      !function->is_static && clang_getCursorVisibility(declaration) == CXVisibility_Default;
  function->is_declare_simd = is_noted(&converter->notes->simd, function->name);
  function->is_from_system = !is_defined && is_library_function(declaration, function->name);
  if (function->is_from_system) function->name = library_name(converter, function->name, signature);
  LIST(const Var *) parameters = {0};
  for (int p = 0; p < clang_Cursor_getNumArguments(declaration); p++)
    PUSH(converter->arena, parameters,
         &convert_var(converter, clang_Cursor_getArgument(declaration, (unsigned)p))->var);
  function->parameters = parameters.items;
  function->parameter_count = parameters.count;
  if (is_defined) PUSH(converter->scratch, converter->defined, entry);
  return entry;
}

static void require_declaration(Converter *converter, int declared_at) {
  FunctionEntry *current = converter->current;
  if (current && declared_at > current->valid.first) current->valid.first = declared_at;
}

Node *convert_reference(Converter *converter, CXCursor declaration) {
  Node node = {NODE_VAR};
  if (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl) {
    const VarEntry *entry = convert_var(converter, declaration);
    require_declaration(converter, entry->declared_at);
    node.var = &entry->var;
    node.type = entry->var.type;
  } else if (declaration.kind == CXCursor_FunctionDecl) {
    FunctionEntry *entry = convert_function(converter, declaration);
    if (converter->at < entry->called.first) entry->called.first = converter->at;
    if (converter->at >= entry->called.end) entry->called.end = converter->at + 1;
    node = (Node){NODE_FUNCTION, .type = convert_type(converter, clang_getCursorType(declaration)),
                  .function = &entry->function};
  } else if (declaration.kind == CXCursor_EnumConstantDecl) {
    require_declaration(converter, first_declared_at(converter, declaration));
    node = (Node){NODE_INTEGER, .type = convert_type(converter, clang_getCursorType(declaration)),
                  .name = cursor_name(converter->arena, declaration), .is_symbolic = true};
    node.value = node.type->is_signed ? clang_getEnumConstantDeclValue(declaration)
                                      : (int64_t)clang_getEnumConstantDeclUnsignedValue(declaration);
  } else {
    return NULL;
  }
  return COPY(converter->arena, Node, &node);
}

typedef struct {
  Converter *converter;
  Nodes kids;
  Table seen;
  bool takes_addresses;
} Survey;

static bool is_store(CXCursor cursor) {
  if (cursor.kind == CXCursor_BinaryOperator)
    return clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign;
  if (cursor.kind != CXCursor_UnaryOperator) return cursor.kind == CXCursor_CompoundAssignOperator;
  enum CXUnaryOperatorKind op = clang_getCursorUnaryOperatorKind(cursor);
  return op >= CXUnaryOperator_PostInc && op <= CXUnaryOperator_PreDec;
}

/* No node shows a store such as that in `int a[n++]`, so the local counts as one that anything may change. */
static void note_hidden_store(Converter *converter, CXCursor store) {
  CXCursor target = cursor_children(converter->scratch, store).items[0];
  while (target.kind == CXCursor_ParenExpr) target = cursor_children(converter->scratch, target).items[0];
  if (target.kind != CXCursor_DeclRefExpr) return;
  Var *var = &convert_var(converter, clang_getCursorReferenced(target))->var;
  var->is_address_taken |= var_is_automatic(var);
}

static enum CXChildVisitResult survey_cursor(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent;
  Survey *survey = data;
  Converter *converter = survey->converter;
  survey->takes_addresses |= cursor.kind == CXCursor_GCCAsmStmt ||
                             (cursor.kind == CXCursor_UnaryOperator &&
                              clang_getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_AddrOf);
  if (is_store(cursor)) note_hidden_store(converter, cursor);
  if (cursor.kind == CXCursor_LabelRef || cursor.kind == CXCursor_LabelStmt) {
    Node *label = cursor.kind == CXCursor_LabelRef
                      ? node_new(converter->arena, NODE_GOTO, NULL, NULL, 0)
                      : node_new(converter->arena, NODE_LABEL, NULL,
                                 (const Node *[]){node_new(converter->arena, NODE_EMPTY, NULL, NULL, 0)}, 1);
    label->name = cursor_name(converter->arena, cursor);
    PUSH(converter->scratch, survey->kids, label);
  }
  if (cursor.kind != CXCursor_DeclRefExpr) return CXChildVisit_Recurse;
  CXCursor declaration = clang_getCursorReferenced(cursor);
  uint64_t key = cursor_identity(declaration);
  const Node *use = table_get(&survey->seen, key) ? NULL : convert_reference(converter, declaration);
  table_put(converter->scratch, &survey->seen, key, survey);
  if (use && use->kind != NODE_INTEGER) PUSH(converter->scratch, survey->kids, use);
  return CXChildVisit_Continue;
}

Node *convert_unknown(Converter *converter, CXCursor cursor, const char *description, const Type *type) {
  Survey survey = {converter};
  if (survey_cursor(cursor, cursor, &survey) == CXChildVisit_Recurse)
    clang_visitChildren(cursor, survey_cursor, &survey);
  for (int k = 0; k < survey.kids.count; k++) {
    Var *var = (Var *)survey.kids.items[k]->var;
    if (var)
      var->is_address_taken |=
          survey.takes_addresses || var->type->kind == TYPE_ARRAY || var->type->kind == TYPE_RECORD;
  }
  Node *node = node_new(converter->arena, NODE_UNKNOWN, type, survey.kids.items, survey.kids.count);
  node->name = description;
  return node;
}
