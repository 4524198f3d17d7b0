/* Signals that a program sends to itself, as `abort`, `raise` and `alarm` do. Nothing else sends
 * any: a fault always ends the run, whatever handler there is. */
#include "vm/riscv/linux/calls.h"

/* Linux's signal numbers and flags. */
enum {
    ABORT = 6,
    ARITHMETIC = 8,
    KILL = 9,
    SEGMENTATION = 11,
    CHILD = 17,
    CONTINUE = 18,
    STOP = 19
};
enum { URGENT = 23, WINDOW_CHANGED = 28 };
enum { DEFAULT_ACTION, IGNORE };
enum { BLOCK, UNBLOCK, SET_MASK };
enum { STACK_ALIGNMENT = 16, INFORMATION_WORDS = 16 };
#define NOT_DEFERRED 0x40000000U
#define RESET_HANDLER 0x80000000U

/* What lies on the program's stack while a handler runs. */
typedef struct {
    uint64_t information[INFORMATION_WORDS]; /* a siginfo_t, with only the signal's number */
    uint64_t registers[SY_RISCV_ROUNDING + 1];
    uint64_t pc;
    uint64_t blocked_signals;
} signal_frame;

static uint64_t bit_of(uint64_t number) {
    return (uint64_t)1 << (number - 1);
}

static void set_blocked(sy_linux_process *process, uint64_t signals) {
    process->blocked_signals = signals & ~(bit_of(KILL) | bit_of(STOP));
}

static sy_status take_default_action(sy_linux_process *process, unsigned number) {
    switch (number) {
    case CHILD:
    case CONTINUE:
    case URGENT:
    case WINDOW_CHANGED:
        return SY_OK;
    case ABORT:
        return sy_machine_fail(process->machine, "Aborted.");
    case ARITHMETIC:
        return sy_machine_fail(process->machine, "Arithmetic error: the program raised SIGFPE.");
    case SEGMENTATION:
        return sy_machine_fail(process->machine, "Segmentation fault: the program raised SIGSEGV.");
    default:
        return sy_machine_fail(process->machine, "The program ended itself with signal %u.",
                               number);
    }
}

static sy_status enter_handler(sy_linux_process *process, unsigned number,
                               uint64_t resume_address) {
    sy_riscv_machine *machine = process->machine;
    uint64_t *registers = machine->registers;
    sy_signal_action *action = &process->actions[number - 1];
    signal_frame frame = {{number}, {0}, resume_address, process->blocked_signals};
    uint64_t address = (registers[SY_RISCV_SP] - sizeof frame) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    memcpy(frame.registers, registers, sizeof frame.registers);
    sy_status status = sy_copy_to_guest(process, address, &frame, sizeof frame);
    SY_TRY(status == SY_BAD_ADDRESS ? SY_RUNTIME_ERROR : status);
    process->handlers_running++;
    registers[SY_RISCV_A0] = number;
    registers[SY_RISCV_A0 + 1] = registers[SY_RISCV_A0 + 2] = registers[SY_RISCV_SP] = address;
    registers[SY_RISCV_RA] = SY_SIGNAL_RETURN_ADDRESS;
    machine->pc = action->handler & ~(uint64_t)1;
    set_blocked(process, process->blocked_signals | action->mask |
                             ((action->flags & NOT_DEFERRED) ? 0 : bit_of(number)));
    action->handler = (action->flags & RESET_HANDLER) ? DEFAULT_ACTION : action->handler;
    return SY_OK;
}

sy_status sy_deliver_signals(sy_linux_process *process, uint64_t resume_address) {
    for (uint64_t due; (due = process->pending_signals & ~process->blocked_signals) != 0;) {
        unsigned number = (unsigned)__builtin_ctzll(due) + 1;
        uint64_t handler = process->actions[number - 1].handler;
        process->pending_signals &= ~bit_of(number);
        if (handler > IGNORE) {
            return enter_handler(process, number, resume_address);
        }
        SY_TRY(handler == IGNORE ? SY_OK : take_default_action(process, number));
    }
    process->machine->pc = resume_address;
    return SY_OK;
}

/* The frame was touched when it was written, and was paid for then. */
sy_status sy_leave_handler(sy_linux_process *process) {
    sy_riscv_machine *machine = process->machine;
    uint64_t words[sizeof(signal_frame) / sizeof(uint64_t)];
    signal_frame frame;
    for (size_t index = 0; index < SY_COUNT_OF(words); index++) {
        if (!sy_memory_peek(&machine->memory, machine->registers[SY_RISCV_SP] + 8 * index,
                            &words[index]) ||
            process->handlers_running == 0) {
            return sy_machine_fail(machine, "Return from a signal handler that is not running.");
        }
    }
    process->handlers_running--;
    memcpy(&frame, words, sizeof frame);
    memcpy(machine->registers, frame.registers, sizeof frame.registers);
    machine->registers[SY_RISCV_ZERO] = 0;
    machine->registers[SY_RISCV_FLAGS] &= SY_RISCV_FLAG_MASK;
    machine->registers[SY_RISCV_ROUNDING] &= SY_RISCV_ROUNDING_MASK;
    machine->pc = frame.pc & ~(uint64_t)1;
    set_blocked(process, frame.blocked_signals);
    return sy_deliver_signals(process, machine->pc);
}

static sy_status send(sy_linux_process *process, uint64_t receiver, uint64_t number) {
    SY_REQUIRE((uint32_t)number <= SY_SIGNAL_COUNT, EINVAL);
    SY_REQUIRE((int32_t)receiver == SY_PROCESS_ID || (int32_t)receiver == 0, ESRCH);
    process->pending_signals |= (uint32_t)number == 0 ? 0 : bit_of((uint32_t)number);
    return SY_OK;
}

SY_DEFINE_CALL(kill) {
    return send(process, arguments[0], arguments[1]);
}

SY_DEFINE_CALL(tkill) {
    return send(process, arguments[0], arguments[1]);
}

SY_DEFINE_CALL(tgkill) {
    return send(process, arguments[1], arguments[2]);
}

SY_DEFINE_CALL(rt_sigaction) {
    uint32_t number = (uint32_t)arguments[0];
    SY_REQUIRE(number >= 1 && number <= SY_SIGNAL_COUNT, EINVAL);
    SY_REQUIRE(arguments[1] == 0 || (number != KILL && number != STOP), EINVAL);
    sy_signal_action *action = &process->actions[number - 1];
    sy_signal_action old = *action;
    SY_TRY(arguments[1] == 0 ? SY_OK
                             : sy_copy_from_guest(process, action, arguments[1], sizeof old));
    return arguments[2] == 0 ? SY_OK : sy_copy_to_guest(process, arguments[2], &old, sizeof old);
}

SY_DEFINE_CALL(rt_sigprocmask) {
    uint64_t old = process->blocked_signals;
    if (arguments[1] != 0) {
        uint32_t how = (uint32_t)arguments[0];
        uint64_t given;
        SY_REQUIRE(how <= SET_MASK, EINVAL);
        SY_TRY(sy_copy_from_guest(process, &given, arguments[1], sizeof given));
        set_blocked(process, how == BLOCK ? old | given : how == UNBLOCK ? old & ~given : given);
    }
    return arguments[2] == 0 ? SY_OK : sy_copy_to_guest(process, arguments[2], &old, sizeof old);
}
