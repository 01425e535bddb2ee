/* Has a step's crashes leave cores where that does no harm, and decides which to report and to remove. */
#include "crashes.h"
#include "supervise.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

/* The guest's kernel pipes each core to guest/core-handler, which puts a small one into this folder. */
#define GUEST_PATTERN "|/rdmatrix-core-handler "
#define GUEST_CORES STATE "/cores"
#define FIRST_STEP STATE "/first-step"
#define CLAIM STATE "/session-"
#define OR_GUEST ", or give the step \"rdma\": \"required\" and run with --rdma vm"

enum { MOST_CORE_BYTES = 512 << 20, MOST_BACKTRACES = 3 };

static bool in_guest, users_limit;
/* Why this step can leave no core, or empty. */
static char no_core_reason[PATH_MAX + 256];
/* Where cores appear: NULL for any working folder. */
static const char *folder;
static char wildcard[256];
static struct timespec cell_start, step_start;
static pid_t own_session;
static struct core *cores;
static size_t core_count;

static void read_setting(const char *path, char *text, int size)
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(text, size, file))
        *text = '\0';
    text[strcspn(text, "\n")] = '\0';
    if (file)
        fclose(file);
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

/* A core that came with the source or the image is the user's. */
static bool read_new_core(const char *path, struct core *core)
{
    return read_core(path, core) && !is_before(core->file.st_mtim, cell_start);
}

static void protect(const char *path)
{
    static struct core core;
    /* Engines make this link in every container. */
    if (strcmp(path, "/dev/core") && !read_new_core(path, &core))
        snprintf(no_core_reason, sizeof no_core_reason, "a core could have replaced your file %s; rename it" OR_GUEST,
                 path);
}

/* A pattern is resolved among the container's files, which lack the host's folder for cores. */
static void make_folder(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
    if (!mkdir(path, 0700))
        chmod(path, 01777);
}

static void follow_pattern(char *pattern)
{
    char *name = basename(pattern), uses_pid[4], *end = wildcard;
    if (!*name || strchr("|@", *pattern) ||
        (name != pattern && (*pattern != '/' || memchr(pattern, '%', name - pattern)))) {
        snprintf(
            no_core_reason, sizeof no_core_reason,
            "the host's kernel.core_pattern (%s) puts cores out of a container's reach; set it to core.%%p" OR_GUEST,
            pattern);
        return;
    }
    if (name != pattern) {
        name[-1] = '\0';
        folder = pattern;
        if (*pattern)
            make_folder(pattern);
    }
    for (const char *next = name; *next; next++)
        *end++ = *next == '%' && next[1] ? (next++, '*') : *next;
    read_setting("/proc/sys/kernel/core_uses_pid", uses_pid, sizeof uses_pid);
    if (atoi(uses_pid) && !strstr(name, "%p"))
        strcpy(end, ".*");
    /* The kernel unlinks whatever has the name that it wants. */
    if (!users_limit && !strchr(wildcard, '*'))
        search_files(folder, wildcard, protect);
}

static void allow_small_cores(void)
{
    struct statvfs disk;
    unsigned long long spare = statvfs("/", &disk) ? 0 : (unsigned long long)disk.f_bavail * disk.f_frsize / 4;
    set_soft_limit(RLIMIT_CORE, spare < MOST_CORE_BYTES ? spare : MOST_CORE_BYTES);
    /* Private memory, where the stacks are, and ELF headers: nothing shared, and no huge pages. */
    FILE *filter = fopen("/proc/self/coredump_filter", "we");
    if (filter) {
        fputs("0x11", filter);
        fclose(filter);
    }
}

