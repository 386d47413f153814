#include "cubin/parameters.h"

enum { SECTION_NV_INFO = SHT_LOPROC, FORMAT_SIZED = 4 };
enum { ATTRIBUTE_BANK = 0x0a, ATTRIBUTE_PARAMETER = 0x17, ATTRIBUTE_LARGE_PARAMETER = 0x45 };

static void read_record(uint8_t attribute, struct cursor *payload, struct parameter_layout *layout)
{
    if (attribute != ATTRIBUTE_BANK && attribute != ATTRIBUTE_PARAMETER &&
        attribute != ATTRIBUTE_LARGE_PARAMETER)
        return;
    cursor_u32(payload); // a symbol's index
    if (attribute == ATTRIBUTE_BANK) {
        layout->bank_offset = cursor_u16(payload);
        return;
    }
    struct parameter *parameter = ARRAY_PUSH(&layout->parameters);
    if (!parameter)
        return;
    parameter->ordinal = cursor_u16(payload);
    parameter->offset = cursor_u16(payload);
    parameter->size = attribute == ATTRIBUTE_PARAMETER ? cursor_u32(payload) >> 18 : cursor_u16(payload);
}

struct parameter_layout kernel_parameters(const struct image *image, const struct symbol *kernel)
{
    static const char prefix[] = ".nv.info.";
    struct parameter_layout layout = {0};
    const struct image_section *info = NULL;
    for (size_t i = 0; i < image->section_count && !info; i++)
        if (image->sections[i].type == SECTION_NV_INFO && starts_with(image->sections[i].name, prefix) &&
            strcmp(image->sections[i].name + strlen(prefix), kernel->name) == 0)
            info = &image->sections[i];
    if (!info)
        return layout;
    layout.known = true;
    for (struct cursor cursor = cursor_at(info->data, 0); cursor_left(&cursor);) {
        uint8_t format = cursor_u8(&cursor), attribute = cursor_u8(&cursor);
        uint16_t size = cursor_u16(&cursor);
        struct cursor payload = cursor_at(cursor_take(&cursor, format == FORMAT_SIZED ? size : 0), 0);
        read_record(attribute, &payload, &layout);
        layout.known &= !cursor.overrun && !payload.overrun;
    }
    ARRAY_SORT(&layout.parameters, compare_leading_u64);
    if (!layout.known) {
        image_damaged(image, ".nv.info", "a kernel's records are cut");
        layout.parameters.count = 0;
    }
    return layout;
}
