#include "page/members.h"

enum { MOST_SUSPECTS = 8, MOST_EXAMPLES = 12, MOST_MEMBERS = 128, LEADING_WEIGHT = 16 };

static void add_member(struct page_members *members, const struct core_record *record)
{
    if (members->list.count == MOST_MEMBERS || !record->path || record->problem)
        return;
    for (size_t i = 0; i < members->list.count; i++)
        if (members->list.items[i] == record)
            return;
    ARRAY_ADD(&members->list, record);
}

struct page_members page_choose_members(const struct triage *triage)
{
    struct page_members members = {0};
    for (size_t i = 0; i < triage->suspects.count && members.list.count < MOST_SUSPECTS; i++)
        add_member(&members, triage->suspects.items[i].record);
    for (size_t i = 0; i < MIN(triage->buckets.count, (size_t)MOST_EXAMPLES); i++)
        add_member(&members, triage->buckets.items[i].example);
    members.leading = members.list.count;
    for (size_t i = 0; i < triage->buckets.count; i++) {
        add_member(&members, triage->buckets.items[i].example);
        members.total += triage->buckets.items[i].members.count;
    }
    for (size_t i = 0; i < triage->suspects.count; i++)
        add_member(&members, triage->suspects.items[i].record);
    // The smallest buckets first, since theirs are the unusual cores.
    for (size_t i = triage->buckets.count; i-- > 0;)
        for (size_t j = 0; j < triage->buckets.items[i].members.count; j++)
            add_member(&members, triage->buckets.items[i].members.items[j]);
    return members;
}

size_t page_member_budget(const struct page_members *members, size_t number, size_t left)
{
    size_t leading = members->leading - MIN(number, members->leading);
    size_t weights = members->list.count - number + leading * (LEADING_WEIGHT - 1);
    return left / weights * (leading ? LEADING_WEIGHT : 1);
}
