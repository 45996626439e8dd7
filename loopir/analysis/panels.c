#include "loopir/analysis/panels.h"

#include "ast/node.h"
#include "loopir/analysis/legality.h"
#include "loopir/analysis/revision.h"
#include "loopir/analysis/storage.h"
#include "loopir/analysis/strips.h"
#include "loopir/analysis/transfers.h"
#include "loopir/lift/operations.h"
#include "loopir/lift/region_edit.h"
#include "loopir/lift/webs.h"

#include <math.h>
#include <string.h>

enum { OPERATIONS = 400000, MOST_STATEMENTS = 8, MOST_PIECES = 32, MOST_SNAPSHOTS = 12, MOST_PAIRS = 3000 };

/* The two loops inside the pivot loop, and the dimensions of the matrix that they run along. */
enum { ROW, COLUMN, AXES };

typedef struct {
  const Statement *statement;
  const Access *store;
  int dimensions[AXES];
} MatrixUpdate;

static Affine with_counter(Affine a, int old, int counter) {
  a.counter[counter] += a.counter[old];
  a.counter[old] = 0;
  return a;
}

/* The counter that makes `subscript` of `model`, in place of the one that this has; or -1. */
static int counter_in_place(const Affine *subscript, const Affine *model, int old) {
  FOR_EACH_BIT (c, affine_counters(subscript)) {
    Affine moved = c == old ? *model : with_counter(*model, old, c);
    if (affine_equal(subscript, &moved)) return c;
  }
  return -1;
}

static bool find_dimensions(const Region *region, int pivot, MatrixUpdate *update) {
  for (int axis = 0; axis < AXES; axis++) {
    int *d = &update->dimensions[axis];
    *d = region->arrays[update->store->array].dimension_count - 1;
    while (*d >= 0 && affine_counters(&update->store->subscripts[*d].low) != bit(pivot + 1 + axis)) --*d;
    if (*d < 0) return false;
  }
  return true;
}

static bool reads_at_pivot(const MatrixUpdate *update, const Statement *statement, int pivot) {
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
    for (int axis = 0; axis < AXES && a->array == update->store->array; axis++) {
      int d = update->dimensions[axis];
      if (counter_in_place(&a->subscripts[d].low, &update->store->subscripts[d].low, pivot + 1 + axis) ==
          pivot)
        return true;
    }
  return false;
}

/* `pivot` is the depth of the pivot loop. */
static bool find_update(const Body *body, int pivot, Bits statements, MatrixUpdate *update) {
  const Region *region = body->region;
  const Statement *all = region->statements, *heaviest = &all[body_heaviest(body, statements)];
  if (heaviest->domain.depth != pivot + 1 + AXES) return false;
  Bits innermost = loop_statements(region, heaviest->loop);
  FOR_EACH_BIT (s, innermost)
    for (const Access *a = all[s].accesses; a < all[s].accesses + all[s].access_count; a++) {
      *update = (MatrixUpdate){&all[s], a};
      if (!a->writes || !access_is_exact(region, a) || !find_dimensions(region, pivot, update)) continue;
      FOR_EACH_BIT (reader, innermost)
        if (reads_at_pivot(update, &all[reader], pivot)) return true;
    }
  return false;
}

bool loop_has_pivots(const Body *body, const SourceLoop *loop, Bits statements) {
  const Region *region = body->region;
  if (loop->is_downward || bits_count(statements) > MOST_STATEMENTS || region->loop_count == 64 ||
      !find_update(body, loop->depth, statements, &(MatrixUpdate){0}))
    return false;
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &region->statements[s];
    if (statement->asserts || statement->stays_on_thread || statement->domain.depth == MAX_COUNTERS)
      return false;
  }
  return true;
}

/* A statement's instances on one side of the strip along each axis. */
typedef struct {
  Statement statement;
  int origin;
  Domain rows; /* before the cut along the columns */
  Side sides[AXES];
} Piece;

/* A copy of what one access reads, taken just before or after the first of its loops that does not move it.
 */
typedef struct {
  Statement statement;
  int origin, depth; /* of the access's statement, and of that loop */
  const Access *access;
  bool is_after;
  Side row;
  Access copy;
} Snapshot;

