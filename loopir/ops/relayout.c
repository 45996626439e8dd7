/* Relayout (data layout transformation): let the region work on a copy of an array, laid out to suit this
   loop. The copy is transposed, sheared, or has one array for each field of a struct, and emit/ pads its
   rows. Filling it and writing it back are statements like any other, which later steps may tile, fuse and
   thread. */
#include "ast/node.h"
#include "loopir/analysis/intermediates.h"
#include "loopir/analysis/revision.h"
#include "loopir/analysis/storage.h"
#include "loopir/analysis/transfers.h"
#include "loopir/ops/step.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  OPERATIONS = 1000000,
  MOST_CHOICES = 4,
  MOST_FIELDS = 8,
  MOST_TRANSFERS = 12,
  CROWDED_STRIDE = 1024,
  MOST_SHEAR = 4
};

/* An array, and its dimension that is to be the copy's last. */
typedef struct {
  const Body *body;
  int array, along;
  bool by_fields;             /* its last subscripts are all constant */
  int shears[MAX_DIMENSIONS]; /* how far a skewed loop moves each other subscript, for each step along */
} Choice;

#define FOR_EACH_USE(region, index, statement, access)                                                       \
  for (const Statement *statement = (region)->statements;                                                    \
       (statement) < (region)->statements + (region)->statement_count; (statement)++)                        \
    for (const Access *access = (statement)->accesses;                                                       \
         (access) < (statement)->accesses + (statement)->access_count; (access)++)                           \
      if ((access)->array == (index))

static bool has_fields(const Region *region, int array) {
  FOR_EACH_USE (region, array, statement, access)
    if (!affine_is_constant(&access->subscripts[region->arrays[array].dimension_count - 1].low)) return false;
  return true;
}

/* The copies evaluate each access early, and never under a condition. */
static bool may_copy(const Body *body, int array) {
  const Region *region = body->region;
  FOR_EACH_USE (region, array, statement, access) {
    if (!access->is_certain || !access_may_be_copied(body, (int)(statement - region->statements), access))
      return false;
  }
  for (int s = 0; s < region->statement_count; s++)
    if (region->statements[s].asserts) return false;
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].kind == ARRAY_ANYWHERE || region->directive)
      return !array_is_written(region, array);
  return true;
}

static int64_t slope_along(const Affine *a, const Affine *direction) {
  int64_t slope = 0;
  for (int c = 0; c < MAX_COUNTERS; c++) slope += (int64_t)a->counter[c] * direction->counter[c];
  return slope;
}

/* How far one iteration of the loop moves each counter, where later ones are skewed against its own. */
static Affine direction_of(const Nest *nest, const Tree *loop, int statement) {
  Bits moved = affine_counters(tree_row(loop, statement));
  Affine direction = moved ? affine_counter(bits_last(moved)) : (Affine){0};
  for (int c = moved ? bits_last(moved) + 1 : MAX_COUNTERS; c < MAX_COUNTERS; c++)
    for (const Tree *other = nest->root; !tree_is_statement(other);
         other = other->children[tree_child_with(other, statement)]) {
      const Affine *row = tree_is_loop(other) && !other->tile ? tree_row(other, statement) : NULL;
      if (row && affine_counters(row) >> c == 1 && abs(row->counter[c]) == 1 && !direction.counter[c])
        direction.counter[c] = (int32_t)(-row->counter[c] * slope_along(row, &direction));
    }
  return direction;
}

/* Whether the loop walks along a diagonal of the array. Each diagonal then becomes a row. */
static bool choose_shear(const Array *array, const Access *access, const Affine *direction, Choice *choice) {
  int64_t slopes[MAX_DIMENSIONS];
  Bits moved = 0;
  for (int d = 0; d < array->dimension_count; d++) {
    slopes[d] = slope_along(&access->subscripts[d].low, direction);
    if (llabs(slopes[d]) > MOST_SHEAR) return false;
    moved |= (Bits)(slopes[d] != 0) << d;
  }
  if (bits_count(affine_counters(direction)) < 2 || bits_count(moved) < 2 ||
      llabs(slopes[bits_first(moved)]) != 1)
    return false;
  choice->along = bits_first(moved);
  FOR_EACH_BIT (d, moved & ~bit(choice->along)) choice->shears[d] = (int)(slopes[d] * slopes[choice->along]);
  return true;
}

