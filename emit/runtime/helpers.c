#include "emit/runtime/helpers.h"

#include "base/bits.h"
#include "emit/runtime/markers.h"

#include <ctype.h>
#include <string.h>

/* In these texts @name is a name at file scope, and $name a local one that must avoid the user's macros. */
typedef struct {
  Helper helper;
  const char *name;
  uint64_t needs;
  const char *text;
} Definition;

#define NEEDS(helper) ((uint64_t)1 << HELPER_##helper)

static const char static_specifiers[] = "#ifdef __GNUC__\n"
                                        "#define @helper static __inline__ __attribute__((__unused__))\n"
                                        "#else\n"
                                        "#define @helper static\n"
                                        "#endif\n";

/* An inline function with external linkage may not mention a static one. */
static const char extern_specifiers[] =
    "#ifdef __GNUC__\n"
    "#define @helper extern __inline__ __attribute__((__gnu_inline__, __always_inline__))\n"
    "#else\n"
    "#define @helper static\n"
    "#endif\n";

/* Each comes after those that it needs. */
static const Definition definitions[] = {
    {HELPER_MIN, "min", 0, "#define @min(a, b) ((a) < (b) ? (a) : (b))\n"},
    {HELPER_MAX, "max", 0, "#define @max(a, b) ((a) > (b) ? (a) : (b))\n"},
    {HELPER_FLOOR_DIVIDE, "floor_divide", 0,
     "#define @floor_divide(a, b) ((a) / (b) - ((a) / (b) * (b) > (a)))\n"},
    {HELPER_THREAD, "thread", 0,
     "#ifdef _OPENMP\n"
     "extern int omp_get_thread_num(void);\n"
     "#define @thread() omp_get_thread_num()\n"
     "#else\n"
     "#define @thread() 0\n"
     "#endif\n"},
    {HELPER_THREAD_LIMIT, "thread_limit", 0,
     "#ifdef _OPENMP\n"
     "extern int omp_get_max_threads(void);\n"
     "#define @thread_limit() omp_get_max_threads()\n"
     "#else\n"
     "#define @thread_limit() 1\n"
     "#endif\n"},
    {HELPER_PURE_SQRT, "sqrt", 0,
     "#if defined __GNUC__ && !defined sqrt && !defined sqrtf\n"
     "/* Nothing in this file reads the error number, so square roots may be vectorized. */\n"
     "extern double sqrt(double) __attribute__((__const__));\n"
     "extern float sqrtf(float) __attribute__((__const__));\n"
     "#endif\n"},
    {HELPER_KEEP_LOOP, "keep_loop", 0,
     "#ifdef __GNUC__\n"
     "/* Emits nothing, but keeps the compiler from unrolling a register tile until it spills. */\n"
     "#define @keep_loop() __asm__ __volatile__(\"\")\n"
     "#else\n"
     "#define @keep_loop() ((void)0)\n"
     "#endif\n"},
    {HELPER_SPECIFIERS, "helper", 0, NULL},
    {HELPER_ALLOCATE, "allocate", NEEDS(SPECIFIERS),
     "#ifdef __GNUC__\n"
     "/* Memory aligned to 64, or null. The byte before it tells how far back the block starts. */\n"
     "@helper void *@allocate(double $bytes) {\n"
     "\tunsigned char *$block = 0;\n"
     "\tunsigned char $skip;\n"
     "#ifdef errno\n"
     "\tint $saved = errno;\n"
     "#endif\n"
     "\tif ($bytes < (sizeof $block > 4 ? 1e15 : (double)(__SIZE_TYPE__)-1 / 4))\n"
     "\t\t$block = (unsigned char *)__builtin_malloc((__SIZE_TYPE__)($bytes > 0 ? $bytes : 0) + 64);\n"
     "#ifdef errno\n"
     "\terrno = $saved;\n"
     "#endif\n"
     "\tif (!$block) return 0;\n"
     "\t$skip = (unsigned char)(64 - (__UINTPTR_TYPE__)$block % 64);\n"
     "\t$block[$skip - 1] = $skip;\n"
     "\treturn $block + $skip;\n"
     "}\n"
     "#define @allocate @allocate\n"
     "#else\n"
     "#define @allocate(bytes) ((void *)0)\n"
     "#endif\n"},
    {HELPER_RELEASE, "release", NEEDS(SPECIFIERS),
     "#ifdef __GNUC__\n"
     "@helper void @release(void *$memory) {\n"
     "\tunsigned char *$start = (unsigned char *)$memory;\n"
     "\tif ($start) __builtin_free($start - $start[-1]);\n"
     "}\n"
     "#define @release @release\n"
     "#else\n"
     "#define @release(memory) ((void)(memory))\n"
     "#endif\n"},
    {HELPER_QUOTIENT, "quotient", NEEDS(SPECIFIERS),
     "/* Rounds down, except far from zero. */\n"
     "@helper double @quotient(double $a, long $b) {\n"
     "\treturn $a > -2e9 && $a < 2e9 ? (double)((long)$a / $b - ((long)$a % $b < 0)) : $a / (double)$b;\n"
     "}\n"
     "#define @quotient @quotient\n"},
    {HELPER_RANGE, "range", 0,
     "#ifdef __UINTPTR_TYPE__\n"
     "typedef __UINTPTR_TYPE__ @address;\n"
     "#else\n"
     "#include <stddef.h>\n"
     "typedef size_t @address;\n"
     "#endif\n"
     "typedef struct { @address $begin, $end; int $is_written; } @range;\n"
     "#define @range @range\n"},
    {HELPER_NOTE, "note", NEEDS(SPECIFIERS) | NEEDS(RANGE),
     "/* An address moved by some bytes, but not past either end of memory. */\n"
     "@helper @address @move(@address $base, double $bytes) {\n"
     "\tconst @address $top = (@address)-1;\n"
     "\tconst double $reach = sizeof $top > 4 ? 1e15 : (double)$top;\n"
     "\tif ($bytes < 0) return -$bytes < $reach && (@address)-$bytes < $base ? $base - (@address)-$bytes : "
     "0;\n"
     "\treturn $bytes < $reach && (@address)$bytes < $top - $base ? $base + (@address)$bytes : $top;\n"
     "}\n"
     "@helper void @fill(@range *$range, int $is_written, @address $base, double $from, double $to) {\n"
     "\t$range->$begin = @move($base, $from);\n"
     "\t$range->$end = @move($base, $to);\n"
     "\t$range->$is_written = $is_written;\n"
     "}\n"
     "#define @note(range, is_written, base, from, to) @fill(range, is_written, (@address)(base), from, "
     "to)\n"},
    {HELPER_APART, "apart", NEEDS(NOTE),
     "@helper int @avoids(const @range *$ranges, int $last) {\n"
     "\tint $k;\n"
     "\tfor ($k = 0; $k < $last; $k++)\n"
     "\t\tif ($ranges[$k].$begin < $ranges[$last].$end && $ranges[$last].$begin < $ranges[$k].$end) return "
     "0;\n"
     "\treturn 1;\n"
     "}\n"
     "/* Puts the bytes [from, to) of base in ranges[k], and tells whether they avoid all earlier ranges. "
     "*/\n"
     "#define @apart(ranges, k, base, from, to) (@note(ranges + k, 0, base, from, to), @avoids(ranges, "
     "k))\n"},
    {HELPER_ALL_APART, "all_apart", NEEDS(NOTE),
     "/* Sorts the ranges, and tells whether each written one avoids all others. */\n"
     "@helper int @all_apart(@range *$ranges, const @range *$after) {\n"
     "\tconst @address $count = (@address)($after - $ranges);\n"
     "\t@address $any_end = 0, $written_end = 0, $gap = $count, $k, $at;\n"
     "\twhile ($gap > 1) {\n"
     "\t\t$gap = $gap / 3 + 1;\n"
     "\t\tfor ($k = $gap; $k < $count; $k++) {\n"
     "\t\t\tconst @range $moved = $ranges[$k];\n"
     "\t\t\tfor ($at = $k; $at >= $gap && $ranges[$at - $gap].$begin > $moved.$begin; $at -= $gap)\n"
     "\t\t\t\t$ranges[$at] = $ranges[$at - $gap];\n"
     "\t\t\t$ranges[$at] = $moved;\n"
     "\t\t}\n"
     "\t}\n"
     "\tfor ($k = 0; $k < $count; $k++) {\n"
     "\t\tif ($ranges[$k].$begin < ($ranges[$k].$is_written ? $any_end : $written_end)) return 0;\n"
     "\t\tif ($ranges[$k].$end > $any_end) $any_end = $ranges[$k].$end;\n"
     "\t\tif ($ranges[$k].$is_written && $ranges[$k].$end > $written_end) $written_end = $ranges[$k].$end;\n"
     "\t}\n"
     "\treturn 1;\n"
     "}\n"
     "#define @all_apart @all_apart\n"},
    {HELPER_FAST, "FAST", 0,
     "#ifdef LOOPGP_NEVER\n#define LOOPGP_FAST 0\n#else\n#define LOOPGP_FAST 1\n#endif\n"},
    {HELPER_PAYS, "pays", 0,
     "#ifdef LOOPGP_ALWAYS\n#define @pays(c) 1\n#else\n#define @pays(c) (c)\n#endif\n"},
    {HELPER_THREADS, "threads", NEEDS(THREAD_LIMIT),
     "#define @threads(pays, stack) ((pays) ? @thread_limit() : 1)\n"},
    {HELPER_JOIN, "join", 0, "#define @join(threads) ((void)(threads))\n"},
    {HELPER_ALLOCATE_MORE, "allocate_more", NEEDS(ALLOCATE),
     "#define @allocate_more(earlier, bytes) ((earlier) ? @allocate(bytes) : (void *)0)\n"},
    {HELPER_DISJOINT, "disjoint", NEEDS(NOTE),
     "#define @disjoint(a, f, t, b, g, u) (@move((@address)(a), t) <= @move((@address)(b), g) || "
     "@move((@address)(b), u) <= @move((@address)(a), f))\n"},
    {HELPER_RESTRICT, "restrict", 0, "#define @restrict __restrict\n"},
    {HELPER_OUTLINED, "OUTLINED", 0, "#define LOOPGP_OUTLINED static __attribute__((__noinline__))\n"},
};

