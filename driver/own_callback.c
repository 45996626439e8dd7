/* A callback cannot be stopped. So under a time limit it runs on a thread of its own, which is left behind if
   it is late, and which holds nothing but its candidate. */
#include "driver/own_fitness.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* It lies in the candidate's arena. */
typedef struct {
  LoopgpFitnessCallback callback;
  void *context;
  LoopgpState *candidate;
  double cost;
} Call;

static void *make_call(void *data) {
  Call *call = data;
  call->cost = call->callback(call->context, call->candidate);
  state_release(call->candidate);
  return NULL;
}

static struct timespec deadline_after(double seconds) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  double whole = 0, fraction = modf(seconds + (double)now.tv_nsec * 1e-9, &whole);
  return (struct timespec){now.tv_sec + (time_t)whole, (long)(fraction * 999999999)};
}

Judgement judge_by_callback(Arena *scratch, const FitnessOptions *options, LoopgpState *candidate) {
  if (options->seconds <= 0) return (Judgement){options->callback(options->callback_context, candidate)};
  Call *call = NEW(candidate->arena, Call);
  *call = (Call){options->callback, options->callback_context, state_hold(candidate), NAN};
  pthread_t thread;
  int error = pthread_create(&thread, NULL, make_call, call);
  if (error) {
    state_release(candidate);
    return (Judgement){.failure = arena_format(scratch, "cannot start a thread: %s", strerror(error))};
  }
  struct timespec deadline = deadline_after(options->seconds);
  if (pthread_timedjoin_np(thread, NULL, &deadline) != ETIMEDOUT) return (Judgement){call->cost};
  pthread_detach(thread);
  pthread_mutex_lock(&candidate->lock);
  candidate->has_expired = true;
  pthread_mutex_unlock(&candidate->lock);
  return (Judgement){.failure = arena_format(scratch, "it did not finish within %g s", options->seconds)};
}
