#include "driver/effort.h"

#include "ast/flow/summary.h"
#include "ast/node.h"
#include "gp/search.h"
#include "loopir/analysis/domain_estimate.h"
#include "loopir/lift/sizes.h"

#include <math.h>

enum {
  FILE_ANALYSIS = 9000000,
  FILE_SEARCH = 7500000,
  REGION_ANALYSIS = 2000000,
  REGION_SEARCH = 6000000,
  LEAST_INTRICATE_SEARCH = 400000,
  CYCLES_PER_OPERATION = 400 /* that an intricate nest must take, for each operation of its search */
};

/* Of a loop whose count is not looked into. */
enum { GUESSED_TRIPS = 32 };
enum { NODES_PER_ACCESS = 4 };
static const double LIKELY_CYCLES = 1e10;

Effort effort_for_file(void) { return (Effort){FILE_ANALYSIS, FILE_SEARCH}; }

/* Guessed sizes can be wrong by powers of ten, and a search gains most at its start. */
double effort_claim(double weight) { return sqrt(sqrt(weight)); }

Effort effort_for_region(Effort file, double claim, double claims_left) {
  double share = claim < claims_left ? claim / claims_left : 1;
  return (Effort){file.analysis < REGION_ANALYSIS ? file.analysis : REGION_ANALYSIS,
                  (int64_t)fmin(REGION_SEARCH, share * (double)file.search)};
}

int64_t effort_for_search(Effort region, double weight, const Nest *nest) {
  if (!search_is_intricate(nest)) return region.search;
  return (int64_t)fmin((double)region.search, fmax(LEAST_INTRICATE_SEARCH, weight / CYCLES_PER_OPERATION));
}

typedef struct {
  double *caller, *callee; /* their counts */
  double trips;            /* of the loops around the call */
} CallSite;

typedef LIST(CallSite) CallSites;

static void find_calls(Arena *arena, const Table *counts, const Node *node, CallSite site, CallSites *sites) {
  if (!node) return;
  site.callee = node->function ? table_get(counts, (uintptr_t)node->function) : NULL;
  if (site.callee && site.callee != site.caller) PUSH(arena, *sites, site);
  if (node->loop_number) site.trips *= GUESSED_TRIPS;
  for (int k = 0; k < node->kid_count; k++) find_calls(arena, counts, node->kids[k], site, sites);
}

/* Each function runs once, or as often as its busiest call. Each round follows the calls one step further. */
Table call_counts_guess(Arena *arena, const Unit *unit) {
  Table table = {0};
  double *counts = NEW_ARRAY(arena, double, unit->function_count);
  for (int f = 0; f < unit->function_count; f++) {
    counts[f] = 1;
    table_put(arena, &table, (uintptr_t)unit->functions[f], &counts[f]);
  }
  CallSites sites = {0};
  for (int f = 0; f < unit->function_count; f++)
    find_calls(arena, &table, unit->functions[f]->body, (CallSite){&counts[f], .trips = 1}, &sites);
  const double most = pow(GUESSED_TRIPS, 4); /* which ends the growth through mutual recursion */
  for (int round = 0; round < MAX_CALL_DEPTH; round++)
    for (int k = 0; k < sites.count; k++) {
      const CallSite *site = &sites.items[k];
      *site->callee = fmin(most, fmax(*site->callee, *site->caller * site->trips));
    }
  return table;
}

static int loops_around(const Node *node, Span span) {
  int most = 0;
  if (!node || !span_exists(node->where) || !span_contains(node->where, span)) return 0;
  for (int k = 0; k < node->kid_count; k++) {
    int inside = loops_around(node->kids[k], span);
    if (inside > most) most = inside;
  }
  return most + (node->loop_number && node->where.begin < span.begin);
}

static void count_node(const Node *node, void *count) { *(int *)count += node->kind != NODE_CAST; }

/* An access stands for the work around it, but for little of what a callee does. */
static double instance_weight(const Statement *statement) {
  int nodes = 0;
  summary_visit(statement->body, count_node, &nodes);
  return 1 + statement->access_count + fmax(0, nodes - node_size(statement->body)) / NODES_PER_ACCESS;
}

double region_weight(const Table *call_counts, const Region *region) {
  Arena *scratch = arena_new();
  const Parameter *parameters = sizes_estimate(scratch, region);
  double sizes[MAX_PARAMETERS] = {0}, cycles = 1;
  for (int p = 0; p < region->parameter_count; p++) sizes[p] = parameters[p].estimate;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    cycles += domain_estimate(scratch, &s->domain, sizes).instances * instance_weight(s);
  arena_free(scratch);
  const double *calls = table_get(call_counts, (uintptr_t)region->function);
  double weight =
      cycles * (calls ? *calls : 1) * pow(GUESSED_TRIPS, loops_around(region->function->body, region->span));
  /* Past a few seconds, a weight tells more of how many sizes were guessed than of the program. */
  return weight > LIKELY_CYCLES ? LIKELY_CYCLES * sqrt(sqrt(weight / LIKELY_CYCLES)) : weight;
}
