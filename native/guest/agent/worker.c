/* Serves the requests of one port, one after another. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "agent.h"

enum { CHUNK_SIZE = 64 * 1024, STREAM_COUNT = 2 };

static const enum frame_type stream_types[STREAM_COUNT] = {FRAME_STDOUT, FRAME_STDERR};

struct worker {
    int port;
    int own_pid_namespace, commands_pid_namespace;
};

struct job {
    pid_t pid;
    int streams[STREAM_COUNT]; /* -1 once at its end */
    int input[2];              /* we keep both ends, so that writing raises no SIGPIPE */
    char cgroup[64];           /* holds all that the command starts, however it detaches */
};

static void answer(int port, enum frame_type type, const void *data, size_t size)
{
    if (!send_frame(port, type, data, size))
        err(1, "cannot answer the launcher");
}

static void hear(int port, struct frame *frame)
{
    if (!receive_frame(port, frame))
        err(1, "cannot hear the launcher");
}

static struct job start_job(const struct worker *worker, const struct command *command)
{
    struct job job = {.cgroup = COMMANDS_CGROUP "/XXXXXX"};
    int out[2], error[2];
    if (!mkdtemp(job.cgroup) || pipe2(out, O_CLOEXEC) < 0 || pipe2(error, O_CLOEXEC) < 0 ||
        pipe2(job.input, O_CLOEXEC) < 0 || fcntl(job.input[1], F_SETFL, O_NONBLOCK) < 0 ||
        setns(worker->commands_pid_namespace, CLONE_NEWPID) < 0 || (job.pid = fork()) < 0)
        err(1, "cannot start a command");
    if (job.pid == 0)
        execute_command(command, job.cgroup, job.input[0], out[1], error[1]);
    /* No thread can be started while children are bound for another namespace. */
    if (setns(worker->own_pid_namespace, CLONE_NEWPID) < 0)
        err(1, "cannot return to the agent's PID namespace");
    close(out[1]);
    close(error[1]);
    job.streams[0] = out[0];
    job.streams[1] = error[0];
    return job;
}

static void kill_job(const struct job *job)
{
    char path[PATH_MAX];
    kill(job->pid, SIGKILL); /* it may not have joined its cgroup yet */
    /* cgroup.kill came only with Linux 5.14. A frozen process can start no other, and can still be killed. */
    snprintf(path, sizeof path, "%s/cgroup.freeze", job->cgroup);
    write_text(path, "1");
    char *pids = read_text("%s/cgroup.procs", job->cgroup), *rest = pids;
    for (char *pid; (pid = strsep(&rest, "\n")) && *pid;)
        kill(atoi(pid), SIGKILL);
    free(pids);
}

/* Returns how many bytes it passed on. */
static size_t forward(int port, struct job *job, int stream)
{
    static char chunk[CHUNK_SIZE];
    ssize_t size = read(job->streams[stream], chunk, sizeof chunk);
    if (size > 0) {
        answer(port, stream_types[stream], chunk, size);
        return size;
    }
    close(job->streams[stream]);
    job->streams[stream] = -1;
    return 0;
}

static void forward_kernel_lines(int port, struct kernel_log *log)
{
    char line[1024];
    /* A kernel that never stops talking must not keep the command from ending. */
    for (int count = 0; count < MOST_KERNEL_LINES && read_kernel_line(log, line, sizeof line); count++)
        if (*line)
            answer(port, FRAME_KERNEL_LINE, line, strlen(line));
}

