#include "words/bounds.h"

#include "words/formula.h"

void add_bad_index(struct text *text, const struct bad_index *bad)
{
    text_printf(text, "index %" PRId64 " %s out of bounds for dimension %u of %s, whose extent is %" PRId64,
                bad->indices[bad->dimension], bad->is_inferred ? "seems to be" : "is", bad->dimension,
                bad->given->name, bad->given->array.shape[bad->dimension]);
}

void add_bad_element(struct text *text, const struct bad_index *bad)
{
    text_printf(text, "%s&%s[", bad->is_inferred ? "probably " : "", bad->given->name);
    for (unsigned i = 0; i < bad->given->array.rank; i++) {
        text_add(text, i ? ", " : "");
        if (bad->is_known[i])
            text_printf(text, "%" PRId64, bad->indices[i]);
        else
            text_add(text, "?");
    }
    text_printf(text, "], but %s is ", bad->given->name);
    add_array_type(text, &bad->given->array);
}

void add_index_source(struct text *text, const struct bad_index *bad)
{
    const struct input *source = bad->source;
    text_printf(text, "%" PRId64 " was loaded", bad->loaded);
    if (source->element)
        text_printf(text, " from %s", source->element);
    else if (source->has_address)
        text_printf(text, " from %s 0x%" PRIx64, space_name(source->space), source->address);
    if (source->place)
        add_input_place(text, source);
    if (bad->addend)
        text_printf(text, ", and the code added %" PRId64, bad->addend);
}
