/* A copy of a region that refinement may change. */
#ifndef LOOPGP_LOOPIR_REFINE_DRAFT_H
#define LOOPGP_LOOPIR_REFINE_DRAFT_H

#include "loopir/ast/names.h"
#include "loopir/region.h"

/* Next to a statement, outside those of its loops that are deeper than what is inserted. */
typedef struct {
  int statement;
  bool is_after;
} Gap;

typedef struct {
  Gap gap;
  Statement statement;
} Insertion;

typedef struct {
  Arena *arena;
  Region region;         /* always up to date, but for the insertions */
  Statement *statements; /* those of `region` */
  LIST(Insertion) insertions;
  Names names;
} Draft;

Draft draft_of(Arena *arena, const Region *region);

const Var *draft_new_variable(Draft *draft, const char *wish, const Type *type);
/* A local of the same type under a fresh name. */
const Var *draft_copy_variable(Draft *draft, const Var *variable);
/* Returns its index. */
int draft_add_array(Draft *draft, const Array *array);
/* Drops an array without accesses, and renumbers those after it. */
void draft_remove_array(Draft *draft, int array);
/* `array` as the storage of another variable, which nothing else can reach. */
Array array_for_variable(Arena *arena, const Array *array, const Var *variable);
void draft_add_prologue(Draft *draft, const Node *declaration);
void draft_add_pin(Draft *draft, const Node *pin);

bool draft_has_room(const Draft *draft, int statement_count);
/* Inserts `to = value;` with the loop, domain and bindings of `place`. It writes `to` and reads `from`.
   Indices stay as they are until draft_settle. */
void draft_insert_copy(Draft *draft, Gap gap, const Statement *place, Access to, Access from,
                       const Node *value);
void draft_settle(Draft *draft);

/* Rewrites a statement and its interior as node_rewrite does, and makes the accesses follow their nodes.
   Returns false if the result cannot be printed. */
bool statement_rewrite(Draft *draft, Statement *statement, const Node *(*replace)(const Node *, void *),
                       void *context);
/* Replaces the accesses of a statement, and its interior, by copies that the caller may change. */
Access *statement_own_accesses(Arena *arena, Statement *statement);
Statement *statement_own_interior(Arena *arena, Statement *statement);

#endif
