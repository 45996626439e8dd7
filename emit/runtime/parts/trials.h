/* A nest that is called often times its ways to run, and takes the fastest. */
/* NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables,bugprone-integer-division) */

/*@ LOOPGP_TRIAL LOOPGP_TIMED loopgp_trial loopgp_choose: loopgp_min loopgp_max loopgp_get_fp LOOPGP_ONCE */
#if LOOPGP_FAST && !defined LOOPGP_TRIAL
#if defined LOOPGP_LINUX && __STDC_HOSTED__ && !(defined __clang__ && __clang_major__ < 9)
/* A nest that is called often times itself, and takes the fastest way for each shape. LOOPGP_TRIAL opens the
   block around both versions, whose end stops the clock. Times are whole cycles, so that no flag is raised.
 */
#define LOOPGP_TRIAL(name)                                                                                   \
  static loopgp_nest name##_nest_;                                                                           \
  loopgp_trial name##_state_;                                                                                \
  loopgp_trial *const name __attribute__((__cleanup__(loopgp_leave), __unused__)) =                          \
      loopgp_enter(&name##_state_, &name##_nest_, __FILE__, __LINE__, __builtin_FUNCTION())
/* The same before a single statement, since C99. */
#define LOOPGP_TIMED(name)                                                                                   \
  for (loopgp_trial name##_state_, *name = loopgp_enter(&name##_state_, __extension__({                      \
         static loopgp_nest name##_nest_;                                                                    \
         &name##_nest_;                                                                                      \
       }),                                                                                                   \
                                                        __FILE__, __LINE__, __builtin_FUNCTION());           \
       name; loopgp_leave(&name), name = 0)
#define LOOPGP_PRIVATE static __attribute__((__noinline__, __unused__))
#define LOOPGP_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#define loopgp_peek(shared) __atomic_load_n(&(shared), __ATOMIC_RELAXED)
#define loopgp_poke(shared, value) __atomic_store_n(&(shared), value, __ATOMIC_RELAXED)
extern int loopgp_trace_clock(int, long *) __asm__("clock_gettime");
extern long loopgp_trace_write(int, const void *, loopgp_word) __asm__("write");

enum { LOOPGP_TEAM, LOOPGP_ALONE, LOOPGP_ORIGINAL, LOOPGP_WAYS, LOOPGP_SHAPES = 32, LOOPGP_SIZES = 6 };
enum { LOOPGP_CONTENT, LOOPGP_WAITING, LOOPGP_EARNED }; /* as to a team that one call does not repay */
enum {
  LOOPGP_PATIENCE = 32,     /* a nest runs this many times as long as its trials may lose */
  LOOPGP_BRIEF = 3000,      /* an original that is expected to be done by then is not worth a look */
  LOOPGP_SHARED = 40000,    /* shorter calls never earn a team */
  LOOPGP_SAMPLE = 200000,   /* of shorter calls, only about one in this time is timed */
  LOOPGP_WAKING = 500000,   /* what sleeping workers may add to a call */
  LOOPGP_SLICE = 12000000,  /* one of the scheduler's time slices */
  LOOPGP_WINDOW = 100000000 /* a mean covers several of them */
};
/* With less work, or with one size this small, most of what the original reads again is still in the caches.
 */
enum { LOOPGP_CACHED_WORK = 1 << 18, LOOPGP_CACHED_SIZE = 128 };
typedef struct {
  long sum_, count_, least_;  /* of recent calls, as if each had had the shape's work */
  long loss_, due_, strikes_; /* what it lost last, when to try it again, and how often it has lost */
  long calls_, nanoseconds_;  /* for LOOPGP_TRACE */
} loopgp_way;
/* The calls whose sizes and work are alike within a factor of two. */
typedef struct {
  int best_, next_, mask_; /* read without the lock; `next_` is one more than a way that is to be tried */
  int claim_;              /* so is this */
  int threads_, chances_, is_rough_, size_count_;
  long work_, ran_, sizes_[LOOPGP_SIZES];
  loopgp_way ways_[LOOPGP_WAYS];
} loopgp_record;
typedef struct LOOPGP_WHOLE_LINES loopgp_nest {
  loopgp_word keys_[LOOPGP_SHAPES]; /* 0 for a free shape */
  loopgp_record shapes_[LOOPGP_SHAPES];
  long ran_, lost_, latest_; /* the last is the time of a call, and is read without the lock */
  int lock_, line_;
  const char *file_, *function_;
  loopgp_way refused_;
  struct loopgp_nest *earlier_;
} loopgp_nest;
/* One call. */
typedef struct {
  loopgp_nest *nest_;
  loopgp_word key_;
  long start_, traced_; /* 0 if it is not timed for the choice, and for the trace */
  long muster_;         /* minus the time at which it asked for a team */
  long work_, expected_, sizes_[LOOPGP_SIZES];
  int way_, threads_, claim_, is_trial_, is_new_, is_rough_, size_count_;
} loopgp_trial;
static struct LOOPGP_WHOLE_LINES {
  int verdict_, is_tracing_;
  int has_started_; /* creating the workers takes long on an idle machine too */
  long crowded_until_, waited_;
  loopgp_nest *traced_;
} loopgp_file __attribute__((__used__));

