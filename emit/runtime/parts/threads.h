/* A team of threads that the program does not notice. */
/* NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables) */

/*@ loopgp_thread loopgp_most_threads loopgp_threads loopgp_join: loopgp_get_fp loopgp_may_be_left */
#if LOOPGP_FAST && !defined LOOPGP_THREADS
#define LOOPGP_THREADS
#undef loopgp_thread
#if defined LOOPGP_OMP && defined LOOPGP_LINUX && !defined omp && !defined parallel && !defined num_threads
extern int LOOPGP_C(omp_get_thread_num, (void)), LOOPGP_C(omp_get_num_threads, (void));
extern int LOOPGP_C(omp_get_max_threads, (void)), LOOPGP_C(omp_get_level, (void));
extern int LOOPGP_C(omp_get_dynamic, (void)), LOOPGP_C(pthread_sigmask, (int, const void *, void *));
extern int LOOPGP_C(pthread_create, (loopgp_word *, void *, void *(*)(void *), void *));
extern int LOOPGP_C(pthread_join, (loopgp_word, void *)), LOOPGP_C(pthread_setcancelstate, (int, int *));
extern int LOOPGP_C(pthread_mutex_lock, (void *)), LOOPGP_C(pthread_mutex_unlock, (void *));
extern int LOOPGP_C(pthread_key_create, (unsigned *, void (*)(void *)));
extern int LOOPGP_C(pthread_key_delete, (unsigned)), LOOPGP_C(pthread_setspecific, (unsigned, void *));
extern int LOOPGP_C(pthread_getattr_np, (loopgp_word, void *)), LOOPGP_C(pthread_attr_destroy, (void *));
extern int LOOPGP_C(pthread_attr_getstacksize, (void *, loopgp_word *)), LOOPGP_C(getrlimit, (int, void *));
extern int LOOPGP_C(pthread_getcpuclockid, (loopgp_word, int *));
extern int LOOPGP_C(fscanf, (void *, const char *, ...)), LOOPGP_C(fclose, (void *));
extern void *LOOPGP_C(fopen, (const char *, const char *));
extern loopgp_word LOOPGP_C(pthread_self, (void));
extern __attribute__((__weak__)) int loopgp_pause_libomp(int) __asm__("__kmpc_pause_resource");
extern __attribute__((__weak__)) int LOOPGP_C(dladdr, (int (*)(void), const char **));
extern __attribute__((__weak__)) void *LOOPGP_C(dlopen, (const char *, int));
extern __attribute__((__weak__)) void loopgp_tsan(void) __asm__("__tsan_init");
extern __attribute__((__weak__)) void loopgp_msan(void) __asm__("__msan_init");
extern __attribute__((__weak__)) char loopgp_never_threaded __asm__("__libc_single_threaded");
/* Defined by a file with threadprivate data, which libgomp would lose with the workers of a larger team. */
extern __attribute__((__weak__)) char loopgp_threadprivate __asm__("LOOPGP_THREADPRIVATE");
/* Linux's numbers, under their usual names but for FORKED, the process flag PF_FORKNOEXEC. */
enum { LOOPGP_SIG_BLOCK = 0, LOOPGP_SIG_SETMASK = 2, LOOPGP_SIGALRM = 14 };
enum { LOOPGP_RLIMIT_DATA = 2, LOOPGP_RLIMIT_STACK = 3, LOOPGP_RLIMIT_AS = 9, LOOPGP_FORKED = 64 };
enum { LOOPGP_EDOM = 33, LOOPGP_ERANGE = 34, LOOPGP_PTHREAD_CANCEL_DISABLE = 1 };

LOOPGP_HELPER void loopgp_restore(loopgp_word fp_, int error_) {
  if (fp_ != loopgp_get_fp()) loopgp_load_fp(fp_);
  loopgp_errno = error_;
}

/* The first thread that asks owns the team until it ends. All others, and forked children, work alone. */
static struct LOOPGP_WHOLE_LINES {
  int owner_, most_, wanted_, size_, errors_[256];
  unsigned key_;
  loopgp_word stack_, fp_[256];
} loopgp_team;

