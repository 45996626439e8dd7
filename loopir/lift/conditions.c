/* Conditions as unions of convex cases. */
#include "loopir/lift/lifter.h"

static const Cases ANY_CASE = {.count = 1};

static Cases one_case(const Poly *a, const Poly *b, int count) {
  return (Cases){.items = {{{a, b}, count}}, .count = 1, .is_exact = true};
}

static Cases both(const Cases *a, const Cases *b) {
  if (a->count * b->count > MAX_PIECES) return ANY_CASE;
  Cases product = {.is_exact = a->is_exact && b->is_exact};
  for (const Clause *x = a->items; x < a->items + a->count; x++) {
    for (const Clause *y = b->items; y < b->items + b->count; y++) {
      if (x->count + y->count > MAX_CLAUSE) return ANY_CASE;
      Clause clause = *x;
      for (int c = 0; c < y->count; c++) clause.items[clause.count++] = y->items[c];
      product.items[product.count++] = clause;
    }
  }
  return product;
}

static Cases either(const Cases *a, const Cases *b) {
  if (a->count + b->count > MAX_PIECES) return ANY_CASE;
  Cases sum = *a;
  sum.is_exact &= b->is_exact;
  for (int c = 0; c < b->count; c++) sum.items[sum.count++] = b->items[c];
  return sum;
}

static Test opaque(Value value) { return (Test){.yes = ANY_CASE, .no = ANY_CASE, .value = value}; }

static Test negated(Test test) { return (Test){.yes = test.no, .no = test.yes, .value = test.value}; }

static Test at_least_zero(Lifter *l, const Poly *poly, Value value) {
  const Poly *opposite = poly_linear(l->scratch, -1, poly, -1);
  if (!opposite) return opaque(value);
  return (Test){one_case(poly, NULL, 1), one_case(opposite, NULL, 1), .comparison = poly, .value = value};
}

static Test nonzero(Lifter *l, const Poly *poly, Value value) {
  const Poly *below = poly_linear(l->scratch, -1, poly, -1), *above = poly_linear(l->scratch, 1, poly, -1);
  if (!below || !above) return opaque(value);
  Cases less = one_case(below, NULL, 1), greater = one_case(above, NULL, 1);
  return (Test){either(&less, &greater), one_case(poly, poly_linear(l->scratch, -1, poly, 0), 2),
                .difference = poly, .value = value};
}

static Test compare(Lifter *l, const Node *node) {
  const Type *left = node->kids[0]->type, *right = node->kids[1]->type;
  Value kids[2], gap = {0};
  kids[0] = evaluate_value(l, node->kids[0]);
  kids[1] = evaluate_value(l, node->kids[1]);
  if (is_integer(left) && is_integer(right)) {
    Value a = settle_operand(l, kids[0], left), b = settle_operand(l, kids[1], right);
    gap = (Value){.poly = poly_add(l->scratch, a.poly, -1, b.poly), .needs = need_both(l, a.needs, b.needs)};
  } else if (left->kind == TYPE_POINTER && right->kind == TYPE_POINTER) {
    gap = pointer_difference(l, kids[0], kids[1], left);
  }
  Value value = with_node(l, (Value){.needs = gap.needs}, node, kids, 2);
  value.is_risky |= may_raise_flags(node);
  if (node->op == OP_NE) return nonzero(l, gap.poly, value);
  if (node->op == OP_EQ) return negated(nonzero(l, gap.poly, value));
  int sign = node->op == OP_GT || node->op == OP_GE ? 1 : -1,
      strictness = node->op == OP_GT || node->op == OP_LT;
  return at_least_zero(l, poly_linear(l->scratch, sign, gap.poly, -strictness), value);
}

static Test connect(Lifter *l, const Node *node) {
  bool is_and = node->op == OP_LOGICAL_AND;
  Test first = evaluate_test(l, node->kids[0]);
  if (!is_and) first = negated(first);
  State skipped = state_copy(l, &l->state);
  assume_cases(l, &first.yes, &first);
  Test second = evaluate_test(l, node->kids[1]);
  if (!is_and) second = negated(second);
  l->state = state_join(l, l->state, skipped, NULL);
  l->state.path = skipped.path;
  Cases fails_late = both(&first.yes, &second.no);
  Value kids[2] = {first.value, second.value}, value = {.needs = need_both(l, kids[0].needs, kids[1].needs)};
  Test test = {both(&first.yes, &second.yes), either(&first.no, &fails_late),
               .value = with_node(l, value, node, kids, 2)};
  return is_and ? test : negated(test);
}

