/* Floating point: bodies under gravity, and a numerical integral through the maths library. */
#include <math.h>
#include <stdio.h>

enum { BODIES = 40 };
static struct {
    double place[3], speed[3], mass;
} bodies[BODIES];

static void advance(double step) {
    for (int one = 0; one < BODIES; one++) {
        for (int other = one + 1; other < BODIES; other++) {
            double apart[3], square = 0.01;
            for (int axis = 0; axis < 3; axis++) {
                apart[axis] = bodies[one].place[axis] - bodies[other].place[axis];
                square += apart[axis] * apart[axis];
            }
            double pull = step / (square * sqrt(square));
            for (int axis = 0; axis < 3; axis++) {
                bodies[one].speed[axis] -= apart[axis] * bodies[other].mass * pull;
                bodies[other].speed[axis] += apart[axis] * bodies[one].mass * pull;
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            bodies[one].place[axis] += step * bodies[one].speed[axis];
        }
    }
}

int main(void) {
    for (int body = 0; body < BODIES; body++) {
        bodies[body].mass = 1 + body % 3;
        for (int axis = 0; axis < 3; axis++) {
            bodies[body].place[axis] = body * (axis + 3) % 17 + body / 16.0;
        }
    }
    for (int step = 0; step < 12000; step++) {
        advance(1e-4);
    }
    double area = 0;
    for (int index = 1; index < 2000000; index++) {
        double x = index * 1e-5;
        area += sin(x) * exp(-x) + log(x) * floor(x);
    }
    printf("%.6f %.3f\n", bodies[0].place[0], area);
}
