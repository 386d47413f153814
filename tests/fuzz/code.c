// The targets that are an image, or a part of one.
#include "fuzz.h"

#include "cubin/code_notes.h"
#include "cubin/parameters.h"
#include "cubin/ptx_parameters.h"
#include "eval/frames.h"
#include "eval/notation.h"
#include "sass/constants.h"
#include "sass/describe.h"
#include "sass/passage.h"
#include "sass/paths.h"
#include "sass/uses.h"
#include "sass/waits.h"
#include "view/watch/value.h"
#include "json/value.h"

void fuzz_symbols(struct span input, const char *detail)
{
    (void)detail;
    static struct damage damage;
    static struct program program;
    damage.count = 0;
    program = (struct program){0};
    // libelf may write to what it is given, and wants it aligned.
    void *bytes = arena_copy(&program.arena, input.bytes, input.size, 1);
    if (bytes &&
        !damage_absorb(&damage, program_from_cubin(&program, (struct span){bytes, input.size}, &damage))) {
        const struct image *image = program.lone->image;
        for (size_t i = 0; i < MIN(image->functions.count, 8); i++) {
            const struct symbol *function = image->functions.items[i].symbol;
            struct parameter_layout layout = kernel_parameters(image, function);
            ptx_parameters(&program.arena, image, function, layout.parameters.count);
            free(layout.parameters.items);
            struct code_notes notes = image_code_notes(image, function->section);
            code_notes_free(&notes);
            program_place(&program, (struct vantage){0}, function->address + function->size / 2, false);
            free(image_relocations(image, function->section).items);
        }
    }
    program_free(&program);
}

// The first byte chooses the sample, and the rest replaces that section of its image.
void fuzz_section(struct span input, const char *name)
{
    enum { PLACES = 6 };
    static struct subject subject;
    if (input.size == 0 || !subject_open(&subject, sample(input.bytes[0] % 2 ? "1.core" : "0.core")))
        return;
    struct binary *binary =
        program_binary(&subject.session.program, subject.session.core->grids.items[0]->module);
    struct image_section *section = (struct image_section *)image_section(binary->image, name);
    if (section)
        section->data = (struct span){input.bytes + 1, input.size - 1};
    struct lane lanes[WARP_LANES];
    warp_read_lanes(subject.session.core, subject.session.core->warps.items, lanes);
    for (size_t i = 0; i < PLACES; i++) {
        struct frames frames =
            frames_of_lane(&subject.session.program, &subject.session.program.arena, lanes);
        frames_read_variables(&subject.session.program, lanes, frames, 0, frames.count);
        const struct symbol *function =
            binary->image->functions.items[(input.bytes[0] / 2 + i) % binary->image->functions.count].symbol;
        lanes->row.pc =
            function->address + function->size * (i + 1) / (PLACES + 1) / INSTRUCTION_SIZE * INSTRUCTION_SIZE;
    }
    subject_close(&subject);
}

// An address class, and then operations as a code and two numbers. They locate each variable of a sample in
// turn.
void fuzz_locations(struct span input, const char *detail)
{
    (void)detail;
    static struct subject subject;
    static struct lane lanes[WARP_LANES];
    static struct frames frames;
    static struct machine machine;
    if (!subject.session.core && subject_open(&subject, sample("0.core"))) {
        warp_read_lanes(subject.session.core, subject.session.core->warps.items, lanes);
        frames = frames_of_lane(&subject.session.program, &subject.session.program.arena, lanes);
        machine = *frames_unwind(&subject.session.program, lanes, frames, frames.count - 1);
    }
    struct operation operations[64];
    struct located_range range = {0, UINT64_MAX, operations};
    struct cursor cursor = cursor_at(input, 0);
    uint8_t address_class = cursor_u8(&cursor);
    for (struct operation *next = operations;
         cursor_left(&cursor) && range.operation_count < COUNT_OF(operations);
         next++, range.operation_count++) {
        next->code = cursor_u8(&cursor);
        next->operands[0] = cursor_uleb(&cursor);
        next->operands[1] = cursor_sleb(&cursor);
    }
    const struct frame *frame = &frames.items[frames.count - 1];
    const struct variable *variables;
    for (size_t i = 0,
                count = scope_variables(binary_scopes(frame->place->binary), frame->site->scope, &variables);
         i < count; i++) {
        struct variable moved = {
            .type = variables[i].type, .address_class = address_class, .location = {&range, 1}};
        struct value value = value_of_variable(&machine, frame->place, frame->site->scope, &moved);
        struct text text = {0};
        value_format(&subject.session.program, &machine, frame->place, &value, 0, &text);
        value_spell_place(&value, &text);
        text_free(&text);
    }
}

