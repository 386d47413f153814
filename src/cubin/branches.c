#include "cubin/branches.h"

enum { SECTION_NV_INFO = SHT_LOPROC, FORMAT_SIZED = 4, ATTRIBUTE_BRANCH_TARGETS = 0x34 };

static bool read_branches(struct cursor payload, branch_cases *cases)
{
    while (cursor_left(&payload) && !payload.overrun) {
        uint32_t branch = cursor_u32(&payload);
        cursor_u32(&payload);
        for (uint32_t count = cursor_u32(&payload); count && !payload.overrun; count--)
            ARRAY_ADD(cases, ((struct branch_case){branch, cursor_u32(&payload)}));
    }
    return !payload.overrun;
}

branch_cases image_branch_cases(const struct image *image, const struct image_section *code)
{
    branch_cases cases = {0};
    bool is_whole = true;
    for (size_t i = 0; i < image->section_count; i++) {
        const struct image_section *info = &image->sections[i];
        if (info->type != SECTION_NV_INFO || info->info != code - image->sections)
            continue;
        for (struct cursor cursor = cursor_at(info->data, 0); is_whole && cursor_left(&cursor);) {
            uint8_t format = cursor_u8(&cursor), attribute = cursor_u8(&cursor);
            uint16_t size = cursor_u16(&cursor);
            struct span payload = cursor_take(&cursor, format == FORMAT_SIZED ? size : 0);
            is_whole = !cursor.overrun && (attribute != ATTRIBUTE_BRANCH_TARGETS ||
                                           read_branches(cursor_at(payload, 0), &cases));
        }
    }
    cases.count = is_whole ? cases.count : 0;
    return cases;
}
