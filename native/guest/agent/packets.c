/* Counts the packets that the RDMA device sends. siw has no counter, so its are picked from the node's TCP. */
#include <arpa/inet.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "../common/iwarp.h"
#include "agent.h"

enum { TAP_BYTES = 64 << 20, TAP_PAUSE_US = 20000 };

/* Shared with the workers, and NULL for rxe. */
static struct {
    pthread_mutex_t lock;
    int socket;
    uint64_t count;
    struct iwarp_connections connections;
} *tap;

uint64_t read_counter(const char *name)
{
    char *text = read_text(RDMA_PORT_FOLDER "/hw_counters/%s", rdma_device(), name);
    uint64_t count = text ? strtoull(text, NULL, 10) : 0;
    free(text);
    return count;
}

uint64_t sent_packets(void)
{
    if (!tap)
        return read_counter("sent_pkts");
    pthread_mutex_lock(&tap->lock);
    uint8_t head[IWARP_HEAD_SIZE];
    for (ssize_t size; (size = recv(tap->socket, head, sizeof head, MSG_DONTWAIT)) >= 0;)
        tap->count += is_iwarp(&tap->connections, head, size);
    uint64_t count = tap->count;
    pthread_mutex_unlock(&tap->lock);
    return count;
}

static void open_tap(void)
{
    struct sock_filter outgoing[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_PKTTYPE),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PACKET_OUTGOING, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, IWARP_HEAD_SIZE),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    struct sock_fprog filter = {sizeof outgoing / sizeof *outgoing, outgoing};
    pthread_mutexattr_t shared;
    tap = mmap(NULL, sizeof *tap, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tap == MAP_FAILED || (tap->socket = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, htons(ETH_P_ALL))) < 0 ||
        setsockopt(tap->socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) < 0 ||
        setsockopt(tap->socket, SOL_SOCKET, SO_RCVBUFFORCE, &(int){TAP_BYTES}, sizeof(int)) < 0)
        err(1, "cannot watch the node's packets");
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&tap->lock, &shared);
}

void start_counting_packets(void)
{
    if (!is_siw())
        return;
    open_tap();
    pid_t reader = fork();
    if (reader < 0)
        err(1, "cannot start the reader of packets");
    /* The pause spares the guest a wake-up for each packet. */
    for (; reader == 0; usleep(TAP_PAUSE_US)) {
        poll(&(struct pollfd){.fd = tap->socket, .events = POLLIN}, 1, -1);
        sent_packets();
    }
}
