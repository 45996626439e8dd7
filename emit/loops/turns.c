/* Where threads take turns: for the tail of each iteration, or to compare the extremes that they found. */
#include "ast/print.h"
#include "emit/loops/emitter.h"

static Reduction part_of(const Emitter *e, const Extreme *extreme, int index) {
  const Var *variable = e->region->arrays[extreme->arrays[index]].variable;
  return (Reduction){.array = extreme->arrays[index], .variable = variable, .element = variable->type};
}

void extremes_open(Emitter *e, Bits statements, const Extremes *extremes) {
  for (const Extreme *extreme = extremes->items; extreme < extremes->items + extremes->count; extreme++)
    for (int a = 0; a < extreme->array_count; a++) {
      Reduction part = part_of(e, extreme, a);
      const char *name = variable_name(e, arena_format(e->arena, "%s_part", part.variable->name));
      const char *declaration = var_declare(e->arena, part.variable, name);
      if (!declaration || e->tables.count == MAX_REDUCTIONS) {
        emitter_fail(e, "a variable's type cannot be written for each thread's copy");
        return;
      }
      const Node *first = a ? build_int(e->arena, 0) : reduction_variable(e, statements, &part);
      if (extreme->lets_nan_in) {
        first = build_int(e->arena, -1);
        const char *flag = variable_name(e, arena_format(e->arena, "%s_met_nan", part.variable->name));
        e->nan_flags[e->tables.count] = build_name(e->arena, type_int(), flag);
        put_declaration(e, "int", flag, e->nan_flags[e->tables.count], build_int(e->arena, 0));
      }
      put(e, build_declaration(e->arena, build_name(e->arena, part.element, name), declaration, first));
      e->table_names[e->tables.count] = name;
      e->tables.items[e->tables.count++] = part;
    }
}

/* Its parts are the entries of `e->tables` from `first` on. */
static void put_comparison(Emitter *e, Bits statements, const Extreme *extreme, int first) {
  Arena *arena = e->arena;
  const Node *totals[MAX_EXTREME_PARTS] = {0}, *parts[MAX_EXTREME_PARTS] = {0};
  Nodes stores = {0};
  for (int a = 0; a < extreme->array_count; a++) {
    const Reduction *part = &e->tables.items[first + a];
    totals[a] = reduction_variable(e, statements, part);
    parts[a] = build_name(arena, part->element, e->table_names[first + a]);
    PUSH(arena, stores, build_statement(arena, build_assign(arena, OP_NONE, totals[a], parts[a])));
  }
  const Type *type = e->tables.items[first].element;
  Nodes both = NODES(parts[0], totals[0]);
  if (extreme->function) {
    put_assignment(e, totals[0], build_call(arena, type, extreme->function->name, both));
    return;
  }
  if (extreme->lets_nan_in) {
    const Node *stays = build_binary(arena, OP_GT, totals[0], parts[0]);
    const Node *wins = build_and(arena, build_binary(arena, OP_GE, parts[0], build_int(arena, 0)),
                                 build_unary(arena, OP_NOT, stays));
    put_if(e, build_binary(arena, OP_LOGICAL_OR, e->nan_flags[first], wins), build_block(arena, stores),
           NULL);
    /* The team of a user's directive may come out smaller than asked, and a thread then has several turns. */
    if (e->region->directive) {
      put_assignment(e, e->nan_flags[first], build_int(arena, 0));
      put_assignment(e, parts[0], build_int(arena, -1));
    }
    return;
  }
  /* Unlike `>`, these raise no exception for a NaN, which the original might never have compared. */
  const char *quiet = extreme->is_greatest ? "__builtin_isgreater" : "__builtin_isless";
  const Node *wins = type->kind == TYPE_FLOAT
                         ? build_call(arena, type_int(), quiet, both)
                         : build_binary(arena, extreme->is_greatest ? OP_GT : OP_LT, parts[0], totals[0]);
  put_if(e, wins, build_block(arena, stores), NULL);
}

void extremes_close(Emitter *e, Bits statements, const Extremes *extremes, int first_table) {
  if (extremes->count && !e->has_failed) {
    Nodes outer = scope_open(e);
    for (int x = 0, first = first_table; x < extremes->count; first += extremes->items[x++].array_count)
      put_comparison(e, statements, &extremes->items[x], first);
    const Node *body = build_block(e->arena, NODES(in_turn(e, scope_close(e, outer))));
    LoopControl control = {variable_name(e, "turn"), build_int(e->arena, 0), OP_LT, team_size(e), 1};
    put_loop(e, turns_directive(e), control, body);
  }
  while (e->tables.count > first_table) e->nan_flags[--e->tables.count] = NULL;
}
