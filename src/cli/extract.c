#include "base/array.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "eval/missing_code.h"
#include "view/outcomes.h"
#include "json/outcomes.h"

#include <errno.h>
#include <sys/stat.h>

enum { COPY_SIZE = 1 << 18 };

static failure *plan(struct request *request, const char *folder, extractions *list)
{
    const struct core *core = request->session.core;
    struct optional wanted = request->options.module;
    for (size_t i = 0; i < 2 * core->modules.count; i++) {
        struct extraction one = {.module = i / 2, .is_plain = i % 2};
        one.bytes = one.is_plain ? &core->modules.items[one.module].plain
                                 : &core->modules.items[one.module].relocated;
        if (!one.bytes->size || (wanted.present && wanted.value != one.module))
            continue;
        one.path = arena_printf(&request->session.program.arena, "%s/module-%zu%s.cubin", folder, one.module,
                                one.is_plain ? "-plain" : "");
        if (!one.path || !ARRAY_PUSH(list))
            return fail_memory();
        list->items[list->count - 1] = one;
        if (lstat(one.path, &(struct stat){0}) == 0)
            return fail(CUDBGCORE_IO, "%s exists; nothing was written", one.path);
    }
    if (list->count)
        return NULL;
    return wanted.present
               ? fail(CUDBGCORE_NOT_FOUND, "the core has no image of module %" PRIu64, wanted.value)
               : fail(CUDBGCORE_NOT_FOUND, "the core has no images");
}

static failure *write_image(struct store *store, const struct extraction *one)
{
    struct output_file file;
    failure *error = destination_create(one->path, false, &file);
    for (uint64_t done = 0; !error && done < one->bytes->size; done += COPY_SIZE) {
        size_t size = MIN(one->bytes->size - done, (uint64_t)COPY_SIZE);
        const uint8_t *bytes = store_view(store, one->bytes->offset + done, size);
        if (!bytes)
            error = fail(CUDBGCORE_DAMAGED, "module %zu is damaged; --module chooses another", one->module);
        else if (fwrite(bytes, 1, size, file.stream) != size)
            error = fail_errno("cannot write %s", one->path);
    }
    return destination_close(&file, error);
}

static void warn_of_left_out_code(struct request *request, const struct extraction *one)
{
    const struct core *core = request->session.core;
    const struct binary *binary =
        core->coverage.origin == ORIGIN_SHRUNK && !one->is_plain
            ? program_binary(&request->session.program, &core->modules.items[one->module])
            : NULL;
    size_t count = binary ? count_left_out_functions(binary->image) : 0;
    if (count)
        damage_note(&request->session.program.notices, "%s: the code of %s was left out by shrink", one->path,
                    counted(count, "function").text);
}

static failure *run(struct request *request)
{
    const char *folder = request->options.output ? request->options.output : ".";
    extractions list = {0};
    failure *error = plan(request, folder, &list);
    if (!error && mkdir(folder, 0777) != 0 && errno != EEXIST)
        error = fail_errno("cannot create %s", folder);
    for (size_t i = 0; !error && i < list.count; i++)
        error = write_image(request->session.store, &list.items[i]);
    if (!error)
        ANSWER(request, extracted, &list);
    for (size_t i = 0; !error && i < list.count; i++)
        warn_of_left_out_code(request, &list.items[i]);
    free(list.items);
    return error;
}

const struct command extract_command = {
    .name = "extract",
    .operands = "CORE",
    .summary = "write the code images out as cubins",
    .details = "Write each image as module-N.cubin, as it was loaded, and as module-N-plain.cubin if "
               "the\ncore also has it as it was compiled. No file is overwritten.",
    .options = {TAKES(OUTPUT), TAKES(MODULE)},
    .run = run,
};
