#include "ast/flow/liveness.h"

#include "ast/flow/sharing.h"
#include "ast/flow/words.h"
#include "ast/node.h"

#include <string.h>

enum { MAX_LABELS = 16 };

/* Follows one value forward. Each step takes and returns whether the value may still be in the variable. */
typedef struct {
  const Var *variable;
  const Unit *unit;  /* NULL where only the tree counts */
  const Node *start; /* the value is born after this statement; NULL if it is there from the beginning */
  bool found_start, is_read;
  bool at_break, at_continue, at_switch, has_default;
  const char *labels[MAX_LABELS]; /* that it reaches by `goto` */
  int label_count;
  bool at_every_label;
} Walk;

static bool follow(Walk *walk, const Node *node, bool held);

static bool reaches_label(const Walk *walk, const char *name) {
  for (int l = 0; l < walk->label_count; l++)
    if (!strcmp(walk->labels[l], name)) return true;
  return walk->at_every_label;
}

static void jump_to(Walk *walk, const char *name) {
  if (reaches_label(walk, name)) return;
  if (walk->label_count == MAX_LABELS)
    walk->at_every_label = true;
  else
    walk->labels[walk->label_count++] = name;
}

/* The length of a variable-length array is an expression that only the type's spelling shows. */
static void follow_type(Walk *walk, const Type *type, bool held) {
  if (held && type->element && words_in_text(type->spelling, walk->variable->name)) walk->is_read = true;
}

/* A macro that expands to nothing leaves only its `;`, so its text is found after the statement before. */
static bool is_named_before_empty(const Unit *unit, const Node *parent, int k, const char *name) {
  const Node *kid = parent->kids[k];
  if (!kid || kid->kind != NODE_EMPTY) return false;
  Span text = {k && parent->kids[k - 1] ? parent->kids[k - 1]->where.end : parent->where.begin,
               kid->where.end};
  if (!span_contains(parent->where, text) || text.begin > kid->where.begin) text.begin = kid->where.begin;
  return words_in_span(unit->source->bytes, text, name);
}

/* The operands run in no fixed order, so none hides the value from another. */
static bool follow_operands(Walk *walk, const Node *node, bool held) {
  bool survives = held;
  for (int k = 0; k < node->kid_count; k++) survives &= follow(walk, node->kids[k], held);
  return survives;
}

/* Finding the place that `target` names does not read what is there. */
static void follow_target(Walk *walk, const Node *target, bool held) {
  target = node_without_parens(target);
  if (target->kind == NODE_VAR) return;
  if (target->kind == NODE_MEMBER && !target->is_arrow) {
    follow_target(walk, target->kids[0], held);
  } else if (target->kind == NODE_INDEX &&
             node_without_conversions(target->kids[0])->type->kind == TYPE_ARRAY) {
    follow_target(walk, node_without_conversions(target->kids[0]), held);
    follow(walk, target->kids[1], held);
  } else {
    follow(walk, target, held);
  }
}

static bool follow_assignment(Walk *walk, const Node *node, bool held) {
  if (node->op != OP_NONE) return follow_operands(walk, node, held);
  follow_target(walk, node->kids[0], held);
  return follow(walk, node->kids[1], held) && node_without_parens(node->kids[0])->var != walk->variable;
}

static bool follow_binary(Walk *walk, const Node *node, bool held) {
  if (node->op != OP_COMMA && node->op != OP_LOGICAL_AND && node->op != OP_LOGICAL_OR)
    return follow_operands(walk, node, held);
  bool after_left = follow(walk, node->kids[0], held);
  bool after_right = follow(walk, node->kids[1], after_left);
  return node->op == OP_COMMA ? after_right : after_left;
}

static bool follow_branches(Walk *walk, const Node *node, bool held) {
  held = follow(walk, node->kids[0], held);
  for (int k = 1; held && walk->unit && k <= 2; k++)
    walk->is_read |= is_named_before_empty(walk->unit, node, k, walk->variable->name);
  bool after_then = follow(walk, node->kids[1], held);
  return follow(walk, node->kids[2], held) || after_then;
}

