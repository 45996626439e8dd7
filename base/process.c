/* Cleaning up is left to a keeper: a forked copy of us, outside our process group, that sleeps on a pipe
   whose other end only we hold. That covers Ctrl-C, crashes and SIGKILL alike. Since we may have threads,
   forked copies make system calls only. */
#include "base/process.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  pid_t pid;
  int lifeline;
} Keeper;

static int reap(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

/* The keeper leads a new process group, and calls `clean_up` once the lifeline is closed. It holds on to
   standard error, so whoever reads ours to its end finds the cleaning done. */
static bool keeper_start(Keeper *keeper, void (*clean_up)(const char *), const char *path) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) return false;
  *keeper = (Keeper){fork(), ends[1]};
  if (keeper->pid == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setpgid(0, 0);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) > 0) continue;
    clean_up(path);
    _exit(0);
  }
  close(ends[0]);
  if (keeper->pid < 0) close(ends[1]);
  if (keeper->pid > 0) setpgid(keeper->pid, keeper->pid);
  return keeper->pid > 0;
}

static void keeper_finish(void *data) {
  const Keeper *keeper = data;
  close(keeper->lifeline);
  reap(keeper->pid);
}

static void kill_own_group(const char *unused) {
  (void)unused;
  kill(-getpid(), SIGKILL);
}

static char **terminated(Arena *arena, Words words) {
  char **array = NEW_ARRAY(arena, char *, words.count + 1);
  for (int w = 0; w < words.count; w++) array[w] = (char *)words.items[w];
  return array;
}

static char **environment_with(Arena *arena, Words settings) {
  Words all = {0};
  words_append(arena, &all, settings.items, settings.count);
  for (char **entry = environ; *entry; entry++) {
    bool is_overridden = false;
    for (int s = 0; s < settings.count; s++)
      is_overridden |= !strncmp(*entry, settings.items[s], strcspn(settings.items[s], "=") + 1);
    if (!is_overridden) PUSH(arena, all, *entry);
  }
  return terminated(arena, all);
}

/* What the child writes to: its two streams, and the errno of a failed start. */
enum { CHANNEL_OUTPUT, CHANNEL_ERRORS, CHANNEL_START, CHANNEL_COUNT };

static _Noreturn void become(const Command *command, char **arguments, char **environment, pid_t group,
                             const int channels[CHANNEL_COUNT]) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  (void)signal(SIGPIPE, SIG_DFL);
  /* Outside the terminal's foreground group, using the terminal would otherwise stop the child for good. */
  (void)signal(SIGTTOU, SIG_IGN);
  (void)signal(SIGTTIN, SIG_IGN);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  if (command->memory_bytes)
    setrlimit(RLIMIT_DATA, &(struct rlimit){command->memory_bytes, command->memory_bytes});
  if (!command->shares_streams) {
    dup2(channels[CHANNEL_OUTPUT], STDOUT_FILENO);
    dup2(channels[CHANNEL_ERRORS], STDERR_FILENO);
    dup2(open(command->input ? command->input : "/dev/null", O_RDONLY), STDIN_FILENO);
  }
  if (command->lent_folder) dup2(open(command->lent_folder, O_PATH | O_CLOEXEC), LENT_DESCRIPTOR);
  if (!setpgid(0, group) && (!command->directory || !chdir(command->directory)))
    execvpe(arguments[0], arguments, environment);
  int error = errno;
  _exit(write(channels[CHANNEL_START], &error, sizeof error) < 0 ? 126 : 127);
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Returns whether anything arrived. */
static bool read_channels(struct pollfd channels[CHANNEL_COUNT], Text texts[CHANNEL_COUNT],
                          int milliseconds) {
  if (poll(channels, CHANNEL_COUNT, milliseconds) <= 0) return false;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    if (!channels[c].revents) continue;
    char bytes[16384];
    ssize_t count = read(channels[c].fd, bytes, sizeof bytes);
    if (count > 0 && texts[c].length < MAX_CAPTURED_BYTES) text_add_bytes(&texts[c], bytes, (size_t)count);
    if (count > 0 || (count < 0 && errno == EINTR)) continue;
    close(channels[c].fd);
    channels[c].fd = -1;
  }
  return true;
}