#ifndef loopgp_cycles
LOOPGP_INLINE long loopgp_cycles(void) {
  long low_, high_;
#ifdef __x86_64__
  __asm__ __volatile__("rdtsc" : "=a"(low_), "=d"(high_) : : "memory");
  return (high_ & 0x3fffffff) << 32 | low_;
#else
  __asm__ __volatile__("mrs %0, cntvct_el0; mrs %1, cntfrq_el0" : "=r"(low_), "=r"(high_) : : "memory");
  return high_ > 0 ? (low_ & 0xfffffffffffff) * (3000000000 / loopgp_max(high_, 3000000) + 1) : 0;
#endif
}
#endif
LOOPGP_RARE long loopgp_nanoseconds(void) {
  long time_[2] = {0, 0};
  loopgp_trace_clock(1 /* CLOCK_MONOTONIC */, time_);
  return time_[0] * 1000000000 + time_[1];
}

/* No macro tells of contraction, nor of all that fast-math consists of. So see what becomes of arithmetic. */
LOOPGP_INLINE int loopgp_is_strict(void) {
  volatile double tenth_ = 0.1, ten_ = 10, large_ = 1e30, five_ = 5, three_ = 3, zero_ = -0.0;
  const double big_ = large_, fused_ = tenth_ * ten_ - 1, regrouped_ = (ten_ + big_) - big_;
  const double inverted_ = five_ / 3 - five_ / three_, sum_ = zero_ + 0.0;
  long signed_;
  __builtin_memcpy(&signed_, &sum_, sizeof signed_);
  return !(__builtin_fabs(fused_) + __builtin_fabs(regrouped_) + __builtin_fabs(inverted_) > 0) && !signed_;
}
LOOPGP_PRIVATE int loopgp_is_strict_here(void) { return loopgp_is_strict(); }
#if defined __x86_64__ && !defined __FMA__
/* A nest may be inlined into a function that has these instructions, even if its file has not. */
LOOPGP_PRIVATE __attribute__((__target__("fma"))) int loopgp_is_strict_with_fma(void) {
  return loopgp_is_strict();
}
LOOPGP_INLINE int loopgp_is_strict_anywhere(void) {
  unsigned a_ = 1, b_, c_ = 0, d_;
  __asm__ __volatile__("cpuid" : "+a"(a_), "=b"(b_), "+c"(c_), "=d"(d_));
  if (~c_ & 0x8001000 /* FMA and OSXSAVE */) return 1;
  __asm__ __volatile__("xgetbv" : "=a"(a_), "=d"(d_) : "c"(0));
  return (~a_ & 6) || loopgp_is_strict_with_fma();
}
#else
#define loopgp_is_strict_anywhere() 1
#endif
/* Whether this build gives every way the same bits. */
LOOPGP_INLINE int loopgp_may_choose(void) {
#if !defined LOOPGP_ALWAYS && !defined LOOPGP_NO_TRIALS && !defined __FAST_MATH__ &&                         \
    !__FINITE_MATH_ONLY__ && __FLT_EVAL_METHOD__ % 16 == 0 &&                                                \
    !(defined __clang__ && defined __NO_MATH_ERRNO__)
  if (!loopgp_peek(loopgp_file.verdict_)) {
    const loopgp_word fp_ = loopgp_get_fp();
    loopgp_load_fp(LOOPGP_FP_DEFAULT);
    loopgp_poke(loopgp_file.verdict_, loopgp_is_strict_here() && loopgp_is_strict_anywhere() ? 1 : -1);
    loopgp_load_fp(fp_);
  }
#endif
  return loopgp_peek(loopgp_file.verdict_) > 0;
}