static Test test_kind(Lifter *l, const Node *node) {
  bool is_widening = node->kind == NODE_CAST && node->type->kind == TYPE_BOOL;
  if (node->kind == NODE_PAREN || is_widening || (node->kind == NODE_UNARY && node->op == OP_NOT)) {
    Test test = evaluate_test(l, node->kids[0]);
    test.value = with_node(l, test.value, node, &test.value, 1);
    return node->op == OP_NOT ? negated(test) : test;
  }
  if (node->kind == NODE_BINARY && node->op >= OP_LT && node->op <= OP_NE) return compare(l, node);
  if (node->kind == NODE_BINARY && (node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR))
    return connect(l, node);
  Value value = evaluate_value(l, node);
  if (!is_integer(node->type))
    return opaque((Value){
        .node = value.node, .weight = value.weight, .needs = value.needs, .is_risky = value.is_risky});
  value = settle_operand(l, value, node->type);
  return nonzero(l, value.poly, value);
}

/* With a variable's value put in, a test may read `0 <= u` for an unsigned u, of which gcc warns. */
static const Node *without_sign_test(const Node *node, void *arena) {
  if (node->macro) return node;
  if (node->kind != NODE_BINARY || node->op < OP_LT || node->op > OP_GE) return NULL;
  bool is_at_least = node->op == OP_LE || node->op == OP_GE;
  int side = node->op == OP_GE || node->op == OP_LT;
  const Node *zero = node->kids[side], *value = node->kids[!side];
  const Type *type = node_without_conversions(value)->type;
  if (!is_literal_zero(zero) || !is_integer(type) || type->is_signed) return NULL;
  const Node *either =
      node_binary(arena, OP_LOGICAL_OR, node->type, node_binary(arena, OP_GT, node->type, value, zero),
                  node_binary(arena, OP_EQ, node->type, value, zero));
  return is_at_least ? either : node_unary(arena, OP_NOT, node->type, either);
}

/* An invariant condition of any shape is convex as a parameter of its own. */
static Test as_flag(Lifter *l, Test test) {
  const Type *plain = type_integer(4, true);
  Value flag = test.value;
  const Node *arms[] = {node_rewrite(l->arena, flag.node, without_sign_test, l->arena),
                        node_integer(l->arena, plain, 1), node_integer(l->arena, plain, 0)};
  flag.node = node_new(l->arena, NODE_CONDITIONAL, plain, arms, 3);
  int id = symbol_for(l, &flag);
  if (id == NO_SYMBOL) return test;
  symbol_at(l, id)->is_flag = true;
  Test convex = at_least_zero(l, poly_linear(l->scratch, 1, poly_symbol(l->scratch, id), -1), test.value);
  convex.comparison = NULL;
  return convex;
}

Test evaluate_test(Lifter *l, const Node *node) {
  if (!spend_effort(l, 1)) return opaque((Value){0});
  int first = l->references.count;
  Test test = test_kind(l, node);
  if (node->macro || node->is_macro_fragment) {
    bool has_name = test.value.node == node && (!l->frame || callee_name_carries_over(l, node));
    test = opaque(has_name ? test.value : (Value){0});
  }
  bool is_convex = test.yes.is_exact && test.yes.count == 1 && test.no.is_exact && test.no.count == 1;
  if (test.value.node && !is_convex) test = as_flag(l, test);
  test.source = node;
  test.first_reference = first;
  test.end_reference = l->references.count;
  return test;
}

static const SourceTest *source_test(Lifter *l, const Test *test, bool holds) {
  if (l->rehearsals || l->frame || !test->source || test->end_reference > l->references.count ||
      node_has_effects(test->source))
    return NULL;
  SourceTest source = {test->source, holds, l->state,
                       .load_count = test->end_reference - test->first_reference};
  if (!source.load_count) return NULL;
  source.state.slots = COPY_ARRAY(l->scratch, Slot, l->state.slots, l->state.slot_count);
  source.loads =
      COPY_ARRAY(l->scratch, Reference *, l->references.items + test->first_reference, source.load_count);
  return COPY(l->scratch, SourceTest, &source);
}

void assume_cases(Lifter *l, const Cases *cases, const Test *test) {
  const Path *before = l->state.path;
  if (cases->count == 1)
    l->state.path = path_with_clause(l, l->state.path, &cases->items[0], test->value.needs);
  if (cases->count != 1 || !cases->is_exact) l->state.path = path_with(l, l->state.path, NULL, NULL);
  if (l->state.path == before || is_affine(l, l->state.path->constraint)) return;
  Path *path = COPY(l->scratch, Path, l->state.path);
  path->test = source_test(l, test, cases == &test->yes);
  l->state.path = path;
}
