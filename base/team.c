#include "base/team.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
  Team *team;
  pthread_t thread;
} Member;

struct Team {
  Member *members; /* the first stands for the caller */
  int size, started;
  pthread_mutex_t lock;
  pthread_cond_t has_work, is_idle;
  int vacancies, busy; /* members that may still join the job, and that are in it */
  bool is_dismissed;
  TeamJob *job;
  void *context;
  int count;
  atomic_int next;
};

static void drain(Team *team, int member) {
  for (int index = atomic_fetch_add(&team->next, 1); index < team->count;
       index = atomic_fetch_add(&team->next, 1))
    team->job(team->context, member, index);
}

static void *serve(void *data) {
  const Member *member = data;
  Team *team = member->team;
  pthread_mutex_lock(&team->lock);
  while (!team->is_dismissed) {
    if (!team->vacancies) {
      pthread_cond_wait(&team->has_work, &team->lock);
      continue;
    }
    team->vacancies--;
    team->busy++;
    pthread_mutex_unlock(&team->lock);
    drain(team, (int)(member - team->members));
    pthread_mutex_lock(&team->lock);
    if (!--team->busy) pthread_cond_signal(&team->is_idle);
  }
  pthread_mutex_unlock(&team->lock);
  return NULL;
}

static void dismiss(void *data) {
  Team *team = data;
  pthread_mutex_lock(&team->lock);
  team->is_dismissed = true;
  pthread_cond_broadcast(&team->has_work);
  pthread_mutex_unlock(&team->lock);
  for (int i = 1; i < team->started; i++) pthread_join(team->members[i].thread, NULL);
  pthread_cond_destroy(&team->has_work);
  pthread_cond_destroy(&team->is_idle);
  pthread_mutex_destroy(&team->lock);
}

int team_usable_cpus(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : CPU_COUNT(&cpus);
}

Team *team_new(Arena *arena, int size) {
  Team *team = NEW(arena, Team);
  team->members = NEW_ARRAY(arena, Member, size);
  team->size = size;
  team->started = 1;
  pthread_mutex_init(&team->lock, NULL);
  pthread_cond_init(&team->has_work, NULL);
  pthread_cond_init(&team->is_idle, NULL);
  arena_defer(arena, dismiss, team);
  return team;
}

/* A thread that cannot start leaves its share to the others. */
static void recruit(Team *team, int members) {
  while (team->started < members && team->started < team->size) {
    Member *member = &team->members[team->started];
    member->team = team;
    if (pthread_create(&member->thread, NULL, serve, member))
      team->size = team->started;
    else
      team->started++;
  }
}

void team_run(Team *team, int members, int count, TeamJob *job, void *context) {
  recruit(team, members);
  pthread_mutex_lock(&team->lock);
  team->job = job;
  team->context = context;
  team->count = count;
  team->next = 0;
  for (; team->vacancies + 1 < members && team->vacancies + 1 < team->started; team->vacancies++)
    pthread_cond_signal(&team->has_work);
  pthread_mutex_unlock(&team->lock);
  drain(team, 0);
  pthread_mutex_lock(&team->lock);
  team->vacancies = 0;
  while (team->busy) pthread_cond_wait(&team->is_idle, &team->lock);
  pthread_mutex_unlock(&team->lock);
}
