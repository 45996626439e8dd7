#include "parser/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child that waits, as for an included pipe, uses no processor time; this many times as long ends it too.
 */
enum { WAITING_FACTOR = 12 };

typedef struct {
  size_t bytes;
  const void *result;
  alignas(max_align_t) char memory[];
} Mapping;

static void unmap(void *mapping) { munmap(mapping, ((Mapping *)mapping)->bytes); }

static size_t address_space_in_use(void) {
  char pages[32] = "";
  int file = open("/proc/self/statm", O_RDONLY);
  if (file < 0) return 0;
  ssize_t length = read(file, pages, sizeof pages - 1);
  close(file);
  return length > 0 ? strtoul(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

static void lower_limit(int resource, rlim_t value) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) || limit.rlim_cur <= value) return;
  limit.rlim_cur = value;
  setrlimit(resource, &limit);
}

static void confine(Allowance allowance) {
  static const int FATAL[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU, SIGALRM, SIGINT, SIGTERM};
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (int s = 0; s < COUNT_OF(FATAL); s++) signal(FATAL[s], SIG_DFL);
  int nothing = open("/dev/null", O_RDWR);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && nothing >= 0; stream++) dup2(nothing, stream);
  size_t in_use = address_space_in_use();
  if (in_use) lower_limit(RLIMIT_AS, in_use + allowance.working_bytes);
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_CPU, (rlim_t)allowance.processor_seconds);
  alarm((unsigned)(WAITING_FACTOR * allowance.processor_seconds));
}

IsolateStatus isolate(Arena *arena, Allowance allowance,
                      const void *(*work)(Arena *shared, const void *input), const void *input,
                      const void **result) {
  size_t bytes = allowance.result_bytes, usable = bytes - sizeof(Mapping);
  Mapping *mapping =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return ISOLATE_CANNOT_START;
  mapping->bytes = bytes;
  arena_defer(arena, unmap, mapping);
  pid_t child = fork();
  if (child < 0) return ISOLATE_CANNOT_START;
  if (!child) {
    confine(allowance);
    Arena *shared = arena_in(mapping->memory, usable);
    const void *done = work(shared, input);
    if (arena_bytes(shared) == usable) mapping->result = done;
    _exit(0);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  *result = mapping->result;
  if (*result) return ISOLATE_DONE;
  bool is_late = WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM);
  return is_late ? ISOLATE_TOO_SLOW : ISOLATE_DIED;
}
