/* Counts the instructions of a kernel as emit/ writes it and a compiler vectorizes it. */
#include "costmodel/counter.h"
#include "loopir/analysis/threading.h"

#include <math.h>
#include <stdlib.h>

enum {

  MAX_COUNTED_COPIES = 32,
  MAX_GAPPED_FIELDS = 4,
  MOST_FIELDS = 8,
  CLANG_PARTIAL_SUMS = 4,
  GCC_O2_UNROLLED_VECTORS = 2
};

static bool moves_with(Bits varies, int depth) { return depth >= 0 && bits_has(varies, depth); }

double multiplicity(const Counter *c, Bits varies) {
  double count = moves_with(varies, c->lanes) ? c->lane_vectors : 1;
  FOR_EACH_BIT (d, varies & c->copied) count *= jam_at(c, d);
  return count;
}

static void count_work(Counter *c, int statement) {
  const OpCounts *ops = &c->survey->op_counts[statement];
  const Kernel *kernel = c->kernel;
  for (const Work *work = ops->work.items; work && work < ops->work.items + ops->work.count; work++) {
    Bits varies = depths_of(&c->survey->bases[statement], work->counters);
    bool can_hoist = !work->is_pinned ||
                     ((kernel->jams || c->lanes >= 0) && work->kind != WORK_OPAQUE && !ops->has_square_root);
    bool is_hoisted = kernel->inner >= 0 && !bits_has(varies, kernel->inner) && can_hoist;
    double count = multiplicity(c, work->kind == WORK_OPAQUE ? ~(Bits)0 : varies);
    /* Copies of a loop or a call share nothing, and make the compiler less willing to inline and vectorize
     * them. */
    if (kernel->jams && ops->has_loop) count *= 2;
    (is_hoisted ? &c->features->entry : &c->features->step)->operations[work->kind] += work->count * count;
    c->features->edge.operations[work->kind] += work->count;
  }
}

static bool is_new(Counter *c, uint64_t key) {
  if (2 * c->seen_count >= SLOT_TABLE_SIZE) return true;
  size_t at = key % SLOT_TABLE_SIZE;
  while (c->seen[at] && c->seen[at] != key) at = (at + 1) % SLOT_TABLE_SIZE;
  if (c->seen[at]) return false;
  c->seen[at] = key;
  c->seen_count++;
  return true;
}

/* The places that the copies read, or write, through this reference and no earlier one. */
static double new_places(Counter *c, const Reference *reference, bool is_write) {
  Bits copied = c->copied & reference->varies;
  int copies = (int)multiplicity(c, copied), count = 0;
  if (!reference->is_exact) return c->copy_count;
  if (copies > MAX_COUNTED_COPIES) return copies;
  for (int copy = 0; copy < copies; copy++) {
    uint64_t key = reference->family + is_write;
    for (int dimension = 0; dimension < reference->dimension_count; dimension++) {
      int64_t offset = reference->offsets[dimension];
      int rest = copy;
      FOR_EACH_BIT (d, copied) {
        offset += (int64_t)reference->slopes[dimension][d] * (rest % jam_at(c, d));
        rest /= jam_at(c, d);
      }
      key = hash_mix(key, (uint64_t)offset);
    }
    count += is_new(c, key | 1);
  }
  return count;
}

/* Where the lanes step over a few fields: the share of these that the kernel reads, or writes, through the
   reference's family. 0 if a compiler would not move them as whole vectors. */
