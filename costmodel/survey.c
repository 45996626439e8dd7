#include "costmodel/survey.h"

#include "costmodel/tuning.h"
#include "loopir/analysis/band.h"
#include "loopir/analysis/folding.h"

#include <math.h>
#include <stdlib.h>

/* The box that stands for a statement's domain: its sides along the loops that move the statement. */
typedef struct {
  double sides[MAX_NEST_DEPTH];
  double chords[MAX_NEST_DEPTH]; /* how far the statement goes along each with the others fixed */
  Bits slanted; /* sides that the real domain does not have as such, as in a triangle or after a skew */
} Box;

/* Whether two opposite faces keep the row's values within a fixed width, as those of a strip do. */
static bool is_confined(const Domain *domain, const Affine *row) {
  const Affine *end = domain->constraints + domain->constraint_count;
  Bits counters = affine_counters(row);
  for (const Affine *a = domain->constraints; bits_count(counters) == 1 && a < end; a++)
    for (const Affine *b = a + 1; affine_counters(a) >> bits_first(counters) == 1 && b < end; b++) {
      Affine sum = affine_add(a, 1, b);
      if (affine_is_constant(&sum)) return true;
    }
  return false;
}

static bool has_strips(const Statement *statement) {
  const SourceLoop *loop = statement->loop;
  while (loop && !loop->strip) loop = loop->parent;
  return loop;
}

static Box box_of(const FlatNest *flat, const Basis *basis, int statement) {
  const DomainEstimate *shape = &flat->body->shapes[statement];
  Box box = {0};
  Point directions[MAX_COUNTERS] = {0};
  Bits moved = 0, shared = shape->coupled, loose = 0;
  int count = 0, next = 0;
  FOR_EACH_BIT (d, basis->pivots) {
    Bits counters = 0;
    for (int c = 0; c < MAX_COUNTERS; c++) {
      directions[count].at[c] = (double)basis->steps[d][c] / basis->denominator;
      counters |= (Bits)(basis->steps[d][c] != 0) << c;
    }
    shared |= (counters & moved) | (bits_count(counters) > 1 ? counters : 0);
    moved |= counters;
    count++;
  }
  double volume = 1;
  FOR_EACH_BIT (d, basis->pivots) {
    const Point *direction = &directions[next++];
    box.sides[d] = box.chords[d] = estimate_chord(shape, direction);
    FOR_EACH_BIT (c, shared) box.slanted |= (Bits)(basis->steps[d][c] != 0) << d;
    if (bits_has(box.slanted, d)) {
      const Affine *row = flat_row(flat, statement, d);
      Range range = estimate_range(shape, row);
      double reach = estimate_reach(shape, direction, &directions[next], count - next);
      box.sides[d] = fmin(reach, range.high - range.low + 1);
      bool is_sure = bits_count(box.slanted) == 1 ||
                     (!isinf(reach) && reach == floor(reach) && !(affine_counters(row) & shape->coupled));
      is_sure |= has_strips(&flat->region->statements[statement]) && is_confined(shape->domain, row);
      if (!is_sure && box.sides[d] > 1) loose |= bit(d);
    }
    volume *= box.sides[d];
  }
  /* The sides that vary from one entry to the next take up what is left of the count of instances. */
  if (!loose && box.slanted) loose = bit(bits_last(box.slanted));
  double scale = loose ? pow(shape->instances / volume, 1.0 / bits_count(loose)) : 1;
  FOR_EACH_BIT (d, loose) box.sides[d] = fmax(1, box.sides[d] * scale);
  return box;
}

typedef struct {
  const FlatNest *flat;
  const Basis *basis;
  int statement;
  Box box;
  double left[MAX_NEST_DEPTH]; /* of each side, inside the loops passed so far */
  Bits tiled;
  double misfit[MAX_NEST_DEPTH]; /* for a jammed side, the edges that tiles add for each iteration */
  /* drifts[side][l]: how far skewed tiles slide along one side for each iteration of the loop at `l`. */
  double drifts[MAX_NEST_DEPTH][MAX_NEST_DEPTH];
} Descent;

