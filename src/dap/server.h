// The Debug Adapter Protocol, for one core.
#ifndef DAP_SERVER_H
#define DAP_SERVER_H

#include "dap/host.h"

// Answers requests until the editor disconnects or its input ends. A request that fails is only an error
// response.
failure *dap_serve(const struct dap_host *host);

#endif
