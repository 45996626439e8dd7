#include "ast/flow/library.h"

#include "ast/flow/words.h"

#include <string.h>

static const char BUILTIN[] = "__builtin_";

typedef struct {
  const char *names;
  LibraryFunction function;
} Row;

/* Each name may also have the suffix f or l. lgamma is missing because it sets signgam. */
static const Row MATH[] = {
    {"sqrt", {LIBRARY_PURE, LOWERED_SQUARE_ROOT, .sets_errno = true}},
    {"fabs", {LIBRARY_PURE, LOWERED_BITWISE, RESULT_NOT_NEGATIVE}},
    {"copysign creal cimag conj", {LIBRARY_PURE, LOWERED_BITWISE}},
    {"fmin", {LIBRARY_PURE, LOWERED_SHORT, RESULT_LESSER}},
    {"fmax", {LIBRARY_PURE, LOWERED_SHORT, RESULT_GREATER}},
    {"floor ceil round trunc rint isnan", {LIBRARY_PURE, LOWERED_SHORT}},
    {"lrint", {LIBRARY_PURE, LOWERED_SHORT, .sets_errno = true}},
    {"exp exp2 exp10 cosh hypot cabs", {LIBRARY_PURE, LOWERED_CALL, RESULT_NOT_NEGATIVE, .sets_errno = true}},
    {"cbrt expm1 log log2 log10 log1p logb ilogb pow sin cos tan asin acos atan atan2 sinh tanh asinh acosh "
     "atanh erf erfc tgamma fmod remainder fdim fma ldexp scalbn scalbln nextafter nexttoward lround llround "
     "llrint j0 j1 jn y0 y1 yn carg cexp clog cpow csqrt csin ccos ctan casin cacos catan csinh ccosh ctanh "
     "casinh cacosh catanh",
     {LIBRARY_PURE, .sets_errno = true}},
    {"nearbyint cproj isinf finite signbit inf huge_val isfinite isnormal isinf_sign fpclassify isgreater "
     "isgreaterequal isless islessequal islessgreater isunordered complex",
     {LIBRARY_PURE}},
    {"nan", {LIBRARY_READS}},
    {"modf frexp", {LIBRARY_STORES}},
    {"sincos remquo", {LIBRARY_STORES, .sets_errno = true}}};

static const Row OTHERS[] = {{"abs labs", {LIBRARY_PURE, LOWERED_BITWISE}},
                             {"llabs imaxabs popcount popcountl popcountll parity parityl parityll clz clzl "
                              "clzll ctz ctzl ctzll clrsb "
                              "clrsbl clrsbll ffs ffsl ffsll bswap16 bswap32 bswap64",
                              {LIBRARY_PURE}},
                             {"memcpy memmove", {LIBRARY_COPIES}},
                             {"memset", {LIBRARY_FILLS}},
                             {"malloc calloc", {LIBRARY_ALLOCATES, .sets_errno = true}},
                             {"free", {LIBRARY_FREES}},
                             {"expect", {LIBRARY_EXPECT, LOWERED_BITWISE}},
                             {"prefetch", {LIBRARY_HINT}}};

static const Row *find_row(const Row *rows, int count, const char *name) {
  for (int r = 0; r < count; r++)
    if (words_in_text(rows[r].names, name)) return &rows[r];
  return NULL;
}

static const Row *find_with_suffix(const char *name) {
  char stem[16] = "";
  size_t length = strlen(name);
  if (length < 2 || length > sizeof stem || !strchr("fl", name[length - 1])) return NULL;
  memcpy(stem, name, length - 1);
  return find_row(MATH, COUNT_OF(MATH), stem);
}

bool library_is_builtin(const Function *function) {
  return !strncmp(function->name, BUILTIN, strlen(BUILTIN));
}

LibraryFunction library_function(const Function *function) {
  if (!function->is_from_system) return (LibraryFunction){0};
  const char *name = function->name + (library_is_builtin(function) ? strlen(BUILTIN) : 0);
  const Row *row = find_row(MATH, COUNT_OF(MATH), name);
  if (!row) row = find_row(OTHERS, COUNT_OF(OTHERS), name);
  if (!row) row = find_with_suffix(name);
  return row ? row->function : (LibraryFunction){0};
}

bool library_call_is_pure(const Node *node) {
  if (node->kind != NODE_CALL) return false;
  LibraryEffect effect = library_function(node->function).effect;
  return effect == LIBRARY_PURE || effect == LIBRARY_EXPECT;
}
