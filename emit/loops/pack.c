/* Copying the operands of full blocks into buffers, in the order in which the kernel reads them. */
#include "ast/node.h"
#include "emit/loops/emitter.h"
#include "loopir/tree.h"

#include <string.h>

static bool is_same_place(const Reference *a, const Reference *b) {
  return a->family == b->family && !memcmp(a->offsets, b->offsets, sizeof a->offsets) &&
         type_equal(a->access->type, b->access->type);
}

static const Packing *find_packing(const Emitter *e, const FullBlocks *blocks, const Reference *reference) {
  for (int i = 0; i < e->packings.count; i++)
    if (e->packings.items[i].blocks == blocks && is_same_place(&e->packings.items[i].reference, reference))
      return &e->packings.items[i];
  return NULL;
}

static isl_map *before_axis(isl_map *map, int position) {
  return isl_map_project_out(map, isl_dim_in, (unsigned)position,
                             (unsigned)(isl_map_dim(map, isl_dim_in) - position));
}

/* Whether, within one execution of the loop, nothing writes an element that is packed. */
static bool stays_unchanged(Emitter *e, const Packing *packing) {
  const Reference *reference = &packing->reference;
  int position = axes_find(&e->axes[reference->statement], AXIS_LOOP, packing->loop);
  isl_map *read = before_axis(
      places_by_axes(e, reference->statement, reference->access, packing->blocks->space), position);
  bool is_unchanged = true;
  FOR_EACH_BIT (s, e->flat->loops[packing->loop].tree->statements)
    for (int a = 0; is_unchanged && a < e->region->statements[s].access_count; a++) {
      const Access *access = &e->region->statements[s].accesses[a];
      if (!access->writes || access->array != reference->access->array) continue;
      isl_map *written = before_axis(places_by_axes(e, s, access, NULL), position);
      is_unchanged = isl_map_is_disjoint(read, written) == isl_bool_true;
      isl_map_free(written);
    }
  isl_map_free(read);
  return is_unchanged;
}

/* The depths that give the buffer its dimensions: the loops from the packing one in, then the points, lanes
 * last. */
typedef struct {
  int depths[MAX_AXES];
  int loop_count, count;
} Dimensions;

static Dimensions dimensions_of(const Emitter *e, const Packing *packing) {
  const FullBlocks *blocks = packing->blocks;
  Bits varies = packing->reference.varies, points = varies & blocks->kernel.jams;
  Bits lanes = blocks->lanes >= 0 ? points & bit(blocks->lanes) : 0;
  Dimensions dimensions = {0};
  FOR_EACH_BIT (d, varies & ~bits_below(e->flat->loops[packing->loop].depth))
    dimensions.depths[dimensions.count++] = d;
  dimensions.loop_count = dimensions.count;
  FOR_EACH_BIT (d, points & ~lanes) dimensions.depths[dimensions.count++] = d;
  FOR_EACH_BIT (d, lanes) dimensions.depths[dimensions.count++] = d;
  return dimensions;
}

/* Where the dimension stands in the buffer. Vectors along the innermost loop need its elements side by side.
 */
static int place_in_buffer(const Packing *packing, const Dimensions *dimensions, int dimension) {
  const FullBlocks *blocks = packing->blocks;
  int inner = dimensions->loop_count - 1;
  bool moves = inner >= 0 && dimensions->depths[inner] == blocks->lanes &&
               !bits_has(blocks->kernel.jams, blocks->lanes);
  if (!moves || dimension < inner) return dimension;
  return dimension == inner ? dimensions->count - 1 : dimension - 1;
}

static int position_of(const Emitter *e, int statement, AxisKind kind, int depth) {
  return axes_find(&e->axes[statement], kind, e->flat->places[statement].loops[depth]);
}

static int tile_of(const Emitter *e, const Packing *packing, int depth) {
  return confining_tile(e->flat, packing->reference.statement, depth, e->flat->loops[packing->loop].depth);
}

