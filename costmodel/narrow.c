#include "costmodel/narrow.h"

#include "ast/node.h"
#include "loopir/analysis/narrow_lanes.h"

#include <math.h>

enum { LEAST_VECTOR_BYTES = 16, BYTE_DOT_VECTOR_BYTES = 64 };

typedef struct {
  int count;
  bool mixes_signs; /* of two bytes */
} Products;

/* The type of an operand of 8 or 16 bits, before it is widened; else NULL. */
static const Type *narrow_type(const Node *node) {
  while (node->kind == NODE_PAREN || (node->kind == NODE_CAST && node->type->size > 2)) node = node->kids[0];
  return node->type && node->type->kind == TYPE_INTEGER && node->type->size <= 2 ? node->type : NULL;
}

static bool count_product(const Node *node, void *context) {
  if (node->kind != NODE_BINARY || node->op != OP_MUL || node->type->kind != TYPE_INTEGER) return true;
  Products *products = context;
  const Type *left = narrow_type(node->kids[0]), *right = narrow_type(node->kids[1]);
  if (!left || !right) return true;
  products->count++;
  products->mixes_signs |= left->size == 1 && right->size == 1 && left->is_signed != right->is_signed;
  return true;
}

/* A dot product has an instruction that multiplies and adds two pairs of 16 bits in each lane. Bytes must be
   widened for it. With AVX-512, gcc has one for four unsigned bytes times signed ones. */
static double dot_step_share(const Machine *machine, int element, Products products) {
  if (products.mixes_signs && machine->compiler.family == COMPILER_GCC)
    return machine->vector_bytes >= BYTE_DOT_VECTOR_BYTES ? 0.15 : 1;
  return element == 2 ? 0.5 : 0.75;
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
  Products products = {0};
  FOR_EACH_BIT (s, kernel->statements) node_visit(flat->region->statements[s].body, count_product, &products);
  if (!products.count) return true;
  if (shape.lanes == kernel->inner && !kernel->jams && features->chain_cycles > 0) {
    double steps = features->steps_per_entry;
    features->steps_per_entry = fmax(fmin(steps, 2), steps * dot_step_share(machine, element, products));
    return true;
  }
  /* Elsewhere two vectors of products are taken apart and widened, in three shuffles. */
  double vectors = features->copies / bits_count(kernel->statements);
  if (bits_has(kernel->jams, shape.lanes))
    vectors *= fmax(1, 4.0 * flat_tree(flat, kernel->leader, shape.lanes)->jam / shape.vector_bytes);
  features->step.shuffles += 1.5 * products.count * vectors;
  return true;
}
