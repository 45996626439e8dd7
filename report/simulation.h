/* What `loopgp simulate` prints and plots. */
#ifndef LOOPGP_REPORT_SIMULATION_H
#define LOOPGP_REPORT_SIMULATION_H

#include "driver/simulate.h"

void report_simulation(Text *out, const Simulation *simulation);
void report_simulation_json(Text *out, const Simulation *simulation);
/* report/speedup.c */
void report_speedup_svg(Text *out, const Simulation *simulation);

#endif
