/* Lifting pins the sizes of elements and the types of macros, whether or not the proof turns on them. */
#include "emit/loops/rearrange.h"

#include "ast/flow/summary.h"
#include "ast/node.h"
#include "base/text.h"

#include <string.h>

bool mentions_macro(const Node *node) {
  if (node && (node->macro || node->is_macro_fragment)) return true;
  for (int k = 0; node && k < node->kid_count; k++)
    if (mentions_macro(node->kids[k])) return true;
  return false;
}

static bool is_address(const Type *type) {
  return type && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY);
}

static bool is_size_or_offset(const Node *node) { return node->is_symbolic && strpbrk(node->name, "( *"); }

/* Whether memory may be reached other than by whole elements or fields of its own type. */
static bool counts_bytes(const Node *node) {
  if (node->kind == NODE_UNKNOWN || (node->type && node->type->is_union) || is_size_or_offset(node) ||
      (node->macro && is_address(node->type)))
    return true;
  if (node->kind == NODE_CAST && is_address(node->type))
    return !node->is_implicit || node->kids[0]->type->kind != TYPE_ARRAY;
  if (node->kind == NODE_MEMBER && node->is_arrow) return node->kids[0]->type->element->is_union;
  for (int k = 0; node->kind == NODE_CALL && node->function->is_from_system && k < node->kid_count; k++)
    if (is_address(node->kids[k]->type)) return true;
  return false;
}

static void find_byte_count(const Node *node, void *found) { *(bool *)found |= counts_bytes(node); }

/* Without that, all offsets into an array scale with its elements, and the dependences stay as they are. */
static bool needs_sizes(const Region *region) {
  bool is_found = false;
  for (int r = 0; r < region->root_count; r++) summary_visit(region->roots[r], find_byte_count, &is_found);
  for (int s = 0; s < region->statement_count; s++)
    summary_visit(region->statements[s].body, find_byte_count, &is_found);
  return is_found;
}

/* Whether an `if` or a `?:` tests a macro other than as `MACRO > literal`, which means the same in any type.
 */
static bool tests_macro(const Node *node) {
  if (!node) return false;
  if ((node->kind == NODE_IF || node->kind == NODE_CONDITIONAL) && mentions_macro(node->kids[0])) {
    const Node *test = node->kids[0];
    if (test->op != OP_GT || !test->kids[0]->macro || test->kids[1]->kind != NODE_INTEGER ||
        mentions_macro(test->kids[1]))
      return true;
  }
  for (int k = 0; k < node->kid_count; k++)
    if (tests_macro(node->kids[k])) return true;
  return false;
}

static Bits addressing_parameters(const Region *region, const Access *access) {
  const Array *array = &region->arrays[access->array];
  Bits used = 0;
  for (int d = 0; d < array->dimension_count; d++) {
    used |= affine_parameters(&access->subscripts[d].low) | affine_parameters(&access->subscripts[d].high);
    if (!subscript_is_exact(&access->subscripts[d])) used = ~(Bits)0;
    for (int t = 0; t < array->strides[d].term_count; t++)
      for (int f = 0; f < array->strides[d].terms[t].degree; f++)
        used |= bit(array->strides[d].terms[t].factors[f]);
  }
  return used;
}

static bool only_ends_loops(const Region *region, const Statement *statement, int parameter) {
  for (int c = 0; c < statement->domain.constraint_count; c++) {
    const Affine *constraint = &statement->domain.constraints[c];
    if (!constraint->parameter[parameter]) continue;
    if (constraint->parameter[parameter] < 0) return false;
    FOR_EACH_BIT (d, affine_counters(constraint))
      if (constraint->counter[d] > 0) return false;
  }
  for (int a = 0; a < statement->access_count; a++) {
    const Access *access = &statement->accesses[a];
    if (array_is_written(region, access->array) && bits_has(addressing_parameters(region, access), parameter))
      return false;
  }
  return true;
}

/* Where macros only stand in upper bounds, the proof holds for loops of any length. The headers then run as
   long as they did, whatever type the macros have. */
static bool needs_macro_types(const Region *region) {
  for (int r = 0; r < region->root_count; r++)
    if (tests_macro(region->roots[r])) return true;
  for (int p = 0; p < region->parameter_count; p++) {
    const Node *value = region->parameters[p].value.expression;
    if (!mentions_macro(value)) continue;
    if (!node_without_conversions(value)->type->is_signed) return true;
    for (int s = 0; s < region->statement_count; s++)
      if (!only_ends_loops(region, &region->statements[s], p)) return true;
  }
  return false;
}

/* The lifter writes these, and no others, as plain text. */
static bool pin_is_of_size(const Node *pin) {
  return pin->kind == NODE_TEXT && starts_with(pin->name, "(sizeof(");
}

const Region *rearranged_region(Arena *arena, const Region *region) {
  if (needs_sizes(region)) return region;
  Nodes pins = {0};
  for (int p = needs_macro_types(region) ? 0 : region->number_pin_count; p < region->pin_count; p++)
    if (!pin_is_of_size(region->pins[p])) PUSH(arena, pins, region->pins[p]);
  Region *lighter = COPY(arena, Region, region);
  lighter->pins = pins.items;
  lighter->pin_count = pins.count;
  return lighter;
}
