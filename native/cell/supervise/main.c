/*
 * Runs one step's script, as root on its behalf:
 *
 *   supervise NAME UID CAPABILITY_MASK TIMEOUT_MS FOLDER script|server|daemon
 *   supervise NAME                                   stops the one that runs under NAME
 *
 * The script comes in RDMATRIX_SCRIPT, and each of its variables as RDMATRIX_SET_<name>, so that
 * none shows in a command line or acts on this program. Its output, both streams in order, goes to
 * stdout, followed by the backtraces of a script that failed. On stderr, which it cannot reach, we
 * say "started", and then those of these lines that apply:
 *
 *   failed CODE          at once, since its node may be crashed before we get to the last line
 *   disk-full            it did not pass, and the disk is full
 *   no-cross-memory      it did not pass, and the container refuses cross-memory attach
 *   crash PROGRAM        for each core that a failed script left
 *   env HEX              for each piece of what it wrote to RDMATRIX_ENV
 *   ccache HITS MISSES
 *   out-of-memory        the kernel killed a process for memory meanwhile
 *
 * The last line is one of
 *
 *   end exit|signal|timeout|stopped EXIT_CODE OUTPUT_BYTES
 *   fault MESSAGE
 *
 * With RDMATRIX_HOLD_MS, a script that reaches its timeout is first suspended, so that it can be looked at. We then
 * say "overdue", and wait that long to be stopped.
 *
 * A daemon's script is a program and its arguments, with spaces between them, since a shell is slow to start in a
 * guest. It ends only with that program, whatever its children do.
 *
 * Without that last line, or with less output than it counts, rdmatrix believes nothing.
 */
#include "crashes.h"
#include "supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

enum { GRACE_MS = 3000, SHELL_MS = 1000, KILL_MS = 10000, LINGER_MS = 500, CATCH_UP_MS = 10000, TICK_MS = 20 };

static pid_t shell;
static bool shell_ended, stop_asked, no_children, ending;
/* As a shell gives them: an exit code, or 128 plus a signal. */
static int shell_code, orphan_code, crash_code;
static bool shell_was_signalled;
static int output = -1, signals;
/* What has been read of the output and not yet written. */
static char pending[1 << 16];
static size_t pending_start, pending_end;
static unsigned long long relayed;
static bool line_is_open;

static void fault(const char *doing)
{
    fprintf(stderr, "fault cannot %s: %s\n", doing, strerror(errno));
    _exit(1);
}

static long long now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static char *state_file(const char *name, const char *suffix)
{
    char *path;
    if (asprintf(&path, STATE "/%s.%s", name, suffix) < 0)
        fault("allocate");
    return path;
}

static void save(const char *path, const char *text, mode_t mode)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fchmod(fileno(file), mode) || fclose(file))
        fault("write to " STATE);
}

