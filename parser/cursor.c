#include "parser/cursor.h"

char *string_take(Arena *arena, CXString string) {
  const char *bytes = clang_getCString(string);
  char *copy = arena_string(arena, bytes ? bytes : "");
  clang_disposeString(string);
  return copy;
}

char *cursor_name(Arena *arena, CXCursor cursor) {
  return string_take(arena, clang_getCursorSpelling(cursor));
}

typedef struct {
  Arena *arena;
  Cursors list;
} Gathering;

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent;
  Gathering *gathering = data;
  PUSH(gathering->arena, gathering->list, cursor);
  return CXChildVisit_Continue;
}

Cursors cursor_children(Arena *arena, CXCursor cursor) {
  Gathering gathering = {arena};
  clang_visitChildren(cursor, gather, &gathering);
  return gathering.list;
}

/* clang_hashCursor has only 32 bits, so this is the address that it hashes. */
uint64_t cursor_identity(CXCursor declaration) {
  return (uintptr_t)clang_getCanonicalCursor(declaration).data[0];
}

bool cursor_is_from_system(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

bool cursor_integer_value(CXCursor expression, int64_t *value) {
  CXEvalResult result = clang_Cursor_Evaluate(expression);
  if (!result) return false;
  bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
  if (is_integer) *value = clang_EvalResult_getAsLongLong(result);
  clang_EvalResult_dispose(result);
  return is_integer;
}
