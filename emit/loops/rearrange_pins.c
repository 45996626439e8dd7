/* Lifting pins the sizes of elements and the types of macros, whether or not the proof turns on them. */
#include "emit/loops/rearrange.h"

#include "ast/node.h"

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
static bool counts_bytes(const Node *node, int calls_left) {
  if (!node) return false;
  if (node->kind == NODE_UNKNOWN || (node->type && node->type->is_union) || is_size_or_offset(node) ||
      (node->macro && is_address(node->type)))
    return true;
  if (node->kind == NODE_CAST && is_address(node->type) &&
      !(node->is_implicit && node->kids[0]->type->kind == TYPE_ARRAY))
    return true;
  if (node->kind == NODE_MEMBER && node->is_arrow && node->kids[0]->type->element->is_union) return true;
  bool is_library_call = node->kind == NODE_CALL && node->function->is_from_system;
  if (node->kind == NODE_CALL && !is_library_call &&
      (!calls_left || !node->function->body || counts_bytes(node->function->body, calls_left - 1)))
    return true;
  for (int k = 0; k < node->kid_count; k++)
    if (counts_bytes(node->kids[k], calls_left) || (is_library_call && is_address(node->kids[k]->type)))
      return true;
  return false;
}

/* Without that, all offsets into an array scale with its elements, and the dependences stay as they are. */
static bool needs_sizes(const Region *region) {
  enum { CALLS_FOLLOWED = 2 };
  for (int r = 0; r < region->root_count; r++)
    if (counts_bytes(region->roots[r], CALLS_FOLLOWED)) return true;
  for (int s = 0; s < region->statement_count; s++)
    if (counts_bytes(region->statements[s].body, CALLS_FOLLOWED)) return true;
  return false;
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

static bool pins_size(const Node *pin) {
  return pin->kind == NODE_TEXT && !strncmp(pin->name, "(sizeof(", strlen("(sizeof("));
}

static bool pins_macro_type(Arena *arena, const Region *region, const Node *pin) {
  for (int p = 0; pin->kind == NODE_TEXT && *pin->name == '(' && p < region->parameter_count; p++) {
    const Node *value = region->parameters[p].value.expression;
    while (!value->macro && value->kind == NODE_CAST) value = value->kids[0];
    if (value->macro && strstr(pin->name, arena_format(arena, "_Generic(%s, ", value->macro))) return true;
  }
  return false;
}

const Region *rearranged_region(Arena *arena, const Region *region) {
  bool keeps_sizes = needs_sizes(region), keeps_types = needs_macro_types(region);
  LIST(const Node *) pins = {0};
  for (int p = 0; p < region->pin_count; p++) {
    const Node *pin = region->pins[p];
    if (pins_size(pin) ? keeps_sizes : keeps_types || !pins_macro_type(arena, region, pin))
      PUSH(arena, pins, pin);
  }
  Region *lighter = COPY(arena, Region, region);
  lighter->pins = pins.items;
  lighter->pin_count = pins.count;
  return lighter;
}