static ProcessResult watch(Arena *arena, pid_t child, pid_t group, const Command *command,
                           struct pollfd channels[CHANNEL_COUNT]) {
  Text texts[CHANNEL_COUNT] = {text_new(arena), text_new(arena), text_new(arena)};
  double start = seconds_now();
  int status = 0, pause = 1;
  bool is_late = false;
  while (!is_late && waitpid(child, &status, WNOHANG) == 0) {
    pause = read_channels(channels, texts, pause) ? 1 : pause + (pause < 20);
    is_late = command->seconds > 0 && seconds_now() - start > command->seconds;
  }
  kill(-group, SIGKILL);
  if (is_late) {
    kill(child, SIGKILL);
    reap(child);
  }
  /* Bounded, because a descendant that left the group may write for ever. */
  for (int round = 0; round < 256 && read_channels(channels, texts, 0); round++) continue;
  ProcessResult result = {WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED,
                          WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                          texts[CHANNEL_OUTPUT].bytes, texts[CHANNEL_ERRORS].bytes,
                          texts[CHANNEL_OUTPUT].length};
  if (is_late) result.end = PROCESS_TIMED_OUT;
  if (texts[CHANNEL_START].length == sizeof result.code) {
    result.end = PROCESS_NOT_STARTED;
    memcpy(&result.code, texts[CHANNEL_START].bytes, sizeof result.code);
  }
  return result;
}

ProcessResult process_run(Arena *arena, const Command *command) {
  ProcessResult result = {PROCESS_NOT_STARTED, ENOENT, "", ""};
  if (!command->words.count) return result;
  char **arguments = terminated(arena, command->words);
  char **environment = environment_with(arena, command->environment);
  Keeper keeper;
  if (!keeper_start(&keeper, kill_own_group, NULL))
    return (ProcessResult){PROCESS_NOT_STARTED, errno, "", ""};
  struct pollfd readers[CHANNEL_COUNT];
  int writers[CHANNEL_COUNT], opened = 0;
  for (int ends[2]; opened < CHANNEL_COUNT && !pipe2(ends, O_CLOEXEC); opened++) {
    readers[opened] = (struct pollfd){ends[0], POLLIN};
    writers[opened] = ends[1];
  }
  pid_t child = opened == CHANNEL_COUNT ? fork() : -1;
  if (child == 0) become(command, arguments, environment, keeper.pid, writers);
  result.code = errno;
  for (int c = 0; c < opened; c++) close(writers[c]);
  if (child > 0) result = watch(arena, child, keeper.pid, command, readers);
  for (int c = 0; c < opened; c++)
    if (readers[c].fd >= 0) close(readers[c].fd);
  keeper_finish(&keeper);
  return result;
}

bool process_was_interrupted(const ProcessResult *result) {
  int code = result->code;
  return result->end == PROCESS_NOT_STARTED ||
         (result->end == PROCESS_SIGNALLED &&
          (code == SIGTERM || code == SIGINT || code == SIGHUP || code == SIGKILL));
}

const char *process_describe(Arena *arena, const Command *command, const ProcessResult *result) {
  const char *program = command->words.count ? command->words.items[0] : "";
  switch (result->end) {
  case PROCESS_NOT_STARTED:
    return arena_format(arena, "cannot run '%s': %s", program, strerror(result->code));
  case PROCESS_EXITED: return arena_format(arena, "'%s' exited with status %d", program, result->code);
  case PROCESS_SIGNALLED: return arena_format(arena, "'%s' was ended by signal %d", program, result->code);
  default: return arena_format(arena, "'%s' did not finish within %g s", program, command->seconds);
  }
}

/* Never follows a symbolic link. */
static void remove_tree(int parent, const char *name) {
  if (!unlinkat(parent, name, 0)) return;
  int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) return;
  _Alignas(struct dirent64) char entries[2048];
  for (ssize_t length = 0; (length = getdents64(folder, entries, sizeof entries)) > 0;)
    for (ssize_t at = 0; at < length;) {
      const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
      if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
        remove_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

/* Children that are only now being killed may still add a file. */
static void remove_folder(const char *path) {
  for (int attempt = 0; attempt < 50; attempt++) {
    remove_tree(AT_FDCWD, path);
    if (access(path, F_OK)) return;
    poll(NULL, 0, 20);
  }
}

const char *scratch_folder_new(Arena *arena) {
  const char *wish = getenv("TMPDIR");
  char *parent = realpath(wish && *wish ? wish : "/tmp", NULL);
  if (!parent) return NULL;
  char *path = arena_format(arena, "%s/loopgp-XXXXXX", parent);
  free(parent);
  if (!mkdtemp(path)) return NULL;
  Keeper *keeper = NEW(arena, Keeper);
  if (!keeper_start(keeper, remove_folder, path)) {
    int error = errno;
    rmdir(path);
    errno = error;
    return NULL;
  }
  arena_defer(arena, keeper_finish, keeper);
  return path;
}
