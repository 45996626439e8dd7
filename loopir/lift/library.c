/* What the functions of the standard library read and write. */
#include "loopir/lift/lifter.h"

#include "ast/flow/words.h"

#include <string.h>

/* Each may also have the suffix f or l. lgamma is missing because it sets signgam. */
static const char SILENT_MATH[] =
    "fabs floor ceil trunc round rint nearbyint copysign fmin fmax creal cimag conj cproj isnan isinf finite "
    "signbit inf huge_val nan modf frexp isfinite isnormal isinf_sign fpclassify isgreater isgreaterequal "
    "isless "
    "islessequal islessgreater isunordered complex";
static const char REPORTING_MATH[] = "sqrt cbrt hypot exp exp2 exp10 expm1 log log2 log10 log1p logb ilogb "
                                     "pow sin cos tan asin acos atan atan2 sinh "
                                     "cosh tanh asinh acosh atanh erf erfc tgamma fmod remainder fdim fma "
                                     "ldexp scalbn scalbln nextafter nexttoward "
                                     "lround llround lrint llrint j0 j1 jn y0 y1 yn cabs carg cexp clog cpow "
                                     "csqrt csin ccos ctan casin cacos catan "
                                     "csinh ccosh ctanh casinh cacosh catanh sincos remquo";
/* Each may also have the suffix l or ll. */
static const char INTEGER_FUNCTIONS[] =
    "abs labs llabs imaxabs popcount parity clz ctz clrsb ffs bswap16 bswap32 bswap64 prefetch";

static bool is_in_family(Lifter *l, const char *list, const char *name, const char *suffixes) {
  size_t length = strlen(name);
  return words_in_text(list, name) || (length > 1 && strchr(suffixes, name[length - 1]) &&
                                       is_in_family(l, list, arena_substring(l->scratch, name, length - 1),
                                                    suffixes[0] == 'l' ? "l" : ""));
}

/* The type that a pointer had before it became a `void *`. */
static const Type *pointee(const Node *argument) {
  const Type *type = node_without_conversions(argument)->type;
  if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY) return NULL;
  for (type = type->element; type->kind == TYPE_ARRAY;) type = type->element;
  return type->size ? type : NULL;
}

static void touch_block(Lifter *l, const Node *argument, Value address, Value length, bool writes) {
  const Type *type = pointee(argument);
  const Poly *count = type ? poly_divide(l->scratch, length.poly, type->size) : NULL;
  if (!count) {
    type = type_integer(1, false);
    count = length.poly;
  }
  int sweep = symbol_new(l, NULL);
  symbol_bound(l, sweep, SIDE_LOW, poly_constant(l->scratch, 0), 1);
  symbol_bound(l, sweep, SIDE_HIGH, poly_linear(l->scratch, 1, count, -1), 1);
  if (address.base)
    address.poly = poly_add(l->scratch, address.poly, type->size, poly_symbol(l->scratch, sweep));
  if (!address.poly) address.base = NULL;
  address.needs = need_both(l, address.needs, length.needs);
  address.is_loose = true;
  Reference *reference = record_access(l, address, argument, type, !writes, writes);
  if (!reference) return;
  reference->node = NULL;
  reference->sweep = sweep;
  reference->is_blurred |= !is_affine(l, count);
}

static bool call_block_function(Lifter *l, const char *name, const Node *call, const Value *arguments) {
  bool copies = words_in_text("memcpy memmove", name);
  if (call->kid_count != 3 || !is_integer(call->kids[2]->type) || (!copies && strcmp(name, "memset")))
    return false;
  Value length = settle_value(l, arguments[2], call->kids[2]->type);
  if (copies) touch_block(l, call->kids[1], arguments[1], length, false);
  touch_block(l, call->kids[0], arguments[0], length, true);
  return true;
}

/* frexp, modf, remquo and sincos store through their pointers. */
static void store_results(Lifter *l, const Node *call, const Value *arguments) {
  for (int k = 0; k < call->kid_count; k++) {
    const Type *type = call->kids[k]->type;
    if (type->kind != TYPE_POINTER) continue;
    bool is_text = type->element->size == 1;
    if (is_text && node_without_conversions(call->kids[k])->kind == NODE_STRING) continue;
    Reference *reference = record_access(l, is_text ? (Value){0} : arguments[k], call->kids[k], type->element,
                                         is_text, !is_text);
    if (reference) reference->node = NULL;
  }
}

bool call_library(Lifter *l, const Node *call, const Value *arguments, Value *result) {
  static const char BUILTIN[] = "__builtin_";
  const char *name = call->function->name;
  if (!strncmp(name, BUILTIN, strlen(BUILTIN))) name += strlen(BUILTIN);
  if (!strcmp(name, "expect") && call->kid_count) {
    *result = arguments[0];
    result->node = NULL;
    return true;
  }
  if (call_block_function(l, name, call, arguments) || is_in_family(l, INTEGER_FUNCTIONS, name, "l"))
    return true;
  bool reports = is_in_family(l, REPORTING_MATH, name, "fl");
  if (!reports && !is_in_family(l, SILENT_MATH, name, "fl")) return false;
  if (reports && l->unit->reads_errno)
    give_up(l, REASON_THREAD_STATE, call, "`%s` may set errno, which this file reads", call->function->name);
  store_results(l, call, arguments);
  return true;
}
