/* Reads the Accept and Accept-Encoding headers, with their weights (RFC 9110, section 12). */
#include "server/http/exchange.h"
#include "server/http/header_text.h"

/* How closely an item of the header fits a choice. The closest item gives the choice its weight. */
typedef enum { NO_FIT, FITS_ANYTHING, FITS_TYPE, FITS_EXACTLY } fit;

typedef struct {
    fit closest;
    double weight;
} preference;

static fit fit_of(sy_bytes range, sy_bytes choice) {
    if (sy_same_word(range, choice)) {
        return FITS_EXACTLY;
    }
    if (sy_bytes_equal(range, "*") || sy_bytes_equal(range, "*/*")) {
        return FITS_ANYTHING;
    }
    bool is_same_type = sy_same_word(sy_take_until(&range, '/'), sy_take_until(&choice, '/'));
    return is_same_type && sy_bytes_equal(range, "*") ? FITS_TYPE : NO_FIT;
}

static double weight_among(sy_bytes parameters) {
    while (parameters.length > 0) {
        sy_bytes parameter = sy_take_until(&parameters, ';');
        if (sy_is_word(sy_without_blanks(sy_take_until(&parameter, '=')), "q")) {
            return strtod(parameter.bytes, NULL); /* A header's value ends with a NUL. */
        }
    }
    return 1;
}

static preference preference_for(const sy_exchange *exchange, const char *header,
                                 const char *choice) {
    preference found = {NO_FIT, 0};
    sy_bytes value = {0};
    while ((value = sy_http_next_header(exchange, header, value)).bytes != NULL) {
        for (sy_bytes rest = value, item; sy_take_list_item(&rest, &item);) {
            fit closeness =
                fit_of(sy_without_blanks(sy_take_until(&item, ';')), sy_bytes_of(choice));
            if (closeness > found.closest) {
                found = (preference){closeness, weight_among(item)};
            }
        }
    }
    return found;
}

bool sy_http_prefers(const sy_exchange *exchange, const char *header, const char *choice,
                     const char *usual) {
    preference offered = preference_for(exchange, header, choice);
    if (!(offered.weight > 0)) {
        return false;
    }
    double usual_weight = preference_for(exchange, header, usual).weight;
    return offered.weight > usual_weight ||
           (offered.weight == usual_weight && offered.closest == FITS_EXACTLY);
}
