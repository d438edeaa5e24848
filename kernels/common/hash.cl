// Hash-based random numbers. They depend only on their inputs, and so not on the partition.

// Mixes a word into a hash by multiply-xorshift rounds. The constants are the golden ratio's bits.
INLINE uint mixed(uint hash, uint word) {
    hash += word;
    FOR (round, 3) hash = (hash ^ hash >> 15) * 0x9e3779b1u + 0x7f4a7c15u;
    return hash ^ hash >> 16;
}

INLINE real fraction_of(uint hash) {
    return (hash >> 8) * REAL(1.0 / (1 << 24));
}