/* The caller's clock: unlike its handle it changes in a fork, and it costs no system call. */
LOOPGP_HELPER int loopgp_self(void) {
  int id_ = -1;
  loopgp_pthread_getcpuclockid(loopgp_pthread_self(), &id_);
  return id_;
}
/* libomp's idle workers would keep the process alive. Once paused, they end with the last thread that has
   used OpenMP. It takes a new thread to say so safely, and to be that last one if need be. */
LOOPGP_ONCE void *loopgp_dismiss(void *result_) {
  loopgp_pause_libomp(2 /* omp_pause_hard */);
  loopgp_omp_get_level();
  return result_;
}
LOOPGP_ONCE void loopgp_disband(void *owner_) {
  loopgp_word last_;
  if (*(int *)owner_ != loopgp_self()) return;
  if (loopgp_pause_libomp && !loopgp_pthread_create(&last_, 0, loopgp_dismiss, 0))
    loopgp_pthread_join(last_, 0);
  loopgp_pthread_key_delete(loopgp_team.key_);
  loopgp_team.most_ = loopgp_team.wanted_ = 0;
  __atomic_store_n(&loopgp_team.owner_, 0, __ATOMIC_RELEASE);
}
LOOPGP_ONCE __attribute__((__destructor__)) void loopgp_unload(void) {
#if defined __PIC__ && !defined __PIE__ /* a plug-in cannot wait for its owner to end */
  if (loopgp_team.most_ > 1) loopgp_disband(&loopgp_team.owner_);
#endif
  if (loopgp_team.most_ > 1) loopgp_pthread_key_delete(loopgp_team.key_);
}
/* The number that the format `as_` finds in a file, or -1. */
LOOPGP_ONCE long loopgp_read(const char *root_, const char *group_, const char *name_, const char *as_) {
  char path_[320];
  long number_ = -1;
  void *file_;
  __builtin_snprintf(path_, sizeof path_, "%.32s%.255s/%.24s", root_, group_, name_);
  if (!(file_ = loopgp_fopen(path_, "re"))) return -1;
  loopgp_fscanf(file_, as_, &number_);
  loopgp_fclose(file_);
  return number_;
}
/* Cuts a number of threads down to the CPU quotas of this process's control group and those above it. */
LOOPGP_ONCE long loopgp_within_quota(long most_) {
  char kinds_[64], group_[256], *last_;
  void *list_ = loopgp_fopen("/proc/self/cgroup", "re");
  while (list_ && loopgp_fscanf(list_, "%*d%63[^/]%255[^\n]", kinds_, group_) == 2) {
    const int v1_ = __builtin_strstr(kinds_, "cpu:") || __builtin_strstr(kinds_, "cpu,");
    const char *root_ = v1_ ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup";
    const char *periods_ = v1_ ? "cpu.cfs_period_us" : "cpu.max";
    while (v1_ || kinds_[1] == ':') {
      const long quota_ = loopgp_read(root_, group_, v1_ ? "cpu.cfs_quota_us" : "cpu.max", "%ld");
      const long period_ = loopgp_read(root_, group_, periods_, v1_ ? "%ld" : "%*s%ld");
      if (quota_ > 0 && period_ > 0 && quota_ / period_ < most_) most_ = quota_ / period_;
      if (!(last_ = __builtin_strrchr(group_, '/'))) break;
      *last_ = 0;
    }
  }
  if (list_) loopgp_fclose(list_);
  return most_;
}
/* The most threads that this process would not notice. */
LOOPGP_ONCE int loopgp_survey(void) {
  loopgp_word data_[2], stack_[2], space_[2], workers_;
  int most_;
  if (&loopgp_threadprivate) return 1;
  if (loopgp_tsan || loopgp_msan) {
    /* A sanitizer understands OpenMP's barriers only through a tool such as Archer. */
    if (!loopgp_getenv("OMP_TOOL_LIBRARIES")) return 1;
  } else if (!(&loopgp_never_threaded && loopgp_never_threaded)) {
    /* After a fork without exec, OpenMP may wait for workers that only the parent has. */
    if (loopgp_read("/proc/", "self", "stat", "%*d (%*[^)])%*s%*d%*d%*d%*d%*d%ld") & LOOPGP_FORKED) return 1;
  }
  if (loopgp_getrlimit(LOOPGP_RLIMIT_DATA, data_) || loopgp_getrlimit(LOOPGP_RLIMIT_AS, space_)) return 1;
  if (loopgp_getrlimit(LOOPGP_RLIMIT_STACK, stack_) || *stack_ >> 40) *stack_ = 0; /* no limit */
  /* The workers' stacks, and a heap of 72 MB for each, may take a sixteenth of the room. */
  workers_ = (*data_ < *space_ ? *data_ : *space_) / 16 / (*stack_ + (72 << 20));
  most_ = workers_ < 255 ? (int)workers_ + 1 : 256;
  if (!loopgp_getenv("OMP_NUM_THREADS")) most_ = (int)loopgp_within_quota(most_);
  if (most_ < 2 || loopgp_pthread_key_create(&loopgp_team.key_, loopgp_disband)) return 1;
  loopgp_pthread_setspecific(loopgp_team.key_, &loopgp_team.owner_);
  return most_;
}
LOOPGP_ONCE void *loopgp_wait(void *lock_) {
  if (!loopgp_pthread_mutex_lock(lock_)) loopgp_pthread_mutex_unlock(lock_);
  return 0;
}
/* OpenMP ends the program if it cannot create a thread, so try first. */
LOOPGP_ONCE int loopgp_can_create(int count_) {
  loopgp_word lock_[8] = {0} /* a pthread_mutex_t */, threads_[512];
  int made_ = 0, k_;
  loopgp_pthread_mutex_lock(lock_);
  while (made_ < count_ && !loopgp_pthread_create(threads_ + made_, 0, loopgp_wait, lock_)) made_++;
  loopgp_pthread_mutex_unlock(lock_);
  for (k_ = 0; k_ < made_; k_++) loopgp_pthread_join(threads_[k_], 0);
  return made_ == count_;
}
LOOPGP_ONCE loopgp_word loopgp_stack_size(loopgp_word thread_, loopgp_word if_unknown_) {
  loopgp_word attributes_[16], bytes_ = if_unknown_;
  if (loopgp_pthread_getattr_np(thread_, attributes_)) return bytes_;
  loopgp_pthread_attr_getstacksize(attributes_, &bytes_);
  loopgp_pthread_attr_destroy(attributes_);
  return bytes_;
}
/* Starts the workers, and returns the size of the team. Its large frame stays out of the caller's. */
LOOPGP_ONCE int loopgp_start(int wanted_) {
  /* Workers take no signals but their own faults and the C library's. */
  loopgp_word blocked_[16] = {~0x1c00004d8ul}, mask_[16], worker_ = 0;
  const char *library_[4];
  int size_ = 0, sum_ = 0;
  if (!loopgp_team.most_) loopgp_team.most_ = loopgp_survey();
  if (wanted_ > loopgp_team.most_) wanted_ = loopgp_team.most_;
  if (wanted_ < 2) return 1;
  /* OpenMP's library must stay under its idle workers after a dlclose: RTLD_LAZY | NOLOAD | NODELETE. */
  if (loopgp_dladdr && loopgp_dladdr(loopgp_omp_get_level, library_)) loopgp_dlopen(*library_, 0x1005);
  loopgp_pthread_sigmask(LOOPGP_SIG_BLOCK, blocked_, mask_);
  if (loopgp_can_create(2 * wanted_ - 2)) {
#pragma omp parallel num_threads(wanted_)
    {
      __atomic_fetch_add(&size_, 1, __ATOMIC_RELAXED);
      __atomic_fetch_add(&sum_, loopgp_omp_get_thread_num() + loopgp_omp_get_num_threads(), __ATOMIC_RELAXED);
      if (loopgp_omp_get_thread_num() == 1) worker_ = loopgp_pthread_self();
    }
  }
  loopgp_pthread_sigmask(LOOPGP_SIG_SETMASK, mask_, 0);
  /* The program's own stubs for these two functions would give a wrong sum. */
  if (!worker_ || sum_ != size_ * (size_ - 1) / 2 + size_ * size_) return 1;
  /* A stack as large as the caller's has room for whatever the original does. */
  loopgp_team.stack_ = loopgp_stack_size(worker_, 0);
  if (loopgp_team.stack_ >= loopgp_stack_size(loopgp_pthread_self(), ~0ul)) loopgp_team.stack_ = 1ul << 52;
  return size_;
}
/* Each thread trades its errno and its floating-point state for those in its slot. */
LOOPGP_HELPER void loopgp_trade(int threads_) {
#pragma omp parallel num_threads(threads_)
  {
    const int error_ = loopgp_errno, k_ = loopgp_omp_get_thread_num();
    const loopgp_word fp_ = loopgp_get_fp();
    loopgp_restore(loopgp_team.fp_[k_], loopgp_team.errors_[k_]);
    loopgp_team.fp_[k_] = fp_;
    loopgp_team.errors_[k_] = error_;
  }
}

