/* `loopgp train`: measure what is not yet measured, and fit the learned models. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_TRAIN_H
#define LOOPGP_APPS_RESEARCH_LEARN_TRAIN_H

#include "apps/research/learn/lesson.h"

#include <jansson.h>

typedef struct {
  const Options *options;
  Diagnostics *diagnostics;
  void (*tell)(const char *news); /* a line for each long piece of work; may be NULL */
  Samples samples;
} Training;

/* Opens --samples, if there is such a file. The functions that return false or NULL do so after an error. */
bool training_start(Training *training);
/* Times those of the subjects that the samples lack, and saves each as it is done. A `random_share` of the
   versions comes from random search, and the rest from evolution. */
bool training_measure(Training *training, const Samples *wanted, double random_share);
/* One for each subject of the samples that still compiles. */
Lessons training_lessons(const Training *training, const Weights *weights);
/* With `verdicts`, it also judges the result by leaving out each subject in turn. */
const Weights *training_fit(const Training *training, json_t *verdicts);

#endif
