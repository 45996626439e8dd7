/* One instance of a statement: its own text, with counters, temporaries and held values put in. */
#include "ast/flow/effects.h"
#include "ast/node.h"
#include "ast/print.h"
#include "emit/loops/emitter.h"
#include "emit/loops/uses.h"
#include "emit/loops/veils.h"
#include "loopir/analysis/square_roots.h"

#include <string.h>

/* The value of the loop at `depth` around the statement, in the present iteration. */
static Sum loop_value(const Emitter *e, int statement, int depth) {
  int loop = e->flat->places[statement].loops[depth];
  return e
      ->values[axes_find(&e->axes[statement], e->flat->loops[loop].tree->jam ? AXIS_POINT : AXIS_LOOP, loop)];
}

Sum affine_sum(Emitter *e, int statement, const Affine *a) {
  const Basis *basis = &e->bases[statement];
  Affine rest = basis_rest(e->flat, statement, basis, a);
  if (!affine_fits(&rest)) emitter_fail(e, "the new loops' bounds would overflow");
  Sum sum = sum_constant(rest.constant);
  FOR_EACH_BIT (d, basis->pivots)
    sum = sum_add(e->arena, sum, basis_slope(basis, d, a), loop_value(e, statement, d));
  FOR_EACH_BIT (p, affine_parameters(&rest))
    sum = sum_add(e->arena, sum, rest.parameter[p], parameter_sum(e, p));
  if (basis->denominator == 1) return sum;
  const Node *quotient =
      build_binary(e->arena, OP_DIV, sum_node(e, sum), build_int(e->arena, basis->denominator));
  return sum_value(e->arena, quotient, sum_magnitude(sum));
}

typedef struct {
  Emitter *e;
  int statement;
  Replacements replacements;
  bool keeps_counters;
  bool spells_bindings; /* their values stand in place of their names */
  Bits widened;         /* counters, by depth, that are now to be written as `long` */
  Bits veiled;          /* counters, by depth, whose values the compiler's warnings must not see */
} Instance;

static const Node *converted(Emitter *e, const Type *type, const Node *value, const Type *value_type) {
  if (type_equal(type, value_type)) return value;
  const char *spelling = type->is_enum ? NULL : type_declare(e->arena, type, "");
  return build_cast(e->arena, type, spelling ? spelling : type->canonical, value);
}

static const Node *counter_node(Emitter *e, int statement, const SourceLoop *loop) {
  Affine counter = affine_counter(loop->depth);
  const Node *value = sum_node(e, affine_sum(e, statement, &counter));
  /* A literal is an int, however wide the loops count. */
  bool is_narrow = value->kind == NODE_INTEGER && !value->name;
  return converted(e, loop->counter->type, value, is_narrow ? type_int() : e->index_type);
}

static const Node *rewrite(const Node *node, void *context);

static const Node *variable_node(Instance *r, const Var *var) {
  Emitter *e = r->e;
  const Statement *statement = &e->region->statements[r->statement];
  for (const SourceLoop *loop = statement->loop; loop; loop = loop->parent)
    if (loop->counter == var) {
      if (r->keeps_counters) return NULL;
      const Node *value = counter_node(e, r->statement, loop);
      if (bits_has(r->widened, loop->depth))
        value = build_cast(e->arena, type_integer(8, true), "long", value);
      return bits_has(r->veiled, loop->depth) ? veiled(e->arena, value) : value;
    }
  for (int b = 0; b < statement->binding_count; b++) {
    if (statement->bindings[b].variable != var) continue;
    if (!r->spells_bindings) return build_name(e->arena, var->type, own_name(e, var));
    return node_rewrite(e->arena, node_cast(e->arena, var->type, statement->bindings[b].value), rewrite, r);
  }
  FOR_EACH_BIT (p, r->keeps_counters ? 0 : e->plan->fixed_parameters)
    if (node_without_conversions(e->region->parameters[p].value.expression)->var == var)
      return converted(e, var->type, sum_node(e, parameter_sum(e, p)), type_int());
  for (int t = 0; t < e->tables.count; t++)
    if (e->tables.items[t].variable == var) return build_name(e->arena, var->type, e->table_names[t]);
  for (int a = 0; a < statement->access_count; a++) {
    const Array *array = &e->region->arrays[statement->accesses[a].array];
    if (array->is_temporary && array->variable == var)
      return temporary_node(e, temporary_of(e, r->statement, statement->accesses[a].array), r->statement,
                            NULL);
  }
  return NULL;
}

