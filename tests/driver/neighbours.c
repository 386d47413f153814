// Code that shares a process with the recorder.
//   -DHOOK     a preloaded library that hooks dlsym, as those that ration a GPU's memory do
//   -DLIBRARY  a library that tests for a driver by a weak reference
//   else       a program that does so too, and then opens its arguments and allocates through them
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef int allocator(unsigned long *address, size_t size);

#ifdef HOOK
static allocator *allocate;

static int allocate_twice_as_much(unsigned long *address, size_t size)
{
    return allocate(address, 2 * size) + 42;
}

void *dlsym(void *handle, const char *name)
{
    void *(*find)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    find = find ? find : dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17"); // on aarch64
    if (strcmp(name, "only_in_the_hook") == 0)
        return &allocate;
    if (strcmp(name, "cuMemAlloc_v2") != 0)
        return find(handle, name);
    allocate = (allocator *)find(handle, name);
    return allocate ? (void *)allocate_twice_as_much : NULL;
}
#else
__attribute__((weak)) int cuInit(unsigned flags);

__attribute__((constructor)) static void look_for_driver(void)
{
    printf("driver %d\n", cuInit != NULL);
}

#ifndef LIBRARY
int main(int count, char **words)
{
    printf("hook %d\n", dlsym(RTLD_DEFAULT, "only_in_the_hook") != NULL);
    for (int i = 1; i < count; i++) {
        allocator *allocate = (allocator *)dlsym(dlopen(words[i], RTLD_NOW), "cuMemAlloc_v2");
        printf("result %d\n", allocate ? allocate(&(unsigned long){0}, 16) : -1);
    }
    return 0;
}
#endif
#endif
