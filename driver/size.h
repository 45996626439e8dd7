/* --model size. An error in the compiler ends the run, by setting the outcome's status. */
#ifndef LOOPGP_DRIVER_SIZE_H
#define LOOPGP_DRIVER_SIZE_H

#include "driver/models.h"
#include "driver/outcome.h"
#include "parser/parser.h"

/* driver/size.c. These return false after an error. */
/* Puts the flags of the compiler's target before the user's. */
bool size_parser_flags(Outcome *outcome, CompileFlags *flags);
/* What changes to the function are compared with. */
bool size_baseline(Outcome *outcome, const Source *source, Edits edits, const Function *function,
                   Footprint *footprint);
EmitOptions size_emit_options(const Options *options);
/* Gives `objective` the bytes of the function as any other model writes it, with its guard and its original.
 */
bool size_objective(Arena *arena, const ModelInput *input, Objective *objective);
const Fitness *size_fitness(Arena *arena, const ModelInput *input, Refusal *why);

/* driver/frames.c: orders the locals of each selected function, on top of the outcome's edits. */
void lay_out_frames(Outcome *outcome);

#endif
