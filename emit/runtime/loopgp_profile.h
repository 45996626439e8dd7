/* What `loopgp --profile-generate` puts at the top of a file, to record each nest's sizes, calls and time.

   It is C89 and C++, includes nothing, and uses no floating point. The counts lie in memory that forked
   children share, and whichever process exits takes what is there and appends it to the profile. */
#ifndef LOOPGP_PROFILE_FILE
#if !defined __GNUC__ || !defined __linux__
#error "loopgp --profile-generate needs Linux, and gcc or clang"
#endif

#define LOOPGP_PROFILE_C(name, parameters) loopgp_profile_##name parameters __asm__(#name)
#define LOOPGP_PROFILE_HELPER static __attribute__((__unused__))
#define LOOPGP_PROFILE_SIZES 23
#define LOOPGP_PROFILE_SHAPES 32

__extension__ typedef __INT64_TYPE__ loopgp_count __attribute__((__aligned__(8)));
__extension__ typedef __UINT64_TYPE__ loopgp_bits __attribute__((__aligned__(8)));

extern int *LOOPGP_PROFILE_C(__errno_location, (void));
extern int LOOPGP_PROFILE_C(clock_gettime, (int, long *));
extern void *LOOPGP_PROFILE_C(mmap, (void *, __SIZE_TYPE__, int, int, int, long));
extern char *LOOPGP_PROFILE_C(secure_getenv, (const char *));
extern char *LOOPGP_PROFILE_C(getcwd, (char *, __SIZE_TYPE__));
extern void *LOOPGP_PROFILE_C(fopen, (const char *, const char *));
extern int LOOPGP_PROFILE_C(setvbuf, (void *, char *, int, __SIZE_TYPE__));
extern int LOOPGP_PROFILE_C(fprintf, (void *, const char *, ...));
extern int LOOPGP_PROFILE_C(fflush, (void *));
extern int LOOPGP_PROFILE_C(fclose, (void *));
extern int LOOPGP_PROFILE_C(dprintf, (int, const char *, ...));

/* The calls of one nest whose sizes are alike within a factor of two. */
typedef struct {
  loopgp_bits key_; /* 0 while the shape is free */
  loopgp_count calls_, nanoseconds_, longest_;
  loopgp_count size_count_, sizes_[LOOPGP_PROFILE_SIZES]; /* of the longest call */
} loopgp_shape;

typedef struct {
  const char *const *heads_; /* how each nest's lines start */
  loopgp_shape *shapes_;     /* null if nothing can be recorded */
  loopgp_count clock_cost_, nest_count_;
  char path_[4096];
} loopgp_recording;

/* One call of a nest. */
typedef struct {
  const loopgp_recording *recording_;
  int nest_, size_count_;
  loopgp_count start_, sizes_[LOOPGP_PROFILE_SIZES];
} loopgp_visit;

LOOPGP_PROFILE_HELPER loopgp_count loopgp_profile_now(void) {
  long time_[2] = {0, 0};
  loopgp_profile_clock_gettime(1 /* CLOCK_MONOTONIC */, time_);
  return (loopgp_count)time_[0] * 1000000000 + time_[1];
}

LOOPGP_PROFILE_HELPER void loopgp_profile_enter(loopgp_visit *visit_, const loopgp_recording *recording_,
                                                int nest_) {
  visit_->recording_ = recording_;
  visit_->nest_ = nest_;
  visit_->start_ = loopgp_profile_now();
}

