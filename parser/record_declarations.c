/* Finds the tokens of each declaration at file scope, with those that macros or an #if hide from libclang. */
#include "parser/preprocess.h"

static bool is_one_of(const Mention *mention, const char *words) {
  return mention->lexeme && word_is_among(mention->lexeme->text, words);
}

/* Takes in empty macros, and skipped text that ends in the middle of a declaration. */
static int extended_first(const Recorder *recorder, int first) {
  const Mention *mentions = recorder->mentions.items;
  for (int at = first - 1; at >= 0; at--) {
    const Mention *mention = &mentions[at];
    if (!mention->lexeme) continue;
    bool ends_declaration = is_one_of(mention, "; { }");
    if (!mention->is_skipped && (ends_declaration || mention->is_in_function)) break;
    if (!mention->is_skipped || (!ends_declaration && !mention[1].lexeme)) first = at;
  }
  return first;
}

/* Takes in the rest of a macro's arguments, and attributes up to the semicolon. */
static int extended_end(const Recorder *recorder, int end, bool has_body) {
  const Mention *mentions = recorder->mentions.items;
  for (int depth = 0; end < recorder->mentions.count; end++) {
    const Mention *mention = &mentions[end];
    if (mention->is_pasted) continue;
    if (has_body && !depth && !is_one_of(mention, "(")) break;
    if (mention->is_skipped) continue;
    if (depth <= 0 && is_one_of(mention, "; {")) break;
    depth += is_one_of(mention, "(") - is_one_of(mention, ")");
  }
  return end;
}

static void declare(Recorder *recorder, CXCursor cursor, Declaration declaration) {
  Lexeme *name = record_lexeme(recorder, &(Token){TOKEN_NAME, cursor_name(recorder->scratch, cursor)});
  name->is_declared = true;
  name->is_object |= cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl;
  if (declaration.stretch.end) PUSH(recorder->arena, name->declarations, declaration);
  if (cursor.kind != CXCursor_EnumDecl && cursor.kind != CXCursor_StructDecl &&
      cursor.kind != CXCursor_UnionDecl)
    return;
  Cursors members = cursor_children(recorder->scratch, cursor);
  for (int m = 0; m < members.count; m++)
    if (members.items[m].kind != CXCursor_FieldDecl && clang_isDeclaration(members.items[m].kind))
      declare(recorder, members.items[m], declaration);
}

/* The tokens of one inclusion between two offsets; none if it skipped them. */
static Stretch stretch_in(const Recorder *recorder, int inclusion, Span text) {
  if (inclusion >= recorder->by_inclusion.count) return (Stretch){0};
  Positions own = recorder->by_inclusion.items[inclusion];
  const Mention *mentions = recorder->mentions.items;
  int first = mentions_search(mentions, own.items, own.count, text.begin);
  int last = mentions_search(mentions, own.items, own.count, text.end) - 1;
  if (first == own.count || mentions[own.items[first]].is_skipped) return (Stretch){0};
  return (Stretch){own.items[first], own.items[last > first ? last : first] + 1};
}

static void record_declaration(Recorder *recorder, const Preprocessed *preprocessed, CXCursor cursor) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  CXFile file;
  Span text;
  clang_getExpansionLocation(clang_getRangeStart(extent), &file, NULL, NULL, &text.begin);
  clang_getExpansionLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &text.end);
  bool is_function = cursor.kind == CXCursor_FunctionDecl;
  bool has_body = is_function && clang_isCursorDefinition(cursor);
  declare(recorder, cursor, (Declaration){0});
  const int *last = table_get(&preprocessed->last_inclusion, (uintptr_t)file);
  for (int at = last ? *last : NOWHERE; at != NOWHERE; at = preprocessed->inclusions.items[at].previous) {
    Stretch stretch = stretch_in(recorder, at, text);
    if (!stretch.end) continue;
    stretch.end = extended_end(recorder, stretch.end, has_body);
    for (int m = stretch.first; has_body && m < stretch.end; m++)
      recorder->mentions.items[m].is_in_function = true;
    stretch.first = extended_first(recorder, stretch.first);
    declare(recorder, cursor, (Declaration){stretch, is_function});
  }
}

void record_declarations(Recorder *recorder, const Preprocessed *preprocessed, Cursors top_level) {
  for (int c = 0; c < top_level.count; c++)
    if (clang_isDeclaration(top_level.items[c].kind))
      record_declaration(recorder, preprocessed, top_level.items[c]);
}
