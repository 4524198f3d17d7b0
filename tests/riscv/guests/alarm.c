/* Spins until a repeating timer has rung three times, and then until an alarm ends it. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t rings;

static void on_alarm(int number) {
    rings += number == SIGALRM;
}

int main(void) {
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 2000}}, NULL);
    while (rings < 3) {
    }
    alarm(5);
    printf("%ld ms, %u s left\n", clock() / 1000, alarm(1));
    fflush(stdout);
    signal(SIGALRM, SIG_DFL);
    usleep(999000);
    for (;;) {
    }
}