/* On a terminal, stdio passes on each line at once; a server's "ready" line depends on that. */
static int open_output(bool pty, uid_t owner)
{
    int ends[2];
    struct termios raw;
    if (!pty) {
        if (pipe2(ends, O_CLOEXEC))
            fault("make a pipe");
    } else if ((ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0 || unlockpt(ends[0]) ||
               (ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0 || tcgetattr(ends[1], &raw) ||
               (cfmakeraw(&raw), tcsetattr(ends[1], TCSANOW, &raw))) {
        fault("open a terminal");
    }
    /* So that the script can open /dev/stdout. */
    if (fchown(ends[1], owner, owner))
        fault("change the output's owner");
    output = ends[0];
    return ends[1];
}

static void execute_words(char *text)
{
    char *words[8] = {0};
    for (size_t count = 0; text && count + 1 < sizeof words / sizeof *words;)
        words[count++] = strsep(&text, " ");
    execv(words[0], words);
}

static void run_script(const char *name, char *daemon, uid_t user, unsigned long long capabilities, const char *folder,
                       int out)
{
    set_limits();
    /* In a session of its own, `kill 0` in the script does not reach us. */
    setsid();
    umask(022);
    if (become_user(user, capabilities))
        fault("become the step's user");
    int control = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    if (dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0 || dup2(out, STDOUT_FILENO) < 0 ||
        dup2(out, STDERR_FILENO) < 0)
        fault("connect the script");
    if (chdir(folder)) {
        fprintf(stderr, "cannot enter %s: %s\n", folder, strerror(errno));
        _exit(1);
    }
    adopt_variables(state_file(name, "env"));
    start_ccache_log(state_file(name, "ccache"));
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (daemon)
        execute_words(daemon);
    else
        execl("/bin/bash", "bash", "-e", "-o", "pipefail", "-O", "inherit_errexit", state_file(name, "sh"),
              (char *)NULL);
    dup2(control, STDERR_FILENO);
    fault(daemon ? "start the daemon" : "start /bin/bash");
}

/* Neither call blocks, so that a slow reader cannot keep us from the deadline. */
static void relay(void)
{
    if (pending_start == pending_end) {
        ssize_t count = read(output, pending, sizeof pending);
        pending_start = 0;
        pending_end = count > 0 ? count : 0;
        if (count <= 0) {
            close(output);
            output = -1;
            return;
        }
    }
    ssize_t sent = write(STDOUT_FILENO, pending + pending_start, pending_end - pending_start);
    if (sent < 0 && errno != EAGAIN)
        fault("pass on the output");
    if (sent > 0) {
        pending_start += sent;
        relayed += sent;
        line_is_open = pending[pending_start - 1] != '\n';
    }
}

static bool is_crash(int code)
{
    int signal = code - 128;
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGILL || signal == SIGFPE;
}

/* Whether this exit code means success, or only that we stopped the process. */
static bool is_clean_stop(int code)
{
    return code == 0 || code == 128 + SIGTERM || (ending && code == 128 + SIGKILL);
}

static void reap(void)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        if (is_crash(code) && ending)
            crash_code = code;
        if (pid == shell) {
            shell_code = code;
            shell_was_signalled = WIFSIGNALED(status);
            shell_ended = true;
        } else if (!orphan_code && !is_clean_stop(code)) {
            orphan_code = code;
        }
    }
    no_children = pid < 0;
}

/* Handles whatever happens first within this time; false if nothing does. */
static bool pump(long long millis)
{
    bool writing = pending_start < pending_end;
    struct pollfd waiting[] = {{signals, POLLIN, 0}, {writing ? STDOUT_FILENO : output, writing ? POLLOUT : POLLIN, 0}};
    if (poll(waiting, 2, millis < 0 ? 0 : millis > 60000 ? 60000 : (int)millis) <= 0)
        return false;
    if (waiting[1].revents)
        relay();
    struct signalfd_siginfo signal;
    if (waiting[0].revents && read(signals, &signal, sizeof signal) > 0) {
        stop_asked |= signal.ssi_signo == SIGUSR2;
        reap();
    }
    return true;
}

static void pump_until(const bool *done, long long millis)
{
    for (long long until = now_ms() + millis; !*done && now_ms() < until;)
        pump(TICK_MS);
}

/*
 * Sends SIGTERM, and returns whether there was anything to send it to. A parent that is about to end can still collect
 * its child's exit status, which is then lost. So a child is spared, for at most this long, until its parent has gone.
 */
static bool terminate(enum selection which, long long spare_children_ms)
{
    struct processes list = list_descendants(which);
    for (long long until = now_ms() + spare_children_ms; terminate_processes(list, now_ms() < until);)
        pump(TICK_MS);
    free(list.all);
    return list.count > 0;
}

/*
 * Shells are spared at first, since only they can tell us how their commands took the signal. So are filters such as
 * tee, which end with their input: their own signal would hide the exit code of the pipeline's first command.
 */
