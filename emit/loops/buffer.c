/* Room for expanded temporaries and packed operands. */
#include "ast/print.h"
#include "emit/loops/emitter.h"

/* Worker threads may have small stacks. Slices of different threads stay a cache line apart. */
enum { MAX_STACK_BYTES = 32 << 10, SLICE_PADDING = 64 };

Extent extent_of(Emitter *e, isl_set *values, bool is_outside) {
  isl_set *anywhere = kept(e, isl_set_universe(isl_space_params(isl_set_get_space(values))));
  isl_set *hull = kept(e, isl_set_coalesce(isl_set_remove_divs(isl_set_copy(values))));
  e->is_outside = is_outside;
  Sum low = values_extreme(e, hull, anywhere, false, 1), high = values_extreme(e, hull, anywhere, true, 1);
  e->is_outside = false;
  return (Extent){low, sum_offset(sum_add(e->arena, high, -1, low), 1)};
}

static bool is_on_threads(const Emitter *e, int loop) {
  for (; loop >= 0; loop = e->flat->loops[loop].parent)
    if (e->plan->loops[loop].threads != THREADS_NONE) return true;
  return false;
}

void buffer_place(Emitter *e, Buffer *buffer, const Type *element, const Sum *outside, int home,
                  bool may_use_stack) {
  Arena *lasting = e->code->arena;
  double elements = 1;
  bool is_fixed = true;
  Text count = text_new(e->arena);
  for (int d = 0; d < buffer->dimension_count; d++) {
    is_fixed &= !outside[d].count;
    elements *= (double)outside[d].constant;
    Sum positive = sum_extreme(e, HELPER_MAX, (Sum[]){outside[d], sum_constant(1)}, 2);
    text_format(&count, " * %s", sum_operand(e, positive));
  }
  if (may_use_stack && is_fixed && elements >= 1 && elements * (double)element->size <= MAX_STACK_BYTES) {
    buffer->stack_elements = (int64_t)elements;
    return;
  }
  buffer->is_per_thread = is_on_threads(e, home);
  buffer->heap_name = buffer->is_per_thread
                          ? names_fresh(e->code->names, arena_format(e->arena, "%s_all", buffer->name))
                          : buffer->name;
  const char *bytes = arena_format(lasting, "(double)sizeof(%s)%s", buffer->element_type, count.bytes);
  if (buffer->is_per_thread)
    bytes = arena_format(lasting, "(double)sizeof(%s) * %s() * (1.0%s + %d)", buffer->element_type,
                         code_helper(e->code, HELPER_THREAD_LIMIT), count.bytes, SLICE_PADDING);
  HeapBuffer heap = {arena_string(lasting, buffer->heap_name), arena_string(lasting, buffer->element_type),
                     bytes};
  PUSH(lasting, e->needs->buffers, heap);
}

void buffer_declare(Emitter *e, const Buffer *buffer) {
  if (buffer->stack_elements)
    code_line(e->code, "%s %s[%lld];", buffer->element_type, buffer->name, (long long)buffer->stack_elements);
  if (!buffer->is_per_thread) return;
  Text count = text_new(e->arena);
  for (int d = 0; d < buffer->dimension_count; d++) {
    Sum positive = sum_extreme(e, HELPER_MAX, (Sum[]){buffer->dimensions[d].extent, sum_constant(1)}, 2);
    text_format(&count, "%s%s", d ? " * " : "(long)", sum_operand(e, positive));
  }
  const char *thread =
      e->is_in_team ? arena_format(e->arena, "%s()", code_helper(e->code, HELPER_THREAD)) : "0";
  code_line(e->code, "%s *const %s = %s + %s * (%s + %d);", buffer->element_type, buffer->name,
            buffer->heap_name, thread, count.length ? count.bytes : "1", SLICE_PADDING);
}

const char *buffer_element(Emitter *e, const Buffer *buffer, const Sum *subscripts) {
  Sum index = sum_constant(0);
  bool is_wide = false;
  for (int d = 0; d < buffer->dimension_count; d++) {
    const Extent *dimension = &buffer->dimensions[d];
    if (d && !buffer->stack_elements) {
      /* The whole index is within the buffer, so it fits a long; its magnitude needs no watching. */
      const char *text = arena_format(e->arena, "%s%s * %s", is_wide ? "" : "(long)", sum_operand(e, index),
                                      sum_operand(e, dimension->extent));
      index = sum_atom(e->arena, arena_format(e->arena, "(%s)", text), (Magnitude){0, 0});
      is_wide = true;
    } else if (d) {
      index = sum_scale(e->arena, dimension->extent.constant, index);
    }
    index = sum_add(e->arena, index, 1, sum_add(e->arena, subscripts[d], -1, dimension->low));
  }
  return arena_format(e->arena, "%s[%s]", buffer->name, sum_text(e, index));
}
