#include "parser/convert.h"

#include "ast/print.h"

#include <limits.h>

enum { LONGEST_DECLARATION = 256 }; /* in words; a longer one is not searched for macros */

static CXType without_one_name(CXType type) {
  switch (type.kind) {
  case CXType_Elaborated: return clang_Type_getNamedType(type);
  case CXType_Typedef: return clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
  default: return clang_getCanonicalType(type);
  }
}

/* Looks through the names of the type itself, but keeps those of its elements. */
static CXType exposed(CXType type) {
  while (type.kind != clang_getCanonicalType(type).kind) type = without_one_name(type);
  return type;
}

static TypeKind kind_of(enum CXTypeKind kind) {
  switch (kind) {
  case CXType_Void: return TYPE_VOID;
  case CXType_Bool: return TYPE_BOOL;
  case CXType_Int128:
  case CXType_UInt128: return TYPE_OTHER;
  case CXType_Float:
  case CXType_Double:
  case CXType_LongDouble:
  case CXType_Float128:
  case CXType_Float16: return TYPE_FLOAT;
  case CXType_Complex: return TYPE_COMPLEX;
  case CXType_Pointer: return TYPE_POINTER;
  case CXType_ConstantArray:
  case CXType_IncompleteArray:
  case CXType_VariableArray: return TYPE_ARRAY;
  case CXType_Record: return TYPE_RECORD;
  default: return kind >= CXType_Char_U && kind <= CXType_LongLong ? TYPE_INTEGER : TYPE_OTHER;
  }
}

static CXType element_of(CXType type) {
  type = exposed(type);
  return type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getElementType(type);
}

bool type_is_variable(CXType type) {
  for (type = clang_getCanonicalType(type); type.kind != CXType_Invalid; type = element_of(type))
    if (type.kind == CXType_VariableArray) return true;
  return false;
}

typedef struct {
  Converter *converter;
  LIST(Field) list;
} Fields;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
  Fields *fields = data;
  Converter *converter = fields->converter;
  const char *name = cursor_name(converter->arena, cursor);
  Field field = {strchr(name, '(') ? "" : name, convert_type(converter, clang_getCursorType(cursor)),
                 clang_Cursor_getOffsetOfField(cursor) / CHAR_BIT, clang_Cursor_isBitField(cursor),
                 type_may_change(converter, cursor)};
  PUSH(converter->arena, fields->list, field);
  return CXVisit_Continue;
}

static enum CXVisitorResult count_field(CXCursor cursor, CXClientData count) {
  (void)cursor;
  ++*(int *)count;
  return CXVisit_Continue;
}

/* All spellings of a record share its fields, whose place is fixed first since they may point back to it. */
static void add_fields(Converter *converter, Type *type, CXType record) {
  CXCursor declaration = clang_getTypeDeclaration(record);
  uint64_t key = cursor_identity(declaration);
  Fields *fields = table_get(&converter->fields, key);
  bool is_new = !fields;
  if (is_new) {
    fields = COPY(converter->scratch, Fields, &(Fields){converter});
    clang_Type_visitFields(record, count_field, &fields->list.capacity);
    fields->list.items = NEW_ARRAY(converter->arena, Field, fields->list.capacity);
    table_put(converter->scratch, &converter->fields, key, fields);
  }
  type->is_union = declaration.kind == CXCursor_UnionDecl;
  type->fields = fields->list.items;
  type->field_count = fields->list.capacity;
  if (is_new) clang_Type_visitFields(record, add_field, fields);
}

static const char *canonical_spelling(Converter *converter, CXType canonical) {
  if (canonical.kind == CXType_Bool) return "_Bool";
  return string_take(converter->arena, clang_getTypeSpelling(clang_getUnqualifiedType(canonical)));
}

static const char *with_qualifier(Arena *arena, const char *spelling, const char *qualifier) {
  return strchr(spelling, '*') ? type_spelling_around(arena, spelling, qualifier)
                               : arena_format(arena, "%s %s", qualifier, spelling);
}

/* In `const Row a` the qualifier is written on the array, but belongs to the elements. */
static const Type *qualified_like(Arena *arena, const Type *element, const Type *array) {
  bool lacks_const = array->is_const && !element->is_const;
  bool lacks_volatile = array->is_volatile && !element->is_volatile;
  if (!lacks_const && !lacks_volatile) return element;
  Type *copy = COPY(arena, Type, element);
  copy->is_const |= lacks_const;
  copy->is_volatile |= lacks_volatile;
  if (lacks_volatile) copy->spelling = with_qualifier(arena, copy->spelling, "volatile");
  if (lacks_const) copy->spelling = with_qualifier(arena, copy->spelling, "const");
  if (copy->kind == TYPE_ARRAY) copy->element = qualified_like(arena, copy->element, copy);
  return copy;
}