static double interleaved_share(const Counter *c, const Touch *touch, bool is_write) {
  const Reference *reference = &touch->reference;
  double fields = touch_stride(touch, c->lanes) / (double)reference->access->type->size;
  /* Compilers have shuffles for a few sizes of group. gcc needs none for a whole group, where it sees that
   * arrays are apart, which a team hides. */
  bool takes_any = c->is_original && c->machine->compiler.family == COMPILER_GCC && fields <= MAX_SHORT_TRIPS;
  if (c->lanes != c->kernel->inner || fields < 2 ||
      (fields > MAX_GAPPED_FIELDS && fields != MOST_FIELDS && !takes_any))
    return 0;
  int last = reference->dimension_count - 1;
  Bits used = 0;
  FOR_EACH_BIT (s, c->kernel->statements)
    for (int t = 0; t < c->survey->passes[s].touches.count; t++) {
      const Reference *other = &c->survey->passes[s].touches.items[t].reference;
      if (other->family == reference->family && (is_write ? other->access->writes : other->access->reads))
        used |= bit((int)(llabs((int64_t)((double)other->offsets[last] * fabs(touch->strides[last])) /
                                reference->access->type->size) %
                          (int)fields));
    }
  double count = bits_count(used);
  FOR_EACH_BIT (d, c->copied & reference->varies)
    if (fabs(touch_stride(touch, d)) < touch_stride(touch, c->lanes)) count *= jam_at(c, d);
  if (count >= fields) return 1;
  return !is_write && fields <= MAX_GAPPED_FIELDS ? count / fields : 0;
}

static void add_moves(const Counter *c, const Touch *touch, double places, bool is_write,
                      Instructions *into) {
  const Reference *reference = &touch->reference;
  double element = (double)reference->access->type->size, moves = places;
  if (c->lanes >= 0 && (bits_has(reference->varies, c->lanes) || !reference->is_exact)) {
    double stride = reference->is_exact ? touch_stride(touch, c->lanes) : INFINITY;
    moves *= c->lane_vectors;
    if (stride == -element) into->shuffles += moves;
    double share = reference->is_exact ? interleaved_share(c, touch, is_write) : 0;
    if (share > 0) {
      moves /= share;
      into->shuffles += moves * c->w->interleaving_shuffles;
    }
    if (fabs(stride) != element && share == 0) {
      into->shuffles += moves * (c->width - 1) * c->w->lane_shuffles;
      moves *= c->width;
    } else if (touch->packed_at < 0) {
      /* Vectors that are not aligned straddle cache lines. */
      moves *= 1 + (is_write ? c->w->straddling_stores : c->w->straddling_moves) * c->width * element /
                       c->machine->line_bytes;
    }
  }
  *(is_write ? &into->stores : &into->loads) += moves;
}

static void count_packing(Counter *c, const Touch *touch) {
  const Passage *passage = &c->survey->passes[touch->reference.statement];
  double elements = passage->entries[touch->packed_at];
  FOR_EACH_BIT (d, touch->reference.varies) elements *= passage->extents[touch->packed_at][d];
  Touch in_place = *touch;
  in_place.packed_at = -1;
  bool is_contiguous =
      c->lanes >= 0 && touch_stride(&in_place, c->lanes) == (double)touch->reference.access->type->size;
  /* The edges read it in place. */
  if (!is_contiguous && moves_with(touch->reference.varies, c->lanes)) c->features->edge.shuffles++;
  c->features->packing_moves +=
      is_contiguous ? c->w->packed_vector_moves * elements / c->width : c->w->packed_element_moves * elements;
}

static bool is_family_written(const Counter *c, uint64_t family) {
  FOR_EACH_BIT (s, c->kernel->statements) {
    const Passage *passage = &c->survey->passes[s];
    for (int t = 0; t < passage->touches.count; t++) {
      const Reference *other = &passage->touches.items[t].reference;
      if (other->family == family && other->access->writes) return true;
    }
  }
  return false;
}

/* Without jammed loops nothing is held in a local, but a compiler hoists out of a loop that has `omp simd`.
 */
static bool stays_in_register(const Counter *c, const Reference *reference) {
  if (!c->kernel->jams) return c->lanes >= 0;
  PlaceUse use = {.is_certain = may_stay_in_register(c, reference),
                  .is_changed = is_family_written(c, reference->family)};
  return reference_holding(c->kernel, c->lanes, reference, use) == HELD_THROUGHOUT;
}

