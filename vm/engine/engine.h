/* The interface between the library's public functions and an engine, which is a machine that runs
 * one kind of module. An engine keeps no global state, so any thread may call it. */
#pragma once

#include "vm/support/base.h"

typedef struct sy_engine sy_engine;

/* The first member of each engine's own type of module. sy_compile fills it in. */
struct sy_module {
    const sy_engine *engine;
    sy_errors warnings; /* the engine's compiler may add to these, and its free_module frees them */
    bool loses_detail_in_file; /* the engine sets this if sy_module_encodes_whole must be false */
};

struct sy_engine {
    /* Compiles or loads a source that is within its language's size limit. Sets *module on SY_OK,
     * and otherwise adds to *errors. The module must keep no pointer into the source. */
    sy_status (*compile)(const sy_compile_options *options, sy_language language, sy_text source,
                         sy_module **module, sy_errors *errors);
    void (*free_module)(sy_module *module);
    /* These two do the work of sy_module_encode and sy_module_disassemble. */
    char *(*encode)(const sy_module *module, size_t *length);
    sy_status (*disassemble)(const sy_module *module, sy_listing *listing);

    /* Allocates a run's state, with a sy_execution inside it that sy_execution_init has set up, and
     * returns that execution, or NULL if memory ran out. None of the program runs yet. */
    sy_execution *(*start)(const sy_module *module, const sy_options *options);
    /* Runs the program until it ends, and returns how: SY_OK, SY_EXITED, an error or a limit. If it
     * needs input that has not arrived, this returns SY_WAITING and is later called again. */
    sy_status (*resume)(sy_execution *execution);
    /* Fills the zeroed result, by way of sy_execution_conclude with execution->status, and frees
     * the run's state. It may be called at any time after start, even before any resume. */
    void (*finish)(sy_execution *execution, sy_result *result);
};
