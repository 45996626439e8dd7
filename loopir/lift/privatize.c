#include "loopir/lift/privatize.h"

#include "ast/flow/liveness.h"
#include "ast/node.h"
#include "loopir/lift/operations.h"
#include "loopir/lift/private_storage.h"
#include "loopir/lift/refilled.h"

enum { ISL_OPERATIONS = 400000 };

bool may_be_read_unseen(const Region *region, const Array *array) {
  for (int s = 0; s < region->statement_count; s++)
    if (flow_is_named_unseen(region->unit, region->statements[s].body, array->name)) return true;
  for (int a = 0; a < region->array_count && !array->is_unaliased; a++)
    if (region->arrays[a].kind == ARRAY_ANYWHERE) return true;
  return false;
}

static bool is_written_in_loop(const Region *region, int array) {
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (int a = 0; s->loop && a < s->access_count; a++)
      if (s->accesses[a].array == array && s->accesses[a].writes) return true;
  return false;
}

static bool is_read(const Region *region, int array, Bits statements) {
  FOR_EACH_BIT (s, statements)
    for (int a = 0; a < region->statements[s].access_count; a++)
      if (region->statements[s].accesses[a].array == array && region->statements[s].accesses[a].reads)
        return true;
  return false;
}

/* Whether every dimension is kept apart by types, so that the guard need not see the array. */
static bool has_typed_dimensions(const Array *array) {
  return (array->typed_dimensions | 1 | ~bits_below(array->dimension_count)) == ~(Bits)0;
}

static bool needs_last_values(const Region *region, const Array *array) {
  if (array->is_temporary) return false;
  if (array->kind != ARRAY_VARIABLE || !has_typed_dimensions(array)) return true;
  for (int e = 0; e < region->epilogue_count; e++)
    if (node_mentions(region->epilogue[e], array->variable)) return true;
  return flow_is_live_after(region->unit, region->function, region->roots[region->root_count - 1],
                            array->variable);
}

static void insert_last_value(RegionEdit *edit, const Web *web, const LastValue *last,
                              const Statement *changed, int temporary) {
  Arena *arena = edit->arena;
  Statement place = edit->statements[last->statement];
  place.domain = last->domain;
  Access to = place.accesses[last->access], from = changed[last->statement].accesses[last->access];
  from.array = temporary;
  if (web->is_plain_scalar) {
    to.node = node_var(arena, edit->region.arrays[web->array].variable);
    from.node = node_var(arena, edit->region.arrays[temporary].variable);
    place.binding_count = 0;
  } else {
    to.node = COPY(arena, Node, to.node);
    from.node = COPY(arena, Node, from.node);
  }
  edit_insert_copy(edit, (Gap){last->statement, true}, &place, to, from, from.node);
}

static void privatize_web(RegionEdit *edit, isl_ctx *context, Web *web) {
  Array temporary = edit->region.arrays[web->array];
  if (temporary.is_temporary && web->private_depth <= temporary.private_depth) return;
  if (needs_last_values(&edit->region, &temporary) &&
      !web_find_last_values(edit->arena, context, &edit->region, web))
    return;
  Statement *changed = COPY_ARRAY(edit->arena, Statement, edit->statements, edit->region.statement_count);
  if (!edit_has_room(edit, web->last_value_count) || !choose_storage(edit, web, changed, &temporary)) return;
  int index = add_private_array(edit, web, temporary);
  for (int v = 0; v < web->last_value_count; v++)
    insert_last_value(edit, web, &web->last_values[v], changed, index);
  move_web(edit, web, changed, index);
  /* What lifting has proved was of the accesses as they were. */
  Array *arrays = COPY_ARRAY(edit->arena, Array, edit->region.arrays, edit->region.array_count);
  arrays[web->array].scratch = NULL;
  edit->region.arrays = arrays;
}

/* `webs` is ordered by array. */
static void privatize_webs(RegionEdit *edit, isl_ctx *context, Webs webs) {
  const Region *region = &edit->region;
  for (int w = 0; w < webs.count; w++) privatize_web(edit, context, &webs.items[w]);
  edit_settle(edit);
  for (int w = webs.count - 1; w >= 0; w--) {
    int index = webs.items[w].array;
    if (w > 0 && webs.items[w - 1].array == index) continue;
    if (!array_users(region, index)) edit_remove_array(edit, index);
  }
}

void privatize_variables(RegionEdit *edit) {
  const Region *region = &edit->region;
  isl_ctx *context = sets_context_new(ISL_OPERATIONS);
  Webs webs = {0};
  for (int a = 0; a < region->array_count; a++) {
    const Array *array = &region->arrays[a];
    if (!is_whole_variable(array) || !is_written_in_loop(region, a) || may_be_read_unseen(region, array))
      continue;
    Naming naming = naming_of(edit, a);
    TypeKind kind = array->variable->type->kind;
    bool is_plain_scalar =
        naming == NAMING_DIRECT && kind != TYPE_RECORD && (kind != TYPE_COMPLEX || !array->dimension_count);
    if (naming != NAMING_HIDDEN) webs_find(edit->arena, context, region, a, is_plain_scalar, &webs);
  }
  privatize_webs(edit, context, webs);
  operations_count_and_free(context, region);
}

