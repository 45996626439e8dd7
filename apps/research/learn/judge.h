/* How well the models rank timed versions. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_JUDGE_H
#define LOOPGP_APPS_RESEARCH_LEARN_JUDGE_H

#include "apps/research/learn/lesson.h"

#include <jansson.h>

/* Adds a row with Spearman's correlation between predicted and measured time, under each model's name, unless
   the versions are too few. */
void judge_lesson(const Weights *weights, const Lesson *lesson, json_t *sheet);
/* A row for each lesson, under time networks that were fitted to all the others. `traits` has the other
 * networks.
 */
void judge_leaving_one_out(const Weights *traits, Lessons lessons, uint64_t seed, int jobs, json_t *sheet);
/* The rows, and one of their medians. */
void judge_write(Text *out, json_t *sheet);

#endif
