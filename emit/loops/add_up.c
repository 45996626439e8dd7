/* A loop that adds up buffers, as calls of the run-time. */
#include "emit/loops/emitter.h"
#include "loopir/analysis/additions.h"

/* Whether the copies of the term for the loop's iterations lie side by side. */
static bool is_contiguous(const Emitter *e, int statement, const Access *term) {
  const Temporary *temporary = temporary_of(e, statement, term->array);
  int copies = bits_count(temporary->housing.open);
  int counter = e->region->statements[statement].domain.depth - 1,
      window = temporary->housing.windows[counter];
  Affine row = affine_counter(counter);
  return temporary->buffer && copies && copies == temporary->buffer->dimension_count &&
         temporary->counters[copies - 1] == counter &&
         (window < 0 || affine_equal(tree_row(e->flat->loops[window].tree, statement), &row));
}

bool put_additions(Emitter *e, int loop, int position, Sum first, Sum last) {
  Arena *arena = e->arena;
  Bits statements = e->flat->loops[loop].tree->statements;
  FOR_EACH_BIT (s, statements)
    if (!is_contiguous(e, s, addition_of(e->region, s).term) || e->bases[s].denominator != 1) return false;
  Sum count = sum_offset(sum_add(arena, last, -1, first), 1);
  e->values[position] = first;
  Nodes outer = scope_open(e);
  FOR_EACH_BIT (s, statements) {
    Addition addition = addition_of(e->region, s);
    const Type *type = addition.sum->type;
    const char *helper = code_helper(e->code, type->size == sizeof(float) ? HELPER_ADD_UPF : HELPER_ADD_UP);
    const Node *sum = access_node(e, s, addition.sum);
    const Node *terms = build_unary(arena, OP_ADDRESS, access_node(e, s, addition.term));
    put_assignment(e, sum, build_call(arena, type, helper, NODES(sum, terms, sum_node(e, count))));
  }
  const Node *runs = build_binary(arena, OP_GT, sum_node(e, count), build_int(arena, 0));
  put_if(e, count.count || count.constant < 1 ? runs : NULL, scope_close(e, outer), NULL);
  e->last_loop_position = -1;
  return true;
}
