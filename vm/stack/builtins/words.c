#include "vm/stack/builtins/words.h"

#include "vm/stack/values/numbers.h"
#include "vm/support/number.h"

/* With no exponent, a word this short converts in machine words. */
enum { QUICK_WORD_BYTES = 19 };

static bool is_quick(sy_text word) {
    bool quick = word.length <= QUICK_WORD_BYTES;
    for (size_t index = 0; quick && index < word.length; index++) {
        quick = word.bytes[index] != 'e' && word.bytes[index] != 'E';
    }
    return quick;
}

sy_status sy_number_from_word(sy_runtime *runtime, sy_text word, sy_value *result) {
    SY_TRY(sy_charge(runtime, SY_COST_PARSE));
    SY_TRY(sy_charge_bytes_at(runtime, word.length, SY_RATE_PARSED_BYTES));
    int64_t integer;
    if (sy_parse_int(word, &integer)) {
        if (!runtime->float_numbers) {
            return sy_make_int(runtime, integer, result);
        }
        *result = sy_ordered_float(integer == 0 && word.bytes[0] == '-' ? -0.0 : (double)integer);
        return SY_OK;
    }
    SY_TRY(sy_charge(runtime, is_quick(word) ? 0 : SY_COST_PARSE_SLOWLY));
    double real;
    *result = sy_parse_float(word, &real) ? sy_ordered_float(real) : SY_NIL;
    return SY_OK;
}
