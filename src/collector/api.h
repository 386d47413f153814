// NVIDIA's Debugger API, and the part of it that we call. configure compiles this file to see whether a
// header will do.
#ifndef COLLECTOR_API_H
#define COLLECTOR_API_H

#include <cudadebugger.h>
#include <stddef.h>

// The oldest interface that we speak, that of CUDA 13.0, and the length of its table.
enum { API_MAJOR = 13, API_OLDEST_REVISION = 163, API_OLDEST_SLOTS = 148 };

// A later header gives the plain name to a new call, past the end of that table.
#ifndef READ_REGISTERS
#define READ_REGISTERS readRegisterRange
#endif

// CUDA 13.4 no longer tells which grid launched another.
#if CUDBG_API_VERSION_MINOR < 4
#define PARENT_GRID(info) ((info)->parentGridId)
#else
#define PARENT_GRID(info) 0
#endif

#define API_SLOT(name) (offsetof(struct CUDBGAPI_st, name) / sizeof(void *))
// The only way to a call, so that one past the end of the oldest table does not compile.
#define API_CALL(api, name, ...)                                     \
    ((void)sizeof(char[API_SLOT(name) < API_OLDEST_SLOTS ? 1 : -1]), \
     (api)->name ? (api)->name(__VA_ARGS__) : CUDBG_ERROR_NOT_SUPPORTED)

_Static_assert(CUDBG_API_VERSION_MAJOR == API_MAJOR && CUDBG_API_VERSION_REVISION >= API_OLDEST_REVISION,
               "a header of CUDA 13");
_Static_assert(API_SLOT(READ_REGISTERS) == 98 && API_SLOT(readWarpState) == 143 &&
                   API_SLOT(getGridInfo) == 137 &&
                   API_SLOT(setNotifyNewEventCallback) == API_OLDEST_SLOTS - 1,
               "the names have not moved");

#endif
