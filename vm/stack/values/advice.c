#include "vm/stack/values/advice.h"

#include "vm/stack/bytecode/builtin_table.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/map.h"
#include "vm/stack/values/numbers.h"
#include "vm/stack/values/string.h"
#include "vm/support/slices.h"

#define NIL_HINT                                                                               \
    "It is nil, as are a variable with no value, a missing map key, a read at the end of the " \
    "input, and the result of a function with no return."

/* A table of these ends with a row that has no names. */
typedef struct {
    const char *names;
    const char *advice;
} named_advice;

/* clang-format off */
static const named_advice globals[] = {
    {"null|NULL|None|nullptr|undefined|Nil|none", "Lox's empty value is nil."},
    {"True|False|TRUE|FALSE", "Write true and false in lower case."},
    {"self", "Inside a method, the instance is this, and it is not a parameter."},
    {"console|System|printf|println|puts|cout|echo|Print|putchar|alert",
     "To print, write print x; for a whole line, or write(x); for part of one."},
    {"input|raw_input|scanf|cin|Scanner|gets|fgets|getline|prompt|readInt|getchar|sys|stdin",
     "To read, use readLine(), readWord() or readNumber()."},
    {"int|parseInt|Integer|atoi", "Use number(text) to read a number from a string, and floor(x) to round one down."},
    {"float|parseFloat|Number|Double|atof", "Use number(text) to read a number from a string."},
    {"String|string|toString|to_string|repr|format|sprintf", "Use str(value) to make a string, or fixed(number, decimals)."},
    {"Math|math", "The mathematical functions need no prefix. Write sqrt(x), floor(x), max(a, b) and so on."},
    {"length|size|strlen|sizeof", "Use len(value)."},
    {"range", "Lox has no range. Write for (var i = 0; i < n; i = i + 1) { ... }."},
    {"list|Array|ArrayList|vector|malloc|calloc|tuple", "Make a list as [], [1, 2] or [0] * n, and add to it with push(list, x)."},
    {"dict|Object|HashMap|Dictionary", "Make a map with Map(), and fill it with m[key] = value;."},
    {"set|Set|HashSet", "Use a map as a set: Map(), then s[x] = true; and has(s, x)."},
    {"append", "Use push(list, x)."},
    {"sorted|qsort", "Use sort(list) or sortBy(list, keyFunction). They work in place, and slice(list, 0) makes a copy."},
    {"reversed", "Use reverse(list). It works in place, and slice(list, 0) makes a copy."},
    {"heapq|heappush|heappop|PriorityQueue", "Use a list, with heapPush(list, item) and heapPop(list)."},
    {"strcmp", "Use == to test two strings for equality, and compare(a, b) to order them."},
    {"Infinity|INFINITY", "Write 1 / 0 for infinity."},
    {"PI|M_PI", "Write acos(-1) for pi."},
    {"rand", "Use random(), which gives a number from 0 up to 1."},
    {"pass", "An empty block is written {}."},
    {"typeof|isinstance", "Use type(value), which gives a string such as \"number\"."},
    {0},
};

static const named_advice members[] = {
    {"length|size|len", "Write len(value). Lists, strings and maps have no fields or methods."},
    {"isEmpty|empty", "Write len(value) == 0."},
    {"toString", "Write str(value)."},
    {"toFixed", "Write fixed(number, decimals)."},
    {"equals", "Write a == b."},
    {"compareTo|localeCompare", "Write compare(a, b)."},
    {"copy|clone", "Write clone(value)."},
    {0},
};

static const named_advice list_members[] = {
    {"push|append|add|push_back", "Write push(list, x). A list has no methods."},
    {"pop|pop_back", "Write pop(list), or removeAt(list, index) for another item than the last."},
    {"peek|top|back", "Write peek(list)."},
    {"shift|popleft|pop_front", "Write removeAt(list, 0). For a long queue, keep the index of its front instead."},
    {"insert|unshift|push_front", "Write insert(list, index, x)."},
    {"remove|removeAt|splice|erase", "Write removeAt(list, index)."},
    {"get|set|at", "Write list[index]."},
    {"sort", "Write sort(list), or sortBy(list, keyFunction)."},
    {"reverse", "Write reverse(list)."},
    {"slice|subList", "Write slice(list, start, end)."},
    {"join", "Write join(list, separator)."},
    {"extend|concat|addAll", "Write a + b, which makes a new list."},
    {"map|filter|forEach|reduce|includes|contains|index|indexOf|count",
     "A list has no methods. Go through it with for (var i = 0; i < len(list); i = i + 1) { ... }."},
    {0},
};