/* One trip from the head of a loop. Returns whether the value gets back there. */
static bool follow_trip(Walk *walk, const Node *loop, bool held) {
  bool is_for = loop->kind == NODE_FOR;
  const Node *condition = loop->kids[is_for], *body = loop->kids[loop->kid_count - 1];
  if (loop->kind != NODE_DO) {
    held = follow(walk, condition, held);
    walk->at_break |= held && condition;
  }
  held = follow(walk, body, held);
  held |= walk->at_continue;
  if (is_for) return follow(walk, loop->kids[2], held);
  if (loop->kind == NODE_DO) {
    held = follow(walk, condition, held);
    walk->at_break |= held;
  }
  return held;
}

static bool follow_loop(Walk *walk, const Node *loop, bool held) {
  if (loop->kind == NODE_FOR) held = follow(walk, loop->kids[0], held);
  bool at_break = walk->at_break, at_continue = walk->at_continue;
  walk->at_break = walk->at_continue = false;
  if (follow_trip(walk, loop, held) && !held) follow_trip(walk, loop, true);
  held = walk->at_break;
  walk->at_break = at_break;
  walk->at_continue = at_continue;
  return held;
}

static bool follow_switch(Walk *walk, const Node *node, bool held) {
  held = follow(walk, node->kids[0], held);
  bool at_break = walk->at_break, at_switch = walk->at_switch, has_default = walk->has_default;
  walk->at_break = walk->has_default = false;
  walk->at_switch = held;
  bool after = follow(walk, node->kids[1], false);
  after |= walk->at_break || (held && !walk->has_default);
  walk->at_break = at_break;
  walk->at_switch = at_switch;
  walk->has_default = has_default;
  return after;
}

/* Its parts may run in any order or not at all, and it may be a computed jump. */
static bool follow_unknown(Walk *walk, const Node *node, bool held) {
  held |= walk->at_switch || walk->label_count || walk->at_every_label;
  if (!held) return false;
  walk->is_read |= node_mentions(node, walk->variable);
  walk->at_every_label |= node_is_statement(node);
  for (int k = 0; k < node->kid_count; k++) follow(walk, node->kids[k], true);
  return true;
}

static bool follow_sequence(Walk *walk, const Node *node, bool held) {
  for (int k = 0; k < node->kid_count; k++) {
    walk->is_read |= held && walk->unit && is_named_before_empty(walk->unit, node, k, walk->variable->name);
    held = follow(walk, node->kids[k], held);
  }
  return held;
}

static bool follow_kind(Walk *walk, const Node *node, bool held) {
  switch (node->kind) {
  case NODE_VAR: walk->is_read |= held && node->var == walk->variable; return held;
  case NODE_ASSIGN: return follow_assignment(walk, node, held);
  case NODE_BINARY: return follow_binary(walk, node, held);
  case NODE_CONDITIONAL:
  case NODE_IF: return follow_branches(walk, node, held);
  case NODE_CAST: follow_type(walk, node->type, held && !node->is_implicit); break;
  case NODE_DECLARE:
    follow_type(walk, node->var->type, held);
    return follow_operands(walk, node, held) && node->var != walk->variable;
  case NODE_DECLARATIONS:
  case NODE_BLOCK: return follow_sequence(walk, node, held);
  case NODE_FOR:
  case NODE_WHILE:
  case NODE_DO: return follow_loop(walk, node, held);
  case NODE_SWITCH: return follow_switch(walk, node, held);
  case NODE_CASE:
    walk->has_default |= !node->kids[0];
    return follow(walk, node->kids[1], held || walk->at_switch);
  case NODE_LABEL: return follow(walk, node->kids[0], held || reaches_label(walk, node->name));
  case NODE_GOTO:
    if (held) jump_to(walk, node->name);
    return false;
  case NODE_BREAK: walk->at_break |= held; return false;
  case NODE_CONTINUE: walk->at_continue |= held; return false;
  case NODE_RETURN: follow_operands(walk, node, held); return false;
  case NODE_ASSERT: /* Another -D may add or remove what it does. */
    walk->is_read |= held && walk->unit && flow_is_named_unseen(walk->unit, node, walk->variable->name);
    follow_operands(walk, node, held);
    return held;
  case NODE_UNKNOWN: return follow_unknown(walk, node, held);
  default: break;
  }
  return follow_operands(walk, node, held);
}

