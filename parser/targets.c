#include "parser/targets.h"

#include "ast/flow/summary.h"
#include "ast/node.h"

#include <string.h>

enum { MAX_TARGETS = 8 };

/* Compilers warn of a comparison between pointers to functions of different types. */
static bool has_type(const Function *function, const Node *call) {
  const Type *type = call->kids[0]->type;
  if (type->kind == TYPE_POINTER) type = type->element;
  return span_exists(function->span) && !function->is_variadic && !function->is_replaceable &&
         (function->is_static || !function->is_inline) && function->parameter_count == call->kid_count - 1 &&
         type->canonical && !strcmp(function->signature, type->canonical);
}

typedef struct {
  Arena *arena;
  const Unit *unit;
} Guesser;

/* One function that cannot be modelled, or that stores where the others do not, would keep the loop for all.
 */
static bool guess_for_call(const Node *node, void *context) {
  const Guesser *guesser = context;
  if (node->kind != NODE_UNKNOWN || !node->name || strcmp(node->name, INDIRECT_CALL) != 0) return true;
  LIST(const Function *) pure = {0}, others = {0};
  for (int f = 0; f < guesser->unit->function_count; f++) {
    const Function *function = guesser->unit->functions[f];
    if (!has_type(function, node)) continue;
    EffectSummary summary = summary_of(function->body);
    if (summary.stack_bytes == UNBOUNDED_STACK) continue;
    if (!(summary.effects & EFFECT_WRITES_MEMORY) && pure.count < MAX_TARGETS)
      PUSH(guesser->arena, pure, function);
    else if (others.count < MAX_TARGETS)
      PUSH(guesser->arena, others, function);
  }
  Node *call = (Node *)node;
  call->targets = pure.count ? pure.items : others.items;
  call->target_count = pure.count ? pure.count : others.count;
  return true;
}

void targets_guess(Arena *arena, const Unit *unit, const Node *code) {
  node_visit(code, guess_for_call, &(Guesser){arena, unit});
}
