/* Rows behind tables of pointers: `a[i][j]`, `a[i][j][k]` and `boxes[i].scores[k]`. */
#include "loopir/lift/rows.h"

#include "loopir/lift/places.h"
#include "loopir/lift/scans.h"

const Node *row_counter(Lifter *l, int level) {
  if (!l->row_counters[level]) l->row_counters[level] = var_new(l->arena, "row", type_integer(8, true));
  return node_var(l->arena, l->row_counters[level]);
}

/* The index of the table's element that the reference touches, if it is at a fixed place within it. */
static const Poly *entry_of(Lifter *l, const Reference *reference, int64_t *offset) {
  const Poly *within = reference->address.poly;
  const Type *element = reference->address.base->element;
  const Poly *index = element->kind == TYPE_ARRAY ? NULL : take_index(l, element, &within);
  if (!index || !poly_is_constant(within)) return NULL;
  *offset = poly_constant_term(within);
  return index;
}

static Base *rows_behind(Lifter *l, Base *table, int64_t offset, const Type *type) {
  for (Base *rows = table->rows; rows; rows = rows->next_rows)
    if (rows->entry_offset == offset) return type_equal(rows->row_start->type, type) ? rows : NULL;
  const Node *entry =
      spell_element(l, table->row_depth ? table->row_start : table->node, row_counter(l, table->row_depth));
  Base rows = {ARRAY_ROWS,
               .symbol = NO_SYMBOL,
               .node = table->node,
               .element = type->element,
               .table = table,
               .next_rows = table->rows,
               .entry_offset = offset,
               .row_depth = table->row_depth + 1,
               .row_start = spell_part(l, entry, poly_constant(l->scratch, offset), type, NULL)};
  return rows.row_start ? table->rows = COPY(l->scratch, Base, &rows) : NULL;
}

Value load_row(Lifter *l, const Reference *load, const Type *type) {
  Base *table = load->address.base;
  int64_t offset = 0;
  const Poly *row = table->row_depth < MAX_ROW_DEPTH ? entry_of(l, load, &offset) : NULL;
  Base *rows = row ? rows_behind(l, table, offset, type) : NULL;
  if (!rows) return (Value){0};
  return (Value){.base = rows,
                 .row = row,
                 .plane = load->address.row,
                 .poly = poly_constant(l->scratch, 0),
                 .needs = load->address.needs};
}

bool has_fixed_rows(const Lifter *l, const Base *table) {
  return knows_lesson(l, LESSON_ROWS, node_hash(table->node));
}

bool table_may_change(Lifter *l, const Base *table, int64_t offset, int64_t size) {
  for (int r = 0; table->is_written && r < l->all_references.count; r++) {
    const Reference *store = l->all_references.items[r];
    if (!store->writes || store->address.base != table) continue;
    int64_t start = 0;
    if (!entry_of(l, store, &start) || start + store->size > table->element->size ||
        (start < offset + size && offset < start + store->size))
      return true;
  }
  return false;
}

/* Whether the nest also comes to that entry of the table, or next to it, as a counter runs. */
static bool lies_among_rows(Lifter *l, const Reference *fixed) {
  int64_t offset = 0, other_offset = 0;
  const Poly *index = entry_of(l, fixed, &offset);
  for (int r = 0; index && r < l->all_references.count; r++) {
    const Reference *other = l->all_references.items[r];
    if (other->address.base != fixed->address.base || other->invariance) continue;
    const Poly *row = entry_of(l, other, &other_offset);
    for (Side side = SIDE_LOW; row && offset == other_offset && side <= SIDE_HIGH; side++)
      if (poly_is_constant(poly_add(l->scratch, bound_of(l, row, side, other->path, 0), -1, index)))
        return true;
  }
  return false;
}

/* As an array of its own, `a[0]` would fail the test for overlap with the rows `a[i]`. */
static void check_fixed_row(Lifter *l, const Reference *load) {
  const Base *table = load->address.base;
  if (!load->invariance || load->type->kind != TYPE_POINTER) return;
  if (table->rows && lies_among_rows(l, load)) learn_lesson(l, LESSON_ROWS, node_hash(table->node));
}