typedef struct {
  const Body *parent;
  const SourceLoop *loop;
  Bits statements;
  int size;
  const Body *body; /* in strips */
  int pivot;        /* the depth of the pivot loop there */
  MatrixUpdate update;
  Revision *revision;
  isl_ctx *isl;
  Piece pieces[MOST_PIECES];
  Snapshot snapshots[MOST_SNAPSHOTS];
  int piece_count, snapshot_count;
  Table loops[PHASE_COUNT]; /* each phase's copies, by the address of the original */
  Panels panels;
} Blocker;

#define FOR_EACH_PIECE(b, piece)                                                                             \
  for (Piece *piece = (b)->pieces; (piece) < (b)->pieces + (b)->piece_count; (piece)++)

static Phase phase_of(const Piece *piece) {
  if (piece->sides[ROW] == SIDE_INSIDE) return PHASE_ROWS;
  return piece->sides[COLUMN] == SIDE_INSIDE ? PHASE_COLUMNS : PHASE_REST;
}

static bool is_in_update_loop(const Blocker *b, const Statement *statement, int axis) {
  return statements_common_depth(statement, b->update.statement) > b->pivot + 1 + axis;
}

/* The counter that tells the statement's row or column; the pivot's if it has none. Any answer is safe. */
static int axis_counter(const Blocker *b, const Statement *statement, int axis) {
  int d = b->update.dimensions[axis], own = b->pivot + 1 + axis;
  if (is_in_update_loop(b, statement, axis)) return own;
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
    if (!a->writes || a->array != b->update.store->array) continue;
    int counter = counter_in_place(&a->subscripts[d].low, &b->update.store->subscripts[d].low, own);
    if (counter > b->pivot) return counter;
  }
  return b->pivot;
}

/* Narrows the domain to one side of the strip. Returns false if nothing is left. */
static bool cut(const Blocker *b, Domain *domain, int counter, Side side) {
  if (counter == b->pivot) return side == SIDE_INSIDE;
  Affine from_first = affine_counter(counter);
  from_first.counter[b->pivot - 1] = -b->size;
  Affine to_last = affine_scale(-1, &from_first);
  to_last.constant = side == SIDE_BEFORE ? -1 : b->size - 1;
  from_first.constant = side == SIDE_AFTER ? -b->size : 0;
  if (side != SIDE_BEFORE) *domain = domain_with(b->revision->arena, domain, &from_first);
  if (side != SIDE_AFTER) *domain = domain_with(b->revision->arena, domain, &to_last);
  operations_count(b->isl, b->body->region);
  return !domain_is_empty(b->isl, b->body->region, domain);
}

static bool cut_statement(Blocker *b, int origin) {
  const Statement *statement = &b->body->region->statements[origin];
  for (Side row = 0; row < SIDE_COUNT; row++) {
    Domain rows = statement->domain;
    if (!cut(b, &rows, axis_counter(b, statement, ROW), row)) continue;
    /* In the strip's own rows, a cut only helps to vectorize the update. */
    bool is_whole = row == SIDE_INSIDE && !is_in_update_loop(b, statement, COLUMN);
    for (Side column = 0; column < SIDE_COUNT; column++) {
      Piece piece = {*statement, origin, rows, {row, column}};
      piece.statement.domain = rows;
      piece.statement.interior = NULL;
      if (!cut(b, &piece.statement.domain, is_whole ? b->pivot : axis_counter(b, statement, COLUMN), column))
        continue;
      if (b->piece_count == MOST_PIECES) return false;
      statement_own_accesses(b->revision->arena, &piece.statement);
      b->pieces[b->piece_count++] = piece;
    }
  }
  return true;
}

/* Each dependence is found again between all pieces of its statements, which takes most of the step's time.
 */
static bool has_few_pairs(Blocker *b) {
  int pieces[MAX_STATEMENTS] = {0}, pairs = 0;
  FOR_EACH_PIECE(b, piece) pieces[piece->origin]++;
  const Dependences *all = &b->body->dependences;
  for (const Dependence *d = all->items; d < all->items + all->count; d++)
    pairs += pieces[d->source] * pieces[d->target];
  return pairs <= MOST_PAIRS;
}

