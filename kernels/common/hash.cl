// Random numbers that depend only on what is mixed in, and so not on the partition.

// A multiply-xorshift round, with the golden ratio's bits.
INLINE uint mixed(uint hash, uint word) {
    hash += word;
    FOR (round, 3) hash = (hash ^ hash >> 15) * 0x9e3779b1u + 0x7f4a7c15u;
    return hash ^ hash >> 16;
}

INLINE real fraction_of(uint hash) {
    return (hash >> 8) * REAL(1.0 / (1 << 24));
}
