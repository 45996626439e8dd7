/* Lifting pins the sizes of elements, whether or not the proof turns on them. */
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

/* The lifter writes these, and no others, as plain text. */
static bool pin_is_of_size(const Node *pin) {
  return pin->kind == NODE_TEXT && starts_with(pin->name, "(sizeof(");
}

const Region *rearranged_region(Arena *arena, const Region *region) {
  if (needs_sizes(region)) return region;
  Nodes pins = {0};
  for (int p = 0; p < region->pin_count; p++)
    if (!pin_is_of_size(region->pins[p])) PUSH(arena, pins, region->pins[p]);
  Region *lighter = COPY(arena, Region, region);
  lighter->pins = pins.items;
  lighter->pin_count = pins.count;
  return lighter;
}
