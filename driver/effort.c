#include "driver/effort.h"

#include "ast/flow/summary.h"
#include "ast/node.h"
#include "gp/search.h"
#include "loopir/analysis/domain_estimate.h"
#include "loopir/lift/sizes.h"

#include <math.h>
#include <string.h>

enum {
  FILE_ANALYSIS = 9000000,
  FILE_SEARCH = 7500000,
  REGION_ANALYSIS = 2000000,
  REGION_SEARCH = 6000000,
  LARGE_FILE = 2000000 /* of both kinds, after which set-up is left alone */
};

/* A search may take `least` operations, or one for so many of the nest's cycles. */
typedef struct {
  double least, cycles_per_operation;
} SearchPrice;

static const SearchPrice PLAIN_SEARCH = {1500000, 10}, INTRICATE_SEARCH = {400000, 400};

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
  SearchPrice price = search_is_intricate(nest) ? INTRICATE_SEARCH : PLAIN_SEARCH;
  return (int64_t)fmin((double)region.search, fmax(price.least, weight / price.cycles_per_operation));
}

int64_t effort_spent(Effort file) { return FILE_ANALYSIS - file.analysis + FILE_SEARCH - file.search; }

bool effort_reaches_set_up(Effort file) { return effort_spent(file) < LARGE_FILE; }

typedef struct {
  double count;
  bool is_under_main; /* the file has `main`, and that calls the function, perhaps through others */
  int open_uses;      /* its calls and other uses that are not yet known to run it only once */
} Calls;

typedef struct {
  Calls *caller, *callee;
  double trips;   /* of the loops around the call */
  bool is_single; /* it is an open use, and runs once if its caller does */
} CallSite;

typedef LIST(CallSite) CallSites;

static void find_calls(Arena *arena, const Table *counts, const Node *node, CallSite site, CallSites *sites) {
  if (!node) return;
  site.callee = node->function ? table_get(counts, (uintptr_t)node->function) : NULL;
  site.is_single = node->kind == NODE_CALL && site.trips == 1;
  if (site.callee) site.callee->open_uses++;
  if (site.callee && site.callee != site.caller) PUSH(arena, *sites, site);
  if (node->loop_number) site.trips *= GUESSED_TRIPS;
  for (int k = 0; k < node->kid_count; k++) find_calls(arena, counts, node->kids[k], site, sites);
}

static bool jumps_back(Arena *arena, const Node *node, Table *labels) {
  if (!node) return false;
  if (node->kind == NODE_LABEL) table_put(arena, labels, hash_string(node->name), node);
  for (int k = 0; k < node->kid_count; k++)
    if (jumps_back(arena, node->kids[k], labels)) return true;
  return node->kind == NODE_GOTO && (!node->name || table_get(labels, hash_string(node->name)));
}

/* Only the loop statements of the main file have numbers. */
static bool may_hide_loop(Arena *arena, const Function *function) {
  return !span_exists(function->span) || jumps_back(arena, function->body, &(Table){0});
}

static bool runs_once(const Calls *calls) { return calls->is_under_main && !calls->open_uses; }

/* Each function runs once, or as often as its busiest call. Each round follows the calls one step further. */
Table call_counts_guess(Arena *arena, const Unit *unit) {
  Table table = {0};
  Calls *counts = NEW_ARRAY(arena, Calls, unit->function_count);
  for (int f = 0; f < unit->function_count; f++) {
    const Function *function = unit->functions[f];
    counts[f] = (Calls){1, strcmp(function->name, "main") == 0, may_hide_loop(arena, function)};
    table_put(arena, &table, (uintptr_t)function, &counts[f]);
  }
  CallSites sites = {0};
  for (int f = 0; f < unit->function_count; f++)
    find_calls(arena, &table, unit->functions[f]->body, (CallSite){&counts[f], .trips = 1}, &sites);
  const double most = pow(GUESSED_TRIPS, 4); /* which ends the growth through mutual recursion */
  for (int round = 0; round < MAX_CALL_DEPTH; round++)
    for (int k = 0; k < sites.count; k++) {
      CallSite *site = &sites.items[k];
      site->callee->count = fmin(most, fmax(site->callee->count, site->caller->count * site->trips));
      site->callee->is_under_main |= site->caller->is_under_main;
      if (!site->is_single || !runs_once(site->caller)) continue;
      site->is_single = false;
      site->callee->open_uses--;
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

static double runs_of(const Calls *calls, const Region *region) {
  return (calls ? calls->count : 1) * pow(GUESSED_TRIPS, loops_around(region->function->body, region->span));
}

Recurrence region_recurrence(const Table *call_counts, const Region *region) {
  const Calls *calls = table_get(call_counts, (uintptr_t)region->function);
  if (!calls || !calls->is_under_main) return RUNS_UNSEEN;
  if (runs_of(calls, region) > 1) return RUNS_REPEATEDLY;
  return runs_once(calls) ? RUNS_ONCE : RUNS_UNSEEN;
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
  double weight = cycles * runs_of(table_get(call_counts, (uintptr_t)region->function), region);
  /* Past a few seconds, a weight tells more of how many sizes were guessed than of the program. */
  return weight > LIKELY_CYCLES ? LIKELY_CYCLES * sqrt(sqrt(weight / LIKELY_CYCLES)) : weight;
}