static const named_advice string_members[] = {
    {"upper|toUpperCase", "Write upper(text)."},
    {"lower|toLowerCase", "Write lower(text)."},
    {"trim|strip|rstrip|lstrip", "Write trim(text)."},
    {"replace|replaceAll", "Write replace(text, old, new)."},
    {"split", "Write split(text) for its words, or split(text, separator)."},
    {"join", "Write join(list, separator)."},
    {"substring|slice", "Write slice(text, start, end)."},
    {"substr", "Write substr(text, start, length)."},
    {"find|index|indexOf", "Write indexOf(text, part), which is -1 if the part is not there."},
    {"includes|contains", "Write indexOf(text, part) >= 0."},
    {"startswith|startsWith", "Write slice(text, 0, len(part)) == part."},
    {"charAt|at", "Write text[index]."},
    {"charCodeAt", "Write ord(text[index])."},
    {"repeat", "Write repeat(text, count)."},
    {"format", "Join text with +, as in \"n = \" + str(n), and use fixed(number, decimals)."},
    {0},
};

static const named_advice map_members[] = {
    {"get|getOrDefault", "Write map[key], which is nil for a missing key, or (map[key] or 0)."},
    {"set|put|insert", "Write map[key] = value;."},
    {"has|contains|containsKey|count", "Write has(map, key)."},
    {"keys|keySet|values|items|entries", "Write keys(map) for a list of the keys, and map[key] for each value."},
    {"remove|delete|pop|erase", "Write remove(map, key)."},
    {0},
};
/* clang-format on */

static const char *look_up(const named_advice *row, sy_text name, const char *otherwise) {
    while (row->names != NULL && !sy_is_one_of(name, sy_text_of(row->names))) {
        row++;
    }
    return row->names != NULL ? row->advice : otherwise;
}

const char *sy_advice_for_global(sy_text name) {
    return look_up(globals, name, NULL);
}

const char *sy_advice_for_member(sy_value receiver, sy_text name) {
    if (receiver == SY_NIL) {
        return "The value before the dot is no instance. " NIL_HINT;
    }
    if (sy_has_tag(receiver, SY_TAG_CLASS)) {
        return "The value before the dot is a class. Call it to make an instance, as in Point().";
    }
    if (sy_is_map(receiver)) {
        return look_up(map_members, name,
                       look_up(members, name, "A map has no fields. Write map[\"key\"]."));
    }
    const char *general = look_up(members, name,
                                  "Only an instance of a class has fields and methods. Pass any "
                                  "other value to a builtin, as in len(x).");
    if (sy_is_string(receiver)) {
        return look_up(string_members, name, general);
    }
    return sy_is_list_or_stack(receiver) ? look_up(list_members, name, general) : general;
}

static const char *advice_for_string_operand(sy_opcode opcode, sy_value left, sy_value right) {
    bool with_number = sy_is_number(left) || sy_is_number(right);
    switch (opcode) {
    case SY_OP_ADD:
        return with_number ? "To join text, turn the number into a string: \"n=\" + str(n). To "
                             "add, read the string with number(text)."
                           : "Turn the other value into a string first: \"x=\" + str(x).";
    case SY_OP_MUL:
        return "To repeat a string, write repeat(text, count). To multiply, read it with "
               "number(text).";
    case SY_OP_MOD:
        return "% does not format a string. Write \"n=\" + str(n), or read a number with "
               "number(text).";
    case SY_OP_SUB:
    case SY_OP_DIV:
        return "A string is not a number. Read one with number(text), or get a character's code "
               "with ord(c).";
    default:
        return with_number ? "A string is not a number. Read one with number(text)."
                           : "To order two strings, write compare(a, b) < 0.";
    }
}

const char *sy_advice_for_operands(sy_opcode opcode, sy_value left, sy_value right) {
    bool compares = opcode >= SY_OP_LT && opcode <= SY_OP_GE;
    bool joins_text = opcode == SY_OP_ADD && (sy_is_string(left) || sy_is_string(right));
    if ((left == SY_NIL || right == SY_NIL) && !joins_text) {
        return "One operand is no number. " NIL_HINT " For a new key, write (m[k] or 0).";
    }
    if (sy_is_string(left) || sy_is_string(right)) {
        return advice_for_string_operand(opcode, left, right);
    }
    if (sy_is_bool(left) || sy_is_bool(right)) {
        return compares ? "Comparisons do not chain. Write a < b and b < c."
                        : "true and false are not numbers. Use if to choose one.";
    }
    if (sy_has_tag(left, SY_TAG_CLOSURE) || sy_has_tag(right, SY_TAG_CLOSURE) ||
        sy_is_other(left, SY_TYPE_BUILTIN) || sy_is_other(right, SY_TYPE_BUILTIN)) {
        return "One operand is a function. To call it, add parentheses.";
    }
    if (sy_is_list(left) && sy_is_list(right)) {
        return compares ? "To order two lists, write compare(a, b) < 0." : NULL;
    }
    if (sy_is_list(left) && opcode == SY_OP_ADD) {
        return "To add an item to a list, write push(list, x).";
    }
    return sy_is_list(right) && opcode == SY_OP_MUL ? "To repeat a list, put it first: [0] * n."
                                                    : NULL;
}