/* Once a nest has no free shape, a new one joins another. */
LOOPGP_PROFILE_HELPER loopgp_shape *loopgp_profile_shape(const loopgp_visit *visit_) {
  loopgp_shape *const all_ = visit_->recording_->shapes_ + visit_->nest_ * LOOPGP_PROFILE_SHAPES;
  loopgp_bits key_ = 1;
  int k_;
  for (k_ = 0; k_ < visit_->size_count_; k_++) {
    const loopgp_count size_ = visit_->sizes_[k_];
    key_ = (key_ * 65599 + (size_ > 0 ? (loopgp_bits)__builtin_clzll((loopgp_bits)size_) : 0) * 2) | 1;
  }
  for (k_ = 0; k_ < LOOPGP_PROFILE_SHAPES; k_++) {
    loopgp_bits found_ = __atomic_load_n(&all_[k_].key_, __ATOMIC_RELAXED);
    if (!found_)
      __atomic_compare_exchange_n(&all_[k_].key_, &found_, key_, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (!found_ || found_ == key_) return all_ + k_;
  }
  return all_ + key_ / 2 % LOOPGP_PROFILE_SHAPES;
}

LOOPGP_PROFILE_HELPER void loopgp_profile_add(const loopgp_visit *visit_, loopgp_count nanoseconds_) {
  loopgp_shape *const shape_ = loopgp_profile_shape(visit_);
  int k_;
  if (nanoseconds_ >= __atomic_load_n(&shape_->longest_, __ATOMIC_RELAXED)) {
    __atomic_store_n(&shape_->longest_, nanoseconds_, __ATOMIC_RELAXED);
    for (k_ = 0; k_ < visit_->size_count_; k_++)
      __atomic_store_n(&shape_->sizes_[k_], visit_->sizes_[k_], __ATOMIC_RELAXED);
    __atomic_store_n(&shape_->size_count_, visit_->size_count_, __ATOMIC_RELEASE);
  }
  __atomic_fetch_add(&shape_->nanoseconds_, nanoseconds_, __ATOMIC_RELAXED);
  __atomic_fetch_add(&shape_->calls_, 1, __ATOMIC_RELEASE);
}

/* The cleanup of a visit, so it runs however the nest is left. */
LOOPGP_PROFILE_HELPER void loopgp_profile_leave(const loopgp_visit *visit_) {
  const loopgp_count taken_ = loopgp_profile_now() - visit_->start_ - visit_->recording_->clock_cost_;
  if (visit_->recording_->shapes_) loopgp_profile_add(visit_, taken_ > 0 ? taken_ : 0);
}

/* The path is made absolute now, since the program may change its folder. */
LOOPGP_PROFILE_HELPER void loopgp_profile_locate(char *path_, __SIZE_TYPE__ room_) {
  const char *name_ = loopgp_profile_secure_getenv("LOOPGP_PROFILE");
  __SIZE_TYPE__ length_ = 0;
  if (!name_ || !*name_) name_ = "loopgp.profile";
  if (*name_ != '/' && loopgp_profile_getcwd(path_, room_ - 1)) {
    length_ = __builtin_strlen(path_);
    path_[length_++] = '/';
  }
  while (*name_ && length_ < room_ - 1) path_[length_++] = *name_++;
  path_[*name_ ? 0 : length_] = 0;
}

LOOPGP_PROFILE_HELPER void loopgp_profile_begin(loopgp_recording *recording_, const char *const *heads_,
                                                __SIZE_TYPE__ count_) {
  const int error_ = *loopgp_profile___errno_location();
  /* PROT_READ | PROT_WRITE, and MAP_SHARED | MAP_ANONYMOUS. */
  void *const memory_ =
      loopgp_profile_mmap(0, count_ * LOOPGP_PROFILE_SHAPES * sizeof(loopgp_shape), 3, 0x21, -1, 0);
  int k_;
  recording_->heads_ = heads_;
  recording_->nest_count_ = (loopgp_count)count_;
  for (k_ = 0; k_ < 16; k_++) {
    const loopgp_count start_ = loopgp_profile_now(), taken_ = loopgp_profile_now() - start_;
    if (!k_ || taken_ < recording_->clock_cost_) recording_->clock_cost_ = taken_;
  }
  loopgp_profile_locate(recording_->path_, sizeof recording_->path_);
  if ((__INTPTR_TYPE__)memory_ != -1) recording_->shapes_ = (loopgp_shape *)memory_;
  *loopgp_profile___errno_location() = error_;
}

/* A nest that never ran gets one line too. Each line is one write, so those of other processes cannot cut in.
   Returns whether one failed. */
LOOPGP_PROFILE_HELPER int loopgp_profile_write_nest(void *file_, const char *head_, loopgp_shape *all_) {
  int failed_ = 0, s_, k_;
  for (s_ = 0; s_ < LOOPGP_PROFILE_SHAPES; s_++) {
    loopgp_shape *const shape_ = all_ + s_;
    const loopgp_count calls_ = __atomic_exchange_n(&shape_->calls_, 0, __ATOMIC_ACQUIRE);
    const loopgp_count taken_ = __atomic_exchange_n(&shape_->nanoseconds_, 0, __ATOMIC_RELAXED);
    const loopgp_count size_count_ = __atomic_load_n(&shape_->size_count_, __ATOMIC_ACQUIRE);
    if (s_ && !calls_ && !taken_) continue;
    loopgp_profile_fprintf(file_, "%s,\"calls\":%jd,\"nanoseconds\":%jd,\"sizes\":[", head_, calls_, taken_);
    for (k_ = 0; k_ < size_count_; k_++)
      loopgp_profile_fprintf(file_, k_ ? ",%jd" : "%jd",
                             __atomic_load_n(&shape_->sizes_[k_], __ATOMIC_RELAXED));
    loopgp_profile_fprintf(file_, "]}\n");
    failed_ |= loopgp_profile_fflush(file_);
  }
  return failed_;
}

/* The memory stays, for threads that are still running. */
LOOPGP_PROFILE_HELPER void loopgp_profile_end(const loopgp_recording *recording_) {
  const int error_ = *loopgp_profile___errno_location();
  void *const file_ = recording_->shapes_ ? loopgp_profile_fopen(recording_->path_, "ae") : 0;
  char buffer_[8192];
  int failed_ = !file_, n_;
  if (file_) {
    loopgp_profile_setvbuf(file_, buffer_, 0 /* _IOFBF */, sizeof buffer_);
    for (n_ = 0; n_ < recording_->nest_count_; n_++)
      failed_ |= loopgp_profile_write_nest(file_, recording_->heads_[n_],
                                           recording_->shapes_ + n_ * LOOPGP_PROFILE_SHAPES);
    failed_ |= loopgp_profile_fclose(file_);
  }
  if (failed_) loopgp_profile_dprintf(2, "loopgp: cannot write the profile '%s'\n", recording_->path_);
  *loopgp_profile___errno_location() = error_;
}

/* The recording `name` of one file's nests. It starts before the program's constructors, and ends after its
   destructors. */
#define LOOPGP_PROFILE_FILE(name, heads)                                                                     \
  static loopgp_recording name;                                                                              \
  static __attribute__((__constructor__(101))) void name##_begin(void) {                                     \
    loopgp_profile_begin(&name, heads, sizeof heads / sizeof *heads);                                        \
  }                                                                                                          \
  static __attribute__((__destructor__(101))) void name##_end(void) { loopgp_profile_end(&name); }
#endif