static bool may_gain_value(const Walk *walk, const Node *node) {
  if (!node_is_statement(node)) return false;
  if (walk->at_switch || walk->label_count || walk->at_every_label) return true;
  return walk->start && (!span_exists(node->span) || !span_exists(walk->start->span) ||
                         span_contains(node->span, walk->start->span));
}

static bool follow(Walk *walk, const Node *node, bool held) {
  if (!node) return held;
  if (walk->is_read || (!held && !may_gain_value(walk, node))) return false;
  /* What a construct assigns may be a thread's own copy, or be assigned by one thread only. */
  held = follow_kind(walk, node, held) || (held && node->has_user_omp);
  walk->found_start |= node == walk->start;
  return held || node == walk->start;
}

/* Goes round again while jumps reach new labels. */
static bool follow_all(Walk *walk, const Node *node, bool held) {
  for (;;) {
    int label_count = walk->label_count;
    bool at_every_label = walk->at_every_label, survives = follow(walk, node, held);
    if (label_count == walk->label_count && at_every_label == walk->at_every_label) return survives;
  }
}

Passage flow_passage(const Node *statement, const Var *variable) {
  Walk walk = {.variable = variable};
  bool survives = follow_all(&walk, statement, true);
  return (Passage){walk.is_read, survives || walk.is_read};
}

/* In a directive of OpenMP, a list of private or shared variables reads none of them. */
static bool directive_reads(const char *bytes, const Trivia *directive, const char *name) {
  Span rest = directive->span, word;
  if (!directive->openmp_count) return words_in_span(bytes, rest, name);
  while (words_next(bytes, &rest, &word)) {
    if (words_in_span(bytes, word, name)) return true;
    const char *end = memchr(bytes + rest.begin, ')', rest.end - rest.begin);
    if (end && (words_in_span(bytes, word, "private") || words_in_span(bytes, word, "shared")))
      rest.begin = (uint32_t)(end - bytes);
  }
  return false;
}

bool flow_is_named_in_hidden_code(const Unit *unit, const Function *function, const char *name) {
  const char *bytes = unit->source->bytes;
  uint32_t opened = 0;
  int depth = 0;
  for (int t = trivia_before(unit, function->span.begin);
       t < unit->trivia_count && unit->trivia[t].span.begin < function->span.end; t++) {
    Span span = unit->trivia[t].span;
    if (unit->trivia[t].kind == TRIVIA_DIRECTIVE && directive_reads(bytes, &unit->trivia[t], name))
      return true;
    bool is_conditional = unit->trivia[t].kind == TRIVIA_CONDITIONAL;
    if (!is_conditional && (!unit->trivia[t].openmp_count || unit->trivia[t].kind != TRIVIA_DIRECTIVE))
      continue;
    if (depth > 0 && words_in_span(bytes, (Span){opened, span.begin}, name)) return true;
    opened = span.end;
    Span word;
    if (!is_conditional || !words_next(bytes, &span, &word)) continue;
    if (!strncmp(bytes + word.begin, "endif", 5))
      depth -= depth > 0;
    else if (!strncmp(bytes + word.begin, "if", 2) || !depth)
      depth++;
  }
  return depth > 0;
}

bool flow_is_named_unseen(const Unit *unit, const Node *code, const char *name) {
  if (!code) return false;
  if (code->kind == NODE_ASSERT && !code->kids[0])
    return words_in_span(unit->source->bytes, code->where, name);
  for (int k = 0; k < code->kid_count; k++)
    if (is_named_before_empty(unit, code, k, name) || flow_is_named_unseen(unit, code->kids[k], name))
      return true;
  return false;
}

bool flow_is_live_after(const Unit *unit, const Function *function, const Node *statement,
                        const Var *variable) {
  if (!var_is_automatic(variable) || variable->is_address_taken || variable->type->is_volatile) return true;
  if (flow_is_named_in_hidden_code(unit, function, variable->name)) return true;
  if (flow_has_task_with(function->body, variable)) return true;
  /* No region assigns a scalar that threads share. */
  bool has_parts = variable->type->kind == TYPE_ARRAY || variable->type->kind == TYPE_RECORD;
  if (has_parts && flow_is_shared_by_threads(function, statement->where, variable)) return true;
  Walk walk = {
      .variable = variable, .unit = unit, .start = statement->original ? statement->original : statement};
  follow_all(&walk, function->body, false);
  return walk.is_read || !walk.found_start;
}