static const Node *element_node(const Instance *r, const Access *access) {
  const Temporary *temporary = temporary_of(r->e, r->statement, access->array);
  const Var *variable = r->e->region->arrays[access->array].variable;
  if (!temporary || !temporary->buffer || (variable && variable->type->kind != TYPE_ARRAY)) return NULL;
  return temporary_node(r->e, temporary, r->statement, access);
}

/* An element that only some lanes use, in a form that gcc can mask; NULL if it has one already. */
static const Node *with_wide_subscript(Instance *r, int index) {
  Emitter *e = r->e;
  const LanePlan *lanes = &e->plan->lanes[r->statement];
  if (!lanes->statements || r->widened || index >= 64) return NULL;
  const Conditions *conditions = &conditions_of(e->flat->body)[r->statement];
  Bits certain = bits_has(e->tested, r->statement) ? conditions->behind_test : 0;
  if (!bits_has(conditions->narrow_sums & ~certain, index)) return NULL;
  Instance wide = *r;
  for (int c = 0; c < MAX_COUNTERS; c++)
    wide.widened |= (Bits)(e->bases[r->statement].steps[lanes->depth][c] != 0) << c;
  const Node *node = e->region->statements[r->statement].accesses[index].node;
  const Node *kids[] = {node_rewrite(e->arena, node->kids[0], rewrite, r),
                        node_rewrite(e->arena, node->kids[1], rewrite, &wide)};
  return node_with_kids(e->arena, node, kids);
}

/* A root that cannot set errno, in the form that compilers vectorize; else NULL. */
static const Node *quiet_root(Instance *r, const Node *node) {
  Emitter *e = r->e;
  Nodes pins = {0};
  if (node->kind != NODE_CALL || !e->plan->lanes[r->statement].statements ||
      !square_root_is_safe(e->arena, e->region, &e->region->statements[r->statement], node, &pins))
    return NULL;
  for (int p = 0; p < pins.count; p++) add_pin(e, pins.items[p]);
  const char *name = code_helper(e->code, node->type->size == sizeof(float) ? HELPER_SQRTF : HELPER_SQRT);
  return build_call(e->arena, node->type, name, NODES(node_rewrite(e->arena, node->kids[0], rewrite, r)));
}

/* This thread's partial table, if the node is the pointer in a struct through which a table is updated. */
static const Node *partial_table(const Instance *r, const Node *node) {
  const Emitter *e = r->e;
  const Statement *statement = &e->region->statements[r->statement];
  for (int t = 0; node->kind == NODE_MEMBER && t < e->tables.count; t++)
    for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
      if (e->tables.items[t].member && a->array == e->tables.items[t].array &&
          node_without_conversions(node_without_parens(a->node)->kids[0]) == node)
        return build_name(e->arena, node->type, e->table_names[t]);
  return NULL;
}

/* The statement, if it updates an extreme that lets a NaN in, followed by a note of whether that happened. */
static const Node *with_nan_noted(Instance *r, const Node *node) {
  Emitter *e = r->e;
  const Node *store = node->kind == NODE_EXPRESSION ? node_without_parens(node->kids[0]) : NULL;
  for (int t = 0; store && t < e->tables.count; t++) {
    if (!e->nan_flags[t] || node_assigned_var(store) != e->tables.items[t].variable) continue;
    const Node *update = node_with_kid(e->arena, node, 0, node_rewrite(e->arena, node->kids[0], rewrite, r));
    const Node *now = node_rewrite(e->arena, store->kids[0], rewrite, r);
    const Node *note =
        build_assign(e->arena, OP_OR, e->nan_flags[t], build_binary(e->arena, OP_NE, now, now));
    return build_block(e->arena, NODES(update, build_statement(e->arena, note)));
  }
  return NULL;
}

