/* Declaring temporaries where the new order lets them live, with as many copies as it needs. */
#include "ast/node.h"
#include "ast/print.h"
#include "emit/loops/emitter.h"
#include "loopir/analysis/folding.h"
#include "loopir/scratch.h"
#include "loopir/tree.h"

#include <string.h>

const Temporary *temporary_of(const Emitter *e, int statement, int array) {
  int lifetime = body_lifetime(e->flat->body, statement, array);
  return lifetime < 0 ? NULL : &e->temporaries[lifetime];
}

/* All the values that the temporary's accesses give to one dimension of sets_access. */
static isl_set *dimension_values(Emitter *e, const Lifetime *lifetime, int dimension) {
  isl_set *values = isl_set_empty(sets_space(e->isl, e->region->parameter_count, 1));
  FOR_EACH_BIT (s, lifetime->users) {
    const Statement *statement = &e->region->statements[s];
    for (int a = 0; a < statement->access_count; a++) {
      if (statement->accesses[a].array != lifetime->array) continue;
      isl_basic_set *places =
          isl_basic_map_range(sets_access(e->isl, e->region, statement, &statement->accesses[a]));
      int after = isl_basic_set_dim(places, isl_dim_set) - dimension - 1;
      places = isl_basic_set_project_out(places, isl_dim_set, (unsigned)dimension + 1, (unsigned)after);
      values = isl_set_union(values, isl_set_from_basic_set(isl_basic_set_project_out(places, isl_dim_set, 0,
                                                                                      (unsigned)dimension)));
    }
  }
  return kept(e, values);
}

/* How fast the heaviest user runs through a counter: lanes first, then the loops from the innermost out. */
static int counter_pace(const Emitter *e, int user, int counter) {
  int pace = 0;
  FOR_EACH_BIT (d, e->bases[user].pivots) {
    if (!e->bases[user].steps[d][counter]) continue;
    if (e->plan->lanes[user].statements && e->plan->lanes[user].depth == d) return MAX_NEST_DEPTH;
    pace = d;
  }
  return pace;
}

static const Access *first_access(const Emitter *e, const Lifetime *lifetime) {
  const Access *access = e->region->statements[bits_first(lifetime->users)].accesses;
  while (access->array != lifetime->array) access++;
  return access;
}

static bool is_indexed_by_element(const Array *array) {
  return !array->variable || array->variable->type->kind == TYPE_ARRAY;
}

static void add_dimension(Emitter *e, Buffer *buffer, Extent *outside, isl_set *values) {
  outside[buffer->dimension_count] = extent_of(e, values, true);
  buffer->dimensions[buffer->dimension_count++] = extent_of(e, values, false);
}

static void add_fixed_dimension(Buffer *buffer, Extent *outside, int length) {
  outside[buffer->dimension_count] = (Extent){.extent = sum_constant(length)};
  buffer->dimensions[buffer->dimension_count] = outside[buffer->dimension_count];
  buffer->dimension_count++;
}

static bool has_one_element_type(const Emitter *e, const Lifetime *lifetime, const Type *type) {
  FOR_EACH_BIT (s, lifetime->users)
    for (int a = 0; a < e->region->statements[s].access_count; a++) {
      const Access *access = &e->region->statements[s].accesses[a];
      if (access->array == lifetime->array && !type_equal(access->type, type)) return false;
    }
  return true;
}

/* OpenMP gives each lane its own copy of what is declared inside the loop, but not of a slice of the heap. */
static void forbid_shared_lanes(Emitter *e, const Temporary *temporary) {
  int home = temporary->housing.home;
  if (temporary->buffer->stack_elements || home < 0) return;
  FOR_EACH_BIT (s, temporary->lifetime->users) {
    const LanePlan *lanes = &e->plan->lanes[s];
    if (lanes->statements && lanes->depth <= e->flat->loops[home].depth &&
        (temporary->housing.is_local || !flat_tree(e->flat, s, lanes->depth)->jam))
      e->laneless |= lanes->statements;
  }
}

/* Whether a part of the type would follow a variable's name, as in `double (*p)[4]`. */
static bool has_declarator_suffix(const Type *type) {
  while (type->kind == TYPE_POINTER) type = type->element;
  return type->kind == TYPE_ARRAY || type->kind == TYPE_OTHER;
}