LOOPGP_ONCE __attribute__((__constructor__)) void loopgp_prepare_trace(void) {
  const char *const trace_ = loopgp_getenv("LOOPGP_TRACE");
  loopgp_file.is_tracing_ = trace_ && *trace_ && *trace_ != '0';
}
LOOPGP_ONCE void loopgp_tell(const loopgp_nest *nest_, const char *what_, const loopgp_way *way_,
                             const char *remark_) {
  const int error_ = loopgp_errno;
  char line_[640];
  const int length_ = __builtin_snprintf(
      line_, sizeof line_, "loopgp: %.200s:%d: %.80s: %.180s: %ld call%s, %ld.%03ld ms%.24s\n", nest_->file_,
      nest_->line_, nest_->function_, what_, way_->calls_, way_->calls_ == 1 ? "" : "s",
      way_->nanoseconds_ / 1000000, way_->nanoseconds_ / 1000 % 1000, remark_);
  if (way_->calls_) loopgp_trace_write(2, line_, (loopgp_word)length_);
  loopgp_errno = error_;
}
LOOPGP_ONCE void loopgp_tell_shape(const loopgp_nest *nest_, const loopgp_record *shape_) {
  char what_[192];
  int end_ = 0, k_;
  for (k_ = 0; k_ < shape_->size_count_; k_++)
    end_ += __builtin_snprintf(what_ + end_, 28, "%s%ld%s", k_ ? "" : "sizes ",
                               shape_->sizes_[k_] % (1L << 62), k_ + 1 < shape_->size_count_ ? " " : ": ");
  for (k_ = 0; k_ < LOOPGP_WAYS; k_++) {
    const int threads_ = k_ == LOOPGP_TEAM ? shape_->threads_ & 0x1ff : 1;
    __builtin_snprintf(what_ + end_, 28, "fast path on %d thread%s", threads_, threads_ == 1 ? "" : "s");
    if (k_ == LOOPGP_ORIGINAL) __builtin_snprintf(what_ + end_, 28, "original");
    loopgp_tell(nest_, what_, shape_->ways_ + k_,
                k_ != shape_->best_     ? ""
                : shape_->chances_ >= 0 ? " (chosen)"
                                        : " (chosen by size alone)");
  }
}
/* Only the trace waits, and not for ever: a fork or a signal may have come while the lock was held. */
LOOPGP_RARE int loopgp_lock(loopgp_nest *nest_) {
  int tries_ = loopgp_file.is_tracing_ ? 1000000 : 1;
  while (tries_--)
    if (!loopgp_peek(nest_->lock_) && !__atomic_exchange_n(&nest_->lock_, 1, __ATOMIC_ACQUIRE)) return 1;
  return 0;
}
#define loopgp_unlock(nest) __atomic_store_n(&(nest)->lock_, 0, __ATOMIC_RELEASE)
LOOPGP_ONCE __attribute__((__destructor__)) void loopgp_tell_all(void) {
  loopgp_nest *nest_ = __atomic_load_n(&loopgp_file.traced_, __ATOMIC_ACQUIRE);
  int k_;
  for (; nest_; nest_ = nest_->earlier_) {
    if (!loopgp_lock(nest_)) continue;
    for (k_ = 0; k_ < LOOPGP_SHAPES && nest_->keys_[k_]; k_++) loopgp_tell_shape(nest_, nest_->shapes_ + k_);
    loopgp_tell(nest_, "original, as the guard failed", &nest_->refused_, "");
    loopgp_unlock(nest_);
  }
}
LOOPGP_RARE __attribute__((__noinline__)) long loopgp_trace(loopgp_nest *nest_, const char *file_, int line_,
                                                            const char *function_) {
  if (!loopgp_lock(nest_)) return 0;
  if (!nest_->file_) {
    nest_->file_ = file_, nest_->line_ = line_, nest_->function_ = function_;
    do nest_->earlier_ = loopgp_peek(loopgp_file.traced_);
    while (!__atomic_compare_exchange_n(&loopgp_file.traced_, &nest_->earlier_, nest_, 0, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED));
  }
  loopgp_unlock(nest_);
  return loopgp_nanoseconds();
}

