#include "loopir/analysis/short_loops.h"

#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/flow/summary.h"
#include "ast/node.h"

#include <math.h>

static bool is_short(const Body *body, const Affine *width) {
  FOR_EACH_BIT (p, affine_parameters(width))
    if (body->region->parameters[p].is_guess || fabs(body->estimates[p]) > MAX_SHORT_TRIPS) return false;
  double last = affine_value(width, NULL, body->estimates);
  return !affine_counters(width) && last >= 1 && last < MAX_SHORT_TRIPS;
}

static Bits find_counters(const Body *body, int statement, Bits *parameters) {
  const Domain *domain = &body->region->statements[statement].domain;
  Bits counters = 0;
  for (int i = 0; i < domain->constraint_count; i++)
    for (int j = 0; j < i; j++) {
      Bits own = affine_counters(&domain->constraints[i]);
      Affine width = affine_add(&domain->constraints[i], 1, &domain->constraints[j]);
      if (bits_count(own) != 1 || (own & body->shapes[statement].coupled) || !is_short(body, &width))
        continue;
      counters |= own;
      *parameters |= affine_parameters(&width);
    }
  return counters;
}

static void find_lasting_call(const Node *node, void *found) {
  *(bool *)found |= node->kind == NODE_CALL && node->function->is_from_system &&
                    library_function(node->function).lowering == LOWERED_CALL;
}

/* Compilers load interleaved elements only from short records. */
static bool takes_long_steps(const Body *body, const Statement *statement) {
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++) {
    const Array *array = &body->region->arrays[access->array];
    double bytes = 0;
    for (int d = 0; statement->loop && d < array->dimension_count; d++)
      bytes += access->subscripts[d].low.counter[statement->loop->depth] *
               polynomial_value(&array->strides[d], body->estimates);
    if (fabs(bytes) > 2 * MAX_SHORT_TRIPS * (double)access->type->size) return true;
  }
  return false;
}

bool statement_has_short_sweeps(const Body *body, int index) {
  const Statement *statement = &body->region->statements[index];
  bool has_sweep = false, keeps_call = false;
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++)
    for (int d = 0;
         d < body->region->arrays[access->array].dimension_count && !access_is_exact(body->region, access);
         d++) {
      const Subscript *subscript = &access->subscripts[d];
      Affine width = affine_add(&subscript->high, -1, &subscript->low);
      if (subscript_is_exact(subscript)) continue;
      if (!subscript->has_low || !subscript->has_high || !is_short(body, &width)) return false;
      has_sweep = true;
    }
  /* No compiler makes vectors across a call that it cannot inline. */
  if (has_sweep) summary_visit(statement->body, find_lasting_call, &keeps_call);
  return has_sweep && !keeps_call && !takes_long_steps(body, statement);
}

/* A parameter may be the value that a counter or a walking index has on entry. */
static bool is_assigned_in(const Region *region, const Var *variable) {
  for (int r = 0; r < region->root_count; r++)
    if (flow_assigns(region->roots[r], variable)) return true;
  return false;
}

Bits short_counters(const Body *body, int statement) { return find_counters(body, statement, &(Bits){0}); }

static bool may_fix(const Body *body, int p) {
  const Node *node = node_without_conversions(body->region->parameters[p].value.expression);
  return node->kind == NODE_VAR && !node->macro && node->var->storage == STORAGE_PARAMETER &&
         !node->var->is_address_taken && !node->var->type_may_change &&
         !body->region->parameters[p].value.evaluated_in && !is_assigned_in(body->region, node->var) &&
         body->estimates[p] >= 0 && body->estimates[p] == floor(body->estimates[p]);
}

Bits short_parameters(const Body *body, Bits statements) {
  Bits parameters = 0, variables = 0;
  FOR_EACH_BIT (s, statements) find_counters(body, s, &parameters);
  FOR_EACH_BIT (p, parameters) variables |= (Bits)may_fix(body, p) << p;
  return variables;
}

static bool find_variable(const Node *node, void *found) {
  bool is_constant =
      node->kind == NODE_VAR && node->var->type->is_const && node->var->storage != STORAGE_PARAMETER;
  *(bool *)found |= (node->kind == NODE_VAR && !is_constant) || node->kind == NODE_CALL;
  return true;
}

ShortBounds short_bounds(const Body *body, int statement, int counter) {
  const Domain *domain = &body->region->statements[statement].domain;
  Affine width = {0};
  int count = 0;
  for (const Affine *c = domain->constraints; c < domain->constraints + domain->constraint_count; c++)
    if (c->counter[counter]) {
      width = affine_add(&width, 1, c);
      count++;
    }
  ShortBounds worst = count == 2 ? BOUNDS_LITERAL : BOUNDS_VARYING;
  FOR_EACH_BIT (p, affine_parameters(&width)) {
    bool is_variable = false;
    node_visit(body->region->parameters[p].value.expression, find_variable, &is_variable);
    ShortBounds own = !is_variable ? BOUNDS_MACRO : BOUNDS_VARYING;
    if (may_fix(body, p)) own = BOUNDS_ARGUMENT;
    if (own > worst) worst = own;
  }
  return worst;
}
