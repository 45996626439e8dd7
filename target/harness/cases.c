#include "target/harness/cases.h"

#include "ast/node.h"
#include "base/text.h"
#include "loopir/lift/lift.h"

#include <math.h>
#include <string.h>

/* Budgets, in statement instances. */
static const double ordinary_work = 3e6, tile_work = 3e7, threshold_work = 4e8, timing_work = 2e9;
enum { MAX_OVERLAPS = 12, MAX_TILE_SIZES = 6, LEAST_REACH = 16 << 20, ODD_SIZE = 13, LONG_JAM = 32 };

typedef LIST(Poke) Pokes;

typedef struct {
  Arena *arena;
  const Knobs *knobs;
  const Region *region;
  Trials trials;
} Maker;

static bool is_size(const Maker *maker, int knob) { return maker->knobs->knobs[knob].role == KNOB_SIZE; }

static Place moved(Place place, double bytes) {
  place.offsets[place.depth] += (long)bytes;
  return place;
}

static const Access *find_access(const Region *region, int array, bool (*is_wanted)(const Access *)) {
  for (const Statement *at = region->statements; at < region->statements + region->statement_count; at++)
    for (const Access *access = at->accesses; access < at->accesses + at->access_count; access++)
      if (access->array == array && (!is_wanted || is_wanted(access))) return access;
  return NULL;
}

static bool is_write(const Access *access) { return access->writes; }

static bool reads_diagonal(const Access *access) {
  const Subscript *subscripts = access->subscripts;
  return access->reads && access->type && access->type->kind == TYPE_FLOAT &&
         subscript_is_exact(&subscripts[0]) && affine_counters(&subscripts[0].low) &&
         affine_equal(&subscripts[0].low, &subscripts[1].low);
}

/* Element zero of an array in memory or in a variable. */
static bool array_origin(const Maker *maker, const Array *array, Place *place) {
  return (array->kind == ARRAY_MEMORY || array->kind == ARRAY_VARIABLE) && !array->is_temporary &&
         !inputs_own_scratch(maker->knobs->inputs, array) && array->base.expression &&
         inputs_target(maker->knobs->inputs, array->base.expression, place);
}

/* Factorizations break down into NaNs unless the diagonal dominates. */
static void enlarge_diagonal(const Maker *maker, int index, const Cover *cover, Pokes *pokes) {
  const Array *array = &maker->region->arrays[index];
  const Access *access =
      array->dimension_count == 2 ? find_access(maker->region, index, reads_diagonal) : NULL;
  Place origin;
  if (!access || !array_origin(maker, array, &origin)) return;
  double step = cover->strides[0] + cover->strides[1],
         count = fmin(cover->high_index[0], cover->high_index[1]) + 1;
  double bytes = (double)maker->knobs->inputs->variables.items[origin.input].variable->type->size;
  if (!origin.depth) count = fmin(count, ceil((bytes - (double)origin.offsets[0]) / step));
  if (count >= 1 && step > 0 && fmod(step, (double)access->type->size) == 0)
    PUSH(maker->arena, *pokes,
         (Poke){POKE_DIAGONAL, origin, .value = (long)step, .bytes = access->type->size,
                .count = (long)count});
}

static void set_knobs(const Maker *maker, const Sizes *sizes, Pokes *pokes, Text *text) {
  for (int k = 0; k < maker->knobs->count; k++) {
    const Knob *knob = &maker->knobs->knobs[k];
    Poke poke = {POKE_INTEGER, knob->place, .value = (long long)sizes->of[k], .bytes = knob->type->size};
    if (knob->type->kind == TYPE_POINTER)
      poke = (Poke){POKE_POINTER, knob->place,
                    moved(knob->start, sizes->of[k] * (double)knob->type->element->size)};
    PUSH(maker->arena, *pokes, poke);
    text_format(text, "%s%s = %s%.0f", k ? ", " : "", knob->name, poke.kind == POKE_POINTER ? "start + " : "",
                sizes->of[k]);
  }
  if (!maker->knobs->count) text_add(text, "the sizes in the file");
}

