// A program on the driver API, with one scenario for each argument. Tests find lines by the comments that end
// them.
#include "driver.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline)) static

// That of the sample from which the tests make their cores.
#define KERNEL "_Z11read_stampsPlPKci"

enum { MIB = 1 << 20, THREADS = 8 };

static handle kernel, other_kernel;
static device_pointer input, output;

static void check(int result)
{
    if (result != 0) {
        printf("error %d\n", result);
        exit(3);
    }
}

APART void make_model(void)
{
    check(cuMemAlloc_v2(&input, (size_t)4 * MIB)); // model
    check(cuMemAlloc_v2(&output, 384));
}

static inline __attribute__((always_inline)) void launch(handle function, device_pointer first)
{
    void *parameters[] = {&first, &output};
    check(cuLaunchKernel(function, 1, 1, 1, 256, 1, 1, 0, 0, parameters, NULL)); // launch
}

APART void train(void)
{
    launch(other_kernel, input);
    launch(kernel, output);
    launch(kernel, input); // train
}

APART void train_elsewhere(void)
{
    launch(kernel, input); // elsewhere
}

APART void train_by_library(void)
{
    int (*launch_ex)(const struct launch_configuration *, handle, void **, void **);
    int (*find)(const char *, void **, int, uint64_t, int *) =
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
    handle library_kernel, function;
    check(find("cuLaunchKernelEx", (void **)&launch_ex, 11060, 2, NULL));
    check(cuLibraryGetKernel(&library_kernel, 1, KERNEL));
    check(cuKernelGetFunction(&function, library_kernel));
    check(launch_ex(&(struct launch_configuration){{1, 1, 1}, {256, 1, 1}}, function,
                    (void *[]){&input, &output}, NULL)); // library
}

static void graph(void)
{
    dumps_note_launch((void *[]){&input, &output});
    check(cuGraphLaunch(9, 0));
}

APART void evict(void)
{
    check(cuMemFree_v2(input)); // evict
}

static void use_heap(void)
{
    static void *buffer;
    input = (uintptr_t)(buffer = malloc(4096));
}

static void use_host_address(void)
{
    static char buffer[4096] __attribute__((aligned(16)));
    check(cuMemHostRegister_v2(buffer, sizeof buffer, 0)); // register
    input = (uintptr_t)buffer;
}

static void every_kind(void)
{
    static char table[100] = "registered bytes";
    device_pointer address;
    char *pinned, *managed;
    check(cuMemHostAlloc((void **)&pinned, 8192, 0));
    check(cuMemAllocManaged((device_pointer *)&managed, 12288, 1));
    memcpy(pinned + 16, "pinned", sizeof "pinned");
    memcpy(managed + 16, "managed", sizeof "managed");
    check(cuMemHostRegister_v2(table, sizeof table, 0));
    check(cuMemAllocPitch_v2(&address, &(size_t){0}, 100, 10, 4));
    check(cuMemAllocAsync(&address, 700, 5));
    check(cuMemFreeAsync(address, 5));
    check(cuMemMap(0x7e5000000000, (size_t)2 * MIB, 0, 1, 0));
    check(cuMemMap(0x7e5000200000, (size_t)2 * MIB, 0, 2, 0));
    check(cuMemUnmap(0x7e5000000000, (size_t)4 * MIB));
    check(cuMemcpyHtoD_v2(input, table, 64));
    check(cuMemAlloc_v2(&address, SIZE_MAX) == 0);
}

static void *churn(void *unused)
{
    device_pointer address;
    for (int i = 0; i < 5000; i++) {
        check(cuMemAlloc_v2(&address, 1000 + i));
        if (i % 50)
            check(cuMemFree_v2(address));
    }
    return NULL;
}

static void fork_child(void)
{
    device_pointer address;
    int status;
    if (fork() == 0)
        _exit(cuMemAlloc_v2(&address, 999));
    check(wait(&status) < 0 || status);
}

