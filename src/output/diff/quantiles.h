// Critical values of Student's t distribution.
#pragma once

// The t that is exceeded, in either direction, with this CHANCE. FREEDOM 0 gives the normal one.
double critical_value(double chance, unsigned freedom);
