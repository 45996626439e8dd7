/* What the operating system says of this host. */
#ifndef LOOPGP_COSTMODEL_MACHINE_HOST_H
#define LOOPGP_COSTMODEL_MACHINE_HOST_H

#include "costmodel/machine.h"

/* Sets cores and caches from `folder`, laid out like /sys/devices/system/cpu, for a process that may run on
 * the given CPUs. Hardware threads of one core count once. What the folder does not tell stays. */
void machine_read_topology(Machine *machine, const char *folder, const int *cpus, int cpu_count);

#endif
