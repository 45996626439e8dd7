#include "loopir/lift/refilled.h"

#include "ast/flow/escape.h"
#include "ast/flow/summary.h"
#include "ast/node.h"
#include "loopir/lift/private_storage.h"
#include "loopir/scratch.h"

static Escape object_of(const Array *array) {
  return (Escape){array->variable, array->variable ? NULL : array->base.expression};
}

typedef struct {
  const Var *variable;
  int count;
} Mentions;

static void count_mention(const Node *node, void *context) {
  Mentions *mentions = context;
  mentions->count += node->var == mentions->variable;
}

static bool count_own_mention(const Node *node, void *context) {
  count_mention(node, context);
  return true;
}

static bool is_named_in_callee(const Node *code, const Var *variable) {
  Mentions all = {variable}, own = {variable};
  summary_visit(code, count_mention, &all);
  node_visit(code, count_own_mention, &own);
  return all.count > own.count;
}

static bool is_stored(const Region *region, const Var *variable) {
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].variable == variable) return true;
  return false;
}

/* Whether each of the `users` gets the array from its own text, and no statement hands its address on. */
static bool may_be_replaced(const Region *region, const Array *array, Bits users) {
  const Node *named = node_without_conversions(array->base.expression);
  if (!array->variable && named->kind != NODE_VAR && named->kind != NODE_MEMBER) return false;
  for (int s = 0; s < region->statement_count; s++) {
    const Statement *statement = &region->statements[s];
    Escape escape = object_of(array);
    escape.may_test = !bits_has(users, s);
    for (const Binding *b = statement->bindings; b < statement->bindings + statement->binding_count; b++)
      if (flow_escapes_by_binding(&escape, b->variable, b->value)) return false;
    if (flow_escapes(&escape, statement->body)) return false;
    for (int a = 0; a < escape.alias_count; a++)
      if (is_stored(region, escape.aliases[a])) return false;
    if (array->variable && bits_has(users, s) && is_named_in_callee(statement->body, array->variable))
      return false;
  }
  return true;
}

static bool is_live(const Region *region, const Array *array) {
  if (array->scratch->is_used_elsewhere) return true;
  if (array->is_temporary) return false;
  /* Where the guard fails the next time, the original may read what this run should have left. */
  bool may_fail = region->fact_count > 0;
  for (int r = 0; r < array->scratch->refill_count; r++)
    may_fail |= array->scratch->refills[r].condition_count > 0;
  return !(array->variable || array->scratch->is_allocated) ||
         flow_object_is_shared(region->unit, region->function, region->span, object_of(array), may_fail);
}

void refilled_webs(RegionEdit *edit, int index, Webs *webs) {
  const Region *region = &edit->region;
  const Array *array = &region->arrays[index];
  const Scratch *scratch = array->scratch;
  Bits users = array_users(region, index);
  if (!scratch || !may_be_replaced(region, array, users)) return;
  bool has_readers = is_live(region, array);
  for (const Refill *refill = scratch->refills; refill < scratch->refills + scratch->refill_count; refill++) {
    Web web = {index, .statements = users & loop_statements(region, refill->loop),
               .private_depth = refill->loop->depth + 1, .refill = refill, .is_live = has_readers};
    bool is_deeper = !array->is_temporary || web.private_depth > array->private_depth;
    if (web.statements && is_deeper && (!has_readers || refill->last_writes_all))
      PUSH(edit->arena, *webs, web);
  }
}

bool web_may_free(const Web *web, const SourceLoop *loop) {
  return loop->depth < web->private_depth &&
         (!web->is_live || bits_has(web->refill->last_writes_all, loop->depth));
}

/* What has become of the statements that the webs were found in. */
typedef struct {
  int origin[MAX_STATEMENTS];
  Bits split[MAX_STATEMENTS]; /* the depths at which it has only the last iteration, or only the others */
  Bits last[MAX_STATEMENTS];
} History;