bool lanes_stay_in_memory(const Counter *c) {
  const Downstream *compiler = &c->machine->compiler;
  if (c->lanes < 0 || c->lanes == c->kernel->inner) return false;
  if (compiler->family == COMPILER_CLANG) return bits_count((Bits)c->lane_vectors) != 1;
  return compiler->level < 3 && c->lane_vectors > GCC_O2_UNROLLED_VECTORS;
}

/* The rows that the copies and lanes walk along at once, each of which needs an address. */
static double count_rows(Counter *c, const Touch *touch) {
  const Reference *reference = &touch->reference;
  if (!moves_with(reference->varies, c->kernel->inner) || !is_new(c, hash_mix(reference->family, 2) | 1))
    return 0;
  double rows = 1;
  FOR_EACH_BIT (d, reference->varies & c->kernel->jams)
    if (fabs(touch_stride(touch, d)) > c->machine->line_bytes) rows *= jam_at(c, d);
  return rows;
}

static void count_touch(Counter *c, const Touch *touch) {
  const Reference *reference = &touch->reference;
  const Access *access = reference->access;
  CoreFeatures *features = c->features;
  bool stands_still =
      c->kernel->inner >= 0 && reference->is_exact && !bits_has(reference->varies, c->kernel->inner);
  bool is_held = stands_still && stays_in_register(c, reference);
  /* Without that, a compiler still keeps a running sum in a register, but stores it every time. */
  Instructions *loads = is_held || (stands_still && access->writes) ? &features->entry : &features->step;
  double reads = access->reads ? new_places(c, reference, false) : 0,
         writes = access->writes ? new_places(c, reference, true) : 0;
  add_moves(c, touch, reads, false, loads);
  add_moves(c, touch, writes, true, is_held ? &features->entry : &features->step);
  double vectors = moves_with(reference->varies, c->lanes) ? c->lane_vectors : 1;
  features->addresses += count_rows(c, touch);
  if (is_held && moves_with(reference->varies, c->lanes) && lanes_stay_in_memory(c)) {
    features->step.loads += reads * vectors;
    features->step.stores += writes * vectors;
  } else if (is_held) {
    features->live_registers += writes * vectors;
  }
  /* Held lanes pass through a small array on their way in and out, and each stream needs its address. */
  if (is_held && c->lanes != c->kernel->inner && moves_with(reference->varies, c->lanes)) {
    features->entry.loads += (reads + writes) * vectors;
    features->entry.stores += 2 * (reads + writes) * vectors;
  }
  if (c->kernel->jams && c->kernel->inner >= 0)
    features->entry.operations[WORK_INTEGER] += c->w->address_instructions * fmax(reads, writes);
  if (is_held && !access->writes) features->held_operands += reads * vectors;
  if (!is_held && c->copy_count > 1 && reads && !(reference->varies & c->copied))
    features->live_registers += vectors;
  if (touch->packed_at >= 0 && reads) count_packing(c, touch);
  features->edge.loads += access->reads;
  features->edge.stores += access->writes;
}

static bool choose_vectors(Counter *c, int vector_bytes) {
  const Survey *survey = c->survey;
  double widest = 4;
  FOR_EACH_BIT (s, c->kernel->statements) {
    const Statement *statement = &survey->flat->region->statements[s];
    for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
         access++) {
      const Touch *touch = touch_of(c, s, access);
      bool moves = !touch || bits_has(touch->reference.varies, c->lanes) || !touch->reference.is_exact;
      if (access->type->kind == TYPE_RECORD || (touch && !touch->reference.is_exact) ||
          (moves && touch && !access->node))
        return false;
      double stride = touch ? touch_stride(touch, c->lanes) : 0, element = (double)access->type->size;
      /* gcc builds vectors from scattered elements only in simple cases. */
      bool is_scattered = stride > element && interleaved_share(c, touch, access->writes) == 0;
      /* Nor does it gather from a row of its own for each lane, where a condition stands in the way. */
      if (is_scattered && !access->is_certain && survey->flat->region->arrays[access->array].rows)
        return false;
      if (stride < -element ||
          (is_scattered &&
           (c->kernel->inner < 0 || (c->copied && bits_has(touch->reference.varies, c->kernel->inner)))))
        return false;
      if (moves && access->type->size == 8 && access->type->kind != TYPE_POINTER) widest = 8;
    }
  }
  c->width = vector_bytes / widest;
  c->features->vector_bytes = vector_bytes;
  if (c->lanes == c->kernel->inner) return true;
  int jam = jam_at(c, c->lanes);
  if (jam < c->width && !(jam & (jam - 1))) c->width = jam;
  c->lane_vectors = jam / c->width;
  return c->width > 1 && c->lane_vectors == floor(c->lane_vectors);
}

