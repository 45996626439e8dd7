/* The OpenMP directives that loopgp writes, and the comment that marks a guard's fallback. */
#include "target/simulate/lowerer.h"

#include "emit/text/indentation.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COLLAPSED = 2 };

typedef struct {
  const char *sign, *name;
} ReductionClause;

typedef struct {
  bool is_fallback, is_parallel, is_for, is_simd, is_single, is_atomic, is_dynamic, is_ordered, collapses,
      goes_on;
  uint64_t chunk;
  LIST(ReductionClause) reductions;
  const char *unknown; /* the first word that is not understood */
} Directive;

static const char *next_word(Arena *arena, const char **text) {
  static const char GAPS[] = " \t\r\n\\(),:";
  const char *start = *text + strspn(*text, GAPS);
  *text = start + strcspn(start, GAPS);
  return arena_substring(arena, start, (size_t)(*text - start));
}

static void read_clause(Arena *arena, Directive *d, const char *word, const char **rest) {
  const struct {
    const char *word;
    bool *flag;
  } SWITCHES[] = {{"parallel", &d->is_parallel}, {"for", &d->is_for},       {"simd", &d->is_simd},
                  {"single", &d->is_single},     {"atomic", &d->is_atomic}, {"dynamic", &d->is_dynamic},
                  {"ordered", &d->is_ordered},   {"nowait", &d->goes_on}};
  for (int s = 0; s < COUNT_OF(SWITCHES); s++) {
    if (strcmp(word, SWITCHES[s].word) != 0) continue;
    *SWITCHES[s].flag = true;
    return;
  }
  if (!strcmp(word, "reduction")) {
    const char *sign = next_word(arena, rest);
    PUSH(arena, d->reductions, (ReductionClause){sign, next_word(arena, rest)});
  } else if (!strcmp(word, "simdlen") || !strcmp(word, "num_threads")) {
    next_word(arena, rest);
  } else if (!strcmp(word, "firstprivate")) {
    /* Of variables that nothing assigns. */
    *rest += strcspn(*rest, ")");
  } else if (!strcmp(word, "if")) {
    /* The switch is on at the sizes that a rewrite was made for, and those are simulated. */
    if (!strcmp(next_word(arena, rest), "parallel")) next_word(arena, rest);
  } else if (!strcmp(word, "collapse") && !strcmp(next_word(arena, rest), "2")) {
    d->collapses = true;
  } else if (atoi(word) > 0) {
    d->chunk = (uint64_t)atoi(word);
  } else if (strcmp(word, "schedule") != 0 && strcmp(word, "static") != 0 && !d->unknown) {
    d->unknown = word;
  }
}

/* The offset of the first code after trivia number `index`. */
static uint32_t code_after(const Unit *unit, int index) {
  uint32_t at = unit->trivia[index].span.end;
  for (;;) {
    at += (uint32_t)strspn(unit->source->bytes + at, " \t\r\n");
    if (++index == unit->trivia_count || unit->trivia[index].span.begin > at) return at;
    if (unit->trivia[index].kind <= TRIVIA_DIRECTIVE && unit->trivia[index].span.end > at)
      at = unit->trivia[index].span.end;
  }
}

static Directive *directive_after(Lowerer *l, int trivia) {
  uint32_t offset = code_after(l->excerpt->unit, trivia);
  if (!table_get(&l->directives, offset))
    table_put(l->arena, &l->directives, offset, NEW(l->arena, Directive));
  return table_get(&l->directives, offset);
}

/* The macro that stands for `omp simd` in a register tile, on the line of its loop. */
static void find_lane_loops(Lowerer *l) {
  const char *bytes = l->excerpt->unit->source->bytes;
  for (const char *at = bytes; (at = strstr(at, "LOOPGP_LANES(")); at++) {
    const char *loop = at + strcspn(at, ")");
    loop += strspn(loop, ") \t\r\n");
    table_put(l->arena, &l->directives, (uint64_t)(loop - bytes),
              COPY(l->arena, Directive, &(Directive){.is_simd = true}));
  }
}