/* A team that waits for a busy core stalls for a time slice. Then no nest of the file tries one for a while.
 */
LOOPGP_INLINE void loopgp_note_stall(long stall_) {
  if (stall_ > LOOPGP_SLICE / 4)
    loopgp_poke(loopgp_file.crowded_until_,
                loopgp_cycles() + LOOPGP_PATIENCE * loopgp_min(stall_, (long)LOOPGP_SLICE));
}
#define loopgp_is_crowded() (loopgp_cycles() < loopgp_peek(loopgp_file.crowded_until_))
/* Whether a call of that length should do without a team that has not proved itself. */
#define loopgp_shuns_team(time) ((time) > 0 && (time) < 8L * LOOPGP_SLICE && loopgp_is_crowded())
LOOPGP_PRIVATE int loopgp_may_share(loopgp_trial *trial_) {
  const long time_ = trial_->start_ && trial_->is_new_ ? trial_->expected_ : -1;
  if (loopgp_shuns_team(time_ ? time_ : loopgp_peek(trial_->nest_->latest_))) trial_->way_ = LOOPGP_ALONE;
  if (trial_->start_) trial_->muster_ = -loopgp_cycles();
  return trial_->way_ == LOOPGP_TEAM;
}
LOOPGP_HELPER int loopgp_has_earned_team(loopgp_trial *trial_) {
  if (trial_->claim_ == LOOPGP_CONTENT) trial_->claim_ = LOOPGP_WAITING;
  return trial_->claim_ == LOOPGP_EARNED;
}
LOOPGP_PRIVATE int loopgp_note_team(loopgp_trial *trial_, int threads_) {
  if (trial_->start_ && threads_ > 1 && __atomic_exchange_n(&loopgp_file.has_started_, 1, __ATOMIC_RELAXED))
    loopgp_note_stall(trial_->muster_ + loopgp_cycles());
  return trial_->threads_ = threads_;
}

#define loopgp_mean(way) ((way)->sum_ / (way)->count_)
#define loopgp_affords(nest, loss) ((nest)->lost_ + (loss) <= (nest)->ran_ / LOOPGP_PATIENCE)
/* A way that has lost waits until the nest has run long enough to afford that again, and longer each time. */
LOOPGP_RARE void loopgp_shelve(loopgp_record *shape_, loopgp_way *way_, long loss_, long best_) {
  way_->loss_ = loopgp_max(loss_, best_ / 4);
  way_->due_ =
      shape_->ran_ + (LOOPGP_PATIENCE * loopgp_max(way_->loss_, LOOPGP_SAMPLE / 16) << way_->strikes_);
  way_->strikes_ += way_->strikes_ < 3;
}
LOOPGP_RARE void loopgp_adopt(loopgp_record *shape_, int winner_) {
  loopgp_way *const old_ = shape_->ways_ + shape_->best_;
  const long mean_ = loopgp_mean(shape_->ways_ + winner_);
  loopgp_shelve(shape_, old_, old_->sum_ - old_->count_ * mean_, mean_);
  loopgp_poke(shape_->best_, winner_);
  loopgp_poke(shape_->mask_, 0);
}
/* How much a way may lose in its first call, and still win once it is warm: the data must come from the
   team's other cores, or the workers must wake. */
#define loopgp_warm_up(shape, tried, best)                                                                   \
  ((shape)->best_ == LOOPGP_TEAM && (shape)->threads_ > 1                                                    \
       ? 3 * (best)                                                                                          \
       : (best) + ((tried) == LOOPGP_TEAM) * (long)LOOPGP_WAKING)
