/* The part of a guard that lets a nest time itself; see emit/runtime/parts/trials.h. */
#ifndef LOOPGP_EMIT_GUARD_TRIAL_H
#define LOOPGP_EMIT_GUARD_TRIAL_H

#include "emit/guard/builder.h"

/* The variable that stands for one call of the region, or NULL if its function can have none. */
const Node *trial_variable(Code *code, const Region *region);
/* The test whether this call takes the fast path. Every parameter but the inspected ones must be ready. */
const Node *trial_choice(Builder *builder, const Statement *busiest, Timing timing);

#endif