static bool rewrites_same_elements(const Region *region, const Statement *statement, int array) {
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++) {
    if (access->array != array || !access->writes || !access->is_certain) continue;
    Bits counters = 0;
    for (int d = 0; d < region->arrays[array].dimension_count; d++)
      counters |= affine_counters(&access->subscripts[d].low);
    if (counters != bits_below(statement->domain.depth)) return true;
  }
  return false;
}

bool looks_like_scratch(const Region *region, int index, Bits statements) {
  bool is_filled = false;
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &region->statements[s];
    bool reads = is_read(region, index, bit(s)), writes = false;
    for (int a = 0; a < statement->access_count; a++)
      writes |= statement->accesses[a].array == index && statement->accesses[a].writes;
    if (is_filled && reads && !writes) return true;
    is_filled |= !reads && rewrites_same_elements(region, statement, index);
  }
  return false;
}

/* Whether a loop carries nothing once all of `candidates` are private. */
static bool would_be_free(isl_ctx *context, const Region *region, const SourceLoop *loop, Webs candidates) {
  for (int a = 0; a < region->array_count; a++) {
    Bits shared = ~(Bits)0;
    for (const Web *web = candidates.items; web < candidates.items + candidates.count; web++)
      if (web->array == a && web_may_free(web, loop)) shared &= ~web->statements;
    if (loop_carries(context, region, loop, a, shared)) return false;
  }
  return true;
}

/* The outermost loop that the web holds back, and that would carry nothing else; or NULL. */
static const SourceLoop *freed_loop(isl_ctx *context, const Region *region, const Web *web, Webs candidates) {
  if (!web->refill && !looks_like_scratch(region, web->array, web->statements)) return NULL;
  for (int depth = 0; depth < web->private_depth; depth++) {
    const SourceLoop *loop = statement_loop(&region->statements[bits_first(web->statements)], depth);
    if (web_may_free(web, loop) && loop_carries(context, region, loop, web->array, web->statements) &&
        would_be_free(context, region, loop, candidates))
      return loop;
  }
  return NULL;
}

static bool has_plain_accesses(const Region *region, int array) {
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *access = s->accesses; access < s->accesses + s->access_count; access++)
      if (access->array == array && (!access->node || !access_is_exact(region, access))) return false;
  return true;
}

/* The flow of values is preferred where it is exact, since it gives last values for less code. */
static void find_candidates(RegionEdit *edit, isl_ctx *context, int index, bool may_be_refilled, Webs *webs) {
  const Region *region = &edit->region;
  const Array *array = &region->arrays[index];
  if ((array->kind != ARRAY_MEMORY && array->kind != ARRAY_VARIABLE) || may_be_read_unseen(region, array))
    return;
  int count = webs->count;
  bool is_plain = !array->scratch || has_plain_accesses(region, index);
  if (may_be_refilled && !is_plain) refilled_webs(edit, index, webs);
  if (webs->count == count && !is_whole_variable(array) &&
      looks_like_scratch(region, index, array_users(region, index)))
    webs_find(edit->arena, context, region, index, false, webs);
  if (may_be_refilled && is_plain && webs->count == count) refilled_webs(edit, index, webs);
}

/* A copy of a small local costs nothing, and may let a serial nest be skewed or tiled. */
static bool frees_band(const Region *region, const Web *web) {
  const Array *array = &region->arrays[web->array];
  return web->private_depth > 1 && is_small_local(array) && !array->is_temporary &&
         (web->refill ? !web->is_live : !needs_last_values(region, array));
}

static Webs choose_webs(RegionEdit *edit, isl_ctx *context, bool may_be_refilled) {
  Webs candidates = {0}, chosen = {0};
  for (int a = 0; a < edit->region.array_count; a++)
    find_candidates(edit, context, a, may_be_refilled, &candidates);
  for (int w = 0; w < candidates.count; w++) {
    Web web = candidates.items[w];
    web.freed_loop = freed_loop(context, &edit->region, &web, candidates);
    if (web.freed_loop || frees_band(&edit->region, &web)) PUSH(edit->arena, chosen, web);
  }
  return chosen;
}

void privatize_scratch(RegionEdit *edit) {
  isl_ctx *context = sets_context_new(ISL_OPERATIONS);
  Webs chosen = choose_webs(edit, context, true);
  /* That renumbers statements and arrays. */
  if (privatize_refilled(edit, chosen)) chosen = choose_webs(edit, context, false);
  privatize_webs(edit, context, chosen);
  operations_count_and_free(context, &edit->region);
}
