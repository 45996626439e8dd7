/* A program as the search holds it: a chain of links, each a transformation that applied and the loop that
   the moves before it led to. Steps that did nothing are gone, and the moves are written out again on demand,
   by the shortest route. A chain holds no nest, so it outlives space_trim. */
#ifndef LOOPGP_GP_CHAIN_H
#define LOOPGP_GP_CHAIN_H

#include "gp/space.h"

enum { MAX_LINKS = 64 };

typedef struct {
  Step step; /* as drawn, so that missing arguments are solved afresh after an edit */
  Arguments solved;
  Site site;
  Cursor cursor;
  bool opens;      /* see Transition */
  uint64_t before; /* the nest in which `cursor` is valid */
} Link;

typedef struct {
  const Link *links;
  int count;
} Chain;

/* How many steps that need a new analysis a builder may still take. */
typedef enum { BUDGET_ANY, BUDGET_ONE, BUDGET_NONE } AnalysisBudget;

/* A chain that is being built, and where it stands. */
typedef struct {
  Worker *worker;
  Bits focus; /* it transforms only loops over these statements of the original */
  AnalysisBudget budget;
  Analysis analysis; /* that it spent its budget on */
  State state;
  int count;
  Link links[MAX_LINKS];
} ChainBuilder;

void chain_begin(ChainBuilder *builder, Worker *worker);
/* Drops the links, and keeps the focus and the budget. */
void chain_clear(ChainBuilder *builder);
static inline Chain chain_built(const ChainBuilder *builder) {
  return (Chain){builder->links, builder->count};
}
/* A cursor may have been meant for another nest: in a warm start, or if the budget refused an earlier link.
 */
bool chain_has_loop_at(const ChainBuilder *builder, Cursor cursor);
/* Adds a transformation of the loop at `cursor`, if it applies. A detour back to an earlier nest is cut out.
 */
bool chain_apply(ChainBuilder *builder, Cursor cursor, Step step);
/* Adds a link of another chain on the loop most like its own; if it does nothing there, by the other Match.
 */
bool chain_follow(ChainBuilder *builder, const Link *link, Match match);
/* Follows the links from `begin` up to `end`. */
void chain_follow_all(ChainBuilder *builder, Chain chain, int begin, int end, Match match);
/* Runs a program to the letter. */
void chain_run(ChainBuilder *builder, Program program);

/* The chain with its moves and its solved arguments. It starts with an Lk unless it is empty. */
Program chain_program(Arena *arena, Worker *worker, Chain chain);
/* Asks the fitness about a chain that leads to `nest`. */
double chain_score(Worker *worker, Chain chain, const Nest *nest);
/* The known cost, or else a new one. Only on the calling thread. */
double chain_cost(const ChainBuilder *builder);
/* Of the fast path of the nest that it has reached. */
int chain_lines(const ChainBuilder *builder);

#endif
