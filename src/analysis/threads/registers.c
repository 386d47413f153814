#include "analysis/threads/registers.h"

#include <stdio.h>

static bool is_among(const char *names, const char *name)
{
    char spaced[sizeof(struct slot_name) + 2];
    snprintf(spaced, sizeof spaced, " %s ", name);
    return !names || strcasestr(names, spaced);
}

static failure *check_names(const char *names)
{
    size_t unknown = 0;
    for (const char *at = names; at && *at; at++)
        unknown += *at == ' ' && at[1] > ' ';
    for (unsigned slot = 0; unknown && slot < SLOT_COUNT; slot++)
        unknown -= is_among(names, slot_name(slot).text);
    return unknown ? fail(CUDBGCORE_INVALID,
                          "name each register once, as in R4 UR4 P0 UP0; print takes $pc and $errorpc")
                   : NULL;
}

static void list_convergence_barriers(const struct machine *machine, struct register_listing *listing)
{
    struct register_bank bank;
    lane_read_bank(machine->core, machine->lane, BANK_CONVERGENCE_BARRIERS, &bank);
    for (unsigned i = 0; i < bank.count; i++) {
        struct named_register barrier = {.bank = BANK_CONVERGENCE_BARRIERS, .word = {bank.words[i], KNOWN}};
        snprintf(barrier.name.text, sizeof barrier.name.text, "B%u", (uint8_t)i);
        ARRAY_ADD(&listing->registers, barrier);
    }
}

failure *registers_list(const struct machine *machine, uint64_t address, const char *names,
                        struct register_listing *listing)
{
    static const struct {
        enum bank_kind kind;
        unsigned first, most;
    } banks[] = {{BANK_REGISTERS, SLOTS_REGISTERS, ZERO_REGISTER},
                 {BANK_PREDICATES, SLOTS_PREDICATES, TRUE_PREDICATE},
                 {BANK_UNIFORM_REGISTERS, SLOTS_UNIFORM_REGISTERS, ZERO_REGISTER},
                 {BANK_UNIFORM_PREDICATES, SLOTS_UNIFORM_PREDICATES, TRUE_PREDICATE}};
    failure *error = check_names(names);
    if (error)
        return error;
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        struct register_bank bank;
        lane_read_bank(machine->core, machine->lane, banks[i].kind, &bank);
        if (banks[i].kind == BANK_REGISTERS)
            listing->state = bank.count == 0 && !names ? bank.rest : KNOWN;
        unsigned count = names ? banks[i].most + 1 : MIN(bank.count, banks[i].most);
        for (unsigned slot = banks[i].first; slot < banks[i].first + count; slot++)
            if (is_among(names, slot_name(slot).text))
                ARRAY_ADD(&listing->registers, ((struct named_register){slot_name(slot), banks[i].kind,
                                                                        machine_slot(machine, slot)}));
    }
    if (!names && machine->lane->row.pc == address)
        list_convergence_barriers(machine, listing);
    return unless_out_of_memory(NULL);
}
