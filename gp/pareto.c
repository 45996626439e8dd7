/* Non-dominated sorting and crowding distance, as NSGA-II has them. In lexicographic order a point can only
   be dominated by an earlier one, so one pass finds the fronts. */
#include "gp/pareto.h"

#include <math.h>
#include <stdlib.h>

bool point_is_no_worse(const ParetoPoint *a, const ParetoPoint *b) {
  for (int k = 0; k < MAX_OBJECTIVES; k++)
    if (a->values[k] > b->values[k]) return false;
  return true;
}

typedef struct {
  ParetoPoint point;
  int length, index; /* which break ties */
} Entry;

static int compare_entries(const void *left, const void *right, void *first_objective) {
  const Entry *a = left, *b = right;
  for (int k = *(const int *)first_objective; k < MAX_OBJECTIVES; k++)
    if (a->point.values[k] != b->point.values[k]) return a->point.values[k] < b->point.values[k] ? -1 : 1;
  return a->length != b->length ? a->length - b->length : a->index - b->index;
}

typedef LIST(Entry) Entries;

static void sort_from(Entries entries, int objective) {
  if (entries.count)
    qsort_r(entries.items, (size_t)entries.count, sizeof(Entry), compare_entries, &objective);
}

static bool covers(Entries front, const ParetoPoint *point) {
  for (int i = front.count - 1; i >= 0; i--)
    if (point_is_no_worse(&front.items[i].point, point)) return true;
  return false;
}

static void add_crowding(Entries front, Standing *standings) {
  for (int k = 0; k < MAX_OBJECTIVES; k++) {
    sort_from(front, k);
    const Entry *first = front.items, *last = &front.items[front.count - 1];
    double range = last->point.values[k] - first->point.values[k];
    if (!(range > 0) || isinf(range)) continue;
    standings[first->index].crowding = standings[last->index].crowding = INFINITY;
    for (const Entry *entry = first + 1; entry < last; entry++)
      standings[entry->index].crowding += (entry[1].point.values[k] - entry[-1].point.values[k]) / range;
  }
}

Standing *pareto_standings(Arena *arena, const ParetoPoint *points, int count) {
  Standing *standings = NEW_ARRAY(arena, Standing, count);
  Entries all = {0}, *fronts = NEW_ARRAY(arena, Entries, count);
  for (int i = 0; i < count; i++) PUSH(arena, all, (Entry){points[i], .index = i});
  sort_from(all, 0);
  for (int i = 0; i < count; i++) {
    int front = 0;
    while (covers(fronts[front], &all.items[i].point)) front++;
    PUSH(arena, fronts[front], all.items[i]);
    standings[all.items[i].index].front = front;
  }
  for (int front = 0; front < count && fronts[front].count; front++) add_crowding(fronts[front], standings);
  return standings;
}

static bool is_usable(const ScoredProgram *scored) {
  for (int k = 0; k < MAX_OBJECTIVES; k++)
    if (isinf(scored->point.values[k])) return false;
  return !isinf(scored->cost);
}

Indices pareto_front(Arena *arena, ScoredPrograms programs) {
  Arena *scratch = arena_new();
  Entries all = {0}, front = {0};
  for (int i = 0; i < programs.count; i++)
    if (is_usable(&programs.items[i]))
      PUSH(scratch, all, (Entry){programs.items[i].point, programs.items[i].program.count, i});
  sort_from(all, 0);
  Indices indices = {0};
  for (int i = 0; i < all.count; i++) {
    if (covers(front, &all.items[i].point)) continue;
    PUSH(scratch, front, all.items[i]);
    PUSH(arena, indices, all.items[i].index);
  }
  arena_free(scratch);
  return indices;
}