/* An unrolled loop tests and steps once for all copies, whose partial sums do not wait for each other. The
   iterations left over run in a loop of their own. */
static void count_unrolling(const Counter *c) {
  const FlatNest *flat = c->survey->flat;
  const Kernel *kernel = c->kernel;
  CoreFeatures *features = c->features;
  int factor = kernel->inner >= 0 ? flat_tree(flat, kernel->leader, kernel->inner)->unroll : 0;
  if (!factor) return;
  double trips = fmax(1, features->steps_per_entry), left_over = fmin(1, (factor - 1) / 2.0 / trips);
  /* A core that runs out of order hides most of a loop's own instructions already. */
  features->saved_loop_steps = c->w->unrolled_step_share * (1 - left_over) * (1 - 1.0 / factor);
  features->copies *= factor;
  features->entry.operations[WORK_INTEGER] += c->w->remainder_instructions;
  Reductions reductions;
  if (!find_partials(flat, flat->places[kernel->leader].run, kernel->inner, &reductions)) return;
  double partials = fmin(factor, MAX_PARTIALS);
  features->chain_cycles *= left_over + (1 - left_over) / partials;
  features->live_registers += reductions.count * partials;
  features->entry.operations[WORK_ADD] += 2 * reductions.count * (partials - 1);
}

/* Whether one statement reads, at a shifted place, the array that another stores, as in fused sweeps of a
   stencil. Its vectors then wait for stores that they only partly overlap. */
static bool reloads_stores(const Counter *c) {
  FOR_EACH_BIT (writer, c->kernel->statements)
    FOR_EACH_BIT (reader, c->kernel->statements & ~bit(writer))
      for (int w = 0; w < c->survey->passes[writer].touches.count; w++)
        for (int r = 0; r < c->survey->passes[reader].touches.count; r++) {
          const Reference *store = &c->survey->passes[writer].touches.items[w].reference,
                          *load = &c->survey->passes[reader].touches.items[r].reference;
          int last = store->dimension_count - 1;
          if (store->access->writes && !load->access->writes && store->family == load->family && last >= 0 &&
              abs(store->slopes[last][c->lanes]) == 1 && store->offsets[last] != load->offsets[last])
            return true;
        }
  return false;
}

/* A compiler finishes a vector loop with half a vector, and then with scalars. A short loop that it knows
   becomes a few vectors of falling width. */
static void count_vector_steps(const Counter *c) {
  CoreFeatures *f = c->features;
  double trips = f->steps_per_entry;
  if (reloads_stores(c)) f->step.operations[WORK_OPAQUE] += c->w->reloaded_store_cycles * c->copy_count;
  if (f->is_unrolled)
    f->steps_per_entry = floor(trips / c->width) + bits_count((Bits)lround(fmod(trips, c->width)));
  else
    f->steps_per_entry = fmin(trips, trips / c->width + c->width * c->w->remainder_vectors + 0.5);
  /* What an inner loop with lanes still carries is a sum. */
  if (c->machine->compiler.family == COMPILER_CLANG) f->chain_cycles /= CLANG_PARTIAL_SUMS;
}

/* Whether the inner loop's bounds follow a jammed loop. emit/ then looks for full blocks as that loop runs,
   and does the rest one iteration at a time. */
