// The walk through compressed files, archives and their links.
#include "fuzz.h"

#include "core/container.h"
#include "store/unwrap.h"

#include <sys/mman.h>
#include <unistd.h>

static failure *read_whole(void *context, struct entry *entry, bool *is_done)
{
    (void)context, (void)is_done;
    uint8_t piece[999];
    while (entry_read(entry, piece, sizeof piece))
        ;
    return NULL;
}

void fuzz_wrappings(struct span input, const char *detail)
{
    (void)detail;
    static struct damage damage;
    damage.count = 0;
    int descriptor = memfd_create("wrapped", MFD_CLOEXEC);
    if (write(descriptor, input.bytes, input.size) != (ssize_t)input.size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    failure_free(unwrap_one(path, &(struct unwrapping){is_gpu_core, .limit = 1 << 20, .damage = &damage},
                            read_whole, NULL));
    close(descriptor);
}
