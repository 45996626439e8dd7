/* clang computes both sides of a branch. gcc keeps whatever may raise a flag behind its condition, which
   takes the masks of the widest vectors, and it has none for a conversion or a root. Both need masked moves
   for memory that only a branch touches. */
#include "costmodel/branches.h"

#include "ast/flow/anticipation.h"
#include "ast/flow/library.h"
#include "costmodel/counter.h"
#include "loopir/analysis/selects.h"

#include <string.h>

enum { MASKED_MOVE_BYTES = 32, MASKED_ARITHMETIC_BYTES = 64, LEAST_MASKED_ELEMENT = 4 };

/* What stands under a condition. */
typedef struct {
  bool has_arithmetic, has_conversion; /* in floating point; the second, or a root */
  bool has_selects;                    /* as another form */
  int select_count;
  bool has_doubles;
} Branches;

typedef struct {
  Branches whole, action; /* the second leaves out a test that stands around it all */
} StatementBranches;

static bool is_float(const Node *node) { return node && node->type && node->type->kind == TYPE_FLOAT; }

static void read_branches(const Node *node, bool is_conditional, Branches *branches) {
  if (!node) return;
  const Node *operand = node->kid_count ? node->kids[0] : NULL;
  branches->has_doubles |= is_float(node) && node->type->size > 4;
  if (is_conditional && operand && (is_float(node) || is_float(operand))) {
    bool is_literal = operand->kind == NODE_INTEGER || operand->kind == NODE_FLOAT;
    branches->has_arithmetic |=
        node->kind == NODE_BINARY || (node->kind == NODE_ASSIGN && node->op != OP_NONE);
    branches->has_conversion |=
        (node->kind == NODE_CAST && !is_literal) ||
        (node->kind == NODE_CALL && library_function(node->function).lowering == LOWERED_SQUARE_ROOT);
  }
  int certain = node->kind == NODE_IF ? 1 : node->type ? flow_certain_operands(node) : node->kid_count;
  for (int k = 0; k < node->kid_count; k++) {
    read_branches(node->kids[k], is_conditional || k >= certain, branches);
    is_conditional |= node->kind == NODE_BLOCK && node_contains(node->kids[k], NODE_CONTINUE);
  }
}

static Branches branches_in(Arena *arena, const Body *body, int statement, const Node *code) {
  Branches branches = {0};
  read_branches(code, false, &branches);
  if (!branches.has_arithmetic && !branches.has_conversion) return branches;
  Selects selects = selects_of(arena, body, statement, code, NULL);
  branches.has_selects = selects.code != NULL;
  branches.select_count = selects.count;
  return branches;
}

static const void *read_statements(Arena *arena, void *context) {
  const Body *body = context;
  StatementBranches *all = NEW_ARRAY(arena, StatementBranches, body->region->statement_count);
  for (int s = 0; s < body->region->statement_count; s++)
    all[s] = (StatementBranches){branches_in(arena, body, s, body->region->statements[s].body),
                                 branches_in(arena, body, s, conditions_of(body)[s].action)};
  return all;
}

static const StatementBranches *branches_of(const Body *body) {
  return body_cached(body, hash_string("branches"), read_statements, (void *)body);
}

bool statements_have_selects(const Body *body, Bits statements) {
  const StatementBranches *all = branches_of(body);
  FOR_EACH_BIT (s, statements)
    if (all[s].whole.has_selects || all[s].action.has_selects) return true;
  return false;
}

static bool is_sure(const Counter *c, const Reference *reference, bool counts_covered) {
  Conditions conditions = c->conditions[reference->statement];
  if (!counts_covered) conditions.covered = 0;
  return access_is_sure(&conditions, c->test_place,
                        &c->survey->flat->region->statements[reference->statement], reference->access);
}

bool may_stay_in_register(const Counter *c, const Reference *reference) {
  /* gcc leaves an array of lanes in memory if its stores are masked. */
  bool masks = c->lanes >= 0 && !c->selects && c->machine->compiler.family == COMPILER_GCC;
  return is_sure(c, reference, !masks || !reference->access->writes);
}

/* Whether the compiler sees that the kernel uses the element in any case: surely, or in both branches. */
static bool is_seen_unconditional(const Counter *c, const Reference *reference) {
  FOR_EACH_BIT (s, c->kernel->statements)
    for (int t = 0; t < c->survey->passes[s].touches.count; t++) {
      const Reference *other = &c->survey->passes[s].touches.items[t].reference;
      if (other->family != reference->family || other->access->writes < reference->access->writes ||
          memcmp(other->offsets, reference->offsets, sizeof other->offsets))
        continue;
      if (is_sure(c, other, false) || (other != reference && s == reference->statement &&
                                       other->access->writes == reference->access->writes))
        return true;
    }
  return false;
}

