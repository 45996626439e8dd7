/* A serial program around a threaded loop, as loopgp writes one. The first argument names a trial, which prints
   what the program can see. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int logs(double *out, const double *in, double stack_bytes);
int other_logs(double *out, const double *in, double stack_bytes);

enum { N = 60 };
static double in[N], out[N];

/* The number of threads, or -1 if a result is not the calling thread's own. */
static int run(int (*kernel)(double *, const double *, double)) {
  double results[N];
  int threads = kernel(results, in, 0);
  for (int i = 0; i < N; i++)
    if (results[i] != log(in[i]) / 3) return -1;
  return threads;
}

static void say(int number) {
  printf("%d ", number);
  fflush(stdout);
}

static void say_in_child(int (*kernel)(double *, const double *, double)) {
  if (fork()) {
    wait(0);
    return;
  }
  alarm(20);
  say(run(kernel));
  _exit(0);
}

static void forks(void) {
  say_in_child(logs);
  say(run(logs));
  say_in_child(logs);
  say_in_child(other_logs);
}

static void forks_after_own_team(void) {
#pragma omp parallel
  sched_yield();
  say_in_child(logs);
}

static void signals(void) {
  sigset_t set;
  int got = 0;
  say(run(logs));
  sigprocmask(SIG_BLOCK, 0, &set);
  say(sigismember(&set, SIGUSR1));
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, 0);
  kill(getpid(), SIGUSR1);
  usleep(20000);
  say(!sigwait(&set, &got) && got == SIGUSR1);
}

static void modes(void) {
  say(run(logs));
  fesetround(FE_UPWARD);
  say(run(logs));
  fesetround(FE_DOWNWARD);
  say(run(other_logs));
  fesetround(FE_TONEAREST);
  int changed = 0;
#pragma omp parallel reduction(+ : changed)
  changed += fegetround() != FE_TONEAREST;
  say(changed);
}

static void errors(void) {
  const double last[] = {1, -1, 1, 0, 1};
  for (int i = 0; i < N; i++) in[i] = 1;
  for (int k = 0; k < 5; k++) {
    in[N - 1] = last[k];
    errno = EINTR;
    feclearexcept(FE_ALL_EXCEPT);
    int threads = logs(out, in, 0), error = errno, raised = fetestexcept(FE_ALL_EXCEPT);
    printf("%d:%s:%s ", threads, error == EDOM ? "EDOM" : error == ERANGE ? "ERANGE" : error == EINTR ? "kept" : "?",
           raised == FE_INVALID ? "invalid" : raised == FE_DIVBYZERO ? "zero" : raised ? "?" : "none");
  }
}

static void traps(void) {
  feenableexcept(FE_INVALID);
  say(run(logs));
  fedisableexcept(FE_INVALID);
  say(run(logs));
}

static void *say_run(void *unused) {
  say(run(logs));
  return unused;
}

static void run_thread(size_t stack_bytes) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_create(&thread, &attributes, say_run, 0);
  pthread_join(thread, 0);
}

static void exits(void) {
  run_thread(PTHREAD_STACK_MIN + 16384);
  run_thread(1 << 20);
  say(run(logs));
  run_thread(1 << 20);
  pthread_exit(0);
}

static void *count_wrong(void *wrong) {
  for (int k = 0; k < 50; k++) *(int *)wrong += run(k % 2 ? logs : other_logs) < 1;
  return 0;
}

static void callers(void) {
  int wrong[4] = {0}, most = 0;
  pthread_t threads[4];
  for (int round = 0; round < 5; round++) {
    for (int k = 0; k < 4; k++) pthread_create(&threads[k], 0, count_wrong, &wrong[k]);
    for (int k = 0; k < 4; k++) pthread_join(threads[k], 0);
  }
  say(wrong[0] + wrong[1] + wrong[2] + wrong[3]);
#pragma omp parallel reduction(max : most)
  most = abs(run(logs));
  say(most);
}

static void stacks(void) {
  say(logs(out, in, 1e4));
  say(logs(out, in, 1e9));
}

static void plugin(void) {
  for (int round = 0; round < 3; round++) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    say(run((int (*)(double *, const double *, double))dlsym(library, "plugin_logs")));
    dlclose(library);
    usleep(5000);
  }
  say(!!dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD));
}

/* Root is exempt from this limit. */
static void no_processes(void) {
  if (!geteuid() && setuid(65534)) exit(1);
  setrlimit(RLIMIT_NPROC, &(struct rlimit){1, 1});
  say(run(logs));
}

static void plugin_then_exit(void) {
  plugin();
  pthread_exit(0);
}

static void *say_errno_kept(void *unused) {
  errno = EINTR;
  feclearexcept(FE_ALL_EXCEPT);
  logs(out, in, 0);
  say(errno == EINTR && !fetestexcept(FE_ALL_EXCEPT));
  return unused;
}

static void first_calls(void) {
  for (int i = 0; i < N; i++) in[i] = 1;
  for (int round = 0; round < 2; round++) {
    if (!fork()) _exit(!!say_errno_kept(0));
    wait(0);
    pthread_t thread;
    pthread_create(&thread, 0, say_errno_kept, 0);
    pthread_join(thread, 0);
    say_errno_kept(0);
  }
}

static void daemons(void) {
  say(run(logs));
  if (daemon(1, 1)) exit(1);
  alarm(20);
  say(run(logs));
  say(run(other_logs));
}

static void least_stack(void) { run_thread(PTHREAD_STACK_MIN); }

static void late_limits(void) {
  say(run(logs));
  no_processes();
  say(run(other_logs));
  setrlimit(RLIMIT_AS, &(struct rlimit){1 << 20, 1 << 20});
  say(run(logs));
}

#ifdef JUMPS
static sigjmp_buf prompt;
static void on_interrupt(int number) { siglongjmp(prompt, number); }
#else
static void on_interrupt(int number) { _exit(number); }
#endif
static void interrupts(void) {
  say(run(logs));
  signal(SIGINT, on_interrupt);
  say(run(logs));
  signal(SIGINT, SIG_DFL);
  say(run(logs));
}
static void timeouts(void) {
  signal(SIGALRM, _exit);
  say(run(logs));
  signal(SIGALRM, SIG_IGN);
  say(run(logs));
}

static void once(void) { say(run(logs)); }

int main(int count, char **words) {
#define TRIAL(name) if (count > 1 && !strcmp(words[1], #name)) name()
  for (int i = 0; i < N; i++) in[i] = i + 2;
  alarm(60);
#ifdef HOST
  TRIAL(plugin); TRIAL(plugin_then_exit);
#else
  TRIAL(once); TRIAL(forks); TRIAL(forks_after_own_team); TRIAL(signals); TRIAL(modes); TRIAL(errors);
  TRIAL(traps); TRIAL(exits); TRIAL(callers); TRIAL(stacks); TRIAL(no_processes);
  TRIAL(first_calls); TRIAL(daemons); TRIAL(least_stack); TRIAL(late_limits); TRIAL(timeouts);
  TRIAL(interrupts);
#endif
}
