// The program's half of the Debugger API's launch handshake. A debugger would write these variables by
// ptrace.
#include "handshake.h"

#include "recorder/recorder.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include <errno.h>

static bool set_variable(const char *name, uint32_t value)
{
    uint32_t *variable = driver_symbol(name);
    if (variable)
        STORE(variable, value);
    return variable != NULL;
}

static bool receive(int connection, void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(connection, message, size, 0)) == (ssize_t)size;
}

static void shake_hands(int connection)
{
    static struct offer offer;
    if (!receive(connection, &offer, sizeof offer))
        return;
    prctl(PR_SET_PTRACER, (unsigned long)offer.pid);
    if (set_variable("cudbgApiClientPid", offer.pid) &&
        set_variable("cudbgApiClientRevision", offer.revision) && set_variable("cudbgSessionId", 0) &&
        set_variable("cudbgDebuggerCapabilities", offer.capabilities) && set_variable("cudbgIpcFlag", 1) &&
        send(connection, "", 1, MSG_NOSIGNAL) == 1 &&
        receive(connection, &offer.capabilities, sizeof offer.capabilities)) {
        set_variable("cudbgDebuggerCapabilities", offer.capabilities);
        offer.pipe[sizeof offer.pipe - 1] = 0;
        open(offer.pipe, O_PATH | O_CLOEXEC);
        return;
    }
    set_variable("cudbgIpcFlag", 0);
    set_variable("cudbgDebuggerCapabilities", 0);
    set_variable("cudbgApiClientPid", 0);
    prctl(PR_SET_PTRACER, 0);
}

static void find_collector(void)
{
    const char *name = getenv(COLLECTOR_VARIABLE);
    int connection = name ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0) : -1;
    if (connection < 0)
        return;
    struct sockaddr_un address;
    socklen_t length = collector_address(name, &address);
    if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address, length)) == 0 &&
        trusted_peer(connection))
        shake_hands(connection);
    close(connection);
}

void meet_collector(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_collector);
}