static Statement narrowed(Arena *arena, Statement statement, Affine constraint) {
  Domain *domain = &statement.domain;
  Affine *constraints = NEW_ARRAY(arena, Affine, domain->constraint_count + 1);
  for (int c = 0; c < domain->constraint_count; c++) constraints[c] = domain->constraints[c];
  constraints[domain->constraint_count++] = constraint;
  domain->constraints = constraints;
  statement.interior = NULL;
  return statement;
}

/* Gives the last iteration of the web's loop statements of its own. */
static bool split_off_last(RegionEdit *edit, History *history, const Web *web) {
  Affine goes_on;
  if (!loop_goes_on(web->freed_loop, &goes_on)) return false;
  Affine ends = affine_scale(-1, &goes_on);
  ends.constant--;
  Bits level = bit(web->freed_loop->depth);
  Statement *statements = NEW_ARRAY(edit->arena, Statement, MAX_STATEMENTS);
  History after = {{0}};
  int count = 0;
  for (int s = 0; s < edit->region.statement_count; s++) {
    bool splits = bits_has(web->statements, history->origin[s]) && !(history->split[s] & level);
    for (int is_last = 0; is_last <= splits; is_last++, count++) {
      if (count == MAX_STATEMENTS) return false;
      statements[count] =
          splits ? narrowed(edit->arena, edit->statements[s], is_last ? ends : goes_on) : edit->statements[s];
      after.origin[count] = history->origin[s];
      after.split[count] = history->split[s] | (splits ? level : 0);
      after.last[count] = history->last[s] | (is_last ? level : 0);
    }
  }
  *history = after;
  edit->region.statements = edit->statements = statements;
  edit->region.statement_count = count;
  return true;
}

static void add_conditions(RegionEdit *edit, const Refill *refill) {
  Region *region = &edit->region;
  LIST(Fact) facts = {0};
  for (int f = 0; f < region->fact_count; f++) PUSH(edit->arena, facts, region->facts[f]);
  for (int c = 0; c < refill->condition_count; c++) {
    FactTerm term = {{1}, refill->conditions[c]};
    /* A Fact that starts at zero is taken for one about a length. */
    term.factor.constant++;
    PUSH(edit->arena, facts,
         (Fact){.terms = COPY(edit->arena, FactTerm, &term), .term_count = 1, .low = 1, .high = INT64_MAX});
  }
  region->facts = facts.items;
  region->fact_count = facts.count;
}

static bool privatize_web(RegionEdit *edit, History *history, Web web) {
  if (web.is_live && !split_off_last(edit, history, &web)) return false;
  Bits origins = web.statements, level = web.is_live ? bit(web.freed_loop->depth) : 0;
  web.statements = 0;
  for (int s = 0; s < edit->region.statement_count; s++)
    if (bits_has(origins, history->origin[s]) && !(history->last[s] & level)) web.statements |= bit(s);
  Statement *changed = COPY_ARRAY(edit->arena, Statement, edit->statements, edit->region.statement_count);
  Array temporary = edit->region.arrays[web.array];
  if (!choose_storage(edit, &web, changed, &temporary)) return false;
  move_web(edit, &web, changed, add_private_array(edit, &web, temporary));
  add_conditions(edit, web.refill);
  return true;
}

bool privatize_refilled(RegionEdit *edit, Webs webs) {
  History history = {{0}};
  for (int s = 0; s < edit->region.statement_count; s++) history.origin[s] = s;
  bool has_any = false;
  for (int w = 0; w < webs.count; w++) {
    if (!webs.items[w].refill) continue;
    History before = history;
    Statement *statements = edit->statements;
    int count = edit->region.statement_count;
    has_any = true;
    if (privatize_web(edit, &history, webs.items[w])) continue;
    history = before;
    edit->region.statements = edit->statements = statements;
    edit->region.statement_count = count;
  }
  for (int w = webs.count - 1; w >= 0; w--) {
    int array = webs.items[w].array;
    bool is_first = !w || webs.items[w - 1].array != array;
    if (is_first && !array_users(&edit->region, array)) edit_remove_array(edit, array);
  }
  return has_any;
}
