/* Finding the iterations in which a kernel's jammed blocks are full. */
#include "emit/loops/emitter.h"

#include <isl/constraint.h>

enum { MAX_VERSIONS_PER_RUN = 4 };

static int point_count(const Emitter *e, int statement) {
  return bits_count(e->flat->places[statement].jams);
}

/* Where the last axis, a point, has the given offset in its block; without that axis. */
static isl_set *at_offset(isl_set *set, int block, int jam, int offset) {
  int point = isl_set_dim(set, isl_dim_set) - 1;
  isl_constraint *equality =
      isl_constraint_alloc_equality(isl_local_space_from_space(isl_set_get_space(set)));
  equality = isl_constraint_set_coefficient_si(equality, isl_dim_set, point, -1);
  equality = isl_constraint_set_constant_si(
      isl_constraint_set_coefficient_si(equality, isl_dim_set, block, jam), offset);
  return isl_set_project_out(isl_set_add_constraint(set, equality), isl_dim_set, (unsigned)point, 1);
}

/* A convex set holds a whole block if it holds its corners. */
static isl_set *full_for(const Emitter *e, int statement) {
  const Axes *axes = &e->axes[statement];
  isl_set *set = isl_set_copy(e->spaces[statement]);
  if (isl_set_involves_locals(set) != isl_bool_false) set = isl_set_subtract(set, isl_set_copy(set));
  for (int a = axes->count - 1; a >= 0 && axes->items[a].kind == AXIS_POINT; a--) {
    int block = axes_find(axes, AXIS_LOOP, axes->items[a].loop),
        jam = e->flat->loops[axes->items[a].loop].tree->jam;
    isl_set *first = at_offset(isl_set_copy(set), block, jam, 0);
    set = isl_set_intersect(first, at_offset(set, block, jam, jam - 1));
  }
  return set;
}

static isl_set *touched_by(const Emitter *e, int statement) {
  int points = point_count(e, statement);
  isl_set *set = isl_set_project_out(isl_set_copy(e->spaces[statement]), isl_dim_set,
                                     (unsigned)(e->axes[statement].count - points), (unsigned)points);
  return isl_set_remove_divs(set);
}

/* Whether the set fixes one of its axes, which makes it an edge not worth its own code. */
static bool is_flat(isl_basic_set *piece, isl_set *whole) {
  isl_basic_set *own = isl_basic_set_affine_hull(isl_basic_set_copy(piece)),
                *common = isl_set_affine_hull(isl_set_copy(whole));
  bool has_more_equalities = isl_basic_set_is_equal(own, common) != isl_bool_true;
  isl_basic_set_free(own);
  isl_basic_set_free(common);
  return has_more_equalities;
}

static void add_versions(Emitter *e, Kernel kernel, int *room) {
  isl_set *full = full_for(e, kernel.leader);
  FOR_EACH_BIT (s, kernel.statements & ~bit(kernel.leader)) full = isl_set_intersect(full, full_for(e, s));
  isl_set *alone = isl_set_copy(kept(e, full));
  FOR_EACH_BIT (s, e->flat->places[kernel.leader].run & ~kernel.statements)
    alone = isl_set_subtract(alone, touched_by(e, s));
  const LanePlan *lanes = &e->plan->lanes[kernel.leader];
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(kept(e, isl_set_coalesce(alone)));
  for (int i = 0; i < isl_basic_set_list_size(pieces) && *room; i++) {
    isl_basic_set *piece = isl_basic_set_list_get_at(pieces, i);
    bool is_usable = isl_basic_set_is_empty(piece) == isl_bool_false && !is_flat(piece, full);
    FullBlocks blocks = {kernel, (lanes->statements & ~e->laneless) == kernel.statements ? lanes->depth : -1,
                         kept(e, isl_set_from_basic_set(piece))};
    if (!is_usable || isl_set_involves_locals(blocks.space) != isl_bool_false) continue;
    if (blocks.lanes >= 0 && blocks.lanes != kernel.inner && !bits_has(kernel.jams, blocks.lanes))
      blocks.lanes = -1;
    PUSH(e->scratch, e->blocks, blocks);
    --*room;
  }
  isl_basic_set_list_free(pieces);
}

static bool is_left_to_its_own_loop(const Emitter *e, const Kernel *kernel) {
  int index = e->flat->places[kernel->leader].loops[kernel->inner];
  const LaidLoop *loop = &e->flat->loops[index];
  return e->plan->loops[index].threads != THREADS_NONE || loop->tree->unroll ||
         (loop->parent >= 0 && e->plan->loops[loop->parent].collapses);
}

void blocks_prepare(Emitter *e) {
  for (Bits rest = e->flat->nest->root->statements; rest && !e->has_failed;) {
    const Place *place = &e->flat->places[bits_first(rest)];
    rest &= ~place->run;
    Kernel kernels[MAX_STATEMENTS];
    int count = place->jams ? kernels_of_run(e->flat, e->bases, place->run, kernels) : 0,
        room = MAX_VERSIONS_PER_RUN;
    for (int k = 0; k < count; k++) {
      if (kernels[k].inner >= 0 && is_left_to_its_own_loop(e, &kernels[k])) kernels[k].inner = -1;
      if (!kernels[k].is_minor) add_versions(e, kernels[k], &room);
    }
  }
}

isl_map *places_by_axes(Emitter *e, int statement, const Access *access, isl_set *space) {
  isl_basic_map *counters = isl_basic_map_reverse(order_of(e->isl, e->flat, &e->axes[statement], statement));
  isl_basic_map *places = isl_basic_map_apply_range(
      counters, sets_access(e->isl, e->region, &e->region->statements[statement], access));
  int points = point_count(e, statement);
  isl_map *map = isl_map_from_basic_map(isl_basic_map_project_out(
      places, isl_dim_in, (unsigned)(e->axes[statement].count - points), (unsigned)points));
  return space ? isl_map_intersect_domain(map, isl_set_copy(space)) : map;
}

static isl_map *places_by_execution(Emitter *e, const FullBlocks *blocks, const Reference *reference) {
  isl_map *map = places_by_axes(e, reference->statement, reference->access, blocks->space);
  return blocks->kernel.inner < 0
             ? map
             : isl_map_project_out(map, isl_dim_in, (unsigned)isl_map_dim(map, isl_dim_in) - 1, 1);
}

bool references_are_apart(Emitter *e, const FullBlocks *blocks, const Reference *a, const Reference *b) {
  isl_map *first = places_by_execution(e, blocks, a), *second = places_by_execution(e, blocks, b);
  bool are_apart = isl_map_is_disjoint(first, second) == isl_bool_true;
  isl_map_free(first);
  isl_map_free(second);
  return are_apart;
}