void find_directives(Lowerer *l) {
  const Unit *unit = l->excerpt->unit;
  if (l->excerpt->uses_openmp) find_lane_loops(l);
  for (int t = 0; t < unit->trivia_count; t++) {
    TriviaKind kind = unit->trivia[t].kind;
    if (kind != TRIVIA_COMMENT && kind != TRIVIA_DIRECTIVE && kind != TRIVIA_HINT_PRAGMA) continue;
    const char *text = source_text(l->arena, unit->source, unit->trivia[t].span);
    if (kind == TRIVIA_COMMENT && strstr(text, MARKER_ORIGINAL)) directive_after(l, t)->is_fallback = true;
    if (!l->excerpt->uses_openmp || strcmp(next_word(l->arena, &text), "#pragma") != 0 ||
        strcmp(next_word(l->arena, &text), "omp") != 0)
      continue;
    Directive *directive = directive_after(l, t);
    for (const char *word; *(word = next_word(l->arena, &text));)
      read_clause(l->arena, directive, word, &text);
  }
}

static Directive *directive_before(const Lowerer *l, const Node *statement) {
  return span_exists(statement->where) ? table_get(&l->directives, statement->where.begin) : NULL;
}

static void find_shared_within(Lowerer *l, const Node *node, const Node *team) {
  if (!node) return;
  const Directive *directive = directive_before(l, node);
  if (!team && directive && directive->is_parallel) team = node;
  const Var *variable = team ? node_assigned_var(node) : NULL;
  if (variable && !span_contains(team->where, variable->where))
    table_put(l->arena, &l->shared, (uintptr_t)variable, variable);
  for (int k = 0; k < node->kid_count; k++) find_shared_within(l, node->kids[k], team);
}

void find_shared_variables(Lowerer *l, const Node *statement) { find_shared_within(l, statement, NULL); }

/* A loop in OpenMP's canonical form. */
typedef struct {
  const Var *counter;
  Operand first, step, count;
} Counted;

static Operand lower_step(Lowerer *l, const Node *step) {
  bool is_upward = step->op == OP_ADD || step->op == OP_PRE_INCREMENT || step->op == OP_POST_INCREMENT;
  if (step->kind == NODE_ASSIGN && !is_upward && step->op != OP_SUB)
    return cannot_lower(l, "a threaded loop with an unusual step");
  Operand size = step->kind == NODE_ASSIGN ? lower_value(l, step->kids[1]) : constant(1);
  return is_upward ? size : add_binary(l, OP_SUB, SCALAR_I64, constant(0), size);
}

static Counted count_iterations(Lowerer *l, const Node *loop) {
  const Node *const *kids = loop->kids;
  const Node *start = loop->kind == NODE_FOR && kids[0] && kids[0]->kid_count == 1 ? kids[0]->kids[0] : NULL;
  const Var *counter = start && kids[1] && kids[2] ? node_assigned_var(kids[2]) : NULL;
  if (!counter || counter->type->kind != TYPE_INTEGER ||
      (start->var != counter && node_assigned_var(start) != counter) || !start->kids[start->kid_count - 1] ||
      kids[1]->op < OP_LT || kids[1]->op > OP_GE ||
      node_without_conversions(kids[1]->kids[0])->var != counter)
    return (Counted){.count = cannot_lower(l, "a threaded loop that is not in canonical form")};
  Counted counted = {counter, lower_converted(l, start->kids[start->kid_count - 1], counter->type),
                     lower_step(l, kids[2])};
  Op test = kids[1]->op;
  Operand reach = add_binary(l, OP_SUB, SCALAR_I64, lower_value(l, kids[1]->kids[1]), counted.first);
  reach = add_binary(l, OP_ADD, SCALAR_I64, reach, constant(test == OP_LT ? UINT64_MAX : test == OP_GT));
  Operand count =
      add_binary(l, OP_DIV, SCALAR_I64, add_binary(l, OP_ADD, SCALAR_I64, reach, counted.step), counted.step);
  counted.count =
      add_binary(l, OP_MUL, SCALAR_I64, count, add_binary(l, OP_GT, SCALAR_I64, count, constant(0)));
  return counted;
}

