#include "parser/compilers.h"

#include "base/text.h"
#include "parser/lexer.h"

static const char VERSION_FLAG[] = "-fgnuc-version=", CLANG_VERSION[] = "4.2.1", USUAL_VERSION[] = "12.2.0";
static const char OPENMP_4_5[] = "-D_OPENMP=201511";

enum { VERSION_PARTS = 3 };

/* The parts of the version come first. */
static const struct {
  const char *name, *respelled;
} MACROS[] = {{"__GNUC__", "__gNUC__"},
              {"__GNUC_MINOR__", "__gNUC_MINOR__"},
              {"__GNUC_PATCHLEVEL__", "__gNUC_PATCHLEVEL__"},
              {"__clang__", "__cLANG__"},
              {"__clang_major__", "__cLANG_major__"},
              {"__clang_minor__", "__cLANG_minor__"},
              {"__llvm__", "__lLVM__"}};

static Arguments copy_of(Arena *arena, Arguments arguments) {
  return (Arguments){COPY_ARRAY(arena, const char *, arguments.items, arguments.count), arguments.count,
                     arguments.count};
}

Arguments compilers_take_version(Arena *arena, Arguments arguments, const char **gcc_version) {
  Arguments result = {0};
  *gcc_version = USUAL_VERSION;
  for (int a = 0; a < arguments.count; a++) {
    if (starts_with(arguments.items[a], VERSION_FLAG))
      *gcc_version = arguments.items[a] + strlen(VERSION_FLAG);
    else
      PUSH(arena, result, arguments.items[a]);
  }
  if (!strcmp(*gcc_version, CLANG_VERSION)) *gcc_version = NULL;
  return result;
}

Arguments compilers_with_openmp(Arena *arena, Arguments arguments, const char *gcc_version) {
  for (int a = 0; a < arguments.count; a++)
    if (starts_with(arguments.items[a], "-D_OPENMP") || !strcmp(arguments.items[a], "-U_OPENMP"))
      return arguments;
  Arguments result = copy_of(arena, arguments);
  PUSH(arena, result, OPENMP_4_5);
  if (gcc_version && !arguments_undefine(arguments, "_REENTRANT")) PUSH(arena, result, "-D_REENTRANT");
  return result;
}

/* Returns NULL if no directive has one of the names. */
static const char *respelled(Arena *arena, const char *bytes, size_t length) {
  char *copy = NULL;
  bool is_in_directive = false;
  Lexer lexer = lexer_new(arena, bytes, length);
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.starts_line) is_in_directive = token_is(&token, "#");
    for (int m = 0; is_in_directive && m < COUNT_OF(MACROS); m++) {
      if (!token_is(&token, MACROS[m].name) || token.span.end - token.span.begin != strlen(token.text))
        continue;
      if (!copy) copy = arena_copy(arena, bytes, length);
      memcpy(copy + token.span.begin, MACROS[m].respelled, token.span.end - token.span.begin);
    }
  }
  return copy;
}

typedef struct {
  Arena *arena;
  CXTranslationUnit translation;
  Table seen;
  UnsavedFiles files;
} Respelling;

static void respell_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
  (void)stack;
  Respelling *r = data;
  if (table_get(&r->seen, (uintptr_t)file) ||
      (depth && clang_Location_isInSystemHeader(clang_getLocationForOffset(r->translation, file, 0))))
    return;
  table_put(r->arena, &r->seen, (uintptr_t)file, r);
  size_t length = 0;
  const char *bytes = clang_getFileContents(r->translation, file, &length);
  bool may_ask = false;
  for (int m = 0; bytes && m < COUNT_OF(MACROS); m++)
    may_ask |= memmem(bytes, length, MACROS[m].name, strlen(MACROS[m].name)) != NULL;
  const char *copy = may_ask ? respelled(r->arena, bytes, length) : NULL;
  if (copy)
    PUSH(r->arena, r->files,
         (struct CXUnsavedFile){string_take(r->arena, clang_getFileName(file)), copy, length});
}

UnsavedFiles compilers_respelled_files(Arena *arena, CXTranslationUnit translation) {
  Respelling respelling = {arena, translation};
  clang_getInclusions(translation, respell_file, &respelling);
  return respelling.files;
}

Arguments compilers_as_gcc(Arena *arena, Arguments arguments, const char *gcc_version) {
  Arguments result = copy_of(arena, arguments);
  char *rest = arena_string(arena, gcc_version);
  for (int m = 0; m < VERSION_PARTS; m++)
    PUSH(arena, result, arena_format(arena, "-D%s=%s", MACROS[m].respelled, rest ? strsep(&rest, ".") : "0"));
  return result;
}

const char *compilers_true_name(const char *name) {
  for (int m = 0; name[0] == '_' && m < COUNT_OF(MACROS); m++)
    if (!strcmp(name, MACROS[m].respelled)) return MACROS[m].name;
  return name;
}
