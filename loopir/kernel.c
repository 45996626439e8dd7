#include "loopir/kernel.h"

#include "loopir/threading.h"
#include "loopir/tree.h"

/* A statement with under this share of the instances of its run is left to the general code. */
static const double MINOR_SHARE = 1.0 / 16;

/* Whether `other` has an instance in the iteration that runs the leader's central one. */
static bool shares_iterations(const Layout *layout, const Basis *basis, int leader, int other) {
  const Body *body = layout->body;
  Point point = {0};
  FOR_EACH_BIT (d, basis->pivots) {
    double value =
        affine_value(layout_row(layout, leader, d), body->shapes[leader].centre.at, body->estimates) -
        affine_value(layout_row(layout, other, d), NULL, body->estimates);
    for (int c = 0; c < MAX_COUNTERS; c++) point.at[c] += value * basis->steps[d][c] / basis->denominator;
  }
  return shape_contains(&body->shapes[other], &point);
}

static bool is_minor(const Layout *layout, const Basis *basis, int statement, Bits axes, double most) {
  return (axes & ~basis->pivots) || basis->denominator != 1 ||
         layout->body->shapes[statement].instances < MINOR_SHARE * most;
}

int kernels_of_run(const Layout *layout, const Basis *bases, Bits run, Kernel *kernels) {
  int heaviest = body_heaviest(layout->body, run), count = 0;
  const Place *place = &layout->places[heaviest];
  const Tree *parent = place->depth ? layout_tree(layout, heaviest, place->depth - 1) : NULL;
  int inner = parent && parent->statements == run && tree_stride(parent) == 1 ? place->depth - 1 : -1;
  Bits axes = place->jams | (inner >= 0 ? bit(inner) : 0);
  double most = layout->body->shapes[heaviest].instances;
  while (run) {
    int leader = body_heaviest(layout->body, run);
    Kernel kernel = {bit(leader), leader, inner, place->jams,
                     is_minor(layout, &bases[leader], leader, axes, most)};
    FOR_EACH_BIT (s, run & ~bit(leader))
      if (bases[s].pivots == bases[leader].pivots &&
          is_minor(layout, &bases[s], s, axes, most) == kernel.is_minor &&
          shares_iterations(layout, &bases[s], leader, s))
        kernel.statements |= bit(s);
    run &= ~kernel.statements;
    kernels[count++] = kernel;
  }
  return count;
}

bool kernel_may_vectorize(const Layout *layout, const Kernel *kernel, int depth) {
  /* Without jammed loops there is no code for full blocks, so the loop serves the whole run. */
  Bits statements = kernel->jams ? kernel->statements : layout->places[kernel->leader].run;
  if (statements_stay_on_thread(layout->region, statements)) return false;
  if (depth == kernel->inner) {
    Reductions reductions;
    return !layout_tree(layout, kernel->leader, depth)->unroll &&
           find_reductions(layout, statements, depth, &reductions) && !reductions_have_table(&reductions) &&
           !(kernel->jams && reductions.count);
  }
  const Dependences *all = &layout->body->dependences;
  for (int i = 0; i < all->count; i++)
    if (bits_has(layout->courses[i].lanes, depth) && dependence_within(&all->items[i], statements))
      return false;
  return true;
}

static void add_dimension(const Layout *layout, const Basis *basis, const Affine *subscript,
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
  Affine rest = basis_rest(layout, reference->statement, basis, subscript);
  reference->is_exact &= affine_fits(&rest);
  reference->offsets[dimension] = rest.constant;
  FOR_EACH_BIT (p, affine_parameters(&rest))
    reference->family = hash_mix(hash_mix(reference->family, (uint64_t)p), (uint64_t)rest.parameter[p]);
  reference->family = hash_mix(reference->family, 0);
}

Reference reference_new(Arena *arena, const Layout *layout, const Basis *basis, int statement,
                        const Access *access, Bits open) {
  const Array *array = &layout->region->arrays[access->array];
  Reference reference = {.statement = statement,
                         .access = access,
                         .is_exact = access_is_exact(layout->region, access) &&
                                     body_access_may_move(layout->body, statement, access),
                         .copies = open,
                         .family = hash_mix(3, (uint64_t)access->array)};
  if (array->is_temporary)
    reference.family =
        hash_mix(reference.family, (uint64_t)body_lifetime(layout->body, statement, access->array));
  reference.slopes =
      arena_alloc(arena, sizeof *reference.slopes * (size_t)(bits_count(open) + array->dimension_count));
  FOR_EACH_BIT (c, open) {
    Affine counter = affine_counter(c);
    add_dimension(layout, basis, &counter, &reference);
  }
  for (int d = 0; d < array->dimension_count; d++) {
    const Subscript *subscript = &access->subscripts[d];
    add_dimension(layout, basis, subscript->has_low ? &subscript->low : &(Affine){0}, &reference);
  }
  return reference;
}

bool reference_is_plain(const Reference *reference) {
  const Access *access = reference->access;
  TypeKind kind = access->type->kind;
  return reference->is_exact && access->node && (kind == TYPE_INTEGER || kind == TYPE_FLOAT);
}

/* Whether the loop at `depth` may write an element before this reference reads it. */
static bool is_fed_within(const Layout *layout, const Reference *reference, int depth) {
  const Statement *statement = &layout->region->statements[reference->statement];
  const Dependences *all = &layout->body->dependences;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (d->is_flow && d->target == reference->statement && bits_has(layout->courses[i].reached, depth) &&
        accesses_alike(layout->region, &statement->accesses[d->target_access], reference->access))
      return true;
  }
  return false;
}

int reference_packed_at(const Layout *layout, const Kernel *kernel, const Reference *reference) {
  const Access *access = reference->access;
  if (kernel->is_minor || kernel->inner < 0 || !kernel->jams || access->writes || !access->is_certain ||
      !reference_is_plain(reference) || layout->region->arrays[access->array].is_temporary ||
      !bits_has(reference->varies, kernel->inner) || !(reference->varies & kernel->jams))
    return -1;
  int found = -1;
  bool is_reused = false;
  for (int d = kernel->inner - 1; d >= 0; d--) {
    const Tree *loop = layout_tree(layout, reference->statement, d);
    if (loop->tile) break;
    is_reused |= !bits_has(reference->varies, d);
    if (loop->packs && is_reused && !is_fed_within(layout, reference, d)) found = d;
  }
  return found;
}

int confining_tile(const Layout *layout, int statement, int depth, int scope) {
  const Affine *row = layout_row(layout, statement, depth);
  for (int d = scope - 1; d >= 0; d--)
    if (layout_tree(layout, statement, d)->tile && affine_equal(row, layout_row(layout, statement, d)))
      return d;
  return -1;
}
