#include "emit/runtime/code.h"

#include "emit/runtime/helpers.h"

const char *code_helper(Code *code, Helper helper) {
  *code->helpers |= (uint64_t)1 << helper;
  return helper_name(code->arena, code->unit, helper);
}
