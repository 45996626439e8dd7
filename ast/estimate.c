#include "ast/estimate.h"

#include <math.h>

double estimate_binary(Op op, double a, double b) {
  switch (op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_DIV: return b != 0 ? trunc(a / b) : NAN;
  case OP_REM: return fmod(a, b);
  case OP_SHL: return a * exp2(b);
  case OP_SHR: return floor(a / exp2(b));
  case OP_LT: return a < b;
  case OP_LE: return a <= b;
  case OP_GT: return a > b;
  case OP_GE: return a >= b;
  case OP_EQ: return a == b;
  case OP_NE: return a != b;
  default: return NAN;
  }
}
