/* Reads what the kernel says while a command runs. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "agent.h"

struct kernel_log open_kernel_log(void)
{
    int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (log < 0 || lseek(log, 0, SEEK_END) < 0)
        err(1, "cannot open the kernel log");
    return (struct kernel_log){.file = log};
}

/* As KernelLogs.java knows them. */
static bool begins_report(const char *text)
{
    return !strncmp(text, "WARNING", 7) || !strncmp(text, "BUG", 3) || !strncmp(text, "UBSAN", 5);
}

bool read_kernel_line(struct kernel_log *log, char *line, size_t size)
{
    char record[8192];
    ssize_t length = read(log->file, record, sizeof record - 1);
    if (length < 0 && errno == EPIPE) {
        snprintf(line, size, "%s",
                 log->overrun ? "" : "rdmatrix: the kernel overwrote some lines before they were read");
        log->overrun = true;
        return true;
    }
    if (length <= 0)
        return false;
    record[length] = '\0';

    /* A record is "PRIORITY,NUMBER,MICROSECONDS,FLAGS;TEXT", and then lines for programs. */
    unsigned long long time = 0;
    sscanf(record, "%*u,%*u,%llu", &time);
    const char *text = strchr(record, ';') ? strchr(record, ';') + 1 : record;
    *line = '\0';
    if (log->lines < MOST_KERNEL_LINES || (log->lines < 2 * MOST_KERNEL_LINES && begins_report(text))) {
        snprintf(line, size, "[%5llu.%06llu] %.*s", time / 1000000, time % 1000000, (int)strcspn(text, "\n"), text);
        log->lines++;
    } else if (!log->shortened) {
        snprintf(line, size, "rdmatrix: after %d lines, only the first line of each report is kept", MOST_KERNEL_LINES);
        log->shortened = true;
    }
    return true;
}