static const Var *variable_named(const Node *node, const char *name) {
  const Var *found = node && node->kind == NODE_VAR && !strcmp(node->var->name, name) ? node->var : NULL;
  for (int k = 0; node && k < node->kid_count && !found; k++) found = variable_named(node->kids[k], name);
  return found;
}

/* For a minimum or a maximum, the test by which a partial result wins. */
static Op reduction_op(const char *sign) {
  static const char *const SIGNS[] = {[OP_ADD] = "+", [OP_MUL] = "*",  [OP_AND] = "&", [OP_OR] = "|",
                                      [OP_XOR] = "^", [OP_LT] = "min", [OP_GT] = "max"};
  for (int op = 0; op < COUNT_OF(SIGNS); op++)
    if (SIGNS[op] && !strcmp(SIGNS[op], sign)) return (Op)op;
  return OP_NONE;
}

/* A thread's own copy of a variable. */
typedef struct {
  const Var *variable;
  Home outer;
  Operand own;
  Op op; /* of a reduction */
} Private;

static Private make_private(Lowerer *l, const Var *variable, Op op) {
  if (op) home_of_variable(l, variable);
  const Home *outer = table_get(&l->homes, (uintptr_t)variable);
  Private private = {variable, outer ? *outer : (Home){.reg = new_register(l)}, {new_register(l)}, op};
  Scalar type = scalar_of(l, variable->type);
  l->context.is_atomic = true;
  if (op == OP_ADD || op == OP_XOR || op == OP_MUL)
    add_move(l, private.own.reg, constant(scalar_from_real(type, op == OP_MUL)));
  else if (op)
    add_move(l, private.own.reg, read_home(l, home_of_variable(l, variable), type));
  l->context.is_atomic = false;
  set_home(l, variable, (Home){.reg = private.own.reg});
  return private;
}

static void combine(Lowerer *l, const Private *private) {
  set_home(l, private->variable, private->outer);
  if (!private->op) return;
  Home home = home_of_variable(l, private->variable);
  Scalar type = scalar_of(l, private->variable->type);
  int end = new_label(l);
  l->context.is_atomic = true;
  Operand result = add_binary(l, private->op, type, private->own, read_home(l, home, type));
  if (op_compares(private->op)) add_branch(l, result, false, end);
  write_home(l, home, type, op_compares(private->op) ? private->own : result);
  place_label(l, end);
  l->context.is_atomic = false;
}

static void set_counter(Lowerer *l, const Counted *loop, Operand iteration) {
  Operand value = add_binary(l, OP_ADD, SCALAR_I64, add_binary(l, OP_MUL, SCALAR_I64, iteration, loop->step),
                             loop->first);
  add_move(l, home_of_variable(l, loop->counter).reg, value);
}

static void lower_dealt_iterations(Lowerer *l, const Directive *directive, const Counted *loops,
                                   const Node *body) {
  Operand count = loops[0].count;
  if (directive->collapses) count = add_binary(l, OP_MUL, SCALAR_I64, count, loops[1].count);
  /* Fixed chunks go round the threads; they are taken to be single iterations. */
  bool goes_round = directive->is_ordered || (directive->chunk && !directive->is_dynamic);
  Instruction *share =
      add_instruction(l, goes_round ? CODE_CYCLE : CODE_SHARE, in_register(l, count), NO_REGISTER);
  share->immediate = !directive->is_dynamic ? 0 : directive->chunk ? directive->chunk : 1;
  int top = new_label(l), end = new_label(l);
  place_label(l, top);
  Operand iteration = result_of(l, add_instruction(l, CODE_TAKE, NO_REGISTER, NO_REGISTER));
  add_branch(l, add_binary(l, OP_LT, SCALAR_I64, iteration, constant(0)), true, end);
  /* A compiler steps the counters; it does not compute each from the iteration's number. */
  l->context.is_subscript = true;
  if (directive->collapses) {
    set_counter(l, &loops[1], add_binary(l, OP_REM, SCALAR_I64, iteration, loops[1].count));
    iteration = add_binary(l, OP_DIV, SCALAR_I64, iteration, loops[1].count);
  }
  set_counter(l, &loops[0], iteration);
  l->context.is_subscript = false;
  lower_loop_body(l, body, NO_LABEL);
  add_jump(l, top);
  place_label(l, end);
}

