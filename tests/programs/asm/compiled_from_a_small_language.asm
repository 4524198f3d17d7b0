; What a student's compiler makes of:
;   1  int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
;   2  int main() { int n = read(); while (n-- > 0) {
;   3      int a = read(), b = read(); print(a / gcd(a, b) * b); } }
; input: 3
; input: 4 6
; input: 4000000007 1000000007
; input: 0 0
.line 2
    CALL main
    HALT

.func gcd 2
.line 1
    LOAD_LOCAL 1
    ICONST 0
    EQ
    JZ .L1
    LOAD_LOCAL 0
    JMP .L2
.L1:
    LOAD_LOCAL 1
    LOAD_LOCAL 0
    LOAD_LOCAL 1
    IREM
    CALL gcd
.L2:
    RET
.end

.func main 0
.line 2
    CALL_BUILTIN readNumber 0
    STORE_LOCAL 0
.L1:
    LOAD_LOCAL 0
    DUP
    ICONST 1
    ISUB
    STORE_LOCAL 0
    ICONST 0
    GT
    JZ .L2
.line 3
    CALL_BUILTIN readNumber 0
    STORE_LOCAL 1
    CALL_BUILTIN readNumber 0
    STORE_LOCAL 2
    LOAD_LOCAL 1
    LOAD_LOCAL 1
    LOAD_LOCAL 2
    CALL gcd
    IDIV
    LOAD_LOCAL 2
    IMUL
    PRINT
    JMP .L1
.L2:
.end
; expect: 12
; expect: 4000000035000000049
; expect status: runtime_error
; expect trace: main:3 script:2