static void threads(void)
{
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, churn, NULL);
    for (int i = 0; i < 10; i++)
        fork_child();
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

static _Atomic pid_t allocator;

static void *allocate_once(void *unused)
{
    device_pointer address;
    allocator = (pid_t)syscall(SYS_gettid);
    check(cuMemAlloc_v2(&address, 777));
    return unused;
}

static int is_asleep(pid_t thread)
{
    char path[64], status[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "re");
    check(!file || !fgets(status, sizeof status, file) || fclose(file));
    return strstr(status, ") S ") != NULL;
}

// This holds the loader's lock, so the other thread stays where it takes its stack.
static int fork_under_lock(struct dl_phdr_info *module, size_t size, void *thread)
{
    (void)module, (void)size;
    pthread_create(thread, NULL, allocate_once, NULL);
    while (!allocator || !is_asleep(allocator))
        usleep(1000);
    fork_child();
    return 1;
}

static void fork_while_unwinding(void)
{
    pthread_t thread;
    dl_iterate_phdr(fork_under_lock, &thread);
    pthread_join(thread, NULL);
}

static void flood(void)
{
    device_pointer address;
    for (int i = 0; i < 70000; i++)
        check(cuMemAlloc_v2(&address, 16));
}

static void map_host_page(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the engine knows this address
    char *page = mmap((void *)HOST_RESIDENT_ALIAS, 4096, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    memcpy(page, "resident", sizeof "resident");
    check(cuMemMap(HOST_RESIDENT, 4096, 0, 1, 0));
}

// "ADDRESS:SIZE"
static void map_range(char *word)
{
    device_pointer address = strtoull(word, &word, 0);
    if (*word == ':')
        check(cuMemMap(address, strtoull(word + 1, NULL, 0), 0, 1, 0));
}

static void reset(void)
{
    check(cuDevicePrimaryCtxReset_v2(0));
}

static void *load_data(void *unused)
{
    for (;;)
        pause(); // loader
}

static void start_loader(void)
{
    pthread_create(&(pthread_t){0}, NULL, load_data, NULL);
    usleep(50000);
}

// A launch that is known to have finished.
static void warm_up(void)
{
    setenv("STAND_IN_KERNEL", "", 1);
    train_elsewhere();
    check(cuCtxSynchronize());
    setenv("STAND_IN_KERNEL", "fault", 1);
}

int main(int count, char **words);

static pthread_t main_thread;
static int word_count;

static void *succeed_main(void *words)
{
    pthread_join(main_thread, NULL);
    exit(main(word_count, words));
}

int main(int count, char **words)
{
    if (count > 1 && strcmp(words[1], "without-main-thread") == 0) {
        main_thread = pthread_self();
        word_count = count - 1;
        pthread_create(&(pthread_t){0}, NULL, succeed_main, words + 1);
        pthread_exit(NULL);
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } steps[] = {{"train", train},
                 {"elsewhere", train_elsewhere},
                 {"library", train_by_library},
                 {"graph", graph},
                 {"evict", evict},
                 {"heap", use_heap},
                 {"host-address", use_host_address},
                 {"kinds", every_kind},
                 {"threads", threads},
                 {"fork-while-unwinding", fork_while_unwinding},
                 {"flood", flood},
                 {"reset", reset},
                 {"host-page", map_host_page},
                 {"loader", start_loader},
                 {"warm-up", warm_up}};
    handle context, module;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoadData(&module, ""));
    check(cuModuleGetFunction(&kernel, module, KERNEL));
    check(cuModuleGetFunction(&other_kernel, module, "other"));
    make_model(); // main
    for (int i = 1; i < count; i++)
        map_range(words[i]);
    for (int i = 1; i < count; i++)
        for (size_t j = 0; j < sizeof steps / sizeof *steps; j++)
            if (strcmp(words[i], steps[j].name) == 0)
                steps[j].run();
    printf("launched %d\n", getpid());
    fflush(stdout);
    check(cuCtxSynchronize()); // wait
    return 0;
}
