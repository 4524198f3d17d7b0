#include "server/app/languages.h"

#include "protocol/confine/scratch.h"
#include "protocol/json/writer.h"
#include "server/base/log.h"

sy_toolchain_settings sy_languages_probe(sy_availability *languages,
                                         const sy_server_options *options,
                                         const char *data_directory, sy_buffer *cache_folder) {
    /* A private server's own directory lasts only as long as it does. */
    if (!options->is_private || !sy_append_user_cache_folder(cache_folder)) {
        sy_buffer_format(cache_folder, "%s/cache", data_directory);
    }
    sy_toolchain_settings toolchain = options->toolchain;
    toolchain.scratch_parent = sy_temporary_folder();
    toolchain.cache_folder = sy_buffer_string(cache_folder);
    sy_availability_init(languages);
    sy_toolchain_probe(&toolchain, languages);
    return toolchain;
}

void sy_languages_log(const sy_availability *languages, const sy_server_options *options) {
    sy_buffer line = {0};
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        if (!sy_is_available(languages, language)) {
            sy_log_begin(&line, SY_LOG_INFO, "language_off");
            sy_json_string(&line, "language", sy_language_name(language));
            sy_json_string(&line, "reason", languages->rows[language].obstacle);
            sy_log_end(&line);
        }
    }
    if (options->toolchain.is_unconfined) {
        sy_log_begin(&line, SY_LOG_INFO, "compiler_unconfined");
        sy_log_end(&line);
    }
}