/* Whether the dependence may lead from one piece to the other within a strip. */
static bool joins(const Blocker *b, const Dependence *d, const Piece *source, const Piece *target) {
  if (d->level < b->pivot || d->source != source->origin || d->target != target->origin) return false;
  const Region *region = b->body->region;
  operations_count(b->isl, region);
  isl_basic_map *pairs =
      isl_basic_map_intersect_domain(dependence_relation(b->isl, region, d),
                                     sets_domain(b->isl, region->parameter_count, &source->statement.domain));
  pairs = isl_basic_map_intersect_range(
      pairs, sets_domain(b->isl, region->parameter_count, &target->statement.domain));
  bool is_empty = isl_basic_map_is_empty(pairs) == isl_bool_true;
  isl_basic_map_free(pairs);
  return !is_empty;
}

static const Access *access_of(const Blocker *b, int statement, int index) {
  return &b->body->region->statements[statement].accesses[index];
}

/* Each phase has its own loops, and so its own copies of such a temporary. */
static bool is_private(const Blocker *b, int array) {
  return b->body->region->arrays[array].private_depth > b->pivot;
}

/* The stores to what a piece reads: before the read in the original order, or after it. */
typedef struct {
  Bits phases;
  bool is_in_loop; /* one comes in the same run of the loop beside which the snapshot stands */
} Stores;

static Stores stores_around(Blocker *b, const Piece *reader, const Snapshot *snapshot, bool are_later) {
  const Dependences *all = &b->body->dependences;
  Stores stores = {0};
  for (const Dependence *d = all->items; d < all->items + all->count; d++) {
    const Access *read =
        are_later ? access_of(b, d->source, d->source_access) : access_of(b, d->target, d->target_access);
    if (!accesses_alike(b->body->region, read, snapshot->access)) continue;
    FOR_EACH_PIECE(b, writer) {
      if (!joins(b, d, are_later ? reader : writer, are_later ? writer : reader)) continue;
      stores.phases |= bit(phase_of(writer));
      stores.is_in_loop |= d->level >= snapshot->depth &&
                           statements_common_depth(&reader->statement, &writer->statement) > snapshot->depth;
    }
  }
  return stores;
}

static Phase snapshot_phase(const Snapshot *snapshot) {
  return snapshot->row == SIDE_INSIDE ? PHASE_ROWS : PHASE_COLUMNS;
}

/* Finds a place where the elements have the values that the piece reads, in the old order and in the new. */
static bool place_snapshot(Blocker *b, const Piece *reader, Snapshot *snapshot) {
  const Region *region = b->body->region;
  int array = snapshot->access->array;
  Bits moving = access_counters(region, snapshot->access) | bits_below(region->arrays[array].private_depth);
  snapshot->depth = bits_first(~(moving | bits_below(b->pivot + 1)));
  if (!is_in_update_loop(b, &reader->statement, ROW) ||
      reader->statement.domain.depth > b->pivot + 1 + AXES ||
      snapshot->depth >= reader->statement.domain.depth)
    return false;
  snapshot->row = snapshot->depth == b->pivot + 1 ? SIDE_INSIDE : reader->sides[ROW];
  Stores earlier = stores_around(b, reader, snapshot, false),
         later = stores_around(b, reader, snapshot, true);
  Phase phase = snapshot_phase(snapshot);
  snapshot->is_after = earlier.is_in_loop;
  if (is_private(b, array) && (earlier.phases | later.phases) != bit(phase)) return false;
  return phase < phase_of(reader) && !(earlier.is_in_loop && later.is_in_loop) &&
         !(earlier.phases >> (phase + 1)) && !(later.phases & bits_below(phase));
}

