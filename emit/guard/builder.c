#include "emit/guard/builder.h"

#include "ast/print.h"

void builder_fail(Builder *builder, Reason reason, Span where, const char *text) {
  if (!builder->failure.reason) builder->failure = (Refusal){.reason = reason, .where = where, .text = text};
}

void builder_fail_goal(Builder *builder) {
  builder_fail(builder, REASON_UNSUPPORTED, builder->region->span,
               arena_format(builder->arena, "no test at run time could show that %s", builder->goal));
}

static bool add_if_new(Builder *builder, const Node *condition) {
  for (int c = 0; c < builder->conditions.count; c++)
    if (node_equal(builder->conditions.items[c].node, condition)) return false;
  PUSH(builder->arena, builder->conditions, (Condition){condition});
  return true;
}

void builder_add(Builder *builder, const Node *condition) {
  if (condition->op == OP_LOGICAL_AND && !span_exists(condition->where)) {
    builder_add(builder, condition->kids[0]);
    builder_add(builder, condition->kids[1]);
    return;
  }
  builder->safety_count += add_if_new(builder, condition);
}

void builder_add_for_profit(Builder *builder, const Node *condition) {
  add_if_new(builder, builder_call(builder, type_int(), HELPER_PAYS, NODES(condition)));
}

const Node *builder_name(Builder *builder, const Type *type, const char *wish) {
  return build_name(builder->arena, type, names_fresh(builder->code->names, wish));
}

void builder_declare(Builder *builder, const Node *name, const char *declaration, const Node *initializer) {
  PUSH(builder->arena, builder->declarations,
       build_declaration(builder->arena, name, declaration, initializer));
}

const Node *builder_call(Builder *builder, const Type *type, Helper helper, Nodes arguments) {
  return build_call(builder->arena, type, code_helper(builder->code, helper), arguments);
}

const Node *builder_flag(Builder *builder) {
  if (!builder->flag) builder->flag = builder_name(builder, type_int(), "is_safe");
  return builder->flag;
}

/* The verdict so far, or NULL if nothing has been tested. */
static const Node *conjunction(const Builder *builder) {
  const Node *all = builder->stages.count ? builder->flag : NULL;
  for (int c = builder->stage_start; c < builder->conditions.count; c++)
    all = build_and(builder->arena, all, builder->conditions.items[c].node);
  return all;
}

static void add_choice(Builder *builder) {
  if (builder->choice) add_if_new(builder, builder->choice);
  builder->choice = NULL;
}

void builder_run(Builder *builder, Nodes statements) {
  add_choice(builder);
  Arena *arena = builder->arena;
  const Node *flag = builder_flag(builder), *verdict = conjunction(builder);
  if (!builder->stages.count)
    PUSH(arena, builder->stages,
         build_declaration(arena, flag, arena_format(arena, "int %s", flag->var->name),
                           verdict ? verdict : build_int(arena, 1)));
  else if (verdict != flag)
    PUSH(arena, builder->stages, build_statement(arena, build_assign(arena, OP_NONE, flag, verdict)));
  PUSH(arena, builder->stages, build_if(arena, flag, build_block(arena, statements), NULL));
  builder->stage_start = builder->conditions.count;
  builder->safety_count++;
}

const Node *builder_operand(Builder *builder, const Node *node) {
  const Unit *unit = builder->region->unit;
  if (node_print_operand(builder->arena, unit, node)) return node;
  builder_fail(builder, REASON_UNSUPPORTED, span_exists(node->where) ? node->where : builder->region->span,
               arena_format(builder->arena, "`%s` cannot be spelled before the nest",
                            node_describe(builder->arena, unit, node)));
  return build_int(builder->arena, 0);
}

Guard builder_finish(Builder *builder) {
  bool only_chooses = builder->choice && !conjunction(builder);
  add_choice(builder);
  Guard guard = {builder->declarations, conjunction(builder), .only_chooses = only_chooses};
  for (int s = 0; s < builder->stages.count; s++) PUSH(builder->arena, guard.setup, builder->stages.items[s]);
  return guard;
}
