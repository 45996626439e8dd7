/* From the drafts of a finished walk to a Region. */
#include "loopir/lift/allocations.h"
#include "loopir/lift/hulls.h"
#include "loopir/lift/refills.h"
#include "loopir/lift/rows.h"

#include <string.h>

enum { MAX_ACCESSES = 256 };

typedef LIST(Reference *) References;

static bool is_listed(const Reference *reference) {
  return reference->address.base->is_written || !base_is_unaliased(reference->address.base);
}

static void for_each_raw(Lifter *l, void (*visit)(Lifter *, RawStatement *, void *), void *context) {
  for (int d = 0; d < l->raw_statements.count; d++)
    for (RawStatement *raw = l->raw_statements.items[d]; raw; raw = raw->interior) visit(l, raw, context);
}

static void mark_written(Lifter *l, RawStatement *raw, void *context) {
  (void)context;
  for (int r = 0; r < raw->references.count; r++) {
    raw->references.items[r]->address.base->is_written |= raw->references.items[r]->writes;
    PUSH(l->scratch, l->all_references, raw->references.items[r]);
  }
}

static void collect_references(Lifter *l, RawStatement *raw, void *context) {
  References *all = context;
  for (int r = 0; r < raw->references.count; r++) {
    Reference *reference = raw->references.items[r];
    if (!is_listed(reference) && reference->address.base->kind == ARRAY_VARIABLE &&
        !reference->address.base->variable->is_temporary)
      continue;
    commit_needs(l, reference->address.needs);
    PUSH(l->scratch, *all, reference);
  }
}

static bool may_meet(const Reference *a, const Reference *b) {
  if (a->address.base != b->address.base) return false;
  if (!poly_is_constant(a->address.poly) || !poly_is_constant(b->address.poly)) return true;
  int64_t gap = poly_constant_term(a->address.poly) - poly_constant_term(b->address.poly);
  return gap < b->size && -gap < a->size;
}

static bool writes_shared_memory(const RawStatement *raw) {
  for (int r = 0; r < raw->references.count; r++)
    if (raw->references.items[r]->writes && !base_is_unaliased(raw->references.items[r]->address.base))
      return true;
  return false;
}

static bool reads_already(const RawStatement *raw, const Reference *load) {
  for (int r = 0; r < raw->references.count; r++) {
    const Reference *own = raw->references.items[r];
    if (own->address.base == load->address.base && own->size == load->size &&
        poly_equal(own->address.poly, load->address.poly))
      return true;
  }
  return false;
}

/* A load that was taken as invariant becomes a read of each statement that could spoil it through an alias.
 */
static void protect_load(Lifter *l, RawStatement *raw, void *context) {
  const Reference *load = context;
  const Base *base = load->address.base;
  for (int r = 0; r < raw->references.count; r++)
    if (raw->references.items[r]->writes && may_meet(raw->references.items[r], load))
      learn_lesson(l, LESSON_CHANGING, node_hash(base->node));
  if (base_is_unaliased(base) || (base->variable && base->variable->var->type->is_const) ||
      !writes_shared_memory(raw) || reads_already(raw, load))
    return;
  Reference *read = COPY(l->scratch, Reference, load);
  read->path = raw->path;
  read->depth = raw->path->depth;
  read->node = NULL;
  read->is_certain = false;
  PUSH(l->scratch, raw->references, read);
}

static const Var *pointer_parameter(const Lifter *l, const Base *base) {
  const Var *var = base->kind == ARRAY_MEMORY && base->node->kind == NODE_VAR ? base->node->var : NULL;
  return var && var->storage == STORAGE_PARAMETER && !var->is_address_taken &&
                 !table_get(&l->around->assigned, (uintptr_t)var)
             ? var
             : NULL;
}

static bool is_restrict(const Lifter *l, const Base *base) {
  const Var *var = pointer_parameter(l, base);
  if (!var || !var->type->is_restrict) return false;
  if (!table_get(&l->around->escaping, (uintptr_t)var)) return true;
  for (int a = 0; a < l->array_bases.count; a++)
    if (l->array_bases.items[a]->kind != ARRAY_VARIABLE && !pointer_parameter(l, l->array_bases.items[a]))
      return false;
  return true;
}

static Array describe_array(Lifter *l, const Base *base) {
  Array array = {.kind = base->kind,
                 .name = "memory",
                 .is_unaliased = base_is_unaliased(base),
                 .is_restrict = is_restrict(l, base)};
  if (base->kind == ARRAY_ANYWHERE) return array;
  const Base *pointer = base->cut_from ? base->cut_from : base;
  while (pointer->table) pointer = pointer->table;
  array.base = pointer->symbol == NO_SYMBOL ? (Invariant){pointer->node} : to_invariant(l, pointer->symbol);
  array.name = pointer->variable ? pointer->variable->original->name : quote_node(l, pointer->node);
  if (base->kind == ARRAY_ROWS) array.rows = describe_rows(l, base);
  if (!base->variable) return array;
  array.variable = base->variable->var;
  array.is_temporary = base->variable->is_temporary;
  array.private_depth = array.is_temporary ? base->variable->private_depth : 0;
  /* A pointer that was lost track of may lead into it. */
  if (array.is_temporary && array.variable->is_address_taken && l->anywhere && l->anywhere->array)
    learn_lesson(l, LESSON_WHOLE, variable_key(base->variable));
  return array;
}

