// A point's contribution to an integral or, if EXPONENT is not 0, to a norm.
INLINE real term_of(real value, real volume) {
    return UNIFORM ? fabs(value)
                   : volume * (EXPONENT == 0 ? value : pow(fabs(value), REAL(EXPONENT)));
}