/* The side that a tile loop cuts: the innermost that moves its row, and that no other row has claimed. */
static int cut_side(const Descent *descent, const Affine *row) {
  int side = -1;
  FOR_EACH_BIT (l, descent->basis->pivots) {
    if (!basis_slope(descent->basis, l, row)) continue;
    if (affine_parallel(row, flat_row(descent->flat, descent->statement, l))) return l;
    if (side < 0 || !bits_has(descent->tiled, l) || bits_has(descent->tiled, side)) side = l;
  }
  return side;
}

/* Whether the borders of the tiles along `row` are also borders of the blocks of `jam` along `jammed`. */
static bool borders_meet(const Affine *row, int tile, const Affine *jammed, int jam) {
  Affine along = affine_add(row, -1, jammed), against = affine_add(row, 1, jammed);
  if (tile % jam) return false;
  if (affine_is_constant(&against)) return (against.constant + 1) % jam == 0;
  return affine_is_constant(&along) && along.constant % jam == 0;
}

static double cut_by_tile(Descent *descent, const Tree *loop, Passage *passage, int depth) {
  const Affine *row = tree_row(loop, descent->statement);
  int side = cut_side(descent, row);
  if (side < 0) return 1;
  double span = 0, own = fabs((double)basis_slope(descent->basis, side, row));
  double most_lean = 0;
  int leaning = -1;
  FOR_EACH_BIT (l, descent->basis->pivots) {
    double slope = fabs((double)basis_slope(descent->basis, l, row));
    span += slope * descent->left[l];
    if (l != side && slope * descent->left[l] > most_lean) {
      most_lean = slope * descent->left[l];
      leaning = l;
    }
    if (l != side) descent->misfit[l] += slope / fmin(loop->tile, own * descent->left[side]);
  }
  bool is_skewed = leaning >= 0, is_slanted = is_skewed || bits_has(descent->box.slanted, side);
  double tiles = span / loop->tile / descent->basis->denominator;
  if (!is_slanted) passage->unfilled[depth] = fmax(0, ceil(tiles - 1e-9) - tiles);
  tiles = is_slanted ? fmax(1, tiles + (tiles > 0.5 ? 0.5 : 0)) : ceil(tiles - 1e-9);
  int jam = flat_tree(descent->flat, descent->statement, side)->jam;
  const Affine *jammed = flat_row(descent->flat, descent->statement, side);
  if (jam && tiles > 1 && (is_skewed || !borders_meet(row, loop->tile, jammed, jam)))
    descent->misfit[side] += 1.0 / loop->tile;
  FOR_EACH_BIT (l, tiles > 1 ? descent->basis->pivots & ~bit(side) : 0)
    descent->drifts[side][l] = fabs((double)basis_slope(descent->basis, l, row)) / own;
  if (is_slanted) passage->uneven |= bit(depth);
  descent->tiled |= bit(side);
  /* Skewed tiles cut each line along the side into no more pieces than their size allows. That there are more
     of them means that each lasts for only a part of the side that it leans along. */
  double width = loop->tile * descent->basis->denominator / own, shorter = fmin(width, descent->left[side]);
  double mean = shorter * (1 - shorter / (3 * fmax(width, descent->left[side]))); /* over the instances */
  double pieces = is_skewed ? fmin(tiles, descent->left[side] / mean) : tiles;
  descent->left[side] = fmax(1, descent->left[side] / pieces);
  if (leaning >= 0) descent->left[leaning] = fmax(1, descent->left[leaning] * pieces / tiles);
  return tiles;
}

/* A diamond counts as a box as wide as it is and half as high. Its two loops then count as one over the
   wavefronts, which cuts the time, and one along each, which cuts the space. Returns false for other tiles.
 */