/* A new array with a row for each pivot of a strip, or with a column. Its strides serve only the model. */
static Access new_copy(const Blocker *b, const Snapshot *snapshot) {
  const Region *region = b->body->region;
  Affine subscripts[AXES], pivot = affine_counter(b->pivot);
  pivot.counter[b->pivot - 1] = -b->size;
  int count = 0;
  if (snapshot->row != SIDE_INSIDE) subscripts[count++] = affine_counter(b->pivot + 1 + ROW);
  subscripts[count++] = pivot;
  double row_length = b->size;
  if (bits_has(access_counters(region, snapshot->access), b->pivot + 1 + COLUMN)) {
    subscripts[count] = affine_counter(b->pivot + 1 + COLUMN);
    Range range = estimate_range(&b->body->shapes[snapshot->origin], &subscripts[count++]);
    row_length = fmin(fmax(1, range.high - range.low + 1), INT32_MAX);
  }
  Access copy = {
      .reads = true, .is_certain = true, .type = snapshot->access->type, .cause = snapshot->access->cause};
  Array array = {ARRAY_MEMORY, region->arrays[snapshot->access->array].name, .is_unaliased = true,
                 .dimension_count = count, .is_temporary = true};
  for (int d = 0; d < count; d++) {
    int64_t elements = d + 1 < count ? copy_row_length((int64_t)row_length) : 1;
    array.strides[d] = (Polynomial){{{elements * copy.type->size}}, 1};
    copy.subscripts[d] = (Subscript){subscripts[d], subscripts[d], true, true};
  }
  copy.array = revision_add_array(b->revision, &array);
  return copy;
}

/* The snapshot that already does this, or else a new one; NULL if it cannot be made. */
static const Snapshot *take_snapshot(Blocker *b, const Piece *reader, Snapshot wanted) {
  const Snapshot *sibling = NULL;
  for (const Snapshot *known = b->snapshots; known < b->snapshots + b->snapshot_count; known++) {
    if (known->access != wanted.access || known->is_after != wanted.is_after) continue;
    if (known->row == wanted.row) return known;
    sibling = known;
  }
  wanted.copy = sibling ? sibling->copy : new_copy(b, &wanted);
  Statement source = b->body->region->statements[reader->origin];
  if (wanted.row != SIDE_INSIDE) source.domain = reader->rows;
  Arena *arena = b->revision->arena;
  TransferRequest request = {arena,
                             b->isl,
                             b->body->region,
                             &source,
                             wanted.access,
                             &wanted.copy,
                             statement_loop(&source, wanted.depth - 1),
                             .label = "snapshot"};
  operations_count(b->isl, b->body->region);
  if (b->snapshot_count == MOST_SNAPSHOTS || !transfer_new(&request, &wanted.statement)) return NULL;
  b->snapshots[b->snapshot_count] = wanted;
  return &b->snapshots[b->snapshot_count++];
}

/* Lets the piece read a snapshot wherever it has an access like the one with this index. */
static bool read_snapshot(Blocker *b, Piece *reader, int index) {
  const Access *first = access_of(b, reader->origin, index);
  if (reader->statement.accesses[index].array != first->array) return true;
  Snapshot wanted = {.origin = reader->origin};
  LIST(int) alike = {0};
  for (int a = index; a < reader->statement.access_count; a++) {
    const Access *access = access_of(b, reader->origin, a);
    if (!accesses_alike(b->body->region, access, first)) continue;
    if (access->writes || access->update || !type_equal(access->type, first->type) ||
        !access_may_be_copied(b->body, reader->origin, access))
      return false;
    if (access->is_certain) wanted.access = access;
    PUSH(b->revision->arena, alike, a);
  }
  if (!wanted.access || !place_snapshot(b, reader, &wanted)) return false;
  const Snapshot *snapshot = take_snapshot(b, reader, wanted);
  if (!snapshot) return false;
  Access *accesses = statement_own_accesses(b->revision->arena, &reader->statement);
  for (int k = 0; k < alike.count; k++) {
    Access *access = &accesses[alike.items[k]];
    access->array = snapshot->copy.array;
    memcpy(access->subscripts, snapshot->copy.subscripts, sizeof access->subscripts);
  }
  return true;
}

/* Every pair of instances that the phases would turn around, or part from their temporary, needs a snapshot.
 */
static bool keep_dependence(Blocker *b, const Dependence *d) {
  FOR_EACH_PIECE(b, source)
  FOR_EACH_PIECE(b, target) {
    bool is_turned = phase_of(source) > phase_of(target);
    bool is_parted = phase_of(source) < phase_of(target) && is_private(b, d->array);
    if (!(is_turned || is_parted) || !joins(b, d, source, target)) continue;
    if (!read_snapshot(b, is_turned ? source : target, is_turned ? d->source_access : d->target_access))
      return false;
  }
  return true;
}

