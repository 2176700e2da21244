// What some runtimes do to a process.
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

static void foreign(int number) {
    if (number != SIGURG) _exit(128 + number); // Go sends itself SIGURG at any moment
}

int replace_handlers(void) {
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,
                                  SIGUSR1, SIGSEGV, SIGPIPE, SIGTERM, SIGURG,  SIGTTIN, SIGXCPU, SIGSYS};
    struct sigaction action = {.sa_handler = foreign, .sa_flags = SA_ONSTACK};
    for (unsigned i = 0; i < sizeof numbers / sizeof *numbers; i++) sigaction(numbers[i], &action, 0);
    return 0;
}

__attribute__((constructor)) static void on_load(void) { replace_handlers(); }

// describe gives the handler and the flags that matter to Go.
int describe(int number, uint64_t out[2]) {
    struct sigaction action = {0};
    int result = sigaction(number, 0, &action);
    out[0] = (uintptr_t)action.sa_handler, out[1] = action.sa_flags & (SA_ONSTACK | SA_SIGINFO | SA_RESTART);
    return result;
}