static bool cut_by_diamonds(Descent *descent, Passage *passage, int depth) {
  bool is_inner = bits_has(passage->diamonds << 1, depth);
  const Tree *loop = flat_tree(descent->flat, descent->statement, depth - is_inner);
  if (!tiles_are_diamonds(loop, descent->statement)) return false;
  const Affine *rising = tree_row(loop, descent->statement),
               *falling = tree_row(tree_only_loop(loop), descent->statement);
  Affine along[2] = {affine_add(rising, 1, falling), affine_add(rising, -1, falling)};
  int side = cut_side(descent, &along[is_inner]), other = cut_side(descent, &along[!is_inner]);
  if (side < 0 || other < 0 || side == other) return false;
  double slope =
      fabs((double)basis_slope(descent->basis, side, &along[is_inner])) / descent->basis->denominator;
  passage->trips[depth] = 1 + descent->left[side] * slope / ((is_inner + 1) * loop->tile);
  descent->left[side] = fmax(1, descent->left[side] / passage->trips[depth]);
  descent->misfit[side] += slope / loop->tile;
  descent->tiled |= bit(side);
  passage->uneven |= bit(depth);
  if (!is_inner) passage->diamonds |= bit(depth);
  return true;
}

/* The values that each side takes inside the loops before `depth`. A skewed tile slides along its sides as it
   runs, and what it sweeps along each adds up. */
static void note_extents(const Descent *descent, int depth, double *extents) {
  double growth[MAX_NEST_DEPTH] = {0}, total = 0;
  Bits open = descent->basis->pivots & ~bits_below(depth);
  FOR_EACH_BIT (side, open & descent->tiled) {
    double drift = 0;
    FOR_EACH_BIT (l, open) drift += descent->drifts[side][l] * (descent->left[l] - 1);
    total += growth[side] = fmin(drift, descent->box.sides[side] - descent->left[side]) / descent->left[side];
  }
  for (int l = 0; l < descent->flat->places[descent->statement].depth; l++)
    extents[l] = descent->left[l] * (growth[l] > 0 ? pow(1 + total, growth[l] / total) : 1);
}

bool has_guessed_size(const Region *region, int statement) {
  const Domain *domain = &region->statements[statement].domain;
  for (int i = 0; i < domain->constraint_count; i++)
    FOR_EACH_BIT (p, affine_parameters(&domain->constraints[i]))
      if (region->parameters[p].is_guess) return true;
  return false;
}

/* Of the faces in which the counter has this coefficient, the one next to the centre; or NULL. */
static const Affine *nearest_face(const DomainEstimate *shape, int counter, int coefficient) {
  const Affine *nearest = NULL;
  double least = INFINITY;
  for (int i = 0; i < shape->domain->constraint_count; i++) {
    const Affine *face = &shape->domain->constraints[i];
    double room = face->counter[counter] == coefficient
                      ? affine_value(face, shape->centre.at, shape->parameters)
                      : INFINITY;
    if (room < least) nearest = face, least = room;
  }
  return nearest;
}

/* The iterations outside the full blocks, where other counters move the row's ends only by whole blocks, as a
   strip may; else as many as a block less one. */
static double slanted_edge(const DomainEstimate *shape, const Affine *row, int jam) {
  int counter = bits_first(affine_counters(row));
  Affine plain = affine_counter(counter % MAX_COUNTERS);
  double edge = 0;
  for (int sign = -1; sign <= 1; sign += 2) {
    const Affine *face = affine_equal(row, &plain) ? nearest_face(shape, counter, sign) : NULL;
    if (!face) return jam - 1;
    FOR_EACH_BIT (c, affine_counters(face) & ~bit(counter))
      if (face->counter[c] % jam) return jam - 1;
    double beyond = affine_value(face, NULL, shape->parameters) + (sign < 0);
    edge += beyond - jam * floor(beyond / jam);
  }
  return edge;
}