static bool count_masked_move(Counter *c, const Touch *touch, bool has_selects) {
  const Reference *reference = &touch->reference;
  const Access *access = reference->access;
  const Array *array = &c->survey->flat->region->arrays[access->array];
  if (array->variable && !array->dimension_count) return true;
  /* The read that keeps stores off a loaded base or bound stands nowhere in the code. */
  if (!access->node && !access->writes && !reference->varies) return true;
  bool is_held = c->kernel->jams && is_sure(c, reference, true);
  if (is_sure(c, reference, has_selects || (is_held && !access->writes)) ||
      is_seen_unconditional(c, reference))
    return true;
  bool is_clang = c->machine->compiler.family == COMPILER_CLANG;
  if (is_clang && is_held) return true;
  const Statement *statement = &c->survey->flat->region->statements[reference->statement];
  if (!is_clang && c->is_original &&
      accesses_have(c->conditions[reference->statement].narrow_sums, statement, access))
    return false;
  int bytes = c->machine->vector_bytes;
  if (bytes < (access->type->size < LEAST_MASKED_ELEMENT ? MASKED_ARITHMETIC_BYTES : MASKED_MOVE_BYTES))
    return false;
  double stride = touch_stride(touch, c->lanes), count = multiplicity(c, reference->varies | bit(c->lanes));
  if (stride == (double)access->type->size) {
    c->features->step.operations[WORK_INTEGER] += access->writes * c->w->masked_store_instructions * count;
    return true;
  }
  /* clang loads one place for each lane, also if it is the same for all. */
  if (stride == 0) c->features->step.loads += count * c->width;
  return is_clang || (stride != 0 && !access->writes && bytes >= MASKED_ARITHMETIC_BYTES);
}

static bool count_lane_branches(Counter *c, int statement, const Branches *branches) {
  const Downstream *compiler = &c->machine->compiler;
  bool has_selects = c->selects && branches->has_selects;
  int bytes = c->machine->vector_bytes;
  if (has_selects) {
    if (branches->has_doubles && bytes < MASKED_MOVE_BYTES) return false;
    c->features->step.operations[WORK_INTEGER] += branches->select_count * multiplicity(c, ~(Bits)0);
  } else if (compiler->family == COMPILER_GCC && !compiler->reorders_sums) {
    if (branches->has_conversion || (branches->has_arithmetic && bytes < MASKED_ARITHMETIC_BYTES))
      return false;
  }
  const Passage *passage = &c->survey->passes[statement];
  for (int t = 0; t < passage->touches.count; t++)
    if (!passage->touches.items[t].reference.access->is_certain &&
        !count_masked_move(c, &passage->touches.items[t], has_selects))
      return false;
  return true;
}

/* A compiler copies a loop for each outcome of a test that is the same in all lanes, but only of a few. */
static bool has_few_uniform_tests(const Counter *c) {
  double tests = 0;
  FOR_EACH_BIT (s, c->kernel->statements) {
    Bits varies = test_depths(&c->conditions[s], &c->survey->bases[s]);
    if (!bits_has(varies, c->lanes)) tests += multiplicity(c, varies);
  }
  return tests <= (c->lanes == c->kernel->inner);
}

bool count_branches(Counter *c) {
  CoreFeatures *features = c->features;
  if (c->lanes >= 0 && !c->test_place && !has_few_uniform_tests(c)) return false;
  if (c->test_place) {
    features->step.operations[WORK_INTEGER] -= c->w->branch_instructions * multiplicity(c, ~(Bits)0);
    (c->test_place == TEST_ONCE ? &features->entry : &features->step)->operations[WORK_OPAQUE] +=
        c->w->data_test_cycles;
  }
  const StatementBranches *all = branches_of(c->survey->flat->body);
  FOR_EACH_BIT (s, c->kernel->statements) {
    const Branches *branches = c->test_place ? &all[s].action : &all[s].whole;
    if (c->lanes >= 0 && !count_lane_branches(c, s, branches)) return false;
    /* Scalar code keeps such a branch. */
    if (c->lanes < 0 && branches->has_selects)
      features->step.operations[WORK_OPAQUE] += c->w->data_test_cycles * c->copy_count;
  }
  return true;
}
