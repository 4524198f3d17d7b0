#include "vm/stack/values/describe.h"

#include "vm/stack/values/string.h"
#include "vm/stack/values/text.h"

sy_description sy_describe(const sy_runtime *runtime, sy_value value) {
    sy_description description = {{0}};
    if (sy_is_scalar(value)) {
        sy_format_scalar(value, description.text);
    } else if (sy_is_string(value)) {
        snprintf(description.text, sizeof description.text, "the string \"%s\"",
                 sy_excerpt_of(sy_string_text(value)).text);
    } else {
        snprintf(description.text, sizeof description.text, "%s %s",
                 sy_has_tag(value, SY_TAG_INSTANCE) ? "an" : "a", sy_type_name(runtime, value));
    }
    return description;
}