static void stop_commands(void)
{
    ending = true;
    if (!terminate(NO_SHELLS_OR_FILTERS, GRACE_MS))
        return;
    for (long long until = now_ms() + GRACE_MS; signal_descendants(0, NO_SHELLS) > 0 && now_ms() < until;)
        pump(TICK_MS);
    pump_until(&no_children, SHELL_MS);
}

/* As their subreaper, we inherit even the processes that left the script's session. */
static void end_all_processes(bool exit_codes_are_judged)
{
    ending = true;
    terminate(ALL_PROCESSES, exit_codes_are_judged ? GRACE_MS : 0);
    pump_until(&no_children, GRACE_MS);
    /* SIGKILL would replace the signal of the crash, which would then pass for a clean stop. */
    while (!no_children && any_descendant_dumps_core())
        pump(TICK_MS);
    for (long long until = now_ms() + KILL_MS; !no_children && now_ms() < until; pump(TICK_MS))
        signal_descendants(SIGKILL, ALL_PROCESSES);
}

/* A server lives for as long as any of its processes does, unless one has failed. */
static bool has_ended(bool server)
{
    return shell_ended && (!server || no_children || shell_code || orphan_code);
}

static void hold_overdue(long long millis)
{
    signal_descendants(SIGSTOP, ALL_PROCESSES);
    fputs("overdue\n", stderr);
    pump_until(&stop_asked, millis);
}

/* An engine's seccomp profile refuses the call itself, whichever process it is aimed at. */
static bool is_cross_memory_refused(void)
{
    char byte = 0;
    struct iovec piece = {&byte, 1};
    return process_vm_readv(getpid(), &piece, 1, &piece, 1, 0) < 0 && errno == EPERM;
}

/*
 * A process that the script left in the background may live on for later steps, and hold the
 * output open. We take what is there, wait for the likes of tee while they print, and then discard
 * the rest.
 */
static void finish_output(void)
{
    /* No pipe holds more than this. */
    const unsigned long long backlog = 1 << 20, at_end = relayed;
    for (long long start = now_ms(), heard = start; output >= 0 && now_ms() < heard + LINGER_MS;) {
        unsigned long long before = relayed;
        pump(TICK_MS);
        if (relayed > before && relayed < at_end + backlog && now_ms() < start + CATCH_UP_MS)
            heard = now_ms();
    }
    /* The wait may have gone on a slow reader. */
    for (unsigned long long enough = relayed + backlog; output >= 0;)
        if (pending_start < pending_end)
            pump(LINGER_MS);
        else if (relayed >= enough || !pump(0))
            break;
    if (output >= 0 && fork() == 0) {
        char discarded[4096];
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        while (read(output, discarded, sizeof discarded) > 0)
            continue;
        _exit(0);
    }
}

/* The verdict is in by now, so the time that this takes cannot change it. */
static void report_crashes(bool failed, bool crashed)
{
    char *text;
    size_t size;
    FILE *log = open_memstream(&text, &size);
    if (!log)
        fault("allocate");
    report_and_remove_cores(log, failed, crashed);
    if (fclose(log))
        fault("allocate");
    if (size == 0)
        return;
    fcntl(STDOUT_FILENO, F_SETFL, fcntl(STDOUT_FILENO, F_GETFL) & ~O_NONBLOCK);
    int sent = dprintf(STDOUT_FILENO, "%s%s", line_is_open ? "\n" : "", text);
    if (sent < 0)
        fault("pass on the output");
    relayed += sent;
}

/* A program that meets a full disk often removes what it has half written, so a little room is none. */
static bool is_disk_full(void)
{
    struct statvfs disk;
    return !statvfs("/home/rdmatrix/src", &disk) && disk.f_blocks &&
           (unsigned long long)disk.f_bavail * disk.f_frsize < 32 << 20;
}

static int stop(const char *name)
{
    FILE *file = fopen(state_file(name, "pid"), "re");
    int pid;
    return file && fscanf(file, "%d", &pid) == 1 && kill(pid, SIGUSR2) == 0 ? 0 : 1;
}

