// The private tables that cudart asks the driver for, as far as cudart 10.2 needs them. cudart 13 also asks
// for proof that the driver is NVIDIA's, which the stand-in does not give, so it stops after cuInit.
#include "driver.h"

enum { SLOTS = 64, NOT_FOUND = 500, NO_VALUE = 400 };

static void *stored;

static int load_module(handle *module, const void *image)
{
    return cuModuleLoadData(module, image);
}

static int get_buffer(void **buffer, size_t *size)
{
    static uint64_t words[1024];
    *buffer = words;
    *size = sizeof words / sizeof *words;
    return 0;
}

static int store(handle context, void *key, void *value)
{
    stored = value;
    return 0;
}

static int fetch(void **value, handle context, void *key)
{
    *value = stored;
    return stored ? 0 : NO_VALUE;
}

int cuGetExportTable(const void **table, const unsigned char *id)
{
    static uintptr_t tables[256][SLOTS];
    uintptr_t *slots = tables[id[0]];
    slots[0] = sizeof tables[0];
    for (int i = 1; i < SLOTS; i++)
        slots[i] = (uintptr_t)stand_in_nothing;
    *table = slots;
    if (id[0] == 0x6b) {
        slots[2] = (uintptr_t)cuDevicePrimaryCtxRetain;
        slots[6] = (uintptr_t)load_module;
    } else if (id[0] == 0xa0) {
        slots[2] = slots[6] = (uintptr_t)get_buffer;
    } else if (id[0] == 0xc6) {
        slots[0] = (uintptr_t)store;
        slots[2] = (uintptr_t)fetch;
    } else if (id[0] != 0x42) {
        return NOT_FOUND;
    }
    return 0;
}