/* Only an array that some loop reuses can repay its copy. */
static bool choose(const Nest *nest, const Tree *loop, int index, const Access *access, Choice *choice) {
  const Body *body = nest->body;
  const Statement *statement = &body->region->statements[index];
  Bits moved = affine_counters(tree_row(loop, index));
  const Array *array = &body->region->arrays[access->array];
  int last = array->dimension_count - 1, along = last;
  if (array->is_temporary || array->rows || last < 1 ||
      bits_count(access_counters(body->region, access)) == statement->domain.depth)
    return false;
  while (along >= 0 && !(affine_counters(&access->subscripts[along].low) & moved)) along--;
  if (along < 0) return false;
  bool is_crowded = fmod(polynomial_value(&array->strides[last - 1], body->estimates), CROWDED_STRIDE) == 0;
  *choice = (Choice){body, access->array, along, has_fields(body->region, access->array)};
  Affine direction = direction_of(nest, loop, index);
  if (!choose_shear(array, access, &direction, choice) && along == last && !is_crowded) return false;
  return may_copy(body, access->array);
}

static int list_choices(const State *state, Choice choices[MOST_CHOICES]) {
  if (!state->cursor.depth || state_loop(state)->tile) return 0;
  const Tree *loop = state_loop(state);
  int count = 0;
  FOR_EACH_BIT (s, loop->statements) {
    const Statement *statement = &nest_region(state->nest)->statements[s];
    for (int a = 0; a < statement->access_count && count < MOST_CHOICES; a++) {
      bool is_listed = false;
      for (int c = 0; c < count; c++) is_listed |= choices[c].array == statement->accesses[a].array;
      count += !is_listed && choose(state->nest, loop, s, &statement->accesses[a], &choices[count]);
    }
  }
  return count;
}

typedef struct {
  Statement statement;
  int origin;
  bool is_back;
  isl_basic_set *elements;
} Transfer;

typedef struct {
  const Choice *choice;
  const Region *region;
  Revision *revision;
  isl_ctx *isl;
  const Access *fields[MOST_FIELDS]; /* one access to each */
  int field_count, first_copy;
  int order[MAX_DIMENSIONS], dimension_count; /* the array's dimensions, as the copies have them */
  Transfer transfers[MOST_TRANSFERS];
  int transfer_count;
} Copier;

static int64_t field_start(const Copier *c, const Access *access) {
  return c->choice->by_fields ? access->subscripts[c->dimension_count].low.constant : 0;
}

static int64_t field_end(const Copier *c, const Access *access) {
  return c->choice->by_fields ? access->subscripts[c->dimension_count].high.constant : 0;
}

/* Returns -1 where fields overlap, or one has two types. */
static int field_of(Copier *c, const Access *access) {
  for (int f = 0; f < c->field_count; f++) {
    const Access *known = c->fields[f];
    if (field_start(c, known) > field_end(c, access) || field_start(c, access) > field_end(c, known))
      continue;
    return field_start(c, known) == field_start(c, access) && type_equal(known->type, access->type) ? f : -1;
  }
  for (int d = 0; d < c->dimension_count; d++)
    if (!subscript_is_exact(&access->subscripts[d])) return -1;
  if (c->field_count == MOST_FIELDS) return -1;
  c->fields[c->field_count] = access;
  return c->field_count++;
}

/* The access's subscript in dimension `d` of a copy. */
static Affine copy_subscript(const Copier *c, const Access *access, int d) {
  int own = c->order[d];
  return affine_add(&access->subscripts[own].low, -c->choice->shears[own],
                    &access->subscripts[c->choice->along].low);
}