/* A near miss gets another call while it improves. */
LOOPGP_RARE void loopgp_judge(loopgp_nest *nest_, loopgp_record *shape_, int tried_, long time_) {
  loopgp_way *const way_ = shape_->ways_ + tried_;
  const long best_ = loopgp_mean(shape_->ways_ + shape_->best_), loss_ = loopgp_max(time_ - best_, 0);
  const int improves_ = !shape_->chances_ || time_ < way_->sum_ - way_->sum_ / 8;
  const int is_near_ = loss_ < loopgp_warm_up(shape_, tried_, best_);
  way_->loss_ = loss_ + (shape_->chances_ ? way_->loss_ : 0);
  way_->sum_ = way_->least_ = time_, way_->count_ = 1;
  nest_->lost_ += loss_;
  if (time_ + time_ / 32 < best_)
    loopgp_adopt(shape_, tried_);
  else if (improves_ && is_near_ && ++shape_->chances_ < 4 && loopgp_affords(nest_, loss_ / 2))
    loopgp_poke(shape_->next_, tried_ + 1);
  else
    loopgp_shelve(shape_, way_, way_->loss_, best_);
}
/* What a first trial of a way might lose. `expected_` is the model's time for the original, or 0. */
LOOPGP_RARE long loopgp_risk(const loopgp_record *shape_, int way_, long expected_) {
  const loopgp_way *const alone_ = shape_->ways_ + LOOPGP_ALONE;
  const long best_ = loopgp_mean(shape_->ways_ + shape_->best_);
  long time_ = alone_->count_ ? alone_->least_ : shape_->ways_[LOOPGP_TEAM].least_ * shape_->threads_;
  if (way_ == LOOPGP_TEAM) return 0;
  if (way_ == LOOPGP_ORIGINAL) time_ = shape_->is_rough_ ? 2 * time_ : 2 * expected_;
  if (expected_) time_ = loopgp_min(time_, expected_ + expected_ / 2);
  time_ -= best_;
  return time_ < 0 ? 0 : time_ < loopgp_warm_up(shape_, way_, best_) ? 2 * time_ : time_;
}
/* Goes back to a way that has been faster, or else plans the cheapest trial that is due and paid for. */
LOOPGP_RARE void loopgp_review(const loopgp_nest *nest_, loopgp_record *shape_, long expected_) {
  long mean_ = loopgp_mean(shape_->ways_ + shape_->best_), lowest_ = 0;
  /* Cheap trials that recur must leave something for the original's first. */
  const long saved_ = shape_->ways_[LOOPGP_ORIGINAL].count_
                          ? 0
                          : loopgp_min(loopgp_risk(shape_, LOOPGP_ORIGINAL, expected_), 4 * mean_);
  int k_, winner_ = -1, next_ = -1;
  for (k_ = 0; k_ < LOOPGP_WAYS; k_++) {
    const loopgp_way *const way_ = shape_->ways_ + k_;
    const long risk_ = way_->count_ ? way_->loss_ : loopgp_risk(shape_, k_, expected_);
    if (k_ == shape_->best_ || (k_ == LOOPGP_ALONE && shape_->threads_ < 2)) continue;
    if (k_ == LOOPGP_TEAM && shape_->threads_ > 1 && loopgp_shuns_team(mean_)) continue;
    if (way_->count_ && loopgp_mean(way_) + loopgp_mean(way_) / 16 < mean_)
      mean_ = loopgp_mean(way_), winner_ = k_;
    if (shape_->ran_ < loopgp_max(way_->due_, 2 * risk_) || (next_ >= 0 && risk_ > lowest_)) continue;
    if (!risk_ || loopgp_affords(nest_, risk_ + (way_->count_ ? saved_ : 0))) next_ = k_, lowest_ = risk_;
  }
  if (winner_ >= 0) loopgp_adopt(shape_, winner_);
  if (winner_ >= 0 || next_ < 0 || loopgp_peek(shape_->next_)) return;
  /* Other threads go on meanwhile, and must not plan it again. */
  shape_->ways_[next_].due_ = shape_->ran_ + LOOPGP_PATIENCE * loopgp_max(lowest_, mean_);
  shape_->chances_ = 0;
  loopgp_poke(shape_->next_, next_ + 1);
}
/* Many short calls repay a team. All of the file's start anew with one at once: tried one by one, each would
   lose by fetching its data from the core on which the others have left it. */
