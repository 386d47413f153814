// The dlsym hook. cudart, static or shared, finds the driver with dlopen and dlsym, which no preloaded symbol
// would catch.
#include "recorder/processor.h"
#include "recorder/recorder.h"

#include <dlfcn.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker names them
extern const char __ehdr_start[] __attribute__((visibility("hidden"))),
    __etext[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

bool is_own_code(const void *address)
{
    return (word)address - (word)__ehdr_start < (word)__etext - (word)__ehdr_start;
}

symbol_finder *libc_dlsym(void)
{
    static symbol_finder *found;
    if (!LOAD(&found))
        STORE(&found, (symbol_finder *)dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC));
    return LOAD(&found);
}

// What the program would call without us: libc's, or the hook of a library that was preloaded after this one.
static symbol_finder *next_dlsym(void)
{
    static symbol_finder *found;
    if (!LOAD(&found))
        STORE(&found, (symbol_finder *)libc_dlsym()(RTLD_NEXT, "dlsym"));
    return LOAD(&found);
}

void *driver_symbol(const char *name)
{
    void *symbol = libc_dlsym()(RTLD_NEXT, name);
    if (symbol)
        return symbol;
    // A Python extension brings the driver in privately. The handle is kept, so that the result stays valid.
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    symbol = driver ? libc_dlsym()(driver, name) : NULL;
    dlerror();
    return symbol;
}

// Our own exports must not make a program believe that it has a driver.
static void *find_nothing(void *handle, const char *name)
{
    (void)handle;
    void *volatile nothing = next_dlsym()(RTLD_NEXT, name); // no tail call: "next" is to mean after us
    return nothing;
}

static void *find_and_hook(void *handle, const char *name)
{
    void *symbol = next_dlsym()(handle, name);
    if (is_own_code(symbol))
        return driver_symbol(name) ? symbol : find_nothing(handle, name);
    return symbol ? hook_for(call_by_symbol(name), symbol) : NULL;
}

// Sanitizers call dlsym before their own strcmp works, hence the first two letters by hand.
__attribute__((used)) static symbol_finder *choose_dlsym(void *handle, const char *name)
{
    if (!name || name[0] != 'c' || name[1] != 'u' || !call_by_symbol(name).call)
        return next_dlsym();
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT)
        return find_and_hook;
    return driver_symbol(name) ? next_dlsym() : find_nothing;
}

// The real dlsym takes its caller from the return address, so it has to be reached by a jump.
__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym:\n"
        "    .cfi_startproc\n" JUMP_TO_CHOICE_OF(choose_dlsym) "    .cfi_endproc\n"
                                                               ".size dlsym, . - dlsym\n"
                                                               ".popsection\n");