static bool has_word(const Unit *unit, Span span, const char *word) {
  const char *end = unit->source->bytes + span.end;
  size_t length = strlen(word);
  for (const char *at = unit->source->bytes + span.begin; (at = memmem(at, (size_t)(end - at), word, length));
       at += length)
    if (!isalnum((unsigned char)at[length]) && at[length] != '_') return true;
  return false;
}

static bool is_block_of_helpers(const Unit *unit, const Trivia *trivia) {
  const char *words = unit->source->bytes + trivia->span.begin + strlen("//");
  return trivia->kind == TRIVIA_GENERATED && !strncmp(words, " " MARKER_HELPERS, strlen(" " MARKER_HELPERS));
}

/* A name that an earlier run defined still means the same helper. */
static bool is_available(const Unit *unit, const char *name) {
  if (!table_get(&unit->names, hash_string(name))) return true;
  for (int t = 0; t < unit->trivia_count; t++)
    if (is_block_of_helpers(unit, &unit->trivia[t]) && has_word(unit, unit->trivia[t].span, name))
      return true;
  return false;
}

static const char *global_name(Arena *arena, const Unit *unit, const char *wish) {
  if (isupper((unsigned char)*wish)) return arena_format(arena, "LOOPGP_%s", wish);
  const char *name = arena_format(arena, HELPER_PREFIX "%s", wish);
  for (int suffix = 2; !is_available(unit, name); suffix++)
    name = arena_format(arena, HELPER_PREFIX "%s%d", wish, suffix);
  return name;
}