static void lower_shared_loop(Lowerer *l, const Directive *directive, const Node *loop) {
  Counted loops[MAX_COLLAPSED] = {0};
  LIST(Private) privates = {0};
  const Node *body = loop;
  for (int depth = 0; depth <= directive->collapses; depth++) {
    while (body->kind == NODE_BLOCK && body->kid_count == 1) body = body->kids[0];
    loops[depth] = count_iterations(l, body);
    if (!loops[depth].counter) return;
    PUSH(l->arena, privates, make_private(l, loops[depth].counter, OP_NONE));
    body = body->kids[3];
  }
  for (int r = 0; r < directive->reductions.count; r++) {
    const Var *variable = variable_named(loop, directive->reductions.items[r].name);
    Op op = reduction_op(directive->reductions.items[r].sign);
    if (!op) cannot_lower(l, "an unknown kind of reduction");
    if (variable) PUSH(l->arena, privates, make_private(l, variable, op));
  }
  lower_dealt_iterations(l, directive, loops, body);
  for (int p = 0; p < privates.count; p++) combine(l, &privates.items[p]);
}

static void lower_single(Lowerer *l, const Node *statement) {
  int end = new_label(l);
  add_branch(l, result_of(l, add_instruction(l, CODE_THREAD_NUMBER, NO_REGISTER, NO_REGISTER)), true, end);
  lower_bare_statement(l, statement);
  place_label(l, end);
}

static void mark_lanes(Lowerer *l, int first) {
  int widest = 1;
  for (const Instruction *at = l->body.items + first; at < l->body.items + l->body.count; at++)
    if ((at->code == CODE_LOAD || at->code == CODE_STORE) && scalar_bytes(at->type) > widest)
      widest = scalar_bytes(at->type);
  for (int k = first; k < l->body.count; k++) l->body.items[k].lane_bytes = widest;
}

static void lower_construct(Lowerer *l, const Directive *directive, const Node *statement) {
  int first = l->body.count;
  bool is_turn = directive->is_ordered && !directive->is_for;
  if (is_turn) add_instruction(l, CODE_AWAIT, NO_REGISTER, NO_REGISTER);
  l->context.is_atomic = directive->is_atomic;
  if (directive->is_for)
    lower_shared_loop(l, directive, statement);
  else if (directive->is_single)
    lower_single(l, statement);
  else
    lower_bare_statement(l, statement);
  l->context.is_atomic = false;
  for (int k = first + 1; is_turn && k < l->body.count; k++) l->body.items[k].is_in_turn = true;
  if (directive->is_simd) mark_lanes(l, first);
}

bool lower_directive(Lowerer *l, const Node *statement) {
  Directive *found = directive_before(l, statement);
  if (!found) return false;
  /* The statements of one macro all start at one place, and only the outermost is meant. */
  Directive directive = *found;
  *found = (Directive){.is_atomic = directive.is_atomic};
  if (directive.unknown) cannot_lower(l, arena_format(l->arena, "the OpenMP word '%s'", directive.unknown));
  if (directive.is_parallel && l->is_in_team) cannot_lower(l, "nested parallel regions");
  if (directive.is_fallback) add_instruction(l, CODE_FALL_BACK, NO_REGISTER, NO_REGISTER);
  if (directive.is_parallel) {
    add_instruction(l, CODE_FORK, NO_REGISTER, NO_REGISTER);
    l->is_in_team = true;
    l->team_frame_bytes = l->routine.frame_bytes;
  }
  lower_construct(l, &directive, statement);
  if (directive.is_parallel) l->is_in_team = false;
  if (directive.is_parallel || (directive.is_for && !directive.goes_on) || directive.is_single)
    add_instruction(l, directive.is_parallel ? CODE_JOIN : CODE_BARRIER, NO_REGISTER, NO_REGISTER);
  return true;
}