LOOPGP_RARE void loopgp_wait_for_team(loopgp_record *shape_, long cycles_) {
  loopgp_way *const team_ = shape_->ways_ + LOOPGP_TEAM, *const alone_ = shape_->ways_ + LOOPGP_ALONE;
  int k_;
  if (team_->least_ < LOOPGP_SHARED || __atomic_add_fetch(&loopgp_file.waited_, cycles_, __ATOMIC_RELAXED) <
                                           (long)LOOPGP_PATIENCE * LOOPGP_WAKING)
    return;
  alone_->calls_ += team_->calls_, alone_->nanoseconds_ += team_->nanoseconds_;
  team_->calls_ = team_->nanoseconds_ = shape_->ran_ = 0;
  for (k_ = 0; k_ < LOOPGP_WAYS; k_++) {
    loopgp_way *const way_ = shape_->ways_ + k_;
    way_->sum_ = way_->count_ = way_->least_ = way_->due_ = way_->strikes_ = 0;
  }
  loopgp_poke(shape_->best_, LOOPGP_TEAM);
  loopgp_poke(shape_->next_, 0);
  loopgp_poke(shape_->mask_, 0);
  loopgp_poke(shape_->claim_, LOOPGP_EARNED);
}
LOOPGP_RARE void loopgp_learn(loopgp_record *shape_, const loopgp_trial *trial_, long cycles_) {
  loopgp_way *const way_ = shape_->ways_ + trial_->way_;
  const long scale_ = loopgp_min(shape_->work_ * 1024 / trial_->work_, 2048);
  const int is_first_ = !shape_->ran_;
  long time_ = cycles_ * scale_ / 1024 + 1;
  int mask_ = 0;
  loopgp_poke(trial_->nest_->latest_, cycles_);
  if (trial_->threads_ > 1 && way_->least_) loopgp_note_stall(time_ - 4 * way_->least_);
  if (trial_->way_ != shape_->best_) {
    if (trial_->is_trial_ && shape_->ways_[shape_->best_].count_)
      loopgp_judge(trial_->nest_, shape_, trial_->way_, time_);
    return;
  }
  /* One call in a process that was stopped must not condemn a way. Only a team is to blame for waiting. */
  if (way_->count_)
    time_ = loopgp_min(time_, trial_->threads_ > 1 ? 4 * loopgp_mean(way_) + LOOPGP_WINDOW / 4
                                                   : 2 * loopgp_mean(way_));
  if (way_->count_ >= 8 && way_->sum_ > LOOPGP_WINDOW) {
    way_->sum_ = loopgp_mean(way_) * (way_->count_ / 2), way_->count_ /= 2;
    way_->strikes_ = 0;
  }
  /* The first call pays for new pages and for the start of the team. */
  if (!is_first_) way_->sum_ += time_, way_->count_++;
  if (!way_->least_ || time_ < way_->least_) way_->least_ = time_;
  shape_->ran_ += time_ * (shape_->mask_ + 1);
  trial_->nest_->ran_ += time_ * (shape_->mask_ + 1);
  if (is_first_ && trial_->threads_ > 1 && loopgp_shuns_team(time_)) loopgp_poke(shape_->best_, LOOPGP_ALONE);
  if (is_first_) return;
  while (way_->count_ >= 8 && trial_->threads_ < 2 && mask_ < 255 &&
         loopgp_mean(way_) * (mask_ + 1) < LOOPGP_SAMPLE)
    mask_ = 2 * mask_ + 1;
  loopgp_poke(shape_->mask_, mask_);
  loopgp_review(trial_->nest_, shape_, trial_->expected_ / 1024 * scale_);
}

