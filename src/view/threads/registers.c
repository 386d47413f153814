// One thread's registers and predicates.
#include "eval/notation.h"
#include "view/threads/thread.h"
#include "json/records.h"

#include <stdio.h>

static void show_word(struct output *output, const char *name, struct word word, bool is_predicate)
{
    enum { CELL_WIDTH = 22, PREDICATE_WIDTH = 11, ROW_WIDTH = 4 * CELL_WIDTH };
    struct screen *screen = &output->screen;
    if (output->is_json) {
        json *record = json_record();
        json_set(record, "name", json_text(name));
        json_set(record, "state", availability_record(word.state));
        json_set(record, "value", word.state == KNOWN ? json_address(word.value) : NULL);
        document_add_item(&output->document, record);
        return;
    }
    size_t width = is_predicate ? PREDICATE_WIDTH : CELL_WIDTH;
    if (screen->column > ROW_WIDTH - width)
        screen_break(screen);
    screen_pad(screen, roundup(screen->column + (screen->column > 0), width));
    put_styled(screen, STYLE_STRONG, "%-5s ", name);
    if (word.state == KNOWN)
        put(screen, is_predicate ? "%" PRIu32 : "0x%08" PRIx32, word.value);
    else
        put_styled(screen, STYLE_FAINT, "<%s>", availability_words(word.state));
}

static void end_bank(struct output *output)
{
    if (output->screen.column)
        screen_break(&output->screen);
}

static bool is_among(const char *names, const char *name)
{
    char spaced[sizeof(struct slot_name) + 2];
    snprintf(spaced, sizeof spaced, " %s ", name);
    return !names || strcasestr(names, spaced);
}

failure *show_registers(struct output *output, const struct machine *machine, struct frames frames,
                        size_t number, const char *names)
{
    size_t unknown = 0;
    for (const char *at = names; at && *at; at++)
        unknown += *at == ' ' && at[1] > ' ';
    for (unsigned slot = 0; unknown && slot < SLOT_COUNT; slot++)
        unknown -= is_among(names, slot_name(slot).text);
    if (unknown)
        return fail(CUDBGCORE_INVALID,
                    "name each register once, as in R4 UR4 P0 UP0; print takes $pc and $errorpc");

    static const struct {
        enum bank_kind kind;
        unsigned first, most;
    } banks[] = {{BANK_REGISTERS, SLOTS_REGISTERS, ZERO_REGISTER},
                 {BANK_PREDICATES, SLOTS_PREDICATES, TRUE_PREDICATE},
                 {BANK_UNIFORM_REGISTERS, SLOTS_UNIFORM_REGISTERS, ZERO_REGISTER},
                 {BANK_UNIFORM_PREDICATES, SLOTS_UNIFORM_PREDICATES, TRUE_PREDICATE}};
    show_frame(output, machine->lane, frames, number);
    if (output->is_json)
        document_begin_list(&output->document, "registers");
    struct register_bank bank;
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        lane_read_bank(machine->core, machine->lane, banks[i].kind, &bank);
        if (banks[i].kind == BANK_REGISTERS && bank.count == 0 && !names && !output->is_json)
            put(&output->screen, "The registers are %s.", availability_words(bank.rest));
        unsigned count = names ? banks[i].most + 1 : MIN(bank.count, banks[i].most);
        for (unsigned slot = banks[i].first; slot < banks[i].first + count; slot++)
            if (is_among(names, slot_name(slot).text))
                show_word(output, slot_name(slot).text, machine_slot(machine, slot),
                          slot >= SLOTS_PREDICATES);
        end_bank(output);
    }
    lane_read_bank(machine->core, machine->lane, BANK_CONVERGENCE_BARRIERS, &bank);
    for (unsigned i = 0;
         !names && machine->lane->row.pc == frames.items[number].place->address && i < bank.count; i++) {
        char name[16];
        snprintf(name, sizeof name, "B%u", i);
        show_word(output, name, (struct word){bank.words[i], KNOWN}, false);
    }
    end_bank(output);
    return NULL;
}
