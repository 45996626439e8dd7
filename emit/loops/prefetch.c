/* A jammed block that reads several short rows side by side hides them from the processor's prefetcher, which
   follows a plain loop with ease. So such a block asks for the next one's rows itself. */
#include "emit/loops/slots.h"

/* Whether each copy walks along a row of its own, which no other loop of the nest comes back to. */
static bool streams_rows(const Tile *tile, const Reference *reference) {
  const Emitter *e = tile->e;
  const Access *access = reference->access;
  const Array *array = &e->region->arrays[access->array];
  int inner = tile->blocks->kernel.inner, last = reference->dimension_count - 1;
  if (!reference_is_plain(reference) || !access->is_certain || access->writes || array->is_temporary ||
      array->kind == ARRAY_ROWS || last < 1 || reference->varies != bits_below(inner + 1) ||
      reference_packed_at(e->flat, &tile->blocks->kernel, reference) >= 0)
    return false;
  for (int d = 0; d < last; d++)
    if (reference->slopes[d][inner]) return false;
  return reference->slopes[last][inner] == 1 && !reference->slopes[last][inner - 1] &&
         polynomial_value(&array->strides[last], e->flat->body->estimates) == (double)access->type->size;
}

/* With vectors, a step has no spare slot for one more load. */
static bool is_scalar_block_of_rows(const Tile *tile) {
  const Kernel *kernel = &tile->blocks->kernel;
  return tile->blocks->lanes < 0 && kernel->inner > 0 && kernel->jams == bit(kernel->inner - 1) &&
         confining_tile(tile->e->flat, tile->leader, kernel->inner, kernel->inner) < 0;
}

static bool is_first_of_family(const Tile *tile, int index) {
  for (int i = 0; i < index; i++)
    if (tile->references.items[i].family == tile->references.items[index].family) return false;
  return true;
}

static const Node *element_in_copy(const Tile *tile, const Reference *reference, int copy) {
  tile_enter_copy(tile, copy);
  return access_node(tile->e, reference->statement, reference->access);
}

void put_prefetches(const Tile *tile, Sum step, Sum length) {
  Emitter *e = tile->e;
  for (int i = 0; i < tile->references.count && is_scalar_block_of_rows(tile); i++) {
    const Reference *reference = &tile->references.items[i];
    if (!is_first_of_family(tile, i) || !streams_rows(tile, reference)) continue;
    const Node *first = element_in_copy(tile, reference, 0), *second = element_in_copy(tile, reference, 1);
    Nodes arguments =
        NODES(first, second, build_int(e->arena, tile->copy_count), sum_node(e, step), sum_node(e, length));
    put(e, build_statement(e->arena, build_call(e->arena, type_other(),
                                                code_helper(e->code, HELPER_FETCH_ROWS), arguments)));
  }
}