struct timespec file_time_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static void note_start(void)
{
    struct stat first;
    close(open(FIRST_STEP, O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
    step_start = file_time_now();
    cell_start = stat(FIRST_STEP, &first) ? step_start : first.st_mtim;
}

void enable_cores(void)
{
    static char pattern[sizeof wildcard - sizeof ".*"];
    long long wanted;
    struct rlimit limit;
    note_start();
    read_setting("/proc/sys/kernel/core_pattern", pattern, sizeof pattern);
    in_guest = !strncmp(pattern, GUEST_PATTERN, strlen(GUEST_PATTERN));
    users_limit = find_limit(RLIMIT_CORE, &wanted);

    if (users_limit && wanted == 0) {
        strcpy(no_core_reason, "container.ulimits.core is 0; take it out");
    } else if (in_guest) {
        folder = GUEST_CORES;
        strcpy(wildcard, "core.*");
        mkdir(GUEST_CORES, 0700);
    } else if (!getrlimit(RLIMIT_CORE, &limit) && limit.rlim_max == 0) {
        strcpy(no_core_reason, "the engine's hard limit on cores is 0; raise it" OR_GUEST);
    } else {
        follow_pattern(pattern);
    }

    /* With a limit above 0, the guest would write a whole core too. */
    if (!users_limit && (in_guest || *no_core_reason))
        set_soft_limit(RLIMIT_CORE, 0);
    else if (!users_limit)
        allow_small_cores();
}

static const char *claim_file(pid_t session)
{
    static char path[sizeof CLAIM + 16];
    snprintf(path, sizeof path, CLAIM "%d", session);
    return path;
}

void claim_cores(pid_t session)
{
    own_session = session;
    close(open(claim_file(session), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
}

static void collect(const char *path)
{
    struct core *grown = realloc(cores, (core_count + 1) * sizeof *cores);
    if (!grown)
        return;
    cores = grown;
    struct core *core = &cores[core_count];
    if (read_new_core(path, core) && (core->session == own_session || access(claim_file(core->session), F_OK)))
        core_count++;
}

static int newest_first(const void *left, const void *right)
{
    struct timespec a = ((const struct core *)left)->file.st_mtim, b = ((const struct core *)right)->file.st_mtim;
    return is_before(a, b) - is_before(b, a);
}

void find_cores(void)
{
    if (!*no_core_reason)
        search_files(folder, wildcard, collect);
    if (core_count)
        qsort(cores, core_count, sizeof *cores, newest_first);
}

int signal_of_last_core_since(struct timespec time)
{
    return core_count && !is_before(cores[0].file.st_mtim, time) ? cores[0].signal : 0;
}

static void report(FILE *log, bool crashed)
{
    size_t count = 0;
    while (count < core_count && !is_before(cores[count].file.st_mtim, step_start))
        count++;
    for (size_t i = 0; i < count; i++) {
        const char *program = cores[i].program[0] ? basename(cores[i].program) : "a program";
        fprintf(stderr, "crash %.*s\n", (int)strcspn(program, "\n"), program);
    }
    if (count > MOST_BACKTRACES)
        fprintf(log, "rdmatrix: more programs crashed; these are the last %d\n", MOST_BACKTRACES);
    for (size_t i = count < MOST_BACKTRACES ? count : MOST_BACKTRACES; i > 0; i--)
        print_backtrace(log, &cores[i - 1], in_guest);
    if (count || !crashed)
        return;
    if (*no_core_reason)
        fprintf(log, "rdmatrix: no backtrace: %s\n", no_core_reason);
    else if (in_guest)
        fputs(
            "rdmatrix: no backtrace: no program left a core; see whether one only exited with this code, or forbade cores\n",
            log);
    else
        fprintf(log,
                "rdmatrix: no backtrace: no core was found; run the program with cores allowed, in a folder of the"
                " source where it may create \"%s\"" OR_GUEST "\n",
                wildcard);
}

static bool is_last_script(void)
{
    glob_t claims;
    bool last = glob(CLAIM "*", 0, NULL, &claims) != 0;
    globfree(&claims);
    return last;
}

void report_and_remove_cores(FILE *log, bool failed, bool crashed)
{
    if (failed)
        report(log, crashed);
    unlink(claim_file(own_session));
    if (users_limit && !in_guest)
        return;
    /* The core of a program with a session of its own may be wanted by a script that still runs. */
    bool all = failed || is_last_script();
    for (size_t i = 0; i < core_count; i++)
        if (all || cores[i].session == own_session)
            unlink(cores[i].path);
}
