/* Matching --function, --lines, --param and --apply against a parsed file. */
#ifndef LOOPGP_DRIVER_SELECTION_H
#define LOOPGP_DRIVER_SELECTION_H

#include "driver/replay.h"
#include "emit/text/blocks.h"

/* Starts an entry in `outcome->functions` for each selected function with loops. These three return false
   after an error. */
bool select_functions(Outcome *outcome);
bool script_fits_selection(Outcome *outcome, const Script *script);
bool named_functions_exist(Outcome *outcome);
/* Says why, for each loop that the script names and that ended in no rewritten region. */
void warn_of_unused_segments(Outcome *outcome, const Script *script);
/* By --function and --lines, whether or not it has loops. */
bool function_is_selected(const Outcome *outcome, const Function *function);
bool block_is_selected(const Outcome *outcome, const MarkedBlock *block);

#endif