static const Node *rewrite(const Node *node, void *context) {
  Instance *r = context;
  const Statement *statement = &r->e->region->statements[r->statement];
  /* The guard sees to it that the assert is idle. Its text, which the tree lacks, may name the old counters.
   */
  if (node->kind == NODE_ASSERT && !node->kids[0] && span_exists(node->span))
    return node_new(r->e->arena, NODE_ASSERT, node->type, node->kids, node->kid_count);
  const Node *other = node_is_statement(node) ? with_nan_noted(r, node) : quiet_root(r, node);
  if (!other) other = partial_table(r, node);
  for (int i = 0; i < r->replacements.count && !other; i++)
    if (r->replacements.items[i].old == node) other = r->replacements.items[i].replacement;
  for (int a = 0; a < statement->access_count && !other; a++) {
    if (statement->accesses[a].node != node) continue;
    other = element_node(r, &statement->accesses[a]);
    if (!other) other = with_wide_subscript(r, a);
  }
  if (!other && node->kind == NODE_VAR) other = variable_node(r, node->var);
  bool is_same = other && node->kind == NODE_VAR && other->kind == NODE_VAR && !other->macro &&
                 !strcmp(other->var->name, node->var->name);
  return is_same ? node : other;
}

/* A counter's cast keeps its value, which is all that a whole subscript needs. */
static const Node *drop_subscript_cast(const Node *node, void *arena) {
  const Node *index = node->kind == NODE_INDEX && !node->is_reversed ? node->kids[1] : NULL;
  if (!index || index->kind != NODE_CAST || !index->name || span_exists(index->where) || !node->original)
    return NULL;
  if (node_without_conversions(node->original->kids[1])->kind != NODE_VAR ||
      index->kids[0]->type->kind != TYPE_INTEGER)
    return NULL;
  const Node *kids[] = {node_rewrite(arena, node->kids[0], drop_subscript_cast, arena), index->kids[0]};
  return node_with_kids(arena, node, kids);
}

static const Node *rewritten(Instance *r, const Node *node) {
  Arena *arena = r->e->arena;
  node = node_rewrite(arena, node_rewrite(arena, node, rewrite, r), drop_subscript_cast, arena);
  return veil_absurdities(r->e, node);
}

const Node *access_node(Emitter *e, int statement, const Access *access) {
  Instance instance = {e, statement};
  const Node *element = element_node(&instance, access);
  if (element) return element;
  return rewritten(&instance, statement_resolve(e->arena, &e->region->statements[statement], access->node));
}

static const Node *binding_declaration(Instance *r, const Binding *binding) {
  Emitter *e = r->e;
  const char *name = own_name(e, binding->variable),
             *declaration = var_declare(e->arena, binding->variable, name);
  const Node *value = rewritten(r, binding->value);
  if (!declaration && binding->variable->type->kind == TYPE_POINTER) {
    const char *operand = node_print_operand(e->arena, e->region->unit, value);
    if (operand) declaration = arena_format(e->arena, "__typeof__(&*%s) %s", operand, name);
  }
  if (!declaration) return NULL;
  return build_declaration(e->arena, build_name(e->arena, binding->variable->type, name), declaration, value);
}

/* The statement, after the declarations of the bindings that it needs; NULL if it cannot be printed. */
static const Node *bound_statement(Instance *r) {
  Emitter *e = r->e;
  const Statement *statement = &e->region->statements[r->statement];
  int first = statement->binding_count;
  const Node **parts = NEW_ARRAY(e->arena, const Node *, first + 1), **end = parts + first + 1;
  parts[first] = rewritten(r, statement_code(e, r->statement));
  for (int b = statement->binding_count - 1; b >= 0; b--) {
    const Var *variable = statement->bindings[b].variable;
    bool is_needed = false;
    for (const Node **part = parts + first; part < end && !r->spells_bindings; part++)
      is_needed |= mentions_name(*part, own_name(e, variable));
    if (is_needed && !(parts[--first] = binding_declaration(r, &statement->bindings[b]))) return NULL;
  }
  const Node *block = build_block(e->arena, (Nodes){parts + first, (int)(end - parts) - first});
  return node_print(e->scratch, e->region->unit, block) ? block : NULL;
}

/* Whether `0 <= x` or `x < 300` could be plain to see from the type of x. */
static bool has_narrow_range(const Node *operand) {
  const Type *type = node_without_conversions(operand)->type;
  return type &&
         (type->kind == TYPE_BOOL || (type->kind == TYPE_INTEGER && (!type->is_signed || type->size < 4)));
}

