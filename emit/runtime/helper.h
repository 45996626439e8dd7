/* What generated code may ask of the run-time, emit/runtime/loopgp_runtime.h. */
#ifndef LOOPGP_EMIT_RUNTIME_HELPER_H
#define LOOPGP_EMIT_RUNTIME_HELPER_H

typedef enum {
  HELPER_MIN,          /* (a, b), a macro for integers of any one type */
  HELPER_MAX,          /* (a, b), likewise */
  HELPER_FLOOR_DIVIDE, /* (a, positive b), likewise; rounds down */
  HELPER_KEEP_LOOP,    /* (): a statement that stops the compiler from jamming the loop around it again */
  HELPER_UNTIL_LINE,  /* (element, its index, last index): the last index before the next cache line starts */
  HELPER_LINE_OFFSET, /* (element): how many come before it in its cache line */
  HELPER_FETCH_ROWS,  /* (element, the one below it, rows, step, length): prefetches from the next block of
                         rows */
  HELPER_FAST,        /* for #if: whether fast paths are compiled. Only they may use the helpers below. */
  HELPER_UNROLL,      /* a line before a loop of a register tile */
  HELPER_LANES,       /* (width, vectors): the same before the loop over its lanes */
  HELPER_PAYS,        /* (condition): the condition, or 1 under -DLOOPGP_ALWAYS */
  HELPER_RESTRICT,    /* the qualifier, for C89 and C++ too */
  HELPER_OUTLINED,    /* what stands before an outlined fast path's result type */
  HELPER_QUIET_BEGIN, /* a line before the statements of a fast path, within their braces */
  HELPER_QUIET_END,   /* a line after them */
  HELPER_SQRT,        /* (x that is never negative): leaves errno alone, so that it vectorizes */
  HELPER_SQRTF,
  HELPER_SELECT, /* (0 or 1, double yes, double no): one of them, with no branch */
  HELPER_SELECTF,
  HELPER_ADD_UP, /* (double sum, const double *terms, long count): the sum after adding them one by one */
  HELPER_ADD_UPF,
  /* For the guard. */
  HELPER_SAME_TEXT,  /* ((a), (b)): whether both expand to the same tokens */
  HELPER_IS_LITERAL, /* (MACRO): whether it expands to one constant */
  HELPER_IS_LIKE,    /* (MACRO, constant): whether it expands to a constant of the same type */
  HELPER_QUOTIENT,   /* (double a, positive b): a / b rounded down, or a little more if a is far from zero */
  HELPER_DISJOINT,   /* (a, double from, double to, b, from, to): whether the ranges share no byte */
  HELPER_RANGE,      /* the type of a range of addresses */
  HELPER_NOTE,       /* (range *, base, double from, double to): fills it with those bytes */
  HELPER_APART,      /* (ranges, k, base, from, to): fills ranges[k]; whether it avoids all before it */
  HELPER_ALL_APART,  /* (ranges with room for twice as many, their end, whether sorting pays) */
  HELPER_AVOIDS,     /* (those ranges, their end, range **hint, base, double from, double to) */
  /* Memory; these keep errno. */
  HELPER_ALLOCATE,      /* (double bytes): a void * aligned to 64, or null if that is too much */
  HELPER_ALLOCATE_MORE, /* (a variable `earlier`, bytes): a block that owns it; else null, and frees it */
  HELPER_RELEASE,       /* (void *): frees it, and those that it owns; takes null */
  /* Trials. */
  HELPER_TRIAL, /* (name): declares a trial, which ends with its block */
  HELPER_TIMED, /* (name): the same before one statement that no `break` or `continue` leaves; not in C89 */
  HELPER_TRIAL_TYPE,     /* what that name points to */
  HELPER_CHOOSE,         /* (trial, 2 costs, work, count, long sizes...): whether to take the fast path */
  HELPER_HAS_TRIALS,     /* (): whether timing may choose in this build */
  HELPER_CHOSEN_THREADS, /* (trial, pays, stack_bytes): HELPER_THREADS, unless the trial wants one thread */
  /* Threads. */
  HELPER_THREAD,       /* (): this thread's number in its team, 0 without OpenMP */
  HELPER_THREAD_LIMIT, /* (): an upper bound on HELPER_THREADS */
  HELPER_PER_THREAD,   /* (type): the bytes of one for each of that many threads */
  HELPER_THREADS,      /* (int pays, double stack_bytes): the int for each num_threads of one fast path */
  HELPER_OWN_THREADS, /* (int wanted, int size or 0): the same in place of the user's directive; needs no join
                       */
  HELPER_EARNS_TEAM,  /* (trial, condition): HELPER_PAYS, or else whether many calls have earned a team */
  HELPER_CHOSEN_OWN_THREADS, /* (trial, wanted, size): that, unless the trial wants one thread */
  HELPER_KEEPS_TEAMS, /* for #if: whether a fast path can have threads wherever the user's directive has */
  HELPER_KEEPS_ERRNO, /* a constant: whether a nest that may set errno can have threads */
  HELPER_JOIN         /* (threads): must follow it; brings errno and exception flags to the caller */
} Helper;

#endif