/* The share of a jammed side that falls outside its full blocks. */
static double edge_share(const Descent *descent, int depth, int jam) {
  double side = fmin(descent->box.sides[depth], descent->box.chords[depth]), edge = jam - 1;
  if (descent->left[depth] < jam - 0.5 && !bits_has(descent->tiled, depth)) return 1;
  if (!bits_has(descent->box.slanted, depth)) {
    Range range = estimate_range(&descent->flat->body->shapes[descent->statement],
                                 flat_row(descent->flat, descent->statement, depth));
    double first = ceil(range.low / jam), end = floor((range.high + 1) / jam);
    edge = fmax(0, range.high - range.low + 1 - jam * fmax(0, end - first));
  } else if (has_strips(&descent->flat->region->statements[descent->statement])) {
    edge = slanted_edge(&descent->flat->body->shapes[descent->statement],
                        flat_row(descent->flat, descent->statement, depth), jam);
  }
  if (has_guessed_size(descent->flat->region, descent->statement)) edge = (edge + jam - 1) / 2;
  return fmin(1, edge / side + (jam - 1) * descent->misfit[depth]);
}

static void descend(const FlatNest *flat, const Basis *basis, int statement, Passage *passage) {
  Descent descent = {flat, basis, statement, box_of(flat, basis, statement)};
  int depth = flat->places[statement].depth;
  for (int l = 0; l < depth; l++) descent.left[l] = bits_has(basis->pivots, l) ? descent.box.sides[l] : 1;
  double full_share = 1;
  passage->instances = flat->body->shapes[statement].instances;
  passage->entries[0] = 1;
  passage->uneven = descent.box.slanted;
  for (int d = 0; d <= depth; d++) {
    note_extents(&descent, d, passage->extents[d]);
    if (d == depth) break;
    const Tree *loop = flat_tree(flat, statement, d);
    if (loop->tile) {
      if (!cut_by_diamonds(&descent, passage, d)) passage->trips[d] = cut_by_tile(&descent, loop, passage, d);
    } else {
      if (loop->jam && bits_has(basis->pivots, d)) full_share *= 1 - edge_share(&descent, d, loop->jam);
      passage->trips[d] = fmax(1, descent.left[d] / tree_stride(loop));
      descent.left[d] = fmin(descent.left[d], tree_stride(loop));
    }
    passage->entries[d + 1] = passage->entries[d] * passage->trips[d];
  }
  passage->edge_share = 1 - full_share;
}

/* The rows of a cube are short, and mostly follow each other as they were allocated. Only an order that walks
   them so keeps the prefetcher's streams going. */
static void lay_rows_end_to_end(const Body *body, int s, const Access *access, const Array *array,
                                Touch *touch) {
  enum { BLOCK_HEADER_BYTES = 16 };
  for (int d = array_row_depth(array) - 1; d >= 0; d--) {
    const Subscript *inner = &access->subscripts[d + 1];
    double last = inner->has_high ? estimate_range(&body->shapes[s], &inner->high).high : 0;
    touch->strides[d] = (fmax(last, 0) + 2) * fabs(touch->strides[d + 1]) + BLOCK_HEADER_BYTES;
  }
}

/* Which of the reference's dimensions the statement's innermost loop alone moves, or -1. */
static int innermost_dimension(const FlatNest *flat, const Reference *reference) {
  int inner = flat->places[reference->statement].depth - 1, found = -1;
  for (int d = 0; inner >= 0 && d < reference->dimension_count; d++) {
    if (!reference->slopes[d][inner]) continue;
    if (found >= 0) return -1;
    found = d;
  }
  return found;
}

/* The copies of a scalar lie side by side along the loop of its heaviest user. A statement whose innermost
   loop runs across that transposes them, and pays as it would in any array. */
