/* How far out a team of threads starts, and the barriers that it can do without. */
#include "ast/node.h"
#include "emit/loops/emitter.h"
#include "emit/loops/uses.h"
#include "loopir/analysis/exact.h"
#include "loopir/tree.h"

#include <string.h>

/* The analysis takes each iteration to have its own copy, so it shows no conflict between two that share one.
 */
static bool temporaries_stay_inside(const Emitter *e, int loop) {
  const LaidLoop *laid = &e->flat->loops[loop];
  for (int l = 0; l < e->flat->body->lifetimes.count; l++) {
    const Temporary *temporary = &e->temporaries[l];
    bool is_inside = temporary->housing.home >= loop && temporary->housing.home < laid->end;
    if (!is_inside && (e->flat->body->lifetimes.items[l].users & laid->tree->statements)) return false;
  }
  return true;
}

/* Whether the loop's only child is simply dealt out, and no iteration of that needs another's results. */
static bool shares_are_independent(const Emitter *e, int loop) {
  const LoopPlan *plan = &e->plan->loops[loop + 1];
  bool is_dealt = plan->threads == THREADS_BLOCKS || plan->threads == THREADS_DYNAMIC;
  return tree_only_loop(e->flat->loops[loop].tree) && is_dealt && !plan->takes_turns &&
         temporaries_stay_inside(e, loop + 1) &&
         child_needs_no_barrier(e->scratch, e->flat->nest, e->plan, loop);
}

bool team_surrounds(const Emitter *e, int loop) {
  const LaidLoop *laid = &e->flat->loops[loop];
  if (e->plan->loops[loop].holds_team) return true;
  if (e->plan->loops[loop].threads || laid->tree->jam || laid->tree->unroll || houses_any(e, loop))
    return false;
  Bits inside = 0;
  for (int child = loop + 1; child < laid->end; child = e->flat->loops[child].end) {
    /* A team without barriers is worth its start. */
    if (e->flat->loops[child].tree->packs || !team_surrounds(e, child) || shares_are_independent(e, child))
      return false;
    inside |= e->flat->loops[child].tree->statements;
  }
  return inside == laid->tree->statements;
}

/* A walk through a team's serial loop, to the one loop that it shares out. */
typedef struct {
  Arena *arena;
  int chunk;           /* in which uneven iterations go round the threads; 0 for even ones */
  const char *counter; /* of the serial loop */
  int shared_count;
  bool has_obstacle;
} Descent;

/* OpenMP deals two such loops out alike if they have as many iterations and are no `simd` loops. */
static bool is_dealt_alike(const Descent *descent, const Node *pragma) {
  int depth = 1;
  for (int c = 0; c < pragma->kid_count - 1; c++) depth += mentions_name(pragma->kids[c], "collapse");
  const Node *loop = pragma->kids[pragma->kid_count - 1];
  for (; depth--; loop = loop->kids[3]) {
    while (loop->kind == NODE_BLOCK && loop->kid_count == 1) loop = loop->kids[0];
    if (loop->kind != NODE_FOR || mentions_name(loop->kids[0], descent->counter) ||
        mentions_name(loop->kids[1], descent->counter))
      return false;
  }
  return !strcmp(pragma->name, "omp for");
}

/* Each thread must get the same iterations every time, which a dynamic schedule would not give it. */
static const Node *fixed_clause(const Descent *descent, const Node *clause) {
  Arena *arena = descent->arena;
  if (!descent->chunk || !clause->name || !starts_with(clause->name, "schedule(")) return clause;
  const Node *kind = build_form(arena, type_other(), PRECEDENCE_POSTFIX, "static", (Nodes){0});
  return build_call(arena, type_other(), "schedule", NODES(kind, build_int(arena, descent->chunk)));
}

static const Node *with_nowait(Descent *descent, const Node *node) {
  Arena *arena = descent->arena;
  if (!node) return NULL;
  Nodes kids = {0};
  switch (node->kind) {
  case NODE_BLOCK:
    for (int k = 0; k < node->kid_count; k++) PUSH(arena, kids, with_nowait(descent, node->kids[k]));
    return build_block(arena, kids);
  case NODE_IF:
    return build_if(arena, node->kids[0], with_nowait(descent, node->kids[1]),
                    node->kid_count > 2 ? with_nowait(descent, node->kids[2]) : NULL);
  case NODE_FOR:
    descent->has_obstacle |= descent->counter || !node->kids[1]->kids[0]->var;
    if (descent->has_obstacle) return node;
    descent->counter = node->kids[1]->kids[0]->var->name;
    return build_for(arena, node->kids[0], node->kids[1], node->kids[2], with_nowait(descent, node->kids[3]));
  case NODE_PRAGMA:
    descent->has_obstacle |= !descent->counter || descent->shared_count++ || !is_dealt_alike(descent, node);
    for (int c = 0; c < node->kid_count - 1; c++) PUSH(arena, kids, fixed_clause(descent, node->kids[c]));
    PUSH(arena, kids, build_form(arena, type_other(), PRECEDENCE_POSTFIX, "nowait", (Nodes){0}));
    return build_pragma(arena, node->name, kids, node->kids[node->kid_count - 1]);
  case NODE_DECLARATIONS:
    /* A bound could follow the counter by way of it. */
    for (int d = 0; d < node->kid_count; d++)
      descent->has_obstacle |= descent->counter && mentions_name(node->kids[d], descent->counter);
    return node;
  default: return node;
  }
}

const Node *without_barriers(const Emitter *e, int loop, const Node *loops) {
  if (table_get(&e->region->unit->macros, hash_string("nowait")) ||
      table_get(&e->region->unit->macros, hash_string("static")))
    return loops;
  const LoopPlan *plan = &e->plan->loops[loop + 1];
  Descent descent = {e->arena};
  if (plan->threads == THREADS_DYNAMIC) descent.chunk = plan->chunk > 1 ? plan->chunk : 1;
  const Node *changed = with_nowait(&descent, loops);
  return descent.shared_count && !descent.has_obstacle && shares_are_independent(e, loop) ? changed : loops;
}