static const SourceLoop *loop_in_phase(Blocker *b, const SourceLoop *loop, Phase phase) {
  if (loop->depth < b->pivot) return loop;
  SourceLoop *own = table_get(&b->loops[phase], (uintptr_t)loop);
  if (own) return own;
  own = COPY(b->revision->arena, SourceLoop, loop);
  own->parent = loop_in_phase(b, loop->parent, phase);
  table_put(b->revision->arena, &b->loops[phase], (uintptr_t)loop, own);
  return own;
}

static int add_to_phase(Blocker *b, Statement statement, int origin, Phase phase) {
  statement.loop = loop_in_phase(b, statement.loop, phase);
  return revision_add(b->revision, &statement, origin);
}

static bool shares_loop(const Blocker *b, const Snapshot *snapshot, int statement) {
  const Region *region = b->body->region;
  return statement >= 0 && statement < region->statement_count &&
         statements_common_depth(&region->statements[snapshot->origin], &region->statements[statement]) >
             snapshot->depth;
}

/* Those whose loop starts with this statement, or ends with it. */
static void add_snapshots(Blocker *b, int statement, Phase phase, bool is_after) {
  for (const Snapshot *snapshot = b->snapshots; snapshot < b->snapshots + b->snapshot_count; snapshot++)
    if (snapshot_phase(snapshot) == phase && snapshot->is_after == is_after &&
        shares_loop(b, snapshot, statement) && !shares_loop(b, snapshot, statement + (is_after ? 1 : -1)))
      add_to_phase(b, snapshot->statement, snapshot->origin, phase);
}

static void add_phase(Blocker *b, Phase phase) {
  FOR_EACH_BIT (s, b->statements) {
    add_snapshots(b, s, phase, false);
    FOR_EACH_PIECE(b, piece)
    if (piece->origin == s && phase_of(piece) == phase)
      b->panels.columns[piece->sides[COLUMN]] |= bit(add_to_phase(b, piece->statement, s, phase));
    add_snapshots(b, s, phase, true);
  }
}

static const Body *finish(Blocker *b) {
  const Region *region = b->body->region;
  Revision *revision = b->revision;
  for (int s = 0; s < region->statement_count; s++) {
    if (!bits_has(b->statements, s)) revision_add(revision, &region->statements[s], s);
    for (Phase phase = 0; s == bits_first(b->statements) && phase < PHASE_COUNT; phase++) add_phase(b, phase);
  }
  revision->region.loop_count = 0;
  for (int s = 0; s < revision->count; s++)
    if (!revision_list_loop(revision, revision->statements[s].loop)) return NULL;
  return revision_finish(revision) ? revision->body : NULL;
}

static bool plan_phases(Blocker *b) {
  FOR_EACH_BIT (s, b->statements)
    if (!cut_statement(b, s)) return false;
  if (!has_few_pairs(b)) return false;
  const Dependences *all = &b->body->dependences;
  for (int i = 0; i < all->count; i++)
    if (dependence_within(&all->items[i], b->statements) && !keep_dependence(b, &all->items[i])) return false;
  return b->piece_count > bits_count(b->statements);
}

static const void *make_panels(Arena *arena, void *context) {
  Blocker *b = context;
  Pipeline one_stage = {{{b->loop, b->statements}}, 1, b->statements};
  b->body = body_in_strips(b->parent, &one_stage, b->size);
  if (!b->body || !find_update(b->body, b->pivot, b->statements, &b->update)) return NULL;
  b->revision = revision_new(arena, b->body);
  b->isl = sets_context_new(OPERATIONS);
  bool is_planned = plan_phases(b);
  operations_count_and_free(b->isl, b->body->region);
  b->panels.body = is_planned ? finish(b) : NULL;
  return b->panels.body ? COPY(arena, Panels, &b->panels) : NULL;
}

const Panels *panels_of(const Body *body, const SourceLoop *loop, Bits statements, int size) {
  uint64_t key = hash_mix(hash_mix(hash_string("panels"), statements), (uint64_t)loop->depth);
  return body_cached(body, hash_mix(key, (uint64_t)size), make_panels,
                     &(Blocker){body, loop, statements, size, .pivot = loop->depth + 1});
}