static void size_buffer(Emitter *e, Packing *packing) {
  int s = packing->reference.statement;
  Dimensions dimensions = dimensions_of(e, packing);
  Buffer *buffer = &packing->buffer;
  Extent outside[MAX_AXES];
  for (int i = 0; i < dimensions.count; i++) {
    int depth = dimensions.depths[i], stride = tree_stride(flat_tree(e->flat, s, depth)),
        tile = tile_of(e, packing, depth), place = place_in_buffer(packing, &dimensions, i);
    if (i < dimensions.loop_count && tile < 0) {
      int position = position_of(e, s, AXIS_LOOP, depth),
          after = isl_set_dim(packing->blocks->space, isl_dim_set) - position - 1;
      isl_set *values = isl_set_project_out(isl_set_copy(packing->blocks->space), isl_dim_set,
                                            (unsigned)position + 1, (unsigned)after);
      values = kept(e, isl_set_project_out(values, isl_dim_set, 0, (unsigned)position));
      outside[place] = extent_of(e, values, true);
      buffer->dimensions[place] = extent_of(e, values, false);
      continue;
    }
    int size = i < dimensions.loop_count ? flat_tree(e->flat, s, tile)->tile : 0;
    Sum extent = sum_constant(i < dimensions.loop_count ? size / stride + (size % stride != 0) : stride);
    buffer->dimensions[place] = outside[place] = (Extent){.extent = extent};
  }
  const Access *access = packing->reference.access;
  const char *stem = array_stem(e, access->array, "operand");
  buffer->name = names_fresh(e->code->names, arena_format(e->arena, "%s_packed", stem));
  buffer->element = access->type;
  buffer->element_type = access->type->canonical;
  buffer->dimension_count = dimensions.count;
  /* Beside vector loads from an array on the stack, gcc leaves the accumulators there too. */
  buffer_place(e, buffer, outside, e->flat->loops[packing->loop].parent, false);
}

void packings_prepare(Emitter *e) {
  for (const FullBlocks *blocks = e->blocks.items; blocks && blocks < e->blocks.items + e->blocks.count;
       blocks++)
    FOR_EACH_BIT (s, blocks->kernel.statements)
      for (int a = 0; a < e->region->statements[s].access_count && !e->has_failed; a++) {
        Packing packing = {
            reference_new(e->arena, e->flat, &e->bases[s], s, &e->region->statements[s].accesses[a], 0),
            blocks};
        int depth = reference_packed_at(e->flat, &blocks->kernel, &packing.reference);
        if (depth < 0 || find_packing(e, blocks, &packing.reference)) continue;
        packing.loop = e->flat->places[s].loops[depth];
        if (!stays_unchanged(e, &packing)) continue;
        size_buffer(e, &packing);
        PUSH(e->arena, e->packings, packing);
      }
}

static const Node *element_node(Emitter *e, const Packing *packing) {
  int s = packing->reference.statement;
  Dimensions dimensions = dimensions_of(e, packing);
  Sum subscripts[MAX_AXES];
  for (int i = 0; i < dimensions.count; i++) {
    int depth = dimensions.depths[i], stride = tree_stride(flat_tree(e->flat, s, depth)),
        tile = tile_of(e, packing, depth);
    subscripts[i] = e->values[position_of(e, s, AXIS_LOOP, depth)];
    if (i >= dimensions.loop_count) {
      subscripts[i] =
          sum_add(e->arena, e->values[position_of(e, s, AXIS_POINT, depth)], -stride, subscripts[i]);
    } else if (tile >= 0) {
      int size = flat_tree(e->flat, s, tile)->tile;
      Sum index = e->values[position_of(e, s, AXIS_LOOP, tile)];
      Sum first = size % stride ? sum_divide(e->arena, ATOM_FLOOR, sum_scale(e->arena, size, index), stride)
                                : sum_scale(e->arena, size / stride, index);
      subscripts[i] = sum_add(e->arena, subscripts[i], -1, first);
    }
  }
  Sum placed[MAX_AXES];
  for (int i = 0; i < dimensions.count; i++) placed[place_in_buffer(packing, &dimensions, i)] = subscripts[i];
  return buffer_element(e, &packing->buffer, placed);
}

const Node *packed_node(Emitter *e, const FullBlocks *blocks, const Reference *reference) {
  const Packing *packing = reference->access->writes ? NULL : find_packing(e, blocks, reference);
  return packing ? element_node(e, packing) : NULL;
}

typedef struct {
  const Packing *packing;
  Dimensions dimensions;
  isl_set *space; /* the full blocks, free along the loops that do not move the reference */
  int next;
} Copy;