/* The shape with that key, or else the first free one, or else LOOPGP_SHAPES. */
LOOPGP_INLINE int loopgp_find(const loopgp_nest *nest_, loopgp_word key_) {
  int k_ = 0;
  while (k_ < LOOPGP_SHAPES && loopgp_peek(nest_->keys_[k_]) && loopgp_peek(nest_->keys_[k_]) != key_) k_++;
  return k_;
}
LOOPGP_RARE loopgp_record *loopgp_shape_of(const loopgp_trial *trial_) {
  loopgp_nest *const nest_ = trial_->nest_;
  const int found_ = loopgp_find(nest_, trial_->key_);
  const int slot_ = found_ < LOOPGP_SHAPES ? found_ : (int)((trial_->key_ >> 32) % LOOPGP_SHAPES);
  loopgp_record *const shape_ = nest_->shapes_ + slot_;
  int k_;
  if (nest_->keys_[slot_] == trial_->key_) return shape_;
  if (nest_->keys_[slot_] && trial_->traced_) loopgp_tell_shape(nest_, shape_);
  loopgp_poke(shape_->best_, trial_->is_new_ ? trial_->way_ : (int)LOOPGP_TEAM);
  loopgp_poke(shape_->next_, 0);
  loopgp_poke(shape_->mask_, 0);
  loopgp_poke(shape_->claim_, LOOPGP_CONTENT);
  loopgp_poke(nest_->keys_[slot_], trial_->key_);
  __builtin_memset(shape_->ways_, 0, sizeof shape_->ways_);
  shape_->threads_ = 2 /* until it has asked for a team */, shape_->ran_ = 0, shape_->work_ = trial_->work_;
  shape_->is_rough_ = trial_->is_rough_;
  shape_->chances_ = trial_->expected_ < 0 ? -1 : 0;
  shape_->size_count_ = loopgp_min(trial_->size_count_, (int)LOOPGP_SIZES);
  for (k_ = 0; k_ < shape_->size_count_; k_++) shape_->sizes_[k_] = trial_->sizes_[k_];
  return shape_;
}
LOOPGP_RARE __attribute__((__noinline__)) void loopgp_finish(const loopgp_trial *trial_) {
  const long cycles_ = trial_->start_ ? loopgp_cycles() - trial_->start_ : 0;
  const long nanoseconds_ = trial_->traced_ ? loopgp_nanoseconds() - trial_->traced_ : 0;
  loopgp_record *shape_;
  loopgp_way *way_;
  if (!loopgp_lock(trial_->nest_)) return;
  shape_ = trial_->key_ ? loopgp_shape_of(trial_) : 0;
  way_ = shape_ ? shape_->ways_ + trial_->way_ : &trial_->nest_->refused_;
  way_->calls_++, way_->nanoseconds_ += nanoseconds_;
  if (shape_ && trial_->way_ == LOOPGP_TEAM) shape_->threads_ = trial_->threads_;
  if (shape_ && cycles_ > 0 && cycles_ < 1L << 46) {
    loopgp_learn(shape_, trial_, cycles_);
    if (shape_->claim_ == LOOPGP_CONTENT) loopgp_poke(shape_->claim_, trial_->claim_);
    if (shape_->claim_ == LOOPGP_WAITING) loopgp_wait_for_team(shape_, cycles_);
  }
  loopgp_unlock(trial_->nest_);
}

/* These two stand in the user's function, whose `target` attribute may forbid inlining. */
LOOPGP_HELPER loopgp_trial *loopgp_enter(loopgp_trial *trial_, loopgp_nest *nest_, const char *file_,
                                         int line_, const char *function_) {
  trial_->nest_ = nest_, trial_->key_ = 0, trial_->start_ = 0;
  trial_->traced_ = loopgp_file.is_tracing_ ? loopgp_trace(nest_, file_, line_, function_) : 0;
  return trial_;
}
LOOPGP_HELPER void loopgp_leave(loopgp_trial *const *trial_) {
  if ((*trial_)->start_ | (*trial_)->traced_) loopgp_finish(*trial_);
}
#define loopgp_mix(key, size)                                                                                \
  (((key) + (size > 0 ? 64u - (unsigned)__builtin_clzl((loopgp_word)size) : 0)) * 0x9e3779b97f4a7c15)
/* Whether to take the fast path. The original is expected to take `cost_` cycles for each thousand of
   `work_`, or `cached_cost_` without cache misses; 0 says that nobody knows, and then the second may still be
   a rough guess; -1 says that its bits may differ. Then come `count_` sizes, each a long. */
