#include "loopir/lift/row_limits.h"

#include <ctype.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

/* What stands in the brackets of the variable's declarator for the rows at `level`, if that is one word. */
static const char *length_word(const Lifter *l, const Var *var, int level) {
  if (!span_exists(var->where)) return NULL;
  const char *at = l->unit->source->bytes + var->where.begin;
  if (strncmp(at, var->name, strlen(var->name)) != 0) return NULL;
  at += strlen(var->name);
  bool is_pointer = *at == ')' && var->type->kind == TYPE_POINTER && !var->declared_type;
  at += is_pointer;
  for (int skipped = is_pointer ? level : level + 1; *at == '['; skipped--) {
    const char *word = at + 1 + strspn(at + 1, blanks), *end = word;
    at += 1 + strcspn(at + 1, "[]");
    if (*at++ != ']') return NULL;
    if (skipped) continue;
    while (isalnum((unsigned char)*end) || *end == '_') end++;
    return end + strspn(end, blanks) == at - 1 ? arena_substring(l->scratch, word, (size_t)(end - word))
                                               : NULL;
  }
  return NULL;
}

static bool is_defined_once(const Unit *unit, const char *macro) {
  int count = 0;
  for (int d = 0; d < unit->definitions.count; d++) count += !strcmp(unit->definitions.items[d].name, macro);
  return count <= 1;
}

/* Whether `node` has, in every build, the value that `word` had where `array` was declared. */
static bool is_length(const Lifter *l, const Node *node, const char *word, const Var *array,
                      const Type *row) {
  while (!node->macro && node->kind == NODE_CAST && node->is_implicit) node = node->kids[0];
  int64_t value = 0;
  if (node->macro || node->is_symbolic)
    return !strcmp(node->macro ? node->macro : node->name, word) && is_defined_once(l->unit, word) &&
           constant_value(node, &value) && value == row->length;
  const Var *var = node->kind == NODE_VAR ? node->var : NULL;
  return var && !strcmp(var->name, word) && !row->length && var->storage == STORAGE_PARAMETER &&
         var->where.begin < array->where.begin && !var->is_address_taken &&
         !table_get(&l->around->assigned, (uintptr_t)var);
}

/* The row's type, and how many levels of rows lie around it; NULL if it is not among the base's own. */
static const Type *row_type(const Base *base, const Symbol *size, int *level) {
  enum { FIRST_ROW_LEVEL = 2 }; /* that of `a[0]` */
  *level = 0;
  for (const Type *type = base->element; type->kind == TYPE_ARRAY; type = type->element, ++*level)
    if (size->node->name ? size->row_level == FIRST_ROW_LEVEL + *level : size->node->value == type->size)
      return type;
  return NULL;
}

static bool is_size_of_element(const Lifter *l, const Base *base, const Poly *step, const Type *row) {
  if (row->element->kind != TYPE_ARRAY)
    return !step || (poly_is_constant(step) && poly_constant_term(step) == row->element->size);
  int level = 0;
  return step && poly_as_symbol(step) != NO_SYMBOL &&
         row_type(base, symbol_at(l, poly_as_symbol(step)), &level) == row->element;
}

/* The row's length in the subscript's own units, as the declaration spells it; or NULL. */
static const Poly *declared_length(const Lifter *l, const RowPlace *place) {
  const Base *base = place->reference->address.base;
  const Var *var = base->variable ? base->variable->original : base->node->var;
  int level = 0;
  const Type *row = row_type(base, symbol_at(l, place->row_size), &level);
  if (!var || !row || base->kind == ARRAY_ROWS || !is_size_of_element(l, base, place->step, row)) return NULL;
  const char *word = length_word(l, var, level);
  if (!word) return NULL;
  int64_t unit = place->step ? 1 : row->element->size;
  if (isdigit((unsigned char)*word)) return poly_constant(l->scratch, unit * row->length);
  for (int id = 0; id < l->invariants.count; id++)
    if (is_length(l, symbol_at(l, id)->node, word, var, row))
      return poly_linear(l->scratch, unit, poly_symbol(l->scratch, id), 0);
  return NULL;
}

/* The size of a row that cannot be named is a plain number. */
static const Poly *bytes_of(const Lifter *l, const Poly *size) {
  const Node *node = poly_as_symbol(size) == NO_SYMBOL ? NULL : symbol_at(l, poly_as_symbol(size))->node;
  return node && !node->name ? poly_constant(l->scratch, node->value) : size;
}

