#include "loopir/analysis/verify.h"

#include "ast/node.h"
#include "ast/parts.h"

#include <string.h>

typedef struct {
  const Region *region;
  Bits inspected; /* the parameters that inspections compute */
  const char *broken;
} Verifier;

/* Returns `holds`, so that the caller can leave out the checks that rest on it. */
static bool expect(Verifier *v, bool holds, const char *invariant) {
  if (!holds && !v->broken) v->broken = invariant;
  return holds;
}

static bool in_range(int value, int end) { return value >= 0 && value < end; }

static int loops_around(const SourceLoop *loop) { return loop ? loop->depth + 1 : 0; }

static void verify_affine(Verifier *v, const Affine *affine, int depth, int parameter_count) {
  expect(v, !(affine_counters(affine) >> depth), "an affine form uses only the counters around it");
  expect(v, !(affine_parameters(affine) >> parameter_count), "an affine form uses only earlier parameters");
}

static void verify_domain(Verifier *v, const Domain *domain, int parameter_count) {
  if (!expect(v, in_range(domain->depth, MAX_COUNTERS + 1), "a domain's depth is within the limit")) return;
  for (int c = 0; c < domain->constraint_count; c++) {
    const Affine *constraint = &domain->constraints[c];
    verify_affine(v, constraint, domain->depth, parameter_count);
    expect(v, affine_fits(constraint), "a constraint's coefficients are within the limit");
  }
}

static void verify_iterations(Verifier *v, const Domain *domain, const SourceLoop *loop) {
  expect(v, domain->depth == loops_around(loop), "a domain has one counter for each loop");
  verify_domain(v, domain, v->region->parameter_count);
  for (int c = 0; c < domain->constraint_count; c++)
    expect(v, !(affine_parameters(&domain->constraints[c]) & v->inspected),
           "an inspected parameter is in no domain");
}

static void verify_invariant(Verifier *v, const Invariant *invariant, int parameter_count) {
  if (!expect(v, invariant->expression, "an invariant has an expression")) return;
  expect(v, !node_contains(invariant->expression, NODE_ASSIGN), "an invariant assigns nothing");
  if (invariant->evaluated_in) verify_domain(v, invariant->evaluated_in, parameter_count);
}

static void verify_inspection(Verifier *v, const Inspection *inspection) {
  int parameter = inspection->parameter;
  if (!expect(v, in_range(parameter, v->region->parameter_count), "an inspection computes a parameter"))
    return;
  const Node *expression = v->region->parameters[parameter].value.expression;
  expect(v, expression && expression->kind == NODE_VAR, "an inspected parameter is a variable");
  expect(v, inspection->counter && inspection->element, "an inspection has a counter and an element");
  verify_affine(v, &inspection->first, 0, parameter);
  verify_affine(v, &inspection->last, 0, parameter);
  v->inspected |= bit(parameter);
}

static void verify_loop(Verifier *v, int index) {
  const SourceLoop *loop = v->region->loops[index], *open = index ? v->region->loops[index - 1] : NULL;
  while (open && open != loop->parent) open = open->parent;
  expect(v, open == loop->parent, "the loops are in preorder");
  expect(v, loop->depth == loops_around(loop->parent), "a loop is one deeper than its parent");
  expect(v, loop->node && loop->counter, "a loop has a node and a counter");
  verify_iterations(v, &loop->domain, loop);
}

static void verify_monomial(Verifier *v, const Monomial *monomial) {
  if (!expect(v, in_range(monomial->degree, MAX_DEGREE + 1), "a monomial's degree is within the limit"))
    return;
  for (int f = 0; f < monomial->degree; f++) {
    expect(v, in_range(monomial->factors[f], v->region->parameter_count), "a factor is a parameter");
    expect(v, !f || monomial->factors[f - 1] <= monomial->factors[f], "a monomial's factors ascend");
  }
}

static void verify_array(Verifier *v, const Array *array) {
  expect(v, array->name, "an array has a name");
  if (array->kind == ARRAY_ANYWHERE) return;
  expect(v, array->kind != ARRAY_VARIABLE || array->variable, "a variable's array names the variable");
  if (!array->is_temporary) verify_invariant(v, &array->base, v->region->parameter_count);
  if (!expect(v, in_range(array->dimension_count, MAX_DIMENSIONS + 1), "the dimensions are within the limit"))
    return;
  expect(v, !bits_has(array->typed_dimensions, 0) && !(array->typed_dimensions >> array->dimension_count),
         "only inner dimensions are typed");
  for (int d = 0; d < array->dimension_count; d++)
    for (int t = 0; t < array->strides[d].term_count; t++) verify_monomial(v, &array->strides[d].terms[t]);
}

static void verify_temporary_use(Verifier *v, const Statement *statement, const Access *access) {
  const Array *array = &v->region->arrays[access->array];
  expect(v, array->private_depth <= loops_around(statement->loop), "a temporary is used inside its loops");
  expect(v, array->variable || (access->node && access_is_exact(v->region, access)),
         "an access to a buffer is exact and has a node");
}