/* Gives the case room for its arrays, and prepares them. */
static void lay_out(const Maker *maker, const Sizes *sizes, bool touches, Case *config, Pokes *pokes) {
  double widest = 0, pitch = 512, rows = 0;
  for (int a = 0; a < maker->region->array_count; a++) {
    const Array *array = &maker->region->arrays[a];
    Cover cover = sizes_cover(maker->knobs, sizes, a);
    Place origin = {0};
    bool has_origin = array_origin(maker, array, &origin);
    if (!cover.is_known) continue;
    widest = fmax(widest, fmax(cover.high, -4 * cover.low));
    if (array->kind == ARRAY_ROWS || origin.depth > 1 || !has_origin)
      pitch = fmax(pitch, cover.high - cover.low + 256);
    double count = array->rows != NULL;
    for (int d = 0; d < array_row_depth(array); d++) count *= cover.high_index[d] + 1;
    rows = fmax(rows, count);
    if (touches && has_origin && origin.depth)
      PUSH(maker->arena, *pokes, (Poke){POKE_TOUCH, moved(origin, cover.low), moved(origin, cover.high)});
    enlarge_diagonal(maker, a, &cover, pokes);
  }
  config->pitch = (long)fmin(pitch, 1 << 30);
  config->reach = (long)fmin(2 * (widest + (rows + 4) * (pitch + 4096)) + LEAST_REACH, 0x1p34);
}

/* `first` is a poke that comes before the others, or NULL. */
static Trial make_trial(const Maker *maker, const Sizes *sizes, const Poke *first, bool touches) {
  Trial trial = {0};
  Pokes pokes = {0};
  Text text = text_new(maker->arena);
  if (first) PUSH(maker->arena, pokes, *first);
  set_knobs(maker, sizes, &pokes, &text);
  lay_out(maker, sizes, touches, &trial.config, &pokes);
  double work = sizes_work(maker->knobs, sizes);
  static const int few[] = {3, 0, 0, 0}, some[] = {1, 3, 0, 0}, many[] = {1, 2, 3, 7};
  memcpy(trial.config.threads, work > 2 * tile_work ? few : work > ordinary_work ? some : many, sizeof many);
  trial.config.style = work > ordinary_work ? STYLE_POSITIVE : maker->trials.count % STYLE_COUNT;
  trial.config.seconds = 3 + (unsigned)fmin(work / 5e6, 600);
  trial.config.pokes = pokes.items;
  trial.config.poke_count = pokes.count;
  trial.text = text.bytes;
  return trial;
}

static void add(Maker *maker, Sizes sizes) {
  sizes_complete(maker->knobs, &sizes, maker->trials.count % 3);
  Trial trial = make_trial(maker, &sizes, NULL, false);
  /* Sizes that cannot vary are still worth one case in each style, if they are cheap. */
  int copies = 0,
      allowed = !maker->knobs->count && sizes_work(maker->knobs, &sizes) < tile_work ? STYLE_COUNT : 1;
  for (int t = 0; t < maker->trials.count; t++) copies += !strcmp(maker->trials.items[t].text, trial.text);
  if (copies < allowed) PUSH(maker->arena, maker->trials, trial);
}

/* Every size is `size`, but each after the first `spread` more than the one before. */
static Sizes uniform(const Maker *maker, double size, int spread, int small) {
  Sizes sizes = {0};
  for (int k = 0, rank = 0; k < maker->knobs->count; k++)
    sizes.of[k] = is_size(maker, k) ? size + spread * rank++ : small;
  return sizes;
}

/* Halves the largest size but `favourite` until the work fits; returns whether it does. */
static bool shrink(const Maker *maker, Sizes *sizes, int favourite, double budget) {
  while (sizes_work(maker->knobs, sizes) > budget) {
    int largest = -1;
    for (int k = 0; k < maker->knobs->count; k++)
      if (is_size(maker, k) && k != favourite && sizes->of[k] > 5 &&
          (largest < 0 || sizes->of[k] > sizes->of[largest]))
        largest = k;
    if (largest < 0) return false;
    sizes->of[largest] = floor(sizes->of[largest] / 2) + 1;
  }
  return true;
}

static void add_small_cases(Maker *maker) {
  static const struct {
    int size, spread, small;
  } shapes[] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 1},  {2, 0, 0},   {3, 0, 1},  {-1, 0, 0}, {4, 1, 0},
                {7, 2, 1}, {9, 0, 2}, {16, 0, 0}, {23, -2, 3}, {37, 4, 1}, {67, -6, 2}};
  for (int s = 0; s < COUNT_OF(shapes); s++) {
    Sizes sizes = uniform(maker, shapes[s].size, shapes[s].spread, shapes[s].small);
    if (shrink(maker, &sizes, -1, ordinary_work) || s < 8) add(maker, sizes);
  }
  for (int k = 0; k < maker->knobs->count; k++)
    for (int value = 0; value <= 2 && is_size(maker, k); value++) {
      Sizes sizes = uniform(maker, ODD_SIZE + 6 * value, 2, value);
      sizes.of[k] = value;
      if (shrink(maker, &sizes, -1, ordinary_work)) add(maker, sizes);
    }
}