/* Everything that it numbers may commit to further loads, so the caller repeats it until none are new. */
static void write_arrays(Lifter *l, Region *region) {
  References all = {0};
  for_each_raw(l, collect_references, &all);
  for (int r = 0; r < all.count; r++) {
    Base *base = all.items[r]->address.base;
    if (base->array) continue;
    PUSH(l->scratch, l->array_bases, base);
    base->array = l->array_bases.count;
  }
  Array *arrays = NEW_ARRAY(l->arena, Array, l->array_bases.count);
  for (int a = 0; a < l->array_bases.count; a++) arrays[a] = describe_array(l, l->array_bases.items[a]);
  plan_inspections(l, all.items, all.count, arrays);
  for (int a = 0; a < l->array_bases.count && spend_effort(l, all.count); a++) {
    References own = {0};
    for (int r = 0; r < all.count; r++)
      if (all.items[r]->address.base->array == a + 1) PUSH(l->scratch, own, all.items[r]);
    lay_out(l, l->array_bases.items[a], own.items, own.count, &arrays[a]);
    check_variable_array(l, l->array_bases.items[a], own.items, own.count);
    arrays[a].scratch = find_refills(l, l->array_bases.items[a]);
  }
  region->arrays = arrays;
  region->array_count = l->array_bases.count;
}

static bool repeats(const Access *a, const Access *b) {
  if (a->node || b->node || a->array != b->array || a->reads != b->reads || a->writes != b->writes ||
      a->is_certain != b->is_certain || a->type->size != b->type->size)
    return false;
  for (int d = 0; d < MAX_DIMENSIONS; d++) {
    const Subscript *x = &a->subscripts[d], *y = &b->subscripts[d];
    if (x->has_low != y->has_low || x->has_high != y->has_high || !affine_equal(&x->low, &y->low) ||
        !affine_equal(&x->high, &y->high))
      return false;
  }
  return true;
}

static void write_accesses(Lifter *l, const RawStatement *raw, Statement *statement) {
  Access *accesses = NEW_ARRAY(l->scratch, Access, raw->references.count);
  int count = 0;
  for (int r = 0; r < raw->references.count && spend_effort(l, count / 4); r++) {
    const Reference *reference = raw->references.items[r];
    const Base *base = reference->address.base;
    if (!base->array) continue;
    Access *access = &accesses[count];
    *access = (Access){base->array - 1,
                       reference->reads,
                       reference->writes,
                       reference->is_certain && !reference->is_blurred && base->kind != ARRAY_ANYWHERE,
                       .type = reference->type,
                       .node = reference->node,
                       .cause = reference->cause,
                       .in_callee = reference->in_callee,
                       .callee = reference->callee};
    access->shifted = reference->shifted;
    if (access->shifted) access->node = NULL;
    memcpy(access->subscripts, reference->subscripts, sizeof access->subscripts);
    bool is_new = true;
    for (int a = 0; a < count && is_new; a++) is_new = !repeats(&accesses[a], access);
    count += is_new;
  }
  count = merge_into_hulls(accesses, count);
  if (count > MAX_ACCESSES)
    give_up(l, REASON_LIMIT, statement->body, "one statement makes more than %d accesses", MAX_ACCESSES);
  statement->accesses = COPY_ARRAY(l->arena, Access, accesses, count);
  statement->access_count = count;
}

static Statement write_statement(Lifter *l, const RawStatement *raw) {
  Statement statement = raw->statement;
  statement.domain = to_domain(l, raw->path);
  write_accesses(l, raw, &statement);
  if (raw->interior) {
    Statement interior = write_statement(l, raw->interior);
    statement.interior = COPY(l->arena, Statement, &interior);
  }
  return statement;
}

static void number_domain(Lifter *l, RawStatement *raw, void *context) {
  (void)context;
  commit_needs(l, raw->path->needs);
  to_domain(l, raw->path);
}

static void write_loops(Lifter *l, Region *region) {
  const SourceLoop **loops = NEW_ARRAY(l->arena, const SourceLoop *, l->loops.count);
  for (int k = 0; k < l->loops.count; k++) {
    l->loops.items[k].loop->domain = to_domain(l, l->loops.items[k].path);
    loops[k] = l->loops.items[k].loop;
  }
  region->loops = loops;
  region->loop_count = l->loops.count;
  if (!region->loop_count) give_up(l, REASON_NO_GAIN, NULL, "the loop stores nothing");
}

void assemble_region(Lifter *l, Region *region) {
  merge_drafts(l);
  write_loops(l, region);
  for_each_raw(l, number_domain, NULL);
  for_each_raw(l, mark_written, NULL);
  settle_rows(l);
  number_evaluated(l);
  References all = {0};
  for_each_raw(l, collect_references, &all);
  for (int protected = 0, is_complete = false; !is_complete && !l->has_failed;) {
    for (; protected < l->loads.count; protected ++)
      for_each_raw(l, protect_load, (void *)l->loads.items[protected]);
    if (l->has_learned) return;
    write_arrays(l, region);
    write_facts(l, region);
    is_complete = protected == l->loads.count;
  }
  if (l->has_failed || l->has_learned) return;
  Statement *statements = NEW_ARRAY(l->arena, Statement, l->raw_statements.count);
  for (int d = 0; d < l->raw_statements.count; d++)
    statements[d] = write_statement(l, l->raw_statements.items[d]);
  region->statements = statements;
  region->statement_count = l->raw_statements.count;
  region->parameters = l->parameters.items;
  region->parameter_count = l->parameters.count;
  region->inspections = l->inspections.items;
  region->inspection_count = l->inspections.count;
  region->pins = l->pins.items;
  region->pin_count = l->pins.count;
  region->lacks_asserts = l->lacks_asserts || (l->around->replaced && l->around->replaced->lacks_asserts);
  region->epilogue = l->epilogue.items;
  region->epilogue_count = l->epilogue.count;
  region->generated_names = l->generated_names.items;
  region->generated_name_count = l->generated_names.count;
}