uint64_t helpers_defined_by(Arena *arena, const Unit *unit, const Trivia *trivia) {
  uint64_t helpers = 0;
  for (int d = 0; d < COUNT_OF(definitions) && is_block_of_helpers(unit, trivia); d++) {
    const char *name = global_name(arena, unit, definitions[d].name);
    if (has_word(unit, trivia->span, arena_format(arena, "#define %s", name)))
      helpers |= bit((int)definitions[d].helper);
  }
  return helpers;
}

static const char *local_name(Arena *arena, const Unit *unit, const char *name) {
  while (table_get(&unit->macros, hash_string(name))) name = arena_format(arena, "%s_", name);
  return name;
}

const char *helper_name(Arena *arena, const Unit *unit, Helper helper) {
  const Definition *definition = definitions;
  while (definition->helper != helper) definition++;
  return global_name(arena, unit, definition->name);
}

uint64_t helpers_closure(uint64_t helpers) {
  for (int d = COUNT_OF(definitions) - 1; d >= 0; d--)
    if (bits_has(helpers, (int)definitions[d].helper)) helpers |= definitions[d].needs;
  return helpers;
}

static const char *with_names(Arena *arena, const Unit *unit, const char *pattern) {
  Text text = text_new(arena);
  while (*pattern) {
    char c = *pattern++;
    if (c != '@' && c != '$') {
      text_add_char(&text, c);
      continue;
    }
    size_t length = strspn(pattern, "abcdefghijklmnopqrstuvwxyz_");
    const char *name = arena_substring(arena, pattern, length);
    text_add(&text, c == '@' ? global_name(arena, unit, name) : local_name(arena, unit, name));
    pattern += length;
  }
  return text.bytes;
}

static const char *specifiers(const Unit *unit) {
  for (int f = 0; f < unit->function_count; f++)
    if (unit->functions[f]->is_inline && !unit->functions[f]->is_static) return extern_specifiers;
  return static_specifiers;
}

void helpers_define(Code *code, uint64_t helpers) {
  for (int d = 0; d < COUNT_OF(definitions); d++) {
    const Definition *definition = &definitions[d];
    if (!bits_has(helpers, (int)definition->helper)) continue;
    /* Macros and declarations may be repeated as they are; functions and types may not. */
    bool is_once = definition->helper >= HELPER_QUOTIENT || definition->needs;
    if (is_once) code_line(code, "#ifndef %s", global_name(code->arena, code->unit, definition->name));
    const char *text = definition->text ? definition->text : specifiers(code->unit);
    code_add(code, with_names(code->arena, code->unit, text));
    if (is_once) code_line(code, "#endif");
  }
}
