#include "output/diff/quantiles.h"

#include <math.h>

enum {
	AS_GOOD_AS_NORMAL = 1000
};

// For whole degrees of freedom, the distribution is a finite series in the angle of t.
static double chance_beyond(double t, unsigned freedom)
{
	if (!freedom || freedom > AS_GOOD_AS_NORMAL)
		return erfc(t / M_SQRT2);
	double angle = atan(t / sqrt(freedom)), cosine = cos(angle),
	       term = freedom % 2 ? cosine : 1, sum = 0;
	for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return 1 - (freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

double critical_value(double chance, unsigned freedom)
{
	double low = 1e-3, high = 1e12;
	for (int step = 0; step < 60; step++) {
		double middle = sqrt(low * high);
		*(chance_beyond(middle, freedom) > chance ? &low : &high) = middle;
	}
	return high;
}
