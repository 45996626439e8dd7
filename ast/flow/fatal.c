#include "ast/flow/fatal.h"

#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "ast/node.h"

enum { MAX_WRAPPERS = 3 };

static const char ENDINGS[] = "exit _exit _Exit quick_exit abort err errx MPI_Abort __assert_fail "
                              "__builtin_abort __builtin_exit __builtin_trap";
static const char JUMPS[] = "longjmp _longjmp siglongjmp __builtin_longjmp pthread_exit thrd_exit";

static bool ends_fatally(const Node *node, int wrappers) {
  if (!node) return false;
  switch (node->kind) {
  case NODE_CALL:
    if (node->function->never_returns) return true;
    if (!node->function->body)
      return words_in_text(ENDINGS, node->function->name) || words_in_text(JUMPS, node->function->name);
    return wrappers < MAX_WRAPPERS && !node_contains(node->function->body, NODE_RETURN) &&
           ends_fatally(node->function->body, wrappers + 1);
  case NODE_DO: return !node->loop_number && ends_fatally(node->kids[1], wrappers);
  case NODE_BINARY: return node->op == OP_COMMA && ends_fatally(node->kids[1], wrappers);
  case NODE_PAREN:
  case NODE_CAST:
  case NODE_EXPRESSION:
  case NODE_BLOCK:
    for (int k = 0; k < node->kid_count; k++)
      if (ends_fatally(node->kids[k], wrappers)) return true;
    return false;
  default: return false;
  }
}

static bool is_fatal(const Node *statement) {
  return ends_fatally(statement, 0) && !node_contains(statement, NODE_LABEL) &&
         !node_contains(statement, NODE_CASE);
}

int flow_fatal_branch(const Node *node) {
  if (node->kind != NODE_IF) return 0;
  bool then = is_fatal(node->kids[1]), otherwise = node->kid_count > 2 && is_fatal(node->kids[2]);
  return then == otherwise ? 0 : then ? 1 : 2;
}

static void note_jump(const Node *node, void *may_jump) {
  const Function *callee = node->kind == NODE_CALL ? node->function : NULL;
  *(bool *)may_jump |= node->kind == NODE_UNKNOWN;
  if (!callee || callee->body || words_in_text(ENDINGS, callee->name)) return;
  *(bool *)may_jump |= !callee->is_from_system || callee->never_returns || words_in_text(JUMPS, callee->name);
}

bool flow_ends_process(const Node *statement) {
  bool may_jump = false;
  summary_visit(statement, note_jump, &may_jump);
  return !may_jump && is_fatal(statement);
}
