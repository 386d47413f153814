// What the recorder and a collector say to each other before the first cuInit, over a Unix socket:
//   collector: an offer      recorder: one byte, once it has set the driver's variables
//   collector: the capabilities that the driver supports, as a uint32_t, once it is attached
// If the collector says no more, the recorder takes the variables back and the program goes on without it.
#ifndef FORMAT_HANDSHAKE_H
#define FORMAT_HANDSHAKE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// The socket's abstract name.
#define COLLECTOR_VARIABLE "CUDBG_CORE_COLLECTOR"

enum { HANDSHAKE_SECONDS = 30 };

struct offer {
    uint32_t pid, revision, capabilities;
    char pipe[PATH_MAX]; // for the process to hold, so that `trigger` finds it
};

// Gives the address's length.
static inline socklen_t collector_address(const char *name, struct sockaddr_un *address)
{
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    *address = (struct sockaddr_un){AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

// Who is at the other end, since anyone can reach an abstract socket. The pid is 0 when that is not known.
static inline struct ucred peer_of(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    struct timeval patience = {HANDSHAKE_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer : (struct ucred){0};
}

static inline bool trusted_peer(int connection)
{
    struct ucred peer = peer_of(connection);
    return peer.pid && (peer.uid == geteuid() || peer.uid == 0);
}

#endif
