#include "target/simulate/lowerer.h"

#include "base/text.h"
#include "emit/runtime/helpers.h"

#include <string.h>

static Operand call_routine(Lowerer *l, const Node *call) {
  const Function *function = call->function;
  if (function->is_variadic || call->kid_count != function->parameter_count)
    return cannot_lower(l, arena_format(l->arena, "a call to '%s' with variable arguments", function->name));
  if (call->type->kind != TYPE_VOID) scalar_of(l, call->type);
  int *arguments = NEW_ARRAY(l->arena, int, call->kid_count), index = 0;
  for (int k = 0; k < call->kid_count; k++)
    arguments[k] = in_register(l, lower_converted(l, call->kids[k], function->parameters[k]->type));
  while (index < l->callees.count && l->callees.items[index] != function) index++;
  if (index == l->callees.count) PUSH(l->arena, l->callees, function);
  Instruction *instruction = add_instruction(l, CODE_CALL, NO_REGISTER, NO_REGISTER);
  instruction->immediate = (uint64_t)index + 1;
  instruction->arguments = arguments;
  instruction->argument_count = call->kid_count;
  return result_of(l, instruction);
}

static Operand call_library(Lowerer *l, int function, const Node *call, const Operand *values) {
  int a = in_register(l, values[0]), b = call->kid_count > 1 ? in_register(l, values[1]) : NO_REGISTER;
  Instruction *instruction = add_instruction(l, CODE_LIBRARY, a, b);
  instruction->immediate = (uint64_t)function;
  return result_of(l, instruction);
}

static Operand absolute_value(Lowerer *l, Scalar type, Operand value) {
  Operand sign = add_binary(l, OP_SHR, SCALAR_I64, value, constant(63));
  return add_binary(l, OP_SUB, type, add_binary(l, OP_XOR, type, value, sign), sign);
}

static Operand query_threads(Lowerer *l, Opcode code) {
  if (!l->excerpt->uses_openmp) return constant(code == CODE_THREAD_LIMIT);
  return result_of(l, add_instruction(l, code, NO_REGISTER, NO_REGISTER));
}

static Operand errno_address(Lowerer *l) { return constant(l->world->heap->address - sizeof(uint64_t)); }

static Operand call_builtin(Lowerer *l, const Node *call, const char *name, const Operand *values) {
  /* The run-time's roots that leave errno alone. */
  if (!strcmp(name, "sqrtf64")) name = "sqrt";
  if (!strcmp(name, "sqrtf32")) name = "sqrtf";
  if (library_find(name) >= 0) return call_library(l, library_find(name), call, values);
  if (!strcmp(name, "abs") || !strcmp(name, "labs") || !strcmp(name, "llabs"))
    return absolute_value(l, scalar_of(l, call->type), values[0]);
  if (!strcmp(name, "isnan") && call->kid_count)
    return add_binary(l, OP_NE, scalar_of(l, call->kids[0]->type), values[0], values[0]);
  if ((!strcmp(name, "isgreater") || !strcmp(name, "isless")) && call->kid_count == 2)
    return add_binary(l, strcmp(name, "isless") ? OP_GT : OP_LT, scalar_of(l, call->kids[0]->type), values[0],
                      values[1]);
  if (!strcmp(name, "inf") || !strcmp(name, "inff") || !strcmp(name, "huge_val") ||
      !strcmp(name, "huge_valf"))
    return constant(scalar_from_real(scalar_of(l, call->type), __builtin_inf()));
  if (!strcmp(name, "malloc"))
    return result_of(l, add_instruction(l, CODE_ALLOCATE, in_register(l, values[0]), NO_REGISTER));
  if (!strcmp(name, "memcpy"))
    add_block_move(l, values[0], &values[1], constant(0), values[2]);
  else if (!strcmp(name, "memset"))
    add_block_move(l, values[0], NULL, values[1], values[2]);
  else if (!strcmp(name, "__errno_location"))
    return errno_address(l);
  else if (strcmp(name, "free") != 0 && strcmp(name, "expect") != 0)
    return cannot_lower(l, arena_format(l->arena, "a call to the library's '%s'", name));
  return values[0];
}

static bool calls_helper(Lowerer *l, const Node *call, Helper helper) {
  return !strcmp(call->function->name, helper_name(l->arena, l->excerpt->unit, helper));
}

static bool is_within_helper(Lowerer *l, const Node *node, Helper macro) {
  const Unit *unit = l->excerpt->unit;
  return starts_with(unit->source->bytes + node->where.begin, helper_name(l->arena, unit, macro));
}

/* The helper that adds up terms ends in a call of its plain form. */
static const Node *without_vectors(Lowerer *l, const Node *call) {
  const Node *body = call->function->body;
  Node *plain = COPY(l->arena, Node, call);
  plain->function = body->kids[body->kid_count - 1]->kids[0]->function;
  return plain;
}

Operand lower_call(Lowerer *l, const Node *call) {
  static const char PREFIX[] = "__builtin_";
  const char *name = call->function->name;
  /* The simulated machine gives every team all of its cores, and runs the build that was parsed. */
  if (calls_helper(l, call, HELPER_THREAD)) return query_threads(l, CODE_THREAD_NUMBER);
  if (calls_helper(l, call, HELPER_THREAD_LIMIT)) return query_threads(l, CODE_THREAD_LIMIT);
  if (calls_helper(l, call, HELPER_THREADS)) return query_threads(l, CODE_THREAD_LIMIT);
  if (!strcmp(name, "__builtin_prefetch")) return constant(0);
  if (calls_helper(l, call, HELPER_JOIN)) return constant(1);
  if (starts_with(name, HELPER_PREFIX "literal_kind")) return constant(1);
  if (!strcmp(name, "__builtin_strcmp") && is_within_helper(l, call, HELPER_SAME_TEXT)) return constant(0);
  if (starts_with(name, HELPER_PREFIX "may_be_left")) return constant(0);
  if (starts_with(name, HELPER_PREFIX "errno_location")) return errno_address(l);
  if (calls_helper(l, call, HELPER_ADD_UP) || calls_helper(l, call, HELPER_ADD_UPF))
    return call_routine(l, without_vectors(l, call));
  if (call->function->body) return call_routine(l, call);
  if (!strcmp(name, "omp_get_thread_num")) return query_threads(l, CODE_THREAD_NUMBER);
  if (!strcmp(name, "omp_get_max_threads")) return query_threads(l, CODE_THREAD_LIMIT);
  Operand values[] = {constant(0), constant(0), constant(0)};
  if (!call->function->is_from_system || call->kid_count > COUNT_OF(values))
    return cannot_lower(l, arena_format(l->arena, "a call to '%s', which this file does not define", name));
  for (int k = 0; k < call->kid_count; k++) values[k] = lower_value(l, call->kids[k]);
  return call_builtin(l, call, name + (strncmp(name, PREFIX, strlen(PREFIX)) ? 0 : strlen(PREFIX)), values);
}
