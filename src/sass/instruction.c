#include "sass/instruction.h"

struct slot_set instruction_writes(const struct instruction *instruction)
{
    struct slot_set set = {0};
    for (unsigned i = 0; i < instruction->destination_count; i++)
        slots_add(&set, instruction->destinations[i].slot, instruction->destinations[i].count);
    return set;
}

struct slot_set address_slots(const struct memory_operand *operand)
{
    struct slot_set set = {0};
    slots_add(&set, operand->base, operand->base_is_pair ? 2 : 1);
    slots_add(&set, operand->uniform, operand->uniform_is_pair ? 2 : 1);
    return set;
}

struct slot_set instruction_reads(const struct instruction *instruction)
{
    struct slot_set set = {0};
    for (unsigned i = 0; i < instruction->access_count; i++) {
        struct slot_set more = address_slots(&instruction->accesses[i]);
        slots_add_all(&set, &more);
    }
    for (const struct operand *source = instruction->sources;
         source < instruction->sources + instruction->source_count; source++)
        if (source->kind == OPERAND_REGISTER || source->kind == OPERAND_PREDICATE)
            slots_add(&set, source->slot, source->count);
    return set;
}

const char *family_name(enum family family)
{
    static const char *const names[FAMILY_COUNT] = {
        [FAMILY_UNKNOWN] = "unknown",
        [FAMILY_INTEGER] = "arithmetic",
        [FAMILY_FLOAT] = "arithmetic",
        [FAMILY_LOAD] = "load",
        [FAMILY_STORE] = "store",
        [FAMILY_ATOMIC] = "atomic",
        [FAMILY_ASYNC_COPY] = "asynchronous copy",
        [FAMILY_BULK_COPY] = "bulk copy",
        [FAMILY_TENSOR] = "tensor",
        [FAMILY_TEXTURE] = "texture",
        [FAMILY_SURFACE] = "surface",
        [FAMILY_BLOCK_BARRIER] = "block barrier",
        [FAMILY_CLUSTER_BARRIER] = "cluster barrier",
        [FAMILY_MBARRIER] = "mbarrier",
        [FAMILY_WARP_SYNC] = "warp barrier",
        [FAMILY_CONTROL] = "control",
        [FAMILY_BRANCH] = "branch",
        [FAMILY_INDIRECT_BRANCH] = "indirect branch",
        [FAMILY_CALL] = "call",
        [FAMILY_RETURN] = "return",
        [FAMILY_EXIT] = "exit",
        [FAMILY_TRAP] = "trap",
    };
    return names[family];
}

const char *modifier_name(enum modifier modifier)
{
    static const char *const names[MODIFIER_COUNT] = {
        [MODIFIER_LT] = "LT",
        [MODIFIER_EQ] = "EQ",
        [MODIFIER_LE] = "LE",
        [MODIFIER_GT] = "GT",
        [MODIFIER_NE] = "NE",
        [MODIFIER_GE] = "GE",
        [MODIFIER_FALSE] = "F",
        [MODIFIER_TRUE] = "T",
        [MODIFIER_UNORDERED] = "U",
        [MODIFIER_ARRIVE] = "ARV",
        [MODIFIER_LEFT] = "L",
        [MODIFIER_RIGHT] = "R",
        [MODIFIER_WRAP] = "W",
        [MODIFIER_ADD] = "ADD",
        [MODIFIER_MIN] = "MIN",
        [MODIFIER_MAX] = "MAX",
        [MODIFIER_INC] = "INC",
        [MODIFIER_DEC] = "DEC",
        [MODIFIER_EXCHANGE] = "EXCH",
        [MODIFIER_COMPARE_AND_SWAP] = "CAS",
        [MODIFIER_AND] = "AND",
        [MODIFIER_OR] = "OR",
        [MODIFIER_XOR] = "XOR",
        [MODIFIER_ALL] = "ALL",
        [MODIFIER_ANY] = "ANY",
        [MODIFIER_INDEX] = "IDX",
        [MODIFIER_UP] = "UP",
        [MODIFIER_DOWN] = "DOWN",
        [MODIFIER_BUTTERFLY] = "BFLY",
        [MODIFIER_BYTE_1] = "B1",
        [MODIFIER_BYTE_2] = "B2",
        [MODIFIER_BYTE_3] = "B3",
        [MODIFIER_FROM_TOP] = "SH",
        [MODIFIER_SIGNED] = "S",
        [MODIFIER_FLOAT] = "F",
        [MODIFIER_64] = "64",
        [MODIFIER_HIGH] = "HI",
        [MODIFIER_CARRY] = "X",
        [MODIFIER_SIGN_EXTEND] = "SX32",
        [MODIFIER_FLUSH] = "FTZ",
    };
    return names[modifier];
}

const char *access_kind_name(enum access_kind kind)
{
    static const char *const names[] = {"read", "write", "atomic"};
    return names[kind];
}

const char *access_role_name(enum access_role role)
{
    static const char *const names[] = {"data", "multimem", "bulk", "tile", "tensor_map", "mbarrier"};
    return names[role];
}

unsigned access_alignment(const struct memory_operand *operand)
{
    return operand->role == ROLE_BULK         ? 16
           : operand->role == ROLE_TILE       ? 128
           : operand->role == ROLE_TENSOR_MAP ? 64
                                              : operand->size;
}
