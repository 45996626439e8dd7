#include "loopir/lift/restate.h"

#include "base/text.h"

#include <string.h>

enum { MAX_DEPTH = 64, MAX_MACRO_DEPTH = 8 };

static const bool YES = true, NO = false;

typedef bool NameTest(Restater *restater, const Lexeme *name, const IfGroup *group, int position);

/* Whether `holds` for each name among the tokens, and in the macros that these name. */
static bool all_names(Restater *restater, DirectiveTokens tokens, NameTest *holds, const IfGroup *group,
                      int position, int depth) {
  for (const DirectiveToken *token = tokens.items; token < tokens.items + tokens.count; token++) {
    const Lexeme *name = token->lexeme;
    if (!name->is_name || token->parameter || !strcmp(name->text, "defined")) continue;
    if (depth == MAX_MACRO_DEPTH || !holds(restater, name, group, position)) return false;
    const MacroChange *change = lexeme_change_in_force(name, position);
    if (change && !all_names(restater, change->body, holds, group, position, depth + 1)) return false;
  }
  return true;
}

static bool test_names(Restater *restater, const IfGroup *group, const IfTest *test, NameTest *holds) {
  return all_names(restater, test->tokens, holds, group, test->position, 0);
}

/* A group that comes up again while it is being judged gets a no. */
static bool judge_once(Restater *restater, Table *answers, const IfGroup *group,
                       bool (*judge)(Restater *, const IfGroup *)) {
  const bool *known = table_get(answers, (uintptr_t)group);
  if (known) return *known;
  if (restater->depth == MAX_DEPTH) return false;
  table_put(restater->arena, answers, (uintptr_t)group, &NO);
  restater->depth++;
  bool answer = judge(restater, group);
  restater->depth--;
  if (answer) table_put(restater->arena, answers, (uintptr_t)group, &YES);
  return answer;
}

static bool name_is_fixed(Restater *restater, const Lexeme *name, const IfGroup *group, int position) {
  (void)group;
  const MacroChange *change = lexeme_change_in_force(name, position);
  return change && change->kind == CHANGE_IN_FILE && macro_is_fixed(restater, name, position);
}

static bool judge_fixed(Restater *restater, const IfGroup *group) {
  if ((group->guard && group->spans_file) || stretch_holds(group->stretch, restater->nest)) return true;
  for (int t = 0; t < group->tests.count; t++)
    if (!test_names(restater, group, &group->tests.items[t], name_is_fixed)) return false;
  return true;
}

bool group_is_fixed(Restater *restater, const IfGroup *group) {
  for (; group; group = group->parent)
    if (!judge_once(restater, &restater->fixed, group, judge_fixed)) return false;
  return true;
}

bool macro_is_fixed(Restater *restater, const Lexeme *name, int position) {
  for (int c = lexeme_changes_until(name, position) - 1; c >= 0; c--) {
    const MacroChange *change = name->changes.items[c];
    if (change->kind == CHANGE_IN_C_LIBRARY) continue;
    if (change->kind == CHANGE_BY_FLAG || change->kind == CHANGE_UNKNOWN ||
        !group_is_fixed(restater, change->group))
      return false;
    if (change->kind == CHANGE_IN_FILE) break;
  }
  return true;
}

/* Whether the name means the same at `position` as wherever the conditions stand. */
static bool name_is_stable(Restater *restater, const Lexeme *name, const IfGroup *group, int position) {
  Stretch between = restater->valid;
  if (position < between.first) between.first = position;
  if (position > between.end) between.end = position;
  for (int c = 0; c < name->changes.count; c++) {
    const MacroChange *change = name->changes.items[c];
    if (!stretch_holds(between, change->position)) continue;
    if (change->kind != CHANGE_SKIPPED || stretch_holds(group->stretch, change->position) ||
        !restate_group(restater, change->group))
      return false;
  }
  return true;
}

static bool name_is_determined(Restater *restater, const Lexeme *name, const IfGroup *group, int position) {
  (void)group;
  return lexeme_change_in_force(name, position) && restate_macro(restater, name, position);
}

void restate_add(Restater *restater, const char *condition) {
  for (int c = 0; c < restater->conditions.count; c++)
    if (!strcmp(restater->conditions.items[c], condition)) return;
  PUSH(restater->arena, restater->conditions, condition);
}

/* A test whose macros change on the way to the nest still comes out the same if their definitions do. */
static bool judge_restated(Restater *restater, const IfGroup *group) {
  bool is_restated = true;
  for (const IfTest *test = group->tests.items; test < group->tests.items + group->tests.count; test++) {
    if (test_names(restater, group, test, name_is_fixed)) continue;
    if (test->is_movable && test_names(restater, group, test, name_is_stable))
      restate_add(restater, test->outcome);
    else
      is_restated &= test_names(restater, group, test, name_is_determined);
  }
  return is_restated;
}

bool restate_one_group(Restater *restater, const IfGroup *group) {
  return judge_once(restater, &restater->fixed, group, judge_fixed) ||
         judge_once(restater, &restater->restated, group, judge_restated);
}

bool restate_group(Restater *restater, const IfGroup *group) {
  if (!group) return true;
  bool has_parents = restate_group(restater, group->parent);
  return restate_one_group(restater, group) && has_parents;
}

void restate_enclosing(Restater *restater, const IfGroup *group) {
  if (!group || group->stretch.first < restater->valid.first) return;
  restate_enclosing(restater, group->parent);
  judge_restated(restater, group);
}

bool restate_macro(Restater *restater, const Lexeme *name, int position) {
  bool is_restated = true;
  for (int c = lexeme_changes_until(name, position) - 1; c >= 0; c--) {
    const MacroChange *change = name->changes.items[c];
    if (change->kind == CHANGE_IN_C_LIBRARY) continue;
    if (change->kind == CHANGE_BY_FLAG || change->kind == CHANGE_UNKNOWN) return false;
    is_restated &= restate_group(restater, change->group);
    if (change->kind == CHANGE_IN_FILE) break;
  }
  return is_restated;
}
