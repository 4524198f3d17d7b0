/* This is linked dynamically, as the compiler does unless it is told otherwise. */
int main(void) {
    return 0;
}
