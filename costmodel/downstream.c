#include "costmodel/downstream.h"

#include "base/text.h"
#include "parser/flag_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SSE_BYTES = 16, AVX_BYTES = 32 };

/* Any other processor is taken to have the target's vectors. */
static const char SSE_PROCESSORS[] =
    "x86-64 x86-64-v2 i?86 pentium* nocona core2 corei7 nehalem westmere "
    "atom bonnell silvermont goldmont* tremont k8* opteron* athlon* amdfam10 btver1";
static const char AVX_PROCESSORS[] =
    "x86-64-v3 sandybridge ivybridge corei7-avx core-avx* haswell broadwell skylake "
    "alderlake raptorlake meteorlake arrowlake* lunarlake sierraforest bdver? btver2 znver[123]";

Downstream downstream_usual(void) { return (Downstream){COMPILER_GCC, 3, .vectorizes = true}; }

CompilerFamily compiler_family_of(const char *command) {
  for (const char *word = command; word && *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    const char *slash = memrchr(word, '/', length), *name = slash ? slash + 1 : word;
    size_t name_length = length - (size_t)(name - word);
    if (*word != '-' && (memmem(name, name_length, "clang", strlen("clang")) || starts_with(name, "icx")))
      return COMPILER_CLANG;
    word += length;
  }
  return COMPILER_GCC;
}

/* The last flag that matches, or NULL. */
static const char *last_of(Words flags, const char *patterns) {
  for (int f = flags.count - 1; f >= 0; f--)
    if (word_matches(flags.items[f], patterns)) return flags.items[f];
  return NULL;
}

/* Whether the last of these flags switches something on; `otherwise` if there is none. */
static bool is_on(Words flags, const char *patterns, bool otherwise) {
  const char *flag = last_of(flags, patterns);
  return flag ? !starts_with(flag, "-fno-") : otherwise;
}

static int level_of(const char *flag) {
  if (!strcmp(flag, "-Ofast")) return 3;
  if (!isdigit((unsigned char)flag[2])) return 1;
  return flag[2] > '3' || flag[3] ? 3 : flag[2] - '0';
}

static int processor_bytes(const char *flag) {
  const char *name = strchr(flag, '=') + 1;
  if (word_matches(name, SSE_PROCESSORS)) return SSE_BYTES;
  return word_matches(name, AVX_PROCESSORS) ? AVX_BYTES : 0;
}

/* A flag for one instruction set overrules -march, wherever it stands. */
static int allowed_bytes(Words flags, int otherwise) {
  const char *processor = last_of(flags, "-march=* -mcpu=*");
  int bytes = processor ? processor_bytes(processor) : otherwise;
  for (int f = 0; f < flags.count; f++) {
    const char *flag = flags.items[f];
    if (starts_with(flag, "-mavx512")) bytes = 0;
    if (bytes == SSE_BYTES && word_matches(flag, "-mavx -mavx2 -mfma")) bytes = AVX_BYTES;
    if (!bytes && word_matches(flag, "-mno-avx512f -mno-avx2 -mno-evex512")) bytes = AVX_BYTES;
    if (!strcmp(flag, "-mno-avx")) bytes = SSE_BYTES;
  }
  return bytes;
}

static int preferred_bytes(Words flags) {
  const char *flag =
      last_of(flags, "-mprefer-vector-width=128 -mprefer-vector-width=256 -mprefer-vector-width=512");
  return flag ? (int)strtol(strchr(flag, '=') + 1, NULL, 10) / 8 : 0;
}

Downstream downstream_read(CompilerFamily family, Words flags, bool is_whole_command) {
  const char *level = last_of(flags, "-O -O[0-9]* -O[sgz] -Ofast");
  Downstream compiler = {family, is_whole_command ? 0 : 3};
  if (level) compiler.level = level_of(level);
  compiler.vector_bytes = allowed_bytes(flags, level || is_whole_command ? SSE_BYTES : 0);
  compiler.preferred_bytes = preferred_bytes(flags);
  /* At -O2, gcc takes only loops that need no remainder and no test for overlap, which are few. */
  compiler.vectorizes =
      compiler.level > 0 && is_on(flags,
                                  "-ftree-vectorize -fno-tree-vectorize -ftree-loop-vectorize "
                                  "-fno-tree-loop-vectorize -fvectorize -fno-vectorize",
                                  compiler.level >= (family == COMPILER_CLANG ? 2 : 3));
  bool is_fast = level && !strcmp(level, "-Ofast");
  compiler.reorders_sums =
      is_on(flags,
            "-ffast-math -fno-fast-math -funsafe-math-optimizations -fno-unsafe-math-optimizations "
            "-fassociative-math -fno-associative-math",
            is_fast);
  const char *errors = last_of(flags, "-ffast-math -fno-fast-math -fmath-errno -fno-math-errno");
  compiler.ignores_errno = errors ? word_matches(errors, "-ffast-math -fno-math-errno") : is_fast;
  return compiler;
}

const char *downstream_describe(Arena *arena, const Downstream *compiler, int vector_bytes) {
  return arena_format(arena, "%s -O%d%s with vectors of %d bytes",
                      compiler->family == COMPILER_CLANG ? "clang" : "gcc", compiler->level,
                      compiler->reorders_sums ? " -ffast-math" : "", vector_bytes);
}
