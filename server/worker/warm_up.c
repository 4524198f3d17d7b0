#include "server/worker/warm_up.h"

#include <string.h>

/* It does a little of what most exercises do, and compiles itself to warm the compiler. */
static const char script[] = "import io, sys\n"
                             "class Item:\n"
                             "    def __init__(self, key):\n"
                             "        self.key = key\n"
                             "def work(lines):\n"
                             "    counts, items, total = {}, [], 0\n"
                             "    for line in lines:\n"
                             "        a, b = map(int, line.strip().split())\n"
                             "        counts[a % 7] = counts.get(a % 7, 0) + 1\n"
                             "        items.append(Item((a * b // 3, str(b))))\n"
                             "        while b > 0 and a != b:\n"
                             "            total += max(a, b) - len(items)\n"
                             "            b >>= 3\n"
                             "        print(f'{a} {total / 2}', items[-1].key[0])\n"
                             "    return sorted([item.key for item in items])\n"
                             "for turn in range(4):\n"
                             "    compile(open(__file__).read(), 'again', 'exec')\n"
                             "    text = ''.join('%d %d\\n' % (n, n * n) for n in range(150))\n"
                             "    work(io.TextIOWrapper(io.BytesIO(text.encode())))\n";

sy_status sy_warm_up_python(const sy_python *python, sy_host host) {
    sy_compile_options compiling = {.python = python, .native = SY_NATIVE_WHEN_HOT, .host = host};
    sy_module *module = NULL;
    sy_errors errors = {0};
    sy_status status =
        sy_compile_with(&compiling, SY_LANGUAGE_PYTHON, script, strlen(script), &module, &errors);
    sy_errors_free(&errors);
    if (status != SY_OK) {
        return status;
    }
    sy_options options = sy_default_options();
    options.native = SY_NATIVE_WHEN_HOT;
    options.host = host;
    sy_result result;
    sy_run(module, &options, &result);
    status = result.status;
    sy_result_free(&result);
    sy_module_free(module);
    return status;
}