/* As copy_row_length does. */
static void pad_row(Emitter *e, Extent *row) {
  if (!row->extent.count) {
    row->extent = sum_constant(copy_row_length(row->extent.constant));
    return;
  }
  Sum pairs = sum_divide(e->arena, ATOM_FLOOR, sum_offset(row->extent, COPY_ROW_UNIT - 1),
                         2 * (int64_t)COPY_ROW_UNIT);
  row->extent = sum_offset(sum_scale(e->arena, 2 * (int64_t)COPY_ROW_UNIT, pairs), COPY_ROW_UNIT);
}

/* The dimension of the copies that vector lanes run along, which goes after those of the elements; else the
   last of all. */
static int contiguous_dimension(const Emitter *e, const Temporary *temporary) {
  int copies = bits_count(temporary->housing.open);
  int user = body_heaviest(e->flat->body, temporary->lifetime->users);
  bool has_lanes = copies && !array_is_copy(&e->region->arrays[temporary->lifetime->array]) &&
                   counter_pace(e, user, temporary->counters[copies - 1]) == MAX_NEST_DEPTH;
  return (has_lanes ? copies : temporary->buffer->dimension_count) - 1;
}

static void move_to_end(Extent *extents, int count, int from) {
  Extent moved = extents[from];
  for (int d = from; d + 1 < count; d++) extents[d] = extents[d + 1];
  extents[count - 1] = moved;
}

static void prepare_buffer(Emitter *e, Temporary *temporary) {
  const Lifetime *lifetime = temporary->lifetime;
  const Array *array = &e->region->arrays[lifetime->array];
  const Access *access = first_access(e, lifetime);
  const Type *element = is_indexed_by_element(array) ? access->type : array->variable->type;
  bool is_number = element->kind == TYPE_INTEGER || element->kind == TYPE_FLOAT;
  Buffer *buffer = temporary->buffer = NEW(e->arena, Buffer);
  buffer->name = temporary->name;
  buffer->element = element;
  buffer->element_type = is_number ? element->canonical : type_declare(e->arena, element, "");
  if (!buffer->element_type || has_declarator_suffix(element) ||
      (is_indexed_by_element(array) && !has_one_element_type(e, lifetime, element))) {
    emitter_fail(e, "a temporary's type cannot be written for its copies");
    return;
  }
  Extent outside[COUNT_OF(buffer->dimensions)];
  int user = body_heaviest(e->flat->body, lifetime->users);
  for (Bits rest = temporary->housing.open; rest;) {
    int slowest = bits_first(rest);
    FOR_EACH_BIT (c, rest)
      if (counter_pace(e, user, c) < counter_pace(e, user, slowest)) slowest = c;
    rest &= ~bit(slowest);
    temporary->counters[buffer->dimension_count] = slowest;
    int window = temporary->housing.windows[slowest];
    if (window < 0)
      add_dimension(e, buffer, outside, dimension_values(e, lifetime, slowest));
    else
      add_fixed_dimension(buffer, outside, tree_stride(e->flat->loops[window].tree));
  }
  for (int d = 0; is_indexed_by_element(array) && d < array->dimension_count; d++) {
    int length = fold_of(e->flat, lifetime, &temporary->housing, d).length;
    if (length)
      add_fixed_dimension(buffer, outside, length);
    else
      add_dimension(e, buffer, outside, dimension_values(e, lifetime, array->private_depth + d));
  }
  if (buffer->dimension_count > 1) {
    move_to_end(outside, buffer->dimension_count, contiguous_dimension(e, temporary));
    move_to_end(buffer->dimensions, buffer->dimension_count, contiguous_dimension(e, temporary));
  }
  if (array_is_copy(array) && buffer->dimension_count > 1) {
    pad_row(e, &outside[buffer->dimension_count - 1]);
    pad_row(e, &buffer->dimensions[buffer->dimension_count - 1]);
  }
  buffer_place(e, buffer, outside, temporary->housing.home, true);
  forbid_shared_lanes(e, temporary);
}

