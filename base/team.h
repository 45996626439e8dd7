/* Threads that share out the indices of a job. The caller works too, and waits only for members that took an
   index, so a member that a busy machine does not schedule holds up nothing. */
#ifndef LOOPGP_BASE_TEAM_H
#define LOOPGP_BASE_TEAM_H

#include "base/arena.h"

typedef struct Team Team;
/* `member` is 0 on the calling thread. */
typedef void TeamJob(void *context, int member, int index);

int team_usable_cpus(void);
/* Its threads start when they are first needed, and end with `arena`. */
Team *team_new(Arena *arena, int size);
/* Runs `job` for each index below `count`, on about `members` threads. */
void team_run(Team *team, int members, int count, TeamJob *job, void *context);

#endif
