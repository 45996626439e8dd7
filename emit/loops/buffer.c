/* Room for expanded temporaries and packed operands. */
#include "emit/loops/emitter.h"

/* Worker threads may have small stacks. Slices of different threads stay a cache line apart. */
enum { MAX_STACK_BYTES = 32 << 10, SLICE_PADDING = 64 };

Extent extent_of(Emitter *e, isl_set *values, bool is_outside) {
  isl_set *hull = kept(e, isl_set_coalesce(isl_set_remove_divs(isl_set_copy(values))));
  e->is_outside = is_outside;
  Sum low = values_extreme(e, hull, e->given, false, 1), high = values_extreme(e, hull, e->given, true, 1);
  e->is_outside = false;
  bool may_be_empty = !implies(e->given, kept(e, isl_set_params(isl_set_copy(hull))));
  return (Extent){low, sum_offset(sum_add(e->arena, high, -1, low), 1), may_be_empty};
}

static bool is_on_threads(const Emitter *e, int loop) {
  for (; loop >= 0; loop = e->flat->loops[loop].parent)
    if (e->plan->loops[loop].threads != THREADS_NONE) return true;
  return false;
}

static Sum at_least_one(Emitter *e, const Extent *extent) {
  bool is_positive = extent->extent.count && !extent->may_be_empty;
  return is_positive ? extent->extent : sum_extreme(e->arena, ATOM_MAX, extent->extent, sum_constant(1));
}

/* The product of the extents plus `padding`, in `type` unless it is a constant. */
static const Node *element_count(Emitter *e, const Extent *extents, int count, const Type *type,
                                 int padding) {
  const Node *product = NULL;
  int64_t constant = 1;
  for (int d = 0; d < count; d++) {
    Sum extent = at_least_one(e, &extents[d]);
    if (!extent.count && constant * extent.constant < INT32_MAX / 2) {
      constant *= extent.constant;
      continue;
    }
    const Node *factor = sum_node(e, extent);
    product = product ? build_binary(e->arena, OP_MUL, product, factor)
                      : build_cast(e->arena, type, type->canonical, factor);
  }
  if (!product) return build_int(e->arena, constant + padding);
  if (constant > 1) product = build_binary(e->arena, OP_MUL, product, build_int(e->arena, constant));
  return padding ? build_binary(e->arena, OP_ADD, product, build_int(e->arena, padding)) : product;
}

static const Node *as_type(Emitter *e, const Type *type, const Node *node) {
  if (type == type_double() && node->kind == NODE_INTEGER)
    return build_real(e->arena, (double)node->value,
                      arena_format(e->arena, "%lld.0", (long long)node->value));
  return type_equal(node->type, type) ? node : build_cast(e->arena, type, type->canonical, node);
}

static const Node *heap_bytes(Emitter *e, const Buffer *buffer, const Extent *outside) {
  Arena *arena = e->arena;
  const char *measure = buffer->is_per_thread ? code_helper(e->code, HELPER_PER_THREAD) : "sizeof";
  const Node *size = build_form(arena, type_other(), PRECEDENCE_UNARY,
                                arena_format(arena, "%s(%s)", measure, buffer->element_type), (Nodes){0});
  int padding = buffer->is_per_thread ? SLICE_PADDING : 0;
  const Node *count = element_count(e, outside, buffer->dimension_count, type_double(), padding);
  return build_binary(arena, OP_MUL, as_type(e, type_double(), count), size);
}

static const Node *pointer_name(Emitter *e, const char *name) {
  return build_name(e->arena, type_other(), name);
}

static void place_in_heap(Emitter *e, Buffer *buffer, const Extent *outside) {
  buffer->heap_name = buffer->is_per_thread
                          ? names_fresh(e->code->names, arena_format(e->arena, "%s_all", buffer->name))
                          : buffer->name;
  HeapBuffer heap = {pointer_name(e, buffer->heap_name), buffer->element_type,
                     heap_bytes(e, buffer, outside)};
  PUSH(e->arena, e->result->buffers, heap);
}

void buffer_place(Emitter *e, Buffer *buffer, const Extent *outside, int home, bool may_use_stack) {
  double elements = 1;
  bool is_fixed = true;
  for (int d = 0; d < buffer->dimension_count; d++) {
    is_fixed &= !outside[d].extent.count;
    elements *= (double)outside[d].extent.constant;
  }
  if (may_use_stack && is_fixed && elements >= 1 &&
      elements * (double)buffer->element->size <= MAX_STACK_BYTES) {
    buffer->stack_elements = (int64_t)elements;
    e->result->stack_bytes += buffer->stack_elements * buffer->element->size;
    return;
  }
  buffer->is_per_thread = is_on_threads(e, home);
  place_in_heap(e, buffer, outside);
}

void buffer_place_per_thread(Emitter *e, Buffer *buffer, const Extent *outside) {
  buffer->is_per_thread = true;
  place_in_heap(e, buffer, outside);
}

static const Node *own_slice(Emitter *e, const Buffer *buffer) {
  const Node *all = pointer_name(e, buffer->heap_name);
  if (!e->is_in_team) return all;
  const Type *wide = type_integer(8, true);
  const Node *length = element_count(e, buffer->dimensions, buffer->dimension_count, wide, SLICE_PADDING);
  const Node *thread = build_call(e->arena, type_int(), code_helper(e->code, HELPER_THREAD), (Nodes){0});
  return build_binary(e->arena, OP_ADD, all,
                      build_binary(e->arena, OP_MUL, as_type(e, wide, length), thread));
}

void buffer_declare(Emitter *e, const Buffer *buffer) {
  const Node *name = pointer_name(e, buffer->name);
  if (buffer->stack_elements)
    put_declaration(e, buffer->element_type,
                    arena_format(e->arena, "%s[%lld]", buffer->name, (long long)buffer->stack_elements), name,
                    NULL);
  if (buffer->is_per_thread)
    put_declaration(e, buffer->element_type, arena_format(e->arena, "*const %s", buffer->name), name,
                    own_slice(e, buffer));
}

/* Whether every index fits an int. */
static bool is_small(const Buffer *buffer) {
  double elements = 1;
  for (int d = 0; d < buffer->dimension_count; d++) {
    if (buffer->dimensions[d].extent.count) return false;
    elements *= (double)buffer->dimensions[d].extent.constant;
  }
  return elements < INT32_MAX / 4;
}

const Node *buffer_element(Emitter *e, const Buffer *buffer, const Sum *subscripts) {
  Sum index = sum_constant(0);
  for (int d = 0; d < buffer->dimension_count; d++) {
    const Extent *dimension = &buffer->dimensions[d];
    Sum offset = sum_add(e->arena, subscripts[d], -1, dimension->low);
    if (is_small(buffer)) {
      index = sum_add(e->arena, sum_scale(e->arena, dimension->extent.constant, index), 1,
                      sum_within(e, offset, dimension->extent));
      continue;
    }
    if (index.count || index.constant) {
      /* The whole index is within the buffer, so it fits a long; its magnitude needs no watching. */
      const Node *rows = as_type(e, type_integer(8, true), sum_node(e, index));
      index = sum_value(e->arena, build_binary(e->arena, OP_MUL, rows, sum_node(e, dimension->extent)),
                        (Magnitude){0, 0});
    }
    index = sum_add(e->arena, index, 1, offset);
  }
  return build_index(e->arena, buffer->element, pointer_name(e, buffer->name), sum_node(e, index));
}
