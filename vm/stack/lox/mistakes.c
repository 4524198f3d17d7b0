#include "vm/stack/lox/mistakes.h"

#define TYPES                                                                                \
    "int|long|short|unsigned|float|double|char|bool|boolean|void|auto|string|String|size_t|" \
    "List|ArrayList"
#define MODIFIERS "public|private|protected|static|final|async|export"
#define FUNCTION_WORDS "def|function|func|fn"

#define FOR_EACH                                                                                 \
    "Lox has only the counting loop. Write for (var i = 0; i < len(items); i = i + 1) { ... }, " \
    "and use items[i]."
#define NAMELESS_FUNCTION                                                                      \
    "Every Lox function has a name. Declare it first, as in fun f(x) { return x; }, and then " \
    "use f as a value."
#define BITS "For bits, use bitAnd(a, b), bitOr, bitXor, bitNot, shiftLeft and shiftRight."

/* clang-format off */
const sy_lox_mistake sy_lox_mistakes[] = {
    /* Characters that Lox does not use. */
    {"& &", "Write 'and' in place of '&&'."},
    {"BAR BAR", "Write 'or' in place of '||'."},
    {"&", "For a condition, write 'and'. For bits, write bitAnd(a, b)."},
    {"BAR", "For a condition, write 'or'. For bits, write bitOr(a, b)."},
    {"^", "For a power, write pow(a, b). For bits, write bitXor(a, b)."},
    {"~", BITS},
    {"?", "Lox has no ?: operator. Use if and else."},
    {"'", "A string takes double quotes, as in \"a\", even if it is one character."},
    {"`", "A string takes double quotes. To put a value in it, write \"n = \" + str(n)."},
    {"\\", "Lox has no escapes, and a statement can go on to the next line without a backslash."},
    {"# include|define|import", "Lox has no #include or #define. The builtins are always there, and var names a value."},
    {"#", "A comment starts with //."},
    {"/ *", "Lox has no /* */ comments. Start each line of a comment with //."},
    {": =", "Declare a variable as var x = 1;, and assign to it with =."},
    {"START for ( ... :", FOR_EACH},
    {"START for ... in|of ...", FOR_EACH},
    {"START var NAME :", "Lox has no types. Write just var x = 1;."},
    {"START fun ... NAME :", "Lox has no types. A parameter is just a name."},
    {"START class NAME :", "A class's methods go between braces: class A { init() { ... } }."},
    {"START elif ...", "Write 'else if' in place of 'elif'."},
    {"[ ... :", "For part of a list or string, write slice(items, start, end)."},
    {"START if|else|while|for|fun ... :", "A block goes between braces, with no colon: if (x > 0) { ... }."},

    /* Operators. */
    {"+ +", "Lox has no ++. Write $ = $ + 1."},
    {"- - ;|)|]|,", "Lox has no --. Write $ = $ - 1."},
    {"+ =", "Lox has no +=. Write $ = $ + ..."},
    {"- =", "Lox has no -=. Write $ = $ - ..."},
    {"* =", "Lox has no *=. Write $ = $ * ..."},
    {"/ =", "Lox has no /=. Write $ = $ / ..."},
    {"% =", "Lox has no %=. Write $ = $ % ..."},
    {"* *", "For a power, write pow(a, b)."},
    {"== =", "Write == in place of ===. It never converts between types."},
    {"!= =", "Write != in place of !==. It never converts between types."},
    {"< >", "Write != for 'is not equal to'."},
    {"= <", "Write <= for 'is at most'."},
    {"START if|while ... = >", "Write >= for 'is at least'."},
    {"= >", NAMELESS_FUNCTION},
    {"( ) = >", NAMELESS_FUNCTION},
    {"( NAME , ... ) = >", NAMELESS_FUNCTION},
    {"START cout ...", "To print, write print x; for a whole line, or write(x); for part of one."},
    {"START cin ...", "To read, write var x = readNumber();, or use readWord() or readLine()."},
    {"< <", BITS},
    {"> >", BITS},
    {"- >", "Reach a field or method with a dot, as in node.next."},
    {"START foreach ...", FOR_EACH},
    {"not ANY", "Write ! in place of 'not', as in !(a == b)."},
    {"in", "Lox has no 'in'. Write has(map, key) for a map, or indexOf(text, part) >= 0 for a string."},
    {"is", "Write == in place of 'is', and != in place of 'is not'."},
    {"typeof ANY", "Write type(x), which gives a string such as \"number\"."},
    {"START print ... ERROR ,", "print takes one value. Join several as in print \"n = \" + str(n);."},

    /* Declarations. */
    {"START import|from|using|package|include NAME ...", "Lox has no imports. A program is one file, and the builtins are always there."},
    {"START let|const|val|local NAME ...", "Declare a variable with var, as in var x = 1;."},
    {"for ( let|const NAME", "Declare a variable with var, as in for (var i = 0; ...)."},
    {"START " MODIFIERS " ...", "Lox has no words such as public or static, and needs no class or main(). Statements run from the top of the file."},
    {"START struct|interface|enum NAME", "Declare a class, as in class Point {}, and make one with Point(). Assigning to a field creates it."},
    {"START " TYPES " NAME (", "Lox has no types. Declare a function as fun name(a, b) { ... }."},
    {"START " TYPES " [ ]", "Lox has no types. Make a list as var items = [0] * 10;."},
    {"START fun ... NAME NAME", "Lox has no types. A parameter is just a name, and commas separate them."},
    {TYPES " NAME", "Lox has no types. Declare a variable with var, as in var x = 1;."},
    {"START " FUNCTION_WORDS " NAME", "Declare a function with fun, as in fun name(a, b) { ... }."},
    {"fun (", NAMELESS_FUNCTION},
    {"function ( ...", NAMELESS_FUNCTION},
    {"lambda ANY", NAMELESS_FUNCTION},
    {"START fun ... NAME =", "A parameter has no default value. Pass nil, and write x = x or 1; in the body."},
    {"START var NAME [", "Make a list as var items = [0] * 10;, or as [] and then push(items, x)."},
    {"( NAME|NUMBER|STRING ERROR ,", "Lox has no tuples. Use a list, as in [a, b]."},
    {"START var ... ERROR ,", "Declare each variable in a statement of its own."},
    {"START NAME ,", "Assign to one variable at a time. To swap two, keep one in a third."},
    {"new NAME", "Make an instance by calling its class, as in Point(1, 2). For a list write [], and for a map Map()."},
    {"class NAME extends|(", "Name a superclass after <, as in class Dog < Animal { ... }."},
    {"super (", "Call the superclass's constructor as super.init(...)."},

    /* Statements. */
    {"START elseif|elsif ...", "Write 'else if' as two words."},
    {"START switch|match ...", "Lox has no switch. Use if and else if."},
    {"START do ANY", "Lox has no do loop. Write while (true) { ... if (!condition) break; }."},
    {"START try|catch|except|throw|raise ...", "Lox has no exceptions. To stop, write eprint(\"why\"); exit(1);."},
    {"START pass ANY", "An empty block is written {}."},
    {"START del|delete NAME", "Write remove(map, key) for a map, or removeAt(list, index) for a list."},
    {"START global|nonlocal NAME", "A function can assign to an outer variable without declaring it again."},
    {"START print ( )", "For an empty line, write print \"\";."},
    {"START print ;", "For an empty line, write print \"\";."},
    {"START if|while ... ) ERROR ;", "Leave out this ';'. An empty body is written {}."},
    {"START ;", "Leave out this ';'. None follows a '}', and Lox has no empty statement."},
    {"START }", "This '}' has no '{' to close."},
    {"START else", "This else follows no if. Put braces round the statements of the if, and no ';' after its condition or its '}'."},
    {"START If|While|For|Else|Print|Var|Fun|Class|Return|IF|WHILE|FOR|PRINT ...", "Lox's keywords are in lower case."},
    {"[ ... for", "Lox has no comprehensions. Start with [], and push(items, x) in a loop."},
    {"= ... if", "Lox has no conditional expression. Use if and else as statements."},

    /* Literals. */
    {"=|(|[|,|print|return {", "Braces make no value in Lox. Write Map() for a map, and then m[key] = value;. Write [1, 2] for a list."},
    {"f STRING", "Lox has no f-strings. Write \"n = \" + str(n)."},
    {"STRING STRING|NAME|NUMBER", "Join text with +, as in \"n = \" + str(n)."},
    {". NUMBER", "A number needs a digit before its point, as in 0.5."},
    {"NUMBER . ANY", "A number needs a digit after its point, as in 5.0, or no point at all."},
    {"NUMBER NAME", "A number is plain digits, perhaps with a point. Write 1000000000 for 1e9, and 2 * x for 2x."},
    {0},
};
/* clang-format on */