/* What is left of the row after the place. */
static const Poly *room_after(Lifter *l, const RowPlace *place) {
  Arena *arena = l->scratch;
  const Poly *end = poly_linear(arena, 1, place->subscript, place->step ? 1 : place->reference->size);
  const Poly *length = declared_length(l, place);
  if (length) return poly_add(arena, length, -1, end);
  if (place->step) {
    const Poly *step = bytes_of(l, place->step);
    /* The guard handles a counter exactly only with a constant factor. */
    if (!poly_is_constant(step)) end = bound_of(l, end, SIDE_HIGH, place->reference->path, 0);
    end = poly_multiply(arena, end, step);
  }
  return poly_add(arena, bytes_of(l, poly_symbol(arena, place->row_size)), -1, end);
}

static bool is_negative_in_this_build(const Lifter *l, const Poly *invariant) {
  double sum = 0;
  for (const Term *term = invariant->terms; term < invariant->terms + invariant->count; term++) {
    double product = (double)term->coefficient;
    for (int f = 0; f < term->degree; f++) {
      int64_t value = 0;
      if (!constant_value(symbol_at(l, term->factors[f])->node, &value)) return false;
      product *= (double)value;
    }
    sum += product;
  }
  return sum < 0;
}

/* Only a guess, to spare a fast path that would never run. With several counters the bound may be loose. */
static bool seems_to_leave(Lifter *l, const RowPlace *place, const Poly *room) {
  const Poly *least = bound_of(l, room, SIDE_LOW, place->reference->path, 0);
  if (!poly_is_invariant(least) || (room->count > 1 && term_is_variant(&room->terms[1]))) return false;
  /* As in `a[0][k]` for k up to n * m. */
  for (int t = 0; place->is_one_row && !place->step && t < least->count; t++)
    if (least->terms[t].degree > 1 && least->terms[t].coefficient < 0) return true;
  return is_negative_in_this_build(l, least);
}

static bool is_testable(const Lifter *l, const Poly *room) {
  return room && (poly_is_invariant(room) || is_affine(l, room));
}

/* The conditions inside a statement may cost the guard loads and tests, so they count only if they help. */
static const Path *plainest_path(Lifter *l, const Reference *reference, const Poly *room) {
  const Path *own = reference->path, *outer = reference->statement_path;
  if (!outer || outer == own || path_common(own, outer) != outer) return own;
  if (proves(l, room, outer)) return outer;
  const Poly *least = bound_of(l, room, SIDE_LOW, outer, 0);
  bool is_same = least && poly_equal(least, bound_of(l, room, SIDE_LOW, own, 0)) && !proves(l, room, own);
  for (const Path *path = own; is_same && path != outer; path = path->parent)
    is_same = !is_affine(l, path->constraint) || poly_is_invariant(path->constraint);
  return is_same ? outer : own;
}

static bool add_limit(Lifter *l, RowLimits *limits, const RowPlace *place, const Poly *room) {
  if (!room) return false;
  const Path *path = plainest_path(l, place->reference, room);
  RowLimit limit = {room, path, proves(l, room, path)};
  if (!limit.is_proved) {
    limit.room = bound_of(l, room, SIDE_LOW, path, place->reference->depth);
    if (!is_testable(l, limit.room)) limit.room = bound_of(l, limit.room, SIDE_LOW, path, 0);
    if (!limit.room || seems_to_leave(l, place, limit.room)) return false;
  }
  for (RowLimit *other = limits->items; other < limits->items + limits->count; other++) {
    if (other->path != path || other->is_proved != limit.is_proved) continue;
    const Poly *gap = poly_add(l->scratch, limit.room, -1, other->room);
    if (!gap || !poly_is_constant(gap)) continue;
    if (poly_constant_term(gap) < 0) *other = limit;
    return true;
  }
  PUSH(l->scratch, *limits, limit);
  return true;
}

bool row_limits_add(Lifter *l, RowLimits *limits, const RowPlace *place) {
  return add_limit(l, limits, place, place->subscript) && add_limit(l, limits, place, room_after(l, place));
}

void row_limits_commit(Lifter *l, RowLimits limits) {
  for (const RowLimit *limit = limits.items; limit < limits.items + limits.count; limit++) {
    commit_needs(l, limit->path->needs);
    if (limit->is_proved) continue;
    /* A Fact that starts at zero is taken for one about a length. */
    Need fact = {NEED_FACT, .poly = poly_linear(l->scratch, 1, limit->room, 1), .low = 1, .high = INT64_MAX,
                 .path = limit->path};
    commit_needs(l, need_new(l, fact));
  }
}