int main(int argc, char **argv)
{
    if (argc == 2)
        return stop(argv[1]);
    const char *text = getenv("RDMATRIX_SCRIPT");
    errno = EINVAL;
    if (argc != 7 || !text)
        fault("understand the arguments");

    /* SIGTERM too, so that a careless pkill in a root step does not take the verdict with it. */
    sigset_t handled;
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGUSR2);
    sigaddset(&handled, SIGTERM);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    if ((signals = signalfd(-1, &handled, SFD_CLOEXEC)) < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
        fault("watch processes");

    char pid[16], *script = state_file(argv[1], "sh"), *pid_file = state_file(argv[1], "pid");
    char *env_file = state_file(argv[1], "env"), *ccache_log = state_file(argv[1], "ccache");
    snprintf(pid, sizeof pid, "%d", getpid());
    if (!mkdir(STATE, 0755))
        chmod(STATE, 0755);
    save(script, text, 0644);
    save(pid_file, pid, 0644);
    save(env_file, "", 0666);
    save(ccache_log, "", 0666);

    uid_t user = strtoul(argv[2], NULL, 10);
    bool server = !strcmp(argv[6], "server"), daemon = !strcmp(argv[6], "daemon");
    const char *hold = getenv("RDMATRIX_HOLD_MS");
    long long hold_ms = hold ? strtoll(hold, NULL, 10) : 0;
    unsetenv("RDMATRIX_HOLD_MS");
    int out = open_output(server, user);
    enable_cores();
    long kills_before = memory_kills();
    long long deadline = now_ms() + strtoll(argv[4], NULL, 10);
    if ((shell = fork()) < 0)
        fault("start a process");
    if (shell == 0)
        run_script(argv[1], daemon ? strdup(text) : NULL, user, strtoull(argv[3], NULL, 10), argv[5], out);
    claim_cores(shell);
    close(out);
    fputs("started\n", stderr);

    fcntl(STDOUT_FILENO, F_SETFL, fcntl(STDOUT_FILENO, F_GETFL) | O_NONBLOCK);
    while (!has_ended(server) && !stop_asked && now_ms() < deadline)
        pump(deadline - now_ms());
    bool by_itself = has_ended(server);
    int code = shell_code || !server ? shell_code : orphan_code;
    bool timed_out = !by_itself && !stop_asked, stopping = !by_itself && stop_asked && !daemon;
    struct timespec end_began = file_time_now();
    if (by_itself && code && !daemon)
        fprintf(stderr, "failed %d\n", code);
    if (timed_out && hold_ms)
        hold_overdue(hold_ms);
    else if (stopping)
        stop_commands();
    if (!by_itself || server || daemon)
        end_all_processes(stopping);
    finish_output();
    find_cores();
    /* A parent may have collected its child's crash, and kept quiet about it. */
    int dumped = 128 + signal_of_last_core_since(end_began);
    if (stopping && !crash_code && is_crash(dumped))
        crash_code = dumped;
    if (!by_itself)
        code = timed_out ? 0 : crash_code ? crash_code : is_clean_stop(shell_code) ? orphan_code : shell_code;
    bool out_of_memory = memory_kills() > kills_before;
    if ((timed_out || code) && is_disk_full())
        fputs("disk-full\n", stderr);
    if ((timed_out || code) && is_cross_memory_refused())
        fputs("no-cross-memory\n", stderr);
    /* Whether a daemon's step has failed is not known here. */
    report_crashes(timed_out || code || daemon, is_crash(code) && !daemon);
    unlink(script);
    unlink(pid_file);
    report_exported_variables(env_file);
    unlink(env_file);
    report_ccache_log(ccache_log);

    if (out_of_memory)
        fputs("out-of-memory\n", stderr);
    const char *how = timed_out ? "timeout" : !by_itself ? "stopped" : shell_was_signalled ? "signal" : "exit";
    fprintf(stderr, "end %s %d %llu\n", how, code, relayed);
    return 0;
}
