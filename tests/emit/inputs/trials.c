/* Calls a pretended nest on a pretended clock, and prints how its ways were used.

       trials EXPECTED PHASE...      where a phase is CALLS:SIZE:TEAM:ALONE:ORIGINAL[:STALL:PAUSE]

   The times are cycles for each call; every 50th call of the team takes STALL more, and of the original
   PAUSE more. For each phase it prints the calls of the three ways, and their time in percent of what the best way would have taken. */
#include <stdio.h>
#include <stdlib.h>

static long clock_now = 1;
#define loopgp_cycles() clock_now
#include HEADER

enum { SMALL = 5 }; /* the size at which one call does not repay a team */

static long calls[3];

static int way_taken(long size, long expected, const long *times) {
  int way = 2;
  LOOPGP_TRIAL(trial);
  const double cost = expected < 0 ? -1 : 1000.0 * expected / size;
  if (loopgp_choose(trial, cost, cost, size, 1, size))
    way = loopgp_note_team(trial, loopgp_earns_team(trial, size != SMALL) && loopgp_may_share(trial) ? 2 : 1) == 2 ? 0 : 1;
  clock_now += times[way] + (!way && calls[0] % 50 == 49 ? times[3] : 0);
  if (way == 2 && calls[2] % 50 == 49) clock_now += times[4];
  return way;
}

int main(int count, char **words) {
  for (int w = 2; w < count; w++) {
    long total, size, times[5] = {0}, start = clock_now;
    if (sscanf(words[w], "%ld:%ld:%ld:%ld:%ld:%ld:%ld", &total, &size, times, times + 1, times + 2, times + 3, times + 4) <
        5)
      return 1;
    calls[0] = calls[1] = calls[2] = 0;
    for (long call = 0; call < total; call++) calls[way_taken(size, atol(words[1]), times)]++;
    long best = loopgp_min(times[0] + times[3] / 50, loopgp_min(times[1], times[2]));
    printf("%ld %ld %ld %ld\n", calls[0], calls[1], calls[2], 100 * (clock_now - start) / (best * total));
  }
  return 0;
}
