// The bad address in the crash report.
#include "words/access.h"

#include "view/fault/parts.h"
#include "words/bounds.h"
#include "words/fault.h"
#include "words/lanes.h"

enum { MOST_LISTED_LANES = 4 };

static void add_lane_list(struct text *text, const struct access *access, uint32_t lanes, bool full)
{
    unsigned listed = 0, left_out = 0;
    for (unsigned i = 0; i < access->lane_count; i++) {
        const struct lane_access *one = &access->lanes[i];
        if (!(lanes >> one->lane.row.id & 1))
            continue;
        if (listed == MOST_LISTED_LANES && !full)
            left_out++;
        else
            text_printf(text, "%s%" PRIu32 "=0x%" PRIx64, listed++ ? ", " : "lanes ", one->lane.row.id,
                        one->address.value);
    }
    if (left_out)
        text_printf(text, " and %u more", left_out);
}

static void put_other_lanes(struct screen *screen, const struct fault *fault, bool full)
{
    const struct lane_spread *spread = &fault->spread;
    struct text text = {0};
    if (spread->regular && !spread->focus_leads) {
        add_lanes(&text, spread->regular);
        text_add(&text, ": ");
        add_lane_pattern(&text, fault->access);
        put_paragraph(screen, "", &text);
    }
    if (spread->irregular) {
        add_lane_list(&text, fault->access, spread->irregular, full);
        put_paragraph(screen, "", &text);
    }
    if (spread->flawed) {
        text_add(&text, "bad in ");
        add_lanes(&text, spread->flawed);
        put_paragraph(screen, "", &text);
    }
    if (fault->access->lanes_uncertain) {
        text_add(&text, "some of these lanes may have skipped it, or run it at another time");
        put_paragraph(screen, "", &text);
    }
}

// Goes on from the address, which is in the text. The formula has little to add to a loaded index.
static void put_element(struct screen *screen, struct text *text, const struct fault *fault,
                        const struct detail *detail)
{
    text_add(text, " = ");
    add_bad_element(text, fault->bad_index);
    put_paragraph(screen, "Address", text);
    if (fault->bad_index->source) {
        add_index_source(text, fault->bad_index);
        put_paragraph(screen, "", text);
    }
    if (detail->is_full || !fault->bad_index->source)
        put_origin(screen, "", text, fault->access->origin, detail);
}

void put_access(struct output *output, const struct fault *fault, const struct detail *detail)
{
    const struct access *access = fault->access;
    struct text text = {0};
    if (access->confidence == CONFIDENCE_STALE) {
        text_printf(&text, "unknown: it was in %s, but ", access->expression);
        add_access_reason(&text, access);
        put_paragraph(&output->screen, "Address", &text);
        if (access->origin)
            put_origin(&output->screen, "", &text, access->origin, detail);
        return;
    }
    if (access->origin) {
        text_printf(&text, "%s0x%" PRIx64, access->confidence == CONFIDENCE_LIKELY ? "probably " : "",
                    access->lanes[access->focus].address.value);
        if (fault->bad_index)
            put_element(&output->screen, &text, fault, detail);
        else
            put_origin(&output->screen, "Address", &text, access->origin, detail);
        put_findings(output, "", &fault->address_findings);
        add_address_lanes(&text, fault);
    } else {
        add_fault_address(&text, fault);
    }
    if (access->operand.role == ROLE_TENSOR_MAP)
        text_add(&text, ", the tensor map");
    text_printf(&text, ", from %s (%s: ", access->expression, confidence_name(access->confidence));
    add_access_reason(&text, access);
    text_add(&text, ")");
    put_paragraph(&output->screen, access->origin ? "" : "Address", &text);
    if (!access->origin)
        put_findings(output, "", &fault->address_findings);
    put_other_lanes(&output->screen, fault, detail->is_full);
}
