/* The inputs on which bench_costs.c looks for work that is not charged for. */
#pragma once

#include <stddef.h>

/* clang-format off */
static const char sy_cost_helpers[] =
    "class Box {}\n"
    "fun make(count, item) {\n"
    "  var all = [nil] * count; for (var i = 0; i < count; i = i + 1) all[i] = item(i); return all;\n"
    "}\n"
    "fun fraction(i) { return random(); }\n"
    "fun word(i) { return str(floor(random() * 1000000000)); }\n"
    "fun single(i) { return [i]; }\n"
    "fun chain(count) { var link; for (var i = 0; i < count; i = i + 1) link = [link]; return link; }\n"
    "fun shared(depth) { var two; for (var i = 0; i < depth; i = i + 1) two = [two, two]; return two; }\n"
    "fun mapOf(all) { var map = Map(); for (var i = 0; i < len(all); i = i + 1) map[all[i]] = i; return map; }\n"
    "fun colliding(i) { return i * 4294967296; }\n"
    "fun shuffled(all) {\n"
    "  for (var i = len(all) - 1; i > 0; i = i - 1) {\n"
    "    var j = floor(random() * i); var held = all[i]; all[i] = all[j]; all[j] = held;\n"
    "  }\n"
    "  return all;\n"
    "}\n";

/* Every operator and builtin is tried on all of these. Each is made twice, so that two operands can be
 * equal without being the same. Short things are just too short for a surcharge. */
static const char *const sy_cost_operands[] = {
    "0", "1", "63", "100", "0.3", "pow(2, -1070)", "pow(2, -1030) / 3", "pow(10, 300) / 7", "0 / 0",
    "4611686018427387904", "9007199254740881",
    "\"\"", "\" \"", "\"aaaaaaab\"", "repeat(\"a\", 63)", "repeat(\"a \", 31)", "\"1.2345678901234e-300\"",
    "repeat(\"7\", 63)", "repeat(\"a\", 500000)", "repeat(\"a\", 999) + \"b\"", "repeat(\"ab \", 100000)",
    "[]", "make(7, fraction)", "make(7, word)", "[[[[[[[[]]]]]]]]", "make(3, single)",
    "[repeat(\"a\", 63)] * 7", "Stack(make(3, single))", "Vector([pow(2, -1030)] * 7)",
    "Vector([pow(2, -1030)] * 50000)", "make(100000, fraction)", "make(50000, word)",
    "shuffled(make(30000, single))", "chain(30000)", "shared(12)",
    "mapOf(make(7, word))", "mapOf(make(50000, colliding))", "mapOf(make(30000, word))",
};

/* And on these, which Lox cannot write. */
static const char *const sy_cost_ints[] = {"1", "7", "63", "4611686018427387847", "-9007199254740993"};

#define FOUR(work) work work work work
#define SIXTEEN(work) FOUR(FOUR(work))
/* As many nodes as the heap holds, grown in one random order and linked in another. */
#define RING(count, grow, link)                                                                   \
    "var count = " #count "; var all = shuffled(make(count, node));"                              \
    "for (var i = 0; i < count; i = i + 1) { var at = all[i];" grow "} shuffled(all);"            \
    "for (var i = 0; i < count; i = i + 1) all[i]" link " = all[(i + 1) % count];"
#define CHASE(link) "var at = all[0]; while (true) at = at" SIXTEEN(link) ";"
#define SCATTERED(work) "for (var i = 0;; i = (i * 48271 + 1) % count) " work

/* An endless loop, for what depends on more than one instruction's operands. With a setup, it is in
 * Lox. Without, it is in assembly, where a slash ends a line too, and a line that starts with a count
 * is repeated with its number in place of each #, and a far-off number in place of each @. */
typedef struct {
    const char *name;
    const char *setup;
    const char *loop;
} sy_cost_scene;

