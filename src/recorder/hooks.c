// The ways into the recorder: the driver's exported names, and hooks for the pointers that look-ups give out.
#include "recorder/recorder.h"

// One name can have several real functions for each kind of default stream: by how it was looked up, and by
// which other libraries hook it.
enum { HOOKS_PER_KIND = 3, HOOKS_PER_CALL = 2 * HOOKS_PER_KIND };

static void *real_functions[CALL_COUNT][HOOKS_PER_CALL];

#define HOOK(id, slot)                                                                                \
    static int hook_##id##_##slot(WORD_PARAMETERS)                                                    \
    {                                                                                                 \
        return observe((struct variant){&calls[id], (slot) >= HOOKS_PER_KIND},                        \
                       (driver_function *)LOAD(&real_functions[id][slot]), (word[]){WORD_ARGUMENTS}); \
    }
#define HOOKS_OF(id) HOOK(id, 0) HOOK(id, 1) HOOK(id, 2) HOOK(id, 3) HOOK(id, 4) HOOK(id, 5)
#define DEFINE_HOOKS(name, version, ...) HOOKS_OF(CALL_##name##version)
HOOKED_CALLS(DEFINE_HOOKS)

#define LIST_OF(id) \
    {hook_##id##_0, hook_##id##_1, hook_##id##_2, hook_##id##_3, hook_##id##_4, hook_##id##_5},
#define LIST_HOOKS(name, version, ...) LIST_OF(CALL_##name##version)
static driver_function *const hooks[CALL_COUNT][HOOKS_PER_CALL] = {HOOKED_CALLS(LIST_HOOKS)};

void *hook_for(struct variant variant, void *real)
{
    const struct call *call = variant.call;
    int first = variant.is_per_thread ? HOOKS_PER_KIND : 0;
    for (int slot = first; call && real && !is_own_code(real) && slot < first + HOOKS_PER_KIND; slot++) {
        void *held = NULL;
        if (__atomic_compare_exchange_n(&real_functions[call - calls][slot], &held, real, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
            held == real)
            return (void *)hooks[call - calls][slot];
    }
    return real;
}

static int enter_export(struct variant variant, const char *symbol, void **real, const word *arguments)
{
    if (!LOAD(real))
        STORE(real, driver_symbol(symbol));
    return LOAD(real) ? observe(variant, (driver_function *)LOAD(real), arguments) : DRIVER_NOT_FOUND;
}

#define EXPORT(id, symbol, is_per_thread)                                                \
    EXPORTED driver_function symbol;                                                     \
    int symbol(WORD_PARAMETERS)                                                          \
    {                                                                                    \
        static void *real;                                                               \
        return enter_export((struct variant){&calls[id], is_per_thread}, #symbol, &real, \
                            (word[]){WORD_ARGUMENTS});                                   \
    }
#define EXPORT_none(id, symbol) EXPORT(id, symbol, false)
#define EXPORT_ptds(id, symbol) EXPORT(id, symbol, false) EXPORT(id, symbol##_ptds, true)
#define EXPORT_ptsz(id, symbol) EXPORT(id, symbol, false) EXPORT(id, symbol##_ptsz, true)
#define DEFINE_EXPORTS(name, version, per_thread, ...) EXPORT##per_thread(CALL_##name##version, name##version)
HOOKED_CALLS(DEFINE_EXPORTS)
