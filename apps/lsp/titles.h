/* What actions and lenses are called. */
#ifndef LOOPGP_APPS_LSP_TITLES_H
#define LOOPGP_APPS_LSP_TITLES_H

#include "grammar/program.h"

#define OPTIMIZE_TITLE "Optimize this loop nest"
#define RENEW_TITLE "Make the stale rewrite anew"
#define FORCED_RENEW_TITLE RENEW_TITLE ", dropping any edit to its fast path"
#define RESTORE_TITLE "Restore the original loop nest"

/* Such as " (predicted 2.5 times as fast)"; empty for 0, which stands for no prediction. */
const char *title_gain(Arena *arena, double gain);
/* The step, and what it does to the loop under the cursor of `before`, in the user's names. */
const char *title_of_step(Arena *arena, Step step, State before, State after);

#endif