/* Its strides serve only the model. */
static void add_copy(Copier *c, const Access *field) {
  const Array *array = &c->region->arrays[c->choice->array];
  Array copy = {ARRAY_MEMORY, array->name, .is_unaliased = true, .dimension_count = c->dimension_count,
                .is_temporary = true};
  double stride = (double)field->type->size;
  for (int d = c->dimension_count - 1; d >= 0; d--) {
    copy.strides[d] = (Polynomial){{{(int64_t)fmin(stride, 1e15)}}, 1};
    double extent = 1;
    FOR_EACH_USE (c->region, c->choice->array, statement, access) {
      Affine subscript = copy_subscript(c, access, d);
      Range range = estimate_range(&c->choice->body->shapes[statement - c->region->statements], &subscript);
      extent = fmax(extent, range.high - range.low + 1);
    }
    stride *= d == c->dimension_count - 1 ? (double)copy_row_length((int64_t)fmin(extent, 1e15)) : extent;
  }
  revision_add_array(c->revision, &copy);
}

static Access redirected(Copier *c, const Access *access) {
  Access moved = *access;
  moved.array = c->first_copy + field_of(c, access);
  moved.update = UPDATE_NONE;
  moved.is_float_update = false;
  memset(moved.subscripts, 0, sizeof moved.subscripts);
  for (int d = 0; d < c->dimension_count; d++) {
    Affine subscript = copy_subscript(c, access, d);
    moved.subscripts[d] = (Subscript){subscript, subscript, true, true};
  }
  return moved;
}

/* Narrows the source to about those instances that touch `missing`, which it takes: in a stencil, to a
 * border. */
static void narrow_source(const Copier *c, Statement *source, const Access *access, isl_set *missing) {
  isl_map *touched = isl_map_from_basic_map(sets_access(c->isl, c->region, source, access));
  isl_set *instances = isl_map_domain(isl_map_intersect_range(touched, missing));
  Domain narrowed = source->domain;
  if (sets_add_constraints(c->revision->arena,
                           isl_set_simple_hull(isl_set_coalesce(isl_set_remove_divs(instances))), &narrowed))
    source->domain = narrowed;
}

static bool add_transfer(Copier *c, const Statement *whole, const Access *access, bool is_back) {
  Arena *arena = c->revision->arena;
  Access copy = redirected(c, access);
  isl_basic_set *elements = isl_basic_map_range(sets_access(c->isl, c->region, whole, access));
  isl_set *missing = isl_set_from_basic_set(isl_basic_set_copy(elements));
  bool is_first = true;
  for (const Transfer *known = c->transfers; known < c->transfers + c->transfer_count; known++) {
    if (known->is_back != is_back) continue;
    missing = isl_set_subtract(missing, isl_set_from_basic_set(isl_basic_set_copy(known->elements)));
    is_first = false;
  }
  bool is_covered = isl_set_is_empty(missing) == isl_bool_true;
  Statement source = *whole;
  if (!is_first && !is_covered) narrow_source(c, &source, access, isl_set_copy(missing));
  isl_set_free(missing);
  if (is_covered || c->transfer_count == MOST_TRANSFERS) {
    isl_basic_set_free(elements);
    return is_covered;
  }
  Transfer *transfer = &c->transfers[c->transfer_count++];
  *transfer = (Transfer){{0}, (int)(whole - c->region->statements), is_back, elements};
  TransferRequest request = {
      arena,  c->isl, c->region,          &source,
      access, &copy,  .is_back = is_back, .label = arena_format(arena, "copy_%d", c->choice->along)};
  return transfer_new(&request, &transfer->statement) &&
         revision_list_loop(c->revision, transfer->statement.loop);
}

/* Whether some instance reads an element that the region has not yet written. */
static bool reads_old_values(const Copier *c, const Statement *statement, const Access *access) {
  return access->reads &&
         !read_is_fed(c->isl, c->choice->body, (int)(statement - c->region->statements), access, 0);
}

/* In how many subscripts the access differs from the array's first store. A stencil's centre is copied first,
   so that its other points add only edges and corners. */
static int distance_from_store(const Copier *c, const Access *access) {
  FOR_EACH_USE (c->region, access->array, statement, store) {
    if (!store->writes) continue;
    int distance = 0;
    for (int d = 0; d < c->dimension_count; d++)
      distance += !affine_equal(&store->subscripts[d].low, &access->subscripts[d].low);
    return distance;
  }
  return 0;
}

