/* Short programs that between them take every kind of memory, for tests that run a program once for
 * each way in which it can be cut short. */
#pragma once

#include "vm/stackyard.h"

#define SY_WORKLOAD_INPUT "3 words\nand a line that is longer than sixteen bytes\n"

static const struct {
    sy_language language;
    sy_status status;
    const char *source;
} sy_workloads[] = {
    {SY_LANGUAGE_LOX, SY_OK,
     "class A { init(x) { this.x = x; } get() { return this.x; } }\n"
     "class B < A { init(x) { this.y = [x]; super.init(x); } get() { return super.get; } }\n"
     "fun counter() { var n = 0; fun next() { n = n + 1; return n; } return next; }\n"
     "var next = counter(); var all = [];\n"
     "for (var i = 0; i < 12; i = i + 1) {\n"
     "  var item = [A, B, A][i % 3](next());\n"
     "  if (i % 4 == 0) item.extra = str(i);\n"
     "  push(all, item);\n"
     "  print [item.x, item.get()];\n"
     "}\n"
     "print clone(all)[4].y;\n"},
    {SY_LANGUAGE_LOX, SY_OK,
     "var map = Map(); var nest = []; var count = readNumber(); print readWord(); readLine();\n"
     "var words = split(readLine());\n"
     "for (var i = 0; i < 24; i = i + 1) { map[words[i % 9] + str(i)] = [i]; nest = [nest, i]; }\n"
     "print clone(nest) == nest; print len(str(nest)); print sort(keys(map))[count];\n"
     "print len(join(sort([3, 1, 2] * 40), \", \")); print Vector([1, 2]) * 2;\n"
     "print Stack([1, 2]) - Stack([2]); remove(map, \"and0\"); eprint(clone(map)[\"a1\"]);\n"},
    {SY_LANGUAGE_LOX, SY_RUNTIME_ERROR,
     "fun down(n) { fun seen() { return n; } if (n == 0) return nil + 1; down(n - 1); }\n"
     "print \"going\"; down(40);\n"},
    {SY_LANGUAGE_ASSEMBLY, SY_OK,
     "ICONST 40\nSTORE n\nICONST 9007199254740993\n"
     "more: DUP\nICONST 1\nIADD\nLOAD n\nICONST 1\nISUB\nDUP\nSTORE n\nJUMPIFNONZERO more\n"
     "DUP\nPRINT\nBUILD_COLLECTION 41\nLEN\nPRINT\n"},
};
