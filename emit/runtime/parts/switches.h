/* Whether there are fast paths at all, and how helpers are declared. */

/*@ LOOPGP_FAST */
#ifndef LOOPGP_FAST
#if defined _OPENMP || defined LOOPGP_OPENMP
#define LOOPGP_OMP
#endif
#if defined LOOPGP_NEVER || !defined __GNUC__ || !defined __UINTPTR_TYPE__
#define LOOPGP_FAST 0
#elif defined int || defined long || defined double || defined static
#define LOOPGP_FAST 0
#elif defined __cplusplus && !defined __clang__ && __GNUC__ < 13 && !defined LOOPGP_OMP
#define LOOPGP_FAST 0 /* it would warn of each OpenMP directive */
#else
#define LOOPGP_FAST 1
#endif
#endif

/*@ LOOPGP_HELPER: LOOPGP_FAST */
#ifndef LOOPGP_HELPER
#define LOOPGP_HELPER static __inline__ __attribute__((__unused__))
#endif

/*@ LOOPGP_WHOLE_LINES LOOPGP_ONCE LOOPGP_RARE */
/* For the type of each static variable. Odd sizes would shift the file's own arrays off their alignment. */
#define LOOPGP_WHOLE_LINES __attribute__((__aligned__(64)))
/* For code that runs once, and now and then. Optimizing it would take longer than the rest of most files. */
#ifdef __clang__
#define LOOPGP_ONCE static __attribute__((__noinline__, __optnone__, __unused__))
#define LOOPGP_RARE static __attribute__((__cold__, __unused__))
#else
/* A literal here would look like a floating-point option of the file, and cost it its trials. */
#define LOOPGP_AT_LEVEL(level_) static __attribute__((__optimize__(level_), __unused__))
#define LOOPGP_ONCE LOOPGP_AT_LEVEL("O0") __inline__
#define LOOPGP_RARE LOOPGP_AT_LEVEL("Og")
#endif

/*@ loopgp_pays */
#ifdef LOOPGP_ALWAYS
#define loopgp_pays(condition) 1
#else
#define loopgp_pays(condition) (condition)
#endif
