#include "parser/flags.h"

#include "base/limits.h"
#include "base/text.h"
#include "parser/cursor.h"
#include "parser/lexer.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Kept, with a value that is joined or follows. */
static const char *const WITH_VALUE[] = {"-I",           "-D",        "-U",       "-include",
                                         "-imacros",     "-isystem",  "-iquote",  "-idirafter",
                                         "-isysroot",    "--sysroot", "-iprefix", "-iwithprefixbefore",
                                         "-iwithprefix", "-target",   "--target"};
static const char DROPPED_WITH_VALUE[] =
    "-o -x -MF -MT -MQ -Xlinker -Xassembler -Xclang -mllvm --param -L -l "
    "-T -u -z -arch -aux-info -include-pch";
static const char KEPT[] =
    "-ansi -m32 -m64 -mx32 -nostdinc -undef -pthread -trigraphs -funsigned-char -fsigned-char "
    "-fno-unsigned-char -fno-signed-char -fshort-enums -fno-short-enums -fshort-wchar -fpack-struct "
    "-fms-extensions -ffreestanding -fhosted -fno-builtin -fgnu89-inline -fno-asm -fwrapv -ffast-math "
    "-ffinite-math-only -fno-math-errno -fpic -fPIC -fpie -fPIE -fblocks -O -O0 -O1 -O2 -O3 -Os -Og -Oz "
    "-Ofast";
static const char *const KEPT_PREFIXES[] = {"-std=", "--std=", "-fpack-struct=", "-fno-builtin-"};
/* These define macros such as __AVX2__, or change a type. */
static const char *const TUNING_PREFIXES[] = {
    "-march=", "-mcpu=",   "-mmcu=",   "-mfpu=",   "-mabi=",   "-mfloat-abi=",
    "-msse",   "-mssse3",  "-mavx",    "-mfma",    "-mf16c",   "-mbmi",
    "-maes",   "-mpclmul", "-mpopcnt", "-mno-sse", "-mno-avx", "-mlong-double-"};

static const char *prefix_among(const char *text, const char *const *prefixes, int count) {
  for (int p = 0; p < count; p++)
    if (starts_with(text, prefixes[p])) return prefixes[p];
  return NULL;
}

Arguments arguments_split(Arena *arena, const char *command) {
  static const char BLANKS[] = " \t\r\n";
  Arguments arguments = {0};
  for (const char *c = command + strspn(command, BLANKS); *c; c += strspn(c, BLANKS)) {
    Text word = text_new(arena);
    for (char quote = 0; *c && (quote || !strchr(BLANKS, *c)); c++) {
      if (*c == '\\' && c[1] && (!quote || (quote == '"' && strchr("\"\\$`", c[1]))))
        text_add_char(&word, *++c);
      else if (quote ? *c == quote : *c == '"' || *c == '\'')
        quote = (char)(quote ? 0 : *c);
      else
        text_add_char(&word, *c);
    }
    PUSH(arena, arguments, word.bytes);
  }
  return arguments;
}

typedef struct {
  Arena *arena;
  const char *directory;
  Diagnostics *diagnostics;
  Arguments flat;
  int response_files;
} Flattening;

static const char *read_response_file(Flattening *flattening, const char *name) {
  const char *path = name[0] == '/' || !flattening->directory
                         ? name
                         : arena_format(flattening->arena, "%s/%s", flattening->directory, name);
  bool is_too_many = ++flattening->response_files > LIMIT_RESPONSE_FILES;
  FILE *file = is_too_many ? NULL : fopen(path, "rb");
  if (!file) {
    diagnose(flattening->diagnostics, SEVERITY_ERROR, path, (Position){0}, "bad-flag",
             "cannot read this response file: %s", is_too_many ? "it names itself" : strerror(errno));
    return NULL;
  }
  Text text = text_new(flattening->arena);
  for (int c = getc(file); c > 0 && text.length < LIMIT_SOURCE_BYTES; c = getc(file))
    text_add_char(&text, (char)c);
  fclose(file);
  return text.bytes;
}

/* Opens `@file` and `-Wp,a,b`. */
static bool flatten(Flattening *flattening, const char *const *flags, int count) {
  Arena *arena = flattening->arena;
  for (int f = 0; f < count; f++) {
    if (flags[f][0] == '@') {
      const char *text = read_response_file(flattening, flags[f] + 1);
      if (!text) return false;
      Arguments inner = arguments_split(arena, text);
      if (!flatten(flattening, inner.items, inner.count)) return false;
    } else if (starts_with(flags[f], "-Wp,")) {
      for (char *rest = arena_string(arena, flags[f] + strlen("-Wp,")); rest;)
        PUSH(arena, flattening->flat, strsep(&rest, ","));
    } else if (strcmp(flags[f], "-Xpreprocessor") != 0) {
      PUSH(arena, flattening->flat, flags[f]);
    }
  }
  return true;
}

