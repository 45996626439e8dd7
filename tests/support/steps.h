/* Running programs on nests from C text, for unit tests. */
#ifndef LOOPGP_TESTS_SUPPORT_STEPS_H
#define LOOPGP_TESTS_SUPPORT_STEPS_H

#include "loopir/analysis/nests.h"

/* The first region of the text's last function, after the program. Fails the test if a step does nothing. */
const Nest *nest_after(Arena *arena, const char *c_source, const char *program);
/* Why the program's last step does nothing. Fails the test if it does something, or an earlier step does not.
 */
Refusal refusal_of(Arena *arena, const char *c_source, const char *program);
/* The tree on one line, such as "i(j(S0) k jam 4(S1))". */
const char *nest_outline(Arena *arena, const Nest *nest);

#endif
