#include "host/processor.h"

#include <elf.h>

static const struct host_processor processors[] = {
    {EM_X86_64, UINT64_MAX, 17, 16, {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16}},
    {EM_AARCH64, UINT64_MAX >> 16, 32, 32, {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                            16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}},
};

const struct host_processor *host_processor_find(uint16_t machine)
{
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        if (processors[i].machine == machine)
            return &processors[i];
    return NULL;
}

static uint64_t word_at(struct span saved, size_t place)
{
    struct cursor cursor = cursor_at(saved, place * sizeof(uint64_t));
    return cursor_u64(&cursor);
}

struct host_registers host_registers_from(const struct host_processor *processor, struct span saved)
{
    struct host_registers registers = {word_at(saved, processor->pc_place)};
    for (size_t i = 0; i < processor->register_count; i++)
        registers.general[i] = word_at(saved, processor->places[i]) & processor->address_mask;
    return registers;
}