const Type *convert_type(Converter *converter, CXType written) {
  Type *type = table_get(&converter->types, (uintptr_t)written.data[0]);
  if (type) return type;
  type = NEW(converter->arena, Type);
  table_put(converter->scratch, &converter->types, (uintptr_t)written.data[0], type);
  CXType canonical = clang_getCanonicalType(written);
  type->is_const = clang_isConstQualifiedType(canonical);
  type->is_volatile = clang_isVolatileQualifiedType(canonical);
  type->is_restrict = clang_isRestrictQualifiedType(canonical);
  type->spelling = string_take(converter->arena, clang_getTypeSpelling(written));
  type->is_atomic = canonical.kind == CXType_Atomic;
  if (type->is_atomic) written = canonical = clang_getCanonicalType(clang_Type_getValueType(canonical));
  type->is_enum = canonical.kind == CXType_Enum;
  if (type->is_enum)
    canonical = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(canonical)));
  type->kind = kind_of(canonical.kind);
  type->canonical = canonical_spelling(converter, canonical);
  long long size = canonical.kind == CXType_Unexposed ? 0 : clang_Type_getSizeOf(canonical);
  type->size = size > 0 ? size : 0;
  type->is_signed = type->kind == TYPE_INTEGER && canonical.kind >= CXType_Char_S;
  if (canonical.kind == CXType_ConstantArray) type->length = clang_getArraySize(canonical);
  if (type->kind == TYPE_RECORD) add_fields(converter, type, canonical);
  if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_COMPLEX)
    type->element = convert_type(converter, element_of(written));
  if (type->kind == TYPE_ARRAY) type->element = qualified_like(converter->arena, type->element, type);
  return type;
}

/* With the top-level qualifiers that Type.canonical leaves out. */
static const char *qualified_canonical(Arena *arena, const Type *type) {
  const char *spelling = type->canonical;
  if (type->is_volatile) spelling = with_qualifier(arena, spelling, "volatile");
  return type->is_const ? with_qualifier(arena, spelling, "const") : spelling;
}

const Type *type_pointer_to(Converter *converter, const Type *element) {
  Arena *arena = converter->arena;
  uint64_t key = hash_mix(1, (uintptr_t)element);
  Type *type = table_get(&converter->types, key);
  if (type) return type;
  type = NEW(arena, Type);
  *type = (Type){TYPE_POINTER, converter->notes->unit->pointer_bytes, .element = element,
                 .spelling = type_spelling_around(arena, element->spelling, "*"),
                 .canonical = type_spelling_around(arena, qualified_canonical(arena, element), "*")};
  table_put(converter->scratch, &converter->types, key, type);
  return type;
}

const Type *type_decayed(Converter *converter, const Type *type) {
  if (type->kind == TYPE_ARRAY) return type_pointer_to(converter, type->element);
  size_t length = strlen(type->canonical);
  bool is_function = type->kind == TYPE_OTHER && length && type->canonical[length - 1] == ')' &&
                     !strstr(type->canonical, "_BitInt") && !strstr(type->canonical, "__attribute__");
  return is_function ? type_pointer_to(converter, type) : type;
}

static bool has_project_typedef(CXType type) {
  while (type.kind != CXType_Invalid) {
    if (type.kind == CXType_Typedef) return !cursor_is_from_system(clang_getTypeDeclaration(type));
    type = type.kind == clang_getCanonicalType(type).kind ? element_of(type) : without_one_name(type);
  }
  return false;
}

static bool word_may_change_type(const Word *word) {
  return word->may_change || strstr(word->text, "typeof") || !strcmp(word->text, "__auto_type");
}

bool declaration_may_change(const Converter *converter, CXCursor declaration, Range specifiers,
                            Range declarator) {
  const Range parts[] = {specifiers, declarator};
  for (int p = 0; p < COUNT_OF(parts); p++)
    for (int at = parts[p].first; at < parts[p].end; at++)
      if (word_may_change_type(word_at(converter, at))) return true;
  return has_project_typedef(clang_getCursorType(declaration));
}

bool type_may_change(Converter *converter, CXCursor declaration) {
  if (cursor_is_from_system(declaration)) return false;
  if (has_project_typedef(clang_getCursorType(declaration))) return true;
  CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(declaration));
  const char *name = cursor_name(converter->scratch, declaration);
  int first = preprocessed_find(converter->preprocessed, start, NULL), depth = 0;
  int named = preprocessed_find(converter->preprocessed, clang_getCursorLocation(declaration), name);
  if (first == NOWHERE || named == NOWHERE) return true;
  for (int at = first; at < first + LONGEST_DECLARATION; at++) {
    const Word *word = word_at(converter, at);
    bool is_punctuator = word->kind == TOKEN_PUNCTUATOR;
    if (at > named && !depth && is_punctuator && strchr(",;=){", word->text[0])) return false;
    if (word_may_change_type(word)) return true;
    if (is_punctuator) depth += !!strchr("([{", word->text[0]) - !!strchr(")]}", word->text[0]);
  }
  return true;
}
