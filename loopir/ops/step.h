/* What the operators share. */
#ifndef LOOPGP_LOOPIR_OPS_STEP_H
#define LOOPGP_LOOPIR_OPS_STEP_H

#include "loopir/analysis/body.h"
#include "loopir/ops/operator.h"
#include "loopir/tree.h"

#define OPERATOR(symbol) extern const Operator symbol;
#include "loopir/ops/operators.def"
#undef OPERATOR

/* The tile sizes worth trying, ascending. */
enum { TILE_SIZE_COUNT = 17 };
extern const int TILE_SIZES[TILE_SIZE_COUNT];

static inline const Tree *state_loop(const State *state) { return nest_at(state->nest, state->cursor); }
/* The sibling after the cursor's loop, a statement or a loop, or NULL. */
const Tree *state_next_sibling(const State *state);
/* Whether a jammed loop stands around the cursor's loop. */
bool state_is_under_jam(const State *state);
/* Whether the cursor's loop, or one around it, is a tile loop. */
bool state_is_in_tile(const State *state);
/* Whether the cursor's loop carries the dependence, and must keep its order for it. */
bool state_carries(const State *state, const Dependence *d);
bool attempt_allows(const Attempt *attempt, const Operator *helper);
/* The argument at `index`, or `otherwise` if it was not given. */
int attempt_argument(const Attempt *attempt, int index, int otherwise);

/* Fills in why the step does not apply here, and returns false. */
bool step_refuse(const Attempt *attempt, const State *state, const char *text);
/* Moves to `nest` if the order of `changed` in it is legal and its temporaries can be stored. */
bool step_accept(const Attempt *attempt, State *state, const Nest *nest, Bits changed);
/* The same for the nest with `replacement` in the place of `count` siblings from the cursor on. */
bool step_replace(const Attempt *attempt, State *state, int count, const Forest *replacement);
bool step_replace_loop(const Attempt *attempt, State *state, const Tree *loop);
/* Distributes the cursor's loop, if that is allowed, and applies the step to the heaviest part. */
bool step_after_distributing(Attempt *attempt, State *state, bool (*apply)(Attempt *attempt, State *state));

#endif
