#include "protocol/course/upload.h"

#include <ctype.h>

enum { LONGEST_SLUG = 64 };

bool sy_slug_check(const char *slug, sy_refusal *refusal) {
    size_t length = 0;
    while (isalnum((unsigned char)slug[length]) ||
           (length > 0 && strspn(slug + length, "-_.") > 0)) {
        length++;
    }
    return (length > 0 && length <= LONGEST_SLUG && slug[length] == '\0') ||
           sy_refuse(refusal, 400,
                     "A `slug` is 1 to %d letters, digits, '-', '_' and '.', and starts with a "
                     "letter or digit.",
                     LONGEST_SLUG);
}

bool sy_problem_upload_read(sy_bytes body, const sy_ceilings *ceilings, sy_problem_upload *upload,
                            sy_refusal *refusal) {
    static const char *const names[] = {"title", "statement", SY_POLICY_FIELDS,
                                        SY_JUDGE_PROBLEM_FIELDS, NULL};
    if (body.length > SY_MAXIMUM_BODY_BYTES) {
        return sy_refuse(refusal, 413,
                         "The problem is %zu bytes as JSON; the limit is %zu (%zu MiB).",
                         body.length, SY_MAXIMUM_BODY_BYTES, SY_MAXIMUM_BODY_BYTES >> 20);
    }
    sy_fields *fields = &upload->document;
    return sy_fields_parse(fields, body, SY_MAXIMUM_JSON_VALUES, refusal) &&
           sy_fields_allow(fields, names) && sy_fields_name(fields, "title", &upload->title) &&
           (upload->title.text[0] != '\0' || sy_fields_refuse(fields, "title", "is required")) &&
           sy_fields_text(fields, "statement", &upload->statement) &&
           sy_policy_read(fields, &upload->policy) &&
           sy_judge_problem_read(
               fields, &(sy_problem_bounds){ceilings, upload->policy.languages, SY_MAXIMUM_TESTS},
               &upload->tests);
}

void sy_problem_upload_free(sy_problem_upload *upload) {
    sy_judge_problem_free(&upload->tests);
    json_decref(upload->document.object);
}
