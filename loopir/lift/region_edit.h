/* A copy of a region that refinement may change. */
#ifndef LOOPGP_LOOPIR_LIFT_REGION_EDIT_H
#define LOOPGP_LOOPIR_LIFT_REGION_EDIT_H

#include "ast/names.h"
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
} RegionEdit;

RegionEdit region_edit_of(Arena *arena, const Region *region);

const Var *edit_new_variable(RegionEdit *edit, const char *wish, const Type *type);
/* A local of the same type under a fresh name. */
const Var *edit_copy_variable(RegionEdit *edit, const Var *variable);
/* Returns its index. */
int edit_add_array(RegionEdit *edit, const Array *array);
/* Drops an array without accesses, and renumbers those after it. */
void edit_remove_array(RegionEdit *edit, int array);
/* `array` as the storage of another variable, which nothing else can reach. */
Array array_for_variable(Arena *arena, const Array *array, const Var *variable);
void edit_add_prologue(RegionEdit *edit, const Node *declaration);
void edit_add_pin(RegionEdit *edit, const Node *pin);

bool edit_has_room(const RegionEdit *edit, int statement_count);
/* Inserts `to = value;` with the loop, domain and bindings of `place`. It writes `to` and reads `from`.
   Indices stay as they are until draft_settle. */
void edit_insert_copy(RegionEdit *edit, Gap gap, const Statement *place, Access to, Access from,
                      const Node *value);
void edit_settle(RegionEdit *edit);

/* Rewrites a statement and its interior as node_rewrite does, and makes the accesses follow their nodes.
   Returns false if the result cannot be printed. */
bool statement_rewrite(RegionEdit *edit, Statement *statement, const Node *(*replace)(const Node *, void *),
                       void *context);
/* Replaces the accesses of a statement, and its interior, by copies that the caller may change. */
Access *statement_own_accesses(Arena *arena, Statement *statement);
Statement *statement_own_interior(Arena *arena, Statement *statement);

#endif
