#include "parser/tables.h"

enum { MOST_ELEMENTS = 128, LARGEST_ELEMENT = 127 };

static enum CXChildVisitResult note_element(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent;
  ElementRange *range = data;
  if (clang_getCursorKind(cursor) == CXCursor_InitListExpr) return CXChildVisit_Recurse;
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  range->is_known = result && clang_EvalResult_getKind(result) == CXEval_Int;
  long long value = range->is_known ? clang_EvalResult_getAsLongLong(result) : 0;
  if (result) clang_EvalResult_dispose(result);
  range->is_known &= value >= -LARGEST_ELEMENT && value <= LARGEST_ELEMENT;
  if (!range->is_known) return CXChildVisit_Break;
  if (value < range->least) range->least = (int)value;
  if (value > range->greatest) range->greatest = (int)value;
  return CXChildVisit_Continue;
}

void note_element_range(Var *var, CXCursor initializer) {
  const Type *element = var->type;
  while (element->kind == TYPE_ARRAY) element = element->element;
  if (element == var->type || element->kind != TYPE_INTEGER || !var->type->size ||
      var->type->size > MOST_ELEMENTS * element->size ||
      clang_getCursorKind(initializer) != CXCursor_InitListExpr)
    return;
  clang_visitChildren(initializer, note_element, &var->element_range);
}
