/*
 * What in-guest (in the cell), the launcher (beside QEMU) and the agent (in the guest) say to each other.
 * All three run on one architecture, so structures travel as they lie in memory.
 */
#ifndef GUEST_PROTOCOL_H
#define GUEST_PROTOCOL_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* The cell's /dev is always writable, is no part of any image, and is hidden from the guest. */
#define GUEST_SOCKET "/dev/rdmatrix-guest%d"
#define WIRE_SOCKET "/dev/rdmatrix-wire"
#define NODE_NAME "node%d"

/* A guest's second interface, which no fault touches. It carries ssh and rdmatrix-fault; remote-shell knows its name.
 */
#define CONTROL_INTERFACE "rdmatrix0"
/* There, the launcher takes a fault as a UDP datagram. It answers with nothing, or with why it refuses. */
#define LAUNCHER_ADDRESS "192.0.2.254"

enum {
    MAX_FRAME_SIZE = 8 << 20, /* more than execve accepts */
    SILENCE_SECONDS = 30,     /* a guest that says nothing for this long has hung */
    LIMIT_COUNT = 16,
    MOST_NODES = 16,
};

enum frame_type {
    FRAME_RUN = 1,     /* from in-guest: struct run_request; from wire-control: a command, as text */
    FRAME_KERNEL_LINE, /* to in-guest: a line that the kernel logged while the command ran */
    FRAME_STDOUT,      /* to in-guest: bytes */
    FRAME_STDERR,      /* to in-guest: bytes */
    FRAME_END,         /* to in-guest: struct outcome; the last answer to every request */
    FRAME_LOST,        /* to in-guest: why no FRAME_END will come, as text */
    FRAME_ALIVE,       /* agent to launcher, and launcher to in-guest: empty */
    FRAME_CALLER,      /* launcher to agent, before a request: the caller's /proc/PID/status */
    FRAME_CANCEL,      /* launcher to agent: the caller has gone */
    FRAME_START,       /* launcher to agent: struct start */
    FRAME_READY,       /* agent to launcher: the kernel and the device, as text */
    FRAME_HEARTBEAT,   /* launcher to agent: struct heartbeat; answered with FRAME_COUNTERS or FRAME_ALIVE */
    FRAME_STDIN,       /* from in-guest: bytes. Nothing waits for the command, so at most a pipeful may be unread */
    FRAME_COUNTERS,    /* agent to launcher: a uint64_t for each of DEVICE_COUNTERS */
    FRAME_POWERED_OFF, /* to in-guest, in place of FRAME_END, after a fault has crashed the guest: struct outcome */
    FRAME_PEER_CALLER, /* as FRAME_CALLER, for a caller in the peer's container */
};

struct run_request {
    struct {
        uint64_t soft, hard;
    } limits[LIMIT_COUNT];
    uint32_t argument_count, variable_count;
    uint64_t takes_input; /* so wide that no padding comes before the strings */
    char strings[];       /* host name, working folder, arguments, environment; each ends in a NUL */
};

struct outcome {
    uint64_t packets;
    /* The launcher fills these in: the packets that crossed the switch, and the guest's wait for the host. */
    uint64_t packets_to_peers, processor_wait_ms;
    uint32_t exit_code, out_of_memory;
};

struct frame {
    uint32_t type, size;
    char *data; /* followed by a NUL that size does not count */
};

static inline bool write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* An early end of the stream sets errno to ECONNRESET. */
static inline bool read_all(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(fd, (char *)data + done, size - done);
        if (count == 0)
            errno = ECONNRESET;
        if (count <= 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static inline bool send_frame(int fd, uint32_t type, const void *data, size_t size)
{
    uint32_t header[2] = {type, (uint32_t)size};
    return write_all(fd, header, sizeof header) && write_all(fd, data, size);
}

/* The frame starts zeroed and can be used again and again. Its owner frees data at the end. */
static inline bool receive_frame(int fd, struct frame *frame)
{
    uint32_t header[2];
    if (!read_all(fd, header, sizeof header))
        return false;
    if (header[1] > MAX_FRAME_SIZE) {
        errno = EMSGSIZE;
        return false;
    }
    char *data = realloc(frame->data, header[1] + 1);
    if (!data)
        return false;
    *frame = (struct frame){header[0], header[1], data};
    data[frame->size] = '\0';
    return read_all(fd, data, frame->size);
}

#endif
