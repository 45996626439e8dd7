#include "loopir/analysis/intermediates.h"

#include "ast/flow/escape.h"
#include "ast/node.h"
#include "ast/print.h"
#include "loopir/analysis/storage.h"
#include "loopir/lift/operations.h"
#include "loopir/lift/region_edit.h"

enum { OPERATIONS = 400000 };

typedef struct {
  const Body *body;
  int array;
} Request;

static bool is_seen_elsewhere(const Region *region, const Array *array) {
  if (array->is_temporary) return array->is_stand_in || array->is_intermediate || array_is_copy(array);
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].kind == ARRAY_ANYWHERE) return true;
  const Node *pointer = array->kind == ARRAY_MEMORY ? array->base.expression : NULL;
  bool is_own = pointer ? pointer->var && flow_sole_allocation(region->function, pointer->var, region->span)
                        : array->kind == ARRAY_VARIABLE;
  /* Where a Fact fails the next time, the original may read what this run should have left. */
  return !is_own || flow_object_is_shared(region->unit, region->function, region->span,
                                          (Escape){array->variable, pointer}, region->fact_count > 0);
}

static bool may_be_replaced(Arena *arena, const Region *region, const Statement *statement,
                            const Access *access) {
  const Type *type = access->type;
  for (int d = 0; d < region->arrays[access->array].dimension_count; d++)
    if (!subscript_is_exact(&access->subscripts[d])) return false;
  return access->node && (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT) && !type->is_enum &&
         node_print(arena, region->unit,
                    node_replace(arena, statement->body, access->node, node_text(arena, type, "buffer")));
}

bool array_may_be_replaced(Arena *arena, const Region *region, int array) {
  const Type *type = NULL;
  FOR_EACH_BIT (s, array_users(region, array))
    for (const Statement *form = &region->statements[s]; form; form = form->interior)
      for (const Access *access = form->accesses; access < form->accesses + form->access_count; access++) {
        if (access->array != array) continue;
        if (!type) type = access->type;
        if (!type_equal(type, access->type) || (access->writes && !access->is_certain) ||
            !may_be_replaced(arena, region, form, access))
          return false;
      }
  return true;
}

/* Whether each instance reads what was written in the same iteration of the outer `depth` loops. */
bool read_is_fed(isl_ctx *isl, const Body *body, int target, const Access *access, int depth) {
  const Region *region = body->region;
  const Statement *statement = &region->statements[target];
  const Dependences *all = &body->dependences;
  isl_set *unfed = isl_set_from_basic_set(sets_domain(isl, region->parameter_count, &statement->domain));
  for (const Dependence *d = all->items; d && d < all->items + all->count; d++)
    if (d->is_flow && d->array == access->array && d->target == target && d->level >= depth &&
        accesses_alike(region, &statement->accesses[d->target_access], access))
      unfed = isl_set_subtract(
          unfed, isl_set_from_basic_set(isl_basic_map_range(dependence_relation(isl, region, d))));
  bool is_empty = isl_set_is_empty(unfed) == isl_bool_true;
  isl_set_free(unfed);
  return is_empty;
}

static bool is_fed(isl_ctx *isl, const Body *body, int target, const Access *access, int depth) {
  operations_count(isl, body->region);
  return read_is_fed(isl, body, target, access, depth);
}

static int fed_depth(const Body *body, int array, Bits users) {
  const Region *region = body->region;
  int depth = MAX_COUNTERS, least = region->arrays[array].private_depth;
  FOR_EACH_BIT (s, users) {
    int common = statements_common_depth(&region->statements[bits_first(users)], &region->statements[s]);
    if (common < depth) depth = common;
  }
  isl_ctx *isl = sets_context_new(OPERATIONS);
  FOR_EACH_BIT (s, users) {
    const Statement *statement = &region->statements[s];
    for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
      while (a->array == array && a->reads && depth >= least && !is_fed(isl, body, s, a, depth)) depth--;
  }
  operations_count_and_free(isl, region);
  return depth >= least ? depth : -1;
}

static const void *find_depth(Arena *arena, void *context) {
  const Request *request = context;
  const Region *region = request->body->region;
  const Array *array = &region->arrays[request->array];
  Bits users = array_users(region, request->array);
  if (bits_count(users) < 2 || !array->dimension_count || region->directive || region->is_in_team ||
      (array->variable && array->variable->type->kind != TYPE_ARRAY) ||
      !array_is_written(region, request->array) || is_seen_elsewhere(region, array) ||
      !array_may_be_replaced(arena, region, request->array))
    return NULL;
  int depth = fed_depth(request->body, request->array, users);
  return COPY(arena, int, &depth);
}

int intermediate_depth(const Body *body, int array) {
  const int *depth = body_cached(body, hash_mix(hash_string("intermediate"), (uint64_t)array), find_depth,
                                 &(Request){body, array});
  return depth ? *depth : -1;
}

/* It keeps its strides, by which the guard sees that different subscripts were different elements. */
void revision_make_intermediate(Revision *revision, int array, int private_depth) {
  Arena *arena = revision->arena;
  Array *arrays = COPY_ARRAY(arena, Array, revision->region.arrays, revision->region.array_count);
  Array *own = &arrays[array];
  revision->region.arrays = arrays;
  if (!own->is_temporary) {
    own->kind = ARRAY_MEMORY;
    own->variable = NULL;
  }
  own->is_temporary = own->is_intermediate = own->is_unaliased = true;
  own->private_depth = private_depth;
  own->scratch = NULL;
  FOR_EACH_BIT (s, array_users(revision->parent->region, array))
    for (Statement *form = &revision->statements[s]; form; form = statement_own_interior(arena, form)) {
      Access *accesses = statement_own_accesses(arena, form);
      for (Access *access = accesses; access < accesses + form->access_count; access++) {
        if (access->array != array) continue;
        access->update = UPDATE_NONE;
        access->is_float_update = false;
      }
    }
}
