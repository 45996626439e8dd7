/* Calls to the standard library, as the accesses that they make. */
#include "ast/flow/library.h"
#include "loopir/lift/allocations.h"
#include "loopir/lift/lifter.h"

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

static bool call_block_function(Lifter *l, const Node *call, const Value *arguments, bool copies) {
  if (call->kid_count != 3 || !is_integer(call->kids[2]->type)) return false;
  Value length = settle_value(l, arguments[2], call->kids[2]->type);
  if (copies) touch_block(l, call->kids[1], arguments[1], length, false);
  touch_block(l, call->kids[0], arguments[0], length, true);
  return true;
}

static void touch_arguments(Lifter *l, const Node *call, const Value *arguments, bool writes) {
  for (int k = 0; k < call->kid_count; k++) {
    const Node *argument = call->kids[k];
    if (argument->type->kind != TYPE_POINTER || node_without_conversions(argument)->kind == NODE_STRING)
      continue;
    /* Nothing bounds the length of a string. */
    Value address = writes ? arguments[k] : (Value){0};
    Reference *reference = record_access(l, address, argument, argument->type->element, !writes, writes);
    if (reference) reference->node = NULL;
  }
}

bool call_library(Lifter *l, const Node *call, const Value *arguments, Value *result) {
  if (l->unit->modes.is_freestanding && !library_is_builtin(call->function)) return false;
  LibraryFunction known = library_function(call->function);
  if (known.sets_errno && l->unit->reads_errno)
    give_up(l, REASON_THREAD_STATE, call, "`%s` may set errno, which this file reads", call->function->name);
  switch (known.effect) {
  case LIBRARY_UNKNOWN: return false;
  case LIBRARY_COPIES:
  case LIBRARY_FILLS: return call_block_function(l, call, arguments, known.effect == LIBRARY_COPIES);
  case LIBRARY_STORES:
  case LIBRARY_READS: touch_arguments(l, call, arguments, known.effect == LIBRARY_STORES); return true;
  case LIBRARY_ALLOCATES: *result = allocate_block(l, call, arguments); return true;
  case LIBRARY_FREES:
    if (call->kid_count == 1) free_block(l, call, arguments[0]);
    return call->kid_count == 1;
  case LIBRARY_EXPECT:
    if (!call->kid_count) return false;
    *result = arguments[0];
    result->node = NULL;
    return true;
  default: return true;
  }
}