/* A type that is no number may have macros in it, or no name at all. */
static const char *stand_in_element(Emitter *e, const Array *array) {
  const Type *element = array->variable->type->element;
  if (element->kind == TYPE_INTEGER || element->kind == TYPE_FLOAT) return element->canonical;
  if (element->kind == TYPE_RECORD && type_declare(e->arena, element, ""))
    return type_declare(e->arena, element, "");
  const char *base = node_print_operand(e->arena, e->region->unit, array->base.expression);
  return base ? arena_format(e->arena, "__typeof__(*%s)", base) : NULL;
}

static void prepare_stand_in(Emitter *e, Temporary *temporary) {
  const Array *array = &e->region->arrays[temporary->lifetime->array];
  Buffer *buffer = temporary->buffer = NEW(e->arena, Buffer);
  *buffer = (Buffer){temporary->name, stand_in_element(e, array), array->variable->type->element};
  if (!buffer->element_type || temporary->housing.open) {
    emitter_fail(e, "a scratch array cannot be given a private copy");
    return;
  }
  isl_set *places = isl_set_empty(sets_space(e->isl, e->region->parameter_count, 1));
  for (int n = 0; n < array->scratch->length_count; n++) {
    Affine first = affine_counter(0), below = affine_add(&array->scratch->lengths[n], -1, &first);
    below.constant--;
    Domain range = {1, (Affine[]){first, below}, 2};
    places = isl_set_union(places,
                           isl_set_from_basic_set(sets_domain(e->isl, e->region->parameter_count, &range)));
  }
  Extent outside;
  add_dimension(e, buffer, &outside, kept(e, places));
  /* The size of a row may follow a macro. */
  buffer_place(e, buffer, &outside, temporary->housing.home, buffer->element->kind != TYPE_ARRAY);
  forbid_shared_lanes(e, temporary);
}

/* A plain variable keeps its name, unless another lifetime of it has that. */
static const char *choose_name(Emitter *e, int index, bool is_buffer) {
  const Lifetime *lifetimes = e->flat->body->lifetimes.items;
  const Array *array = &e->region->arrays[lifetimes[index].array];
  bool is_part = array->is_intermediate || (array->private_depth && array_is_made_up(array));
  if (array_is_copy(array) || is_part)
    return names_fresh(e->code->names,
                       arena_format(e->arena, "%s_%s", array_stem(e, lifetimes[index].array, "operand"),
                                    is_part ? "part" : "copy"));
  if (is_buffer)
    return names_fresh(e->code->names, array->variable
                                           ? arena_format(e->arena, "%s_copies", array->variable->name)
                                           : "scratch");
  for (int i = 0; i < index; i++)
    if (lifetimes[i].array == lifetimes[index].array)
      return names_fresh(e->code->names, array->variable->name);
  return own_name(e, array->variable);
}

void temporaries_prepare(Emitter *e) {
  const Body *body = e->flat->body;
  e->temporaries = NEW_ARRAY(e->arena, Temporary, body->lifetimes.count);
  for (int i = 0; i < body->lifetimes.count && !e->has_failed; i++) {
    Temporary *temporary = &e->temporaries[i];
    const Lifetime *lifetime = temporary->lifetime = &body->lifetimes.items[i];
    const Array *array = &e->region->arrays[lifetime->array];
    temporary->housing = storage_of(e->flat, lifetime);
    if (array->is_stand_in) {
      temporary->name = choose_name(e, i, false);
      prepare_stand_in(e, temporary);
      continue;
    }
    /* An array's declared length may come from a macro, so it too is sized from its accesses where it can be.
     */
    bool is_buffer = temporary->housing.open ||
                     (is_indexed_by_element(array) && lifetime_can_expand(e->region, lifetime) &&
                      has_one_element_type(e, lifetime, first_access(e, lifetime)->type));
    if (!is_buffer && !array->variable) emitter_fail(e, "a scratch array cannot be given a private copy");
    if (e->has_failed) return;
    temporary->name = choose_name(e, i, is_buffer);
    if (is_buffer)
      prepare_buffer(e, temporary);
    else
      e->result->stack_bytes += array->variable->type->size;
  }
}

/* Every element's address needs them. */
static void name_lengths(Emitter *e, Buffer *buffer) {
  for (int d = 1; d < buffer->dimension_count; d++) {
    Sum *length = &buffer->dimensions[d].extent;
    if (!length->count || sum_variable(*length, 1)) continue;
    const char *kind = d == buffer->dimension_count - 1 ? "row" : "rows";
    const char *name = names_fresh(e->code->names, arena_format(e->arena, "%s_%s", buffer->name, kind));
    *length = sum_value(e->arena, put_constant(e, name, sum_node(e, *length)), sum_magnitude(*length));
  }
}

