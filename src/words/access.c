#include "words/access.h"

void add_access_reason(struct text *text, const struct access *access)
{
    text_add(text, access->reason);
}
