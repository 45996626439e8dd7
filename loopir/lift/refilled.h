/* Private copies of scratch that lifting has proved to be refilled. Where its last values are needed, the
   last iteration works on the array itself. */
#ifndef LOOPGP_LOOPIR_LIFT_REFILLED_H
#define LOOPGP_LOOPIR_LIFT_REFILLED_H

#include "loopir/lift/region_edit.h"
#include "loopir/lift/webs.h"

/* Appends a web for each refill of the array, if a copy can take its place everywhere. */
void refilled_webs(RegionEdit *edit, int index, Webs *webs);
/* Whether the web's private copies would end the dependences that it has along `loop`. */
bool web_may_free(const Web *web, const SourceLoop *loop);
/* Privatizes those of the webs that have a `refill`. Returns whether there were any. */
bool privatize_refilled(RegionEdit *edit, Webs webs);

#endif