static bool mixes_full_blocks(const Counter *c) {
  const Domain *domain = &c->survey->flat->region->statements[c->kernel->leader].domain;
  for (int i = 0; i < domain->constraint_count; i++) {
    Bits depths = depths_of(&c->survey->bases[c->kernel->leader], affine_counters(&domain->constraints[i]));
    if (bits_has(depths, c->kernel->inner) && (depths & c->kernel->jams)) return true;
  }
  return false;
}

/* A kernel that is alone in its run keeps its lanes at the edges, in a loop no longer than a block. */
static void count_edge_lanes(const Counter *c) {
  CoreFeatures *f = c->features;
  const Kernel *kernel = c->kernel;
  f->edge_lanes = 1;
  if (c->lanes < 0 || c->selects || kernel->statements != c->survey->flat->places[kernel->leader].run ||
      f->step.shuffles + f->edge.shuffles > 0)
    return;
  if (c->lanes == kernel->inner && mixes_full_blocks(c)) return;
  double trips = c->lanes == kernel->inner ? c->survey->passes[kernel->leader].trips[c->lanes]
                                           : jam_at(c, c->lanes) / 2.0;
  trips = fmin(trips, c->survey->passes[kernel->leader].extents[0][c->lanes]);
  f->edge_lanes = fmax(1, trips / (trips / c->width + c->w->edge_loop_steps));
}

bool core_features(const Survey *survey, const Machine *machine, const Kernel *kernel, CodeShape shape,
                   CoreFeatures *features) {
  Kernel effective = *kernel;
  if (kernel->is_minor) effective.jams = 0;
  if (shape.is_flat) effective.inner = shape.around;
  Bits unrolled = shape.is_flat ? shape.unrolled : 0;
  int lanes = shape.lanes;
  Counter c = {survey,
               machine,
               &effective,
               lanes,
               unrolled | (effective.jams & ~(lanes >= 0 ? bit(lanes) : 0)),
               unrolled,
               1,
               1,
               .features = features,
               .w = machine->weights,
               .is_original = shape.is_original,
               .selects = shape.selects,
               .conditions = conditions_of(survey->flat->body)};
  if (!shape.is_flat)
    c.test_place =
        kernel_test_place(&effective, &c.conditions[kernel->leader], &survey->bases[kernel->leader], lanes);
  *features = (CoreFeatures){0};
  if (lanes >= 0 && !choose_vectors(&c, shape.vector_bytes)) return false;
  c.copy_count = multiplicity(&c, c.copied);
  features->copies = c.copy_count * bits_count(kernel->statements);
  FOR_EACH_BIT (s, kernel->statements) {
    count_work(&c, s);
    for (int t = 0; t < survey->passes[s].touches.count; t++)
      count_touch(&c, &survey->passes[s].touches.items[t]);
  }
  if (!count_branches(&c)) return false;
  count_chains(&c);
  count_copy_chains(&c);
  features->entry.operations[WORK_INTEGER] += c.w->block_test_instructions * bits_count(effective.jams);

  const Passage *passage = &survey->passes[kernel->leader];
  double edge_share = !kernel->jams ? 0 : kernel->is_minor ? 1 : passage->edge_share, block = 1;
  FOR_EACH_BIT (d, effective.jams | unrolled) block *= jam_at(&c, d);
  double trips = effective.inner >= 0 ? passage->trips[effective.inner] : 1;
  features->edge_instances = edge_share * passage->instances + idle_iterations(survey, kernel->leader);
  features->entries = (1 - edge_share) * passage->instances / block / trips;
  features->steps_per_entry = trips;
  features->is_unrolled = moves_with(shape.unrolled, effective.inner);
  if (features->is_unrolled) features->saved_loop_steps = 1;
  features->is_vector_loop = lanes >= 0 && lanes == effective.inner;
  /* A loop of fewer iterations than `simdlen` asks for stays scalar. */
  if (features->is_vector_loop && features->is_unrolled && !shape.is_original && trips < c.width)
    return false;
  if (features->is_vector_loop) count_vector_steps(&c);
  count_unrolling(&c);
  count_edge_lanes(&c);
  return true;
}
