/* How often each loop of a function iterates, whether or not it is modelled. Never a proof. */
#ifndef LOOPGP_DRIVER_TRIP_GUESSES_H
#define LOOPGP_DRIVER_TRIP_GUESSES_H

#include "driver/outcome.h"

/* For a loop that only repeats work, or that runs until something happens. */
enum { OTHER_TRIPS = 32 };

typedef struct {
  double count;
  bool is_guess; /* nothing in the file or the options tells it */
} Trips;

/* Lk's is item k - 1. Where sizes are unknown, every array is taken to have a million elements, so that a
   nest does not rank higher only for having more dimensions. */
const Trips *trips_guess(Arena *arena, const Outcome *outcome, const Function *function);

#endif