/* The folder of clang's own headers, such as stddef.h, which libclang often fails to find. */
static const char *resource_directory(Arena *arena) {
  const char *version = string_take(arena, clang_getClangVersion());
  const char *digits = strstr(version, "version ");
  int major = digits ? (int)strtol(digits + strlen("version "), NULL, 0) : 0;
  Dl_info library;
  char *real =
      dladdr(dlsym(RTLD_DEFAULT, "clang_createIndex"), &library) ? realpath(library.dli_fname, NULL) : NULL;
  const char *folder = real ? arena_substring(arena, real, (size_t)(strrchr(real, '/') - real)) : "/usr/lib";
  free(real);
  const char *homes[] = {folder, arena_format(arena, "%s/../lib", folder),
                         arena_format(arena, "%s/../llvm-%d/lib", folder, major)};
  for (int h = 0; h < COUNT_OF(homes); h++) {
    const char *directory = arena_format(arena, "%s/clang/%d", homes[h], major);
    if (!access(arena_format(arena, "%s/include/stddef.h", directory), R_OK)) return directory;
  }
  return NULL;
}

static void keep_relevant(Arena *arena, Arguments flat, Arguments *kept) {
  for (int f = 0; f < flat.count; f++) {
    const char *flag = flat.items[f], *prefix = prefix_among(flag, WITH_VALUE, COUNT_OF(WITH_VALUE));
    if (word_is_among(flag, DROPPED_WITH_VALUE)) {
      f++;
    } else if (prefix && !strcmp(flag, prefix)) {
      if (++f == flat.count) break;
      const char *joint = flag[1] == '-' ? "=" : "";
      if (!strcmp(flag, "-target"))
        PUSH(arena, *kept, arena_format(arena, "--target=%s", flat.items[f]));
      else if (flat.items[f][0])
        PUSH(arena, *kept, arena_format(arena, "%s%s%s", flag, joint, flat.items[f]));
    } else if ((prefix && strcmp(flag, "-I-") != 0) || word_is_among(flag, KEPT) ||
               prefix_among(flag, KEPT_PREFIXES, COUNT_OF(KEPT_PREFIXES)) ||
               prefix_among(flag, TUNING_PREFIXES, COUNT_OF(TUNING_PREFIXES))) {
      PUSH(arena, *kept, flag);
    }
  }
}

bool arguments_for_clang(Arena *arena, CompileFlags flags, Arguments *arguments, Diagnostics *diagnostics) {
  Flattening flattening = {arena, flags.directory, diagnostics};
  if (!flatten(&flattening, flags.flags, flags.flag_count)) return false;
  /* -Wno-everything also accepts what gcc only warns of, such as an implicit declaration. */
  *arguments = arguments_split(arena, "-xc -Wno-everything -fno-spell-checking -ferror-limit=10");
  PUSH(arena, *arguments, arena_format(arena, "-fbracket-depth=%d", LIMIT_TREE_DEPTH));
  const char *resources = resource_directory(arena);
  if (resources) PUSH(arena, *arguments, arena_format(arena, "-resource-dir=%s", resources));
  if (flags.directory) PUSH(arena, *arguments, arena_format(arena, "-working-directory=%s", flags.directory));
  keep_relevant(arena, flattening.flat, arguments);
  return true;
}

Arguments arguments_without_tuning(Arena *arena, Arguments arguments) {
  Arguments kept = {0};
  for (int a = 0; a < arguments.count; a++)
    if (!prefix_among(arguments.items[a], TUNING_PREFIXES, COUNT_OF(TUNING_PREFIXES)))
      PUSH(arena, kept, arguments.items[a]);
  return kept;
}

Arguments arguments_with_gcc_headers(Arena *arena, Arguments arguments) {
  glob_t found;
  if (!glob("/usr/lib/gcc/*-linux*/*/include", 0, NULL, &found))
    PUSH(arena, arguments, arena_format(arena, "-idirafter%s", found.gl_pathv[found.gl_pathc - 1]));
  globfree(&found);
  return arguments;
}

bool arguments_undefine(Arguments arguments, const char *macro) {
  for (int a = arguments.count - 1; a >= 0; a--) {
    const char *flag = arguments.items[a];
    if ((starts_with(flag, "-D") || starts_with(flag, "-U")) && starts_with(flag + 2, macro) &&
        strchr("=(", flag[2 + strlen(macro)]))
      return flag[1] == 'U';
  }
  return false;
}