static void declare(Emitter *e, const Temporary *temporary) {
  if (temporary->buffer) {
    buffer_declare(e, temporary->buffer);
    if (temporary->housing.home < 0) name_lengths(e, temporary->buffer);
    return;
  }
  const Var *variable = e->region->arrays[temporary->lifetime->array].variable;
  const char *declaration = var_declare(e->arena, variable, temporary->name);
  if (!declaration)
    emitter_fail(e, "a temporary's type cannot be written again");
  else
    put(e, build_declaration(e->arena, temporary_node(e, temporary, 0, NULL), declaration, NULL));
}

void declare_local(Emitter *e, Bits statements) {
  for (int i = 0; i < e->flat->body->lifetimes.count; i++)
    if (e->temporaries[i].housing.is_local && (e->temporaries[i].lifetime->users & statements))
      declare(e, &e->temporaries[i]);
}

bool houses_any(const Emitter *e, int home) {
  for (int i = 0; i < e->flat->body->lifetimes.count; i++)
    if (!e->temporaries[i].housing.is_local && e->temporaries[i].housing.home == home) return true;
  return false;
}

void declare_housed(Emitter *e, int home) {
  for (int i = 0; i < e->flat->body->lifetimes.count; i++)
    if (!e->temporaries[i].housing.is_local && e->temporaries[i].housing.home == home)
      declare(e, &e->temporaries[i]);
}

static Sum folded_subscript(Emitter *e, const Fold *fold, int statement, const Affine *subscript) {
  if (!fold->length) return affine_sum(e, statement, subscript);
  if (fold->length == 1) return sum_constant(0);
  const Tree *loop = e->flat->loops[fold->loop].tree;
  Sum offset = sum_constant(fold_offset(e->flat, fold, statement, subscript));
  Sum place = sum_add(e->arena, affine_sum(e, statement, tree_row(loop, statement)), 1, offset);
  if (fold->slides)
    return sum_value(
        e->arena, build_binary(e->arena, OP_AND, sum_node(e, place), build_int(e->arena, fold->length - 1)),
        (Magnitude){0, fold->length});
  if (tree_stride(loop) == 1) return offset;
  return sum_add(e->arena, place, -tree_stride(loop),
                 e->values[axes_find(&e->axes[statement], AXIS_LOOP, fold->loop)]);
}

const Node *temporary_node(Emitter *e, const Temporary *temporary, int statement, const Access *access) {
  const Buffer *buffer = temporary->buffer;
  const Array *array = &e->region->arrays[temporary->lifetime->array];
  if (!buffer || array->is_stand_in) return build_name(e->arena, array->variable->type, temporary->name);
  if (!access && is_indexed_by_element(array)) {
    emitter_fail(e, "a scratch array is used other than through its elements");
    return build_int(e->arena, 0);
  }
  Sum subscripts[COUNT_OF(buffer->dimensions)];
  int copies = bits_count(temporary->housing.open);
  for (int d = 0; d < copies; d++) {
    int window = temporary->housing.windows[temporary->counters[d]];
    Affine counter = affine_counter(temporary->counters[d]);
    const Tree *loop = window < 0 ? NULL : e->flat->loops[window].tree;
    subscripts[d] = affine_sum(e, statement, loop ? tree_row(loop, statement) : &counter);
    if (loop)
      subscripts[d] = sum_add(e->arena, subscripts[d], -tree_stride(loop),
                              e->values[axes_find(&e->axes[statement], AXIS_LOOP, window)]);
  }
  for (int d = copies; access && d < buffer->dimension_count; d++) {
    Fold fold = fold_of(e->flat, temporary->lifetime, &temporary->housing, d - copies);
    subscripts[d] = folded_subscript(e, &fold, statement, &access->subscripts[d - copies].low);
  }
  for (int d = contiguous_dimension(e, temporary); d >= 0 && d + 1 < buffer->dimension_count; d++) {
    Sum lane = subscripts[d];
    subscripts[d] = subscripts[d + 1];
    subscripts[d + 1] = lane;
  }
  return buffer_element(e, buffer, subscripts);
}
