// A program may test for a driver by a weak reference to one of its functions. The loader binds that to our
// export of the name, so where there is no driver it is made null again.
#include "recorder/processor.h"
#include "recorder/recorder.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

struct object {
    word code; // any address in it; 0 for the program
    word bias, read_only_start, read_only_end;
    const ElfW(Dyn) * dynamic;
};

static int find_object(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct object *wanted = context, object = {wanted->code, module->dlpi_addr};
    bool is_wanted = !wanted->code;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        word start = object.bias + part->p_vaddr;
        is_wanted |= part->p_type == PT_LOAD && object.code - start < part->p_memsz;
        if (part->p_type == PT_DYNAMIC)
            object.dynamic = word_pointer(start);
        if (part->p_type == PT_GNU_RELRO) {
            object.read_only_start = start;
            object.read_only_end = start + part->p_memsz;
        }
    }
    if (is_wanted)
        *wanted = object;
    return is_wanted;
}

static word dynamic_value(const struct object *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// The loader adds the bias to these in place, unless they are read-only.
static const void *dynamic_table(const struct object *object, ElfW(Sxword) tag)
{
    word address = dynamic_value(object, tag);
    return word_pointer(address && address < object->bias ? address + object->bias : address);
}

// The loader protects only the pages that end within the range.
static void clear(const struct object *object, word place)
{
    word page_size = (word)getpagesize(), page = place / page_size * page_size;
    bool is_protected =
        page + page_size > object->read_only_start && page + page_size <= object->read_only_end;
    if (mprotect(word_pointer(page), page_size, PROT_READ | PROT_WRITE) == 0)
        *(word *)word_pointer(place) = 0;
    if (is_protected)
        mprotect(word_pointer(page), page_size, PROT_READ);
}

static void restore_weak_references(word code)
{
    int saved_errno = errno;
    struct object object = {code};
    dl_iterate_phdr(find_object, &object);
    const ElfW(Rela) *relocations = dynamic_table(&object, DT_RELA);
    const ElfW(Sym) *symbols = dynamic_table(&object, DT_SYMTAB);
    const char *names = dynamic_table(&object, DT_STRTAB);
    size_t count = relocations ? dynamic_value(&object, DT_RELASZ) / sizeof *relocations : 0;
    for (size_t i = dynamic_value(&object, DT_RELACOUNT); i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        word type = ELF64_R_TYPE(relocations[i].r_info), place = object.bias + relocations[i].r_offset;
        if ((type == RELOCATES_TABLE_ENTRY || type == RELOCATES_POINTER) &&
            is_own_code(*(void **)word_pointer(place)) && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            call_by_symbol(names + symbol->st_name).call && !driver_symbol(names + symbol->st_name))
            clear(&object, place);
    }
    errno = saved_errno;
}

// Each program and library calls this hook for profilers once it is relocated, and before its constructors.
// NOLINTBEGIN(bugprone-reserved-identifier)
EXPORTED void __gmon_start__(void);
void __gmon_start__(void)
{
    restore_weak_references((word)__builtin_return_address(0));
}
// NOLINTEND(bugprone-reserved-identifier)

// A program that is built for profiling has that hook itself.
__attribute__((constructor)) static void restore_in_program(void)
{
    restore_weak_references(0);
}
