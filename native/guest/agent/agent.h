/*
 * A failure of the agent's own ends it through err(), and the end of PID 1 is a kernel panic: the
 * text reaches the console, and no step is blamed.
 */
#ifndef AGENT_H
#define AGENT_H

#include <err.h>
#include <netinet/in.h>

#include "../machine.h"

#define CELL "/cell"
/* The files of the peer, where there is one. The core handler knows both names. */
#define PEER "/peer"
#define COMMANDS_CGROUP "/sys/fs/cgroup/commands"
/* A format that takes the device's name. */
#define RDMA_PORT_FOLDER "/sys/class/infiniband/%s/ports/1"
/* The file server's folders, without the guest's own mounts on top. */
#define EXPORTS "/exports"
#define CELL_FILES EXPORTS "/" CELL_EXPORT
/* Holds this guest's number, and how many there are. */
#define NODE_FILE "/node"

/* files.c */
/* Returns a file's text for the caller to free, or NULL if it is empty or cannot be read. */
__attribute__((format(printf, 1, 2))) char *read_text(const char *path_format, ...);
__attribute__((format(printf, 2, 3))) void write_text(const char *path, const char *format, ...);
/* For a setting that a kernel may be built without. */
void write_if_present(const char *path, const char *text);
/* Returns the number that follows label in a file. */
uint64_t read_number(const char *path, const char *label);
void mount_at(const char *target, const char *source, const char *type, unsigned long flags, const char *options);

/* system.c */
void set_up_system(void);
/* The kernel calls the agent's program when it wants a module. */
_Noreturn void run_modprobe(char **arguments);
int open_port(int port);
void add_entropy(const struct start *start);

/* network.c */
bool is_siw(void);
const char *rdma_device(void);
/* Both return the index of the GID that tests should use, once the port is active. */
int set_up_rdma(void);
int renumber_node(int node);
void add_neighbours(int node, int nodes);
void follow_link(const struct heartbeat *wanted);

/* device-attributes.c */
void describe_device(char *text, size_t room);

/* packets.c */
void start_counting_packets(void);
/* Gives 0 for one that cannot be read: siw has none, and a root step may have removed the device. */
uint64_t read_counter(const char *name);
uint64_t sent_packets(void);

/* file-relay.c */
void mount_file_server(const char *target, int port);

/* cell.c */
/* Returns a descriptor for the PID namespace in which commands run. */
int prepare_cell(void);
void mount_cell(const struct start *start, int files_port);
void flush_cell(void);

/* host-name.c */
void adopt_host_name(const char *name);
/* Returns the guest's hosts file, for the caller to free. Cuts up the text of the cell's. */
char *compose_hosts(char *of_cell, const char *name, int node, int nodes);

/* kernel-log.c */
enum { MOST_KERNEL_LINES = 4000 };

struct kernel_log {
    int file, lines;
    bool overrun, shortened;
};

/* It gives only what the kernel says from now on. */
struct kernel_log open_kernel_log(void);
/* False if there is none yet. A line that is to be left out comes back empty. */
bool read_kernel_line(struct kernel_log *log, char *line, size_t size);

/* identity.c */
/* Takes on the user, groups, capabilities and umask in the text of a /proc/PID/status. */
void assume_identity(const char *status);

/* command.c */
struct command {
    const struct run_request *request;
    const char *caller, *root, *host_name, *folder;
    char **arguments, **variables; /* one allocation, which starts at arguments */
};
bool parse_command(const struct frame *request, const char *caller, struct command *command);
_Noreturn void execute_command(const struct command *command, const char *cgroup, int in, int out, int error);

/* worker.c */
_Noreturn void serve_port(int port, int pid_namespace);

#endif
