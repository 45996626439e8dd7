#include "target/simulate/scalar.h"

#include <math.h>
#include <string.h>

bool scalar_of_type(const Type *type, Scalar *scalar) {
  int64_t size = type->size;
  if (type->kind == TYPE_FLOAT) {
    *scalar = size == 4 ? SCALAR_FLOAT : SCALAR_DOUBLE;
    return size == 4 || size == 8;
  }
  Scalar plain = size == 1 ? SCALAR_U8 : size == 2 ? SCALAR_U16 : size == 4 ? SCALAR_U32 : SCALAR_U64;
  *scalar = (Scalar)(plain + type->is_signed);
  return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL || type->kind == TYPE_POINTER;
}

uint64_t scalar_wrap(Scalar type, uint64_t bits) {
  int spare = 64 - 8 * scalar_bytes(type);
  return scalar_is_signed(type) ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

typedef union {
  uint64_t bits;
  double value;
} Double;

typedef union {
  uint32_t bits;
  float value;
} Float;

double scalar_to_real(Scalar type, uint64_t bits) {
  return type == SCALAR_FLOAT ? (Float){(uint32_t)bits}.value : (Double){bits}.value;
}

uint64_t scalar_from_real(Scalar type, double value) {
  if (type == SCALAR_FLOAT) return (Float){.value = (float)value}.bits;
  if (type == SCALAR_DOUBLE) return (Double){.value = value}.bits;
  if (value >= 0x1p63 && value < 0x1p64) return scalar_wrap(type, (uint64_t)value);
  return scalar_wrap(type, (uint64_t)(fabs(value) < 0x1p63 ? (int64_t)value : INT64_MIN));
}

uint64_t scalar_convert(Scalar to, Scalar from, uint64_t bits) {
  if (scalar_is_real(from)) return scalar_from_real(to, scalar_to_real(from, bits));
  if (!scalar_is_real(to)) return scalar_wrap(to, bits);
  /* By way of a double, a long integer would be rounded twice. */
  if (to == SCALAR_FLOAT)
    return scalar_from_real(to, from == SCALAR_U64 ? (float)bits : (float)(int64_t)bits);
  return scalar_from_real(to, from == SCALAR_U64 ? (double)bits : (double)(int64_t)bits);
}

/* A double has over twice a float's digits, so rounding these four results twice is harmless. */
static uint64_t apply_to_reals(Op op, Scalar type, double a, double b) {
  switch (op) {
  case OP_ADD: return scalar_from_real(type, a + b);
  case OP_SUB: return scalar_from_real(type, a - b);
  case OP_MUL: return scalar_from_real(type, a * b);
  case OP_DIV: return scalar_from_real(type, a / b);
  case OP_LT: return a < b;
  case OP_LE: return a <= b;
  case OP_GT: return a > b;
  case OP_GE: return a >= b;
  case OP_EQ: return a == b;
  default: return a != b;
  }
}

static uint64_t divide(Op op, bool is_signed, uint64_t a, uint64_t b) {
  if (!is_signed) return op == OP_DIV ? a / b : a % b;
  if (b == UINT64_MAX) return op == OP_DIV ? -a : 0;
  return (uint64_t)(op == OP_DIV ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static uint64_t apply_to_integers(Op op, Scalar type, uint64_t a, uint64_t b) {
  bool is_signed = scalar_is_signed(type), is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
  uint64_t shift = b & (scalar_bytes(type) == 8 ? 63 : 31);
  switch (op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_DIV:
  case OP_REM: return divide(op, is_signed, a, b);
  case OP_SHL: return a << shift;
  case OP_SHR: return is_signed ? (uint64_t)((int64_t)a >> shift) : a >> shift;
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_LT: return is_less;
  case OP_LE: return is_less || a == b;
  case OP_GT: return !is_less && a != b;
  case OP_GE: return !is_less;
  case OP_EQ: return a == b;
  default: return a != b;
  }
}

bool scalar_apply(Op op, Scalar type, uint64_t a, uint64_t b, uint64_t *result) {
  if (scalar_is_real(type))
    *result = apply_to_reals(op, type, scalar_to_real(type, a), scalar_to_real(type, b));
  else if (!b && (op == OP_DIV || op == OP_REM))
    return false;
  else
    *result = scalar_wrap(type, apply_to_integers(op, type, a, b));
  return true;
}

typedef struct {
  const char *name;
  double (*of_one)(double);
  float (*of_one_float)(float);
  double (*of_two)(double, double);
  float (*of_two_floats)(float, float);
} Library;

#define ONE(name) {#name, name, name##f}
#define TWO(name) {#name, NULL, NULL, name, name##f}

/* A function's index is twice its row, and one more for its float form. */
enum { INSTRUCTION_ROWS = 8 };
static const Library LIBRARY[] = {
    ONE(sqrt),  ONE(fabs),  TWO(fmin),  TWO(fmax),      TWO(copysign),  ONE(floor), ONE(ceil),
    ONE(trunc), ONE(round), ONE(rint),  ONE(nearbyint), ONE(exp),       ONE(exp2),  ONE(expm1),
    ONE(log),   ONE(log2),  ONE(log10), ONE(log1p),     ONE(logb),      ONE(cbrt),  ONE(sin),
    ONE(cos),   ONE(tan),   ONE(asin),  ONE(acos),      ONE(atan),      ONE(sinh),  ONE(cosh),
    ONE(tanh),  ONE(asinh), ONE(acosh), ONE(atanh),     ONE(erf),       ONE(erfc),  ONE(tgamma),
    TWO(pow),   TWO(atan2), TWO(hypot), TWO(fmod),      TWO(remainder), TWO(fdim),  TWO(nextafter)};

int library_find(const char *name) {
  for (int row = 0; row < COUNT_OF(LIBRARY); row++) {
    size_t length = strlen(LIBRARY[row].name);
    if (strncmp(name, LIBRARY[row].name, length) != 0) continue;
    if (!name[length] || !strcmp(name + length, "f")) return 2 * row + (name[length] == 'f');
  }
  return -1;
}

uint64_t library_apply(int function, uint64_t a, uint64_t b) {
  const Library *row = &LIBRARY[function / 2];
  Scalar type = function % 2 ? SCALAR_FLOAT : SCALAR_DOUBLE;
  double x = scalar_to_real(type, a), y = scalar_to_real(type, b);
  if (type == SCALAR_DOUBLE) return scalar_from_real(type, row->of_one ? row->of_one(x) : row->of_two(x, y));
  return scalar_from_real(type,
                          row->of_one ? row->of_one_float((float)x) : row->of_two_floats((float)x, (float)y));
}

bool library_is_instruction(int function) { return function / 2 < INSTRUCTION_ROWS; }
bool library_is_root(int function) { return function / 2 == 0; }
