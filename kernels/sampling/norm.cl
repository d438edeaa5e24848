// A point's part in an integral or, unless EXPONENT is 0, in a norm.
INLINE real term_of(real value, real volume) {
    return UNIFORM ? fabs(value)
                   : volume * (EXPONENT == 0 ? value : pow(fabs(value), REAL(EXPONENT)));
}
