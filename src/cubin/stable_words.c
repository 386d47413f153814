// Generators put tile shapes and build settings into names.
#include "cubin/label.h"
#include "cubin/terms.h"

#include <fnmatch.h>

// A part such as 128x64 or tilesize64x32x8, but not conv3x3 or bf16x2.
static bool holds_tile_shape(const char *part, size_t length)
{
    for (size_t at = 2; at + 1 < length; at++)
        if (part[at] == 'x' && isdigit((unsigned char)part[at - 1]) && isdigit((unsigned char)part[at - 2]) &&
            isdigit((unsigned char)part[at + 1]))
            return !names_number_type(part, length);
    return false;
}

// From its tile shape on, the numbers in a name are sizes: stages, warps and alignments.
static void add_identifier(struct text *text, const char *name)
{
    const char *end = name + strlen(name);
    bool are_sizes = false;
    for (const char *part = name; part < end;) {
        size_t lead = *part == '_', length = strcspn(part + lead, "_"), start = text->length;
        are_sizes |= holds_tile_shape(part + lead, length);
        bool has_sizes = are_sizes && !names_number_type(part + lead, length);
        for (const char *at = part; at < part + lead + length; at++) {
            bool is_size =
                isdigit((unsigned char)*at) || (*at == 'x' && at > part && isdigit((unsigned char)at[-1]));
            text_append(text, at, !(has_sizes && is_size));
        }
        if (length && text->length == start + lead)
            text_truncate(text, start);
        part += lead + length;
    }
}

// Made of a hash of the file, or of a library's version and the GPUs that it was built for.
static bool is_build_namespace(const char *name)
{
    return starts_with(name, "_INTERNAL_") || fnmatch("*_[0-9]*_NS", name, 0) == 0;
}

void add_stable_words(struct text *text, const char *words)
{
    struct text word = {0};
    while (*words) {
        size_t length = 0;
        while (is_word(words[length]))
            length++;
        text_truncate(&word, 0);
        text_append(&word, words, length);
        if (starts_with(words, "[abi:")) {
            words += strcspn(words, "]");
            length = *words == ']';
        } else if (length == 0 || isdigit((unsigned char)*words)) {
            text_append(text, words, length = MAX(length, 1));
        } else if (starts_with(words + length, "::") && is_build_namespace(text_string(&word))) {
            length += strlen("::");
        } else {
            add_identifier(text, text_string(&word));
        }
        words += length;
    }
    text_free(&word);
}
