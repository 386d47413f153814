#include "host/libdw.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

struct libdw libdw;
static char trouble[256];

static void load(void)
{
    void *library = dlmopen(LM_ID_NEWLM, "libdw.so.1", RTLD_NOW);
#define AND_FIND(name) &&(libdw.name = dlsym(library, #name))
    if (!(library LIBDW_FUNCTIONS(AND_FIND)))
        snprintf(trouble, sizeof trouble, "%s", dlerror());
    else
        libdw.dwfl_frame_reg = dlsym(library, "dwfl_frame_reg");
}

const char *libdw_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return trouble[0] ? trouble : NULL;
}