static void price_as_transposed(const Survey *survey, int lifetime, Touch *touch) {
  const FlatNest *flat = survey->flat;
  Reference *own = &touch->reference;
  int user = body_heaviest(flat->body, flat->body->lifetimes.items[lifetime].users);
  if (own->dimension_count != 2 || bits_count(own->copies) != 2 || user == own->statement ||
      !bits_has(survey->statements, user) || flat->places[user].jams || flat->places[own->statement].jams)
    return;
  Reference other = reference_new(survey->arena, flat, &survey->bases[user], user, own->access, own->copies);
  int along = -1, across = innermost_dimension(flat, own);
  for (int depth = 0; depth < flat->places[user].depth; depth++)
    for (int d = 0; d < 2; d++)
      if (other.slopes[d][depth] && !flat_tree(flat, user, depth)->tile) along = d;
  if (along < 0 || across < 0 || along == across) return;
  for (int depth = 0; along == 0 && depth < MAX_NEST_DEPTH; depth++) {
    int32_t first = own->slopes[0][depth];
    own->slopes[0][depth] = own->slopes[1][depth];
    own->slopes[1][depth] = first;
  }
  own->family = hash_mix(own->family, (uint64_t)own->statement);
  touch->strides[0] = survey->weights->row_distance_bytes;
  touch->strides[1] = (double)own->access->type->size;
  touch->lives_from = -1;
}

/* Only the domain says that the loops in a strip start where those in the last one ended. */
static void follow_strips(Survey *survey, Reference *reference) {
  const FlatNest *flat = survey->flat;
  const Basis *basis = &survey->bases[reference->statement];
  int copies = bits_count(reference->copies);
  for (const SourceLoop *loop = flat->region->statements[reference->statement].loop; loop;
       loop = loop->parent)
    FOR_EACH_BIT (l, loop->strip ? basis->pivots : 0) {
      if (affine_counters(flat_row(flat, reference->statement, l)) != bit(loop->depth)) continue;
      int64_t unseen = loop->strip * basis->steps[l][loop->depth] - basis->steps[l][loop->depth + 1];
      for (int d = copies; d < reference->dimension_count; d++) {
        int32_t along = reference->access->subscripts[d - copies].low.counter[loop->depth + 1];
        reference->slopes[d][l] += (int32_t)(along * unseen / basis->denominator);
        reference->varies |= (Bits)(along != 0) << l;
      }
    }
}

static void add_touches(Survey *survey, const Kernel *kernel, int s, const Housing *housings) {
  const FlatNest *flat = survey->flat;
  const Statement *statement = &flat->region->statements[s];
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++) {
    const Array *array = &flat->region->arrays[access->array];
    const Housing *housing = array->is_temporary && !array_is_copy(array)
                                 ? &housings[body_lifetime(flat->body, s, access->array)]
                                 : NULL;
    bool is_scalar =
        !array->dimension_count || (array->variable && array->variable->type->kind == TYPE_RECORD);
    if (is_scalar && (housing ? !housing->open : array->is_unaliased)) continue;
    Touch touch = {
        reference_new(survey->arena, flat, &survey->bases[s], s, access, housing ? housing->open : 0),
        .lives_from = -1};
    follow_strips(survey, &touch.reference);
    if (housing) touch.lives_from = housing->home < 0 ? 0 : flat->loops[housing->home].depth + 1;
    if (housing) price_as_transposed(survey, body_lifetime(flat->body, s, access->array), &touch);
    for (int d = 0; d < array->dimension_count && array->is_intermediate; d++) {
      Fold fold = fold_of(flat, &flat->body->lifetimes.items[housing - housings], housing, d);
      touch.folds[d] = (int16_t)(fold.slides ? fold.length : 0);
    }
    for (int d = 0; d < array->dimension_count && !housing; d++)
      touch.strides[d] = polynomial_value(&array->strides[d], flat->body->estimates);
    /* Rows behind a table of pointers lie anywhere. */
    if (array_row_depth(array) == 1) touch.strides[0] = survey->weights->row_distance_bytes;
    if (array_row_depth(array) > 1) lay_rows_end_to_end(flat->body, s, access, array, &touch);
    touch.packed_at = reference_packed_at(flat, kernel, &touch.reference);
    PUSH(survey->arena, survey->passes[s].touches, touch);
  }
}

