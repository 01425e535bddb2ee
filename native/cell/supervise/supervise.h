#ifndef SUPERVISE_H
#define SUPERVISE_H

#include "../common/step-process.h"

#ifndef STATE
#define STATE "/tmp/.rdmatrix"
#endif

struct processes {
    struct process {
        pid_t pid;
        bool signalled;
    } *all;
    size_t count;
};

/* A filter is a process whose input is a pipe. */
enum selection { ALL_PROCESSES, NO_SHELLS, NO_SHELLS_OR_FILTERS };

/* The descendants of this process. The caller frees the list. */
struct processes list_descendants(enum selection which);

/* Signals them, and returns how many there were. */
int signal_descendants(int signal, enum selection which);

/*
 * Sends SIGTERM to those that have not had it, and returns whether any is left. With parents_first, a process is left
 * for as long as it has an ancestor in the list.
 */
bool terminate_processes(struct processes list, bool parents_first);

bool any_descendant_dumps_core(void);

/* How often the kernel has killed a process of this container for memory. */
long memory_kills(void);

/* Has ccache write to this file, if it uses our cache. */
void start_ccache_log(const char *path);

/* Prints on stderr what the file says of hits and misses, and removes it. */
void report_ccache_log(const char *path);

#endif