/* Whether the two sides would spell the same variables, as `i < j` does on the diagonal. */
static bool would_compare_itself(const Instance *r, Sum value, const Node *other) {
  Emitter *e = r->e;
  for (const SourceLoop *loop = e->region->statements[r->statement].loop; loop; loop = loop->parent) {
    Affine counter = affine_counter(loop->depth);
    if (node_mentions(other, loop->counter) &&
        !sum_add(e->arena, value, -1, affine_sum(e, r->statement, &counter)).count)
      return true;
  }
  const Node *term = value.count == 1 ? value.terms[0].atom->node : NULL;
  while (term && term->kind == NODE_CAST) term = term->kids[0];
  return term && node_equal(term, node_without_conversions(other));
}

/* In a peeled or unrolled copy, a test on a counter can become trivial, and a divisor or a shift absurd in a
   branch that is not taken. */
static bool find_veiled(const Node *node, void *context) {
  Instance *r = context;
  if (node->kind != NODE_BINARY && node->kind != NODE_ASSIGN) return true;
  bool compares = node->op >= OP_LT && node->op <= OP_NE;
  bool divides = node->op >= OP_DIV && node->op <= OP_SHR && node->type->kind == TYPE_INTEGER;
  for (int k = !compares; (compares || divides) && k < 2; k++)
    for (const SourceLoop *loop = r->e->region->statements[r->statement].loop; loop; loop = loop->parent) {
      const Node *side = node->kids[k], *other = node->kids[!k];
      if (side->type->kind != TYPE_INTEGER || !node_mentions(side, loop->counter)) continue;
      Affine counter = affine_counter(loop->depth);
      Sum value = affine_sum(r->e, r->statement, &counter);
      bool is_trivial = value.count ? compares && !node_mentions(other, loop->counter) &&
                                          would_compare_itself(r, value, other)
                                    : divides || has_narrow_range(side) || has_narrow_range(other);
      if (is_trivial) r->veiled |= bit(loop->depth);
    }
  return true;
}

const Node *test_node(Emitter *e, int statement) {
  const Node *test = conditions_of(e->flat->body)[statement].test;
  Instance instance = {e, statement};
  node_visit(test, find_veiled, &instance);
  return rewritten(&instance, test);
}

/* Binds the counters under their own names, for a macro in which they cannot be replaced. */
static const Node *with_counters(Emitter *e, int index, const Node *body) {
  const Statement *statement = &e->region->statements[index];
  Nodes outer = scope_open(e), own = {0};
  for (const SourceLoop *loop = statement->loop; loop; loop = loop->parent) {
    const Var *counter = loop->counter;
    const Node *value = counter_node(e, index, loop);
    if (!node_mentions(body, counter) ||
        (value->kind == NODE_VAR && !strcmp(value->var->name, counter->name)))
      continue;
    /* A value may use a loop of the name that another counter is about to take. */
    const char *type = arena_format(e->arena, "const %s", counter->type->canonical);
    const char *name = variable_name(e, arena_format(e->arena, "%s_at_%d", counter->name, loop->depth));
    const Node *saved = build_name(e->arena, counter->type, name);
    put_declaration(e, type, name, saved, value);
    PUSH(e->arena, own,
         build_declarator(e->arena, build_name(e->arena, counter->type, counter->name), type, counter->name,
                          saved));
    e->result->hides_names = true;
  }
  PUSH(e->arena, own, body);
  put(e, build_block(e->arena, own));
  return scope_close(e, outer);
}

/* Anything in terms of the new loops would be caught by counters under their own names. */
static bool may_keep_counters(const Instance *r) {
  const Statement *own = &r->e->region->statements[r->statement];
  for (int a = 0; a < own->access_count; a++) {
    const Temporary *temporary = temporary_of(r->e, r->statement, own->accesses[a].array);
    if (temporary && temporary->buffer) return false;
  }
  return !r->replacements.count;
}

static bool leaves_bindings_alone(const Statement *statement) {
  for (int b = 0; b < statement->binding_count; b++) {
    const Var *variable = statement->bindings[b].variable;
    if (variable->is_address_taken || node_assigns(statement->body, variable) ||
        flow_hides(statement->body, statement->bindings[b].value))
      return false;
  }
  return true;
}

