#include "protocol/json/refusal.h"

bool sy_refuse(sy_refusal *refusal, int status, const char *format, ...) {
    refusal->status = status;
    refusal->retry_after = 1;
    SY_FORMAT_INTO(refusal->detail, format);
    return false;
}

bool sy_refuse_for_memory(sy_refusal *refusal) {
    return sy_refuse(refusal, 503, "There is no memory to spare for this request just now.");
}
