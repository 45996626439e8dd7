/* The state of the process that a fast path must keep: errno, the floating-point environment and signals. */

/*@ loopgp_errno: LOOPGP_FAST */
#if LOOPGP_FAST && !defined loopgp_errno
#if defined __linux__ && !defined __ANDROID__
extern int *loopgp_errno_location(void) __asm__("__errno_location");
#define loopgp_errno (*loopgp_errno_location())
#elif defined errno
#define loopgp_errno errno
#endif
#endif

/*@ LOOPGP_WORKERS_KEEP_ERRNO */
/* Except on x86, libgomp's barriers may overwrite a thread's errno. */
#if defined __x86_64__ || defined __clang__ || defined __NO_MATH_ERRNO__
#define LOOPGP_WORKERS_KEEP_ERRNO 1
#else
#define LOOPGP_WORKERS_KEEP_ERRNO 0
#endif

/*@ loopgp_get_fp: LOOPGP_HELPER loopgp_errno */
#if LOOPGP_FAST && !defined LOOPGP_C
#define LOOPGP_C(name, parameters) loopgp_##name parameters __asm__(#name)
#if defined __linux__ && defined __LP64__ && !defined __ANDROID__ &&                                         \
    (defined __x86_64__ || defined __aarch64__)
#define LOOPGP_LINUX
typedef unsigned long loopgp_word;
extern char *LOOPGP_C(getenv, (const char *));
/* A thread's floating-point modes and exception flags, as one word. */
#ifdef __x86_64__
#define LOOPGP_FP_FLAGS 0x3f
#define LOOPGP_FP_DEFAULT 0x37f00001f80
#define loopgp_fp_traps(fp) (~(fp) & 0x3f00001f80)
LOOPGP_HELPER loopgp_word loopgp_get_fp(void) {
  unsigned sse_ = 0;
  unsigned short modes_ = 0, flags_ = 0;
  __asm__ __volatile__("stmxcsr %0; fnstcw %1; fnstsw %2" : "=m"(sse_), "=m"(modes_), "=m"(flags_));
  return (loopgp_word)modes_ << 32 | sse_ | (flags_ & 0x3fu);
}
LOOPGP_HELPER void loopgp_load_fp(loopgp_word fp_) {
  const unsigned sse_ = (unsigned)fp_;
  const unsigned short modes_ = (unsigned short)(fp_ >> 32);
  __asm__ __volatile__("fnclex; ldmxcsr %0; fldcw %1" : : "m"(sse_), "m"(modes_));
}
#else
#define LOOPGP_FP_FLAGS 0x9f
#define LOOPGP_FP_DEFAULT 0
#define loopgp_fp_traps(fp) ((fp) >> 32 & 0x9f00)
LOOPGP_HELPER loopgp_word loopgp_get_fp(void) {
  loopgp_word modes_, flags_;
  __asm__ __volatile__("mrs %0, fpcr; mrs %1, fpsr" : "=r"(modes_), "=r"(flags_));
  return modes_ << 32 | flags_;
}
LOOPGP_HELPER void loopgp_load_fp(loopgp_word fp_) {
  __asm__ __volatile__("msr fpcr, %0; msr fpsr, %1" : : "r"(fp_ >> 32), "r"(fp_ & 0xffffffff));
}
#endif
#endif
#endif

/*@ loopgp_may_be_left: LOOPGP_HELPER LOOPGP_ONCE */
#if LOOPGP_FAST && !defined loopgp_may_be_left
#if defined __linux__ && defined __LP64__ && !defined __ANDROID__ &&                                         \
    (defined __x86_64__ || defined __aarch64__)
#define loopgp_may_be_left loopgp_may_be_left
extern int loopgp_sigaction(int, void *, void *) __asm__("sigaction");
extern char *loopgp_memmem(const char *, unsigned long, const char *, unsigned long) __asm__("memmem");
extern __attribute__((__weak__, __visibility__("hidden")))
const unsigned long loopgp_tags[] __asm__("_DYNAMIC");
extern __attribute__((__weak__, __visibility__("hidden"))) const char loopgp_image[] __asm__("__ehdr_start");
/* Whether any file of this program or library calls a kind of longjmp, or else that cannot be told. */
LOOPGP_ONCE int loopgp_has_jumps(void) {
  const unsigned long *tag_, base_ = (unsigned long)loopgp_image;
  unsigned long names_ = 0, size_ = 0;
  for (tag_ = loopgp_tags; tag_ && *tag_; tag_ += 2) {
    if (*tag_ == 5 /* DT_STRTAB */) names_ = tag_[1] < base_ ? tag_[1] + base_ : tag_[1];
    if (*tag_ == 10 /* DT_STRSZ */) size_ = tag_[1];
  }
  return size_ < 2 || loopgp_memmem((const char *)names_, size_, "longjmp", 7);
}
LOOPGP_HELPER int loopgp_has_handler(int signal_) {
  unsigned long action_[20]; /* a struct sigaction, which starts with the handler */
  return loopgp_sigaction(signal_, 0, action_) || *action_ > 1 /* SIG_IGN */;
}
/* Whether a handler may jump out of a fast path. That would not stop its workers, nor unlock the heap. */
LOOPGP_HELPER int loopgp_may_be_left(void) {
  static struct LOOPGP_WHOLE_LINES {
    int jumps_;
  } known_ __attribute__((__used__));                  /* or clang would take the field out */
  const char *signal_ = "\1\2\3\12\14\16\17\30\32\33"; /* HUP INT QUIT USR1 USR2 ALRM TERM XCPU VTALRM PROF */
  if (!__atomic_load_n(&known_.jumps_, __ATOMIC_RELAXED))
    __atomic_store_n(&known_.jumps_, loopgp_has_jumps() ? 1 : -1, __ATOMIC_RELAXED);
  if (__atomic_load_n(&known_.jumps_, __ATOMIC_RELAXED) < 0) return 0;
  while (*signal_ && !loopgp_has_handler(*signal_)) signal_++;
  return *signal_;
}
#else
#define loopgp_may_be_left() 0
#endif
#endif
