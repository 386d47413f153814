// The targets that are a file of separate symbols, or a name in one.
#include "fuzz.h"

#include "analysis/code/lookup.h"
#include "cubin/file_ids.h"
#include "eval/catalog.h"

#include <sys/mman.h>
#include <unistd.h>

void fuzz_fatbin(struct span input, const char *detail)
{
    (void)detail;
    static struct damage damage;
    static struct program program;
    damage.count = 0;
    program = (struct program){0};
    int descriptor = memfd_create("fatbin", MFD_CLOEXEC);
    if (write(descriptor, input.bytes, input.size) != (ssize_t)input.size)
        abort();
    const char *path = arena_printf(&program.arena, "/proc/self/fd/%d", descriptor);
    struct catalog *library = NULL;
    if (!damage_absorb(&damage, catalog_open(path, (struct unwrapping){.limit = 16 << 20, .damage = &damage},
                                             &library))) {
        const struct place *place;
        program_from_library(&program, library);
        failure_free(lookup_place(&program, NULL, (struct where){"lookup", INSTRUCTION_SIZE}, &place));
    }
    program_free(&program);
    close(descriptor);
}

void fuzz_file_ids(struct span input, const char *detail)
{
    (void)detail;
    char *name = strndup((const char *)input.bytes, input.size);
    struct text text = {0};
    add_without_file_ids(&text, name, true);
    text_free(&text);
    free(name);
}
