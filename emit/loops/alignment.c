/* A vector as long as a cache line straddles two, unless it is aligned. So a long loop over cached rows first
   runs up to where its store is aligned. That also aligns most of a stencil's loads. */
#include "emit/loops/alignment.h"

#include "ast/print.h"
#include "costmodel/survey.h"
#include "loopir/analysis/storage.h"
#include "loopir/analysis/transfers.h"
#include "loopir/in_place.h"

#include <math.h>

enum { LINE_BYTES = 64, LEAST_VECTORS = 12, MOST_OVERLAPPED_VECTORS = 32, LEAST_LOADS = 2 };

static bool walks_along_row(const Emitter *e, int statement, const Access *access, int depth) {
  const Array *array = &e->region->arrays[access->array];
  int last = array->dimension_count - 1;
  if (last < 0 || !access->node || !access->is_certain || !access_is_exact(e->region, access) ||
      (array->is_temporary && !array_is_copy(array)) ||
      polynomial_value(&array->strides[last], e->flat->body->estimates) != (double)access->type->size)
    return false;
  for (int d = 0; d <= last; d++)
    if (basis_slope(&e->bases[statement], depth, &access->subscripts[d].low) != (d == last)) return false;
  return true;
}

static double likely_trips(const Emitter *e, int statement, int depth) {
  const Basis *basis = &e->bases[statement];
  Point direction = {0};
  for (int c = 0; c < MAX_COUNTERS; c++) direction.at[c] = (double)basis->steps[depth][c];
  double trips = estimate_chord(&e->flat->body->shapes[statement], &direction);
  for (int d = 0; d < depth; d++) {
    const Tree *loop = flat_tree(e->flat, statement, d);
    double slope = fabs((double)basis_slope(basis, depth, tree_row(loop, statement)));
    if (loop->tile && slope > 0) trips = fmin(trips, loop->tile / slope);
  }
  return trips;
}

/* Where each element is stored only once, memory sets the pace. */
static bool is_stored_again(const Emitter *e, int statement, const Access *store) {
  return access_counters(e->region, store) != bits_below(e->region->statements[statement].domain.depth);
}

/* Whether an iteration that runs twice stores the same again. */
static bool may_repeat(const Emitter *e, Bits statements) {
  for (int array = 0; array < e->region->array_count; array++) {
    bool is_read = false, is_written = false;
    FOR_EACH_BIT (s, statements) {
      const Statement *statement = &e->region->statements[s];
      const Temporary *temporary = temporary_of(e, s, array);
      for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
        if (a->array != array || (temporary && temporary->housing.is_local)) continue;
        is_read |= a->reads;
        is_written |= a->writes;
      }
    }
    if (is_read && (is_written || array_in_place_of(e->region, &e->region->arrays[array]))) return false;
  }
  return true;
}

AlignedStore store_to_align(const Emitter *e, Bits statements, int depth) {
  AlignedStore found = {0};
  int loads = 0;
  if (e->plan->vector_bytes < LINE_BYTES) return found;
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &e->region->statements[s];
    if (e->flat->places[s].jams || e->bases[s].denominator != 1 || has_guessed_size(e->region, s))
      return (AlignedStore){0};
    for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
      if (!walks_along_row(e, s, a, depth)) continue;
      loads += a->reads;
      if (a->writes && !found.access && is_stored_again(e, s, a) &&
          body_access_may_move(e->flat->body, s, a) &&
          likely_trips(e, s, depth) * (double)a->type->size >= LEAST_VECTORS * LINE_BYTES)
        found = (AlignedStore){s, a, statements};
    }
  }
  if (!found.access || loads < LEAST_LOADS) return (AlignedStore){0};
  double bytes = likely_trips(e, found.statement, depth) * (double)found.access->type->size;
  found.overlaps = bytes < MOST_OVERLAPPED_VECTORS * LINE_BYTES && may_repeat(e, statements);
  return found;
}

static const Node *element_at(Emitter *e, const AlignedStore *store, const VectorLoop *loop, Sum value) {
  Sum saved = e->values[loop->position];
  e->values[loop->position] = value;
  const Node *element = access_node(e, store->statement, store->access);
  e->values[loop->position] = saved;
  return element;
}

static Sum counter_within(Emitter *e, const VectorLoop *loop, const Node *node) {
  return sum_value(e->arena, node, magnitude_either(sum_magnitude(loop->first), sum_magnitude(loop->last)));
}

static const char *name_with(Emitter *e, const VectorLoop *loop, const char *suffix) {
  return variable_name(e, arena_format(e->arena, "%s_%s", loop->name, suffix));
}

/* In two parts, of which the second starts at a cache line. */
static void put_peeled(Emitter *e, const AlignedStore *store, const VectorLoop *loop) {
  const char *from_name = name_with(e, loop, "from");
  Sum from = counter_within(e, loop, index_name(e, from_name));
  Nodes outer = scope_open(e);
  Nodes arguments = NODES(element_at(e, store, loop, from), sum_node(e, from), sum_node(e, loop->last));
  const Node *last =
      put_constant(e, name_with(e, loop, "last"),
                   build_call(e->arena, e->index_type, code_helper(e->code, HELPER_UNTIL_LINE), arguments));
  put_loop(e, loop->directive, loop_control(e, loop->name, from, counter_within(e, loop, last), 1, 1),
           loop->body);
  put_assignment(e, sum_node(e, from), last);
  const Node *part = scope_close(e, outer);
  put_loop(e, (Directive){0}, loop_control(e, from_name, loop->first, loop->last, 1, 1), part);
}

/* Line by line, with the first and the last vector moved inward until they fit. */
static void put_overlapping(Emitter *e, const AlignedStore *store, const VectorLoop *loop) {
  Arena *arena = e->arena;
  int width = LINE_BYTES / (int)store->access->type->size;
  const char *line_name = name_with(e, loop, "line");
  const Node *offset = build_call(arena, type_int(), code_helper(e->code, HELPER_LINE_OFFSET),
                                  NODES(element_at(e, store, loop, loop->first)));
  Sum start = sum_add(arena, loop->first, -1, sum_value(arena, offset, (Magnitude){0, width}));
  Sum latest = sum_offset(loop->last, 1 - width), line = counter_within(e, loop, index_name(e, line_name));
  Nodes outer = scope_open(e);
  Sum inside = sum_extreme(arena, ATOM_MAX, loop->first, sum_extreme(arena, ATOM_MIN, line, latest));
  Sum from = counter_within(e, loop, put_constant(e, name_with(e, loop, "from"), sum_node(e, inside)));
  put_loop(e, lanes_directive(e, store->statements, width),
           loop_control(e, loop->name, from, sum_offset(from, width - 1), 1, 1), loop->body);
  const Node *vector = scope_close(e, (Nodes){0});
  put_loop(e, (Directive){0}, loop_control(e, line_name, start, loop->last, width, 1), vector);
  const Node *lines = scope_close(e, (Nodes){0});
  put_loop(e, (Directive){0}, loop_control(e, loop->name, loop->first, loop->last, 1, 1), loop->body);
  const Node *plain = scope_close(e, outer);
  put_if(e, build_binary(arena, OP_LE, sum_node(e, loop->first), sum_node(e, latest)), lines, plain);
}

bool put_aligned_loop(Emitter *e, const AlignedStore *store, const VectorLoop *loop) {
  if (!node_print(e->scratch, e->region->unit, element_at(e, store, loop, loop->first))) return false;
  sum_must_fit(e, sum_add(e->arena, loop->last, -1, loop->first));
  (store->overlaps ? put_overlapping : put_peeled)(e, store, loop);
  return true;
}
