#include "loopir/analysis/kernel.h"

#include "loopir/analysis/turns.h"
#include "loopir/tree.h"

/* A statement with under this share of the instances of its run is left to the general code. */
static const double MINOR_SHARE = 1.0 / 16;

/* Whether `other` has an instance in the iteration that runs the leader's central one. */
static bool shares_iterations(const FlatNest *flat, const Basis *basis, int leader, int other) {
  const Body *body = flat->body;
  Point point = {0};
  FOR_EACH_BIT (d, basis->pivots) {
    double value = affine_value(flat_row(flat, leader, d), body->shapes[leader].centre.at, body->estimates) -
                   affine_value(flat_row(flat, other, d), NULL, body->estimates);
    for (int c = 0; c < MAX_COUNTERS; c++) point.at[c] += value * basis->steps[d][c] / basis->denominator;
  }
  return estimate_contains(&body->shapes[other], &point);
}

static bool is_minor(const FlatNest *flat, const Basis *basis, int statement, Bits axes, double most) {
  return (axes & ~basis->pivots) || basis->denominator != 1 ||
         flat->body->shapes[statement].instances < MINOR_SHARE * most;
}

int kernels_of_run(const FlatNest *flat, const Basis *bases, Bits run, Kernel *kernels) {
  int heaviest = body_heaviest(flat->body, run), count = 0;
  const Place *place = &flat->places[heaviest];
  const Tree *parent = place->depth ? flat_tree(flat, heaviest, place->depth - 1) : NULL;
  int inner = parent && parent->statements == run && tree_stride(parent) == 1 ? place->depth - 1 : -1;
  Bits axes = place->jams | (inner >= 0 ? bit(inner) : 0);
  double most = flat->body->shapes[heaviest].instances;
  while (run) {
    int leader = body_heaviest(flat->body, run);
    Kernel kernel = {bit(leader), leader, inner, place->jams,
                     is_minor(flat, &bases[leader], leader, axes, most)};
    FOR_EACH_BIT (s, run & ~bit(leader))
      if (bases[s].pivots == bases[leader].pivots &&
          is_minor(flat, &bases[s], s, axes, most) == kernel.is_minor &&
          shares_iterations(flat, &bases[s], leader, s))
        kernel.statements |= bit(s);
    run &= ~kernel.statements;
    kernels[count++] = kernel;
  }
  return count;
}

bool kernel_may_vectorize(const FlatNest *flat, const Kernel *kernel, int depth) {
  /* Without jammed loops there is no code for full blocks, so the loop serves the whole run. */
  Bits statements = kernel->jams ? kernel->statements : flat->places[kernel->leader].run;
  if (statements_stay_on_thread(flat->region, statements)) return false;
  if (depth == kernel->inner) {
    Reductions reductions;
    return !flat_tree(flat, kernel->leader, depth)->unroll &&
           find_lane_reductions(flat, statements, depth, &reductions) &&
           !reductions_have_table(&reductions) && !(kernel->jams && reductions.count);
  }
  const Dependences *all = &flat->body->dependences;
  for (int i = 0; i < all->count; i++)
    if (bits_has(flat->courses[i].lanes, depth) && dependence_within(&all->items[i], statements))
      return false;
  return true;
}

static void add_dimension(const FlatNest *flat, const Basis *basis, const Affine *subscript,
                          Reference *reference) {
  int dimension = reference->dimension_count++;
  FOR_EACH_BIT (d, basis->pivots) {
    int64_t slope = basis_slope(basis, d, subscript);
    if (!slope) continue;
    reference->is_exact &= slope == (int32_t)slope;
    reference->slopes[dimension][d] = (int32_t)slope;
    reference->varies |= bit(d);
    reference->family = hash_mix(reference->family, (uint64_t)slope * MAX_NEST_DEPTH + (uint64_t)d);
  }
  Affine rest = basis_rest(flat, reference->statement, basis, subscript);
  reference->is_exact &= affine_fits(&rest);
  reference->offsets[dimension] = rest.constant;
  FOR_EACH_BIT (p, affine_parameters(&rest))
    reference->family = hash_mix(hash_mix(reference->family, (uint64_t)p), (uint64_t)rest.parameter[p]);
  reference->family = hash_mix(reference->family, 0);
}

