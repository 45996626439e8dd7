#include "costmodel/narrow.h"

#include "ast/node.h"
#include "loopir/analysis/narrow_lanes.h"

#include <math.h>

enum { LEAST_VECTOR_BYTES = 16 };

static bool is_narrow(const Node *node) {
  while (node->kind == NODE_PAREN || (node->kind == NODE_CAST && node->type->size > 2)) node = node->kids[0];
  return node->type && node->type->kind == TYPE_INTEGER && node->type->size <= 2;
}

static bool count_product(const Node *node, void *count) {
  *(int *)count += node->kind == NODE_BINARY && node->op == OP_MUL && node->type->kind == TYPE_INTEGER &&
                   is_narrow(node->kids[0]) && is_narrow(node->kids[1]);
  return true;
}

bool narrow_core_features(const Survey *survey, const Machine *machine, const Kernel *kernel, CodeShape shape,
                          CoreFeatures *features) {
  const FlatNest *flat = survey->flat;
  int element =
      shape.lanes < 0 ? 0 : narrowest_in_lanes(flat, survey->bases, kernel->statements, shape.lanes);
  if (!element) return core_features(survey, machine, kernel, shape, features);
  if (bits_has(kernel->jams, shape.lanes) && machine->compiler.family != COMPILER_CLANG) {
    shape.vector_bytes =
        element * lanes_filled(flat, kernel->leader, shape.lanes, shape.vector_bytes / element);
    if (shape.vector_bytes < LEAST_VECTOR_BYTES) return false;
  }
  if (!core_features(survey, machine, kernel, shape, features)) return false;
  int products = 0;
  FOR_EACH_BIT (s, kernel->statements) node_visit(flat->region->statements[s].body, count_product, &products);
  if (!products) return true;
  if (shape.lanes == kernel->inner && !kernel->jams && features->chain_cycles > 0) {
    /* A dot product has an instruction that multiplies and adds two pairs of 16 bits in each lane. Bytes must
       be widened for it. */
    double steps = features->steps_per_entry;
    features->steps_per_entry = fmax(fmin(steps, 2), steps * (element == 2 ? 0.5 : 0.75));
    return true;
  }
  /* Elsewhere each vector of products is put together from two halves. */
  double vectors = features->copies / bits_count(kernel->statements);
  if (bits_has(kernel->jams, shape.lanes))
    vectors *= fmax(1, 4.0 * flat_tree(flat, kernel->leader, shape.lanes)->jam / shape.vector_bytes);
  features->step.shuffles += products * vectors;
  return true;
}