Survey survey_new(Arena *arena, const CostWeights *weights, FlatNest *flat, Bits statements) {
  const Body *body = flat->body;
  int count = bits_last(statements) + 1;
  Survey survey = {arena,
                   flat,
                   weights,
                   op_counts_of(body, weights),
                   statements,
                   NEW_ARRAY(arena, Basis, count),
                   NEW_ARRAY(arena, Passage, count)};
  flat_trace(flat, statements);
  Housing *housings = NEW_ARRAY(arena, Housing, body->lifetimes.count);
  for (int i = 0; i < body->lifetimes.count; i++)
    if (body->lifetimes.items[i].users & statements)
      housings[i] = storage_of(flat, &body->lifetimes.items[i]);
  FOR_EACH_BIT (s, statements) {
    basis_of(flat, s, &survey.bases[s]);
    descend(flat, &survey.bases[s], s, &survey.passes[s]);
  }
  for (Bits rest = statements; rest; rest &= ~flat->places[bits_first(rest)].run) {
    Kernel kernels[MAX_STATEMENTS];
    int kernel_count =
        kernels_of_run(flat, survey.bases, flat->places[bits_first(rest)].run & statements, kernels);
    for (int k = 0; k < kernel_count; k++) {
      PUSH(arena, survey.kernels, kernels[k]);
      FOR_EACH_BIT (s, kernels[k].statements) add_touches(&survey, &kernels[k], s, housings);
    }
  }
  return survey;
}

/* The values of one counter in the domain, where those before it are as at `point`. */
static Range range_at(const DomainEstimate *shape, const Point *point, int counter) {
  Faces faces;
  CounterBox outer = {0};
  faces_of_domain(&faces, shape->domain, shape->parameters);
  for (int c = 0; c < counter; c++) outer.of[c] = (Range){point->at[c], point->at[c]};
  return faces_range(&faces, &outer, counter);
}

double idle_iterations(const Survey *survey, int statement) {
  const FlatNest *flat = survey->flat;
  const Statement *all = flat->region->statements;
  const Place *place = &flat->places[statement];
  const DomainEstimate *shapes = flat->body->shapes;
  int other = statement - 1;
  if (other < 0 || all[other].body != all[statement].body) return 0;
  double idle = 0;
  /* emit/ cuts only the innermost loop where its statements change. */
  for (int d = 0; d < flat_common_depth(flat, statement, other) && d < place->depth - !place->jams; d++) {
    Bits counters = affine_counters(flat_row(flat, statement, d));
    if (bits_count(counters) != 1) continue;
    Range own = range_at(&shapes[statement], &shapes[statement].centre, bits_first(counters)),
          theirs = range_at(&shapes[other], &shapes[statement].centre, bits_first(counters));
    /* Rounding at the centre may close a short range. */
    if (theirs.low > theirs.high + 2) continue;
    idle += fmax(0, fmax(own.low - theirs.high, theirs.low - own.high) - 1) /
            fmax(1, own.high - own.low + 1) * survey->passes[statement].entries[d + 1];
  }
  return idle;
}

double touch_stride(const Touch *touch, int depth) {
  const Reference *reference = &touch->reference;
  if (touch->lives_from >= 0 || touch->packed_at >= 0)
    return bits_has(reference->varies, depth) ? (double)reference->access->type->size : 0;
  double stride = 0;
  for (int d = 0; d < reference->dimension_count; d++)
    stride += reference->slopes[d][depth] * touch->strides[d];
  return stride;
}