static bool is_tested(const Node *node, const Var *variable) {
  if (!node) return false;
  if ((node->op >= OP_DIV && node->op <= OP_LOGICAL_OR) || node->kind == NODE_IF ||
      node->kind == NODE_CONDITIONAL || node->kind == NODE_SWITCH)
    return node_mentions(node, variable);
  for (int k = 0; k < node->kid_count; k++)
    if (is_tested(node->kids[k], variable)) return true;
  return false;
}

/* A value in place of a name could make a test or a divisor look absurd to a compiler's warnings. */
static bool tests_binding(const Statement *statement) {
  for (int b = 0; b < statement->binding_count; b++)
    if (is_tested(statement->body, statement->bindings[b].variable)) return true;
  return false;
}

/* A block that ends in the statement; NULL if it cannot be written. */
static const Node *instance_block(Instance *instance, bool is_copy) {
  const Statement *statement = &instance->e->region->statements[instance->statement];
  node_visit(statement->body, find_veiled, instance);
  instance->spells_bindings = is_copy && !tests_binding(statement) && leaves_bindings_alone(statement);
  const Node *block = instance->spells_bindings ? bound_statement(instance) : NULL;
  instance->spells_bindings = false;
  if (!block) block = bound_statement(instance);
  if (block || !may_keep_counters(instance)) return block;
  instance->keeps_counters = true;
  block = bound_statement(instance);
  return block
             ? build_block(instance->e->arena, NODES(with_counters(instance->e, instance->statement, block)))
             : NULL;
}

static const Node *declaration_of(Nodes declarations, const char *name) {
  for (int d = 0; d < declarations.count; d++)
    if (!strcmp(declarations.items[d]->kids[0]->var->name, name)) return declarations.items[d];
  return NULL;
}

/* Whether the blocks can stand as one, with each binding declared once: no name has two meanings. */
static bool may_share_bindings(Emitter *e, Bits statements, const Node *const *blocks) {
  Nodes shared = {0};
  FOR_EACH_BIT (s, statements) {
    if (!leaves_bindings_alone(&e->region->statements[s])) return false;
    for (int k = 0; k < blocks[s]->kid_count - 1; k++) {
      const Node *own = blocks[s]->kids[k]->kids[0], *earlier = declaration_of(shared, own->var->name);
      if (earlier && (strcmp(earlier->kids[0]->name, own->name) != 0 ||
                      !node_equal(earlier->kids[0]->kids[0], own->kids[0])))
        return false;
      if (!earlier) PUSH(e->scratch, shared, blocks[s]->kids[k]);
    }
  }
  FOR_EACH_BIT (s, statements) {
    VariableUses uses = free_variables(e->scratch, blocks[s]);
    for (int d = 0; d < shared.count; d++) {
      const char *name = shared.items[d]->kids[0]->var->name;
      if (find_use(uses, name) || declares_name(blocks[s]->kids[blocks[s]->kid_count - 1], name))
        return false;
    }
  }
  return true;
}

void emit_instances(Emitter *e, Bits statements, const Replacements *replacements, bool is_copy) {
  const Node *blocks[MAX_STATEMENTS];
  FOR_EACH_BIT (s, statements) {
    blocks[s] =
        instance_block(&(Instance){e, s, replacements ? replacements[s] : (Replacements){0}}, is_copy);
    if (!blocks[s]) {
      emitter_fail(e, "a statement cannot be rewritten inside its macro");
      return;
    }
  }
  bool shares = may_share_bindings(e, statements, blocks);
  Nodes declared = {0};
  FOR_EACH_IN_ORDER (s, e->flat, statements) {
    const Node *block = blocks[s];
    int last = block->kid_count - 1;
    for (int k = 0; shares && k < last; k++) {
      if (declaration_of(declared, block->kids[k]->kids[0]->var->name)) continue;
      PUSH(e->scratch, declared, block->kids[k]);
      put(e, block->kids[k]);
    }
    comments_around(&e->comments, s, shares ? build_block(e->arena, NODES(block->kids[last])) : block,
                    &e->statements);
  }
}
