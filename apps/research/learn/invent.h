/* Numerical nests to learn from, put together at random. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_INVENT_H
#define LOOPGP_APPS_RESEARCH_LEARN_INVENT_H

#include "apps/research/learn/samples.h"

/* The same seed and number give the same subject. It runs for some hundredths of a second as written. */
Subject invent_subject(Arena *arena, uint64_t seed, int number);

#endif
