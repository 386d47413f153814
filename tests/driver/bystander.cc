// Things that a preloaded library can break. Built twice: as a library with -DLIBRARY, and as a program.
#include "driver.h"

#include <cerrno>
#include <cstdio>
#include <dlfcn.h>
#include <pthread.h>
#include <stdexcept>

#ifdef LIBRARY
// The next rand is libc's only if dlsym sees that this library is the caller.
extern "C" int rand()
{
    auto next = reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "rand"));
    return next == rand ? -1 : next() >= 0;
}

struct Witness {
    ~Witness()
    {
        std::puts("unwound");
    }
};

static void allocate()
{
    device_pointer address;
    errno = EDOM;
    int result = cuMemAlloc_v2(&address, 16);
    std::printf("result %d, errno kept %d\n", result, errno == EDOM);
}

extern "C" void *leave_thread(void *)
{
    Witness witness;
    allocate();
    pthread_exit(nullptr);
}

extern "C" void throw_after_a_call()
{
    Witness witness;
    allocate();
    throw std::runtime_error("caught");
}
#else
extern "C" void *leave_thread(void *);
extern "C" void throw_after_a_call();
extern "C" int rand();

int main()
{
    try {
        throw_after_a_call();
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
    pthread_t thread;
    pthread_create(&thread, nullptr, leave_thread, nullptr);
    pthread_join(thread, nullptr);
    std::printf("next %d\n", rand());
    std::printf("missing %d, ", dlsym(RTLD_DEFAULT, "cuMemcpyPeer") == nullptr);
    std::printf("with an error %d\n", dlerror() != nullptr);
}
#endif
