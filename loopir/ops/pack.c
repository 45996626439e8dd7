/* Pack (array packing): copy the operands that the loop reuses into buffers, in the order in which its jammed
   kernels read them. */
#include "loopir/analysis/kernel.h"
#include "loopir/ops/step.h"

static bool may_pack(const State *state) {
  const Tree *loop = state_loop(state);
  return state->cursor.depth && !loop->packs && tree_height(loop) > 1 && !tree_has_tiles(loop) &&
         (tree_has_jam(loop) || state_is_under_jam(state));
}

static bool kernel_packs(Arena *scratch, const FlatNest *flat, const Basis *bases, const Kernel *kernel,
                         int depth) {
  FOR_EACH_BIT (s, kernel->statements)
    for (int a = 0; a < flat->region->statements[s].access_count; a++) {
      Reference reference =
          reference_new(scratch, flat, &bases[s], s, &flat->region->statements[s].accesses[a], 0);
      if (reference_packed_at(flat, kernel, &reference) == depth) return true;
    }
  return false;
}

static bool packs_anything(Arena *scratch, const State *state) {
  Bits statements = state_loop(state)->statements;
  FlatNest *flat = flat_nest_new(scratch, state->nest);
  flat_trace(flat, statements);
  Basis *bases = NEW_ARRAY(scratch, Basis, flat->region->statement_count);
  FOR_EACH_BIT (s, statements) basis_of(flat, s, &bases[s]);
  for (Bits rest = statements; rest; rest &= ~flat->places[bits_first(rest)].run) {
    Kernel kernels[MAX_STATEMENTS];
    int count = kernels_of_run(flat, bases, flat->places[bits_first(rest)].run, kernels);
    for (int k = 0; k < count; k++)
      if (kernel_packs(scratch, flat, bases, &kernels[k], state->cursor.depth - 1)) return true;
  }
  return false;
}

static bool pack(Attempt *attempt, State *state) {
  if (!may_pack(state))
    return step_refuse(attempt, state, "Pack needs a loop inside a tile, with or within a jammed loop");
  Tree like = *state_loop(state);
  like.packs = true;
  State packed = *state;
  if (!step_replace_loop(attempt, &packed, tree_with_marks(attempt->arena, state_loop(state), &like)))
    return false;
  if (!packs_anything(attempt->scratch, &packed))
    return step_refuse(attempt, state, "the loop reuses no operand that it leaves unchanged");
  *state = packed;
  return true;
}

const Operator OPERATOR_PACK = {"Pack", "copy the operands that this loop reuses into contiguous buffers",
                                .apply = pack, .may_apply = may_pack};
