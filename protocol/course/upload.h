/* What a course takes as a problem: the body of PUT /v1/problems/{slug}. The server and
 * `stackyard problem check` both use this reader, so they refuse the same problems. Any thread may
 * call it. */
#pragma once

#include "protocol/course/names.h"
#include "protocol/course/policy.h"

typedef struct {
    sy_name title;
    sy_bytes statement;
    sy_policy policy;
    sy_judge_problem tests;
    sy_fields document; /* which the statement and the tests borrow from */
} sy_problem_upload;

bool sy_slug_check(const char *slug, sy_refusal *refusal);

/* Fills a zeroed upload, which the caller frees whatever the outcome. */
bool sy_problem_upload_read(sy_bytes body, const sy_ceilings *ceilings, sy_problem_upload *upload,
                            sy_refusal *refusal);
void sy_problem_upload_free(sy_problem_upload *upload);