/* Passes output on until the command exits, and returns its exit code. A fault may crash the node before that. */
static int follow(int port, struct job *job, struct kernel_log *kernel_log)
{
    enum { LAUNCHER = STREAM_COUNT, KERNEL, EXIT, WATCHED };
    int process = pidfd_open(job->pid, 0);
    if (process < 0)
        err(1, "cannot watch a command");
    for (bool exited = false; !exited;) {
        struct pollfd watched[WATCHED] = {
            {.fd = job->streams[0], .events = POLLIN},   {.fd = job->streams[1], .events = POLLIN},
            [LAUNCHER] = {.fd = port, .events = POLLIN}, [KERNEL] = {.fd = kernel_log->file, .events = POLLIN},
            [EXIT] = {.fd = process, .events = POLLIN},
        };
        if (poll(watched, WATCHED, -1) < 0)
            continue;
        for (int stream = 0; stream < STREAM_COUNT; stream++)
            if (watched[stream].revents)
                forward(port, job, stream);
        if (watched[KERNEL].revents)
            forward_kernel_lines(port, kernel_log);
        if (watched[LAUNCHER].revents) {
            struct frame frame = {0};
            hear(port, &frame);
            if (frame.type != FRAME_STDIN || !write_all(job->input[1], frame.data, frame.size))
                kill_job(job);
            free(frame.data);
        }
        exited = watched[EXIT].revents;
    }
    close(process);
    int status;
    if (waitpid(job->pid, &status, 0) < 0)
        err(1, "cannot wait for a command");
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void *discard(void *stream)
{
    char chunk[4096];
    while (read((intptr_t)stream, chunk, sizeof chunk) > 0)
        continue;
    close((intptr_t)stream);
    return NULL;
}

/* Passes on what was written before the command exited. Background processes may write for ever. */
static void drain(int port, struct job *job, int stream)
{
    int pending = 0;
    if (job->streams[stream] >= 0)
        ioctl(job->streams[stream], FIONREAD, &pending);
    while (pending > 0 && job->streams[stream] >= 0)
        pending -= forward(port, job, stream);
    if (job->streams[stream] < 0)
        return;

    /* Closing a pipe that they still hold would kill them with SIGPIPE. */
    struct pollfd end = {.fd = job->streams[stream]};
    bool has_writer = poll(&end, 1, 0) == 0;
    pthread_t thread;
    if (has_writer && pthread_create(&thread, NULL, discard, (void *)(intptr_t)end.fd) == 0)
        pthread_detach(thread);
    else
        close(end.fd);
}

static uint64_t oom_kills(void)
{
    return read_number(COMMANDS_CGROUP "/memory.events", "\noom_kill ");
}

/* One worker at a time, since a server and its client may start at the same moment. */
static void prepare_for(const struct command *command)
{
    int lock = open("/init", O_RDONLY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX) < 0)
        err(1, "cannot take the workers' lock");
    adopt_host_name(command->host_name);
    close(lock);
}

static struct outcome run(const struct worker *worker, const struct frame *request, const struct frame *caller)
{
    struct command command;
    if (!parse_command(request, caller->data, &command)) {
        static const char complaint[] = "in-guest: the guest cannot read this request\n";
        answer(worker->port, FRAME_STDERR, complaint, strlen(complaint));
        return (struct outcome){.exit_code = 126};
    }
    command.root = caller->type == FRAME_PEER_CALLER ? PEER : CELL;
    prepare_for(&command);
    uint64_t packets_before = sent_packets(), kills_before = oom_kills();

    struct kernel_log kernel_log = open_kernel_log();
    struct job job = start_job(worker, &command);
    int exit_code = follow(worker->port, &job, &kernel_log);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        drain(worker->port, &job, stream);
    close(job.input[0]);
    close(job.input[1]);
    rmdir(job.cgroup); /* unless it has left processes behind */
    free(command.arguments);
    flush_cell();
    forward_kernel_lines(worker->port, &kernel_log);
    close(kernel_log.file);

    uint64_t packets = sent_packets();
    return (struct outcome){
        .exit_code = exit_code,
        .packets = packets > packets_before ? packets - packets_before : 0,
        .out_of_memory = oom_kills() > kills_before,
    };
}

void serve_port(int port, int pid_namespace)
{
    struct worker worker = {port, open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC), pid_namespace};
    struct frame caller = {0}, request = {0};
    for (;;) {
        /* A FRAME_CANCEL or a FRAME_STDIN can cross the end of the command that it was meant for. */
        do
            hear(port, &caller);
        while (caller.type != FRAME_CALLER && caller.type != FRAME_PEER_CALLER);
        hear(port, &request);
        struct outcome outcome = run(&worker, &request, &caller);
        answer(port, FRAME_END, &outcome, sizeof outcome);
    }
}