/* The points from the `next` dimension on. */
static void copy_points(Emitter *e, const Copy *copy, int next) {
  const Reference *reference = &copy->packing->reference;
  int s = reference->statement;
  if (next == copy->dimensions.count) {
    put_assignment(e, element_node(e, copy->packing), access_node(e, s, reference->access));
    return;
  }
  int depth = copy->dimensions.depths[next], jam = flat_tree(e->flat, s, depth)->jam;
  const char *name =
      variable_name(e, arena_format(e->arena, "%s_lane", counter_name(e, e->flat->places[s].loops[depth])));
  Sum *value = &e->values[position_of(e, s, AXIS_POINT, depth)];
  *value = sum_add(e->arena, *value, 1, counted_variable(e, name, jam));
  e->variables[e->variable_count++] = name;
  Nodes outer = scope_open(e);
  copy_points(e, copy, next + 1);
  put_counted_loop(e, (Directive){0}, name, jam, scope_close(e, outer));
  e->variable_count--;
}

static void copy_block(Emitter *e, const Copy *copy) {
  int s = copy->packing->reference.statement;
  FOR_EACH_BIT (d, copy->packing->blocks->kernel.jams)
    e->values[position_of(e, s, AXIS_POINT, d)] =
        sum_scale(e->arena, flat_tree(e->flat, s, d)->jam, e->values[position_of(e, s, AXIS_LOOP, d)]);
  copy_points(e, copy, copy->dimensions.loop_count);
}

/* The loop, at or under the packing one, whose threads will all read the buffer; or -1. */
static int sharing_loop(const Emitter *e, const Packing *packing) {
  const Place *place = &e->flat->places[packing->reference.statement];
  for (int d = e->flat->loops[packing->loop].depth; d < place->depth && !e->is_in_team; d++)
    if (e->plan->loops[place->loops[d]].threads) return place->loops[d];
  return -1;
}

static Directive copy_directive(Emitter *e, const Scan *scan, int cell) {
  (void)cell;
  return sharing_directive(e, sharing_loop(e, ((const Copy *)scan->data)->packing), NULL, false);
}

static void copy_from(Emitter *e, const Scan *outer, isl_set *context) {
  Copy copy = *(const Copy *)outer->data;
  if (copy.next == copy.dimensions.loop_count) {
    copy_block(e, &copy);
    return;
  }
  int s = copy.packing->reference.statement,
      position = position_of(e, s, AXIS_LOOP, copy.dimensions.depths[copy.next++]);
  isl_set *values = axis_values(e, copy.space, position);
  if (copy.next < copy.dimensions.loop_count) values = kept(e, isl_set_remove_divs(isl_set_copy(values)));
  Axis axis = e->axes[s].items[position];
  Scan scan = {.position = position,
               .name = axis_name(e, axis),
               .stride = axis_stride(e, axis),
               .cells = &values,
               .cell_count = 1,
               .body = copy_from,
               .data = &copy};
  scan.is_shared_out = copy.next == 1 && sharing_loop(e, copy.packing) >= 0;
  if (scan.is_shared_out) scan.directive = copy_directive;
  scan_axis(e, &scan, context);
}

static void fill(Emitter *e, const Packing *packing, isl_set *context) {
  int s = packing->reference.statement;
  isl_set *space = isl_set_copy(packing->blocks->space);
  for (int d = e->flat->loops[packing->loop].depth; d <= packing->blocks->kernel.inner; d++) {
    unsigned position = (unsigned)position_of(e, s, AXIS_LOOP, d);
    e->values[position] = sum_constant(0);
    if (!bits_has(packing->reference.varies, d))
      space =
          isl_set_insert_dims(isl_set_project_out(space, isl_dim_set, position, 1), isl_dim_set, position, 1);
  }
  Copy copy = {packing, dimensions_of(e, packing), kept(e, space)};
  copy_from(e, &(Scan){.data = &copy}, context);
}

void emit_packings(Emitter *e, int loop, isl_set *context) {
  for (int i = 0; i < e->packings.count; i++)
    if (e->packings.items[i].loop == loop) buffer_declare(e, &e->packings.items[i].buffer);
  for (int i = 0; i < e->packings.count; i++)
    if (e->packings.items[i].loop == loop) fill(e, &e->packings.items[i], context);
}
