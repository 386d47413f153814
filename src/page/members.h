// Which cores of a triage a page holds, and in what order they get its room.
#ifndef PAGE_MEMBERS_H
#define PAGE_MEMBERS_H

#include "triage/triage.h"

struct page_members {
    record_list list; // the caller frees its items
    size_t leading;   // the first ones are suspects and examples of buckets, which get the most room
    size_t total;     // of the cores that gave a verdict
};

struct page_members page_choose_members(const struct triage *triage);
// Member `number`'s part of the bytes that are left.
size_t page_member_budget(const struct page_members *members, size_t number, size_t left);

#endif