Reference reference_new(Arena *arena, const FlatNest *flat, const Basis *basis, int statement,
                        const Access *access, Bits open) {
  const Array *array = &flat->region->arrays[access->array];
  Reference reference = {.statement = statement,
                         .access = access,
                         .is_exact = access_is_exact(flat->region, access) &&
                                     body_access_may_move(flat->body, statement, access),
                         .copies = open,
                         .family = hash_mix(3, (uint64_t)access->array)};
  if (array->is_temporary)
    reference.family =
        hash_mix(reference.family, (uint64_t)body_lifetime(flat->body, statement, access->array));
  reference.slopes =
      arena_alloc(arena, sizeof *reference.slopes * (size_t)(bits_count(open) + array->dimension_count));
  FOR_EACH_BIT (c, open) {
    Affine counter = affine_counter(c);
    add_dimension(flat, basis, &counter, &reference);
  }
  for (int d = 0; d < array->dimension_count; d++) {
    const Subscript *subscript = &access->subscripts[d];
    add_dimension(flat, basis, subscript->has_low ? &subscript->low : &(Affine){0}, &reference);
  }
  return reference;
}

bool reference_is_plain(const Reference *reference) {
  const Access *access = reference->access;
  TypeKind kind = access->type->kind;
  return reference->is_exact && access->node && (kind == TYPE_INTEGER || kind == TYPE_FLOAT);
}

Holding reference_holding(const Kernel *kernel, int lanes, const Reference *reference, PlaceUse use) {
  if (!kernel->jams || !use.is_certain || !reference_is_plain(reference)) return HELD_NOWHERE;
  bool is_shared_by_lanes = lanes >= 0 && !bits_has(reference->varies, lanes);
  if (kernel->inner >= 0 && !bits_has(reference->varies, kernel->inner))
    return use.is_changed && is_shared_by_lanes ? HELD_NOWHERE : HELD_THROUGHOUT;
  if (is_shared_by_lanes && lanes != kernel->inner) return use.is_changed ? HELD_NOWHERE : HELD_FOR_STEP;
  return use.is_repeated ? HELD_FOR_LANE : HELD_NOWHERE;
}

/* Whether the loop at `depth` may write an element before this reference reads it. */
static bool is_fed_within(const FlatNest *flat, const Reference *reference, int depth) {
  const Statement *statement = &flat->region->statements[reference->statement];
  const Dependences *all = &flat->body->dependences;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (d->is_flow && d->target == reference->statement && bits_has(flat->courses[i].reached, depth) &&
        accesses_alike(flat->region, &statement->accesses[d->target_access], reference->access))
      return true;
  }
  return false;
}

int reference_packed_at(const FlatNest *flat, const Kernel *kernel, const Reference *reference) {
  const Access *access = reference->access;
  if (kernel->is_minor || kernel->inner < 0 || !kernel->jams || access->writes || !access->is_certain ||
      !reference_is_plain(reference) || flat->region->arrays[access->array].is_temporary ||
      !bits_has(reference->varies, kernel->inner) || !(reference->varies & kernel->jams))
    return -1;
  int found = -1;
  bool is_reused = false;
  for (int d = kernel->inner - 1; d >= 0; d--) {
    const Tree *loop = flat_tree(flat, reference->statement, d);
    if (loop->tile) break;
    is_reused |= !bits_has(reference->varies, d);
    if (loop->packs && is_reused && !is_fed_within(flat, reference, d)) found = d;
  }
  return found;
}

int confining_tile(const FlatNest *flat, int statement, int depth, int scope) {
  const Affine *row = flat_row(flat, statement, depth);
  for (int d = scope - 1; d >= 0; d--)
    if (flat_tree(flat, statement, d)->tile && affine_equal(row, flat_row(flat, statement, d))) return d;
  return -1;
}
