/* What /proc and the cgroup say about a step's processes. */
#include "supervise.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

static pid_t parent_of(pid_t pid)
{
    char path[32], stat[512] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    size_t length = fread(stat, 1, sizeof stat - 1, file);
    fclose(file);

    /* The program's name comes first, and may hold anything. */
    const char *rest = memrchr(stat, ')', length);
    int parent = 0;
    return rest && sscanf(rest, ") %*c %d", &parent) == 1 ? parent : 0;
}

/* By its first argument, which for a script with a #! line is the interpreter. */
static bool is_shell(pid_t pid)
{
    char path[32], command[256] = "";
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    FILE *file = fopen(path, "re");
    if (file) {
        command[fread(command, 1, sizeof command - 1, file)] = '\0';
        fclose(file);
    }
    const char *name = basename(command);
    return !strcmp(name, "bash") || !strcmp(name, "sh") || !strcmp(name, "dash");
}

static bool is_filter(pid_t pid)
{
    char path[32], input[8] = "";
    struct stat process;
    snprintf(path, sizeof path, "/proc/%d/fd/0", pid);
    if (lstat(path, &process))
        return false;
    /* Without CAP_SYS_PTRACE, which a container lacks, only its own user may read the link. */
    gid_t own_group = setfsgid(process.st_gid);
    uid_t own_user = setfsuid(process.st_uid);
    bool is_pipe = readlink(path, input, sizeof input - 1) > 0 && !strncmp(input, "pipe:", 5);
    setfsuid(own_user);
    setfsgid(own_group);
    return is_pipe;
}

static bool is_descendant(pid_t pid)
{
    pid_t ancestor = pid;
    while (ancestor > 1 && ancestor != getpid())
        ancestor = parent_of(ancestor);
    return ancestor == getpid() && pid != ancestor;
}

/* The number in the first line that fits the format, or 0. It closes the file, which may be NULL. */
static long scan_number(FILE *file, const char *format)
{
    long number = 0;
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (sscanf(line, format, &number) == 1)
            break;
    if (file)
        fclose(file);
    return number;
}

static bool is_dumping_core(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    return scan_number(fopen(path, "re"), "CoreDumping: %ld");
}

struct processes list_descendants(enum selection which)
{
    struct processes list = {0};
    DIR *proc = opendir("/proc");
    for (struct dirent *entry; proc && (entry = readdir(proc));) {
        pid_t pid = atoi(entry->d_name);
        if (!is_descendant(pid) || (which != ALL_PROCESSES && is_shell(pid)) ||
            (which == NO_SHELLS_OR_FILTERS && is_filter(pid)))
            continue;
        struct process *longer = realloc(list.all, (list.count + 1) * sizeof *longer);
        if (!longer)
            break;
        list.all = longer;
        list.all[list.count++] = (struct process){.pid = pid};
    }
    if (proc)
        closedir(proc);
    return list;
}

int signal_descendants(int signal, enum selection which)
{
    struct processes list = list_descendants(which);
    int count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += kill(list.all[i].pid, signal) == 0;
    free(list.all);
    return count;
}

static bool has_ancestor_in(struct processes list, pid_t pid)
{
    while ((pid = parent_of(pid)) > 1 && pid != getpid())
        for (size_t i = 0; i < list.count; i++)
            if (list.all[i].pid == pid)
                return true;
    return false;
}

bool terminate_processes(struct processes list, bool parents_first)
{
    bool any_left = false;
    for (size_t i = 0; i < list.count; i++) {
        struct process *process = &list.all[i];
        if (process->signalled)
            continue;
        if (parents_first && has_ancestor_in(list, process->pid)) {
            any_left = true;
            continue;
        }
        kill(process->pid, SIGTERM);
        kill(process->pid, SIGCONT);
        process->signalled = true;
    }
    return any_left;
}

bool any_descendant_dumps_core(void)
{
    struct processes list = list_descendants(ALL_PROCESSES);
    bool found = false;
    for (size_t i = 0; !found && i < list.count; i++)
        found = is_dumping_core(list.all[i].pid);
    free(list.all);
    return found;
}

long memory_kills(void)
{
    FILE *file = fopen("/sys/fs/cgroup/memory.events", "re");
    if (!file)
        file = fopen("/sys/fs/cgroup/memory/memory.oom_control", "re");
    return scan_number(file, "oom_kill %ld");
}
