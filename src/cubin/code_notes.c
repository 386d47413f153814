#include "cubin/code_notes.h"

enum { SECTION_NV_INFO = SHT_LOPROC, FORMAT_SIZED = 4 };
enum { ATTRIBUTE_BRANCH_TARGETS = 0x34, ATTRIBUTE_ANNOTATIONS = 0x55, ANNOTATION_SPILL = 1 };

static bool read_branches(struct cursor payload, struct code_notes *notes)
{
    while (cursor_left(&payload) && !payload.overrun) {
        uint32_t branch = cursor_u32(&payload);
        cursor_u32(&payload);
        for (uint32_t count = cursor_u32(&payload); count && !payload.overrun; count--)
            ARRAY_ADD(&notes->cases, ((struct branch_case){branch, cursor_u32(&payload)}));
    }
    return !payload.overrun;
}

// A list that fills its record may have had more, and the size of other annotations is not known.
static bool read_spills(struct cursor payload, struct code_notes *notes)
{
    bool is_whole = cursor_left(&payload) < UINT16_MAX - 8;
    while (cursor_left(&payload) && is_whole) {
        is_whole = cursor_u32(&payload) == ANNOTATION_SPILL;
        ARRAY_ADD(&notes->spills, cursor_u32(&payload));
    }
    return is_whole && !payload.overrun;
}

struct code_notes image_code_notes(const struct image *image, const struct image_section *code)
{
    struct code_notes notes = {0};
    bool is_whole = true, has_all_spills = true;
    for (size_t i = 0; i < image->section_count; i++) {
        const struct image_section *info = &image->sections[i];
        if (info->type != SECTION_NV_INFO || info->info != code - image->sections)
            continue;
        for (struct cursor cursor = cursor_at(info->data, 0); is_whole && cursor_left(&cursor);) {
            uint8_t format = cursor_u8(&cursor), attribute = cursor_u8(&cursor);
            uint16_t size = cursor_u16(&cursor);
            struct cursor payload = cursor_at(cursor_take(&cursor, format == FORMAT_SIZED ? size : 0), 0);
            is_whole =
                !cursor.overrun && (attribute != ATTRIBUTE_BRANCH_TARGETS || read_branches(payload, &notes));
            has_all_spills &= attribute != ATTRIBUTE_ANNOTATIONS || read_spills(payload, &notes);
        }
    }
    notes.cases.count = is_whole ? notes.cases.count : 0;
    notes.spills.count = is_whole && has_all_spills ? notes.spills.count : 0;
    return notes;
}

void code_notes_free(struct code_notes *notes)
{
    free(notes->cases.items);
    free(notes->spills.items);
}
