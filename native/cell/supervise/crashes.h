/* Backtraces of a step's crashed programs, taken from their cores. See docs/crashes.md. */
#ifndef CRASHES_H
#define CRASHES_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/types.h>

struct core {
    char path[PATH_MAX];
    struct stat file;
    /* From here on, zero or empty where the file does not say. */
    char program[PATH_MAX];
    pid_t pid, session;
    int signal;
    bool cut_off;
};

/* crashes.c */
/* By the clock that files are stamped by. */
struct timespec file_time_now(void);
/* Before the script's process is made. Sets the limit on cores that it will inherit. */
void enable_cores(void);
/* Claims the cores of the script's session, since a server and its client may share a folder. */
void claim_cores(pid_t session);
/* Once the script has ended, and before the two below. */
void find_cores(void);
/* 0 if there is no such core. */
int signal_of_last_core_since(struct timespec time);
/* Writes what a failed step's log should say, and removes the cores. `crashed` is by its exit code. */
void report_and_remove_cores(FILE *log, bool failed, bool crashed);

/* core-search.c */
/* Calls back for each file or link whose name fits the wildcard, in one folder or, with NULL, in all likely ones. */
void search_files(const char *folder, const char *wildcard, void (*found)(const char *path));

/* core-file.c */
/* False unless the file is a core as the kernel leaves one. */
bool read_core(const char *path, struct core *core);

/* backtrace.c */
/* Prints the crashed thread's frames, or one line that says why it cannot. */
void print_backtrace(FILE *log, const struct core *core, bool in_guest);

#endif
