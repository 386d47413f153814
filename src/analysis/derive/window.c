#include "analysis/derive/window.h"

enum { MOST_VISITS = 64 };

struct window {
    uint32_t word, offset; // where the address is kept, and what it points to
};

static struct window window_of(unsigned sm)
{
    return sm >= 100  ? (struct window){0x348, 0x380}
           : sm >= 90 ? (struct window){0x198, 0x210}
                      : (struct window){0x40, 0};
}

uint32_t window_word(unsigned sm)
{
    return window_of(sm).word;
}

uint32_t stack_word(unsigned sm)
{
    return sm >= 100 ? 0x37c : 0x28;
}

enum space window_at(unsigned sm, uint64_t address)
{
    uint64_t offset = address - (sm >= 100 ? 0x2f0 : 0x18);
    return offset < 8 ? SPACE_SHARED : offset < 16 ? SPACE_LOCAL : SPACE_GENERIC;
}

static struct term *offset_of(struct terms *terms, uint32_t start, struct term *term, unsigned *visits)
{
    struct term *a = term->operands[0], *b = term->operands[1], *c = term->operands[2];
    if (!term->is_from_window || ++*visits > MOST_VISITS)
        return &terms->nothing;
    switch (term->kind) {
    case TERM_BANK:
        return term_constant(terms, 32, start);
    case TERM_ADD: {
        struct term *rest = a->is_from_window ? b : a;
        return rest->is_from_window
                   ? &terms->nothing
                   : term_binary(terms, TERM_ADD, offset_of(terms, start, rest == a ? b : a, visits),
                                 rest->width == 64 ? term_unary(terms, TERM_LOW, rest) : rest);
    }
    case TERM_SELECT:
        return term_select(terms, a, offset_of(terms, start, b, visits), offset_of(terms, start, c, visits));
    case TERM_SAME:
    case TERM_LOW:
    case TERM_PAIR:
    case TERM_ZERO_EXTEND:
        return offset_of(terms, start, a, visits);
    default:
        return &terms->nothing;
    }
}

struct term *window_offset(struct terms *terms, unsigned sm, struct term *address)
{
    unsigned visits = 0;
    struct term *offset = offset_of(terms, window_of(sm).offset, address, &visits);
    return offset == &terms->nothing ? NULL : offset;
}