LOOPGP_HELPER int loopgp_thread(void) { return loopgp_omp_get_thread_num(); }
LOOPGP_HELPER int loopgp_most_threads(void) {
  const loopgp_word fp_ = loopgp_get_fp();
  const int error_ = loopgp_errno, most_ = loopgp_omp_get_max_threads();
  loopgp_restore(fp_, error_);
  return most_;
}
#ifdef __clang__
/* Under KMP_AFFINITY=disabled, its OpenMP aborts when it starts again after a fork. `none` binds no thread
   either. */
extern __attribute__((__weak__)) void LOOPGP_C(kmp_set_defaults, (const char *));
extern int LOOPGP_C(pthread_atfork, (void (*)(void), void (*)(void), void (*)(void)));
LOOPGP_ONCE void loopgp_mend_affinity(void) {
  const loopgp_word fp_ = loopgp_get_fp();
  const int error_ = loopgp_errno;
  if (loopgp_kmp_set_defaults) loopgp_kmp_set_defaults("KMP_AFFINITY=none");
  loopgp_restore(fp_, error_);
}
/* Its OpenMP would start on entry to the first function with a team, and change errno and the flags there. */
LOOPGP_ONCE __attribute__((__constructor__)) void loopgp_load(void) {
  const loopgp_word fp_ = loopgp_get_fp();
  const int error_ = loopgp_errno;
  const char *const affinity_ = loopgp_getenv("KMP_AFFINITY");
  loopgp_omp_get_level();
  if (affinity_ && __builtin_strstr(affinity_, "disabled")) loopgp_pthread_atfork(0, 0, loopgp_mend_affinity);
  loopgp_restore(fp_, error_);
}
/* It also clears the flags when the outermost team of one ends, so put one around the whole fast path. */
extern int loopgp_omp_id(void *) __asm__("__kmpc_global_thread_num");
extern void loopgp_begin_serial(void *, int) __asm__("__kmpc_serialized_parallel");
extern void loopgp_end_serial(void *, int) __asm__("__kmpc_end_serialized_parallel");
#define loopgp_alone(step) step(0, loopgp_omp_id(0))
#else
#define loopgp_alone(step) ((void)0)
#endif
/* The size of the team that the calling thread may have now. */
LOOPGP_HELPER int loopgp_claim(double stack_bytes_) {
  const int wanted_ = loopgp_omp_get_max_threads(), self_ = loopgp_self();
  int owner_ = 0, cancel_ = 0;
  if (wanted_ < 2 || loopgp_omp_get_level() || loopgp_omp_get_dynamic()) return 1;
  /* A timeout's handler may well jump from within another library. */
  if (loopgp_has_handler(LOOPGP_SIGALRM) || loopgp_may_be_left()) return 1;
  __atomic_compare_exchange_n(&loopgp_team.owner_, &owner_, self_, 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
  if (owner_ && owner_ != self_) return 1;
  if (loopgp_team.wanted_ != wanted_) {
    loopgp_pthread_setcancelstate(LOOPGP_PTHREAD_CANCEL_DISABLE, &cancel_);
    loopgp_team.size_ = loopgp_start(loopgp_team.wanted_ = wanted_);
    loopgp_pthread_setcancelstate(cancel_, &cancel_);
  }
  return 2 * stack_bytes_ + 32768 > (double)loopgp_team.stack_ ? 1 : loopgp_team.size_;
}
/* How many threads a fast path may use. They take on the caller's floating-point state until the join. */
LOOPGP_HELPER int loopgp_threads(int pays_, double stack_bytes_) {
  const loopgp_word fp_ = loopgp_get_fp();
  const int error_ = loopgp_errno, size_ = pays_ && !loopgp_fp_traps(fp_) ? loopgp_claim(stack_bytes_) : 1;
  int k_;
  if (size_ < 2) loopgp_alone(loopgp_begin_serial);
  if (size_ > 1) {
    for (k_ = 0; k_ < size_; k_++) loopgp_team.fp_[k_] = fp_;
    for (k_ = 0; k_ < size_; k_++) loopgp_team.errors_[k_] = 0;
    loopgp_trade(size_);
    loopgp_team.errors_[0] = error_;
  }
  loopgp_restore(fp_, error_);
  return size_;
}
/* Gives the caller the team's exception flags, and the last thread's EDOM or ERANGE. */
LOOPGP_HELPER void loopgp_join(int threads_) {
  loopgp_word fp_ = loopgp_get_fp();
  int error_ = threads_ < 2 ? loopgp_errno : loopgp_team.errors_[0], k_;
  if (threads_ < 2) loopgp_alone(loopgp_end_serial);
  if (threads_ > 1) loopgp_trade(threads_);
  for (k_ = 0; threads_ > 1 && k_ < threads_; k_++) {
    const int raised_ = loopgp_team.errors_[k_];
    fp_ |= loopgp_team.fp_[k_] & LOOPGP_FP_FLAGS;
    if (raised_ == LOOPGP_EDOM || raised_ == LOOPGP_ERANGE) error_ = raised_;
  }
  loopgp_restore(fp_, error_);
}
#else
LOOPGP_HELPER int loopgp_thread(void) { return 0; }
LOOPGP_HELPER int loopgp_most_threads(void) { return 1; }
LOOPGP_HELPER int loopgp_threads(int pays_, double stack_) { return (void)pays_, (void)stack_, 1; }
LOOPGP_HELPER void loopgp_join(int threads_) { (void)threads_; }
#endif
#endif

/*@ loopgp_per_thread: loopgp_most_threads */
#define loopgp_per_thread(type) (sizeof(type) * (unsigned)loopgp_most_threads())

/*@ LOOPGP_KEEPS_TEAMS: loopgp_get_fp */
/* Where a directive of yours has threads and a fast path could have none, your loop runs. */
#if defined LOOPGP_LINUX || !defined _OPENMP
#define LOOPGP_KEEPS_TEAMS 1
#else
#define LOOPGP_KEEPS_TEAMS 0
#endif

/*@ loopgp_own_threads: loopgp_threads */
#if LOOPGP_FAST && !defined loopgp_own_threads
#define loopgp_own_threads loopgp_own_threads
/* The team that your directive would have started. A size of 0 leaves that to OpenMP. */
LOOPGP_HELPER int loopgp_own_threads(int wanted_, int size_) {
  const int most_ = wanted_ ? loopgp_most_threads() : 1;
  return size_ > 0 && size_ < most_ ? size_ : most_;
}
#endif
/* NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables) */