static bool is_same_entry(const Entry *a, const Entry *b) {
  return poly_equal(a->row, b->row) && (a->plane == b->plane || poly_equal(a->plane, b->plane));
}

/* A use under further conditions may cost the guard loads and tests, so it counts only if it tells more. */
static void note_entry(Lifter *l, const Reference *use) {
  Base *table = use->address.base;
  int64_t offset = 0;
  Entry entry = {entry_of(l, use, &offset), use->address.row, use->path, use->address.needs};
  if (!use->path->is_exact || !is_affine(l, entry.row) || (entry.plane && !is_affine(l, entry.plane))) return;
  for (Entry *known = table->entries.items; known && known < table->entries.items + table->entries.count;
       known++) {
    if (!is_same_entry(known, &entry)) continue;
    if (path_is_weaker(known->path, entry.path)) return;
    if (!path_is_weaker(entry.path, known->path)) continue;
    *known = entry;
    return;
  }
  PUSH(l->scratch, table->entries, entry);
}

void settle_rows(Lifter *l) {
  find_computed_rows(l);
  for (int r = 0; r < l->all_references.count && spend_effort(l, 1); r++) {
    const Reference *reference = l->all_references.items[r];
    const Base *base = reference->address.base;
    check_fixed_row(l, reference);
    if (base->range_needs && base->is_written) learn_lesson(l, LESSON_CHANGING, node_hash(base->node));
    if (base->rows || base->holds_offsets) note_entry(l, reference);
  }
}

/* The load of a row's pointer that every other one comes after, at the same index; or NULL. */
static const Reference *leading_load(Lifter *l, const Base *rows, const Poly **row) {
  const Reference *leader = NULL;
  for (int r = 0; r < l->all_references.count; r++) {
    const Reference *load = l->all_references.items[r];
    int64_t offset = 0;
    if (load->address.base != rows->table || load->type->kind != TYPE_POINTER) continue;
    const Poly *index = entry_of(l, load, &offset);
    if (!is_affine(l, index) ||
        (leader && (!poly_equal(index, *row) || path_common(leader->path, load->path) != leader->path)))
      return NULL;
    if (leader) continue;
    leader = load;
    *row = index;
  }
  return leader;
}

/* For `if (on[i]) a[i][j] = ...`, where no entry of the table is certain to be read. */
static void scan_used_rows(Lifter *l, const Base *base, RowStarts *rows) {
  uint64_t key = hash_mix((uintptr_t)base, ARRAY_ROWS);
  const Poly **ends = table_get(&l->inspected, key), *row = NULL;
  if (!ends) {
    table_put(l->scratch, &l->inspected, key, ends = NEW_ARRAY(l->scratch, const Poly *, 2));
    const Reference *load = leading_load(l, base, &row);
    if (load) scan_rows(l, load, row, ends);
  }
  rows->is_scanned = ends[SIDE_LOW] && to_affine(l, ends[SIDE_LOW], &rows->first) &&
                     to_affine(l, ends[SIDE_HIGH], &rows->last);
}

const RowStarts *describe_rows(Lifter *l, const Base *base) {
  RowStarts rows = {base->row_depth, .start = base->row_start, .has_table = base->table != NULL};
  for (int d = 0; d < rows.depth; d++) rows.counters[d] = row_counter(l, d)->var;
  const Base *table = base->table;
  if (table && !base->cut_from && table_may_change(l, table, base->entry_offset, l->unit->pointer_bytes))
    learn_lesson(l, LESSON_CHANGING, node_hash(table->node));
  LIST(TableUse) uses = {0};
  for (int e = 0; table && e < table->entries.count; e++) {
    const Entry *entry = &table->entries.items[e];
    commit_needs(l, need_both(l, entry->path->needs, entry->needs));
    TableUse use = {to_domain(l, entry->path)};
    if (to_affine(l, entry->row, &use.index[rows.depth - 1]) &&
        (!entry->plane || to_affine(l, entry->plane, &use.index[0])))
      PUSH(l->arena, uses, use);
  }
  if (table && !uses.count && rows.depth == 1 && !base->cut_from && !l->around->options->assume_no_alias)
    scan_used_rows(l, base, &rows);
  rows.uses = uses.items;
  rows.use_count = uses.count;
  return COPY(l->arena, RowStarts, &rows);
}
