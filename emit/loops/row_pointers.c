/* In a `simd` loop with a reduction, gcc loads `rows[i]` anew for each lane and then gathers the elements. So
   such pointers are loaded before the loop. */
#include "ast/print.h"
#include "emit/loops/emitter.h"

/* Whether the access gives the same pointer throughout the loop at `depth`. */
static bool is_steady_pointer(const Emitter *e, int statement, const Access *access, int depth) {
  if (access->type->kind != TYPE_POINTER || !access->node ||
      node_without_parens(access->node)->kind != NODE_INDEX || array_is_written(e->region, access->array))
    return false;
  const Statement *own = &e->region->statements[statement];
  const Node *resolved = statement_resolve(e->scratch, own, access->node);
  for (const SourceLoop *loop = own->loop; loop; loop = loop->parent) {
    Affine counter = affine_counter(loop->depth);
    if (node_mentions(resolved, loop->counter) && basis_slope(&e->bases[statement], depth, &counter))
      return false;
  }
  return access_is_exact(e->region, access) && body_access_may_move(e->flat->body, statement, access);
}

static const Node *local_for(Emitter *e, int statement, const Access *access, Replacements *known) {
  const Node *value = access_node(e, statement, access);
  for (int k = 0; k < known->count; k++)
    if (node_equal(known->items[k].old, value)) return known->items[k].replacement;
  if (!access->is_certain) return NULL;
  const char *name =
      names_fresh(e->code->names, arena_format(e->arena, "%s_row", array_stem(e, access->array, "one")));
  const char *declaration = type_declare(e->arena, access->type, name);
  if (!declaration || !node_print(e->scratch, e->region->unit, value)) return NULL;
  const Node *local = build_name(e->arena, access->type, name);
  put(e, build_declaration(e->arena, local, declaration, value));
  PUSH(e->arena, *known, (Replacement){value, local});
  return local;
}

const Replacements *load_row_pointers(Emitter *e, Bits statements, int loop, int position, isl_set *values) {
  const LaidLoop *laid = &e->flat->loops[loop];
  if (!laid->carries && !laid->carries_update) return NULL;
  FOR_EACH_BIT (s, statements)
    if (e->region->statements[s].asserts || !implies(values, axis_values(e, e->spaces[s], position)))
      return NULL;
  Replacements *all = NEW_ARRAY(e->arena, Replacements, MAX_STATEMENTS), known = {0};
  e->values[position] = sum_constant(0);
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &e->region->statements[s];
    for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
      /* A macro's argument may stand in several places. */
      if (!is_steady_pointer(e, s, a, laid->depth) || a->node->argument_uses || !span_exists(a->node->where))
        continue;
      const Node *local = local_for(e, s, a, &known);
      if (local &&
          node_print(e->scratch, e->region->unit, node_replace(e->scratch, statement->body, a->node, local)))
        PUSH(e->arena, all[s], (Replacement){a->node, local});
    }
  }
  return known.count ? all : NULL;
}
