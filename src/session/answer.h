// A session's answers as JSON.
#ifndef SESSION_ANSWER_H
#define SESSION_ANSWER_H

#include "session/session.h"
#include "json/document.h"

// The last members of an answer that succeeded.
void answer_add_warnings(struct session *session, struct document *document);
// All that `inspect --json` prints. The caller frees the text, which is NULL after a failure.
failure *answer_inspect(struct session *session, char **text);

#endif
