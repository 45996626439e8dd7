#include "apps/lsp/task.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void run_child(Work work, json_t *(*answer)(const Work *work), pid_t server) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != server) _exit(1);
  /* Nothing that a library prints may get between the server's messages. */
  dup2(STDERR_FILENO, STDOUT_FILENO);
  work.arena = arena_new();
  _exit(!message_send(work.channel, answer(&work)));
}

bool child_start(Child *child, Work work, json_t *(*answer)(const Work *work)) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) return false;
  pid_t server = getpid(), process = fork();
  if (!process) {
    close(ends[0]);
    work.channel = ends[1];
    run_child(work, answer, server);
  }
  int fault = errno;
  close(ends[1]);
  if (process < 0) {
    close(ends[0]);
    errno = fault;
    return false;
  }
  *child = (Child){process, ends[0], {text_new(arena_new())}};
  return true;
}

void child_end(Child *child) {
  kill(child->process, SIGKILL);
  while (waitpid(child->process, NULL, 0) < 0 && errno == EINTR) continue;
  close(child->channel);
  arena_free(child->reader.pending.arena);
}

bool task_start(Task *task, Work work, json_t *(*answer)(const Work *work), int output, long serial) {
  Child child;
  if (!child_start(&child, work, answer)) return false;
  json_t *given = json_at(work.params, "workDoneToken");
  bool has_token = json_is_string(given) || json_is_integer(given);
  *task = (Task){child, output, json_deep_copy(work.id),
                 has_token ? json_incref(given) : json_sprintf("loopgp-%ld", serial),
                 has_token                     ? PROGRESS_GRANTED
                 : work.client->shows_progress ? PROGRESS_POSSIBLE
                                               : PROGRESS_UNWANTED};
  return true;
}

static void send_progress(const Task *task, json_t *value) {
  message_send(task->output, message_notification(
                                 "$/progress", json_pack("{sO so}", "token", task->token, "value", value)));
}

static void begin_progress(Task *task) {
  send_progress(task,
                json_pack("{ss ss sb}", "kind", "begin", "title", "Optimizing loops", "cancellable", 1));
  task->progress = PROGRESS_SHOWN;
}

/* A token of our own may be used only once the client has agreed to it. */
static void relay_progress(Task *task, json_t *text) {
  if (task->progress == PROGRESS_POSSIBLE) {
    json_t *request =
        message_notification("window/workDoneProgress/create", json_pack("{sO}", "token", task->token));
    json_object_set(request, "id", task->token);
    message_send(task->output, request);
    task->progress = PROGRESS_ASKED;
  }
  if (task->progress == PROGRESS_GRANTED) begin_progress(task);
  if (task->progress == PROGRESS_SHOWN)
    send_progress(task, json_pack("{ss sO}", "kind", "report", "message", text));
}

void task_token_answered(Task *task, bool is_granted) {
  if (task->progress != PROGRESS_ASKED) return;
  task->progress = PROGRESS_UNWANTED;
  if (is_granted) begin_progress(task);
}

static void finish(Task *task, json_t *reply) {
  if (task->progress == PROGRESS_SHOWN) send_progress(task, json_pack("{ss}", "kind", "end"));
  message_send(task->output, reply);
  child_end(&task->child);
  json_decref(task->id);
  json_decref(task->token);
}

void task_abort(Task *task, ErrorCode code, const char *text) {
  finish(task, message_error(task->id, code, text));
}

bool task_continue(Task *task) {
  bool is_open = frame_fill(&task->child.reader, task->child.channel);
  Frame frame;
  json_error_t error;
  while (frame_next(&task->child.reader, &frame) == FRAME_READ) {
    json_t *message = message_parse(frame, &error);
    if (json_at(message, "id") && !json_at(message, "method")) {
      finish(task, message);
      return false;
    }
    if (json_is_text(json_at(message, "method"), "$/progress"))
      relay_progress(task, json_at(message, "params.message"));
    else
      message_send(task->output, json_incref(message));
    json_decref(message);
  }
  if (!is_open) task_abort(task, ERROR_INTERNAL, "loopgp failed on this nest; the buffer is unchanged");
  return is_open;
}