/* For statements under a condition such as `mode == 42` or `i >= 500`. */
static void add_reaching_cases(Maker *maker) {
  const Region *region = maker->region;
  for (const Statement *at = region->statements; at < region->statements + region->statement_count; at++) {
    Sizes sizes = uniform(maker, ODD_SIZE, 0, 1);
    if (sizes_reach(maker->knobs, &sizes, at)) continue;
    sizes_approach(maker->knobs, &sizes, at);
    if (sizes_reach(maker->knobs, &sizes, at) && sizes_work(maker->knobs, &sizes) <= tile_work)
      add(maker, sizes);
  }
}

typedef struct {
  int of[MAX_TILE_SIZES], count;
} TileSizes;

static void find_tile_sizes(const Tree *tree, TileSizes *tiles) {
  /* The small cases fill shorter blocks. */
  int size = tree->jam > LONG_JAM ? tree->jam : tree->tile;
  bool is_new = size > 1 && tiles->count < MAX_TILE_SIZES;
  for (int t = 0; t < tiles->count; t++) is_new &= tiles->of[t] != size;
  if (is_new) tiles->of[tiles->count++] = size;
  for (int c = 0; c < tree->child_count; c++) find_tile_sizes(tree->children[c], tiles);
}

static void add_edge_case(Maker *maker, int edge, int favourite) {
  Sizes sizes = uniform(maker, edge, 0, edge % 2);
  if (shrink(maker, &sizes, favourite, ordinary_work) || sizes_work(maker->knobs, &sizes) <= tile_work)
    add(maker, sizes);
}

/* Where not all sizes can be that large at once, each gets to be just past the tile, and they share out the
   other edges. */
static void add_tile_cases(Maker *maker, int tile) {
  int sizes[MAX_KNOBS], count = 0;
  for (int k = 0; k < maker->knobs->count; k++)
    if (is_size(maker, k)) sizes[count++] = k;
  for (int s = 0; s < count; s++) add_edge_case(maker, tile + 1, sizes[s]);
  const int edges[] = {tile - 1, tile, 2 * tile + 3};
  for (int e = 0; e < COUNT_OF(edges) && count; e++)
    add_edge_case(maker, edges[e], sizes[maker->trials.count % count]);
}

static double counted(const Maker *maker, const Sizes *sizes, const Nest *nest,
                      const WorkThreshold *threshold) {
  return threshold->counters ? sizes_threshold_work(maker->knobs, sizes, nest_region(nest), threshold)
                             : sizes_work(maker->knobs, sizes);
}

/* Grows, in turn, the sizes that the threshold counts. Returns false if it is out of reach. */
static bool reach_threshold(const Maker *maker, const Nest *nest, const WorkThreshold *threshold,
                            double margin, Sizes *sizes) {
  *sizes = uniform(maker, 7, 0, 1);
  for (int round = 0; round < 100 && sizes_work(maker->knobs, sizes) <= threshold_work; round++)
    for (int k = 0; k < maker->knobs->count; k++) {
      double before = counted(maker, sizes, nest, threshold);
      if (before >= margin * threshold->instances) return true;
      Sizes larger = *sizes;
      larger.of[k] = floor(larger.of[k] * 1.2) + 1;
      if (is_size(maker, k) && (before == 0 || counted(maker, &larger, nest, threshold) > before))
        *sizes = larger;
    }
  return false;
}

static void add_large_cases(Maker *maker, const Nest *nest, const WorkThreshold *threshold) {
  Sizes sizes = sizes_estimated(maker->knobs, ordinary_work);
  if (sizes_work(maker->knobs, &sizes) <= tile_work || !maker->trials.count) add(maker, sizes);
  if (threshold->instances <= 0) return;
  /* Our count is rough, and the larger case may not fit the file's arrays. */
  if (reach_threshold(maker, nest, threshold, 1.3, &sizes)) add(maker, sizes);
  if (reach_threshold(maker, nest, threshold, 5, &sizes)) add(maker, sizes);
}

/* The pointer that can be made to lead elsewhere, for an array that is no more than that. */
static bool movable_base(const Maker *maker, const Array *array, Place *pointer) {
  if (array->kind != ARRAY_MEMORY || array->is_temporary || inputs_own_scratch(maker->knobs->inputs, array))
    return false;
  const Node *base = node_without_conversions(array->base.expression);
  return base->type->kind == TYPE_POINTER && inputs_place(maker->knobs->inputs, base, pointer);
}