static bool plan_copies(Copier *c) {
  const Choice *choice = c->choice;
  c->dimension_count = c->region->arrays[choice->array].dimension_count - choice->by_fields;
  for (int d = 0; d < c->dimension_count; d++)
    c->order[d] = d == c->dimension_count - 1 ? choice->along : d + (d >= choice->along);
  FOR_EACH_USE (c->region, choice->array, statement, access)
    if (field_of(c, access) < 0) return false;
  c->first_copy = c->region->array_count;
  for (int f = 0; f < c->field_count; f++) add_copy(c, c->fields[f]);
  for (int distance = 0; distance <= c->dimension_count; distance++)
    FOR_EACH_USE (c->region, choice->array, statement, access) {
      if (distance_from_store(c, access) != distance) continue;
      if ((reads_old_values(c, statement, access) && !add_transfer(c, statement, access, false)) ||
          (access->writes && !add_transfer(c, statement, access, true)))
        return false;
    }
  return true;
}

static void add_transfers(Copier *c, bool is_back) {
  for (const Transfer *transfer = c->transfers; transfer < c->transfers + c->transfer_count; transfer++)
    if (transfer->is_back == is_back) revision_add(c->revision, &transfer->statement, transfer->origin);
}

typedef struct {
  const Revision *revision;
  int first_old; /* the statements before it fill the copies */
} Relaid;

static const void *work_on_copy(Arena *arena, void *context) {
  const Choice *choice = context;
  Copier c = {choice, choice->body->region, revision_new(arena, choice->body), sets_context_new(OPERATIONS)};
  bool is_planned = plan_copies(&c);
  for (int t = 0; t < c.transfer_count; t++) isl_basic_set_free(c.transfers[t].elements);
  isl_ctx_free(c.isl);
  if (!is_planned) return NULL;
  add_transfers(&c, false);
  Relaid relaid = {.first_old = c.revision->count};
  for (int s = 0; s < c.region->statement_count; s++) {
    Statement statement = c.region->statements[s];
    if (bits_has(array_users(c.region, choice->array), s)) {
      Access *accesses = COPY_ARRAY(arena, Access, statement.accesses, statement.access_count);
      for (Access *access = accesses; access < accesses + statement.access_count; access++)
        if (access->array == choice->array) *access = redirected(&c, access);
      statement.accesses = accesses;
      statement.interior = NULL;
    }
    revision_add(c.revision, &statement, s);
  }
  add_transfers(&c, true);
  relaid.revision = revision_finish(c.revision);
  return relaid.revision ? COPY(arena, Relaid, &relaid) : NULL;
}

static const Tree *transfer_loops(Arena *arena, const Region *region, int statement) {
  const Tree *tree = tree_statement(arena, statement);
  for (int k = region->statements[statement].domain.depth - 1; k >= 0; k--) {
    Affine row = affine_counter(k);
    Rows rows;
    rows.of[statement] = COPY(arena, Affine, &row);
    Forest inside = forest_of(tree);
    tree = tree_new(arena, &(Tree){0}, &rows, &inside);
  }
  return tree;
}

static bool relay(Attempt *attempt, State *state, Choice choice) {
  const Nest *nest = state->nest;
  uint64_t key = hash_mix(hash_mix(hash_string("relayout"), (uint64_t)choice.array), (uint64_t)choice.along);
  key = hash_bytes(key, choice.shears, sizeof choice.shears);
  const Relaid *relaid = body_cached(nest->body, key, work_on_copy, &choice);
  if (!relaid) return false;
  const Revision *revision = relaid->revision;
  int first = relaid->first_old, end = first + nest_region(nest)->statement_count, origins[MAX_STATEMENTS];
  for (int s = 0; s < end; s++) origins[s] = s < first ? MAX_STATEMENTS - 1 : s - first;
  Forest children = {0};
  for (int s = 0; s < first; s++) forest_add(&children, transfer_loops(attempt->arena, &revision->region, s));
  forest_add_children(&children, tree_renumber(attempt->arena, nest->root, origins, end));
  for (int s = end; s < revision->count; s++)
    forest_add(&children, transfer_loops(attempt->arena, &revision->region, s));
  const Tree *root = tree_new(attempt->arena, &(Tree){0}, NULL, &children);
  if (!step_accept(attempt, state, nest_new(attempt->arena, revision->body, root, nest->expanded << first),
                   root->statements))
    return false;
  state->cursor.child[0] += (uint8_t)first;
  return true;
}