static const sy_cost_scene sy_cost_scenes[] = {
    {"map, scattered reads", "var count = 500009; var m = mapOf(make(count, colliding));",
     SCATTERED("m[i * 4294967296];")},
    {"map, misses beside an array",
     "var count = 1000003; var m = Map(); for (var j = 0; j < count; j = j + 1) m[j] = j;",
     SCATTERED("m[i + 4194304];")},
    {"map, adding and removing", "var m = mapOf(make(200000, colliding));",
     "for (var i = 0.5;; i = i + 1) { m[i] = i; remove(m, i); }"},
    {"map, growing", "", "while (true) mapOf(make(300000, fraction));"},
    {"list, chasing pointers", "fun node(i) { return [0]; }" RING(1150000, "", "[0]"), CHASE("[0]")},
    {"grown list, chasing pointers", "fun node(i) { return [0]; }" RING(480000, "push(at, 0); push(at, 0);", "[0]"), CHASE("[0]")},
    {"field, chasing pointers", "fun node(i) { return Box(); } Box().n = 0;" RING(1600000, "", ".n"), CHASE(".n")},
    {"added field, chasing pointers", "fun node(i) { return Box(); }" RING(550000, "at.a = at.n = 0;", ".n"), CHASE(".n")},
    {"map, chasing pointers", "fun node(i) { return Map(); }" RING(420000, "at[0] = 0;", "[0]"), CHASE("[0]")},
    {"added field, chasing in a plain loop", "fun node(i) { return Box(); }" RING(550000, "at.a = at.n = 0;", ".n"),
     "var at = all[0]; while (at) at = at.n;"},
    {"marking a scattered chain", "fun node(i) { return [0]; }" RING(1000000, "", "[0]") "var kept = all[0]; all = nil;",
     "var ring = [nil] * 40; for (var i = 0;; i = i + 1) { ring[i % 40] = repeat(\"a\", 40000); for (var j = 0; j < 700; j = j + 1) {} }"},
    {"marking a scattered chain for cheap garbage", "fun node(i) { return [0]; }" RING(1100000, "", "[0]") "var kept = all[0]; all = nil;",
     "var ring = [nil] * 40; for (var i = 0;; i = i + 1) ring[i % 40] = repeat(\"a\", 40000);"},
    {"push and pop", "",
     "while (true) { var l = Stack(); while (len(l) < 4000000) {" SIXTEEN("push(l, l);") "} while (len(l) > 0) pop(l); }"},
    {"sort, fresh numbers", "var l = make(1000000, fraction);", "while (true) sort(l + []);"},
    {"sort, fresh strings", "var l = make(500000, word);", "while (true) sort(l + []);"},
    {"text of a huge map", "var m = mapOf(shuffled(make(400000, word)));", "while (true) str(m);"},
    {"text of scattered strings", "var l = shuffled(make(700000, word));", "while (true) str(l);"},
    {"joining scattered strings", "var l = shuffled(make(900000, word));", "while (true) join(l);"},
    {"clone of scattered lists", "var l = shuffled(make(250000, single));", "while (true) clone(l);"},
    {"comparing scattered strings",
     "fun text(i) { return repeat(\"a\", 20); } var a = shuffled(make(400000, text)); var b = shuffled(make(400000, text));",
     "while (true) a == b;"},
    {"comparing scattered lists",
     "fun one(i) { return [1]; } var a = shuffled(make(400000, one)); var b = shuffled(make(400000, one));",
     "while (true) a == b;"},
    {"interning", "var count = 900001; var kept = make(count, word);",
     SCATTERED("kept[i] + \"a\" + \"b\" + \"c\" + \"d\";")},
    {"results of 5 MB", "", "while (true) repeat(\"ab\", 2500000);"},
    {"results of 40 MB", "", "while (true) repeat(\"ab\", 20000000);"},
    {"heap 85% full", "var kept = shuffled(make(1010000, single)); var ring = [nil] * 50;",
     "for (var i = 0;; i = i + 1) ring[i % 50] = repeat(\"a\", 30000);"},
    {"heap 99% full", "var kept = chain(1384000); var ring = [nil] * 5;",
     "for (var i = 0;; i = i + 1) ring[i % 5] = repeat(\"a\", 60000);"},
    {"short-lived lists of references", "var all = shuffled(make(400000, single)); var last;",
     "while (true) last = all + [];"},
    {"the same in a fuller heap", "var all = shuffled(make(750000, single)); var last;",
     "while (true) last = all + [];"},
    {"stores at both ends of an old list", "var l = [[]] * 6000000;",
     "while (true) l[0] = l[5999999] = repeat(\"a\", 100000);"},
    {"garbage on a deep stack", "",
     "fun f(n) { fun g() { n; } if (n > 0) f(n - 1); while (true) repeat(\"a\", 100000); } f(99000);"},
    {"ordering: a large heap of pairs", "var h = []; while (len(h) < 400000) heapPush(h, [random(), 1]);",
     "while (true) heapPush(h, [heapPop(h)[0] + random(), 1]);"},
    {"ordering: sorting scattered lists", "var all = shuffled(make(400000, single));", "while (true) sort(all + []);"},
    {"ordering: sorting by a key", "var all = []; while (len(all) < 1000000) push(all, random());", "while (true) sortBy(all, abs);"},
    {"ordering: inserting at the front", "var l = [1] * 2000000;", "while (true) insert(l, 0, removeAt(l, 0));"},
    {"binding methods", "class A { m() {} }",
     "class B < A { n() { while (true) {" FOUR("this.m; super.m; super.m();") "} } } B().n();"},
    {"new classes and shapes", "",
     "while (true) { class A { m() {} } var a = A(); a.p = a.q = a.r = a.s = a.t = a.u = a.v = a.m(); }"},
    {"calling builtins through values", "var f = Map;", "while (true) {" SIXTEEN("f();") "}"},
    {"instances of a wide class", NULL,
     "CLASS A\nDUP\nCALL_VALUE 0\n29 DUP/NIL/SET_FIELD f#\nPOP\nmore:\n16 DUP/CALL_VALUE 0/POP\nJUMP more"},
    {"many fields by turns", NULL,
     "CLASS A\nSTORE A\nmore: LOAD A\nCALL_VALUE 0\n20000 DUP/DUP/SET_FIELD f#\n20000 GET_FIELD f#\nPOP\nJUMP more"},
    {"many shapes at one site", NULL,
     "CLASS A\nCALL_VALUE 0\nDUP\n30000 CLASS A/CALL_VALUE 0/TUCK/SWAP/SET_FIELD n\nTUCK\nSET_FIELD n\n"
     "more:\n16 GET_FIELD n\nJUMP more"},
    {"branching shapes", NULL,
     "more: CLASS A\nCALL_VALUE 0\n2000 DUP/NIL/SET_FIELD f#\n"
     "100 DUP/CALL_BUILTIN clone 1/NIL/SET_FIELD g#\nPOP\nJUMP more"},
    {"inheriting many methods", NULL,
     "CLASS A\n20000 CLOSURE m/METHOD m#\nmore: CLASS B\nSWAP\nINHERIT\nJUMP more\n.func m 1\n.end"},
    {"adding methods", NULL,
     "CLOSURE m\nmore: CLASS A\n20000 OVER/METHOD m#\nPOP\nJUMP more\n.func m 1\n.end"},
    {"closures of 7 new upvalues", NULL,
     "more:\n16 CLOSURE f/POP/CLOSE_UPVALUES 0\nJUMP more\n.func f 0\n7 .capture local #\n.end"},
    {"closures of many new upvalues", NULL,
     "more: CLOSURE f\nPOP\nCLOSE_UPVALUES 0\nJUMP more\n.func f 0\n100000 .capture local #\n.end"},
    {"closures below many upvalues", NULL,
     "CLOSURE f\nmore: CLOSURE g\nPOP\nJUMP more\n.func f 0\n170000 .capture local #\n.end\n"
     ".func g 0\n.capture local 0\nLOAD_UPVALUE 0\nSTORE_UPVALUE 0\n.end"},
    {"calls that clear 63 locals", NULL,
     "NIL\nmore:\n16 CALL f\nJUMP more\n.func f 1\nJUMP out\nLOAD_LOCAL 1\nLOAD_LOCAL 62\nout:\n.end"},
    {"calls that clear a huge frame", NULL,
     "more: CALL f\nPOP\nJUMP more\n.func f 0\nLOAD_LOCAL 4000000\n.end"},
    {"garbage between huge frames", NULL,
     "more: CALL f\nPOP\nPUSH \"a\"\nICONST 600000\nMUL\nPOP\nJUMP more\n"
     ".func f 0\nTRUE\nJUMP_IF out\nNIL\nTRUE\nJUMP_IF out\nBUILD_COLLECTION 4000000\nout:\n.end"},
    {"building collections", NULL,
     "more: NIL\n8 BUILD_STACK 1/BUILD_COLLECTION 1\n8 BUILD_VECTOR 0\nBUILD_STACK 9\nSTORE kept\nJUMP more"},
    {"promoting chains", NULL,
     "more: NIL\nICONST 9000\nSTORE n\nlink:\n64 BUILD_STACK 1\nLOAD n\nICONST 1\nISUB\nDUP\nASSIGN n\n"
     "JUMPIFNONZERO link\nPOP\nJUMP more"},
    {"scattered jumps", NULL, "131072 l#: JUMP l@"},
    {"spilling", NULL,
     "3 NIL\nTRUE\nJUMP_IF_NOT more\nNIL\nmore:\n16 SWAP/JUMP l#/l#:\nJUMP more"},
};
/* clang-format on */