/* Whether C allows the two to overlap, and it would matter. */
static bool may_overlap(const Region *region, int a, int b) {
  const Access *x = find_access(region, a, NULL), *y = find_access(region, b, NULL);
  for (int side = 0; side < 2; side++) {
    const Array *array = &region->arrays[side ? a : b];
    const Node *base = array->base.expression ? node_without_conversions(array->base.expression) : NULL;
    if (array->is_restrict || array->is_unaliased || !base || base->type->is_restrict) return false;
  }
  return a != b && x && y && x->type && y->type && type_equal(x->type, y->type) &&
         x->type->kind != TYPE_POINTER &&
         (find_access(region, a, is_write) || find_access(region, b, is_write));
}

/* Moves array `a` onto `b`: exactly, off by one either way, and sharing just the element at either end. */
static void add_overlap(Maker *maker, const Sizes *sizes, int a, int b, int variety) {
  const Array *arrays = maker->region->arrays;
  Place pointer, origin;
  if (!movable_base(maker, &arrays[a], &pointer) || !array_origin(maker, &arrays[b], &origin)) return;
  const Type *held = type_innermost(node_without_conversions(arrays[a].base.expression)->type->element);
  Cover mover = sizes_cover(maker->knobs, sizes, a), host = sizes_cover(maker->knobs, sizes, b);
  double unit = (double)held->size;
  const double shifts[] = {unit, host.high - mover.low, 0, -unit, host.low - mover.high};
  double shift = unit * trunc(shifts[variety % COUNT_OF(shifts)] / unit);
  if (!held->size || (held->kind == TYPE_RECORD && arrays[b].kind != ARRAY_MEMORY)) return;
  if (!origin.depth) {
    const Variable *input = &maker->knobs->inputs->variables.items[origin.input];
    if (input->is_local || !mover.is_known || shift + mover.low < 0 ||
        (double)origin.offsets[0] + shift + mover.high + unit > (double)input->variable->type->size)
      return;
  }
  Trial trial = make_trial(maker, sizes, &(Poke){POKE_POINTER, pointer, moved(origin, shift)}, false);
  trial.text = arena_format(maker->arena, "%s, '%s' %.0f bytes after '%s'", trial.text, arrays[a].name, shift,
                            arrays[b].name);
  trial.has_overlap = true;
  PUSH(maker->arena, maker->trials, trial);
}

static void add_overlaps(Maker *maker) {
  const Region *region = maker->region;
  Sizes sizes = uniform(maker, ODD_SIZE, 0, 1);
  sizes_complete(maker->knobs, &sizes, 0);
  int limit = maker->trials.count + (sizes_work(maker->knobs, &sizes) > ordinary_work ? 1 : MAX_OVERLAPS);
  bool has_rows = false, has_restrict = false;
  for (int round = 0, variety = 0; round < 5; variety = ++round)
    for (int a = 0; a < region->array_count; a++) {
      has_rows |= region->arrays[a].kind == ARRAY_ROWS;
      has_restrict |= region->arrays[a].is_restrict;
      for (int b = 0; b < region->array_count && maker->trials.count < limit; b++)
        if ((a > b || region->arrays[b].kind == ARRAY_VARIABLE) && may_overlap(region, a, b))
          add_overlap(maker, &sizes, a, b, variety++);
    }
  if (!has_rows || has_restrict) return;
  Trial trial = make_trial(maker, &sizes, NULL, false);
  trial.text = arena_format(maker->arena, "%s, rows shared in pairs", trial.text);
  trial.config.shares_rows = trial.has_overlap = true;
  PUSH(maker->arena, maker->trials, trial);
}

Trials cases_for_verifying(Arena *arena, const Knobs *knobs, const Nest *nest, WorkThreshold threshold) {
  Maker maker = {arena, knobs, knobs->inputs->region};
  add_small_cases(&maker);
  add_reaching_cases(&maker);
  if (!maker.region->options->assume_no_alias) add_overlaps(&maker);
  TileSizes tiles = {0};
  find_tile_sizes(nest->root, &tiles);
  for (int t = 0; t < tiles.count; t++) add_tile_cases(&maker, tiles.of[t]);
  add_large_cases(&maker, nest, &threshold);
  return maker.trials;
}

Trial case_for_timing(Arena *arena, const Knobs *knobs, int threads) {
  Maker maker = {arena, knobs, knobs->inputs->region};
  Sizes sizes = sizes_estimated(knobs, timing_work);
  Trial trial = make_trial(&maker, &sizes, NULL, true);
  trial.config.threads[0] = threads;
  trial.config.seconds += 30;
  return trial;
}