static bool has_choices(const State *state) { return list_choices(state, (Choice[MOST_CHOICES]){0}) > 0; }

static bool passes_values(State state) {
  const Dependences *all = &state.nest->body->dependences;
  for (int i = 0; i < all->count; i++)
    if (all->items[i].is_flow && state_carries(&state, &all->items[i])) return true;
  return false;
}

static State inner_loop(State state) { return (State){state.nest, cursor_child(state.cursor, 0)}; }

/* Two innermost loops that both pass values on, inside one that repeats them. */
static bool is_repeated_recurrence(const State *state) {
  const Tree *loop = state_loop(state), *child = tree_only_loop(loop);
  return state->cursor.depth > 1 && child && tree_height(loop) == 2 && tree_stride(loop) == 1 &&
         !tree_has_tiles(state->nest->root->children[state->cursor.child[0]]) && passes_values(*state) &&
         passes_values(inner_loop(*state));
}

static bool may_relayout(const State *state) { return has_choices(state) || is_repeated_recurrence(state); }

static bool relay_choices(Attempt *attempt, State *state) {
  Choice choices[MOST_CHOICES];
  int count = list_choices(state, choices), wanted = attempt_argument(attempt, 0, 0);
  if (!count || wanted > count)
    return step_refuse(attempt, state,
                       "the loop strides through no such array that is reused and can be copied");
  Attempt quiet = *attempt;
  quiet.why = NULL;
  bool is_done = false;
  for (int k = wanted ? wanted - 1 : 0; k < (wanted ? wanted : count); k++) {
    choices[k].body = state->nest->body;
    is_done |= relay(&quiet, state, choices[k]);
  }
  return is_done || step_refuse(attempt, state, "the elements that the region uses cannot be copied apart");
}

/* Skews and swaps the loops until the inner one runs along a wavefront, and lays the arrays out for that. */
static bool relay_wavefronts(const Attempt *attempt, State *state) {
  if (!attempt_allows(attempt, &OPERATOR_SKEW) || !attempt_allows(attempt, &OPERATOR_INTERCHANGE))
    return false;
  Attempt quiet = *attempt;
  quiet.why = NULL;
  for (int factor = 1; factor <= MOST_SHEAR; factor++) {
    State turned = *state;
    quiet.arguments = (Arguments){1, {factor}};
    if (!OPERATOR_SKEW.apply(&quiet, &turned)) return false;
    quiet.arguments.count = 0;
    if (!OPERATOR_INTERCHANGE.apply(&quiet, &turned) || passes_values(turned = inner_loop(turned))) continue;
    if (!relay_choices(&quiet, &turned)) return false;
    *state = (State){turned.nest, cursor_parent(turned.cursor)};
    return true;
  }
  return false;
}

static bool relayout(Attempt *attempt, State *state) {
  bool turns = !attempt->arguments.count && is_repeated_recurrence(state);
  return (turns && relay_wavefronts(attempt, state)) || relay_choices(attempt, state);
}

static void relayout_limits(const State *state, int *count, int *greatest) {
  *greatest = list_choices(state, (Choice[MOST_CHOICES]){0});
  *count = *greatest > 1;
}

const Operator OPERATOR_RELAYOUT = {"Relayout",
                                    "work on copies of the arrays that this loop strides through, or of the "
                                    "k-th: transposed, sheared, split into fields "
                                    "and padded",
                                    .max_arguments = 1,
                                    .least = 1,
                                    .greatest = MOST_CHOICES,
                                    .changes_body = true,
                                    .apply = relayout,
                                    .may_apply = may_relayout,
                                    .limits = relayout_limits};
