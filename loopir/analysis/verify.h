/* Checks what loopir/region.h promises about a region's form. The sanitized build checks every region. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_VERIFY_H
#define LOOPGP_LOOPIR_ANALYSIS_VERIFY_H

#include "loopir/region.h"

/* The first invariant that the region breaks, or NULL. */
const char *region_verify(const Region *region);

#endif
