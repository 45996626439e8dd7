#include "ast/flow/thread_obstacle.h"

#include "ast/flow/words.h"

/* The table is quick, but also holds what the headers declare. */
static bool mentions_any(const Unit *unit, const char *const *names) {
  const Span file = {0, unit->source->length};
  for (; *names; names++)
    if (table_get(&unit->names, hash_string(*names)) && words_in_span(unit->source->bytes, file, *names))
      return true;
  return false;
}

const char *unit_thread_obstacle(const Unit *unit) {
  static const char *const JUMPS[] = {"sigsetjmp", "siglongjmp", "longjmp", NULL};
  static const char *const SIGNALS[] = {"SIGALRM", "SIGVTALRM", "SIGPROF", "SIGXCPU", "SIGINT",
                                        "SIGTERM", "SIGHUP",    "SIGUSR1", "SIGUSR2", "SIGFPE",
                                        "SIGSEGV", "SIGBUS",    NULL};
  /* libgomp ends the workers that a smaller team leaves idle. */
  if (table_get(&unit->names, hash_string("threadprivate")))
    return "another team could end the threads that hold this file's `threadprivate` variables";
  if (mentions_any(unit, JUMPS) && mentions_any(unit, SIGNALS))
    return "a signal handler of this file may jump out of the loop, which would not stop the other threads";
  return NULL;
}