const char *sy_advice_for_index(sy_value container, sy_value index, bool stores) {
    if (container == SY_NIL) {
        return "The value before the bracket is no list. " NIL_HINT;
    }
    if (sy_is_string(container) && stores) {
        return "Make a new string, or change the list from split(text, \"\") and then join it.";
    }
    if (!sy_is_list(container) && !sy_is_string(container)) {
        return NULL;
    }
    if (sy_is_string(index)) {
        return "For strings as keys, use a Map(). To read a position from a string, use "
               "number(text).";
    }
    double position = sy_is_number(index) ? sy_number_as_float(index) : 0;
    uint32_t length = sy_as_object(container)->count;
    if (position < 0) {
        return "An index does not count from the end. The last item is items[len(items) - 1].";
    }
    if (position != __builtin_floor(position)) {
        return "Division keeps its fraction. For a whole number, write floor(a / b).";
    }
    if (stores && position >= length && sy_is_number(index)) {
        return "Assigning does not make a list longer. Use push(list, x), or start from [0] * n.";
    }
    return length > 0 && position == length ? "Indexes count from 0, so the last is len(items) - 1."
                                            : NULL;
}

static const char *advice_for_builtin_call(sy_builtin builtin, uint32_t argument_count) {
    if (builtin == SY_BUILTIN_sort && argument_count == 2) {
        return "To sort by something else, write sortBy(list, keyFunction).";
    }
    if (builtin == SY_BUILTIN_round && argument_count == 2) {
        return "To print a number with decimals, use fixed(number, decimals).";
    }
    if (builtin == SY_BUILTIN_pop && argument_count == 2) {
        return "To take out another item than the last, write removeAt(list, index).";
    }
    if ((builtin == SY_BUILTIN_min || builtin == SY_BUILTIN_max) && argument_count != 2) {
        return "It takes two numbers. For more, use it in a loop.";
    }
    bool reads = builtin == SY_BUILTIN_read_line || builtin == SY_BUILTIN_read_number;
    return reads && argument_count == 1 ? "For a prompt, use write(text) first." : NULL;
}

const char *sy_advice_for_call(sy_value callee, uint32_t argument_count) {
    if (sy_is_other(callee, SY_TYPE_BUILTIN)) {
        return advice_for_builtin_call(sy_as_object(callee)->count, argument_count);
    }
    if (sy_has_tag(callee, SY_TAG_CLASS)) {
        const sy_class *class = sy_as_pointer(callee);
        return class->initializer == NULL
                   ? "A class's constructor is the method called init, and this class has none."
                   : NULL;
    }
    if (callee == SY_NIL) {
        return "The value before the parenthesis is no function. " NIL_HINT;
    }
    if (sy_is_list(callee) || sy_is_map(callee) || sy_is_string(callee) || sy_is_number(callee)) {
        return "Index with brackets, as in items[0], and multiply with *. A variable also hides "
               "any function of the same name.";
    }
    return NULL;
}

const char *sy_advice_for_key_function(sy_value callee) {
    /* A builtin's own message may be about the item, and says enough. */
    return sy_is_other(callee, SY_TYPE_BUILTIN) ? NULL
                                                : "A key function takes one item, and returns what "
                                                  "to sort it by. It does not compare two.";
}

const char *sy_advice_for_int_operands(sy_opcode opcode, sy_value left, sy_value right) {
    bool is_arithmetic = (opcode >= SY_OP_IADD && opcode <= SY_OP_IMUL) || opcode == SY_OP_IDIV ||
                         opcode == SY_OP_IREM;
    if (is_arithmetic && (sy_is_float(left) || sy_is_float(right))) {
        return "For floats, use ADD, SUB, MUL, DIV and MOD.";
    }
    return sy_is_bool(left) || sy_is_bool(right)
               ? "A comparison pushes a bool. TO_INT turns it into 1 or 0."
               : NULL;
}
