#include "server/api/api.h"

/* Each of these is also in openapi.yaml, and a test holds the two together. */
const sy_route sy_api_routes[] = {
    {"POST", "/v1/run", sy_handle_run},          {"POST", "/v1/compile", sy_handle_compile},
    {"POST", "/v1/judge", sy_handle_judge},      {"GET", "/v1/info", sy_handle_info},
    {"GET", "/openapi.yaml", sy_handle_openapi}, {"GET", "/healthz", sy_handle_health},
    {"GET", "/readyz", sy_handle_readiness},     {0},
};