LOOPGP_PRIVATE int loopgp_choose(loopgp_trial *trial_, double cost_, double cached_cost_, double work_,
                                 int count_, ...) {
  static __thread unsigned dice_;
  const long amount_ = work_ < 1 ? 1 : work_ < 1e15 ? (long)work_ : 1L << 50;
  long price_ = (long)(amount_ < LOOPGP_CACHED_WORK || cost_ < 1 ? cached_cost_ : cost_);
  const int is_brief_ =
      price_ > 0 && amount_ < 1000L * LOOPGP_BRIEF && amount_ * price_ < 1000L * LOOPGP_BRIEF;
  const int is_free_ = price_ >= 0 && !is_brief_ && loopgp_may_choose();
  loopgp_word key_ = loopgp_mix(1ul, amount_);
  __builtin_va_list sizes_;
  int k_, is_timed_ = is_free_;
  trial_->way_ = LOOPGP_TEAM, trial_->threads_ = 1, trial_->is_trial_ = 0, trial_->is_new_ = 1;
  trial_->claim_ = LOOPGP_CONTENT;
  if (!is_free_ && !trial_->traced_) return 1;
  __builtin_va_start(sizes_, count_);
  for (k_ = 0; k_ < count_; k_++) {
    const long size_ = __builtin_va_arg(sizes_, long);
    key_ = loopgp_mix(key_, size_);
    if (size_ > 0 && size_ <= LOOPGP_CACHED_SIZE) price_ = (long)cached_cost_;
    if (k_ < LOOPGP_SIZES) trial_->sizes_[k_] = size_;
  }
  __builtin_va_end(sizes_);
  trial_->key_ = key_ | 1, trial_->size_count_ = count_, trial_->work_ = amount_;
  trial_->is_rough_ = cost_ < 1;
  trial_->expected_ = is_free_ ? 0 : -1;
  if (is_free_ && price_) trial_->expected_ = loopgp_min(amount_, (1L << 56) / price_) * price_ / 1000;
  k_ = loopgp_find(trial_->nest_, trial_->key_);
  if (is_free_ && k_ < LOOPGP_SHAPES && loopgp_peek(trial_->nest_->keys_[k_])) {
    loopgp_record *const shape_ = trial_->nest_->shapes_ + k_;
    const int next_ =
        loopgp_peek(shape_->next_) ? __atomic_exchange_n(&shape_->next_, 0, __ATOMIC_RELAXED) : 0;
    trial_->way_ = next_ ? next_ - 1 : loopgp_peek(shape_->best_);
    trial_->is_trial_ = next_, trial_->is_new_ = 0, trial_->claim_ = loopgp_peek(shape_->claim_);
    dice_ = (unsigned)(dice_ * 1664525ul + 1013904223);
    is_timed_ = next_ || !((int)(dice_ >> 24) & loopgp_peek(shape_->mask_));
  }
  if (is_timed_) trial_->start_ = loopgp_cycles();
  return trial_->way_ != LOOPGP_ORIGINAL;
}
#else
typedef char loopgp_trial;
#define LOOPGP_TRIAL(name) loopgp_trial *const name = 0
#define LOOPGP_TIMED(name) for (loopgp_trial name##_state_ = 0, *name = &name##_state_; name; name = 0)
#define loopgp_may_share(trial) 1
#define loopgp_has_earned_team(trial) 0
#define loopgp_note_team(trial, threads) ((void)(trial), threads)
static __inline__ __attribute__((__unused__)) int loopgp_choose(const loopgp_trial *trial_, ...) {
  return (void)trial_, 1;
}
#endif
#endif

/*@ loopgp_chosen_threads: loopgp_threads LOOPGP_TRIAL */
#define loopgp_chosen_threads(trial, pays, stack_bytes)                                                      \
  loopgp_note_team(trial, loopgp_threads((pays) && loopgp_may_share(trial), stack_bytes))

/*@ loopgp_has_trials: LOOPGP_TRIAL */
#if defined LOOPGP_PRIVATE && !defined loopgp_has_trials
#define loopgp_has_trials loopgp_has_trials
LOOPGP_PRIVATE int loopgp_has_trials(void) { return loopgp_may_choose(); }
#elif !defined loopgp_has_trials
#define loopgp_has_trials() 0
#endif

/*@ loopgp_earns_team: loopgp_pays LOOPGP_TRIAL */
#define loopgp_earns_team(trial, condition) (loopgp_pays(condition) || loopgp_has_earned_team(trial))

/*@ loopgp_chosen_own_threads: loopgp_own_threads LOOPGP_TRIAL */
#define loopgp_chosen_own_threads(trial, wanted, size)                                                       \
  loopgp_note_team(trial, loopgp_own_threads((wanted) && loopgp_may_share(trial), size))
/* NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables,bugprone-integer-division) */
