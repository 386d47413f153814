#include "eval/missing_code.h"

const char *no_image_words(const struct program *program)
{
    return !program->core || core_has_all_images(program->core) ? "in no image"
                                                                : "in no image that shrink kept";
}

failure *place_require_code(const struct program *program, const struct place *place)
{
    if (!place->function)
        return fail(CUDBGCORE_NOT_FOUND, "0x%" PRIx64 " is %s", place->pc, no_image_words(program));
    if (!code_is_left_out(place->function->section))
        return NULL;
    return fail(CUDBGCORE_NOT_FOUND, "the code of %s was left out by shrink; the original core has it",
                place_names(place) ? place_names(place)->brief : place->function->name);
}

size_t count_left_out_functions(const struct image *image)
{
    size_t count = 0;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        count += symbol->type == STT_FUNC && symbol->section && code_is_left_out(symbol->section);
    }
    return count;
}
