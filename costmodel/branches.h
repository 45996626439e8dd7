/* What compilers make of the conditions in a statement that is to run in vectors. */
#ifndef LOOPGP_COSTMODEL_BRANCHES_H
#define LOOPGP_COSTMODEL_BRANCHES_H

#include "loopir/analysis/body.h"

/* Whether any of them can be written with selects; see loopir/analysis/selects.h. */
bool statements_have_selects(const Body *body, Bits statements);

#endif