static void verify_access(Verifier *v, const Statement *statement, const Access *access) {
  const Region *region = v->region;
  if (!expect(v, in_range(access->array, region->array_count), "an access is to one of the arrays") ||
      !expect(v, access->type && access->cause, "an access has a type and a cause"))
    return;
  const Array *array = &region->arrays[access->array];
  expect(v, access->reads || access->writes, "an access reads or writes");
  expect(v, array->kind != ARRAY_ANYWHERE || !access->writes, "an unbounded address is only read");
  expect(v, !access->callee || access->in_callee, "an access in a callee has its place there");
  expect(v, !access->node || node_has_part(statement->body, access->node),
         "an access's node is in its statement");
  for (const Subscript *s = access->subscripts; s < access->subscripts + array->dimension_count; s++) {
    if (s->has_low) verify_affine(v, &s->low, statement->domain.depth, region->parameter_count);
    if (s->has_high) verify_affine(v, &s->high, statement->domain.depth, region->parameter_count);
  }
  if (array->is_temporary) verify_temporary_use(v, statement, access);
}

static bool jumps_out(const Node *node, bool may_break, bool may_continue) {
  if (!node) return false;
  if (node->kind == NODE_BREAK) return !may_break;
  if (node->kind == NODE_CONTINUE) return !may_continue;
  may_continue |= node_is_loop(node);
  may_break |= node_is_loop(node) || node->kind == NODE_SWITCH;
  for (int k = 0; k < node->kid_count; k++)
    if (jumps_out(node->kids[k], may_break, may_continue)) return true;
  return node->kind == NODE_RETURN;
}

static void verify_bindings(Verifier *v, const Statement *statement) {
  for (int b = 0; b < statement->binding_count; b++) {
    const Binding *binding = &statement->bindings[b];
    if (!expect(v, binding->variable && binding->value, "a binding has a variable and a value")) return;
    expect(v, !node_contains(binding->value, NODE_ASSIGN), "a binding's value assigns nothing");
    for (int earlier = 0; earlier < b; earlier++)
      expect(v, !node_mentions(statement->bindings[earlier].value, binding->variable),
             "a binding mentions only earlier bindings");
  }
}

static bool extends(const Domain *part, const Domain *whole) {
  if (part->constraint_count < whole->constraint_count) return false;
  for (int c = 0; c < whole->constraint_count; c++)
    if (!affine_equal(&part->constraints[c], &whole->constraints[c])) return false;
  return true;
}

static void verify_statement(Verifier *v, const Statement *statement) {
  bool has_known_loop = !statement->loop;
  for (int k = 0; k < v->region->loop_count; k++) has_known_loop |= v->region->loops[k] == statement->loop;
  expect(v, has_known_loop, "a statement's loop is one of the region's");
  verify_iterations(v, &statement->domain, statement->loop);
  const Node *body = statement->body;
  if (!expect(v, body && node_is_statement(body), "a statement's body is a C statement") || v->broken) return;
  expect(v, body->kind != NODE_DECLARATIONS, "a statement declares nothing for later ones");
  expect(v, !jumps_out(body, false, false), "no jump leaves a statement");
  verify_bindings(v, statement);
  for (int a = 0; a < statement->access_count; a++) verify_access(v, statement, &statement->accesses[a]);
  if (!statement->interior) return;
  expect(v, extends(&statement->interior->domain, &statement->domain),
         "an interior's constraints begin with its statement's");
  verify_statement(v, statement->interior);
}

static void verify_fact(Verifier *v, const Fact *fact) {
  verify_domain(v, &fact->domain, v->region->parameter_count);
  if (v->broken) return;
  for (int t = 0; t < fact->term_count; t++) {
    verify_monomial(v, &fact->terms[t].scale);
    verify_affine(v, &fact->terms[t].factor, fact->domain.depth, v->region->parameter_count);
  }
}

static void verify_names(Verifier *v) {
  const Region *region = v->region;
  for (int a = 0; a < region->array_count; a++)
    for (int b = 0; b < a; b++) {
      const Array *x = &region->arrays[a], *y = &region->arrays[b];
      bool are_variables =
          x->kind == ARRAY_VARIABLE && y->kind == ARRAY_VARIABLE && x->variable && y->variable;
      if (are_variables && (x->is_temporary || y->is_temporary) && array_users(region, a) &&
          array_users(region, b))
        expect(v, strcmp(x->variable->name, y->variable->name) != 0, "a temporary has a name of its own");
    }
}

const char *region_verify(const Region *region) {
  if (region->statement_count > MAX_STATEMENTS || region->parameter_count > MAX_PARAMETERS)
    return "the statements and parameters are within their limits";
  Verifier v = {region};
  expect(&v, region->loop_count > 0, "a region has a loop");
  for (int i = 0; i < region->inspection_count; i++) verify_inspection(&v, &region->inspections[i]);
  for (int p = 0; p < region->parameter_count; p++) verify_invariant(&v, &region->parameters[p].value, p);
  for (int k = 0; k < region->loop_count; k++) verify_loop(&v, k);
  for (int a = 0; a < region->array_count; a++) verify_array(&v, &region->arrays[a]);
  for (int s = 0; s < region->statement_count && !v.broken; s++) verify_statement(&v, &region->statements[s]);
  for (int f = 0; f < region->fact_count; f++) verify_fact(&v, &region->facts[f]);
  if (!v.broken) verify_names(&v);
  return v.broken;
}