// The first byte chooses the frame and the format.
void fuzz_expressions(struct span input, const char *detail)
{
    (void)detail;
    static struct subject subject;
    static struct lane lanes[WARP_LANES];
    if (!subject.session.core && subject_open(&subject, sample("0.core")))
        warp_read_lanes(subject.session.core, subject.session.core->warps.items, lanes);
    if (input.size == 0)
        return;
    struct arena arena = {0};
    struct viewpoint viewpoint = {&subject.session.program, lanes->warp->block->grid,
                                  frames_of_lane(&subject.session.program, &arena, lanes),
                                  .looks_outward = true};
    viewpoint.frame = input.bytes[0] % 16 % viewpoint.frames.count;
    const char *text = arena_string(&arena, (const char *)input.bytes + 1, input.size - 1);
    struct expression expression;
    struct value value;
    const struct type *type;
    failure *error = expression_compile(text, &viewpoint, &expression);
    if (!error && !(error = expression_evaluate(&expression, lanes, &value)))
        SHOW(&subject, value, &expression, lanes, &value,
             FORMAT_LETTERS[input.bytes[0] / 16 % sizeof FORMAT_LETTERS]);
    failure_free(error);
    if (!(error = expression_type(text, &viewpoint, &type)))
        SHOW(&subject, type, type, true);
    failure_free(error);
    arena_free(&arena);
}

// An instruction is in a loop exactly when a way leads from it back to itself.
static void check_loop(struct graph *graph, uint32_t number)
{
    struct paths paths = paths_between(graph, &(struct route){number, number, .limit = MOST_SEARCHED});
    if (!paths.gave_up && paths.returns_to_start != (graph_block(graph, number)->loop != NOWHERE))
        abort();
}

static struct code own_code(void *code, uint64_t address)
{
    (void)address;
    return *(struct code *)code;
}

// The first byte is the architecture.
void fuzz_sass(struct span input, const char *detail)
{
    (void)detail;
    enum { START = 0x10000 };
    if (input.size == 0)
        return;
    struct code code = {{input.bytes + 1, input.size - 1}, START, input.bytes[0]};
    struct graph *graph = graph_build(&code, &(struct code_notes){0});
    struct instruction instruction;
    struct wait_loop wait;
    for (uint64_t pc = START; graph && instruction_at(&code, pc, &instruction); pc += INSTRUCTION_SIZE) {
        struct slot_set written = instruction_writes(&instruction);
        struct text text = {0};
        instruction_describe(&text, &instruction, START);
        text_free(&text);
        wait_loop_at(graph, &(struct callees){own_code, &code}, pc, &wait);
        graph_may_jump_to(graph, pc);
        if (instruction.access_count)
            passage_between(graph, pc,
                            START + (pc * 7) % code.bytes.size / INSTRUCTION_SIZE * INSTRUCTION_SIZE,
                            &written);
        if (instruction.has_target)
            check_loop(graph, graph_number(graph, pc));
        if (pc % 256 == 0)
            constant_before(graph, pc, input.bytes[pc - START] * 2U + input.bytes[pc - START + 1] % 2);
    }
    if (graph)
        free(fields_used(graph, 0, 0x160, 0x300).items);
    graph_free(graph);
}
