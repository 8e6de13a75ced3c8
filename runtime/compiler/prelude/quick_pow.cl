/* Powers in working precision, whose error grows with the logarithm of the result. */

float native_powr(float x, float y) { return exp2(y * log2(x)); }
float half_powr(float x, float y) { return native_powr(x, y); }
